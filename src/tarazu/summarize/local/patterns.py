"""Many rows of codes are few kinds of row. Every later pass then works on the kinds."""

from typing import NamedTuple

import numpy as np

from tarazu.items.clean import COUNT
from tarazu.measures.base import Array
from tarazu.summarize.rows import Block

_WORTH_IT = 20_000  # rows
_MOST_COLUMNS = 12


class Tally(NamedTuple):
    kinds: Block  # with their COUNT
    number: Array  # of each row's combination of codes
    occurs: Array  # for each such number

    def kind_of_each(self) -> Array:
        return self.number if self.occurs.all() else (np.cumsum(self.occurs, dtype=np.int32) - 1)[self.number]


def tallied(columns: Block) -> Tally | None:
    """None unless the columns are codes with far fewer combinations than there are rows."""
    codes = {name: column for name, column in columns.items() if name != COUNT}
    length = len(next(iter(codes.values())))
    if length < _WORTH_IT or len(codes) > _MOST_COLUMNS or any(each.dtype.kind not in "biu" for each in codes.values()):
        return None
    least = [int(column.min()) for column in codes.values()]
    spans = [int(column.max()) - low + 1 for column, low in zip(codes.values(), least, strict=True)]
    combinations = np.prod(spans, dtype=float)
    if combinations > min(length, 2**31):
        return None
    number = np.zeros(length, np.min_scalar_type(int(combinations)))
    for column, low, span in zip(codes.values(), least, spans, strict=True):
        number *= span
        number += (column.astype(np.int64) - low if low else column).astype(number.dtype)
    counts = np.zeros(int(combinations))
    np.add.at(counts, number, np.asarray(columns.get(COUNT, 1), float))  # bincount would first widen every number
    places = np.unravel_index(np.flatnonzero(counts), spans)
    kinds = {name: place + low for name, place, low in zip(codes, places, least, strict=True)}
    return Tally(kinds | {COUNT: counts[counts > 0]}, number, counts > 0)
