"""Sets of labels as vectors of 0 and 1, in which the labels are the positions, from 0."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from tarazu.common.limits import MOST_CLASSES
from tarazu.common.notes import note
from tarazu.common.reads import Reads
from tarazu.common.spelling import YES, as_text, fold, tidy
from tarazu.errors import InputError
from tarazu.items.cells import lists
from tarazu.items.cells.answers import Answers
from tarazu.items.cells.classes import too_many_classes
from tarazu.items.clean import OTHER
from tarazu.items.layout import Layout
from tarazu.items.literals import Cells
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet
from tarazu.items.vocabulary import Vocabulary

_PLAIN = re.compile(r"\[[01](?:\.0)?(?:(?:, ?| )[01](?:\.0)?){2,}\]")  # two places may instead be a set of two codes


class Vectors(NamedTuple):
    column: str
    cells: list[Any]  # its distinct ones, apart from those that are missing
    matrix: NDArray[np.bool_]  # a row for each of those


def read_plain(values: Mapping[str, list[Any]]) -> list[Vectors] | None:
    """All at once, if each column's cells are like [0, 1, 1] and differ only in those digits."""
    found = []
    for column, cells in values.items():
        if not cells or not _PLAIN.fullmatch(str(cells[0])) or len(set(map(len, cells))) > 1:
            return None
        text = np.frombuffer("".join(cells).encode("ascii", "replace"), np.uint8).reshape(len(cells), -1)
        digits = [match.start() for match in re.finditer(r"(?<!\.)[01]", cells[0])]
        changes = text ^ text[0]
        changes[:, digits] >>= 1  # "0" and "1" differ in the last bit
        if changes.any():
            return None
        found.append(Vectors(column, cells, text[:, digits] == ord("1")))
    return found if len({each.matrix.shape[1] for each in found}) == 1 else None


def common_width(listed: Sequence[Sequence[list[Any]]]) -> int | None:
    """[0, 1] may be a set of two codes. It is a vector if a value repeats in some list, or no list is otherwise."""
    widths = [lists.vector_width(own) for own in listed]
    for width, own in zip(widths, listed, strict=True):
        if width and any(len(set(found)) < width for found in own):
            return width
    return widths[0] if len(set(widths)) == 1 else None


def read(plain: Vocabulary, cells: Cells, width: int) -> Vectors:
    """`plain` has the cells that are no lists."""
    vectors = {raw: found for raw, found in cells.items() if found is not None}
    if plain.labels or (vectors and lists.vector_width(vectors.values()) != width):
        unlike = [*plain.labels, *(raw for raw, found in vectors.items() if lists.vector_width([found]) != width)]
        raise InputError(
            "cells.no_vector", column=plain.name, example=min(map(as_text, unlike or vectors)), width=width
        )
    yes = {each for each in set().union(*vectors.values()) if fold(tidy(as_text(each))) in YES}
    flat = np.fromiter(map(yes.__contains__, chain(*vectors.values())), bool)
    return Vectors(plain.column, list(vectors), flat.reshape(-1, width))


def coded(rows: RowSet, found: Sequence[Vectors], layout: Layout, reading: Reading) -> Answers:
    """Each distinct vector gets a code."""
    matrix = np.concatenate([each.matrix for each in found])
    packed, width = np.ascontiguousarray(np.packbits(matrix, axis=1)), matrix.shape[1]
    _, firsts, inverse = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True)
    codes = iter(inverse.tolist())
    rows = rows.recode(
        {each.column: Recoding(each.column, dict(zip(each.cells, codes, strict=False))) for each in found}
    )
    worst, notes = dict.fromkeys(layout.outputs, nw.lit(OTHER)), [note("vectors", count=width)]
    if reading.reads is Reads.LABELS:
        return Answers(rows, worst, notes)
    if width > MOST_CLASSES:
        raise too_many_classes(layout.names[found[0].column])
    members = np.argwhere(matrix[firsts])[:, [0, 1, 1]]  # a position is both the member and its class
    return Answers(rows, worst, notes, classes=tuple(map(str, range(width))), set_members=members)
