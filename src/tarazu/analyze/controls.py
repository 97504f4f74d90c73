"""Groups compared within the strata of a control."""

from collections.abc import Sequence

import numpy as np

from tarazu.analyze.audit import Measured
from tarazu.analyze.estimates import finite
from tarazu.analyze.gaps import ByGroup, Key
from tarazu.analyze.one import Own
from tarazu.analyze.rates import series_of
from tarazu.common.notes import note
from tarazu.measures.base import Array
from tarazu.results.audit import CommonOdds, Stratum
from tarazu.stats.common_odds import Tables, mantel_haenszel, strata_disagree


def strata(keys: Sequence[Key], sizes: Array, cells: Own, table: Measured) -> tuple[Stratum, ...]:
    """`cells` has one model's estimates over [group, stratum]. Rows without a stratum form one that is left out."""
    alpha = next(each.alpha for each in table.figures if each)
    estimates, is_lacking = cells.estimates(alpha), np.isnan(cells.moments.value[table.included].sum(axis=0))
    return tuple(
        Stratum(key, int(sizes[place]), bool(is_lacking[place]) or "" in key, tuple(estimates[place :: len(keys)]))
        for place, key in enumerate(keys)
    )


def common_odds(table: Measured, standardised: ByGroup, cells: Own, model: int) -> tuple[CommonOdds, ...]:
    """`cells` has the selection rates over [group, stratum]. Weighted rows count for their Kish's size."""
    if table.baseline is None:
        return ()
    baseline, alpha, rate = table.baseline, standardised.alpha, cells.moments
    size = np.nan_to_num(rate.kish)
    selected = np.nan_to_num(rate.value) * size
    overall = standardised.own.at(np.s_[:, series_of("selection_rate", model)])
    effect, df = np.nan_to_num(overall.moments.kish / overall.design.size, nan=1), overall.design.df

    def against_baseline(group: int) -> CommonOdds:
        key, both = table.keys[group], (size[group] > 0) & (size[baseline] > 0)
        if not both.any():
            return CommonOdds(None, None, None, None, note("no_common_strata"), key)
        tables = Tables(*(each[side, both] for side in (group, baseline) for each in (selected, size - selected)))
        design_effect = float(max(effect[group], effect[baseline]))
        ratio, low, high = mantel_haenszel(tables, alpha / 2, design_effect, min(df[group], df[baseline]))
        if not np.isfinite(ratio):
            return CommonOdds(None, None, None, None, note("no_odds"), key)
        disagree = strata_disagree(tables, alpha, design_effect)
        return CommonOdds(ratio, None, finite(low), finite(high), None, key, disagree)

    return tuple(against_baseline(group) for group in range(len(table.keys)) if group != baseline)
