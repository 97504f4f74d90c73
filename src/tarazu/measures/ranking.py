"""How well scores put the positives above the negatives.

A column of RANKS gives, for each item, weighted sums of any values over the items of its slice: `below` and `above`
(over those with a lower or a higher score, and a share of those that tie, itself among them) and `total`; `count` is a
total without the weights. An item also moves the other items' places, so each term has a part that sums to zero and
carries that influence.
"""

import numpy as np

from tarazu.common.reads import Reads
from tarazu.measures.base import ITEMS, UNSEEN, Array, Column, Item, Measure, Sums, Terms, Unseen, ratio

_TINY = 1e-300


class OfRanks(Measure):
    reads = Reads.RANKS
    unit = "number"
    is_linear = True

    def value(self, sums: Sums) -> Array:
        return ratio(sums["credit"], sums["positives"])

    def unseen(self, sums: Sums, weight: Array, scores: tuple[float, float]) -> Unseen:
        """Further items of the rarer class, all at the bottom or all at the top."""
        rarer = np.minimum(sums["positives"], sums[ITEMS] - sums["positives"])
        share = ratio(UNSEEN * weight, rarer + UNSEEN * weight)
        value = self.value(sums)
        return Unseen(share * value, share * (1 - value))


def _over(top: Column, bottom: Column) -> Column:
    """A ratio of columns, where an empty bottom has an empty top."""
    return top / np.maximum(bottom, _TINY)


class AreaUnderCurve(OfRanks):
    """The chance that a positive outscores a negative, ties counting half, from the placements of DeLong, DeLong and
    Clarke-Pearson (1988)."""

    name = "auc"
    why_undefined = "one_class_only"
    is_unbiased = True

    def terms(self, item: Item) -> Terms:
        ranks, positive, negative = item.output, item.truth, 1 - item.truth
        positives, negatives = ranks.total(positive), ranks.total(negative)
        negatives_beaten = _over(ranks.below(negative, ties=0.5), negatives)
        positives_ahead = _over(ranks.above(positive, ties=0.5), positives)
        area = _over(ranks.total(positive * negatives_beaten), positives)
        of_positive = (negatives_beaten - area) * _unbiasing(ranks.count(positive))
        of_negative = (positives_ahead - area) * (_unbiasing(ranks.count(negative)) * positives)
        # These add up to the positives. They give most of the area to the rarer class, whose swaps move it most.
        mass = _over(np.where(positive == 1, negatives, _over(positives * positives, negatives)), positives + negatives)
        credit = area * mass + np.where(positive == 1, of_positive, _over(of_negative, negatives))
        return {"credit": credit, "positives": mass}


def _unbiasing(count: Column) -> Column:
    """DeLong's variance divides by one less than each class's count."""
    return np.sqrt(count / np.maximum(count - 1, 1))


class AveragePrecision(OfRanks):
    """The mean, over the positives, of the precision among the items that score at least as high."""

    name = "average-precision"
    why_undefined = "no_positives"

    def terms(self, item: Item) -> Terms:
        ranks, positive = item.output, item.truth
        anything = item.truth * 0 + 1
        selected = ranks.above(anything, ties=1)
        precision = _over(ranks.above(positive, ties=1), selected)

        # An item is among those selected for every positive that scores no higher, and pulls its precision to 1 or 0.
        # As in the jackknife, it is set against the others: at the top of the list, they are few.
        one = _over(ranks.total(anything), ranks.count(anything))
        others = np.maximum(selected - one, one)

        def over_those(values: Column) -> Column:
            return ranks.below(_over(positive * values, others), ties=1)

        credit = positive * precision + positive * over_those(anything) - over_those(precision)
        return {"credit": credit, "positives": positive}
