"""The melded interval for a paired difference (Fay and Lumbard 2021).

The lower limit is a quantile of T(2W − 1), where T is a confidence variable for the share of items on which the
models disagree and W is one for B's share of those. It is positive exactly when the exact McNemar test rejects.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import special

from tarazu.stats import Bools, Floats
from tarazu.stats.roots import solve_rising

_POINT_MASS = 1e-12  # stands in for a beta shape of zero
_SMOOTH_COUNT = 30
_BLOCK = 4096


def melded_lower(b: Floats, c: Floats, n: Floats, tail: Floats, positive: Bools, mid_p: bool = False) -> Floats:
    """The lower limit of (b − c)/n. `positive` is where the one-sided test rejects, which picks T_L over T_U."""
    limits = np.empty_like(b)
    smooth = (np.minimum(np.minimum(b, c), n - b - c) >= _SMOOTH_COUNT) & (tail > 1e-4)
    for is_smooth in (True, False):
        chosen = np.flatnonzero(smooth == is_smooth)
        for start in range(0, len(chosen), _BLOCK):
            at = chosen[start : start + _BLOCK]
            rule = _gauss_hermite() if is_smooth else _trapezoid(int(-special.ndtri(tail[at].min())) + 5, mid_p)
            limits[at] = _quantile(b[at], c[at], n[at], tail[at], positive[at], mid_p, rule)
    return limits


@cache
def _gauss_hermite() -> tuple[Floats, Floats]:
    scores, weights = np.polynomial.hermite_e.hermegauss(8)
    return scores, weights / weights.sum()


@cache
def _trapezoid(half_width: int, fine: bool) -> tuple[Floats, Floats]:
    scores = np.linspace(-half_width, half_width, (64 if fine else 8) * half_width + 1)
    weights = np.exp(-(scores**2) / 2)
    return scores, weights / weights.sum()


def _moments(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    mean = a / (a + b)
    return mean, np.sqrt(mean * (1 - mean) / (a + b + 1))


def _beta_nodes(a: Floats, b: Floats, scores: Floats) -> Floats:
    """Beta quantiles at normal scores, each taken from its nearer end to keep its precision."""
    left = scores <= 0
    nearer = special.betaincinv(np.where(left, a, b), np.where(left, b, a), special.ndtr(-np.abs(scores)))
    nearer[np.isnan(nearer)] = 0  # SciPy gives NaN where a quantile underflows
    return np.where(left, nearer, 1 - nearer)


def _quantile(
    b: Floats, c: Floats, n: Floats, tail: Floats, positive: Bools, mid_p: bool, rule: tuple[Floats, Floats]
) -> Floats:
    # Arrays run over [table, component of W, node].
    m = b + c
    half = np.array([0.0, 1.0] if mid_p else [0.0])[:, None]
    t_a, t_b, w_a, w_b = (
        np.maximum(shape[:, None, None] + extra, _POINT_MASS)
        for shape, extra in ((m + ~positive, 0), (n - m + positive, 0), (b, half), (c + 1, -half))
    )
    (t_mean, t_sd), (w_mean, w_sd) = _moments(t_a, t_b), _moments(w_a, w_b)
    z = -special.ndtri(tail)
    lead = 2 * w_mean - 1
    spread = np.hypot(2 * w_sd * t_mean, lead * t_sd).mean(axis=(1, 2)) + _POINT_MASS
    guess = (lead * t_mean).mean(axis=(1, 2)) - z * spread

    # Summing over the factor that moves the product less leaves a smooth integrand.
    lead_at_limit = np.abs(lead) if mid_p else np.abs(guess)[:, None, None] / t_mean
    over_t = np.minimum(lead_at_limit, 1) * t_sd <= 2 * w_sd * t_mean
    scores, weights = rule
    nodes = _beta_nodes(np.where(over_t, t_a, w_a), np.where(over_t, t_b, w_b), scores)
    factor = np.where(over_t, nodes, 2 * nodes - 1)
    factor[factor == 0] = 1e-300
    flipped = factor < 0
    inner_a, inner_b = np.where(over_t, w_a, t_a), np.where(over_t, w_b, t_b)
    inner_a, inner_b = np.where(flipped, inner_b, inner_a), np.where(flipped, inner_a, inner_b)
    offset = np.where(over_t, 0.5, flipped)
    gain = np.where(over_t, 0.5, 1) / np.abs(factor)

    def excess(q: Floats, at: NDArray[np.intp]) -> Floats:
        bound = (offset[at] + gain[at] * q[:, None, None]).clip(0, 1)
        below = (special.betainc(inner_a[at], inner_b[at], bound) @ weights).sum(axis=1) / len(half)
        deviates: Floats = special.ndtri(below.clip(1e-300, 1 - 1e-16)) + z[at]
        return deviates

    low = positive.astype(float) - 1
    return solve_rising(excess, low, low + 1, guess, 1 / spread, np.maximum(spread * 1e-4, 1e-14))
