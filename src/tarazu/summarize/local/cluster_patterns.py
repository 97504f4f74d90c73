"""A million small clusters are made up in only a few hundred ways, and each way needs working out only once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from tarazu.items.clean import COUNT
from tarazu.measures.base import Array
from tarazu.summarize.rows import SLOT, Across, Block, Slots

_WORTH_IT = 20_000  # clusters
_SMALL_PRODUCT = 1 << 18  # multiplications that OpenBLAS does without threads, which a busy machine stalls
_WHOLE_FLOATS = 2**53


class ClusterPatterns(NamedTuple):
    """The distinct ways in which a cluster's part in one slot is made up of kinds of row."""

    sums: Block  # of the values in each, with its SLOT and its COUNT
    place: Array  # [cluster, slot], among the sums

    def across(self, request: Across) -> Array:
        left, right, (_, size) = request
        products = np.zeros((size, size))
        for rows in _blocks(len(self.place), size * size):
            places = self.place[rows]
            lefts = left.take(places)
            products += lefts.T @ (lefts if left is right else right.take(places))
        return products


def cluster_patterns(table: Array, slots: Slots, values: Block) -> ClusterPatterns | None:
    """`table` has the items of each [cluster, kind], and `slots` and `values` are those of each kind.

    A pattern is a number whose digits count the kinds. None if such numbers would be too long.
    """
    if len(table) < _WORTH_IT:
        return None
    described = np.column_stack([np.broadcast_to(each, table.shape[1]) for each in (slots.code, *values.values())])
    distinct, merged = np.unique(described.astype(float), axis=0, return_inverse=True)
    slot = distinct[:, 0].astype(np.intp)
    digit = np.arange(len(slot)) - np.searchsorted(slot, slot)
    base = int(_product(table, np.ones((table.shape[1], 1))).max()) + 1
    span = base ** (int(digit.max()) + 1)
    if span * slots.size > _WHOLE_FLOATS:
        return None

    worth = base**digit
    in_slot = slot[:, None] == np.arange(slots.size)
    numbers = _product(table, (in_slot * worth[:, None])[merged].astype(float))
    numbers += span * np.arange(slots.size)
    found, place = _distinct(numbers.ravel(), span * slots.size)

    found_slot, digits = np.divmod(found[:, None], span)
    counts = (digits // worth % base) * (found_slot == slot)
    sums = dict(zip(values, (counts @ distinct[:, 1:]).T, strict=True))
    return ClusterPatterns({**sums, SLOT: found_slot[:, 0], COUNT: np.bincount(place)}, place.reshape(numbers.shape))


def _blocks(rows: int, work_per_row: int) -> Iterator[slice]:
    step = max(64, _SMALL_PRODUCT // work_per_row)
    return (slice(start, start + step) for start in range(0, rows, step))


def _product(table: Array, matrix: Array) -> Array:
    """Of whole numbers, by way of floats, which multiply many times faster."""
    product = np.empty((len(table), matrix.shape[1]), np.int64)
    for rows in _blocks(len(table), matrix.size):
        product[rows] = table[rows].astype(float) @ matrix
    return product


def _distinct(numbers: Array, limit: int) -> tuple[Array, Array]:
    """The distinct numbers in order, and the place of each number among them."""
    if limit > len(numbers):
        series = pl.Series(numbers)
        found = series.unique().sort()
        return found.to_numpy(), series.replace_strict(found, np.arange(len(found))).to_numpy()
    return distinct_below(numbers, limit)


def distinct_below(numbers: Array, limit: int) -> tuple[Array, Array]:
    """The same without a sort or a hash, through a table with a place for each number below `limit`."""
    occurs = np.zeros(limit, bool)
    occurs[numbers] = True
    present, places = np.flatnonzero(occurs), np.empty(limit, np.intp)  # only the pages that are written take memory
    places[present] = np.arange(len(present))
    return present, places.take(numbers)
