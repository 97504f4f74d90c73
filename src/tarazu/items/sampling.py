"""Frequencies and sampling weights."""

import math

import narwhals as nw

from tarazu.common.notes import Note, note
from tarazu.errors import InputError, LimitError
from tarazu.items.cells.numbers import NumberReader
from tarazu.items.clean import COUNT, WEIGHT
from tarazu.items.layout import FREQUENCY
from tarazu.items.rows import RowSet

MOST_ITEMS = 10**15
"""Floats count exactly to a little beyond this."""


def with_frequency(rows: RowSet, numbers: NumberReader) -> RowSet:
    """The rows with their frequencies in COUNT. One that stands for no item is no row."""
    rows = numbers.read(rows, [FREQUENCY])
    frequency, name = nw.col(FREQUENCY).cast(nw.Float64), numbers.names[FREQUENCY]
    is_wrong = (frequency < 0) | (frequency != frequency.floor())
    if rows.count([is_wrong.fill_null(True)])[0]:
        raise InputError("cells.bad_frequency", column=name)
    items = frequency * nw.col(COUNT) if COUNT in rows else frequency
    if (rows.aggregate(total=items.sum())["total"] or 0) > MOST_ITEMS:
        raise LimitError("limits.items", column=name, most=MOST_ITEMS)
    return rows.with_columns({COUNT: items.cast(nw.Int64)}).filter(nw.col(COUNT) > 0).without([FREQUENCY])


def with_weights(rows: RowSet, numbers: NumberReader) -> tuple[RowSet, list[Note]]:
    """Check the weights and scale them. Equal weights are no weights."""
    rows, name = numbers.read(rows, [WEIGHT]), numbers.names[WEIGHT]
    if rows.with_nulls([WEIGHT]):
        raise InputError("cells.missing_weights", column=name, count=rows.count([nw.col(WEIGHT).is_null()])[0])
    least, most = rows.extremes([WEIGHT])[WEIGHT]
    if least < 0 or math.isinf(most):
        raise InputError("cells.negative_weights" if least < 0 else "cells.infinite_weights", column=name)
    if most == 0:
        raise InputError("cells.zero_weights", column=name)
    if least == most:
        return rows.without([WEIGHT]), []
    return rows.with_columns({WEIGHT: nw.col(WEIGHT).cast(nw.Float64) / most}), [note("weighted", column=name)]
