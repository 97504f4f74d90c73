"""Agreement between ordered ratings."""

import numpy as np

from tarazu.common.reads import Reads
from tarazu.measures.base import ITEMS, UNSEEN, Array, Item, Sums, Terms, Unseen, ratio
from tarazu.measures.means import SCORE, Mean

_ROUNDING = 1e-12  # of a spread, beside the squares that it is taken from


class QuadraticKappa(Mean):
    """Cohen (1968): 1 − the squared error ÷ what it would be if the same ratings were paired at random.

    Distances come from the ratings themselves, so they are the same in a slice that lacks a step of the scale.
    """

    name = "quadratic-kappa"
    reads = Reads.NUMBERS
    range = (-1, 1)
    scores = (-np.inf, 0)
    why_undefined = "one_class_only"

    def terms(self, item: Item) -> Terms:
        truth, output = item.truth, item.output
        return {SCORE: -((output - truth) ** 2), "truth": truth, "output": output, "squares": truth**2 + output**2}

    def value(self, sums: Sums) -> Array:
        by_chance = sums["squares"] - 2 * ratio(sums["truth"] * sums["output"], sums[ITEMS])
        has_spread = np.real(by_chance) > _ROUNDING * np.real(sums["squares"])
        return 1 + ratio(sums[SCORE], np.where(has_spread, by_chance, 0))

    def unseen(self, sums: Sums, weight: Array, scores: tuple[float, float]) -> Unseen:
        """However close the ratings so far, further ones can be no better than chance."""
        down, up = super().unseen(sums, weight, scores)
        share_of_items = ratio(UNSEEN * weight, sums[ITEMS] + UNSEEN * weight)
        return Unseen(np.maximum(down, share_of_items * self.value(sums)), up)
