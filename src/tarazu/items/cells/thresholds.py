"""Scores to decisions."""

import math

import narwhals as nw
import numpy as np

from tarazu.common.notes import Note, note
from tarazu.common.table import Frame
from tarazu.items import engine
from tarazu.items.clean import COUNT
from tarazu.items.layout import Layout
from tarazu.items.roles import Reading
from tarazu.items.rows import HeldRowSet, RowSet

_BINS = 64
_BINS_IN_A_FILE = 4096
_FINITE = 1e300


def as_stored(number: float, dtype: nw.dtypes.DType) -> float:
    """In single precision 0.7 is a little less than 0.7, and must still meet that threshold."""
    return float(np.float32(number)) if dtype == nw.Float32 and abs(number) < 1e38 else number


def binarized(frame: Frame, columns: list[str], cut: float) -> Frame:
    """Scores as two values, one on each side of the cut, so that the rows can be tallied."""
    schema = frame.collect_schema()
    floats = [column for column in columns if schema[column] == nw.Float64]
    below = min(cut - 1, math.nextafter(cut, -math.inf))
    sides = (
        nw.when(nw.col(each) >= cut).then(nw.lit(cut)).when(nw.col(each) < cut).then(nw.lit(below)) for each in floats
    )
    return (
        frame.with_columns(side.alias(column) for side, column in zip(sides, floats, strict=True)) if floats else frame
    )


def decisions(rows: RowSet, layout: Layout, reading: Reading) -> tuple[dict[str, nw.Expr], list[Note]]:
    """For each output, 1 where its score is selected and 0 elsewhere; and notes that say which are."""
    assert reading.threshold is not None
    selected, notes = {}, []
    for column in layout.outputs:
        score = nw.col(column).cast(nw.Float64)
        if reading.threshold == "median":
            stated = cut = median(rows, column)
            is_above, code = score > cut, "median_below" if reading.lower_is_better else "median_above"
        else:
            stated, cut = reading.threshold, as_stored(reading.threshold, rows.schema[column])
            is_above, code = score >= cut, "threshold_below" if reading.lower_is_better else "threshold_at_least"
        selected[column] = (score < cut if reading.lower_is_better else is_above).cast(nw.Int8)
        notes.append(note(code, column=layout.names[column], threshold=stated))
    return selected, notes


def median(rows: RowSet, column: str) -> float:
    """The exact median over the items, or 0 if none has a score."""
    rows = rows.select([column, COUNT] if COUNT in rows else [column])
    if isinstance(rows, HeldRowSet) and COUNT not in rows:
        middle = rows.table[column].cast(float).median()
        return middle if isinstance(middle, float) else 0.0
    rows = rows.filter(~nw.col(column).is_null())
    rows = rows.with_columns({column: nw.col(column).cast(nw.Float64).clip(-_FINITE, _FINITE)})
    size = rows.size()
    if not size:
        return 0.0
    lower = _in_order(rows, column, (size + 1) // 2)
    if size % 2 or rows.count([nw.col(column) <= lower])[0] > size // 2:
        return lower
    return (lower + rows.filter(nw.col(column) > lower).extremes([column])[column][0]) / 2


def _in_order(rows: RowSet, column: str, rank: int) -> float:
    """The score of a rank from 1. Each pass counts the scores in a few bins, and the next looks only into one."""
    score, bins = nw.col(column), _BINS_IN_A_FILE if engine.is_local(rows.frame) else _BINS
    least, most = rows.extremes([column])[column]
    while least < most:
        within = rows.frame.filter(score.is_between(least, most))
        binned = within.with_columns(bin=((score - least) / (most - least) * bins).floor()).group_by("bin")
        found = engine.collect(binned.agg(least=score.min(), most=score.max(), size=rows.items())).sort("least")
        for place, size in enumerate(found["size"]):
            if rank <= size:
                least, most = found["least"][place], found["most"][place]
                break
            rank -= size
    return least
