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


def t_limits(estimate: Floats, variance: Floats, df: Floats, tail: float, growth: Floats | float = 0.0) -> Limits:
    """With `growth`, the limit away from zero is a score limit for a variance that grows with the effect.

    The limit toward zero stays, so p does too.
    """
    t = deviate(tail, df)
    shift = t * t * growth * variance * estimate / (estimate**2 + variance) / 2
    down, up = (each + np.sqrt(t * t * variance + each**2) for each in (np.maximum(-shift, 0), np.maximum(shift, 0)))
    return Limits(estimate, estimate - down, estimate + up)


def sparse_growth(differing: Floats) -> Floats:
    """Where a minority of items differ, a few clusters hold the effect, and a sample short of those looks too sure."""
    return 2 * np.maximum(1 - 2 * differing, 0)


def one_way_growth(lead: Floats, disagreements: Floats) -> Floats:
    """The same for F1, whose pad suffices until over three in four disagreements go one way."""
    growth: Floats = np.maximum(2 * np.abs(lead) / np.maximum(disagreements, 1) - 1, 0)
    return growth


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
