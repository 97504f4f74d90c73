"""The sign-flip test (Fisher 1935): of all the ways to swap two models on some units, how many are as extreme?

A unit is an item or a cluster. Its contribution is what it adds to the difference, and a swap changes its sign.
"""

import math

import numpy as np
from numpy.typing import NDArray

from tarazu.stats import Floats

_GRID = 1 << 15  # steps, in all the contributions together, where they must be rounded
_LONGEST_LATTICE = 1 << 17  # and where they need not be
_GRIDS_TRIED = 1 + np.arange(48) * math.pi % 1 / 4  # irregular, so that no size rounds alike on all
_ROUNDING = 1e-5  # of a step


def log_tail(contributions: Floats) -> float:
    """The logarithm of the share of the sums Σ±x that are at least Σx. There may be up to 1,023 contributions."""
    if not len(contributions):
        return 0.0
    steps, drift = _in_whole_steps(contributions)
    against = max(int(drift / 2) - int(steps[steps < 0].sum()), 0)
    sizes = np.sort(np.abs(steps[steps != 0]))
    return math.log(_subsets_up_to(sizes, against)) - len(sizes) * math.log(2)


def log_tail_bound(contributions: Floats) -> float:
    """No less than that tail, by Hoeffding's (1963) inequality, and far quicker."""
    if (total := contributions.sum()) <= 0:
        return 0.0
    return -0.5 / float(np.square(contributions / total).sum())


def fewest_units(tail: float) -> int:
    """With fewer units, even the most extreme result is not as rare as `tail`."""
    return math.floor(-math.log2(tail) + 1e-9) + 1


def _subsets_up_to(sizes: NDArray[np.int64], most: int) -> float:
    """How many subsets of the ascending sizes add up to `most` or less."""
    by_sum, reached = np.zeros(most + 1), 0
    by_sum[0] = 1
    for size in sizes[sizes <= most].tolist():
        reached = min(reached + size, most)
        by_sum[size : reached + 1] += by_sum[: reached + 1 - size]
    return float(by_sum.sum())


def _in_whole_steps(contributions: Floats) -> tuple[NDArray[np.int64], float]:
    """The contributions as integers, and how far rounding has raised their sum, beside its standard deviation.

    Ratings and counts keep their ties. Others take, of some fine grids, the one on which the sum drifts least.
    """
    shares = contributions / np.abs(contributions).sum()
    step = _common_step(np.abs(shares))
    rounded = np.round(np.outer(1 / step if step else _GRID * _GRIDS_TRIED, shares))
    drifts = rounded.sum(axis=1) - shares.sum() * np.sqrt(np.square(rounded).sum(axis=1) / np.square(shares).sum())
    best = np.argmin(np.abs(drifts).round(6))
    return rounded[best].astype(np.int64), float(drifts[best])


def _common_step(shares: Floats) -> float | None:
    """The greatest common divisor of shares that add up to 1, by Euclid's algorithm. None if it is too fine."""
    step = float(shares.min())
    while step * _LONGEST_LATTICE > 1:
        step = 1 / round(1 / step) if abs(1 / step - round(1 / step)) < 0.01 else step
        remainders = np.abs(shares - step * np.round(shares / step))
        if remainders.max() < _ROUNDING * step:
            return step
        step = float(remainders[remainders >= _ROUNDING * step].min())
    return None
