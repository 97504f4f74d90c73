"""What a column's distinct values mean: which are missing, and which are one label."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from tarazu.common.spelling import (
    NO,
    NO_ANSWER,
    NO_NUMBER,
    YES,
    as_text,
    exact,
    fold,
    is_number,
    is_yes_no,
    natural_order,
    shown,
    tidy,
)
from tarazu.errors import InputError
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading
from tarazu.wording.messages import examples


@dataclass
class Vocabulary:
    column: str
    name: str  # the user's
    labels: dict[Any, str]  # from each raw value that is not missing
    has_missing_words: bool = False  # some value other than null is missing

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.labels.values())

    @cached_property
    def is_yes_no(self) -> bool:
        return len(self.distinct) < 100 and is_yes_no({fold(tidy(label)) for label in self.distinct})

    def spellings(self, labels: Iterable[str] | None = None) -> list[str]:
        """One of the user's spellings for each label, in order."""
        wanted = self.distinct if labels is None else set(labels)
        found: dict[str, str] = {}
        for raw, label in self.labels.items():
            if label in wanted:
                found[label] = min(found.get(label, shown(raw)), shown(raw))
        return [found[label] for label in sorted(found, key=natural_order)]

    def recoding(self, codes: Mapping[str, int], default: int) -> Recoding:
        mapping = {raw: codes.get(label, default) for raw, label in self.labels.items()}
        return Recoding(self.column, mapping, is_total=not self.has_missing_words)


def label_of(text: str, reading: Reading) -> str:
    if reading.labels == "exact":
        return exact(text)
    text = tidy(text)
    return fold(text[:-1] if reading.labels == "fold" and len(text) > 1 and text[-1] == "." else text)


def na_words(reading: Reading) -> set[str]:
    return {fold(tidy(word)) for word in reading.na}


def read_vocabulary(
    column: str,
    name: str,
    values: Sequence[Any],
    reading: Reading,
    markers: Iterable[str] = (),
    keep: Iterable[str] = (),
) -> Vocabulary:
    """`markers` are words that mean missing here even among names, and those to `keep` never do."""
    texts = {raw: text for raw in values if (text := tidy(as_text(raw)))}
    if unwanted := na_words(reading):
        texts = {raw: text for raw, text in texts.items() if fold(text) not in unwanted}
    if not NO_NUMBER.isdisjoint(texts.values()):
        missing = set(NO_NUMBER if _are_numbers_or_yes_no(texts.values()) else markers) - set(keep)
        texts = {raw: text for raw, text in texts.items() if text not in missing}
    labels = {raw: label_of(as_text(raw), reading) for raw in texts}
    return Vocabulary(column, name, labels, has_missing_words=len(labels) < len(values))


def _are_numbers_or_yes_no(texts: Iterable[str]) -> bool:
    rest = {fold(text) for text in texts if text not in NO_NUMBER}
    return bool(rest) and all(is_number(label) or label in YES or label in NO for label in rest)


def read_reference(column: str, name: str, values: Sequence[Any], reading: Reading) -> Vocabulary:
    reference = read_vocabulary(column, name, values, reading)
    if reading.labels is None and len(reference.distinct) < len(reference.labels):
        texts = sorted((label, tidy(as_text(raw))) for raw, label in reference.labels.items())
        for (label, text), (next_label, next_text) in pairwise(texts):
            if label == next_label and text != next_text and label not in YES and label not in NO:
                raise InputError("cells.one_label_or_two", column=name, one=text, other=next_text)
    require_no_stray_period(reference, reading)
    return reference


def require_no_stray_period(column: Vocabulary, reading: Reading) -> None:
    twins = [label for label in column.distinct if label[-1] == "." and label[:-1] in column.distinct]
    if twins and reading.labels is None:
        one, other = column.spellings([min(twins), min(twins)[:-1]])
        raise InputError("cells.one_label_or_two", column=column.name, one=one, other=other)


def require_no_twin_versions(column: Vocabulary, reading: Reading) -> None:
    """As names, 3.1 and 3.10 may well be two."""
    if reading.labels is not None:
        return
    spellings = sorted({(label, tidy(as_text(raw))) for raw, label in column.labels.items() if "." in label})
    for (label, text), (next_label, next_text) in pairwise(spellings):
        if label == next_label and is_number(label):
            raise InputError("cells.one_label_or_two", column=column.name, one=text, other=next_text)


def read_predictions(
    column: str, name: str, values: Sequence[Any], reference: Vocabulary | None, reading: Reading
) -> Vocabulary:
    if reference is None or reference.is_yes_no:
        return read_vocabulary(column, name, values, reading, NO_ANSWER if reference is None else NO_NUMBER)
    # A class named like a missing value stays a class, whatever else this model happens to predict.
    classes = [
        marker for marker in NO_NUMBER if _MARKER_LABELS[marker] in reference.distinct or marker in reference.distinct
    ]
    return read_vocabulary(column, name, values, reading, NO_ANSWER, keep=classes)


_MARKER_LABELS = {marker: fold(marker) for marker in NO_NUMBER}


def require_one_header(columns: Sequence[Vocabulary]) -> None:
    """Files that were joined end to end carry their headers among the rows."""
    names = {column.name for column in columns}
    if len(names) > 1 and all(names & column.labels.keys() == {column.name} for column in columns):
        raise InputError("cells.header_again", columns=examples(column.name for column in columns))
