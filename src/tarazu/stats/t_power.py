"""Power of the t test together with the sign-flip test.

The estimate is taken to be normal, and its estimated variance to be χ², whose quantiles stand for all of its values.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from tarazu.stats.tails import deviate

_QUANTILES = (np.arange(48) + 0.5) / 48
_HALVINGS = 26
_MOST_COUNTED = 60  # units, past which the flip's p is all but continuous


def power_of(difference: float, error: float, grain: float, units: float, df: float, tail: float, sides: int) -> float:
    """`error` is the estimate's standard error, and `grain` the step in which it moves, which ties cost the flip."""
    swaps = 2.0 ** min(round(units), _MOST_COUNTED)
    attained = (math.ceil(tail * swaps) - 1) / swaps  # the flip's p is a whole number of swaps
    if not attained:
        return 0.0
    thresholds = grain + deviate(attained, df) * error * np.sqrt(special.chdtri(df, _QUANTILES) / df)
    return float(sum(special.ndtr((side - thresholds) / error).mean() for side in (difference, -difference)[:sides]))


def least_that(holds: Callable[[float], bool], most: float) -> float:
    """By halving, the least value above zero from which on a condition holds. Infinite if `most` is not enough."""
    low, high = 0.0, most
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high if holds(high) else math.inf
