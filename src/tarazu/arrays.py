"""From the options to what the readers take."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
import polars as pl
from narwhals import dependencies as kinds

from tarazu import read
from tarazu.common.table import Inputs
from tarazu.errors import InputError, OptionError
from tarazu.options import RowOptions, flag
from tarazu.read.memory import columns_of, has_columns, is_source, is_spark
from tarazu.read.request import Request, Source

T = TypeVar("T")
_ARRAY_OPTIONS = ("truth", "a", "b", "pred", "id", "cluster", "weight", "model_column")
_COLUMN_OPTIONS = (
    "truth",
    "pred",
    "a",
    "b",
    "id",
    "cluster",
    "weight",
    "model_column",
    "by",
    "same",
    "model",
    "ignore",
)


def sources(options: RowOptions) -> list[Any]:
    """The paths and tables in `data`."""
    data = options.data
    listed = (
        list(data.values() if isinstance(data, Mapping) else data) if isinstance(data, Mapping | list | tuple) else []
    )
    return listed if listed and is_source(listed[0]) else [data]


def with_arrays(options: RowOptions) -> None:
    """Turn options that hold values into columns of `options.data`, and have the options name those."""
    by = getattr(options, "by", ())
    if by and options.data is None and not any(map(_is_array, by)):
        by = (by,)
    arrays = {name: value for name in _ARRAY_OPTIONS if _is_array(value := getattr(options, name, None))}
    if not arrays and not any(map(_is_array, by)):
        if options.data is None:
            raise OptionError("There is no data. Give a file or a table, or in Python the arrays themselves.")
        return
    if (
        isinstance(options.data, str | os.PathLike | pl.LazyFrame)
        or is_spark(options.data)
        or kinds.is_duckdb_relation(options.data)
    ):
        role = flag(next(iter(arrays), "by"))
        raise OptionError(f"With a file or a lazy table, {role} must be a column's name, not its values.")
    table = {} if options.data is None else dict(zip(*columns_of(options.data), strict=True))

    def add(values: Any, fallback: str) -> str:
        if has_columns(values):
            columns = columns_of(values)[1]
            if len(columns) != 1:
                raise InputError(f"{fallback} is a table of {len(columns)} columns. Give one value for each item.")
            values = columns[0]
        own = getattr(values, "name", None)
        name = own if isinstance(own, str) and own and own not in table else fallback
        while name in table:
            name += "'"
        table[name] = values if hasattr(values, "__len__") else list(values)
        return name

    for role, values in arrays.items():
        setattr(options, role, add(values, role))
    names = []
    for place, each in enumerate(by):
        if isinstance(each, np.ndarray) and each.ndim == 2:
            each = {f"group {number + 1}": column for number, column in enumerate(each.T)}
        if isinstance(each, Mapping) or has_columns(each):
            names += [add(column, name) for name, column in zip(*columns_of(each), strict=True)]
        else:
            names.append(add(each, f"group {place + 1}" if len(by) > 1 else "group") if _is_array(each) else each)
    if names:
        options.by = tuple(names)  # type: ignore[attr-defined]
    options.data = table


def _is_array(value: object) -> bool:
    return (isinstance(value, Iterable) or has_columns(value)) and not isinstance(value, str)


def read_and_count(options: RowOptions, count: Callable[[Inputs], T]) -> T:
    with_arrays(options)
    names = (getattr(options, name, None) for name in _COLUMN_OPTIONS)
    wanted = tuple(name for each in names if each for name in (each if isinstance(each, tuple) else [each]))
    given = sources(options)
    named = given[0] is not options.data and isinstance(options.data, Mapping)
    source = Source(tuple(given), tuple(map(str, options.data)) if named else None, options.with_)
    score = None if options.pred is None else str(options.pred)
    request = Request(
        wanted, options.sheet, getattr(options, "filter", None), score, options.encoding, not options.no_header
    )
    return read.read_and_count(source, request, count)
