"""Each request as an aggregate. Only those aggregates reach the driver."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from pyspark.sql import functions

from tarazu.items.clean import CLUSTER, COUNT, TRUTH, WEIGHT
from tarazu.measures.base import Array, Column, Terms
from tarazu.summarize.rows import SLOT, Across, Block, Engine, Largest, PairPowers, Requests, Slots, Total, times
from tarazu.summarize.spark.columns import SparkRanks, SparkTexts
from tarazu.summarize.spark.expressions import Expression, formula, with_steps

_MOST_SUMS_IN_A_QUERY = 1500
_FEW_PAIRS = 10


class SparkRows:
    def __init__(self, frame: Any, columns: Sequence[str]) -> None:
        self._frame, self._columns = frame, columns
        self._block = {name: Expression(f"double(`{name}`)") for name in columns if name != CLUSTER}
        self._count = self._block.get(COUNT, 1)

    def has(self, column: str) -> bool:
        return column in self._columns

    def sums(self, ask: Callable[[Block], Requests]) -> dict[Hashable, Array]:
        """Requests with the same slots share a query."""
        requests = ask(self._block)
        batches: dict[tuple[bool, str, int], dict[Hashable, Any]] = defaultdict(dict)
        found: dict[Hashable, Array] = {}
        for key, request in requests.items():
            if isinstance(request, PairPowers) and len(request.pairs.first) > _FEW_PAIRS:
                found[key] = self._many_pairs(request)
            else:
                slots = _slots_of(request)
                batches[isinstance(request, Across), _place(slots).sql, slots.size][key] = request
        for (is_across, *_), batch in batches.items():
            slots = _slots_of(next(iter(batch.values())))
            answers = (self._across if is_across else self._within)(slots, list(batch.values()))
            found |= zip(batch, answers, strict=True)
        return {key: found[key] for key in requests}

    def _within(self, slots: Slots, requests: Sequence[Total | PairPowers | Largest]) -> list[Array]:
        aggregates = [self._aggregates(request) for request in requests]
        table = _aggregated(self._frame, [_place(slots)], (slots.size,), [each for some in aggregates for each in some])
        pieces = np.split(table, np.cumsum([len(some) for some in aggregates])[:-1], axis=1)
        return list(map(_shaped, requests, pieces))

    def _aggregates(self, request: Total | PairPowers | Largest) -> list[tuple[str, Column]]:
        if isinstance(request, Total):
            return [("sum", times(request.values, self._count))]
        if isinstance(request, Largest):
            return [("max", formula("if({} != 0, {}, {})", request.where, request.values, -np.inf))]
        columns, weight = request.columns, times(request.weight, self._count)
        gaps = [columns[second] - columns[first] for first, second in zip(*request.pairs, strict=True)]
        return [("sum", times(gap**power, weight)) for power in request.powers for gap in gaps]

    def _many_pairs(self, request: PairPowers) -> Array:
        """Each row is repeated for each pair, since thousands of sums would take Spark minutes to compile."""
        columns, pairs, powers, slots, weight = request
        values = formula(f"array({', '.join(['{}'] * len(columns))})", *columns)
        rows = _selected(self._frame, [], {SLOT: _place(slots), WEIGHT: times(weight, self._count), "scores": values})
        by_pair = rows.selectExpr("*", f"explode(sequence(0, {len(pairs.first) - 1})) as pair")
        pair = Expression("pair")
        first, second = (formula("scores[int({})]", pair.take_from(places)) for places in pairs)
        sums = [("sum", (second - first) ** power * Expression(WEIGHT)) for power in powers]
        table = _aggregated(by_pair, [Expression(SLOT), pair], (slots.size, len(pairs.first)), sums)
        return np.moveaxis(table, -1, 0)

    def _across(self, slots: Slots, requests: Sequence[Across]) -> list[Array]:
        def side(name: str, columns: list[Column]) -> Any:
            numbered = {f"{name}{at}": column for at, column in enumerate(columns)}
            return _selected(self._frame, [CLUSTER], {name: _place(slots), **numbered})

        left, right = side("one", [each.left for each in requests]), side("other", [each.right for each in requests])
        products = [("sum", Expression(f"one{at} * other{at}")) for at in range(len(requests))]
        places = [Expression("one"), Expression("other")]
        table = _aggregated(left.join(right, CLUSTER), places, (slots.size, slots.size), products)
        return list(np.moveaxis(table, -1, 0))

    def where(self, condition: Callable[[Block], Column]) -> Engine:
        marked = _selected(self._frame, self._columns, {"is_kept": condition(self._block)})
        return SparkRows(marked.filter("is_kept != 0").drop("is_kept"), self._columns)

    def weighted(self, weight: Callable[[Block], Column]) -> Engine:
        kept = [name for name in self._columns if name != WEIGHT]
        return SparkRows(_selected(self._frame, kept, {WEIGHT: weight(self._block)}), [*kept, WEIGHT])

    def selected(self, columns: Callable[[Block], Block]) -> Engine:
        carried = [name for name in (CLUSTER, WEIGHT) if self.has(name)]
        chosen = columns(self._block)
        return self._summed(carried, chosen, {COUNT: self._count})

    def by_cluster(self, slots: Callable[[Block], Slots], values: Callable[[Block], Block]) -> Engine:
        summands = {name: times(each, self._count) for name, each in values(self._block).items()}
        return self._summed([CLUSTER], {SLOT: _place(slots(self._block))}, summands)

    def _summed(self, kept: Sequence[str], keys: Block, summands: Block) -> Engine:
        frame = _selected(self._frame, kept, {**keys, **summands})
        sums = frame.groupBy(*kept, *keys).sum(*summands).toDF(*kept, *keys, *summands)
        return SparkRows(sums.localCheckpoint(), [*kept, *keys, *summands])

    def collected(self, columns: Callable[[Block], Block], is_kept: Callable[[Block], Column]) -> Block:
        chosen = {**columns(self._block), COUNT: self._count}
        marked = _selected(self._frame, [], {**chosen, "is_kept": is_kept(chosen)})
        rows = marked.filter("is_kept != 0").drop("is_kept").collect()
        return dict(zip(chosen, np.array(rows, float).reshape(-1, len(chosen)).T, strict=True))

    def with_text_terms(self, texts: Sequence[str], terms: Callable[[Block], Terms]) -> Engine:
        found = terms({**self._block, **{name: SparkTexts(name) for name in texts}})
        return self._held([name for name in self._columns if name not in texts], found)

    def with_rank_terms(
        self, scores: Sequence[str], slots: Callable[[Block], Slots], terms: Callable[[str, Column, Column], Terms]
    ) -> Engine:
        slot, weight = _place(slots(self._block)), self._block.get(WEIGHT, 1)
        found: dict[str, Column] = {}
        for name in scores:
            found |= terms(name, self._block[TRUTH], SparkRanks(self._block[name], slot, self._count, weight))
        return self._held(self._columns, found)

    def _held(self, kept: Sequence[str], terms: Terms) -> Engine:
        return SparkRows(_selected(self._frame, kept, terms).localCheckpoint(), [*kept, *terms])

    def distinct_scores(self, column: str, most: int) -> Array | None:
        scores = _selected(self._frame, [], {"score": self._block[column]}).distinct().limit(most + 1)
        (found,) = scores.selectExpr(f"if(count(*) <= {most}, collect_list(score), null)").first()
        return None if found is None else np.sort(found)

    def quantiles(self, column: str, shares: Array) -> Array:
        scores = _selected(self._frame, [], {"score": self._block[column], "size": self._count})
        distinct = scores.groupBy("score").sum("size").toDF("score", "size")
        score = Expression("score")
        ranks = SparkRanks(score, 0, Expression("size"), 1)
        so_far, everything = ranks.below(1, ties=1), ranks.total(1)
        least = [("min", formula("if({} >= {}, {}, null)", so_far, everything * share, score)) for share in shares]
        return np.asarray(_aggregated(distinct, [_place(Slots(0, 1))], (1,), least)[0])


def _slots_of(request: Any) -> Slots:
    return Slots(0, 1) if isinstance(request, Largest) else request.slots


def _place(slots: Slots) -> Expression:
    return formula("int({})", slots.code)


def _selected(frame: Any, kept: Sequence[str], columns: Mapping[str, Column]) -> Any:
    formulas = {name: formula("{}", column) for name, column in columns.items()}
    named = (f"{each.sql} as `{name}`" for name, each in formulas.items())
    return with_steps(frame, formulas.values()).selectExpr(*(f"`{name}`" for name in kept), *named)


def _aggregated(
    frame: Any, places: Sequence[Expression], shape: tuple[int, ...], aggregates: Sequence[tuple[str, Column]]
) -> Array:
    """[each place…, aggregate], given each aggregate's function and values. One that repeats is taken once."""
    values = [formula("{}", column) for _, column in aggregates]
    calls = [f"{function}({each.sql})" for (function, _), each in zip(aggregates, values, strict=True)]
    needs = dict(zip(calls, values, strict=True))
    distinct = list(needs)
    table = np.zeros((*shape, len(distinct)))
    table[..., [call.startswith("max") for call in distinct]] = -np.inf
    for start in range(0, len(distinct), _MOST_SUMS_IN_A_QUERY):
        some = distinct[start : start + _MOST_SUMS_IN_A_QUERY]
        keys = (functions.expr(f"{place.sql} as place{at}") for at, place in enumerate(places))
        grouped = with_steps(frame, [*places, *map(needs.__getitem__, some)]).groupBy(*keys)
        for *place, found in grouped.agg(functions.expr(f"array({', '.join(some)}) as found")).collect():
            table[*place, start : start + len(some)] = found
    positions = {call: at for at, call in enumerate(distinct)}
    return table[..., [positions[call] for call in calls]]


def _shaped(request: Total | PairPowers | Largest, table: Array) -> Array:
    if isinstance(request, PairPowers):
        return table.reshape(len(table), len(request.powers), len(request.pairs.first)).swapaxes(0, 1)
    return np.array(table[0, 0]) if isinstance(request, Largest) else table[:, 0]
