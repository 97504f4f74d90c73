"""Limits for the largest difference, and the smallest ratio, among several groups' rates."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tarazu.stats import Floats
from tarazu.stats.rates import Limits, difference_lower, ratio_lower

_ROWS, _COLUMNS = np.s_[:, None], np.s_[None, :]


class Disparity(NamedTuple):
    gap: tuple[float, float]
    ratio: tuple[float, float]
    sure: Floats  # [i, j]: the simultaneous lower limit of rate i − rate j
    reach: Floats  # [i, j]: the upper limit of rate j − rate i


def simultaneous_tail(alpha: float, groups: int) -> float:
    """The tail that holds over every ordered pair of groups at once."""
    return alpha / (groups * (groups - 1))


def disparity(single: Limits, simultaneous: Limits, correlation: Floats | float) -> Disparity:
    """A gap is at least any pair's difference, so its lower limit must hold for all pairs at once.

    Its upper limit needs to hold only for the pair that is truly furthest apart.
    """
    sure = _off_diagonal(difference_lower(simultaneous.at(_ROWS), simultaneous.at(_COLUMNS), correlation), -1)
    reach = _off_diagonal(-difference_lower(single.at(_ROWS), single.at(_COLUMNS), correlation), -1)
    least_ratio = _off_diagonal(ratio_lower(single.at(_ROWS), single.at(_COLUMNS), correlation), 1).min()
    sure_ratio = _off_diagonal(ratio_lower(simultaneous.at(_ROWS), simultaneous.at(_COLUMNS), correlation), 1).max()
    gap = max(0.0, float(sure.max())), min(1.0, float(reach.max()))
    return Disparity(gap, (float(least_ratio), 1 / float(sure_ratio)), sure, reach)


def width_among(found: Disparity, kept: NDArray[np.intp]) -> float:
    """About how wide the gap's interval would be with only some of the groups."""
    among = np.ix_(kept, kept)
    return float(found.reach[among].max()) - max(0.0, float(found.sure[among].max()))


def _off_diagonal(matrix: Floats, neutral: float) -> Floats:
    matrix.flat[:: len(matrix) + 1] = neutral
    return matrix
