"""Measures that rest on a score for each item."""

import math
from fractions import Fraction

import numpy as np

from tarazu.common.reads import Reads
from tarazu.measures.base import (
    COUNTED,
    ITEMS,
    UNBOUNDED,
    UNSEEN,
    Array,
    Item,
    Measure,
    MetricUnit,
    Sums,
    Terms,
    Unseen,
    ratio,
)

SCORE = "score"


class Mean(Measure):
    """A measure with a term called SCORE. Unless it says otherwise, its value is the mean of that term."""

    method = "bounded"
    unit: MetricUnit = "number"
    scores: tuple[float, float] = UNBOUNDED  # what an item's score can be

    @property
    def is_unbiased(self) -> bool:
        return type(self).value is Mean.value

    @property
    def is_linear(self) -> bool:
        return type(self).value is Mean.value and getattr(self, "counts_same_items", True)

    def value(self, sums: Sums) -> Array:
        return ratio(sums[SCORE], counted(sums))

    def score_range(self, least: float, most: float) -> tuple[float, float]:
        """The range to allow for, given the extremes that stand in for an open end."""
        low, high = self.scores
        return low if math.isfinite(low) else least, high if math.isfinite(high) else most

    def unseen(self, sums: Sums, weight: Array, scores: tuple[float, float]) -> Unseen:
        """The further items are ordinary ones but for their scores, which lie at an end of the range."""
        added = UNSEEN * weight
        growth = 1 + ratio(added, counted(sums))
        grown = {name: each * growth for name, each in sums.items()}
        value = self.value(sums)
        ends = [self.value(grown | {SCORE: sums[SCORE] + added * end}) for end in scores]
        return Unseen(value - np.minimum(*ends), np.maximum(*ends) - value)


def counted(sums: Sums) -> Array:
    return sums[COUNTED] if COUNTED in sums else sums[ITEMS]


class Share(Mean):
    """A mean of scores that are 0 or 1, which earns it the exact methods. An item that is not counted scores 0."""

    method = "exact"
    unit = "share"
    scores = (0, 1)
    is_fraction = True
    counts_same_items = True  # for every model, as McNemar's test needs

    def fractions(self, sums: Sums) -> Array:
        hits, items = (each.astype(np.int64).ravel().tolist() for each in (sums[SCORE], counted(sums)))
        shares = [Fraction(top, bottom) if bottom else math.nan for top, bottom in zip(hits, items, strict=True)]
        return np.array(shares, object).reshape(sums[SCORE].shape)


class MeanScore(Mean):
    name = "mean"
    reads = Reads.SCORES

    def __init__(self, scores: tuple[float, float] = UNBOUNDED) -> None:
        self.range = self.scores = scores

    def terms(self, item: Item) -> Terms:
        return {SCORE: item.output}


class MarkedShare(Share):
    """Scores that turned out to be right or wrong. It goes by the name that suits the question."""

    reads = Reads.SCORES

    def __init__(self, name: str) -> None:
        self.name = name

    def terms(self, item: Item) -> Terms:
        return {SCORE: item.output == 1}


class Accuracy(Share):
    name = "accuracy"
    reads = Reads.LABELS
    takes_label_sets = True

    def terms(self, item: Item) -> Terms:
        return {SCORE: item.output == item.truth}
