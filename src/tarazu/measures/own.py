"""For a measure of your own: derive from `Mean`, `Share` or `Measure`, and pass the class as `metric=`.

Its columns are NumPy arrays or Spark expressions, so use operators and NumPy's elementwise functions on them.
"""

from abc import abstractmethod
from typing import Any

import numpy as np

from tarazu.common.reads import Reads
from tarazu.measures import base, means
from tarazu.measures.base import ITEMS, UNBOUNDED, UNSEEN, Array, Column, Item, MetricUnit, Sums, Terms, Unseen, ratio

__all__ = ["ITEMS", "Item", "Mean", "Measure", "Reads", "Share", "ratio"]

_STEP = 1e-6  # of a sum


class Mean(means.Mean):
    """The mean of a score for each item. `range` is what that score can be."""

    range = UNBOUNDED
    takes_floats = True

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        cls.scores = cls.range

    @abstractmethod
    def score(self, item: Item) -> Column: ...

    def terms(self, item: Item) -> Terms:
        return {means.SCORE: self.score(item)}


class Share(means.Share):
    """The share of the items of which something is true. It gets the exact tests."""

    takes_floats = True

    @abstractmethod
    def holds(self, item: Item) -> Column: ...

    def terms(self, item: Item) -> Terms:
        return {means.SCORE: self.holds(item) != 0}


class Measure(base.Measure):
    """Any function of sums over the items: `terms` gives what is summed, and `value` the function."""

    range = UNBOUNDED
    takes_floats = True
    unit: MetricUnit = "number"

    def slopes(self, sums: Sums, weight: Array) -> Sums:
        """By central differences, since the complex step goes wrong, unseen, on a value with `abs` in it."""

        def slope(name: str) -> Array:
            step = _STEP * np.where(sums[name] == 0, weight, np.abs(sums[name]))
            up, down = (self.value({**sums, name: sums[name] + side * step}) for side in (1, -1))
            return np.asarray(np.nan_to_num((up - down) / (2 * step)))

        return {name: slope(name) for name in sums}

    def unseen(self, sums: Sums, weight: Array, scores: tuple[float, float]) -> Unseen:
        """The further items are ordinary ones but for one term, which is zero in them, or twice the usual."""
        added = ratio(UNSEEN * weight, sums[ITEMS])
        grown, value = {name: each * (1 + added) for name, each in sums.items()}, self.value(sums)
        ends = [
            self.value(grown | {name: each * (1 + times * added)})
            for name, each in sums.items()
            for times in (0, 2)
            if name != ITEMS
        ]
        return Unseen(value - np.fmin.reduce([value, *ends]), np.fmax.reduce([value, *ends]) - value)
