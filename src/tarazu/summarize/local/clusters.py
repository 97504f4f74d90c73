"""Sums for each cluster and slot. They come in blocks, each of which holds its clusters in order, and whole."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tarazu.items.clean import CLUSTER, COUNT
from tarazu.measures.base import Array
from tarazu.summarize.local.answers import total
from tarazu.summarize.local.cluster_patterns import ClusterPatterns, cluster_patterns, distinct_below
from tarazu.summarize.rows import SLOT, Block, Slots, times

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_BLOCK = 1 << 15
_MOST_VALUES = 1 << 25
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
            wide = numbers.astype(np.int64, copy=False)  # a narrow type could not hold the distance from the least
            return np.asarray(wide - least.astype(np.int64) if least else wide)
    return series.rank("dense").to_numpy().astype(np.int64) - 1


def _coded(texts: pl.Series) -> pl.Series:
    """Texts that are plain integers are parsed several times sooner than they are hashed."""
    numbers = texts.head(_BLOCK).cast(pl.Int64, strict=False)
    if not numbers.has_nulls():
        numbers = texts.cast(pl.Int64, strict=False)
        if not numbers.has_nulls() and numbers.cast(pl.String).equals(texts):
            return numbers
    return texts.cast(pl.Categorical(pl.Categories.random()))


def _numbered_units(cluster: Array, slots: Slots) -> tuple[Array, Array]:
    """The combinations of a cluster and a slot that occur, in order, and each row's place among them."""
    unit = cluster * slots.size + slots.code
    size = int(unit.max(initial=0)) + 1
    if size > _SPARE * len(unit):
        return np.unique(unit, return_inverse=True)
    return distinct_below(unit, size)


def _in_blocks(units: Array, size: int, sums: Callable[[slice], Block]) -> Iterator[Block]:
    numbers, slot = np.divmod(units, size)
    cuts = np.unique([0, *np.searchsorted(numbers, numbers[::_BLOCK]), len(numbers)]).tolist()
    for part in map(slice, cuts, cuts[1:] or [0]):
        yield {CLUSTER: numbers[part], SLOT: slot[part] if size > 1 else 0, **sums(part)}


def summed(rows: Block, slots: Callable[[Block], Slots], values: Callable[[Block], Block]) -> Iterator[Block]:
    """With many values, the clusters are taken a share at a time, so that not all the values are held at once."""
    width = len(values({name: column[:1] for name, column in rows.items()}))
    shares = 1 + width * len(rows[CLUSTER]) // _MOST_VALUES
    if shares == 1:
        yield from _summed(rows, slots(rows), values(rows))
        return
    share = rows[CLUSTER] * shares // (int(rows[CLUSTER].max()) + 1)
    for each in range(shares):
        chosen = np.flatnonzero(share == each)
        some = {name: column.take(chosen) for name, column in rows.items()}
        yield from _summed(some, slots(some), values(some))


def _summed(rows: Block, slots: Slots, values: Block) -> Iterator[Block]:
    units, place = _numbered_units(rows[CLUSTER], slots)
    count, by_unit = rows.get(COUNT, 1), Slots(place, len(units))
    sums = {name: total(times(each, count), by_unit, len(place)) for name, each in values.items()}
    return _in_blocks(units, slots.size, lambda part: {name: column[part] for name, column in sums.items()})


@dataclass(frozen=True)
class Members:
    """Each row's cluster and kind, and how many items it stands for."""

    cluster: Array
    kind: Array
    count: Array | None
    _by_unit: dict[tuple[bytes, int], tuple[Array, "csr_array[np.float64]"]] = field(default_factory=dict)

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
        if self.count is None:  # a table of bytes is several times quicker, if no count overflows
            table = np.zeros(clusters * kinds, np.uint8)
            for rows in (slice(start, start + _BLOCK) for start in range(0, len(self.kind), _BLOCK)):
                np.add.at(table, self.cluster[rows] * kinds + self.kind[rows], np.uint8(1))
            if table.sum(dtype=np.int64) == len(self.kind):
                return table.reshape(clusters, kinds)
        return np.bincount(self.cluster * kinds + self.kind, self.count, clusters * kinds).reshape(clusters, kinds)

    def _table_for(self, slots: Slots) -> Array | None:
        table = self._table
        return None if table is None or table.shape[1] * slots.size > _BLOCK else table

    def cluster_patterns(self, slots: Slots, values: Block) -> ClusterPatterns | None:
        """`slots` and `values` are those of each kind, here and below."""
        table = self._table_for(slots)
        return None if table is None else cluster_patterns(table, slots, values)

    def summed(self, slots: Slots, values: Block) -> Iterator[Block]:
        units, counts = self._counts(slots)
        of_kinds = np.column_stack([np.broadcast_to(each, counts.shape[1]) for each in values.values()]).astype(float)

        def sums(part: slice) -> Block:
            return dict(zip(values, np.ascontiguousarray((counts[part] @ of_kinds).T), strict=True))

        return _in_blocks(units, slots.size, sums)

    def _counts(self, slots: Slots) -> tuple[Array, "csr_array[np.float64]"]:
        """The units, and the items of each [unit, kind]. They are kept, as each class of an audit needs the same."""
        from scipy.sparse import csr_array

        key = np.asarray(slots.code).tobytes(), slots.size
        if key not in self._by_unit:
            cluster, kind, count = self._entries()
            slot = slots.code.take(kind) if isinstance(slots.code, np.ndarray) else slots.code
            units, place = _numbered_units(cluster, Slots(slot, slots.size))
            shape = len(units), int(kind.max()) + 1 if len(kind) else 0
            self._by_unit[key] = units, csr_array((count.astype(float), (place, kind)), shape)
        return self._by_unit[key]

    def _entries(self) -> tuple[Array, Array, Array]:
        """Clusters, kinds and counts: from the table if there is one, as it has fewer, and in order."""
        if self._table is None:
            return self.cluster, self.kind, np.ones(len(self.kind)) if self.count is None else self.count
        cluster, kind = np.nonzero(self._table)
        return cluster, kind, self._table[cluster, kind]
