"""One interval for any smooth estimate. It is a score interval, as Wilson's (1927) is for a rate.

A sample that is short of some rare items looks both different and surer than it is. So a value at a distance Δ from
the estimate is judged by the variance that it would bring:

    the larger of  variance + growth·Δ  and  step·Δ.

The first is the variance if the items that were seen came in other proportions. The second is the least variance if
the distance were due to items that were not seen at all, each of which moves the estimate by a step. It is
not estimated, so it is read off the normal curve, and the first off Student's. Without a growth or a step, this is
Student's t interval.
"""

from typing import NamedTuple

import numpy as np

from tarazu.stats import Bools, Floats
from tarazu.stats.rates import Limits
from tarazu.stats.tails import deviate


class Spread(NamedTuple):
    variance: Floats
    growth: Floats  # Σz³/Σz²: the variance grows upward where this is positive, and downward where it is negative
    step_down: Floats
    step_up: Floats
    df: Floats
    bias: Floats = np.zeros(())  # its size, which is added on both sides

    @property
    def is_known(self) -> Bools:
        return self.variance + self.step_down + self.step_up > 0

    def toward(self, upward: bool) -> tuple[Floats, Floats]:
        """The growth and the step on one side. Skew is used only where it widens."""
        if upward:
            return np.maximum(self.growth, 0), self.step_up
        return np.maximum(-self.growth, 0), self.step_down


def reach(spread: Spread, tail: Floats | float, upward: bool) -> Floats:
    """The distance Δ at which Δ² = t² × the variance there. NaN where nothing is known of the variance."""
    t_squared, (growth, step) = deviate(tail, spread.df) ** 2, spread.toward(upward)
    half = t_squared * growth / 2
    distance = np.maximum(half + np.sqrt(half * half + t_squared * spread.variance), deviate(tail) ** 2 * step)
    return np.where(spread.is_known, distance + spread.bias, np.nan)


def limits(estimate: Floats, spread: Spread, tail: Floats | float) -> Limits:
    low, high = estimate - reach(spread, tail, upward=False), estimate + reach(spread, tail, upward=True)
    return Limits(np.broadcast_to(estimate, low.shape), low, high)
