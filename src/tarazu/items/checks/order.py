"""Tables that are paired by position, although their rows are in different orders."""

from collections.abc import Sequence

import polars as pl

from tarazu.common.table import InputTable
from tarazu.errors import InputError
from tarazu.items import engine
from tarazu.items.columns import NamedColumn, select_columns
from tarazu.items.names import suggests_id


def require_one_order(tables: Sequence[InputTable]) -> None:
    """The sign is a column named like an id, with the same values in another order."""
    first, *rest = tables
    for name in filter(suggests_id, first.columns):
        for table in (each for each in rest if each.find(name) is not None):
            ours, theirs = (_ids(each, name) for each in (first, table))
            if not ours.equals(theirs) and ours.is_unique().all() and ours.sort().equals(theirs.sort()):
                raise InputError("pairing.other_order", one=first.name, other=table.name, column=name)


def _ids(table: InputTable, name: str) -> pl.Series:
    table.keep()
    frame = select_columns(table, {"id": NamedColumn(name)}).frame
    return engine.collect(frame.select(engine.as_text("id", frame.collect_schema()["id"]))).to_series()
