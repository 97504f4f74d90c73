"""Limits for the largest difference, and the smallest ratio, among several groups' values.

Arrays run over [question, group], so that one call serves many measures or thresholds. A group that takes no part in
a question has NaN for its value.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tarazu.stats import Floats
from tarazu.stats.rates import difference_lower, ratio_lower
from tarazu.stats.two_groups import PairLimits, least


class Pairwise(NamedTuple):
    """Limits over [question, first group, second group], and minus infinity where there is no such pair."""

    simultaneous_low: Floats  # of first − second, for all pairs at once
    high: Floats  # of second − first

    def gap(self) -> tuple[Floats, Floats]:
        """A gap is at least any pair's difference, so its lower limit must hold for all pairs at once.

        Its upper limit needs to hold only for the pair that is truly furthest apart.
        """
        return np.maximum(self.simultaneous_low.max(axis=(-2, -1)), 0), self.high.max(axis=(-2, -1))

    def among(self, question: int, groups: NDArray[np.intp]) -> "Pairwise":
        return Pairwise(*(each[question][np.ix_(groups, groups)] for each in self))


def simultaneous_tail(alpha: Floats | float, groups: Floats | int) -> Floats:
    """The tail that holds over every ordered pair of groups at once."""
    return np.asarray(alpha / np.maximum(groups * (groups - 1), 2))


def lower_limits(ways: Sequence[PairLimits]) -> Floats:
    """Of first − second, for every pair."""
    return _of_pairs(difference_lower, ways, -np.inf)


def pairwise(single: Sequence[PairLimits], simultaneous: Sequence[PairLimits]) -> Pairwise:
    return Pairwise(lower_limits(simultaneous), -_of_pairs(difference_lower, single, np.inf))


def ratio_range(single: Sequence[PairLimits], simultaneous: Sequence[PairLimits]) -> tuple[Floats, Floats]:
    """The limits of lowest ÷ highest, which mirror those of a gap."""
    lowest, sure = (_of_pairs(ratio_lower, ways, 1) for ways in (single, simultaneous))
    return lowest.min(axis=(-2, -1)), 1 / sure.max(axis=(-2, -1))


def ratios_to_highest(simultaneous: Sequence[PairLimits]) -> tuple[Floats, Floats]:
    """The limits of first ÷ second. Their least over the second group are those of the first ÷ the highest."""
    low = _of_pairs(ratio_lower, simultaneous, 1)
    return low, 1 / low.swapaxes(-2, -1)


def _of_pairs(limit: Callable[..., Floats], ways: Sequence[PairLimits], if_no_pair: float) -> Floats:
    first, second = ways[0].first.value, ways[0].second.value
    are_pairs = ~np.isnan(first) & ~np.isnan(second) & ~np.eye(second.shape[-1], dtype=bool)
    return np.where(are_pairs, least(limit, ways), if_no_pair)
