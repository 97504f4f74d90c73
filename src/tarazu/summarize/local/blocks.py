"""Rows as blocks of NumPy arrays: few enough to stay in the processor's cache, and streamed if they are in a file."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from tarazu.common.limits import TEXTS_AT_A_TIME
from tarazu.items.clean import CLUSTER, COUNT, WEIGHT
from tarazu.measures.base import Array, Column, Terms
from tarazu.summarize.local import answers, clusters, quantiles, threads
from tarazu.summarize.local.cluster_patterns import ClusterPatterns
from tarazu.summarize.local.patterns import tallied
from tarazu.summarize.local.ranks import rank_terms
from tarazu.summarize.rows import Across, Block, Engine, Largest, Requests, Slots

_MOST_ROWS, _LEAST_ROWS, _MOST_CELLS = 1 << 16, 1 << 12, 1 << 22
_MOST_ROWS_OF_CODES = 1 << 19  # their terms are mostly bytes


class LocalRows:
    def __init__(self, columns: Iterable[str], blocks: Callable[[], Iterator[Block]]) -> None:
        self._columns, self.blocks = frozenset(columns), blocks

    def has(self, column: str) -> bool:
        return column in self._columns

    @cached_property
    def whole(self) -> Block:
        return joined(self.blocks())

    def sums(self, ask: Callable[[Block], Requests]) -> dict[Hashable, Array]:
        def answered(block: Block) -> list[tuple[Hashable, Array, np.ufunc]]:
            return [
                (key, answers.answer(request, block), np.maximum if isinstance(request, Largest) else np.add)
                for key, request in ask(block).items()
            ]

        found: dict[Hashable, Array] = {}
        for of_block in threads.of_each(answered, self.blocks()):
            for key, answer, combine in of_block:
                found[key] = combine(found[key], answer) if key in found else answer
        return found

    def where(self, condition: Callable[[Block], Column]) -> Engine:
        def blocks() -> Iterator[Block]:
            for block in self.blocks():
                kept = condition(block)
                yield {name: column[kept] for name, column in block.items()}

        return LocalRows(self._columns, blocks)

    def weighted(self, weight: Callable[[Block], Column]) -> Engine:
        return LocalRows([*self._columns, WEIGHT], lambda: ({**each, WEIGHT: weight(each)} for each in self.blocks()))

    def selected(self, columns: Callable[[Block], Block]) -> Engine:
        return local_rows(joined(_with_carried(block, columns(block)) for block in self.blocks()))

    def by_cluster(self, slots: Callable[[Block], Slots], values: Callable[[Block], Block]) -> Engine:
        return LocalRows([CLUSTER], lambda: clusters.summed(self.whole, slots, values))

    def collected(self, columns: Callable[[Block], Block], is_kept: Callable[[Block], Column]) -> Block:
        def kept(block: Block) -> Block:
            chosen, length = columns(block), len(next(iter(block.values())))
            places = np.flatnonzero(np.broadcast_to(is_kept(chosen), length))
            counted = {**chosen, COUNT: block[COUNT]} if COUNT in block else chosen
            return {name: np.broadcast_to(column, length).take(places) for name, column in counted.items()}

        return joined(threads.of_each(kept, self.blocks()))

    def with_text_terms(self, texts: Sequence[str], terms: Callable[[Block], Terms]) -> Engine:
        from tarazu.summarize.local.texts import Texts

        def with_terms(block: Block) -> Block:
            found = terms({**block, **{name: Texts(block[name]) for name in texts}})
            return {**{name: column for name, column in block.items() if name not in texts}, **found}

        return HeldRows(joined(with_terms(each) for block in self.blocks() for each in _cut(block, TEXTS_AT_A_TIME)))

    def with_rank_terms(
        self, scores: Sequence[str], slots: Callable[[Block], Slots], terms: Callable[[str, Column, Column], Terms]
    ) -> Engine:
        return HeldRows({**self.whole, **rank_terms(self.whole, scores, slots(self.whole), terms)})

    def distinct_scores(self, column: str, most: int) -> Array | None:
        found = np.empty(0)
        for block in self.blocks():
            found = np.union1d(found, block[column][~np.isin(block[column], found)])
            if len(found) > most:
                return None
        return found

    def quantiles(self, column: str, shares: Array) -> Array:
        return quantiles.quantiles(self.whole[column], self.whole.get(COUNT), shares)


class HeldRows(LocalRows):
    def __init__(self, columns: Block) -> None:
        are_codes = all(isinstance(column, np.ndarray) and column.dtype.kind in "bi" for column in columns.values())
        step = _block_rows(len(columns), _MOST_ROWS_OF_CODES if are_codes else _MOST_ROWS)
        length = len(next(iter(columns.values())))
        super().__init__(columns, lambda: _cut(columns, step) if length > step else iter([columns]))
        self.whole = columns


class TalliedRows(HeldRows):
    """Clustered rows of few kinds. Terms are worked out for each kind, and only then spread over the clusters."""

    def __init__(self, kinds: Block, members: clusters.Members) -> None:
        super().__init__(kinds)
        self._members = members

    def has(self, column: str) -> bool:
        return column == CLUSTER or super().has(column)

    def where(self, condition: Callable[[Block], Column]) -> Engine:
        kept = condition(self.whole)
        return TalliedRows({name: column[kept] for name, column in self.whole.items()}, self._members.of_kinds(kept))

    def weighted(self, weight: Callable[[Block], Column]) -> Engine:
        return TalliedRows({**self.whole, WEIGHT: weight(self.whole)}, self._members)

    def collected(self, columns: Callable[[Block], Block], is_kept: Callable[[Block], Column]) -> Block:
        cluster, kind, count = self._members.cluster, self._members.kind, self._members.count
        rows = {name: column[kind] for name, column in self.whole.items() if name != COUNT} | {CLUSTER: cluster}
        return HeldRows(rows if count is None else rows | {COUNT: count}).collected(columns, is_kept)

    def selected(self, columns: Callable[[Block], Block]) -> Engine:
        return TalliedRows(_with_carried(self.whole, columns(self.whole)), self._members)

    def by_cluster(self, slots: Callable[[Block], Slots], values: Callable[[Block], Block]) -> Engine:
        return _by_cluster(self._members, slots(self.whole), values(self.whole))

    def with_rank_terms(
        self, scores: Sequence[str], slots: Callable[[Block], Slots], terms: Callable[[str, Column, Column], Terms]
    ) -> Engine:
        ranked = super().with_rank_terms(scores, slots, terms)
        assert isinstance(ranked, HeldRows)
        return TalliedRows(ranked.whole, self._members)


class PatternRows(HeldRows):
    """Clusters' sums, each distinct one held once."""

    def __init__(self, cluster_patterns: ClusterPatterns) -> None:
        super().__init__(cluster_patterns.sums)
        self._patterns = cluster_patterns

    def sums(self, ask: Callable[[Block], Requests]) -> dict[Hashable, Array]:
        return {
            key: self._patterns.across(request) if isinstance(request, Across) else answers.answer(request, self.whole)
            for key, request in ask(self.whole).items()
        }

    def by_cluster(self, slots: Callable[[Block], Slots], values: Callable[[Block], Block]) -> Engine:
        place = self._patterns.place
        members = clusters.Members(np.arange(len(place)).repeat(place.shape[1]), place.ravel(), None)
        return _by_cluster(members, slots(self.whole), values(self.whole))


