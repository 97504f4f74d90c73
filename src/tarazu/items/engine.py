"""The few operations that Narwhals lacks, or that differ between Polars and Spark."""

from collections.abc import Mapping
from typing import Any

import narwhals as nw
import polars as pl

from tarazu.common.table import Frame
from tarazu.errors import LimitError

MOST_ROWS_TO_DRIVER = 1_000_000
_SPARK_NUMBER = r"(?i)^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?$"  # Java would also take 1d and 0x1p3


def is_local(frame: Frame) -> bool:
    return frame.implementation is nw.Implementation.POLARS


def from_native(native: Any) -> Frame:
    frame: Frame = nw.from_native(native)
    return frame


def collect(frame: Frame, streaming: bool = True) -> pl.DataFrame:
    """Bring rows to this process. Streaming keeps memory flat and groups faster, but is slower to start."""
    if is_local(frame):
        native: pl.LazyFrame = frame.to_native()
        return native.collect(engine="streaming" if streaming else "in-memory")
    table: pl.DataFrame = frame.head(MOST_ROWS_TO_DRIVER + 1).collect(backend="polars").to_native()
    if len(table) > MOST_ROWS_TO_DRIVER:
        raise LimitError("limits.driver", most=MOST_ROWS_TO_DRIVER)
    return table


def in_engine_of(frame: Frame, table: pl.DataFrame) -> Frame:
    """A small table, where it can be joined to the frame. Through Arrow, Spark's executors need no Python."""
    if is_local(frame):
        return from_native(table.lazy())
    return from_native(frame.to_native().sparkSession.createDataFrame(table.to_arrow()))


def numbered(frame: Frame, name: str) -> Frame:
    """Each row with a number of its own: in Polars, its position from 1."""
    native = frame.to_native()
    if is_local(frame):
        return from_native(native.with_row_index(name, offset=1).cast({name: pl.Int64}))
    return from_native(native.selectExpr("*", f"monotonically_increasing_id() as {name}").localCheckpoint())


def fully_joined(left: Frame, right: Frame, keys: list[str]) -> Frame:
    """With each key once. Polars merges them as it joins, which Narwhals cannot ask for."""
    if is_local(left):
        return from_native(left.to_native().join(right.to_native(), on=keys, how="full", coalesce=True))
    both = left.join(right, on=keys, how="full")
    return both.with_columns(nw.coalesce(key, f"{key}_right") for key in keys).drop(f"{key}_right" for key in keys)


def repeated(frame: Frame, times: str) -> Frame:
    """Each row as many times as a column says, without that column."""
    native = frame.to_native()
    if is_local(frame):
        return from_native(native.with_columns(pl.int_ranges(times).alias(times)).explode(times).drop(times))
    return from_native(native.selectExpr("*", f"explode(sequence(1, {times})) as copy").drop(times, "copy"))


def as_text(column: str, dtype: nw.dtypes.DType) -> nw.Expr:
    """Whole floats read as integers."""
    values = nw.col(column)
    if not dtype.is_float():
        return values.cast(nw.String)
    whole = nw.when((values % 1 == 0) & (values.abs() < 2.0**63)).then(values).cast(nw.Int64)
    return nw.coalesce(whole.cast(nw.String), values.cast(nw.String)).alias(column)


def lists_as_json(frame: Frame, column: str) -> Frame:
    """A column of lists as a CSV file would hold it."""
    native = frame.to_native()
    if not is_local(frame):
        rest = [each for each in native.columns if each != column]
        return from_native(native.selectExpr(*rest, f"to_json({column}) as {column}"))
    record = pl.struct(v=pl.col(column)).struct.json_encode()
    text = record.str.strip_prefix('{"v":').str.strip_suffix("}")
    return from_native(native.with_columns(pl.when(pl.col(column).is_not_null()).then(text).alias(column)))


def with_numbers(frame: Frame, texts: Mapping[str, str], whole: bool = False) -> Frame:
    """New columns of floats, or integers, from text columns: null where the engine sees no plain number."""
    native = frame.to_native()
    if is_local(frame):
        dtype = pl.Int64 if whole else pl.Float64
        parsed = {name: pl.col(text).cast(dtype, strict=False) for name, text in texts.items()}
        return from_native(native.with_columns(**parsed))
    plain = {name: nw.when(nw.col(text).str.contains(_SPARK_NUMBER)).then(nw.col(text)) for name, text in texts.items()}
    native = frame.with_columns(**plain).to_native()
    kind = "bigint" if whole else "double"
    return from_native(native.withColumns({name: native[name].try_cast(kind) for name in texts}))
