"""What a reader hands to the next stage: named columns that can be scanned."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import narwhals as nw

from tarazu.common.log import Log
from tarazu.common.notes import Note
from tarazu.common.spelling import column_key
from tarazu.errors import InputError
from tarazu.wording.messages import Message, Option, examples, nearest

Frame = nw.LazyFrame[Any]
MOST_LAST_ROWS = 200


@dataclass(frozen=True)
class InputTable:
    name: str  # the path as the user gave it, or a name for a table in memory
    columns: tuple[str, ...]
    scan: Callable[[Mapping[str, int]], Frame]  # the columns at these positions, under these names
    in_memory: bool = False
    log: Log | None = None
    has_decimal_commas: bool = False  # in some column, so that 1.200 is 1200 in any other
    notes: tuple[Note, ...] = ()
    id_place: int | None = None  # the keys of an object keyed by id, which have no name of the user's
    nested_paths: Callable[[], Iterable[str]] = tuple  # such as response.text, which could be asked for as columns
    keep: Callable[[], None] = lambda: None  # call it before a further scan: text is then parsed only once more
    last_rows: Callable[[int], Sequence[Sequence[Any]]] = lambda count: ()  # up to so many, where rows have an order
    _twins: dict[tuple[int, int], bool] = field(default_factory=dict, compare=False, repr=False)

    def find(self, name: str) -> int | None:
        """Where a column is, without regard to case or spacing unless those tell two columns apart."""
        places = [place for place, column in enumerate(self.columns) if column.strip() == name]
        if not places:
            wanted = column_key(name)
            places = [place for place, column in enumerate(self.columns) if column_key(column) == wanted]
        for twin in places[1:]:
            if not self._are_twins(places[0], twin):
                raise InputError(
                    "files.column_twice", column=name, name=self.name, first=places[0] + 1, second=twin + 1
                )
        return places[0] if places else None

    def locate(self, name: str, option: str) -> int:
        """The same for a column that must be there. `option` asked for it, and is a keyword or a flag."""
        place = self.find(name)
        if place is None and option == "id" and not nearest(name, self.columns):
            place = self.id_place
        if place is None:
            may_lack_header = name.isdecimal() and "1" not in self.columns
            known = [column for column in dict.fromkeys([*self.columns, *self.nested_paths()]) if column]
            raise InputError(
                "files.no_column",
                name=self.name,
                column=name,
                option=Option(option.lstrip("-").replace("-", "_")),
                hint=Message("files.try_no_header") if may_lack_header else nearest(name, known),
                columns=examples(known, 30),
            )
        return place

    def _are_twins(self, first: int, second: int) -> bool:
        if (first, second) not in self._twins:
            self.keep()
            one, other = (nw.col(alias).cast(nw.String).fill_null("").str.strip_chars() for alias in ("one", "other"))
            differing = self.scan({"one": first, "other": second}).filter(one != other).select(nw.len())
            self._twins[first, second] = differing.collect().item() == 0
        return self._twins[first, second]


@dataclass(frozen=True)
class Inputs:
    tables: tuple[InputTable, ...]
    side: InputTable | None = None  # --with
    names: list[str] | None = None  # the user's names for the tables' models
    scratch_file: Callable[[], Path] | None = None  # gives a new file, which lasts as long as the run

    def keep(self) -> None:
        for table in filter(None, (*self.tables, self.side)):
            table.keep()
