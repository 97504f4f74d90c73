"""Is B's gap smaller? Two models' audits on the same rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tarazu.analyze.audit import MeasuredTable
from tarazu.analyze.estimates import Number, estimate, estimates, numbers, undefined
from tarazu.analyze.groups import ByGroup, tested
from tarazu.analyze.paired import Evidence, Level
from tarazu.analyze.rates import series_of
from tarazu.analyze.spread import spread_of
from tarazu.common.notes import note
from tarazu.measures.base import UNSEEN, Array
from tarazu.results.audit import GAP_RATES, SCORE, ByGap, ChangeTable, Gap, GroupChange, RateChanges, Tested
from tarazu.results.base import Estimate
from tarazu.stats import Floats
from tarazu.stats.gap_change import Indices, gap_change_limits
from tarazu.stats.rates import Limits, difference_limits
from tarazu.summarize.summary import Moments

PAIRED_RATES = ("selection_rate", "tpr", "fpr", "accuracy", "ppv")
_SAME_ROWS = 4
"""The first so many of PAIRED_RATES count the same rows for both models."""


def change_table(table: MeasuredTable, a: ByGap[Gap], b: ByGap[Gap], shares: Mapping[str, float]) -> ChangeTable:
    rates, scores = table.figures
    gaps = [_of_rates(rates, a[name], b[name], names, shares) for name, names in GAP_RATES.items()]
    if scores and a.score and b.score:
        gaps.append(_gap_change(scores, [(0, 1, 0)], a.score, b.score, shares[SCORE]))
    if table.baseline is None:
        return ChangeTable(table.by, ByGap(*gaps), ())
    own = relative = [RateChanges(*[undefined(note("no_decisions"))] * _SAME_ROWS)] * len(table.keys)
    if rates:
        own, relative = _rate_changes(rates, table.baseline)
    of_scores: Sequence[Estimate | None] = [None] * len(table.keys)
    if scores:
        of_scores = Evidence(scores.changes.flat(), scores.marginal.inference, Level(scores.alpha)).cautious()
    groups = map(GroupChange, table.keys, table.sizes.tolist(), own, relative, of_scores)
    return ChangeTable(table.by, ByGap(*gaps), tuple(groups))


def _of_rates(rates: ByGroup | None, a: Gap, b: Gap, names: Sequence[str], shares: Mapping[str, float]) -> Tested:
    if rates is None:
        return tested(a, False)
    series = [(series_of(name, 0), series_of(name, 1), PAIRED_RATES.index(name)) for name in names]
    return _gap_change(rates, series, a, b, sum(shares[name] for name in names))


def _gap_change(groups: ByGroup, series: Sequence[tuple[int, int, int]], a: Gap, b: Gap, share: float) -> Tested:
    """`series` has, for each family of values, A's series, B's, and the place of their difference in `changes`."""
    if a.value is None or b.value is None:
        return tested(a if a.value is None else b, False)
    *models, difference = np.array(series).T
    family, group = np.repeat(np.arange(len(series)), len(groups.included)), np.tile(groups.included, len(series))
    own = [groups.marginal.moments.at((group, each[family])) for each in models]
    (of_a, df_a), (of_b, df_b) = map(_floored_variance, own)
    of_change, _ = _floored_variance(groups.changes.at((group, difference[family])))
    within = {(0, 0): of_a, (0, 1): (of_a + of_b - of_change) / 2, (1, 1): of_b}

    def covariance(first: int, these: Indices, second: int, those: Indices) -> Floats:
        if first > second:
            return covariance(second, those, first, these)
        found = np.where(these == those, within[first, second][these], 0.0)
        for place, pair in enumerate(zip(models[first].tolist(), models[second].tolist(), strict=True)):
            if pair in groups.across:
                spans = (family[these] == place) & (family[those] == place) & (these != those)
                found = np.where(spans, groups.across[pair][group[these], group[those]], found)
        return found

    values = np.array([each.value for each in own])
    df = float(min(df_a.min(), df_b.min()))
    (low, high), strict = gap_change_limits(values, family, covariance, df, [groups.alpha, share * groups.alpha])
    widest = groups.marginal.inference.widest_difference
    change: Number = b.value - a.value if a.exact is None or b.exact is None else b.exact - a.exact
    return tested(estimate(change, max(low, -widest), min(high, widest)), strict[0] > 0 or strict[1] < 0)


def _floored_variance(moments: Moments) -> tuple[Floats, Floats]:
    """No less than a few unseen items would bring; and its degrees of freedom, if it is from clusters."""
    spread = spread_of(moments, "bounded")
    df = np.where(moments.units == moments.rows, np.inf, spread.df)
    return np.maximum(spread.variance, UNSEEN * np.maximum(spread.unseen_down, spread.unseen_up) ** 2), df


def _rate_changes(rates: ByGroup, baseline: int) -> tuple[list[RateChanges], list[RateChanges]]:
    """Each group's own change in each rate, and that change less the baseline's."""
    in_a, in_b = ([series_of(name, model) for name in PAIRED_RATES[:_SAME_ROWS]] for model in (0, 1))
    levels, moments = rates.marginal.moments.value, rates.changes.at(np.s_[:, :_SAME_ROWS])
    moments = replace(moments, value=np.where(np.isnan(levels[:, in_a] + levels[:, in_b]), np.nan, moments.value))
    flat = Evidence(moments.flat(), rates.marginal.inference, Level(rates.alpha)).limits(rates.alpha / 2).cautious
    own = Limits(*(each.reshape(-1, _SAME_ROWS) for each in flat))
    relative = difference_limits(own, own.at(baseline), _correlation(rates, in_a, in_b, baseline), bound=2)
    relative.low[baseline] = relative.high[baseline] = 0
    values = np.array(numbers(moments), object).reshape(-1, _SAME_ROWS)

    def of_groups(values: Array, limits: Limits) -> list[RateChanges]:
        found = estimates(values.ravel().tolist(), limits, note("baseline_undefined"))
        for group, rate in np.argwhere(np.isnan(moments.value)).tolist():
            lacking = in_a[rate] if np.isnan(levels[group, in_a[rate]]) else in_b[rate]
            found[group * _SAME_ROWS + rate] = rates.estimates[group][lacking]
        return [RateChanges(*found[start : start + _SAME_ROWS]) for start in range(0, len(found), _SAME_ROWS)]

    return of_groups(values, own), of_groups(values - values[baseline], relative)


def _correlation(rates: ByGroup, in_a: list[int], in_b: list[int], baseline: int) -> Floats | float:
    """[group, rate]: of each group's change with the baseline's, where it is negative."""
    if not rates.across:
        return 0.0
    columns = []
    for a, b in zip(in_a, in_b, strict=True):
        covariance = rates.across[a, a] + rates.across[b, b] - rates.across[a, b] - rates.across[a, b].T
        scale = np.sqrt(covariance.diagonal() * covariance[baseline, baseline])
        columns.append(np.where(scale > 0, covariance[:, baseline] / scale, 0).clip(-1, 0))
    return np.stack(columns, axis=1)
