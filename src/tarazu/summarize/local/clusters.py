"""Sums for each cluster and slot. They come in blocks, each of which holds its clusters in order, and whole."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from tarazu.items.clean import CLUSTER
from tarazu.measures.base import Array
from tarazu.summarize.local.answers import total
from tarazu.summarize.local.makeups import Makeups, makeups
from tarazu.summarize.rows import SLOT, Block, Slots

Blocks = Callable[[], Iterator[Block]]

_BLOCK = 1 << 15
_SPARE = 4  # places in a table for each row, up to which a table is quicker than a sort


def numbered(keys: pl.Series | Array) -> Array:
    """A small number from 0 for each key. Some numbers may go unused."""
    series = pl.Series(keys.tolist() if isinstance(keys, np.ndarray) and keys.dtype == object else keys)
    if series.dtype == pl.String:
        series = _coded(series)
    series = series.to_physical()
    if series.dtype.is_integer():
        numbers = series.to_numpy()
        least = numbers.min()
        if int(numbers.max()) - int(least) < _SPARE * len(numbers):
            return np.asarray(numbers - least if least else numbers).astype(np.int64, copy=False)
    return series.rank("dense").to_numpy().astype(np.int64) - 1


def _coded(texts: pl.Series) -> pl.Series:
    """Texts that are plain integers are parsed several times sooner than they are hashed."""
    numbers = texts.head(_BLOCK).cast(pl.Int64, strict=False)
    if not numbers.has_nulls():
        numbers = texts.cast(pl.Int64, strict=False)
        if not numbers.has_nulls() and numbers.cast(pl.String).equals(texts):
            return numbers
    return texts.cast(pl.Categorical(pl.Categories.random()))


def summed(cluster: Array, slots: Slots, values: Block) -> Blocks:
    unit = cluster * slots.size + slots.code
    size = int(unit.max(initial=0)) + 1
    if size <= _SPARE * len(unit):
        units = np.flatnonzero(np.bincount(unit, minlength=size))
        sums = {name: total(each, Slots(unit, size), len(unit))[units] for name, each in values.items()}
    else:
        units, place = np.unique(unit, return_inverse=True)
        sums = {name: total(each, Slots(place, len(units)), len(unit)) for name, each in values.items()}
    numbers, slot = np.divmod(units, slots.size)
    columns = {CLUSTER: numbers, SLOT: slot, **sums}
    cuts = np.unique([0, *np.searchsorted(numbers, numbers[::_BLOCK]), len(numbers)]).tolist()

    def blocks() -> Iterator[Block]:
        for start, end in zip(cuts, cuts[1:] or [0], strict=False):
            yield {name: column[start:end] for name, column in columns.items()}

    return blocks


@dataclass(frozen=True)
class Members:
    """Each row's cluster and kind, and how many items it stands for."""

    cluster: Array
    kind: Array
    count: Array | None

    def of_kinds(self, kept: Array) -> "Members":
        rows = kept[self.kind]
        kind = (np.cumsum(kept) - 1)[self.kind[rows]]
        return Members(self.cluster[rows], kind, None if self.count is None else self.count[rows])

    @cached_property
    def _table(self) -> Array | None:
        """[cluster, kind]: how many items there are, if most of such a table would be of use."""
        clusters, kinds = int(self.cluster.max(initial=0)) + 1, int(self.kind.max(initial=0)) + 1
        if clusters * kinds > _SPARE * len(self.kind):
            return None
        cell = self.cluster * kinds
        cell += self.kind
        return np.bincount(cell, self.count, clusters * kinds).reshape(clusters, kinds)

    def _table_for(self, slots: Slots) -> Array | None:
        table = self._table
        return None if table is None or table.shape[1] * slots.size > _BLOCK else table

    def makeups(self, slots: Slots, values: Block) -> Makeups | None:
        """`slots` and `values` are those of each kind, here and below."""
        table = self._table_for(slots)
        return None if table is None else makeups(table, slots, values)

    def summed(self, slots: Slots, values: Block) -> Blocks:
        table = self._table_for(slots)
        if table is None:
            return self._summed_by_row(slots, values)
        in_slot = np.broadcast_to(slots.code, table.shape[1])[:, None] == np.arange(slots.size)
        by_slot = {name: in_slot * np.reshape(each, (-1, 1)).astype(float) for name, each in values.items()}
        step = max(1, _BLOCK // slots.size)

        def blocks() -> Iterator[Block]:
            for start in range(0, len(table), step):
                counts = table[start : start + step].astype(float)
                cluster, slot = np.divmod(np.arange(len(counts) * slots.size), slots.size)
                sums = {name: (counts @ each).ravel() for name, each in by_slot.items()}
                yield {CLUSTER: cluster + start, SLOT: slot if slots.size > 1 else 0, **sums}

        return blocks

    def _summed_by_row(self, slots: Slots, values: Block) -> Blocks:
        def of_rows(of_kinds: Array | int) -> Array | int:
            return of_kinds.take(self.kind) if isinstance(of_kinds, np.ndarray) else of_kinds

        count = 1 if self.count is None else self.count
        summands = {name: of_rows(each) * count for name, each in values.items()}
        return summed(self.cluster, Slots(of_rows(slots.code), slots.size), summands)
