"""Groups compared within the strata of a control."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tarazu.analyze.audit import Measured
from tarazu.analyze.estimates import finite
from tarazu.analyze.groups import ByGroup, Key
from tarazu.analyze.one import Own
from tarazu.analyze.rates import series_of
from tarazu.common.notes import note
from tarazu.measures.base import Array, ratio
from tarazu.results.audit import GAP_RATES, ByGap, CommonOdds, Stratum
from tarazu.stats.common_odds import Tables, mantel_haenszel, strata_disagree

_SECOND_LOOK = 0.2  # of α, to establish an odds ratio: the controlled gap has had a look at the same rows


class Cells(NamedTuple):
    """Over [group, stratum, model]."""

    own: Own
    can_count: Array  # toward a controlled figure


def strata(keys: Sequence[Key], sizes: Array, cells: Cells, model: int, table: Measured) -> tuple[Stratum, ...]:
    """Rows without a stratum form one that is left out."""
    alpha = next(each.alpha for each in table.figures if each)
    estimates = cells.own.at(np.s_[:, :, model]).estimates(alpha)
    is_left_out = _are_left_out(keys, cells.can_count[..., [model]], table)
    return tuple(
        Stratum(key, int(sizes[place]), bool(is_left_out[place]), tuple(estimates[place :: len(keys)]))
        for place, key in enumerate(keys)
    )


def rows_left_out(
    keys: Sequence[Key], sizes: Array, of_rates: Array | None, of_scores: Array | None, model: int, table: Measured
) -> ByGap[int]:
    """A stratum with every group may still lack a rate, as where one group has no positives in it.

    `of_rates` and `of_scores` say over [group, stratum, series] whether a cell can count.
    """

    def rows(can_count: Array, series: list[int]) -> int:
        return int(sizes[_are_left_out(keys, can_count[..., series], table)].sum())

    series = [[series_of(rate, model) for rate in rates] for rates in GAP_RATES.values()]
    found = [int(sizes.sum()) if of_rates is None else rows(of_rates, each) for each in series]
    if of_scores is not None:
        found.append(rows(of_scores, [model]))
    return ByGap(*found)


def _are_left_out(keys: Sequence[Key], can_count: Array, table: Measured) -> Array:
    is_unnamed = np.array(["" in key for key in keys], bool)
    return np.asarray(is_unnamed | ~can_count[table.included].all(axis=(0, 2)))


def common_odds(
    table: Measured, standardised: ByGroup, cells: Own, model: int, searched: int, is_weighted: bool
) -> tuple[CommonOdds, ...]:
    """`cells` has the selection rates over [group, stratum]. Weighted rows count for their Kish's size.

    To establish a ratio, α is shared `searched` ways, and among the groups.
    """
    if table.baseline is None:
        return ()
    baseline, alpha, rate = table.baseline, standardised.alpha, cells.moments
    size = np.nan_to_num(rate.kish)
    selected = np.nan_to_num(rate.value) * size
    overall = standardised.own.at(np.s_[:, series_of("selection_rate", model)])
    effect, df = _design_effect(overall, is_weighted), overall.design.df
    strict_tail = _SECOND_LOOK * alpha / 2 / searched / max(len(set(table.included.tolist()) - {baseline}), 1)

    def against_baseline(group: int) -> CommonOdds:
        key, both = table.keys[group], (size[group] > 0) & (size[baseline] > 0)
        if not both.any():
            return CommonOdds(None, None, None, None, note("no_common_strata"), key)
        tables = Tables(*(each[side, both] for side in (group, baseline) for each in (selected, size - selected)))
        design_effect, least_df = float(max(effect[group], effect[baseline])), min(df[group], df[baseline])
        odds, low, high = mantel_haenszel(tables, alpha / 2, design_effect, least_df)
        if not np.isfinite(odds):
            return CommonOdds(None, None, None, None, note("no_odds"), key)
        disagree = strata_disagree(tables, alpha, design_effect)
        _, sure_low, sure_high = mantel_haenszel(tables, strict_tail, design_effect, least_df)
        established = group in table.included and (sure_low > 1 or sure_high < 1)
        return CommonOdds(odds, None, finite(low), finite(high), None, key, disagree, established)

    return tuple(against_baseline(group) for group in range(len(table.keys)) if group != baseline)


def _design_effect(standardised: Own, is_weighted: bool) -> Array:
    """How many times weights and clusters multiply the variance within strata."""
    moments = standardised.moments
    if moments.unexplained is None or (moments.clusters is None and not is_weighted):
        return np.ones_like(moments.value)
    return np.fmax(ratio(moments.kish, standardised.design.size * moments.unexplained), 1)
