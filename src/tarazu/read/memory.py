"""Tables and arrays that are already in Python. Spark's stay where they are; the rest are viewed through Polars."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime
from functools import cache, partial
from importlib.util import find_spec
from itertools import pairwise
from typing import Any, TypeVar

import narwhals as nw
import numpy as np
import polars as pl
from narwhals import dependencies as kinds
from numpy.typing import NDArray

from tarazu.common.spelling import as_text
from tarazu.common.table import MOST_LAST_ROWS, Frame, InputTable
from tarazu.errors import InputError
from tarazu.wording.messages import Message, examples

Times = TypeVar("Times", pl.Expr, pl.Series)
_NUMPY_SCALARS = (np.bool_, np.int64, np.int32, np.float64, np.float32)


def is_source(value: object) -> bool:
    """A path or a table, as against a record or a column."""
    return isinstance(value, str | os.PathLike) or has_columns(value)


def has_columns(value: object) -> bool:
    return hasattr(type(value), "columns")


def is_spark(data: object) -> bool:
    return type(data).__module__.startswith("pyspark.sql")


def lazy_table(name: str, frame: pl.LazyFrame, columns: Iterable[str] | None = None, **details: Any) -> InputTable:
    """`columns` are the names that the user knows, which may be blank or repeated."""
    schema = frame.collect_schema()
    if any(map(_has_zone, schema.values())):
        frame = frame.with_columns(_in_utc(pl.selectors.datetime(time_zone="*").as_expr()))
    return InputTable(name, tuple(schema if columns is None else columns), partial(columns_at, frame), **details)


def ordered_table(name: str, frame: pl.LazyFrame, columns: Iterable[str] | None = None) -> InputTable:
    """A table whose rows have an order, so that its last ones can be checked for footers."""

    @cache
    def last() -> pl.DataFrame:
        """Cached, since the whole query may have to run to give its last rows."""
        schema = frame.collect_schema().items()
        cells = (pl.nth(at) if _is_plain(dtype) else pl.lit(None).alias(own) for at, (own, dtype) in enumerate(schema))
        return frame.select(cells).tail(MOST_LAST_ROWS).collect()

    return lazy_table(name, frame, columns, last_rows=lambda count: last().tail(count).rows())


def _is_plain(dtype: pl.DataType) -> bool:
    """Whether a footer could have such a cell. Other types may be costly or impossible to bring into Python."""
    return not (dtype.is_nested() or dtype.is_temporal() or dtype == pl.Binary)


def columns_at(frame: pl.LazyFrame, places: Mapping[str, int]) -> Frame:
    return nw.from_native(frame.select(pl.nth(place).alias(alias) for alias, place in places.items()))


def without_blank_rows(text: pl.LazyFrame) -> pl.LazyFrame:
    """In a single column, a blank is a missing value, and stays."""
    if len(text.collect_schema()) == 1:
        return text
    return text.filter(pl.any_horizontal(pl.all().str.strip_chars().fill_null("") != ""))


def in_memory(data: Any, name: str) -> InputTable:
    if kinds.is_duckdb_relation(data):
        if not find_spec("pyarrow"):
            raise InputError("files.needs_pyarrow")
        return lazy_table(name, data.pl(lazy=True))
    if isinstance(data, pl.LazyFrame):
        return ordered_table(name, data)
    if is_spark(data):
        return _of_spark(data, name)
    if kinds.is_pandas_dataframe(data):
        return _of_pandas(data, name)
    names, columns = columns_of(data)
    _require_one_length(names, columns)
    if isinstance(data, Mapping):
        _require_one_index(names, columns)
    return _of_columns(name, names, columns.__getitem__, partial(_last_rows, columns))


def _of_spark(data: Any, name: str) -> InputTable:
    aliases = [f"c{place}" for place in range(len(data.columns))]
    plain = (f"{_in_spark(alias, kind)} as {alias}" for alias, (_, kind) in zip(aliases, data.dtypes, strict=True))
    numbered = nw.from_native(data.toDF(*aliases).selectExpr(*plain))
    return InputTable(
        name,
        tuple(data.columns),
        lambda places: numbered.select(nw.col(aliases[place]).alias(alias) for alias, place in places.items()),
    )


def _in_spark(column: str, kind: str) -> str:
    """SQL for the column without its collation, which may ignore case, or the session's time zone."""
    if kind.startswith("string collate"):
        return f"cast({column} as string)"
    if kind == "timestamp":
        return f"timestamp_ntz'1970-01-01' + make_dt_interval(0, 0, 0, unix_micros({column}) * 0.000001)"
    return column


