"""What a reader hands to the counting: named columns that can be scanned."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import narwhals as nw

from tarazu.common.log import Log
from tarazu.common.notes import Note
from tarazu.common.spelling import column_key
from tarazu.errors import InputError, examples, nearest, quoted

Frame = nw.LazyFrame[Any]


@dataclass(frozen=True)
class Table:
    name: str  # the path as the user gave it, or a name for a table in memory
    columns: tuple[str, ...]
    scan: Callable[[Mapping[str, int]], Frame]  # the columns at these positions, under these names
    in_memory: bool = False
    log: Log | None = None
    has_decimal_commas: bool = False  # in some column, so that 1.200 is 1200 in any other
    notes: tuple[Note, ...] = ()

    def find(self, name: str) -> int | None:
        """Where a column is, without regard to case or spacing unless those tell two columns apart."""
        places = [place for place, column in enumerate(self.columns) if column.strip() == name]
        if not places:
            wanted = column_key(name)
            places = [place for place, column in enumerate(self.columns) if column_key(column) == wanted]
        if len(places) > 1:
            raise InputError(
                f"The column {quoted(name)} appears twice in {quoted(self.name, 200)}, "
                f"as columns {places[0] + 1} and {places[1] + 1}. Rename or remove one."
            )
        return places[0] if places else None

    def locate(self, name: str, flag: str) -> int:
        place = self.find(name)
        if place is None:
            raise InputError(
                f"{quoted(self.name, 200)} has no column {quoted(name)} ({flag}).{nearest(name, self.columns)}\n"
                f"Its columns: {examples(filter(None, self.columns), 30)}."
            )
        return place


@dataclass(frozen=True)
class Inputs:
    tables: tuple[Table, ...]
    side: Table | None = None  # --with
    names: list[str] | None = None  # the user's names for the tables' models
