"""Any measure's estimates for several groups, and how far two of them could be from each other."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tarazu.analyze.estimates import Number, estimate, is_defined, numbers, undefined
from tarazu.analyze.marginal import Marginal
from tarazu.common.notes import Key, Note
from tarazu.measures.base import UNSEEN
from tarazu.results.audit import Tested
from tarazu.results.base import Estimate
from tarazu.stats import Floats, two_groups
from tarazu.stats.rates import Limits, difference_lower, ratio_lower, smooth_limits
from tarazu.stats.two_groups import EVERY_PAIR, PairLimits, Sides, least
from tarazu.summarize.summary import Moments

Places = NDArray[np.intp]

_UNSEEN_PARTINGS = 3  # with which k + z√(k + 3) is near the exact upper limit of a small count k


def in_any_order(by: Key, key: Key) -> list[tuple[str, str]]:
    """To break a tie between groups in a way that the order of the columns does not change."""
    return sorted(zip(by, key, strict=True))


def tested(value: Estimate, established: bool) -> Tested:
    return Tested(value.value, value.exact, value.low, value.high, value.undefined, established)


class Against(NamedTuple):
    """[series, group]: the limits of a group less the baseline, and of the group over it."""

    low: Floats
    high: Floats
    least_ratio: Floats
    most_ratio: Floats


@dataclass(frozen=True)
class ByGroup:
    """Estimates over [group, series]."""

    keys: Sequence[Key]
    marginal: Marginal
    names: Sequence[str]  # of each series: a rate's, or "score"
    reason: Callable[[int, int], Note]  # why a group's series is undefined
    across: Mapping[tuple[int, int], Floats]  # for two series: their covariance over [group, group]
    changes: Moments  # [group, pair]: B − A, if there are two models
    included: Places  # the groups that count toward gaps
    alpha: float

    @cached_property
    def values(self) -> list[list[Number]]:
        flat, count = numbers(self.marginal.moments), len(self.names)
        return [flat[start : start + count] for start in range(0, len(flat), count)]

    @cached_property
    def limits(self) -> Limits:
        return self.marginal.limits(self.alpha / 2)

    @cached_property
    def estimates(self) -> list[list[Estimate]]:
        lows, highs = self.limits.low.tolist(), self.limits.high.tolist()
        return [
            [
                estimate(value, lows[group][series], highs[group][series])
                if is_defined(value)
                else undefined(self.reason(group, series))
                for series, value in enumerate(row)
            ]
            for group, row in enumerate(self.values)
        ]

    def ways(self, series: Sequence[int], tail: Floats | None = None) -> list[PairLimits]:
        """Over [series, included group, included group]. `tail` runs over [series, 1], and is α/2 by default."""
        return self._ways(series, self.included, EVERY_PAIR, tail)

    def against(self, series: Sequence[int], baseline: int, tail: Floats | None = None) -> Against:
        groups, each, one = np.arange(len(self.keys)), np.s_[..., :], np.s_[..., [baseline]]
        above, below = (self._ways(series, groups, sides, tail) for sides in (Sides(each, one), Sides(one, each)))
        widest = self.marginal.inference.widest_difference
        return Against(
            low=np.maximum(least(difference_lower, above), -widest),
            high=np.minimum(-least(difference_lower, below), widest),
            least_ratio=least(ratio_lower, above),
            most_ratio=1 / least(ratio_lower, below),
        )

    def _ways(self, series: Sequence[int], groups: Places, sides: Sides, tail: Floats | None) -> list[PairLimits]:
        at, tails = (groups, np.array(series)[:, None]), self.alpha / 2 if tail is None else tail
        correlation = self._correlation(series, groups[sides.first], groups[sides.second])
        if self.marginal.moments.ordered is not None:  # resamples cannot show the tail that a small group lacks
            return [two_groups.by_own_limits(self.marginal.at(at).limits(tails), sides, correlation)]
        if not self.marginal.has_exact_limits:
            own = self.marginal.at(at)
            ways = [_as_seen(own, tails, sides, correlation), *_unseen(own, tails, sides)]
            return [two_groups.within(way, *own.inference.range) for way in ways]
        limits = self.limits.at(at) if tail is None else self.marginal.at(at).limits(tail)
        exact = two_groups.by_own_limits(limits, sides, correlation)
        # Exact limits allow for unseen items, unless a positive correlation cancels that.
        return [exact, *_unseen(self.marginal.at(at), tails, sides)] if np.greater(correlation, 0).any() else [exact]

    def _correlation(self, series: Sequence[int], first: Places, second: Places) -> Floats | float:
        """From the clusters that span groups.

        A positive one narrows an interval. So it is taken of the variances that the intervals rest on, which may be
        larger than the clusters show, and it gives way to a few unseen rows on which the groups part.
        """
        if not self.across:
            return 0.0
        steps = (self.marginal.moments.down + self.marginal.moments.up) / UNSEEN  # one row, from one end to the other

        def of(one: int) -> Floats:
            shared, shown = self.across[one, one][first, second], self.across[one, one].diagonal()
            used, step = np.maximum(self.marginal.variance[:, one], shown), steps[:, one]
            negative = shared / np.sqrt(shown[first] * shown[second])
            if_some_parted = shared - _UNSEEN_PARTINGS / 2 * step[first] * step[second]
            positive = if_some_parted / np.sqrt(used[first] * used[second])
            return np.nan_to_num(np.where(shared < 0, negative, np.maximum(positive, 0))).clip(-1, 1)

        return np.array([of(one) for one in series])


def _as_seen(own: Marginal, tail: Floats | float, sides: Sides, correlation: Floats | float) -> PairLimits:
    """A mean's skew shows in its scores. Any other measure is skewed by its range, as a share is."""
    inference = own.inference
    if inference.method == "bounded" or np.isinf(inference.widest_difference):
        return two_groups.by_variance(own.moments.value, own.spread, tail, sides, correlation)
    limits = own.like_a_share(smooth_limits, tail, _least_effect(own.moments))
    return two_groups.by_own_limits(limits, sides, correlation)


def _least_effect(moments: Moments) -> Floats:
    """The more uneven the weights, the less can a few heavy rows be trusted to show the variance."""
    unevenness = 1 - (moments.kish / moments.rows) ** 4  # near 1 once the weights cost half of the rows
    return unevenness if moments.unexplained is None else moments.unexplained


def _unseen(own: Marginal, tail: Floats | float, sides: Sides) -> tuple[PairLimits, PairLimits]:
    """A cluster's rows go unseen together, so the effective size says how large a share of them could."""
    moments = own.moments
    share = two_groups.unseen_share(np.minimum(own.design.size, moments.kish), tail)
    times = np.where(own.spread.is_known, share / (UNSEEN / (moments.kish + UNSEEN)), np.nan)
    return two_groups.by_unseen_items(moments.value, times * moments.down, times * moments.up, sides)
