"""What a column's distinct values mean: which are missing, which are one class, which are positive."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tarazu.common.notes import Note, note
from tarazu.common.spelling import NO, NO_ANSWER, NO_NUMBER, YES, as_text, fold, is_number, is_yes_no, shown, tidy
from tarazu.errors import InputError, examples, quoted
from tarazu.options import RowOptions

Codes = dict[Any, int]
"""From a column's raw values to numbers. Missing values have no entry."""
OTHER = -1
"""An answer that is none of the reference's classes."""


@dataclass
class Vocabulary:
    name: str
    labels: dict[Any, str]  # from each raw value that is not missing

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.labels.values())

    @cached_property
    def is_yes_no(self) -> bool:
        return len(self.distinct) < 100 and is_yes_no(set(map(fold, self.distinct)))

    def spellings(self, labels: Iterable[str] | None = None) -> list[str]:
        """One of the user's spellings for each label, in order."""
        wanted = self.distinct if labels is None else set(labels)
        found: dict[str, str] = {}
        for raw, label in self.labels.items():
            if label in wanted:
                found[label] = min(found.get(label, shown(raw)), shown(raw))
        return [found[label] for label in sorted(found, key=natural_order)]


def natural_order(label: str) -> tuple[bool, float, str]:
    number = is_number(label) and "," not in label
    return not number, float(label) if number else 0, label


def label_of(text: str, options: RowOptions) -> str:
    if options.labels == "exact":
        return text
    return fold(text[:-1] if options.labels == "fold" and len(text) > 1 and text[-1] == "." else text)


def read_vocabulary(name: str, values: Iterable[Any], options: RowOptions, markers: Iterable[str] = ()) -> Vocabulary:
    """`markers` are words that mean missing here even among names."""
    texts = {raw: text for raw in values if (text := tidy(as_text(raw)))}
    if options.na:
        texts = {raw: text for raw, text in texts.items() if fold(text) not in options.na_words}
    if not NO_NUMBER.isdisjoint(texts.values()):
        rest = (fold(text) for text in texts.values() if text not in NO_NUMBER)
        some = next(rest, None)
        numeric = some is not None and all(is_number(each) or each in YES or each in NO for each in (some, *rest))
        missing = NO_NUMBER if numeric else set(markers)
        texts = {raw: text for raw, text in texts.items() if text not in missing}
    return Vocabulary(name, {raw: label_of(text, options) for raw, text in texts.items()})


def read_reference(name: str, values: Iterable[Any], options: RowOptions) -> Vocabulary:
    reference = read_vocabulary(name, values, options)
    if options.labels is None and len(reference.distinct) < len(reference.labels):
        first: dict[str, str] = {}
        for raw, label in reference.labels.items():
            text = tidy(as_text(raw))
            if first.setdefault(label, text) != text and label not in YES and label not in NO:
                raise _one_or_two(name, *sorted((first[label], text)))
    require_no_stray_period(reference, options)
    return reference


def require_no_stray_period(column: Vocabulary, options: RowOptions) -> None:
    if options.labels is None:
        for label in sorted(each for each in column.distinct if each[-1] == "." and each[:-1] in column.distinct):
            raise _one_or_two(column.name, *column.spellings([label, label[:-1]]))


def _one_or_two(name: str, first: str, second: str) -> InputError:
    return InputError(
        f"The column {quoted(name)} holds both {quoted(first)} and {quoted(second)}, which may be one label or two.\n"
        "Use --labels fold if they are the same, or --labels exact if they differ."
    )


def read_predictions(name: str, values: Iterable[Any], reference: Vocabulary | None, options: RowOptions) -> Vocabulary:
    if reference is None or reference.is_yes_no:
        return read_vocabulary(name, values, options, NO_ANSWER if reference is None else NO_NUMBER)
    used = {marker for marker in NO_NUMBER if label_of(marker, options) in reference.distinct}
    predictions = read_vocabulary(name, values, options, NO_ANSWER - used)
    # A class named like a missing value stays a class, whatever else this model happens to predict.
    predictions.labels |= {
        raw: label_of(text, options) for raw in values if used and (text := tidy(as_text(raw))) in used
    }
    return predictions


def class_codes(reference: Vocabulary, predictions: Sequence[Vocabulary], options: RowOptions) -> list[Codes]:
    """Codes for the reference and then each model. Yes is 1 and no is 0; other classes are numbered in order."""
    if reference.is_yes_no and options.labels != "exact":
        tables = [_yes_no_codes(column, reference) for column in (reference, *predictions)]
    else:
        few = len(reference.distinct) <= 10_000
        ordered = sorted(reference.distinct, key=natural_order) if few else reference.distinct
        tables = [dict(zip(ordered, range(len(ordered)), strict=True))] * (1 + len(predictions))
    if options.labels != "exact":
        for column, table in zip(predictions, tables[1:], strict=True):
            _require_same_kind(column, table, reference)
    columns = (reference, *predictions)
    return [
        {raw: table.get(label, OTHER) for raw, label in column.labels.items()}
        for column, table in zip(columns, tables, strict=True)
    ]


def _yes_no_codes(column: Vocabulary, reference: Vocabulary) -> dict[str, int]:
    codes = dict.fromkeys(YES, 1) | dict.fromkeys(NO, 0)
    if {"0", "-1"} <= column.distinct:  # a third answer, such as an abstention
        del codes["0" if "-1" in reference.distinct else "-1"]
    return codes


def looks_like_scores(column: Vocabulary, reference: Vocabulary | None) -> bool:
    """Numbers that cannot be the reference's classes."""
    known = reference.distinct if reference else set()
    if not all(map(is_number, column.distinct)):
        return False
    strange = [natural_order(label)[1] for label in column.distinct - known - YES - NO]
    if reference is None or reference.is_yes_no:
        return len(strange) > 2 or any(number % 1 for number in strange)
    if len(strange) <= 2 or any("." in each for each in known):
        return False
    # Probabilities, or a regression's estimates of a few grades.
    return all(0 < number < 1 for number in strange) or sum(number % 1 > 0 for number in strange) >= len(known) + 2


def _require_same_kind(column: Vocabulary, codes: dict[str, int], reference: Vocabulary) -> None:
    scores = looks_like_scores(column, reference)
    several = reference.is_yes_no or len(reference.distinct) > 1
    if scores or (several and column.distinct and column.distinct.isdisjoint(codes)):
        raise InputError(
            f"{quoted(column.name)} holds {examples(column.spellings())}, but the reference {quoted(reference.name)} "
            f"holds {examples(reference.spellings())}.\n"
            + ("Scores need --threshold to become decisions" if scores else "Write both in the same names or codes")
            + ". If those answers really are just wrong, add --labels exact."
        )


def require_one_header(columns: Sequence[Vocabulary]) -> None:
    """Files that were joined end to end carry their headers among the rows."""
    names = {column.name for column in columns}
    if len(names) > 1 and all(names & column.labels.keys() == {column.name} for column in columns):
        raise InputError(f"The header ({examples(each.name for each in columns)}) appears again as a row. Remove it.")


def strange_answers(column: Vocabulary, codes: Codes, count: int) -> Note:
    strange = column.spellings(column.labels[raw] for raw, code in codes.items() if code == OTHER)
    return note("other_answers", model=column.name, count=count, examples=tuple(strange[:3]))
