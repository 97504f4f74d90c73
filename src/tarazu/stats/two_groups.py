"""How far one group's value could fall, and another's rise, together.

Arrays come in over [question, group], and `Sides` picks the pairs. Each function gives a way in which that could
happen, as the limits that MOVER combines. A pair's difference and its ratio take the worst of the same ways, so the
two always agree.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from tarazu.stats import Floats, score_interval
from tarazu.stats.rates import Limits
from tarazu.stats.score_interval import Spread


class Sides(NamedTuple):
    """Indexes into the groups, whose results broadcast against each other."""

    first: Any
    second: Any


EVERY_PAIR = Sides(np.s_[..., :, None], np.s_[..., None, :])


class PairLimits(NamedTuple):
    first: Limits  # its lower limit counts
    second: Limits  # and its upper
    correlation: Floats | float = 0.0


def least(lower_limit: Callable[..., Floats], ways: Sequence[PairLimits]) -> Floats:
    """`lower_limit` is that of a difference, or of a ratio."""
    return reduce(np.minimum, (lower_limit(*way) for way in ways))


def by_own_limits(limits: Limits, sides: Sides, correlation: Floats | float) -> PairLimits:
    return PairLimits(limits.at(sides.first), limits.at(sides.second), correlation)


def by_variance(
    value: Floats, spread: Spread, tail: Floats | float, sides: Sides, correlation: Floats | float
) -> PairLimits:
    """The score interval of the difference, on Welch's (1947) degrees of freedom.

    Two groups' skews cancel where they are alike, which their separate limits cannot show. Groups that share clusters
    do not add their degrees of freedom. Each group's part of the distance is in proportion to its standard error,
    which makes the ratio's limit Fieller's (1954).
    """
    first, second = (Spread(*(each[side] for each in spread)) for side in sides)
    if_independent = first.variance + second.variance
    variance = if_independent - 2 * correlation * np.sqrt(first.variance * second.variance)
    skew = (first.skew * first.variance - second.skew * second.variance) / if_independent
    welch = if_independent**2 / (first.variance**2 / first.df + second.variance**2 / second.df)
    df = np.where(correlation == 0, welch, np.minimum(first.df, second.df))
    no_allowance, tails = np.zeros(()), np.broadcast_to(tail, value.shape)[sides.first]
    distance = score_interval.half_width(Spread(variance, skew, no_allowance, no_allowance, df), tails, upward=False)
    errors = np.where(variance > 0, distance / np.sqrt(variance), 0)
    fall, rise = errors * np.sqrt(first.variance), errors * np.sqrt(second.variance)
    return PairLimits(_moved(value[sides.first], -fall), _moved(value[sides.second], rise), correlation)


def by_unseen_items(value: Floats, fall: Floats, rise: Floats, sides: Sides) -> tuple[PairLimits, PairLimits]:
    """Either group may lack some extreme items by chance. That both do is far less likely."""
    still, fallen, risen = (_moved(value, by) for by in (0, -fall, rise))
    return PairLimits(fallen.at(sides.first), still.at(sides.second)), PairLimits(
        still.at(sides.first), risen.at(sides.second)
    )


def unseen_share(size: Floats, tail: Floats | float) -> Floats:
    """The largest share of items that a sample could lack altogether.

    A lack misleads in one direction only, so it gets both tails. In a large sample this is the rule of three (Hanley
    and Lippman-Hand 1983).
    """
    share: Floats = 1 - (2 * tail) ** (1 / size)
    return share


def within(way: PairLimits, lowest: float, highest: float) -> PairLimits:
    """No value leaves its range."""
    first, second, correlation = way
    fallen, risen = np.maximum(first.low, lowest), np.minimum(second.high, highest)
    return PairLimits(first._replace(low=fallen), second._replace(high=risen), correlation)


def _moved(value: Floats, by: Floats | float) -> Limits:
    return Limits(value, value + by, value + by)
