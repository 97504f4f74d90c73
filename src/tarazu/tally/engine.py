"""The few operations that Narwhals lacks or that differ between Polars and Spark."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from narwhals.typing import IntoDType

from tarazu.common.table import Frame
from tarazu.counts import Sums
from tarazu.errors import LimitError

COUNT = "count"
"""If a frame has this column, each of its rows stands for that many."""

_MOST_ROWS_TO_DRIVER = 1_000_000
_LARGE_MAPPING = 10_000
_BLOCK_CELLS = 1 << 22


def is_local(frame: Frame) -> bool:
    return frame.implementation is nw.Implementation.POLARS


def _polars(frame: Frame) -> pl.LazyFrame:
    native: pl.LazyFrame = frame.to_native()
    return native


def collect(frame: Frame, streaming: bool = True) -> pl.DataFrame:
    """Bring a tally to this process. Streaming keeps memory flat and groups faster, but is slower to start."""
    if is_local(frame):
        return _polars(frame).collect(engine="streaming" if streaming else "in-memory")
    local: pl.DataFrame = frame.head(_MOST_ROWS_TO_DRIVER + 1).collect(backend="polars").to_native()
    if len(local) > _MOST_ROWS_TO_DRIVER:
        raise _too_varied(_MOST_ROWS_TO_DRIVER)
    return local


def _too_varied(limit: int) -> LimitError:
    return LimitError(
        f"The Spark table has more than {limit:,} distinct labels, groups or combinations of them, which is no tally. "
        "Score free-text answers in Spark and pass scored=True, and give scores a threshold."
    )


def hold(frame: Frame) -> Frame:
    """Compute a frame once and keep it in its engine."""
    return lazy(collect(frame)) if is_local(frame) else nw.from_native(frame.to_native().localCheckpoint())


def lazy(local: pl.DataFrame) -> Frame:
    return nw.from_native(local.lazy())


def aggregate(frame: Frame, by: Sequence[str], sums: Mapping[str, nw.Expr]) -> Frame:
    return frame.group_by(*by).agg(**sums) if by else frame.select(**sums)


def total(frame: Frame, values: nw.Expr | None = None) -> nw.Expr:
    """The number of items or, given values, their sum over the items."""
    if COUNT in frame.collect_schema():
        return (nw.col(COUNT) if values is None else values * nw.col(COUNT)).sum()
    return nw.len().cast(nw.Int64) if values is None else values.sum()


def indicator(condition: nw.Expr) -> nw.Expr:
    """Spark will not sum booleans."""
    return condition.cast(nw.Int8)


def summable(frame: Frame, condition: nw.Expr) -> nw.Expr:
    """As `indicator`, for every row of a large frame: Polars sums booleans far faster than it casts them."""
    return condition if is_local(frame) else indicator(condition)


def with_totals(frame: Frame, by: Sequence[str], sums: Mapping[str, nw.Expr]) -> Frame:
    """Each row beside the sums of its group. A window would do this in one Spark partition."""
    return beside(frame, aggregate(frame, by, sums), by)


def beside(frame: Frame, totals: Frame, by: Sequence[str]) -> Frame:
    """Join a frame to one that has a row for each value of `by`, or a single row if there is no `by`."""
    return frame.join(totals, on=list(by)) if by else frame.join(totals, how="cross")


def as_array(table: pl.DataFrame, by: Sequence[str], keys: Sequence[tuple[int, ...]], columns: Sequence[str]) -> Sums:
    """[key, column], with zeros for the keys that the table lacks."""
    values = np.zeros((len(keys), len(columns)))
    if len(table):
        place = {key: index for index, key in enumerate(keys)}
        rows = [place[key] for key in zip(*(table[each] for each in by), strict=True)] if by else [0]
        values[rows] = np.array([table[column].to_numpy() for column in columns], dtype=float).T
    return steady(values, 13)


def steady(sums: Sums, digits: int = 10) -> Sums:
    """Engines add floats in an order that changes from run to run. Dropping the last digits makes results repeat."""
    with np.errstate(all="ignore"):
        scale = 10 ** (digits - 1 - np.floor(np.log10(np.abs(sums))))
        rounded = np.round(sums * scale) / scale
    return np.where(np.isfinite(rounded) & (sums != np.floor(sums)), rounded, sums)


def lookup(frame: Frame, column: str, mapping: Mapping[Any, Any], dtype: IntoDType, keep: bool = False) -> nw.Expr:
    """A column's values through a mapping. Other values become null, unless they are to be kept."""
    values = nw.col(column)
    if frame.collect_schema()[column] in (nw.Categorical, nw.Enum):
        values = values.cast(nw.String)
    if not mapping:
        return values if keep else nw.when(values.is_null() & ~values.is_null()).then(nw.lit(0).cast(dtype))
    if not is_local(frame) and len(mapping) > _LARGE_MAPPING:
        raise _too_varied(_LARGE_MAPPING)
    return values.replace_strict(mapping, default=values if keep else None, return_dtype=dtype)


