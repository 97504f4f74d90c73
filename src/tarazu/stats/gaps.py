"""Limits for the largest difference, and the smallest ratio, among several groups' values.

Arrays run over [question, group], so that one call serves many measures or thresholds. A group that takes no part in
a question has NaN for its value.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tarazu.stats import Bools, Floats
from tarazu.stats.rates import Limits, difference_lower, ratio_lower

_FIRST, _SECOND = np.s_[..., :, None], np.s_[..., None, :]


class Pairwise(NamedTuple):
    """Limits over [question, first group, second group], and minus infinity where there is no such pair."""

    sure: Floats  # the lower limit of first − second that holds for all pairs at once
    reach: Floats  # the upper limit of second − first

    def gap(self) -> tuple[Floats, Floats]:
        """A gap is at least any pair's difference, so its lower limit must hold for all pairs at once.

        Its upper limit needs to hold only for the pair that is truly furthest apart.
        """
        return np.maximum(self.sure.max(axis=(-2, -1)), 0), self.reach.max(axis=(-2, -1))

    def among(self, question: int, groups: NDArray[np.intp]) -> "Pairwise":
        return Pairwise(*(each[question][np.ix_(groups, groups)] for each in self))


def simultaneous_tail(alpha: Floats | float, groups: Floats | int) -> Floats:
    """The tail that holds over every ordered pair of groups at once."""
    return np.asarray(alpha / np.maximum(groups * (groups - 1), 2))


def lower_limits(limits: Limits, correlation: Floats | float) -> Floats:
    """Of first − second, for every pair."""
    return np.where(_are_pairs(limits), difference_lower(limits.at(_FIRST), limits.at(_SECOND), correlation), -np.inf)


def pairwise(single: Limits, simultaneous: Limits, correlation: Floats | float) -> Pairwise:
    lower = lower_limits(single, correlation)
    return Pairwise(lower_limits(simultaneous, correlation), np.where(np.isneginf(lower), lower, -lower))


def ratio_range(single: Limits, simultaneous: Limits, correlation: Floats | float) -> tuple[Floats, Floats]:
    """The limits of lowest ÷ highest, which mirror those of a gap."""
    are_pairs = _are_pairs(single)
    least, sure = (
        np.where(are_pairs, ratio_lower(each.at(_FIRST), each.at(_SECOND), correlation), 1)
        for each in (single, simultaneous)
    )
    return least.min(axis=(-2, -1)), 1 / sure.max(axis=(-2, -1))


def _are_pairs(limits: Limits) -> Bools:
    takes_part = ~np.isnan(limits.value)
    return takes_part[_FIRST] & takes_part[_SECOND] & ~np.eye(takes_part.shape[-1], dtype=bool)
