"""A column of RANKS. After one sort, every sum over lower or higher scores is a running sum."""

from collections.abc import Callable

import numpy as np

from tarazu.measures.base import Array, Column, Terms
from tarazu.summarize.rows import Block, Slots, times


class Ranks:
    """Over rows that are in order of slot and then of score."""

    def __init__(self, scores: Array, slot: Array | None, count: Column, weight: Column) -> None:
        self._count, self._weight = count, times(weight, count)
        self._slot = slot
        starts_tie = np.ones(len(scores), bool)
        np.not_equal(scores[1:], scores[:-1], out=starts_tie[1:])
        if slot is not None:
            starts_tie[1:] |= slot[1:] != slot[:-1]
        self._tie_starts = None if starts_tie.all() else np.flatnonzero(starts_tie)

    def total(self, values: Array) -> Column:
        return self._by_slot(times(values, self._weight))

    def count(self, values: Array) -> Column:
        return self._by_slot(times(values, self._count))

    def _by_slot(self, values: Array) -> Column:
        return values.sum(dtype=float) if self._slot is None else np.bincount(self._slot, values)[self._slot]

    def below(self, values: Array, ties: float) -> Column:
        weighted, starts = times(values, self._weight).astype(float), self._tie_starts
        tied = weighted if starts is None else np.add.reduceat(weighted, starts)
        below = np.cumsum(tied)
        below -= (1 - ties) * tied
        if starts is not None:
            below = np.repeat(below, np.diff(starts, append=len(values)))
        if self._slot is not None:
            totals = np.bincount(self._slot, weighted)
            below -= (np.cumsum(totals) - totals)[self._slot]
        return below

    def above(self, values: Array, ties: float) -> Column:
        return self.total(values) - self.below(values, 1 - ties)


def rank_terms(
    scores: Array,
    truth: Array,
    slots: Slots,
    count: Array | None,
    weight: Array | None,
    terms: Callable[[Column, Column], Terms],
) -> Block:
    """The terms, in the rows' own order."""
    order, slot = np.argsort(scores), None
    if isinstance(slots.code, np.ndarray):
        narrow = slots.code.astype(np.min_scalar_type(slots.size))  # which NumPy sorts by radix
        order = order[np.argsort(narrow[order], kind="stable")]
        slot = narrow[order].astype(np.intp)
    count_in_order, weight_in_order = (1 if each is None else each[order] for each in (count, weight))
    ranks = Ranks(scores[order], slot, count_in_order, weight_in_order)
    found = {}
    for name, term in terms(truth.astype(np.int8)[order], ranks).items():
        in_order = np.asarray(term)
        found[name] = np.empty_like(in_order)
        found[name][order] = in_order
    return found