def with_lookups(frame: Frame, lookups: Mapping[str, nw.Expr], size: int) -> Frame:
    """Add columns that go through mappings of up to `size` values.

    Streaming builds a mapping's table anew for every few thousand rows, so large ones are applied at once.
    """
    frame = frame.with_columns(**lookups) if lookups else frame
    return lazy(collect(frame, streaming=False)) if size > _LARGE_MAPPING and is_local(frame) else frame


def as_text(frame: Frame, column: str) -> nw.Expr:
    """Whole floats read as integers."""
    values = nw.col(column)
    if not frame.collect_schema()[column].is_float():
        return values.cast(nw.String)
    whole = nw.when((values == values.floor()) & (values.abs() < 2.0**63)).then(values).cast(nw.Int64)
    return nw.coalesce(whole.cast(nw.String), values.fill_nan(None).cast(nw.String))


def try_numbers(frame: Frame, columns: Mapping[str, str], whole: bool = False) -> Frame:
    """Text columns as floats, or integers, under new names, null where the engine sees no number."""
    native = frame.to_native()
    if is_local(frame):
        native = native.with_columns(
            pl.col(text).cast(int if whole else float, strict=False).alias(name) for text, name in columns.items()
        )
    else:
        native = native.withColumns(
            {name: native[text].try_cast("bigint" if whole else "double") for text, name in columns.items()}
        )
    parsed: Frame = nw.from_native(native)
    return parsed


def median(frame: Frame, column: str) -> float | None:
    """The exact median; Narwhals' is approximate on Spark."""
    if is_local(frame):
        frame = frame.select(nw.col(column).median())
    else:
        frame = nw.from_native(frame.to_native().selectExpr(f"median({column})"))
    value: float | None = collect(frame).item()
    return value


def split(frame: Frame, column: str, count: int) -> list[Frame]:
    """The rows for each of the codes 0 … count − 1."""
    if not is_local(frame):
        return [frame.filter(nw.col(column) == code).drop(column) for code in range(count)]
    parts = collect(frame).partition_by(column, as_dict=True, include_key=False)
    return [lazy(parts[code,]) for code in range(count)]


def variety(frame: Frame, columns: Sequence[str], rows: int, in_memory: bool = False) -> tuple[int, ...]:
    """How many distinct values each column has among the first rows."""
    head = frame.select(columns).head(rows)
    if is_local(frame):
        return tuple(column.n_unique() for column in collect(head, streaming=not in_memory))
    return collect(head.select(nw.all().n_unique())).row(0)


def distinct(frame: Frame, in_memory: bool) -> dict[str, list[Any]]:
    """Each column's distinct values."""
    if in_memory:
        return {column.name: distinct_values(column) for column in collect(frame, streaming=False)}
    schema = frame.collect_schema()
    found: dict[str, dict[Any, None]] = {column: {} for column in schema}
    if is_local(frame):
        for block in _polars(frame).collect_batches():
            for column in block:
                found[column.name] |= dict.fromkeys(distinct_values(column))
    else:
        for dtype in set(schema.values()):
            stacked = frame.unpivot([column for column in schema if schema[column] == dtype]).unique()
            for name, value in collect(stacked).iter_rows():
                found[name][value] = None
    return {column: list(values) for column, values in found.items()}


def distinct_values(column: pl.Series) -> list[Any]:
    if len(column) <= 1024:  # sooner than the engine could start
        return list(dict.fromkeys(column.to_list()))
    if column.dtype in (pl.Int64, pl.Int32) and not column.has_nulls():
        # Class codes from 0 soon fill their range, whose end is cheaper to find than a hash table is to fill.
        codes = column.to_numpy()
        seen = set(codes[:512].tolist())
        if len(seen) < 256 and codes.view(f"u{codes.itemsize}").max() == len(seen) - 1:
            return list(seen)
    return column.unique().to_list()


def blocks(frame: Frame, in_memory: bool) -> Iterator[pl.DataFrame]:
    """A local frame in pieces of a bounded size."""
    rows = max(4096, _BLOCK_CELLS // len(frame.collect_schema()))
    if in_memory:
        return collect(frame, streaming=False).iter_slices(rows)
    return _polars(frame).collect_batches(chunk_size=rows)
