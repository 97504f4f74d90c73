"""The tally for F1 and the like: counts for each class, and how far the metric moves without each item or cluster."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from tarazu.common.table import Frame
from tarazu.counts import ClassSums, class_terms
from tarazu.options import BINARY_METRICS, CompareOptions
from tarazu.tally import clusters, engine
from tarazu.tally.engine import COUNT
from tarazu.tally.items import CLUSTER, TRUTH, Items
from tarazu.tally.labels import OTHER
from tarazu.tally.outcomes import answer

_CLASS, _COPIES = "class", "copies"
_ESTIMATES = ("a", "b", "difference")
_SHARE_SUMS = ("number", "concentration", "lever", "lever_squared")  # as in `Spread`
_COUNTS = ("reference", "predicted0", "predicted1", "hits0", "hits1")


def count_classes(
    rows: Frame, keys: Sequence[tuple[int, ...]], items: Items, options: CompareOptions
) -> tuple[ClassSums, ...]:
    """The sums for all items, and then for each slice."""
    answers = [TRUTH, *map(answer, items.outputs)]
    rows = rows.with_columns(nw.col(answers).cast(nw.Int32).fill_null(OTHER))  # a missing answer that counts as wrong
    if options.metric in BINARY_METRICS:  # of two classes, a wrong answer is the other one
        wrong = 1 - nw.col(TRUTH)
        rows = rows.with_columns(
            nw.when(nw.col(each) == OTHER).then(wrong).otherwise(each).alias(each) for each in answers[1:]
        )
    found = []
    for by, among in (([], [()]), (items.groups, keys))[: 1 + bool(keys)]:
        sums = {COUNT: engine.total(rows)}
        if CLUSTER in items.names:
            cells = clusters.per_cluster(rows, [*by, *answers], sums, items, options).with_columns(
                nw.lit(1).alias(_COPIES)
            )
            unit = [*by, CLUSTER]
        else:  # identical items are left out once, and counted as often as they occur
            cells = engine.hold(engine.aggregate(rows, [*by, *answers], sums))
            cells = cells.with_columns(nw.col(COUNT).alias(_COPIES), nw.lit(1).alias(COUNT))
            unit = [*by, *answers]
        found += _class_sums(cells, by, among, unit, answers, options.metric)
    return tuple(found)


def _class_sums(
    cells: Frame, by: Sequence[str], keys: Sequence[tuple[int, ...]], unit: list[str], answers: list[str], metric: str
) -> list[ClassSums]:
    count, copies = nw.col(COUNT), nw.col(_COPIES)
    units = engine.aggregate(cells, [*unit, _COPIES], {COUNT: count.sum()})
    sizes = engine.collect(engine.aggregate(units, by, {"units": copies.sum()}))

    # A row for each unit and class that it touches.
    hits = [count * engine.indicator(nw.col(column) == nw.col(TRUTH)) for column in answers[1:]]
    none = count * 0
    layers = ([count, none, none, *hits], [none, count, none, none, none], [none, none, count, none, none])
    stacked = nw.concat(
        cells.select(*unit, _COPIES, nw.col(column).alias(_CLASS), **dict(zip(_COUNTS, layer, strict=True)))
        for column, layer in zip(answers, layers, strict=True)
    )
    stacked = stacked.filter(nw.col(_CLASS) == 1 if metric in BINARY_METRICS else nw.col(_CLASS) >= 0)
    parts = engine.aggregate(stacked, [*unit, _COPIES, _CLASS], {name: nw.col(name).sum() for name in _COUNTS})
    parts = engine.hold(parts)
    totals = engine.aggregate(parts, [*by, _CLASS], {f"all_{name}": (nw.col(name) * copies).sum() for name in _COUNTS})
    moves = _moves(parts, totals, by, unit, metric)

    table = engine.collect(totals).sort(_CLASS)
    tables: dict[Any, pl.DataFrame] = table.partition_by(by, as_dict=True) if by else {(): table}
    unit_counts = engine.as_array(sizes, by, keys, ["units"])[:, 0]
    jackknife = engine.as_array(engine.collect(moves), by, keys, [*_ESTIMATES, "undefined0", "undefined1"])
    jackknife[jackknife[:, 3] > 0, 0:3:2] = jackknife[jackknife[:, 4] > 0, 1:3] = np.nan
    shares = np.empty((len(keys), 0, 3))
    if CLUSTER in unit:
        names = [name + each for name in _SHARE_SUMS for each in _ESTIMATES]
        found = engine.as_array(engine.collect(_shares(parts, totals, by, metric)), by, keys, names)
        shares = engine.steady(found).reshape(len(keys), -1, 3)
    sums = []
    for place, key in enumerate(keys):
        counts = tables.get(key, table.clear()).select(f"all_{name}" for name in _COUNTS).to_numpy().T.astype(float)
        moved = engine.steady(jackknife[place, :3])
        sums.append(ClassSums(int(unit_counts[place]), counts[0], counts[1:3], counts[3:], moved, shares[place]))
    return sums


def _moves(parts: Frame, totals: Frame, by: Sequence[str], unit: list[str], metric: str) -> Frame:
    """Σ(θ without a unit − θ)², where θ is a sum of terms over a sum of weights, and a unit changes a few of each."""

    def terms(model: int, without_unit: bool) -> dict[str, Any]:
        names = ("reference", f"predicted{model}", f"hits{model}")
        counts = (nw.col(f"all_{name}") - nw.col(name) if without_unit else nw.col(f"all_{name}") for name in names)
        weight, numerator, denominator = class_terms(metric, *counts)
        return {f"term{model}": weight * (numerator / denominator.clip(1)), f"weight{model}": weight}

    whole, reduced = (terms(0, without) | terms(1, without) for without in (False, True))
    changes = engine.aggregate(
        parts.join(totals, on=[*by, _CLASS]),
        [*unit, _COPIES],
        {f"{name}_change": (reduced[name] - whole[name]).sum() for name in whole},
    )
    sums = engine.aggregate(totals, by, {name: term.sum() for name, term in whole.items()})
    changes = engine.beside(changes, sums, by)
    moves, undefined = [], {}
    for model in (0, 1):
        term, weight, term_change, weight_change = (
            nw.col(f"{name}{model}{suffix}") for suffix in ("", "_change") for name in ("term", "weight")
        )
        moves.append((term_change - term / weight.clip(1) * weight_change) / (weight + weight_change).clip(1))
        undefined[f"undefined{model}"] = engine.indicator(weight + weight_change == 0).sum()
    squares = dict(zip(_ESTIMATES, (*moves, moves[1] - moves[0]), strict=True))
    return engine.aggregate(
        changes, by, {name: (move * move * nw.col(_COPIES)).sum() for name, move in squares.items()} | undefined
    )


def _shares(parts: Frame, totals: Frame, by: Sequence[str], metric: str) -> Frame:
    """Sums over the clusters' shares h of the metric's denominators. A class counts by what it adds to the variance."""
    pulls = {}
    for model in (0, 1):
        names = ("reference", f"predicted{model}", f"hits{model}")
        weight, _, items = class_terms(metric, *(nw.col(f"all_{name}").cast(nw.Float64) for name in names))
        own = class_terms(metric, *map(nw.col, names))[2]
        pulls[_ESTIMATES[model]] = ((weight / items.clip(1)) ** 2 * own).sum()
    units = engine.aggregate(parts.join(totals, on=[*by, _CLASS]), [*by, CLUSTER], pulls)
    units = engine.with_totals(units, by, {f"all_{name}": nw.col(name).sum() for name in pulls})
    a, b = (nw.col(name) / nw.col(f"all_{name}").clip(1e-300) for name in pulls)
    sums: dict[str, nw.Expr] = {}
    for estimate, h in zip(_ESTIMATES, (a, b, (a + b) / 2), strict=True):
        lever = h * h / (1 - h).clip(1e-6)
        terms = engine.indicator(h > 0), h * h, lever, lever * lever
        sums |= {name + estimate: term.sum() for name, term in zip(_SHARE_SUMS, terms, strict=True)}
    return engine.aggregate(units, by, sums)
