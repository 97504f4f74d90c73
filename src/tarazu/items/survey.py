"""A look at the columns without a role, for those that change what the rows are."""

from collections import Counter
from collections.abc import Iterable, Mapping

import narwhals as nw

from tarazu.common.spelling import column_key
from tarazu.common.table import InputTable
from tarazu.items import engine
from tarazu.items.columns import NamedColumn, select_columns
from tarazu.items.rows import RowSet, hold

_FIRST_ROWS = 2048
_LONGEST_NAME = 200


def low_cardinality_columns(
    table: InputTable, names: Iterable[str], most: int, beside: Mapping[str, NamedColumn] | None = None
) -> tuple[RowSet | None, dict[str, str]]:
    """The named columns whose first rows have at most `most` distinct, short values: as text, and with their names.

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
        alias: NamedColumn(table.columns[at].strip(), "same" if dtypes[alias] == nw.List(nw.String) else None)
        for alias, at in places.items()
        if dtypes[alias] != nw.Binary
    }
    if not columns:
        return None, {}
    first = RowSet(select_columns(table, columns).frame.head(_FIRST_ROWS).with_columns(nw.all().cast(nw.String)))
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
    frame = select_columns(table, columns | dict(beside or {})).frame
    schema = frame.collect_schema()
    rows = hold(frame.with_columns(engine.as_text(alias, schema[alias]) for alias in columns))
    return rows, {alias: column.name for alias, column in columns.items()}
