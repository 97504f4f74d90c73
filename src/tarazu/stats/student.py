"""Student's t for an estimate whose variance carries a pad against what a small sample can miss."""

import numpy as np

from tarazu.stats import Floats
from tarazu.stats.rates import Limits
from tarazu.stats.tails import deviate, log_t_cdf

# The hardest case is a few disagreements that all go one way. Their count is Poisson: 1.7 keeps 94% at any mean.
_ITEMS_UNSEEN = 1.7


def padded_variance(variance: Floats, largest: Floats, n: Floats) -> Floats:
    """The variance of a mean, with two more deviations as large as the largest seen. NaN where there is none."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where((largest > 0) & (n > 1), variance + 2 * largest**2 / (n * (n - 1)), np.nan)


def t_limits(estimate: Floats, variance: Floats, df: Floats, tail: float) -> Limits:
    reach = deviate(tail, df) * np.sqrt(variance)
    return Limits(estimate, estimate - reach, estimate + reach)


def t_log_tail(estimate: Floats, variance: Floats, df: Floats) -> Floats:
    """The logarithm of the one-sided p for "above zero". Without a variance there is no evidence: p is 1."""
    known = variance > 0
    t = estimate / np.sqrt(np.where(known, variance, 1))
    return np.where(known, log_t_cdf(-t, np.where(known, df, 1)), 0.0)


def class_pad(weights: Floats, denominators: Floats, is_f1: bool, design_effect: float) -> float:
    """What the jackknife cannot see in a mean of class ratios: about two more items' worth of change in each class.

    Clustered items go unseen together, so the pad grows with the design effect. F1's is a fixed step of 2.
    """
    if not weights.sum():
        return np.nan
    step = (2 if is_f1 else _ITEMS_UNSEEN * np.sqrt(design_effect)) / (denominators + 1)
    return float(((weights / weights.sum() * step) ** 2).sum())
