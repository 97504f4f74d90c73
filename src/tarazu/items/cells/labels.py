"""What a column's distinct values mean: which are missing, and which are one label."""

from collections.abc import Iterable, Sequence
from typing import Any

from tarazu.common.spelling import (
    NO,
    NO_ANSWER,
    NO_NUMBER,
    YES,
    as_text,
    fold,
    is_number,
    tidy,
)
from tarazu.items.checks.spellings import require_one_spelling
from tarazu.items.roles import Reading
from tarazu.items.vocabulary import Vocabulary, label_of, na_words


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
    require_one_spelling(reference, reading)
    return reference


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
