"""A column of RANKS. After one sort, every sum over lower or higher scores is a running sum."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl

from tarazu.items.clean import COUNT, TRUTH, WEIGHT
from tarazu.measures.base import Array, Column, Terms
from tarazu.summarize.rows import Block, Slots, times

_WORTH_THREADS, _LARGE_SLOT = 50_000, 4096  # rows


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
    rows: Block, scores: Sequence[str], slots: Slots, terms: Callable[[str, Column, Column], Terms]
) -> Block:
    """The terms of each column of scores, in the rows' own order."""
    length, truth = len(rows[TRUTH]), rows[TRUTH].astype(np.min_scalar_type(-2 - int(rows[TRUTH].max(initial=0))))

    @np.errstate(all="ignore")
    def of_part(job: tuple[str, "_Part"]) -> tuple[Array, Terms]:
        name, (chosen, slot) = job
        order = np.argsort(rows[name]) if chosen is None else chosen[np.argsort(rows[name][chosen])]
        if slot is not None:
            order = order[np.argsort(slot[order], kind="stable")]
            slot = slot[order].astype(np.intp)
        count, weight = (rows[each][order] if each in rows else 1 for each in (COUNT, WEIGHT))
        return order, terms(name, truth[order], Ranks(rows[name][order], slot, count, weight))

    found: dict[str, Array] = {}
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        each_of = map if length < _WORTH_THREADS else pool.map
        for order, in_order in each_of(of_part, product(scores, _parts(slots, length))):
            for name, term in in_order.items():
                if name not in found:
                    found[name] = np.empty(length, np.asarray(term).dtype)
                found[name][order] = term
    return found


class _Part(NamedTuple):
    """Rows that are sorted together: all of them if none are chosen, and then perhaps within their slots."""

    chosen: Array | None
    slot: Array | None


def _parts(slots: Slots, length: int) -> list[_Part]:
    """Large slots are ranked one by one, which keeps the work in the processor's cache."""
    if not isinstance(slots.code, np.ndarray):
        return [_Part(None, None)]
    narrow = slots.code.astype(np.min_scalar_type(slots.size))  # which NumPy sorts by radix
    if length < _LARGE_SLOT * slots.size:
        return [_Part(None, narrow)]
    ends = np.cumsum(np.bincount(slots.code))
    return [_Part(chosen, None) for chosen in np.split(np.argsort(narrow, kind="stable"), ends) if len(chosen)]