def _has_zone(dtype: pl.DataType) -> bool:
    return isinstance(dtype, pl.Datetime) and dtype.time_zone is not None


def _in_utc(times: Times) -> Times:
    """Spark keeps no column's zone, so only UTC gives an instant one name everywhere."""
    return times.dt.convert_time_zone("UTC").dt.replace_time_zone(None)


def _of_pandas(data: Any, name: str) -> InputTable:
    """The index gives a column for each named level. An unnamed one with text does too, since it may say Total."""
    levels = _index_names(data)
    if not levels and data.index.dtype.kind == "O":
        levels = [0]
    names = [level or "" for level in levels] + data.columns.tolist()
    is_unique = data.columns.is_unique

    def column_at(place: int) -> Any:
        """pandas is slow to hand over a column, so only those in use are taken."""
        if place < len(levels):
            return data.index.get_level_values(levels[place])
        return data[names[place]] if is_unique else data.iloc[:, place - len(levels)]

    def last_rows(count: int) -> list[tuple[Any, ...]]:
        last = data.iloc[-count:]
        columns = [*map(last.index.get_level_values, levels), *last.to_numpy(object).T]
        return list(zip(*columns, strict=True))

    return _of_columns(name, list(map(str, names)), column_at, last_rows)


def _last_rows(columns: list[Any], count: int) -> list[tuple[Any, ...]]:
    return list(zip(*(_last_cells(column, count) for column in columns), strict=True))


def _last_cells(column: Any, count: int) -> list[Any]:
    try:
        last = getattr(column, "iloc", column)[-count:]
    except (TypeError, LookupError):  # it cannot be sliced, as a deque cannot
        last = list(column)[-count:]
    if hasattr(last, "to_pylist"):
        try:
            return list(last.to_pylist())
        except (OverflowError, ValueError):  # a date beyond Python's
            return [None] * len(last)
    if isinstance(last, pl.Series):
        return last.to_list() if _is_plain(last.dtype) else [None] * len(last)
    return list(last.tolist() if hasattr(last, "tolist") else last)


def _of_columns(
    name: str, names: list[str], column_at: Callable[[int], Any], last_rows: Callable[[int], list[tuple[Any, ...]]]
) -> InputTable:
    def scan(places: Mapping[str, int]) -> Frame:
        chosen = [_series(column_at(place), names[place]).alias(alias) for alias, place in places.items()]
        frame = pl.DataFrame([_in_utc(each) if _has_zone(each.dtype) else each for each in chosen])
        return nw.from_native(frame.lazy())

    return InputTable(name, tuple(names), scan, in_memory=True, last_rows=last_rows)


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
        raise InputError("files.not_a_table", kind=type(data).__name__)
    return [str(name) for name, _ in named], [column for _, column in named]


def _index_names(frame: Any) -> list[Any]:
    return [name for name in frame.index.names if name is not None and name not in frame.columns]


def _require_one_length(names: list[str], columns: list[Any]) -> None:
    for name, column in zip(names, columns, strict=True):
        if isinstance(column, str | Mapping | set) or not hasattr(column, "__len__"):
            raise InputError("files.not_a_column", column=name, kind=type(column).__name__)
    if len({len(column) for column in columns}) > 1:
        lengths = (
            Message("files.length", column=name, length=len(column))
            for name, column in zip(names, columns, strict=True)
        )
        raise InputError("files.unequal_lengths", lengths=examples(lengths, 30))


