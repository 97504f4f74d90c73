"""Dotted paths into nested cells, such as response.choices.0.text, as columns of their own."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, NamedTuple

import narwhals as nw
import polars as pl

from tarazu.common.spelling import column_key
from tarazu.common.table import Frame, InputTable
from tarazu.errors import InputError

Steps = tuple[str | int, ...]  # keys, and places in lists

_SAMPLE_ROWS = 50
_PLACES_LISTED = 2
_DEEPEST_LISTED = 8


class _Path(NamedTuple):
    place: int  # of the column that holds the nested cells
    steps: Steps


def with_nested(table: InputTable, wanted: Iterable[str]) -> InputTable:
    """The table, with a further column for each wanted name that is a path into its cells."""
    paths: dict[str, _Path] = {}
    for name in wanted:
        if "." in name and column_key(name) not in map(column_key, table.columns):
            paths |= _resolve(table, name)
    if not paths:
        return replace(table, nested_paths=partial(_all_paths, table))
    every = [*(_Path(place, ()) for place in range(len(table.columns))), *paths.values()]

    def scan(places: Mapping[str, int]) -> Frame:
        return nw.from_native(_scan(table, {alias: every[place] for alias, place in places.items()}))

    return replace(table, columns=(*table.columns, *paths), scan=scan, nested_paths=partial(_all_paths, table))


def _resolve(table: InputTable, name: str) -> dict[str, _Path]:
    """The paths that a name, or a pattern such as outputs.*, stands for."""
    for place, column in enumerate(table.columns):
        if not column_key(name).startswith(column_key(column) + "."):
            continue
        seen = _seen_paths(table, place)
        if name in seen:
            return {name: seen[name]}
        if alike := {each: path for each, path in seen.items() if fnmatchcase(column_key(each), column_key(name))}:
            return alike
        # The first rows may lack it.
        parts = name.split(".")[column.count(".") + 1 :]
        path = _Path(place, tuple(int(part) if re.fullmatch(r"-?\d{1,9}", part) else part for part in parts))
        if _scan(table, {"cell": path}).drop_nulls().head(1).collect().height:
            return {name: path}
    return {}


def _all_paths(table: InputTable) -> Iterator[str]:
    """For a message. Columns that cannot be read have nothing to add to it."""
    for place in range(len(table.columns)):
        with suppress(InputError, pl.exceptions.PolarsError):
            seen = _seen_paths(table, place)
            inner = {path.steps[:-1] for path in seen.values()}
            yield from (
                name for name, path in seen.items() if path.steps not in inner and isinstance(path.steps[-1], str)
            )


def _seen_paths(table: InputTable, place: int) -> dict[str, _Path]:
    cells = table.scan({"cell": place}).to_native().head(_SAMPLE_ROWS).collect().to_series()
    return {
        ".".join([table.columns[place], *map(str, steps)]): _Path(place, steps)
        for cell in cells.to_list()
        for steps in _steps_within(_parsed(cell), ())
    }


def _parsed(cell: Any) -> Any:
    if isinstance(cell, str) and cell.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


def _steps_within(value: Any, above: Steps) -> Iterator[Steps]:
    if not isinstance(value, dict | list) or len(above) == _DEEPEST_LISTED:
        return
    for step, inner in value.items() if isinstance(value, dict) else enumerate(value[:_PLACES_LISTED]):
        yield (*above, step)
        yield from _steps_within(inner, (*above, step))


def _scan(table: InputTable, paths: Mapping[str, _Path]) -> pl.LazyFrame:
    frame: pl.LazyFrame = table.scan({str(path.place): path.place for path in paths.values()}).to_native()
    schema = frame.collect_schema()
    return frame.with_columns(
        _descend(pl.col(str(place)), schema[str(place)], steps).alias(alias) for alias, (place, steps) in paths.items()
    ).select(pl.selectors.by_name(*paths))


def _descend(cells: pl.Expr, dtype: Any, steps: Steps) -> pl.Expr:
    if not steps:
        return cells
    step, rest = steps[0], steps[1:]
    if dtype == pl.String:
        return cells.str.json_path_match("$" + "".join(f"[{json.dumps(each, ensure_ascii=False)}]" for each in steps))
    if isinstance(dtype, pl.Struct) and str(step) in dtype.to_schema():
        return _descend(cells.struct.field(str(step)), dtype.to_schema()[str(step)], rest)
    if isinstance(dtype, pl.List | pl.Array) and isinstance(step, int):
        return _descend(cells.cast(pl.List(dtype.inner)).list.get(step, null_on_oob=True), dtype.inner, rest)
    return pl.lit(None, pl.String)
