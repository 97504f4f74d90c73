"""Tail probabilities in logarithms, and the level shift that allows for few clusters."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from tarazu.stats import Bools, Floats

_UNDERFLOW = 1e-280
_LARGEST_DEVIATE = 25.0


def log_beta_cdf(a: Floats, b: Floats, x: Floats | float) -> Floats:
    """log I_x(a, b), finite however small the probability is."""
    plain = np.asarray(special.betainc(a, b, x))
    far = plain < _UNDERFLOW
    logs: Floats = np.log(np.maximum(plain, _UNDERFLOW))
    if far.any():
        logs[far] = _log_far_beta_tail(*(np.broadcast_to(each, far.shape)[far] for each in (a, b, x)))
    return logs


def _log_far_beta_tail(a: Floats, b: Floats, x: Floats) -> Floats:
    """The continued fraction of DLMF 8.17.22, which needs few terms this far out."""
    fraction = np.ones_like(a)
    for m in range(30, 0, -1):
        fraction = 1 + m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)) / fraction
        fraction = 1 - (a + m - 1) * (a + b + m - 1) * x / ((a + 2 * m - 2) * (a + 2 * m - 1)) / fraction
    logs: Floats = special.xlogy(a, x) + b * np.log1p(-x) - special.betaln(a, b) - np.log(a * fraction)
    return logs


def log_t_cdf(t: Floats, df: Floats) -> Floats:
    """log P(T ≤ t) for Student's t, which is the normal distribution where df is infinite."""
    is_normal = np.isinf(df)
    df = np.where(is_normal, 1, df) + np.zeros_like(t)
    beyond = log_beta_cdf(df / 2, np.full_like(t, 0.5), df / (df + t * t)) - np.log(2)
    return np.where(is_normal, special.log_ndtr(t), np.where(t < 0, beyond, np.log1p(-np.exp(beyond))))


def log_chi2_sf(statistic: float, df: int) -> float:
    """log P(χ² ≥ statistic); past underflow, by the continued fraction of DLMF 8.9.2."""
    plain = float(special.chdtrc(df, statistic))
    if plain > _UNDERFLOW:
        return float(np.log(plain))
    a, x = df / 2, statistic / 2
    fraction = x
    for m in range(60, 0, -1):
        fraction = x + (m - a) / (1 + m / fraction)
    return float(a * np.log(x) - x - special.gammaln(a) - np.log(fraction))


def shift_log_tail(log_tail: Floats, df: Floats) -> Floats:
    """Read a tail's normal deviate off the t distribution. An infinite df leaves the tail as it is."""
    shifted = np.isfinite(df) & (log_tail < 0)
    if not shifted.any():
        return log_tail
    moved = log_tail.copy()
    moved[shifted] = log_t_cdf(special.ndtri_exp(log_tail[shifted]), df[shifted])
    return moved


def deviate(tail: ArrayLike, df: ArrayLike = np.inf) -> Floats:
    """How many standard errors cut off `tail`."""
    return -np.asarray(special.stdtrit(np.asarray(df, float), np.asarray(tail, float)))


def shift_level(tail: Floats | float, df: Floats) -> tuple[Floats, Any]:
    """The tail at which to take an exact limit, and a factor by which to divide the counts first.

    The factor is 1 unless the shifted tail would underflow. That far out, the logarithm of a binomial tail is
    proportional to the counts, so dividing the counts moves the limit as shrinking the tail would.
    """
    if not np.isfinite(df).any():
        return tail + np.zeros_like(df), 1.0
    z = deviate(tail, df)
    return special.ndtr(-np.minimum(z, _LARGEST_DEVIATE)), np.maximum(1, z / _LARGEST_DEVIATE) ** 2


def rejects(log_p: Floats, alpha: float) -> Bools:
    """p < alpha, where rounding must not let a p that equals alpha through."""
    below: Bools = log_p < np.log(alpha) - 1e-12
    return below
