"""Two groups' rates, pooled over their shared strata by Mantel–Haenszel weights (Greenland and Robins 1985)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tarazu.stats import Floats
from tarazu.stats.rates import difference_lower, smooth_limits

_MOST_CELLS = 1 << 18  # at a time
_STEADYING = 2  # added to a count's variance, so that strata which show no spread are not taken to have none


def fine_strata(rows: int) -> int:
    """Into how many quantiles to cut a number, so that what it confounds within them stays small beside the noise."""
    return math.ceil(2 * math.cbrt(rows))


class PooledPairs(NamedTuple):
    """Over [side, pair], with the higher group first. A pair that shares no stratum is left out."""

    groups: NDArray[np.intp]
    rate: Floats
    size: Floats  # effective
    df: Floats

    @property
    def difference(self) -> Floats:
        difference: Floats = self.rate[0] - self.rate[1]
        return difference

    def only(self, pairs: NDArray[np.intp] | NDArray[np.bool_]) -> "PooledPairs":
        return PooledPairs(*(each[:, pairs] for each in self))  # type: ignore[arg-type]

    def low(self, tail: float) -> Floats:
        limits = smooth_limits(self.rate, self.size, tail, self.df)
        return difference_lower(limits.at(0), limits.at(1))

    def high(self, tail: float) -> Floats:
        limits = smooth_limits(self.rate, self.size, tail, self.df)
        return -difference_lower(limits.at(1), limits.at(0))

    def clearest(self, count: int) -> "PooledPairs":
        """Those furthest apart in standard errors, on the arcsine scale."""
        higher, lower = np.arcsin(np.sqrt(self.rate))
        return self.only(np.argsort((lower - higher) / np.sqrt((1 / self.size).sum(axis=0)), kind="stable")[:count])


class StratifiedRates(NamedTuple):
    size: Floats  # [group, stratum]: Kish's
    rate: Floats  # [group, stratum]: 0 where there are no rows
    design_effect: Floats  # [group]
    df: Floats  # [group]

    @property
    def stratum_rate(self) -> Floats:
        """Among all the groups."""
        rate: Floats = (self.size * self.rate).sum(axis=0) / self.size.sum(axis=0)
        return np.nan_to_num(rate)

    @property
    def mean_square(self) -> Floats:
        """[group, stratum]: of the outcomes about the stratum's rate."""
        return self.rate * (1 - self.rate) + (self.rate - self.stratum_rate) ** 2

    def within(self, strata: slice) -> "StratifiedRates":
        return self._replace(size=self.size[:, strata], rate=self.rate[:, strata])

    def pooled_pairs(self) -> PooledPairs:
        groups = np.array(np.triu_indices(len(self.size), 1))
        blocks = np.array_split(groups, 1 + groups.shape[1] * self.size.shape[1] // _MOST_CELLS, axis=1)
        rate, size = np.concatenate([self._pooled(each) for each in blocks], axis=-1)
        order = np.argsort(-rate, axis=0, kind="stable")
        groups = np.take_along_axis(groups, order, axis=0)
        rate, size = (np.take_along_axis(each, order, axis=0) for each in (rate, size))
        return PooledPairs(groups, rate, size / self.design_effect[groups], self.df[groups]).only(~np.isnan(rate[0]))

    def _pooled(self, groups: NDArray[np.intp]) -> tuple[Floats, Floats]:
        """Rows vary only within their strata, so they are worth more than their number: by the less of what the group's
        own rows show, and what all groups' do."""
        sizes, pooled, rows = self.size[groups], self.stratum_rate, self.size.sum(axis=0)
        weights = np.nan_to_num(sizes.prod(axis=0) / sizes.sum(axis=0))
        weights /= weights.sum(axis=-1, keepdims=True)
        rate, common = (weights * self.rate[groups]).sum(axis=-1).clip(0, 1), weights @ pooled
        leverage = np.nan_to_num(weights**2 / sizes)
        kish = 1 / leverage.sum(axis=-1)

        def unexplained(variance: Floats, overall: Floats) -> Floats:
            within: Floats = kish**2 * (leverage * variance).sum(axis=-1)
            return np.asarray((within + _STEADYING) / (kish * overall * (1 - overall) + _STEADYING))

        unbiased = pooled * (1 - pooled) * rows / np.maximum(rows - 1, 1)
        share = np.maximum(unexplained(unbiased, common), unexplained(self.mean_square[groups], rate))
        return np.asarray(rate), kish / np.minimum(share, 1)
