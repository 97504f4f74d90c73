"""The tally for compare and rank: each model's total, and each pair's differences."""

from collections.abc import Mapping
from dataclasses import replace

import narwhals as nw
import numpy as np

from tarazu.counts import Ledger, Scores, ScoreSums, Spread, pairs_of
from tarazu.errors import InputError, quoted
from tarazu.options import CompareOptions
from tarazu.tally import clusters, engine
from tarazu.tally.classes import count_classes
from tarazu.tally.engine import COUNT
from tarazu.tally.items import CLUSTER
from tarazu.tally.ledger import require_rows
from tarazu.tally.outcomes import Outcomes
from tarazu.tally.pairs import Sliced, pair_sums


def count_scores(outcomes: Outcomes) -> Scores:
    items, options = outcomes.items, outcomes.options
    rows, by = outcomes.rows(), items.groups
    overall = _sums(Sliced(rows, [], [()], items.in_memory), outcomes)
    scores = Scores(tuple(items.models), outcomes.binary, outcomes.lower_is_better, overall)
    keys: list[tuple[int, ...]] = []
    if by:
        keys = sorted(
            engine.collect(rows.select(by).unique()).rows(), key=lambda key: [(code < 0, code) for code in key]
        )
        labelled = outcomes.survey.group_names(by, keys)
        scores = replace(scores, keys=labelled, slices=_sums(Sliced(rows, by, keys, items.in_memory), outcomes))
    if isinstance(options, CompareOptions) and (options.metric != "accuracy" or options.method == "jackknife"):
        scores = replace(scores, classes=count_classes(rows, keys, items, options))
    return replace(scores, ledger=Ledger(int(overall.n[0]), outcomes.left_out), notes=tuple(items.notes))


def _sums(rows: Sliced, outcomes: Outcomes) -> ScoreSums:
    items, binary = outcomes.items, outcomes.binary
    outputs, size = items.outputs, len(items.outputs)
    if not binary:
        rows = rows._replace(frame=rows.frame.with_columns(nw.col(outputs).cast(nw.Float64)))
    weight = COUNT if COUNT in rows.frame.collect_schema() else None
    totals = {"n": engine.total(rows.frame)}
    totals |= {column: (nw.col(column) * nw.col(weight) if weight else nw.col(column)).sum() for column in outputs}
    own = dict(totals)
    for name in () if binary else ("var", "min", "max"):
        own |= {f"{column}_{name}": getattr(nw.col(column), name)() for column in outputs}
    pairs, values = pair_sums(rows, outputs, "bits" if binary else "scores", weight, own)
    n, total = values[:, 0], values[:, 1 : size + 1]
    require_rows(int(n.sum()), outcomes.left_out)

    if binary:
        sums = ScoreSums.of_bits(n, total, pairs[0])
    else:
        mean, (first, second) = total / n[:, None], pairs_of(size)
        variance, least, most = np.nan_to_num(values[:, size + 1 :]).reshape(len(n), 3, size).swapaxes(0, 1)
        # Past this, squares and cubes overflow.
        for model in np.nonzero(np.maximum(-least, most) > 1e100)[1]:
            raise InputError(
                f"{quoted(items.models[model])} has infinite or absurdly large scores. Correct those cells."
            )
        reach = np.maximum(most - mean, mean - least) * (most > least)
        # Differences at the level of rounding, such as 0.1 + 0.2 against 0.3, are none.
        scale = np.maximum(np.abs(least), np.abs(most))
        squared, difference, largest, differing = pairs * (
            pairs[2] > 1e-13 * np.maximum(scale[:, first], scale[:, second])
        )
        sums = ScoreSums(n, total, difference, squared, largest, differing, variance, reach)
    if CLUSTER not in items.names:
        return sums
    spread, pair_spread = _spreads(rows, totals, outcomes)
    return replace(sums, spread=spread, pair_spread=pair_spread)


def _spreads(rows: Sliced, totals: Mapping[str, nw.Expr], outcomes: Outcomes) -> tuple[Spread, Spread]:
    means = [(column, "n") for column in outcomes.items.outputs]
    units = clusters.per_cluster(rows.frame, rows.by, totals, outcomes.items, outcomes.options)
    residuals = clusters.with_residuals(units, rows.by, means)
    own = clusters.spread(residuals, rows.by, rows.keys, means)
    columns = [clusters.residual(place) for place in range(len(means))]
    rows = rows._replace(frame=residuals.with_columns(rest=1 - nw.col(clusters.share("n"))), in_memory=True)
    cr3, cr2 = (engine.steady(pair_sums(rows, columns, "residuals", weight, {})[0][0]) for weight in (None, "rest"))
    return own, own.at(np.s_[:, np.zeros(cr3.shape[1], int)])._replace(cr3=cr3, cr2=cr2)
