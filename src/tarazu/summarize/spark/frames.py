"""Each request as an aggregate. Only those aggregates reach the driver."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy as np
from pyspark.sql import functions as sql

from tarazu.items.clean import CLUSTER, COUNT, TRUTH, WEIGHT
from tarazu.measures.base import Array, Column, Terms
from tarazu.summarize.rows import SLOT, Across, Block, Largest, PairPowers, Requests, Rows, Slots, Total
from tarazu.summarize.spark.columns import Expression, Ranks, Texts, native

_MOST_SUMS_IN_A_QUERY = 1500


class SparkRows:
    def __init__(self, frame: Any) -> None:
        self._frame = frame
        self._block = {name: Expression(sql.col(name).cast("double")) for name in frame.columns if name != CLUSTER}
        self._count = native(self._block.get(COUNT, 1))

    def has(self, column: str) -> bool:
        return column in self._frame.columns

    def sums(self, ask: Callable[[Block], Requests]) -> dict[Hashable, Array]:
        requests = ask(self._block)
        found: dict[Hashable, Array] = {}
        alike: dict[int, tuple[Slots, dict[Hashable, list[Any]]]] = {}  # requests with the same slots share a query
        for key, request in requests.items():
            if isinstance(request, Across):
                found[key] = self._across(request)
            else:
                slots = Slots(0, 1) if isinstance(request, Largest) else request.slots
                alike.setdefault(id(slots.code), (slots, {}))[1][key] = list(self._aggregates(request))
        for slots, aggregates in alike.values():
            table = self._by_slot(slots, [each for some in aggregates.values() for each in some])
            pieces = np.split(table, np.cumsum([len(some) for some in aggregates.values()])[:-1], axis=1)
            found |= {key: _shaped(requests[key], piece) for key, piece in zip(aggregates, pieces, strict=True)}
        return {key: found[key] for key in requests}

    def _aggregates(self, request: Total | PairPowers | Largest) -> Iterator[Any]:
        match request:
            case Total(values):
                yield sql.sum(native(values) * self._count)
            case Largest(values, where):
                yield sql.coalesce(sql.max(sql.when(native(where) != 0, native(values))), sql.lit(-np.inf))
            case PairPowers(columns, pairs, powers, _, weight):
                for power in powers:
                    for first, second in zip(*pairs, strict=True):
                        raised = sql.pow(native(columns[second]) - native(columns[first]), float(power))
                        yield sql.sum(raised * native(weight) * self._count)

    def _by_slot(self, slots: Slots, aggregates: list[Any]) -> Array:
        """[slot, aggregate]"""
        table = np.zeros((slots.size, len(aggregates)))
        grouped = self._frame.groupBy(native(slots.code).cast("int").alias("place"))
        for start in range(0, len(aggregates), _MOST_SUMS_IN_A_QUERY):
            some = aggregates[start : start + _MOST_SUMS_IN_A_QUERY]
            for place, *sums in grouped.agg(*(each.alias(f"sum{at}") for at, each in enumerate(some))).collect():
                table[place, start : start + len(some)] = sums
        return table

    def _across(self, request: Across) -> Array:
        slot, size = native(request.slots.code).cast("int"), request.slots.size
        left = self._frame.select(CLUSTER, slot.alias("row"), native(request.left).alias("left"))
        right = self._frame.select(CLUSTER, slot.alias("column"), native(request.right).alias("right"))
        products = left.join(right, CLUSTER).groupBy("row", "column").agg(sql.sum(sql.col("left") * sql.col("right")))
        sums = np.zeros((size, size))
        for row, column, product in products.collect():
            sums[row, column] = product
        return sums

    def where(self, condition: Callable[[Block], Column]) -> Rows:
        return SparkRows(self._frame.filter(native(condition(self._block)) != 0))

    def selected(self, columns: Callable[[Block], Block]) -> Rows:
        carried = [name for name in (CLUSTER, COUNT, WEIGHT) if self.has(name)]
        chosen = [native(each).alias(name) for name, each in columns(self._block).items()]
        return SparkRows(self._frame.select(*carried, *chosen))

    def by_cluster(self, slots: Callable[[Block], Slots], values: Callable[[Block], Block]) -> Rows:
        sums = [sql.sum(native(each) * self._count).alias(name) for name, each in values(self._block).items()]
        slot = native(slots(self._block).code).cast("int").alias(SLOT)
        return SparkRows(self._frame.groupBy(CLUSTER, slot).agg(*sums).localCheckpoint())

    def with_text_terms(self, texts: Sequence[str], terms: Callable[[Block], Terms]) -> Rows:
        found = terms({**self._block, **{name: Texts(sql.col(name)) for name in texts}})
        return SparkRows(self._with(found).drop(*texts).localCheckpoint())

    def with_rank_terms(
        self, scores: Sequence[str], slots: Callable[[Block], Slots], terms: Callable[[str, Column, Column], Terms]
    ) -> Rows:
        slot, weight = native(slots(self._block).code), native(self._block.get(WEIGHT, 1))
        found: dict[str, Column] = {}
        for name in scores:
            found |= terms(name, self._block[TRUTH], Ranks(sql.col(name), slot, self._count, weight))
        return SparkRows(self._with(found).localCheckpoint())

    def _with(self, terms: Terms) -> Any:
        return self._frame.withColumns({name: native(term) for name, term in terms.items()})

    def distinct_scores(self, column: str, most: int) -> Array | None:
        found = self._frame.select(column).distinct().limit(most + 1).collect()
        return np.sort([score for (score,) in found]) if len(found) <= most else None

    def quantiles(self, column: str, shares: Array) -> Array:
        everything = self._frame.groupBy(column).agg(sql.sum(self._count).alias(COUNT))
        ranks = Ranks(sql.col(column), sql.lit(0), sql.col(COUNT), sql.lit(1.0))
        one = Expression(sql.lit(1.0))
        ranked = everything.select(
            column, native(ranks.below(one, 1)).alias("so_far"), native(ranks.total(one)).alias("all")
        )
        least = (
            sql.min(sql.when(sql.col("so_far") >= float(share) * sql.col("all"), sql.col(column))) for share in shares
        )
        return np.array(ranked.agg(*least).first(), float)


def _shaped(request: Any, table: Array) -> Array:
    if isinstance(request, PairPowers):
        return table.reshape(len(table), len(request.powers), -1).swapaxes(0, 1)
    return np.array(table[0, 0]) if isinstance(request, Largest) else table[:, 0]