def _by_cluster(members: clusters.Members, slots: Slots, values: Block) -> Engine:
    cluster_patterns = members.cluster_patterns(slots, values)
    return (
        PatternRows(cluster_patterns)
        if cluster_patterns
        else LocalRows([CLUSTER], lambda: members.summed(slots, values))
    )


def _with_carried(block: Block, columns: Block) -> Block:
    return {**columns, **{name: block[name] for name in (CLUSTER, COUNT, WEIGHT) if name in block}}


def _cut(block: Block, step: int) -> Iterator[Block]:
    for start in range(0, max(len(next(iter(block.values()))), 1), step):
        yield {name: column[start : start + step] for name, column in block.items()}


def _block_rows(columns: int, most: int = _MOST_ROWS) -> int:
    return min(max(_MOST_CELLS // columns, _LEAST_ROWS), most)


def joined(blocks: Iterable[Block]) -> Block:
    first, *rest = blocks
    return {name: np.concatenate([first[name], *(block[name] for block in rest)]) for name in first} if rest else first


def local_rows(rows: pl.LazyFrame | Mapping[str, Any], is_read_once: bool = False) -> Engine:
    if isinstance(rows, pl.LazyFrame):
        names = rows.collect_schema().names()
        if CLUSTER not in names:
            frame = rows
            return LocalRows(names, lambda: _streamed(frame, _block_rows(len(names))))
        rows = {column.name: column if column.name == CLUSTER else column.to_numpy() for column in rows.collect()}
    columns = dict(rows)
    cluster = clusters.numbered(columns.pop(CLUSTER)) if CLUSTER in columns else None
    tally = None if is_read_once and cluster is None else tallied(columns)
    if cluster is None:
        return HeldRows(tally.kinds if tally else columns)
    if tally:
        return TalliedRows(tally.kinds, clusters.Members(cluster, tally.kind_of_each(), columns.get(COUNT)))
    return HeldRows(columns | {CLUSTER: cluster})


def _streamed(frame: pl.LazyFrame, rows: int) -> Iterator[Block]:
    for batch in frame.collect_batches(chunk_size=rows):
        yield {column.name: column.to_numpy() for column in batch}
