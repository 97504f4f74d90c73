"""A look at the columns without a role, for those that change what the rows are."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import narwhals as nw
import polars as pl

from tarazu.common.spelling import column_key
from tarazu.common.table import Table
from tarazu.errors import InputError
from tarazu.items import engine
from tarazu.items.names import suggests_id
from tarazu.items.pairing.columns import Column, take
from tarazu.items.rows import Rows, hold

_FIRST_ROWS = 2048
_LONGEST_NAME = 200


def require_one_order(tables: Sequence[Table]) -> None:
    """Tables that are paired by position must not show, in a column named like an id, that their orders differ."""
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


def columns_of_names(
    table: Table, names: Iterable[str], most: int, beside: Mapping[str, Column] | None = None
) -> tuple[Rows | None, dict[str, str]]:
    """Those of some columns whose first rows have at most so many short values, as text; and the name of each.

    The rows also have the columns `beside`. Without any such column, the table is not read.
    """
    wanted = set(names) - {""}
    keys = Counter(map(column_key, table.columns))
    places = {
        f"named{at}": at
        for at, name in enumerate(table.columns)
        if name.strip() in wanted and keys[column_key(name)] == 1
    }
    dtypes = table.scan(places).collect_schema() if places else {}
    columns = {  # `same` is a role that may hold lists
        alias: Column(table.columns[at].strip(), "same" if dtypes[alias] == nw.List(nw.String) else None)
        for alias, at in places.items()
        if dtypes[alias] != nw.Binary
    }
    if not columns:
        return None, {}
    first = Rows(take(table, columns).frame.head(_FIRST_ROWS).with_columns(nw.all().cast(nw.String)))
    found = first.aggregate(
        **{f"{alias}_values": nw.col(alias).n_unique() for alias in columns},
        **{f"{alias}_longest": nw.col(alias).str.len_chars().max() for alias in columns},
    )
    columns = {
        alias: column
        for alias, column in columns.items()
        if found[f"{alias}_values"] <= most and (found[f"{alias}_longest"] or 0) <= _LONGEST_NAME
    }
    if not columns:
        return None, {}
    table.keep()
    frame = take(table, columns | dict(beside or {})).frame
    schema = frame.collect_schema()
    rows = hold(frame.with_columns(engine.as_text(alias, schema[alias]) for alias in columns))
    return rows, {alias: column.name for alias, column in columns.items()}
