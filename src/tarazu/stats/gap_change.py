"""Limits for the change in a gap from model A to model B on the same rows.

The change is the max over ordered pairs (i, j) of the min over ordered pairs (r, s) of (Bᵢ − Bⱼ) − (Aᵣ − Aₛ).
Each contrast is bounded by MOVER, and the bounds go through the same max and min.
"""

import numpy as np
from numpy.typing import NDArray

from tarazu.stats import Floats
from tarazu.stats.mcnemar import paired_limits
from tarazu.stats.rates import clopper_pearson

Indices = NDArray[np.intp]


def gap_change_limits(tables: Floats, alpha: float) -> tuple[float, float]:
    """`tables[rate, group, a, b]` counts rows by each model's decision. Several rates form one family."""
    rates, groups = tables.shape[:2]
    tail = alpha / (2 * rates * groups * (groups - 1))
    neither, only_b, only_a, both = tables.reshape(-1, 4).T
    n = neither + only_b + only_a + both
    df = np.full_like(n, np.inf)
    a = clopper_pearson((only_a + both) / n, n, tail, df)
    b = clopper_pearson((only_b + both) / n, n, tail, df)
    minus = paired_limits(only_b, only_a, n, tail, df)
    plus = paired_limits(both, neither, n, tail, df)  # B + A − 1 is B minus A with its decisions inverted

    rate = np.repeat(np.arange(rates), groups)
    first, second = np.nonzero((rate[:, None] == rate) & ~np.eye(len(n), dtype=bool))
    squared = [np.array([each.value - each.low, each.high - each.value]) ** 2 for each in (a, b, minus, plus)]

    def bound(side: int) -> float:
        (a_to, a_from), (b_to, b_from), (minus_to, minus_from), (plus_to, plus_from) = (
            (each[side], each[1 - side]) for each in squared
        )

        def contrast(i: Indices, j: Indices, r: Indices, s: Indices) -> Floats:
            # A group that enters for both models enters once, as B − A or B + A.
            total = (
                np.where(i == r, minus_to[i], np.where(i == s, plus_to[i], b_to[i]))
                + np.where(j == s, minus_from[j], np.where(j == r, plus_from[j], b_from[j]))
                + np.where((r == i) | (r == j), 0, a_from[r])
                + np.where((s == i) | (s == j), 0, a_to[s])
            )
            limits: Floats = b.value[i] - b.value[j] - a.value[r] + a.value[s] + (2 * side - 1) * np.sqrt(total)
            return limits

        # A's widest pairs cap each row's minimum, so most rows need never be evaluated in full.
        widest = np.argsort(a.value[second] - a.value[first])[:16]
        caps = contrast(first[:, None], second[:, None], first[widest], second[widest]).min(axis=1)
        best = -1.0
        for pair in np.argsort(-caps):
            if caps[pair] <= best:
                break
            best = max(best, float(contrast(first[pair], second[pair], first, second).min()))
        return min(best, 1.0)

    return bound(0), bound(1)
