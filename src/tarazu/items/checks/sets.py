"""Cells that would pass for sets of labels: labels joined into one text, and a tag for each token."""

import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import narwhals as nw

from tarazu.errors import InputError
from tarazu.items.clean import TRUTH
from tarazu.items.literals import Cells, has_nested
from tarazu.items.recoding import Recoding
from tarazu.items.rows import RowSet
from tarazu.items.vocabulary import Vocabulary

_SEPARATORS = ",،;| "
_JOINED_CODES = re.compile(r"(?:[01]|O|[BI]-\w+)(?:[,;|\s]+(?:[01]|O|[BI]-\w+))+")
_UNREAD_LIST = re.compile(r"\s*(?:[\[(].*(?:,|\.\.\.)|\{.*:).*", re.DOTALL)
_TAG = re.compile(r"O|([BIESLU])(?:[-_].+)?")


def require_readable_lists(plain: Sequence[Vocabulary], listed: Sequence[Sequence[list[Any]]]) -> None:
    """A cell such as joy,love would pass for one more class, unrelated to joy and to love."""
    for column, own in zip(plain, listed, strict=True):
        unread = [text for text in column.spellings() if _UNREAD_LIST.fullmatch(text)]
        if len(unread) > (0 if column.column == TRUTH else len(own)):  # a model's few are wrong answers
            raise InputError("cells.unread_list", column=column.name, example=unread[0])
    without_lists = [column for column, own in zip(plain, listed, strict=True) if not any(own)]
    spelt = {text.strip(): column.name for column in without_lists for text in column.spellings()}
    for text, separator in product(sorted(spelt), _SEPARATORS):
        if separator in text and (
            all(part.strip() in spelt for part in text.split(separator)) or _JOINED_CODES.fullmatch(text)
        ):
            raise InputError("cells.joined_labels", column=spelt[text], example=text)


def require_no_tags(rows: RowSet, reference: Vocabulary, cells: Mapping[str, Cells]) -> None:
    """A tag for each token, as a set, says nothing of where the entities are."""
    listed = {raw: found for raw, found in cells[reference.column].items() if found}
    tags = list(map(_TAG.fullmatch, reference.spellings()))
    prefixes = {tag[1] for tag in tags if tag}
    are_bio = all(tags) and len(prefixes) > 1 and any(tag and len(tag[0]) > 1 for tag in tags)
    flat = {} if has_nested(listed.values()) else listed
    repeating = [raw for raw, found in flat.items() if len(set(found)) < len(found)]
    if listed and (are_bio or (2 * len(repeating) >= len(listed) and _are_aligned(rows, cells))):
        raise InputError("cells.tags", column=reference.name, example=min(repeating or listed))


def _are_aligned(rows: RowSet, cells: Mapping[str, Cells]) -> bool:
    """Whether some model's lists are nearly always as long as the reference's."""
    lengths = {
        column: Recoding(column, {raw: len(found) for raw, found in own.items() if found is not None})
        for column, own in cells.items()
    }
    reference, *models = map(nw.col, cells)
    size, *alike = rows.recode(lengths).count([reference == other for other in (reference, *models)])
    return max(alike, default=0) >= 0.9 * size
