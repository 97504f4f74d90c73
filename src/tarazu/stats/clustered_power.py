"""Power where the variance is itself estimated, from few clusters or few items.

The estimate is taken to be normal, and its estimated variance to be χ², whose quantiles stand for all of its values.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from tarazu.stats import Bools, Floats, mcnemar, sign_flip
from tarazu.stats.tails import rejects

_QUANTILES = (np.arange(48) + 0.5) / 48
_HALVINGS = 26


def variance_ratios(df: float) -> Floats:
    """Equally likely values of an estimated variance, over the true one."""
    return np.asarray(special.chdtri(df, _QUANTILES) / df)


def chance_beyond(thresholds: Floats, difference: float, error: float, two_sided: bool) -> float:
    sides = (difference, -difference) if two_sided else (difference,)
    return float(sum(special.ndtr((side - thresholds) / error).mean() for side in sides))


def least_that(holds: Callable[[Floats], Bools], most: Floats) -> Floats:
    """By halving, the least values above zero from which on a condition holds. Infinite where `most` is not enough."""
    low, high = np.zeros_like(most), most
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        is_enough = holds(middle)
        low, high = np.where(is_enough, low, middle), np.where(is_enough, middle, high)
    return np.where(holds(high), high, np.inf)


class Clustered(NamedTuple):
    """Right/wrong rows in clusters."""

    rows: int
    disagreement: float
    design_effect: float
    df: float

    def power(self, difference: float, tail: float, two_sided: bool) -> float:
        of_a_row = max(self.disagreement - difference**2, 1e-12)
        variance, clusters = self.design_effect * of_a_row / self.rows, self.df + 1
        ratios, df = variance_ratios(self.df), np.full_like(_QUANTILES, self.df)
        size = self.rows / np.maximum(self.design_effect * ratios * clusters / self.df, 1)
        scatter = variance * ratios * self.df / clusters  # the clusters' parts of the lead: their sum of squares

        def is_found(lead: Floats) -> Bools:
            # A sample with a larger lead tends to have more disagreements.
            seen = self.disagreement + (lead - difference) * difference * (1 - self.disagreement) / of_a_row
            up, down = (size * (np.maximum(seen, lead) + sign * lead) / 2 for sign in (1, -1))
            even = lead**2 / clusters
            fourths = (even**2 + 6 * even * scatter + 3 * scatter**2 * self.df / (clusters + 1)) / clusters
            flipped = sign_flip.log_tail(lead, even + scatter, fourths)
            return rejects(np.maximum(mcnemar.log_tail(up, down, df, "exact"), flipped), tail)

        error = np.sqrt(variance)
        thresholds = least_that(is_found, np.full_like(size, min(1, difference + 8 * error)))
        return chance_beyond(thresholds, difference, error, two_sided)
