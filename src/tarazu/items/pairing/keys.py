"""Ids and cluster names: too many to read one by one, so only the untidy ones come to Python."""

from collections.abc import Iterable, Sequence

import narwhals as nw

from tarazu.common import spelling
from tarazu.errors import InputError
from tarazu.items import engine
from tarazu.items.recoding import Recoding
from tarazu.items.rows import RowSet

_NUMBER = "key_as_number"


def tidy_keys(rows: RowSet, column: str, na: Iterable[str]) -> RowSet:
    """The rows with one spelling for each key, and nulls for missing ones."""
    dtype, key = rows.schema[column], nw.col(column)
    markers = set(map(spelling.key, na))
    if dtype.is_integer() and not markers:
        return rows
    if dtype != nw.String:
        rows = rows.with_columns({column: engine.as_text(column, dtype)})
    is_suspect = key.str.contains(spelling.UNTIDY_KEY) | key.is_in(sorted(markers | spelling.NO_NUMBER))
    if not rows.count([is_suspect])[0]:
        return rows
    rows = rows.with_columns({column: key.str.strip_chars()})
    tidied = {raw: spelling.key(raw) for raw in rows.distinct(column, is_suspect)}
    if not spelling.NO_NUMBER.isdisjoint(tidied.values()) and _are_numbers(rows.filter(~is_suspect), column):
        markers |= spelling.NO_NUMBER
    kept = {raw: tidy for raw, tidy in tidied.items() if tidy and tidy not in markers}
    rows = rows.recode({"tidied": Recoding(column, kept, str)})
    return rows.with_columns({column: nw.when(is_suspect).then(nw.col("tidied")).otherwise(key)}).without(["tidied"])


def as_integers(rows: RowSet, column: str) -> RowSet:
    """Text ids as integers, if that loses nothing: those join several times faster, and sort as numbers."""
    if rows.schema[column] != nw.String:
        return rows
    parsed = rows.having(engine.with_numbers(rows.frame, {_NUMBER: column}, whole=True))
    differs = (nw.col(_NUMBER).cast(nw.String) != nw.col(column)).fill_null(True)
    return rows if parsed.count([differs])[0] else parsed.without([column]).renamed({_NUMBER: column})


def _are_numbers(rows: RowSet, column: str) -> bool:
    return not RowSet(engine.with_numbers(rows.frame, {_NUMBER: column})).with_nulls([_NUMBER])


def require_keys(rows: RowSet, column: str, name: str) -> None:
    if rows.with_nulls([column]):
        raise InputError("pairing.no_cluster" if column == "cluster" else "pairing.no_id", column=name)


def of_one_type(tables: Sequence[RowSet], column: str) -> list[RowSet]:
    """Give a column one type in every table that has it. Through text, 3 pairs with "3" and not with "003"."""
    dtypes = {rows.schema[column] for rows in tables if column in rows}
    if len(dtypes) == 1 and not dtypes & {nw.Categorical(), nw.Float32(), nw.Float64()} and nw.Enum not in list(dtypes):
        return list(tables)
    return [
        rows.with_columns({column: engine.as_text(column, rows.schema[column])}) if column in rows else rows
        for rows in tables
    ]


def repeated_keys(rows: RowSet, keys: Sequence[str]) -> list[str]:
    """The first few items that have more than one row."""
    if not rows.may_repeat(keys):
        return []
    twice = rows.frame.group_by(*keys).agg(nw.len().alias("rows")).filter(nw.col("rows") > 1)
    return first_keys(RowSet(twice), keys, 6)


def first_keys(rows: RowSet, keys: Sequence[str], most: int) -> list[str]:
    found = engine.collect(rows.frame.select(*keys).sort(*keys).head(most))
    return [" / ".join(map(str, values)) for values in found.iter_rows()]
