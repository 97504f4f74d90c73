"""Each model's score on each item, for compare and rank."""

from typing import NamedTuple

import narwhals as nw

from tarazu.common.notes import note
from tarazu.common.spelling import NO, YES, is_number
from tarazu.common.table import Frame
from tarazu.counts import MOST_CLASSES
from tarazu.errors import InputError, LimitError, examples, quoted
from tarazu.options import BINARY_METRICS, CompareOptions, ScoreOptions
from tarazu.tally import engine, labels, positives
from tarazu.tally.items import CLUSTER, ID, TRUTH, Items, ran
from tarazu.tally.ledger import lacks_output, missing_error
from tarazu.tally.survey import Survey

_NOT_A_MODEL = "If it is not a model, leave it out with --ignore, or name the models with --model."


def answer(output: str) -> str:
    """The column that keeps a model's class once `output` holds whether it was right."""
    return f"{output}_class"


class Outcomes:
    """Reads the items' values as scores, averages repeats, and settles what is missing."""

    def __init__(self, items: Items, options: ScoreOptions) -> None:
        self.items, self.options = items, options
        self.survey = Survey(items, options)
        self.lower_is_better = items.lower_is_better and self.survey.threshold is None
        self.left_out: dict[str, int] = {}
        self._strange: list[_Strange] = []
        self._wrong: int | None = 0
        self.binary = self._read_scores() if items.scored else self._read_labels()
        self._each = not self.binary or CLUSTER in items.names or items.repeated
        self.binary &= not items.repeated
        if self.survey.has_missing or self._strange or items.repeated:
            self._account(self._scored(self._each))

    def rows(self, each: bool = False) -> Frame:
        """The items that are used. Unless `each` is needed, one row may stand for all that are alike."""
        frame = self._scored(each or self._each)
        if self.left_out.get("missing_reference"):
            frame = frame.filter(~nw.col(TRUTH).is_null())
        if self.left_out.get("missing_prediction"):
            frame = frame.filter(~lacks_output(self.items.outputs))
        if self.options.missing == "wrong" and self._wrong is not None:
            scores = nw.col(self.items.outputs).cast(nw.Int8 if self.binary else nw.Float64)
            frame = frame.with_columns(scores.fill_null(self._wrong))
        return frame

    def _read_scores(self) -> bool:
        items, survey = self.items, self.survey
        found = [survey.read_scores(column, _NOT_A_MODEL if items.guessed else "") for column in items.outputs]
        binary = all(values <= {0, 1} or values <= {-1, 1} for values in found)
        for column, name, values in zip(items.outputs, items.models, found, strict=True):
            if items.guessed and not (values <= {-1, 1} or all(0 <= value <= 1 for value in values)):
                raise InputError(f"The column {quoted(name)} has numbers outside 0–1. {_NOT_A_MODEL}")
            if binary and -1 in values:
                survey.readings[column] = survey.readings.get(column, nw.col(column)).clip(0, 1)
        if self.lower_is_better:
            self._wrong = 1 if binary else None
        elif not binary and min(min(values, default=0) for values in found) < 0:
            self._wrong = None
        return binary

    def _read_labels(self) -> bool:
        options, survey = self.options, self.survey
        reference, predictions = survey.vocabularies()
        assert reference is not None
        if self.items.guessed:
            for column in predictions:
                _require_plainly_a_model(column, reference)
        if isinstance(options, CompareOptions) and _is_one_against_rest(reference, options):
            codes, notes = positives.positive_codes(reference, predictions, options)
            self.items.notes += notes
        else:
            codes = labels.class_codes(reference, predictions, options)
            if isinstance(options, CompareOptions):
                codes = self._for_metric(codes, reference, options)
            if survey.is_free_text:
                survey.read_as_text([reference, *predictions])
                return True
            if len(reference.distinct) <= MOST_CLASSES:
                strange = zip(self.items.outputs, predictions, codes[1:], strict=True)
                self._strange = [_Strange(*each) for each in strange if labels.OTHER in each[2].values()]
        survey.read_as(codes)
        return True

    def _for_metric(
        self, codes: list[labels.Codes], reference: labels.Vocabulary, options: CompareOptions
    ) -> list[labels.Codes]:
        if options.metric != "accuracy" and len(reference.distinct) > MOST_CLASSES:
            raise LimitError(
                f"--metric {options.metric} takes up to {MOST_CLASSES:,} classes, and {quoted(reference.name)} has "
                f"{len(reference.distinct):,}. Compare accuracy instead."
            )
        if not NO.isdisjoint(positives.named_labels(options)):
            codes = [{raw: {0: 1, 1: 0}.get(code, code) for raw, code in each.items()} for each in codes]
        if options.metric in BINARY_METRICS:
            self.items.notes.append(positives.listing(reference, codes[0]))
        return codes

    def _scored(self, each: bool) -> Frame:
        frame, outputs = self.survey.rows(each), self.items.outputs
        if not self.items.scored:
            truth = nw.col(TRUTH)
            right = {column: engine.summable(frame, nw.col(answer(column)) == truth) for column in outputs}
            frame = frame.rename({column: answer(column) for column in outputs}).with_columns(**right)
        return self._averaged(frame) if self.items.repeated else frame

    def _averaged(self, runs: Frame) -> Frame:
        """One row for each id. An item stays missing while any of its runs is, until --missing says what to do."""
        items, policy = self.items, self.options.missing
        sums, means = {}, {}
        for model, column in enumerate(items.outputs):
            score, made, failed = nw.col(column), nw.col(ran(model)), nw.col(f"{column}_failed")
            sums[column] = score.cast(nw.Float64).mean()
            sums[f"{column}_failed"] = made.count().cast(nw.Int64) - score.count().cast(nw.Int64)
            sums[ran(model)] = made.count()
            if policy == "drop":
                means[column] = score
            elif policy == "wrong" and self._wrong is not None:
                means[column] = score + (self._wrong - score) * failed / made.clip(1)
            else:
                means[column] = nw.when(failed <= 0).then(score)
        described = [column for column in (ID, TRUTH, CLUSTER, *items.groups) if column in items.names]
        return engine.aggregate(runs, [*described, *items.others], sums).with_columns(**means)

    def _account(self, frame: Frame) -> None:
        items, policy = self.items, self.options.missing
        labelled = nw.col(items.outputs[0]).is_null() | True if items.scored else ~nw.col(TRUTH).is_null()
        conditions = {"unlabelled": ~labelled, "lacking": labelled & lacks_output(items.outputs)}
        conditions |= {column: labelled & nw.col(column).is_null() for column in items.outputs}
        counted = labelled & ~conditions["lacking"] if policy == "drop" else labelled
        strange = [] if items.repeated else self._strange
        conditions |= {answer(each.output): counted & (nw.col(answer(each.output)) == labels.OTHER) for each in strange}
        sums = {name: engine.total(frame, engine.summable(frame, condition)) for name, condition in conditions.items()}
        if items.repeated:
            failed = nw.sum_horizontal(*(f"{column}_failed" for column in items.outputs))
            sums["failed"] = (failed * engine.indicator(labelled)).sum()
            sums["runs"] = nw.max_horizontal(*map(ran, range(len(items.models)))).max()
        counts = {name: count or 0 for name, count in engine.collect(frame.select(**sums)).row(0, named=True).items()}
        lacking = [counts[column] for column in items.outputs]
        if any(lacking) and (policy is None or (policy == "wrong" and self._wrong is None)):
            choices = "--missing wrong to count those as wrong, or --missing drop to leave them out"
            if self._wrong is None:
                choices = "fill them in, or use --missing drop (these scores have no worst value for 'wrong')"
            raise missing_error(items, lacking, lambda: self._scored(each=True).filter(labelled), choices)

        dropped = counts["lacking"] if policy == "drop" else 0
        reasons = {"missing_reference": counts["unlabelled"], "missing_prediction": dropped}
        self.left_out = {reason: count for reason, count in reasons.items() if count}
        items.notes += [
            note(f"missing_{policy}", model=name, count=count)
            for name, count in zip(items.models, lacking, strict=True)
            if count
        ]
        items.notes += [
            labels.strange_answers(each.column, each.codes, count)
            for each in strange
            if (count := counts[answer(each.output)])
        ]
        if items.repeated:
            items.notes.append(note("repeats_averaged", runs=counts["runs"]))
            if counts["failed"]:
                items.notes.append(note(f"failed_runs_{policy}", count=counts["failed"]))


class _Strange(NamedTuple):
    """A model that gives answers outside the reference's classes."""

    output: str
    column: labels.Vocabulary
    codes: labels.Codes


def _is_one_against_rest(reference: labels.Vocabulary, options: CompareOptions) -> bool:
    """Against a yes/no reference, predictions are folded one by one instead, and a stray answer is wrong."""
    named = set(positives.named_labels(options))
    if options.threshold is not None:
        return True
    if reference.is_yes_no and options.labels != "exact" and (named <= YES or named <= NO):
        return False
    return bool(named) or options.metric in BINARY_METRICS


def _require_plainly_a_model(column: labels.Vocabulary, reference: labels.Vocabulary) -> None:
    classes = YES | NO if reference.is_yes_no else reference.distinct
    counts_rows = len(column.distinct) > 2 * len(reference.distinct) + 1 and all(map(is_number, column.distinct))
    if column.distinct.isdisjoint(classes) or counts_rows or labels.looks_like_scores(column, reference):
        raise InputError(
            f"{quoted(column.name)} holds {examples(column.spellings())}, unlike the reference. {_NOT_A_MODEL}"
        )
