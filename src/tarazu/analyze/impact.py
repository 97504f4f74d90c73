"""Adverse impact: each group's selection rate against that of a named baseline, or else against the highest."""

import math
from fractions import Fraction

import numpy as np

from tarazu.analyze.audit import Measured
from tarazu.analyze.estimates import estimate, is_defined, p_value, undefined
from tarazu.analyze.groups import ByGroup
from tarazu.analyze.rates import series_of
from tarazu.common.notes import Note, note
from tarazu.results.audit import Impact
from tarazu.stats.impact import log_fisher, pooled_z

_FOUR_FIFTHS = Fraction(4, 5)
_ROUNDING = 1e-11  # weighted rates are floats


def impacts(table: Measured, rates: ByGroup, model: int, are_independent: bool) -> list[Impact]:
    """Intervals and adjusted p-values allow for every comparison made, and for every pair if the data chose the top."""
    series = series_of("selection_rate", model)
    values = [row[series] for row in rates.values]
    groups = [group for group in table.included.tolist() if is_defined(values[group])]
    found = [
        Impact(undefined(note("set_aside") if is_defined(value) else rates.reason(group, series)))
        for group, value in enumerate(values)
    ]
    top = max(groups, key=lambda group: (values[group], table.sizes[group]), default=0)
    comparisons = math.comb(len(groups), 2)
    if table.is_baseline_named and table.baseline is not None:
        top, comparisons = table.baseline, len(set(groups) - {table.baseline})
    if reason := _why_not(comparisons, values[top] if values else 0, table.is_baseline_named):
        return [Impact(undefined(reason)) if group in groups else each for group, each in enumerate(found)]

    limits = rates.against([series], top, np.array(rates.alpha / 2 / comparisons))
    (lows,), (highs,) = limits.least_ratio.tolist(), limits.most_ratio.tolist()
    selected = table.counts[model][:, :, 1].sum(axis=1).tolist()
    for group in groups:
        ratio = values[group] / values[top]
        low, high = (1, 1) if group == top else (lows[group], highs[group])
        below = ratio < _FOUR_FIFTHS if isinstance(ratio, Fraction) else ratio < 0.8 - _ROUNDING
        counts = selected[group], int(table.sizes[group]), selected[top], int(table.sizes[top])
        shortfall = _shortfall(*counts) if isinstance(ratio, Fraction) else None
        z = p = adjusted = None
        if are_independent:
            log_p = log_fisher(*counts)
            z, p, adjusted = pooled_z(*counts), p_value(log_p), p_value(min(0.0, log_p + math.log(comparisons)))
        found[group] = Impact(estimate(ratio, low, high), below, z, p, adjusted, shortfall)
    return found


def _why_not(comparisons: int, top_rate: float | Fraction, is_named: bool) -> Note | None:
    if not comparisons:
        return note("too_few_groups")
    if not is_defined(top_rate):
        return note("baseline_undefined")
    if not top_rate:
        return note("zero_baseline") if is_named else note("all_rates_zero", rate="selection_rate")
    return None


def _shortfall(selected: int, n: int, top_selected: int, top_n: int) -> float:
    """How many more would be selected at the two groups' pooled rate."""
    return (n * top_selected - selected * top_n) / (n + top_n)
