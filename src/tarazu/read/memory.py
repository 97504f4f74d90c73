"""Tables and arrays that are already in Python. Spark's stay where they are; the rest are viewed through Polars."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime
from importlib.util import find_spec
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from narwhals import dependencies as kinds

from tarazu.common.spelling import as_text
from tarazu.common.table import Frame, Table
from tarazu.errors import InputError


def is_source(value: object) -> bool:
    """A path or a table, as against a record or a column."""
    return isinstance(value, str | os.PathLike) or has_columns(value)


def has_columns(value: object) -> bool:
    return hasattr(type(value), "columns")


def is_spark(data: object) -> bool:
    return type(data).__module__.startswith("pyspark.sql")


def lazy_table(name: str, frame: pl.LazyFrame, columns: Iterable[str] | None = None, **details: Any) -> Table:
    """`columns` are the names that the user knows, which may be blank or repeated."""

    def scan(places: Mapping[str, int]) -> Frame:
        return nw.from_native(frame.select(pl.nth(place).alias(alias) for alias, place in places.items()))

    return Table(name, tuple(frame.collect_schema() if columns is None else columns), scan, **details)


def in_memory(data: Any, name: str) -> Table:
    if isinstance(data, nw.DataFrame | nw.LazyFrame):
        data = data.to_native()
    if kinds.is_duckdb_relation(data):
        if not find_spec("pyarrow"):
            raise InputError("DuckDB hands its rows over through PyArrow. Install that: pip install pyarrow")
        data = data.pl(lazy=True)
    if isinstance(data, pl.LazyFrame):
        return lazy_table(name, data)
    if is_spark(data):
        numbered = nw.from_native(data.toDF(*(f"c{place}" for place in range(len(data.columns)))))
        return Table(
            name,
            tuple(data.columns),
            lambda places: numbered.select(nw.col(f"c{place}").alias(alias) for alias, place in places.items()),
        )
    names, columns = columns_of(data)
    _require_aligned(names, columns, check_indexes=isinstance(data, Mapping))

    def scan(places: Mapping[str, int]) -> Frame:
        chosen = [_series(columns[place], names[place]).alias(alias) for alias, place in places.items()]
        return nw.from_native(pl.DataFrame(chosen).lazy())

    return Table(name, tuple(names), scan, in_memory=True)


def columns_of(data: Any) -> tuple[list[str], list[Any]]:
    if isinstance(data, pl.DataFrame):
        return data.columns, data.get_columns()
    if kinds.is_pandas_dataframe(data):
        named = [*data.items(), *((level, data.index.get_level_values(level)) for level in _index_names(data))]
    elif isinstance(data, Mapping):
        named = list(data.items())
    elif isinstance(data, np.ndarray) and data.dtype.names:
        named = [(name, data[name]) for name in data.dtype.names]
    elif isinstance(data, list | tuple) and data and all(isinstance(record, Mapping) for record in data):
        keys = {key: None for record in data for key in record}
        named = [(key, [record.get(key) for record in data]) for key in keys]
    elif hasattr(data, "column_names") and hasattr(data, "__arrow_c_stream__"):
        named = list(zip(data.column_names, data.columns, strict=True))
    else:
        raise InputError(
            f"The data is a {type(data).__name__}, not a path or a table (pandas, Polars, PyArrow, DuckDB, Spark, or a "
            "dict of columns). Pass arrays by keyword, as in compare(truth=y, a=old, b=new)."
        )
    return [str(name) for name, _ in named], [column for _, column in named]


def _index_names(frame: Any) -> list[Any]:
    return [name for name in frame.index.names if name is not None and name not in frame.columns]


def _require_aligned(names: list[str], columns: list[Any], check_indexes: bool) -> None:
    for name, column in zip(names, columns, strict=True):
        if isinstance(column, str | Mapping | set) or not hasattr(column, "__len__"):
            raise InputError(f"{name} must be a list, an array or a series, not a {type(column).__name__}.")
    if len({len(column) for column in columns}) > 1:
        lengths = ", ".join(f"{name} has {len(column):,}" for name, column in zip(names, columns, strict=True))
        raise InputError(f"The arrays must have equal lengths, but {lengths}.")
    indexed = [pair for pair in zip(names, columns, strict=True) if check_indexes and kinds.is_pandas_series(pair[1])]
    for name, series in indexed[1:]:
        if not series.index.equals(indexed[0][1].index):
            raise InputError(
                f"The pandas series {indexed[0][0]} and {name} have different indexes, so their rows may not be the "
                "same items. Align them with .reindex(), or pass .to_numpy() to pair them by position."
            )


def _series(values: Any, name: str) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    if type(values).__module__.startswith("pyarrow"):
        return pl.Series(values)
    if type(values).__module__.startswith("pandas") and not isinstance(values.dtype, np.dtype):
        with suppress(ImportError, TypeError, ValueError):  # no PyArrow, or categories of mixed types
            if not isinstance((series := pl.Series(values)).dtype, pl.BaseExtension):  # such as the bands of pd.cut
                return series
        values = list(values)
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    if hasattr(values, "__array__"):
        values = np.asarray(values)
        if values.ndim != 1 and values.shape[1:] != (1,):
            raise InputError(f"{name} has the shape {values.shape}. Give one value for each item, such as its class.")
        if values.dtype.kind in "biuf":
            return pl.Series(values.reshape(-1))
        values = (values.astype("M8[us]") if values.dtype.kind == "M" else values).reshape(-1).tolist()
    values = list(values)
    types = set(map(type, values)) - {type(None)}
    if len(types) == 1 and (kind := next(iter(types))) in (bool, int, float, str, bytes, date, datetime, list):
        with suppress(TypeError, OverflowError):  # an integer may be too large
            return pl.Series(values, dtype=pl.Int64 if kind is int else None)
    return pl.Series([_cell(value) for value in values], dtype=pl.String)


def _cell(value: Any) -> str | None:
    """A value among others of different types, or of a type that the engine lacks, as text."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    return as_text(value.item() if isinstance(value, np.generic) else value) or None
