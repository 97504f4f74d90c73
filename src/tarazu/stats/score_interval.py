"""One interval for any smooth estimate. It is a score interval, as Wilson's (1927) is for a rate.

A sample that is short of some rare items looks both different and surer than it is. So a value at a distance Δ from
the estimate is judged by the variance that it would bring:

    the larger of  variance + skew·Δ  and  unseen_allowance·Δ.

The first is the variance if the items that were seen came in other proportions. The second is the least variance if
the distance were due to items that were not seen at all, each of which moves the estimate by the allowance. It is
not estimated, so it is read off the normal curve, and the first off Student's. Without a skew or an allowance, this is
Student's t interval.
"""

from typing import NamedTuple

import numpy as np

from tarazu.stats import Bools, Floats
from tarazu.stats.rates import Limits
from tarazu.stats.tails import deviate


class Spread(NamedTuple):
    variance: Floats
    skew: Floats  # Σz³/Σz²: the variance grows upward where this is positive, and downward where it is negative
    unseen_down: Floats
    unseen_up: Floats
    df: Floats
    bias: Floats = np.zeros(())  # its size, which is added on both sides

    @property
    def is_known(self) -> Bools:
        return self.variance + self.unseen_down + self.unseen_up > 0

    def toward(self, upward: bool) -> tuple[Floats, Floats]:
        """The growth and the step on one side. Skew is used only where it widens."""
        if upward:
            return np.maximum(self.skew, 0), self.unseen_up
        return np.maximum(-self.skew, 0), self.unseen_down


def half_width(spread: Spread, tail: Floats | float, upward: bool) -> Floats:
    """The distance Δ at which Δ² = t² × the variance there. NaN where nothing is known of the variance."""
    t_squared, (skew, unseen_allowance) = deviate(tail, spread.df) ** 2, spread.toward(upward)
    half = t_squared * skew / 2
    distance = np.maximum(
        half + np.sqrt(half * half + t_squared * spread.variance), deviate(tail) ** 2 * unseen_allowance
    )
    return np.where(spread.is_known, distance + spread.bias, np.nan)


def limits(estimate: Floats, spread: Spread, tail: Floats | float) -> Limits:
    low, high = estimate - half_width(spread, tail, upward=False), estimate + half_width(spread, tail, upward=True)
    return Limits(np.broadcast_to(estimate, low.shape), low, high)
