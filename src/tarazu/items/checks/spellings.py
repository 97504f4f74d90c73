"""Two spellings that may be one label or two. --labels says which."""

from itertools import pairwise

from tarazu.common.spelling import NO, YES, as_text, is_number, tidy
from tarazu.errors import InputError
from tarazu.items.roles import Reading
from tarazu.items.vocabulary import Vocabulary


def require_one_spelling(reference: Vocabulary, reading: Reading) -> None:
    """A reference with both a and A may mean two classes."""
    if reading.labels is None and len(reference.distinct) < len(reference.labels):
        texts = sorted((label, tidy(as_text(raw))) for raw, label in reference.labels.items())
        for (label, text), (next_label, next_text) in pairwise(texts):
            if label == next_label and text != next_text and label not in YES and label not in NO:
                raise InputError("cells.one_label_or_two", column=reference.name, one=text, other=next_text)
    require_no_stray_period(reference, reading)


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
