"""How good is this model, give or take?"""

from collections.abc import Sequence
from dataclasses import replace

from tarazu.analyze.comparison import largest_mistakes
from tarazu.analyze.findings.score import of_score
from tarazu.analyze.marginal import Marginal
from tarazu.analyze.spread import described
from tarazu.common.notes import Key, Record, note
from tarazu.errors import InputError
from tarazu.options.declared import Options
from tarazu.results.base import Metric
from tarazu.results.score import Mistake, NamedScore, Score, ScorePart, ScoreSlice
from tarazu.summarize import counts
from tarazu.summarize.strata import Partition
from tarazu.summarize.summary import Summary
from tarazu.verbs.inputs import Dataset, answered, ledger_of
from tarazu.verbs.remarks import notes_of
from tarazu.verbs.study import Study, of_classes, studies_of

_NO_TOTAL = NamedScore(None, None, None, None, note("mixed_measures"), "mixed", Metric("mixed", "number"))


def answer(options: Options) -> Score:
    return answered(options, _score)


def _score(dataset: Dataset, options: Options) -> Score:
    by_measure = [studies_of(name, dataset, options) for name in options.metric or [None]]
    studies, first = [study for each in by_measure for study in each], by_measure[0][0]
    rows = ledger_of(*(study.items for study in by_measure[0]))
    for others in by_measure[1:]:
        if ledger_of(*(study.items for study in others)) != rows:
            raise InputError("analysis.measures_use_other_rows", first=first.metric.name, second=others[0].metric.name)
    gold = first.gold()
    scores = tuple(_scores(each[0], each[0].overall)[0] if len(each) == 1 else _NO_TOTAL for each in by_measure)
    own = Marginal(first.overall.marginal, first.inference)
    classes, confusions = _classes(first, dataset) if options.each_class else ((), ())
    result = Score(
        settings=Record(
            {
                **first.settings(),
                "metric": tuple(each[0].metric_option if len(each) == 1 else "mixed" for each in by_measure),
            }
        ),
        rows=rows,
        notes=notes_of(studies),
        name=first.names[0],
        n=rows.used,
        scores=scores,
        clusters=first.in_items(described(own.moments, own.design)) if len(by_measure[0]) == 1 else None,
        slices=tuple(ScoreSlice(*each) for each in _in_parts([(study, study.slices) for study in studies])),
        tasks=_named(sorted(_in_parts([(study, study.tasks) for study in studies]), key=lambda part: part[0])),
        classes=classes,
        confusions=confusions,
        runs=first.runs(),
        gold=gold,
    )
    return replace(result, findings=of_score(result))


def _scores(study: Study, summary: Summary) -> list[NamedScore]:
    return [
        NamedScore(each.value, each.exact, each.low, each.high, each.undefined, study.metric.name, study.metric)
        for each in Marginal(summary.marginal, study.inference).estimates(study.options.alpha)
    ]


_Part = tuple[Key, int, tuple[NamedScore, ...]]


def _in_parts(split: Sequence[tuple[Study, Partition | None]]) -> list[_Part]:
    """Each part's key and size, and its score from each study that has it."""
    found: dict[tuple[Key, int], tuple[NamedScore, ...]] = {}
    for study, parts in split:
        if parts is not None:
            for key, size, score in zip(
                parts.keys, parts.sizes.tolist(), _scores(study, study.summary(parts)), strict=True
            ):
                found[key, size] = (*found.get((key, size), ()), score)
    return [(key, size, scores) for (key, size), scores in found.items()]


def _named(parts: Sequence[_Part]) -> tuple[ScorePart, ...]:
    return tuple(ScorePart(name, size, scores) for (name,), size, scores in parts)


def _classes(first: Study, dataset: Dataset) -> tuple[tuple[ScorePart, ...], tuple[Mistake, ...]]:
    study, classes = of_classes(first, dataset)
    table = counts.confusions(study.sample, 0)
    mistakes = (
        Mistake(truth, said, int(table[cell])) for truth, said, cell in largest_mistakes(table, study.items.classes)
    )
    return _named(_in_parts([(study, classes)])), tuple(mistakes) if study.options.run is None else ()
