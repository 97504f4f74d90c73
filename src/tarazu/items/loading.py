"""The one pass over the input: to a tally where rows are much alike, and otherwise to memory or scratch files.

The first rows choose the route, which changes only the speed.
"""

from collections.abc import Callable
from pathlib import Path

import narwhals as nw
import polars as pl

from tarazu.common.table import Frame
from tarazu.errors import LimitError
from tarazu.items import engine
from tarazu.items.clean import COUNT
from tarazu.items.rows import FEW_ROWS, HeldRowSet, RowSet, hold

MOST_KEPT_ROWS = 4_000_000_000
"""Polars counts rows in 32 bits. A tally has its own counts, and no such limit."""
MOST_HELD_CELLS = 16_000_000
_FIRST_ROWS = 2 * FEW_ROWS
_ONE = pl.lit(1, pl.Int64).alias(COUNT)


def load(
    frame: Frame,
    in_memory: bool,
    may_tally: bool,
    scratch_file: Callable[[], Path] | None,
    look_at_first: Callable[[RowSet], None],
) -> RowSet:
    """`look_at_first` may refuse a long table by its first rows, before the rest are read."""
    if not engine.is_local(frame):
        return _from_spark(frame, may_tally, in_memory)
    first = engine.collect(frame if in_memory else frame.head(_FIRST_ROWS + 1), streaming=not in_memory)
    if len(first) <= _FIRST_ROWS:
        return _held(first)
    if in_memory and all(dtype.is_numeric() or dtype == pl.Boolean for dtype in first.dtypes):
        return HeldRowSet(first)  # numbers are compared faster than they are grouped
    head = first.head(_FIRST_ROWS)
    native: pl.LazyFrame = first.lazy() if in_memory else frame.to_native()
    if may_tally and head.hash_rows().n_unique() < _FIRST_ROWS // 2:
        return _held(_tally(native, in_memory))
    look_at_first(_held(head))
    if in_memory or scratch_file is None:
        return _held(native.collect())
    most_held = MOST_HELD_CELLS // 4 if may_tally else MOST_HELD_CELLS  # rows with clusters end up in memory anyway
    return _kept(native.cast({pl.Categorical: pl.String, pl.Enum: pl.String}), scratch_file, most_held)


def _kept(rows: pl.LazyFrame, scratch_file: Callable[[], Path], most_held: int) -> RowSet:
    """In memory if they are few enough, and otherwise in scratch files."""
    held: list[pl.DataFrame] = []
    files: list[Path] = []
    read = spilt = 0

    def spill() -> None:
        files.append(scratch_file())
        pl.concat(held).write_ipc(files[-1], compression="lz4")
        held.clear()

    for batch in rows.collect_batches():
        held.append(batch)
        read += len(batch)
        if read > MOST_KEPT_ROWS:
            raise LimitError("limits.rows", most=MOST_KEPT_ROWS)
        if (read - spilt) * batch.width > most_held:
            spill()
            spilt = read
    if not files:
        return HeldRowSet(pl.concat(held))
    if held:
        spill()
    return RowSet(engine.from_native(pl.scan_ipc(files, glob=False)))


def _tally(rows: pl.LazyFrame, in_memory: bool) -> pl.DataFrame:
    columns = rows.collect_schema().names()
    if in_memory:
        counted = rows.group_by(columns).agg(pl.len().cast(pl.Int64).alias(COUNT))
    else:
        counted = rows.with_columns(_ONE).group_by(columns).agg(pl.col(COUNT).sum())
    return counted.collect(engine="streaming")


def _held(table: pl.DataFrame) -> HeldRowSet:
    """Categories were quicker to group, and from here on are text."""
    coded = [
        name for name, dtype in zip(table.columns, table.dtypes, strict=True) if dtype in (pl.Categorical, pl.Enum)
    ]
    return HeldRowSet(table.cast(dict.fromkeys(coded, pl.String)) if coded else table)


def _from_spark(frame: Frame, may_tally: bool, is_held: bool) -> RowSet:
    """The executors keep the rows or their tally, so that a source is read once, even one that would differ next time.

    A tally goes to the driver only if it is a small one.
    """
    if not may_tally or RowSet(frame.head(_FIRST_ROWS).unique()).size() >= _FIRST_ROWS // 2:
        return RowSet(frame) if is_held else hold(frame)
    tally = hold(frame.group_by(*frame.collect_schema()).agg(nw.len().alias(COUNT)))
    sizes = tally.aggregate(combinations=nw.len(), rows=tally.items())
    is_small = sizes["combinations"] <= min(FEW_ROWS, (sizes["rows"] or 0) // 20)
    return HeldRowSet(engine.collect(tally.frame)) if is_small else tally
