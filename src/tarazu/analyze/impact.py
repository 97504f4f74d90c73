"""Adverse impact: each group's selection rate against the highest."""

import math
from fractions import Fraction

import numpy as np

from tarazu.analyze.estimates import estimate, p_value, undefined
from tarazu.analyze.gaps import Groups
from tarazu.analyze.rates import Rates
from tarazu.common.notes import note
from tarazu.results.audit import Impact
from tarazu.stats.gaps import simultaneous_tail
from tarazu.stats.impact import log_fisher, pooled_z
from tarazu.stats.rates import ratio_limits

_FOUR_FIFTHS = Fraction(4, 5)
_ROUNDING = 1e-11  # weighted rates are floats


def impacts(rates: Rates, model: int, included: Groups, independent: bool, alpha: float) -> list[Impact]:
    """The highest group was picked from the data, so intervals and adjusted p-values allow for every pair."""
    measure = rates.of(model).start
    groups = included[~np.isnan(rates.value[included, measure])]
    found = [
        Impact(undefined(rates.reason(group, measure) if np.isnan(rate) else note("set_aside")))
        for group, rate in enumerate(rates.value[:, measure])
    ]
    top = max(groups.tolist(), key=lambda group: (rates.value[group, measure], rates.rows[group, measure]), default=0)
    if len(groups) < 2 or not rates.value[top, measure]:
        reason = note("too_few_groups") if len(groups) < 2 else note("all_rates_zero", rate="selection_rate")
        return [Impact(undefined(reason)) if group in groups else each for group, each in enumerate(found)]

    tail = simultaneous_tail(alpha, len(groups))
    own, highest = (rates.limits((at, measure), tail) for at in (groups, np.array([top])))
    limits = ratio_limits(own, highest, rates.correlation(measure, groups, top))
    selected, sizes = (
        rates.cells(model)[:, :, 1].sum(axis=1).astype(int).tolist(),
        rates.rows[:, measure].astype(int).tolist(),
    )
    for group, low, high in zip(groups.tolist(), limits.low.tolist(), limits.high.tolist(), strict=True):
        ratio = rates.number(group, measure) / rates.number(top, measure)
        below = ratio < _FOUR_FIFTHS if isinstance(ratio, Fraction) else ratio < 0.8 - _ROUNDING
        table = selected[group], sizes[group], selected[top], sizes[top]
        shortfall = (
            None if rates.counts.weights else (table[1] * table[2] - table[0] * table[3]) / (table[1] + table[3])
        )
        z = p = adjusted = None
        if independent:
            log_p = log_fisher(*table)
            z, p, adjusted = (
                pooled_z(*table),
                p_value(log_p),
                p_value(min(0.0, log_p + math.log(math.comb(len(groups), 2)))),
            )
        found[group] = Impact(
            estimate(ratio, *((1, 1) if group == top else (low, high))), below, z, p, adjusted, shortfall
        )
    return found
