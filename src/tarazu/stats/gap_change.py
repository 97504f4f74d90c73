"""Limits for the change in a gap from model A to model B on the same rows.

A gap is the largest difference over ordered pairs of groups, so the change is one of the contrasts
(Bᵢ − Bⱼ) − (Aᵣ − Aₛ). Its lower limit takes the pair for B that gives the most, against the pair for A that gives the
least, with α shared among the pairs that could be B's widest. The upper limit swaps the models.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tarazu.stats import Floats
from tarazu.stats.tails import deviate

Indices = NDArray[np.intp]
Covariance = Callable[[int, Indices, int, Indices], Floats]
"""Between one model's estimates for some groups and another's, or its own, for other groups."""

_PLAUSIBLE = 3.0  # standard errors behind the widest pair, within which a pair could truly be the widest
_FOR_SCREENING = 0.1  # of α, for the chance that the widest pair is wrongly passed over (Berger and Boos 1994)
_MOST_TRIED = 8


class _Pairs(NamedTuple):
    higher: Indices
    lower: Indices
    difference: Floats
    variance: Floats

    def only(self, places: Indices) -> "_Pairs":
        return _Pairs(self.higher[places], self.lower[places], self.difference[places], self.variance[places])


def gap_change_limits(
    values: Floats, family: Indices, covariance: Covariance, df: float, alphas: Sequence[float]
) -> list[tuple[float, float]]:
    """For each α. `values` runs over [model, group]. Only groups of one family pair up: equalized odds has one for
    each rate."""
    candidates = [_could_be_widest(values[model], family, model, covariance) for model in (0, 1)]

    def least_lead(model: int, alpha: float) -> float:
        """The lower limit of this model's gap less the other's."""
        mine, theirs = candidates[model], candidates[1 - model]
        t = deviate((1 - _FOR_SCREENING) * alpha / 2 / len(mine.difference), df)
        promise, count = mine.difference - t * np.sqrt(mine.variance), min(_MOST_TRIED, len(mine.difference))
        limits = []
        for tried in np.argpartition(-promise, count - 1)[:count]:
            one = mine.only(np.array([tried]))
            shared = _of_differences(covariance, model, one, 1 - model, theirs)
            error = np.sqrt(np.maximum(one.variance + theirs.variance - 2 * shared, 0))
            limits.append((one.difference - theirs.difference - t * error).min())
        return float(np.max(limits))

    return [(least_lead(1, alpha), -least_lead(0, alpha)) for alpha in alphas]


def _could_be_widest(values: Floats, family: Indices, model: int, covariance: Covariance) -> _Pairs:
    higher, lower = np.nonzero((family[:, None] == family) & ~np.eye(len(family), dtype=bool))
    groups = np.arange(len(family))
    own = covariance(model, groups, model, groups)
    variance = np.maximum(own[higher] + own[lower] - 2 * covariance(model, higher, model, lower), 0)
    difference = values[higher] - values[lower]
    widest = np.argmax(difference)
    error = np.sqrt(variance) + np.sqrt(variance[widest])  # of the lag, at its largest whatever the correlation
    could = ~(difference[widest] - difference > _PLAUSIBLE * error)
    return _Pairs(higher, lower, difference, variance).only(np.flatnonzero(could))


def _of_differences(covariance: Covariance, model: int, mine: _Pairs, other: int, theirs: _Pairs) -> Floats:
    return (
        covariance(model, mine.higher, other, theirs.higher)
        - covariance(model, mine.higher, other, theirs.lower)
        - covariance(model, mine.lower, other, theirs.higher)
        + covariance(model, mine.lower, other, theirs.lower)
    )
