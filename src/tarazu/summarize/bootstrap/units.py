"""Rows in an order that follows from their contents alone, and resamples of their units with a fixed seed."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tarazu.items.clean import CLUSTER, COUNT, TRUTH, WEIGHT
from tarazu.measures.base import Array
from tarazu.measures.resampled import Cells
from tarazu.summarize.rows import SLOT

SEED = 0
_BATCH, _MOST_DRAWS_IN_A_BATCH = 1 << 20, 20  # cells at a time; and few draws, so that progress can be shown
_FEW_COPIES = 8  # of a kind on average, up to which drawing each unit is quicker than a multinomial


def decoded(column: str) -> str:
    return f"{column}_decoded"


@dataclass(frozen=True)
class Rows:
    """Clean columns, with a COUNT and a SLOT. The reference and each of the `outputs` are there `decoded` as well."""

    columns: Mapping[str, Array]
    outputs: Sequence[str]

    def __len__(self) -> int:
        return len(self.count)

    @property
    def count(self) -> Array:
        return self.columns[COUNT]

    @cached_property
    def amounts(self) -> Array:
        """The weight of each row's items together."""
        return np.asarray(self.count * self.columns.get(WEIGHT, 1.0))

    def at(self, places: Array) -> "Rows":
        return Rows({name: column[places] for name, column in self.columns.items()}, self.outputs)

    def having(self, columns: Mapping[str, Array]) -> "Rows":
        return Rows({**self.columns, **columns}, self.outputs)

    def cells(self, output: str, places: Array | slice = np.s_[:]) -> Cells:
        truth, weight = (self.columns.get(name) for name in (decoded(TRUTH), WEIGHT))
        outputs = self.columns[decoded(output)][places]
        return Cells(None if truth is None else truth[places], outputs, None if weight is None else weight[places])

    @cached_property
    def by_slot(self) -> dict[int, Array]:
        return places_of(self.columns[SLOT])

    def in_fixed_order(self) -> "Rows":
        """Equal rows become one. Neither the order of the rows or models, nor the clusters' names, leave a trace."""
        outputs = sorted((_sortable(self.columns[name]) for name in self.outputs), key=_fingerprint)
        others = [_sortable(self.columns[name]) for name in (WEIGHT, TRUTH, SLOT) if name in self.columns]
        kind = _ranks([*outputs, *others])
        if CLUSTER not in self.columns:
            return self._merged(kind)
        _, cluster = np.unique(self.columns[CLUSTER], return_inverse=True)
        marks = np.random.default_rng(SEED).integers(1 << 62, size=len(self))
        contents = np.zeros(cluster.max() + 1, np.int64)
        np.add.at(contents, cluster, marks[kind] * self.count)  # it may wrap round, as any hash does
        cluster = np.argsort(np.argsort(contents))[cluster]
        return self.having({CLUSTER: cluster})._merged(_ranks([kind, cluster]))

    def _merged(self, kind: Array) -> "Rows":
        one_of_each = np.zeros(kind.max() + 1, np.intp)
        one_of_each[kind] = np.arange(len(kind))
        return self.at(one_of_each).having({COUNT: np.bincount(kind, self.count).astype(np.int64)})

    def resamples(self, draws: int, by_cluster: bool) -> Iterator[Array]:
        """[draw, row]: how often each row is taken, in batches."""
        rng = np.random.default_rng(SEED)
        copies = np.ones(self.columns[CLUSTER].max() + 1, np.int64) if by_cluster else self.count
        for batch in self.batches(draws):
            taken = _drawn(rng, copies, len(batch))
            yield taken.take(self.columns[CLUSTER], axis=1) * self.count if by_cluster else taken

    def batches(self, draws: int) -> list[range]:
        step = min(max(_BATCH // len(self), 1), _MOST_DRAWS_IN_A_BATCH)
        return [range(start, min(start + step, draws)) for start in range(0, draws, step)]


def _drawn(rng: np.random.Generator, copies: Array, draws: int) -> Array:
    units, kinds = int(copies.sum()), len(copies)
    if units > _FEW_COPIES * kinds:
        return rng.multinomial(units, copies / units, draws)
    picks = rng.integers(units, size=(draws, units))
    if units > kinds:
        picks = np.arange(kinds).repeat(copies)[picks]
    picks += kinds * np.arange(draws)[:, None]
    return np.bincount(picks.ravel(), minlength=draws * kinds).reshape(draws, kinds)


def places_of(codes: Array) -> dict[int, Array]:
    order = np.argsort(codes, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
    return {int(codes[each[0]]): each for each in parts if len(each)}


def _sortable(column: Array) -> Array:
    return np.unique(column, return_inverse=True)[1] if column.dtype == object else column


def _fingerprint(column: Array) -> int:
    return zlib.crc32(np.sort(column + 0.0).tobytes())


def _ranks(keys: Sequence[Array]) -> Array:
    """From 0, and equal for equal rows. The last key counts most."""
    order = np.lexsort(keys)
    is_new = np.logical_or.reduce([each[1:] != each[:-1] for each in (key[order] for key in keys)])
    ranks = np.zeros(len(order), np.intp)
    ranks[order[1:]] = np.cumsum(is_new)
    return ranks
