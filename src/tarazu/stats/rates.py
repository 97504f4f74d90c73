"""Intervals for one rate, and for the difference and the ratio of two."""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from tarazu.stats import Floats
from tarazu.stats.tails import shift_level


class Limits(NamedTuple):
    """Estimates with their confidence limits."""

    value: Floats
    low: Floats
    high: Floats

    def at(self, index: Any) -> "Limits":
        return Limits(*(each[index] for each in self))


def clopper_pearson(rate: Floats, size: Floats, tail: Floats | float, df: Floats) -> Limits:
    """Exact binomial limits on the counts (rate × size, size), which may be fractional."""
    return _beta_limits(rate, size, tail, df, inward=0)


def smooth_limits(rate: Floats, size: Floats, tail: Floats | float, df: Floats) -> Limits:
    """For a rate that does not move in whole items, and so needs less than the exact limits' allowance for that.

    Half an item inward would be Jeffreys' limits, which cover too seldom where the size is itself an estimate.
    """
    return _beta_limits(rate, size, tail, df, inward=0.25)


def _beta_limits(rate: Floats, size: Floats, tail: Floats | float, df: Floats, inward: float) -> Limits:
    level, shrink = shift_level(tail, df)
    hits, misses = rate * size / shrink, (1 - rate) * size / shrink
    low = np.where(rate == 0, 0.0, _lower_limit(hits + inward, misses - inward, level))
    high = np.where(rate == 1, 1.0, 1 - _lower_limit(misses + inward, hits - inward, level))
    return Limits(rate, np.minimum(low, rate), np.maximum(high, rate))


def _lower_limit(hits: Floats, misses: Floats, level: Floats) -> Floats:
    """SciPy gives NaN for some limits that are all but 0."""
    limit = special.betaincinv(hits, misses + 1, level)
    return np.where(np.isnan(limit) & (hits + misses > 0) & (level < 1e-20), 0.0, limit)


def difference_lower(first: Limits, second: Limits, correlation: Floats | float = 0.0) -> Floats:
    """The lower limit of first − second by MOVER (Zou and Donner 2008). The upper is minus that of the reverse."""
    a, b = first.value - first.low, second.high - second.value
    limit = first.value - second.value - np.sqrt(a * a + b * (b - 2 * correlation * a))
    return np.where(np.isinf(a + b), -np.inf, limit)  # an open end stays open


def ratio_lower(first: Limits, second: Limits, correlation: Floats | float = 0.0) -> Floats:
    """The lower limit of first ÷ second by MOVER-R (Donner and Zou 2012). The upper is 1 over that of the reverse."""
    product = first.value * second.value - correlation * (first.value - first.low) * (second.high - second.value)
    f = first.low * (2 * first.value - first.low)
    h = second.high * (2 * second.value - second.high)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where((f > 0) & ~np.isinf(h), f / (product + np.sqrt(np.maximum(product * product - f * h, 0))), 0.0)


def difference_limits(first: Limits, second: Limits, correlation: Floats | float = 0.0, bound: float = 1) -> Limits:
    return Limits(
        first.value - second.value,
        np.maximum(difference_lower(first, second, correlation), -bound),
        np.minimum(-difference_lower(second, first, correlation), bound),
    )