def _require_one_index(names: list[str], columns: list[Any]) -> None:
    indexes = {name: each.index for name, each in zip(names, columns, strict=True) if kinds.is_pandas_series(each)}
    for first, second in pairwise(indexes):
        if not indexes[first].equals(indexes[second]):
            raise InputError("files.unequal_indexes", first=first, second=second)


def _series(values: Any, name: str) -> pl.Series:
    library = type(values).__module__.partition(".")[0]
    if isinstance(values, pl.Series):
        return values
    if library == "pyarrow":
        return pl.Series(values)
    if library == "pandas" and not isinstance(values.dtype, np.dtype):
        return _from_extension_array(values)
    if library == "numpy" and hasattr(values, "mask"):
        return _from_objects(values.tolist())
    if library == "pandas":
        return _from_array(values.to_numpy(), name)
    if hasattr(values, "__array__"):
        return _from_array(np.asarray(values), name)
    return _from_objects(list(values))


def _from_extension_array(values: Any) -> pl.Series:
    with suppress(ImportError, TypeError, ValueError):  # no PyArrow, or categories of mixed types
        series = pl.Series(values)
        if not isinstance(series.dtype, pl.BaseExtension):  # such as the bands of pd.cut
            return series
    return _from_objects(list(values))


def _from_array(values: NDArray[Any], name: str) -> pl.Series:
    if values.ndim == 2 and values.shape[1] > 1 and values.dtype.kind in "biuf" and (values == (values != 0)).all():
        return pl.Series(values.astype(np.int8))  # of 0 and 1: a vector of labels for each item
    if values.ndim == 2 and values.shape[1] > 1 and values.dtype.kind == "f":
        return pl.Series(values.astype(float))  # a probability for each class
    if values.ndim == 2 and values.shape[1] > 1 and values.dtype.kind in "iu":
        return pl.Series(values.astype(np.int64))  # a list for each item, such as its documents' relevance
    if values.ndim != 1 and values.shape[1:] != (1,):
        raise InputError("files.not_one_dimension", column=name, shape=str(values.shape))
    values = values.reshape(-1)
    if values.dtype.kind in "biuf":
        return pl.Series(values.astype(values.dtype.newbyteorder("="), copy=False))
    if values.dtype.kind == "M":
        values = values.astype("M8[us]")
    return _from_objects(values.tolist())


def _from_objects(values: list[Any]) -> pl.Series:
    types = set(map(type, values)) - {type(None)}
    if any(issubclass(each, _NUMPY_SCALARS) for each in types):
        return _from_objects([value.item() if isinstance(value, _NUMPY_SCALARS) else value for value in values])
    if types == {int, float} and all(abs(value) < 2**53 for value in values if type(value) is int):
        return pl.Series(values, dtype=pl.Float64, strict=False)
    if len(types) == 1 and types <= {bool, int, float, str, bytes, date, datetime}:
        with suppress(TypeError, OverflowError):  # an integer may be too large
            return pl.Series(values, dtype=pl.Int64 if types == {int} else None)
    return pl.Series([_cell(value) for value in values], dtype=pl.String)


def _cell(value: Any) -> str | None:
    """A value among others of different types, or of a type that the engine lacks, as text."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, dict | list | tuple | set | frozenset):
        return json_text(value)
    return as_text(value) or None


def json_text(value: Any) -> str:
    """Strict JSON. One NaN, as Python writes it, would make every path into the cell missing."""
    text = json.dumps(value, ensure_ascii=False, skipkeys=True, default=_as_json)
    if "NaN" in text or "Infinity" in text:
        strict = json.loads(text, parse_constant=lambda word: None if word == "NaN" else word)
        return json.dumps(strict, ensure_ascii=False)
    return text


def _as_json(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return sorted(value, key=str) if isinstance(value, set | frozenset) else str(value)
