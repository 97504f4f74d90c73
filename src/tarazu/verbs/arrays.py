"""In Python, an option may hold a column's values in place of its name."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from narwhals import dependencies as kinds

from tarazu.errors import InputError, OptionError
from tarazu.options.declared import DECLARED, Options
from tarazu.options.values import COLUMN
from tarazu.read.memory import columns_of, has_columns, is_spark
from tarazu.wording.messages import Option

_SINGLE = [name for name, declaration in DECLARED.items() if declaration.kind is COLUMN]
_SEVERAL = {"by": "group", "control": "control", "gold": "gold"}  # with a name for a column that has none


def with_arrays_as_columns(options: Options) -> Options:
    """The arrays join the data as columns, and the options name those."""
    given = options.given
    several = {name: _grouped(given[name], options.data is not None) for name in _SEVERAL if name in given}
    single = {name: given[name] for name in _SINGLE if _is_array(given.get(name))}
    holding = [*single, *(name for name, each in several.items() if any(map(_is_array, each)))]
    if not holding:
        if options.data is None:
            raise OptionError("options.no_data")
        as_texts: dict[str, Any] = {name: tuple(map(str, each)) for name, each in several.items()}
        return replace(options, **as_texts) if several else options
    if (
        isinstance(options.data, str | os.PathLike | pl.LazyFrame)
        or is_spark(options.data)
        or kinds.is_duckdb_relation(options.data)
    ):
        raise OptionError("options.array_with_file", option=Option(holding[0]))
    table = {} if options.data is None else dict(zip(*columns_of(options.data), strict=True))
    names: dict[str, Any] = {option: _add(table, values, option) for option, values in single.items()}
    for option, columns in several.items():
        names[option] = tuple(_add_several(table, columns, _SEVERAL[option]))
    return replace(options, data=table, **names)


def _grouped(given: tuple[Any, ...], has_table: bool) -> tuple[Any, ...]:
    """Without a table, a flat list is one column's values, and not several names."""
    return given if has_table or any(map(_is_array, given)) else (given,)


def _is_array(value: object) -> bool:
    return (isinstance(value, Iterable) or has_columns(value)) and not isinstance(value, str)


def _add(table: dict[str, Any], values: Any, fallback: str) -> str:
    if has_columns(values):
        _, columns = columns_of(values)
        if len(columns) != 1:
            raise InputError("options.table_as_column", option=Option(fallback), count=len(columns))
        values = columns[0]
    own = getattr(values, "name", None)
    name = own if isinstance(own, str) and own and own not in table else fallback
    while name in table:
        name += "'"
    table[name] = values if hasattr(values, "__len__") else list(values)
    return name


def _add_several(table: dict[str, Any], columns: tuple[Any, ...], stem: str) -> Iterator[str]:
    for place, each in enumerate(columns, 1):
        if isinstance(each, np.ndarray) and each.ndim == 2:
            yield from (_add(table, column, f"{stem} {number}") for number, column in enumerate(each.T, 1))
        elif isinstance(each, Mapping) or has_columns(each):
            yield from (_add(table, column, name) for name, column in zip(*columns_of(each), strict=True))
        elif _is_array(each):
            yield _add(table, each, f"{stem} {place}" if len(columns) > 1 else stem)
        else:
            yield str(each)
