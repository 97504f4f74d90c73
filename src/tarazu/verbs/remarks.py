"""Notes on what a measure met in the data, beside those on how the data was read."""

import re
from collections.abc import Hashable, Iterator, Sequence

from tarazu.common.notes import Note, note
from tarazu.common.reads import Reads
from tarazu.items.clean import TRUTH
from tarazu.measures.base import ITEMS, Column
from tarazu.measures.classes import BalancedAccuracy, MacroF1
from tarazu.measures.means import SCORE
from tarazu.measures.quantiles import Quantile
from tarazu.measures.resampled import DRAWS, Resampled
from tarazu.measures.transcripts import ErrorRate, WordErrorRate
from tarazu.measures.translations import Bleu
from tarazu.summarize.rows import Block, Request, Requests, Slots, Total
from tarazu.verbs.study import Study

_RARE = 5  # items of a class
_AN_EXPENSE = re.compile(
    r"latenc|duration|perplexity|(?<![a-z])(cost|price|time|seconds|ms|loss|errors?)(?![a-z])", re.I
)


def notes_of(studies: Sequence[Study]) -> tuple[Note, ...]:
    kinds = (lambda study: study.items.notes, _direction, _word_edits, _runaways, _unspaced, _rare_classes, _resampling)
    return tuple(dict.fromkeys(each for study in studies for kind in kinds for each in kind(study)))


def _direction(study: Study) -> Iterator[Note]:
    """Scores do not say which way is good. A high percentile, or a name such as latency, hints that it is down."""
    measure, options = study.measure, study.options
    if measure.reads is not Reads.SCORES or study.metric.lower_is_better or options.verb not in ("compare", "rank"):
        return
    is_upper_tail = isinstance(measure, Quantile) and measure.share > 0.5
    if is_upper_tail or _AN_EXPENSE.search(options.pred or "") or all(map(_AN_EXPENSE.search, study.names)):
        yield note("higher_taken_as_better", leads=True)


def _resampling(study: Study) -> Iterator[Note]:
    if isinstance(study.measure, Resampled):
        is_quantile, needed = isinstance(study.measure, Quantile), study.measure.fewest_items
        if is_quantile and (len(study.names) > 1 or study.overall.marginal.ordered is None):
            yield note("fewest_items", metric=study.metric.name, needed=needed)
        yield note("resampled_quantile" if is_quantile else "resampled", metric=study.metric.name, draws=DRAWS)


def _word_edits(study: Study) -> Iterator[Note]:
    """Plain counts, over all of a model's runs."""
    sample = study.sample
    if not isinstance(study.measure, WordErrorRate):
        return
    if "insertions" not in sample.stored:
        yield note("no_word_edits_in_spark")
        return

    def ask(block: Block) -> Requests:
        by_run = {run_index: sample.terms(block, study.measure, run_index) for run_index in sample.run_indexes}
        return {(name, at): Total(term, Slots(0, 1)) for at, terms in by_run.items() for name, term in terms.items()}

    found = sample.rows.sums(ask)
    for model in study.items.models:
        edits, deletions, insertions, words = (
            int(sum(found[name, run_index][0] for run_index in model.run_indexes))
            for name in (SCORE, "deletions", "insertions", "length")
        )
        kinds = {"substitutions": edits - deletions - insertions, "deletions": deletions, "insertions": insertions}
        yield note("word_edits", model=model.name, **kinds, words=words)


def _runaways(study: Study) -> Iterator[Note]:
    """Such outputs are rare and can hold most of a model's errors, so another sample could tell another story."""
    measure, sample = study.measure, study.sample
    if not isinstance(measure, ErrorRate):
        return

    def ask(block: Block) -> Requests:
        requests: dict[Hashable, Request] = {}
        for run_index in sample.run_indexes:
            terms = sample.terms(block, measure, run_index)
            edits: Column = terms[SCORE]
            runs_away = measure.runs_away(edits, terms["length"])
            for name, values in {"outputs": runs_away, "their_edits": edits * runs_away, "edits": edits}.items():
                requests[name, run_index] = Total(values, Slots(0, 1))
        return requests

    found = sample.rows.sums(ask)
    for model in study.items.models:
        count, theirs, edits = (
            sum(found[name, run_index][0] for run_index in model.run_indexes)
            for name in ("outputs", "their_edits", "edits")
        )
        if count:
            yield note(
                "runaway_outputs", model=model.name, count=int(count), share=round(float(theirs / edits), 2), leads=True
            )


def _unspaced(study: Study) -> Iterator[Note]:
    """BLEU takes a whole clause of Chinese, Japanese or Thai for one word."""
    if isinstance(study.measure, Bleu):
        sums = study.overall.sums
        if sums["length"].sum() < len(Bleu.orders) * sums[ITEMS].sum():
            yield note("too_short_for_bleu", leads=True)


def _rare_classes(study: Study) -> Iterator[Note]:
    """Where each class counts equally, one that the sample lacks would count as much as any that it has."""
    if isinstance(study.measure, MacroF1 | BalancedAccuracy):
        sizes = study.sample.where(lambda block: block[TRUTH] >= 0).split_by_class().sizes
        yield note("classes_in_sample", metric=study.metric.name, classes=len(sizes), rare=int((sizes < _RARE).sum()))
