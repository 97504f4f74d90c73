"""Two spellings that may be one label or two. --labels says which."""

from collections.abc import Callable
from itertools import pairwise

from tarazu.common.spelling import NO, YES, as_text, is_number, tidy
from tarazu.errors import InputError
from tarazu.items.roles import Reading
from tarazu.items.vocabulary import Vocabulary


def require_one_spelling(reference: Vocabulary, reading: Reading) -> None:
    """A reference with both a and A may mean two classes."""
    _require_no_twins(reference, lambda label: label not in YES and label not in NO, reading)
    require_no_stray_period(reference, reading)


def require_no_twin_versions(column: Vocabulary, reading: Reading) -> None:
    """As names, 3.1 and 3.10 may well be two."""
    _require_no_twins(column, lambda label: "." in label and is_number(label), reading)


def _require_no_twins(column: Vocabulary, is_in_doubt: Callable[[str], bool], reading: Reading) -> None:
    if reading.labels is None and len(column.distinct) < len(column.labels):
        spellings = sorted({(label, tidy(as_text(raw))) for raw, label in column.labels.items()})
        for (label, text), (next_label, next_text) in pairwise(spellings):
            if label == next_label and is_in_doubt(label):
                raise InputError("cells.one_label_or_two", column=column.name, one=text, other=next_text)


def require_no_stray_period(column: Vocabulary, reading: Reading) -> None:
    twins = [label for label in column.distinct if label[-1] == "." and label[:-1] in column.distinct]
    if twins and reading.labels is None:
        one, other = column.spellings([min(twins), min(twins)[:-1]])
        raise InputError("cells.one_label_or_two", column=column.name, one=one, other=other)
