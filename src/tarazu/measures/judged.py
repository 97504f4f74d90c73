"""A judge's scores, corrected by people's scores for a random subset of the items."""

import numpy as np

from tarazu.measures.base import COUNTED, ITEMS, Array, Item, Sums, Terms, ratio
from tarazu.measures.means import SCORE, MeanScore


class CorrectedMean(MeanScore):
    """The mean that people would give, by prediction-powered inference (Angelopoulos, Duchi and Zrnic 2023).

    It is their mean, plus a coefficient times the judge's mean on the other items less its mean on theirs.
    """

    why_undefined = "no_gold"
    is_unbiased = True  # with its coefficient held fixed

    def terms(self, item: Item) -> Terms:
        is_gold = ~np.isnan(item.gold)
        people, judge = np.where(is_gold, item.gold, 0.0), item.output
        return {
            COUNTED: is_gold,
            SCORE: people,
            "judge": judge,
            "judge_squared": judge * judge,
            "judge_on_gold": judge * is_gold,
            "judge_on_gold_squared": judge * judge * is_gold,
            "people_squared": people * people,
            "product": people * judge,
            "agreed": is_gold & (people == judge),
        }

    def value(self, sums: Sums) -> Array:
        # The coefficient is held fixed when slopes are taken, so it ignores the imaginary nudge.
        coefficient = _tuned({name: np.real(each) for name, each in sums.items()})
        return np.asarray(super().value(sums) + coefficient * _lead_elsewhere(sums))


def _lead_elsewhere(sums: Sums) -> Array:
    """The judge's mean on the items without people's scores, less its mean on the items with them."""
    on_gold = ratio(sums["judge_on_gold"], sums[COUNTED])
    others = sums[ITEMS] - sums[COUNTED]
    has_others = np.real(others) > 1e-9 * np.real(sums[ITEMS])
    return np.where(has_others, ratio(sums["judge"] - sums["judge_on_gold"], others) - on_gold, 0)


def _tuned(sums: Sums) -> Array:
    """The coefficient, from 0 to 1, that gives the least variance."""
    gold, items = sums[COUNTED], sums[ITEMS]
    covariance = ratio(sums["product"] - ratio(sums[SCORE] * sums["judge_on_gold"], gold), gold)
    variance = ratio(sums["judge_squared"] - ratio(sums["judge"] ** 2, items), items - 1)
    share_elsewhere = 1 - ratio(gold, items)
    return np.asarray(np.nan_to_num(ratio(covariance * share_elsewhere, variance)).clip(0, 1))


class SubsetShift(CorrectedMean):
    """How the judge's scores differ outside the gold subset. If the subset is random, that is chance alone."""

    def value(self, sums: Sums) -> Array:
        return _lead_elsewhere(sums)
