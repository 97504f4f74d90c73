"""The reference and the outputs once they are read, with nulls where they are missing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from tarazu.common.notes import Note, note
from tarazu.items.rows import RowSet


class PendingNote(NamedTuple):
    """A note that awaits its count: that of the items in use on which a column is true."""

    column: str
    code: str
    details: Mapping[str, object]
    leads_if_most: bool = False  # where it is true of most items, the report's opening says it
    only_if_most: bool = False


def counted_notes(pending: Sequence[PendingNote], rows: RowSet) -> list[Note]:
    notes = []
    for pending_note, count in zip(pending, rows.count([nw.col(each.column) for each in pending]), strict=True):
        if count and pending_note.leads_if_most and 2 * count > rows.size():
            notes.append(note(pending_note.code, count=count, **pending_note.details, leads=True))
        elif count and not pending_note.only_if_most:
            notes.append(note(pending_note.code, count=count, **pending_note.details))
    return notes


def folding_note(column: str, name: str) -> PendingNote:
    return PendingNote(f"{column}_is_folded", "right_after_folding", {"model": name})


@dataclass(frozen=True)
class Answers:
    rows: RowSet
    worst: Mapping[str, nw.Expr] | None  # what a missing value counts as with --missing wrong, if anything can
    notes: list[Note] = field(default_factory=list)
    pending: list[PendingNote] = field(default_factory=list)
    classes: tuple[str, ...] = ()
    is_binary: bool = False
    are_shares: bool = False  # as in `Items`
    set_members: NDArray[np.int_] | None = None  # of sets read as classes: rows of a set's code, a member and its class
    chances: Sequence[str] = ()  # the columns of class probabilities, where each class's is read
