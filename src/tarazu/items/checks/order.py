"""Tables that are paired by position, although their rows are in different orders."""

from collections.abc import Sequence

import polars as pl

from tarazu.common.table import Table
from tarazu.errors import InputError
from tarazu.items import engine
from tarazu.items.columns import Column, take
from tarazu.items.names import suggests_id


def require_one_order(tables: Sequence[Table]) -> None:
    """The sign is a column named like an id, with the same values in another order."""
    first, *rest = tables
    for name in filter(suggests_id, first.columns):
        for table in (each for each in rest if each.find(name) is not None):
            ours, theirs = (_ids(each, name) for each in (first, table))
            if not ours.equals(theirs) and ours.is_unique().all() and ours.sort().equals(theirs.sort()):
                raise InputError("pairing.other_order", one=first.name, other=table.name, column=name)


def _ids(table: Table, name: str) -> pl.Series:
    table.keep()
    frame = take(table, {"id": Column(name)}).frame
    return engine.collect(frame.select(engine.as_text("id", frame.collect_schema()["id"]))).to_series()
