"""Tests and intervals for paired right/wrong outcomes: b items where only B is right, c where only A is, of n."""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray
from scipy import special

from tarazu.stats import Floats
from tarazu.stats.melded import melded_lower
from tarazu.stats.rates import Limits, clopper_pearson
from tarazu.stats.roots import solve_rising
from tarazu.stats.tails import log_beta_cdf, rejects, shift_level, shift_log_tail

LARGEST_EXACT = 1000


def binomial_terms(m: int, last: int) -> list[int]:
    """C(m, 0) … C(m, last)."""
    terms = [1]
    for i in range(last):
        terms.append(terms[-1] * (m - i) // (i + 1))
    return terms


def exact_tail(b: int, c: int, mid_p: bool = False) -> Fraction:
    """The chance that b or more of b + c fair coins fall B's way."""
    terms = binomial_terms(b + c, c)
    return Fraction(2 * sum(terms) - mid_p * terms[-1], 2 ** (b + c + 1))


def log_tail(b: Floats, c: Floats, df: Floats, method: str) -> Floats:
    """The logarithm of the one-sided p for "B is better"."""
    if method == "score":
        logs = np.where(b + c > 0, special.log_ndtr((c - b) / np.sqrt(np.maximum(b + c, 1e-300))), 0.0)
    else:
        logs = np.where(b > 0, log_beta_cdf(np.where(b > 0, b, 1), c + 1, 0.5), 0.0)
        if method == "mid-p":
            beyond = np.where(c > 0, log_beta_cdf(b + 1, np.where(c > 0, c, 1), 0.5), -np.inf)
            logs = np.logaddexp(logs, beyond) - np.log(2)
    return shift_log_tail(logs, df)


def paired_limits(b: Floats, c: Floats, n: Floats, tail: float, df: Floats, method: str = "exact") -> Limits:
    """Limits of (b − c)/n that exclude zero exactly where the one-sided test at `tail` rejects."""
    difference, count = (b - c) / n, len(b)
    # The upper limit is minus the lower limit of the table with the models swapped.
    b, c, n, df = (np.concatenate(halves) for halves in ((b, c), (c, b), (n, n), (df, df)))
    positive = rejects(log_tail(b, c, df, method), tail)
    level, shrink = shift_level(tail, df)
    b, c, n = b / shrink, c / shrink, n / shrink
    if method == "score":
        lower = _tango_lower(b, c, n, -special.ndtri(level))
    else:
        lower = melded_lower(b, c, n, level, positive, method == "mid-p")
    lower = np.where(positive, np.maximum(lower, 1e-300), np.minimum(lower, 0))
    lower[lower < 1e-9 - 1] = -1
    return Limits(difference, lower[:count], 0 - lower[count:])


def _tango_lower(b: Floats, c: Floats, n: Floats, z: Floats) -> Floats:
    """Tango's score limit (1998)."""

    def excess(delta: Floats, at: NDArray[np.intp]) -> Floats:
        linear = (2 * n[at] - b[at] + c[at]) * delta - b[at] - c[at]
        root = np.sqrt(np.maximum(linear**2 + 8 * n[at] * c[at] * delta * (1 - delta), 0))
        variance = (root - linear) / 2 + n[at] * delta * (1 - delta)
        scores: Floats = z[at] - (b[at] - c[at] - n[at] * delta) / np.sqrt(np.maximum(variance, 1e-300))
        return scores

    spread = np.sqrt(b + c + 1) / n
    estimate = (b - c) / n
    return solve_rising(excess, np.full_like(b, -1), estimate, estimate - z * spread, 1 / spread, spread * 1e-8)


def odds_ratio_limits(b: Floats, c: Floats, tail: float, df: Floats) -> Limits:
    """The exact conditional interval of b/c: Clopper–Pearson on B's share of the disagreements, as odds."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return Limits(*(share / (1 - share) for share in clopper_pearson(b / (b + c), b + c, tail, df)))


def cochran_q(totals: Floats, disagreements: Floats) -> float:
    """Cochran's Q from each model's total and each pair's count of disagreements."""
    models, spread = len(totals), float(disagreements.sum())
    return models * (models - 1) * float(((totals - totals.mean()) ** 2).sum()) / spread if spread else 0.0
