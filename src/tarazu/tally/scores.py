"""The tally for compare and rank: each model's total, and each pair's differences."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import narwhals as nw
import numpy as np

from tarazu.counts import Ledger, Scores, ScoreSums, Spread, Sums, pairs_of
from tarazu.errors import InputError, quoted
from tarazu.options import CompareOptions
from tarazu.table import Frame
from tarazu.tally import clusters, engine
from tarazu.tally.classes import count_classes
from tarazu.tally.engine import COUNT
from tarazu.tally.groups import require_few_groups
from tarazu.tally.items import CLUSTER
from tarazu.tally.ledger import require_rows
from tarazu.tally.outcomes import Outcomes

Keys = Sequence[tuple[int, ...]]
_MOST_SUMS_IN_A_QUERY = 1500


def count_scores(outcomes: Outcomes) -> Scores:
    items, options = outcomes.items, outcomes.options
    rows, by = outcomes.rows(), items.groups
    overall = _sums(rows, [], [()], outcomes)
    scores = Scores(tuple(items.models), outcomes.binary, outcomes.lower_is_better, overall)
    keys: Keys = []
    if by:
        keys = sorted(
            engine.collect(rows.select(by).unique()).rows(), key=lambda key: [(code < 0, code) for code in key]
        )
        require_few_groups(len(keys), [items.names[column] for column in by])
        names = [[*grouping.names, ""] for grouping in outcomes.survey.groupings]
        labelled = tuple(tuple(each[code] for each, code in zip(names, key, strict=True)) for key in keys)
        scores = replace(scores, keys=labelled, slices=_sums(rows, by, keys, outcomes))
    if isinstance(options, CompareOptions) and (options.metric != "accuracy" or options.method == "jackknife"):
        scores = replace(scores, classes=count_classes(rows, keys, items, options))
    return replace(scores, ledger=Ledger(int(overall.n[0]), outcomes.left_out), notes=tuple(items.notes))


def _sums(rows: Frame, by: Sequence[str], keys: Keys, outcomes: Outcomes) -> ScoreSums:
    items, binary = outcomes.items, outcomes.binary
    outputs, size = items.outputs, len(items.outputs)
    if not binary:
        rows = rows.with_columns(nw.col(outputs).cast(nw.Float64))
    totals = {"n": engine.total(rows)} | {column: engine.total(rows, nw.col(column)) for column in outputs}
    own = dict(totals)
    for name in () if binary else ("var", "min", "max"):
        own |= {f"{column}_{name}": getattr(nw.col(column), name)() for column in outputs}
    weight = COUNT if COUNT in rows.collect_schema() else None
    values, pairs = _pair_sums(rows, by, keys, outputs, own, weight, "bits" if binary else "detail")
    n, total = values[:, 0], values[:, 1 : size + 1]
    require_rows(int(n.sum()), outcomes.left_out)
    if not np.isfinite(total).all():
        name = items.models[np.nonzero(~np.isfinite(total))[1][0]]
        raise InputError(f"{quoted(name)} has infinite scores, which have no mean. Correct or --na those cells.")

    if binary:
        sums = ScoreSums.of_bits(n, total, pairs[0])
    else:
        mean, (first, second) = total / n[:, None], pairs_of(size)
        variance, least, most = np.nan_to_num(values[:, size + 1 :]).reshape(len(n), 3, size).swapaxes(0, 1)
        reach = np.maximum(most - mean, mean - least) * (most > least)
        # Differences at the level of rounding, such as 0.1 + 0.2 against 0.3, are none.
        scale = np.maximum(np.abs(least), np.abs(most))
        squared, difference, largest = pairs * (pairs[2] > 1e-13 * np.maximum(scale[:, first], scale[:, second]))
        sums = ScoreSums(n, total, difference, squared, largest, variance, reach)
    if CLUSTER not in items.names:
        return sums
    spread, pair_spread = _spreads(rows, by, keys, totals, outcomes)
    return replace(sums, spread=spread, pair_spread=pair_spread)


def _spreads(
    rows: Frame, by: Sequence[str], keys: Keys, totals: Mapping[str, nw.Expr], outcomes: Outcomes
) -> tuple[Spread, Spread]:
    means = [(column, "n") for column in outcomes.items.outputs]
    units = clusters.per_cluster(rows, by, totals, outcomes.items, outcomes.options)
    residuals = clusters.with_residuals(units, by, means)
    own = clusters.spread(residuals, by, keys, means)
    columns = [clusters.residual(place) for place in range(len(means))]
    residuals = residuals.with_columns(rest=1 - nw.col(clusters.share("n")))
    cr3, cr2 = (_pair_sums(residuals, by, keys, columns, {}, weight, "squares")[1][0] for weight in (None, "rest"))
    return own, own.at(np.s_[:, np.zeros(cr3.shape[1], int)])._replace(cr3=engine.steady(cr3), cr2=engine.steady(cr2))


def _pair_sums(
    frame: Frame,
    by: Sequence[str],
    keys: Keys,
    columns: Sequence[str],
    others: Mapping[str, nw.Expr],
    weight: str | None,
    kind: str,
) -> tuple[Sums, Sums]:
    """The `others` as [key, sum], and [sum, key, pair]: the weighted Σd² and, for "detail", Σd and max |d|."""
    in_blocks = len(columns) > 2 and engine.is_local(frame)
    sums = dict(others)
    for first, second in () if in_blocks else combinations(columns, 2):
        d = nw.col(second) - nw.col(first)
        square = engine.indicator(nw.col(second) != nw.col(first)) if kind == "bits" else d * d
        sums[f"{first}_{second}_squared"] = (square * nw.col(weight) if weight else square).sum()
        if kind == "detail":
            sums |= {f"{first}_{second}_sum": d.sum(), f"{first}_{second}_largest": d.abs().max()}
    values = [np.empty((len(keys), 0))]
    for start in range(0, len(sums), _MOST_SUMS_IN_A_QUERY):
        some = dict(list(sums.items())[start : start + _MOST_SUMS_IN_A_QUERY])
        values.append(engine.as_array(engine.collect(engine.aggregate(frame, by, some)), by, keys, list(some)))
    own, pairs = np.split(np.concatenate(values, axis=1), [len(others)], axis=1)
    if in_blocks:
        return own, _pair_sums_in_blocks(frame, columns, weight, kind)[:, None]
    return own, np.moveaxis(pairs.reshape(len(keys), -1, 3 if kind == "detail" else 1), 2, 0)


def _pair_sums_in_blocks(frame: Frame, columns: Sequence[str], weight: str | None, kind: str) -> Sums:
    """With many models, one matrix product replaces a sum for each pair."""
    size = len(columns)
    first, second = pairs_of(size)
    frame = frame.select(*columns, *filter(None, [weight]))
    if kind != "detail":
        gram = np.zeros((size, size))
        for block in engine.blocks(frame, exact_in_single=kind == "bits"):
            gram += (block[:, :size] * block[:, size:]).T @ block[:, :size] if weight else block.T @ block
        return np.maximum(gram[first, first] + gram[second, second] - 2 * gram[first, second], 0)[None]
    sums = np.zeros((3, size, size))
    for block in engine.blocks(frame, exact_in_single=False):
        scores = np.ascontiguousarray(block.T)
        for model in range(size - 1):
            d = scores[model + 1 :] - scores[model]
            squared, total, largest = sums[:, model, model + 1 :]
            squared += np.einsum("ij,ij->i", d, d)
            total += d.sum(axis=1)
            np.maximum(largest, np.abs(d, out=d).max(axis=1), out=largest)
    return engine.steady(sums[:, first, second], 13)
