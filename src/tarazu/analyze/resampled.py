"""The test of a difference, and a quantile's own interval, for measures that were resampled."""

import numpy as np
from scipy import special

from tarazu.analyze.swap_test import SwapTest
from tarazu.stats import Bools, Floats
from tarazu.stats.tails import deviate
from tarazu.summarize.summary import Moments, OrderedScores


class BootstrapTest(SwapTest):
    """t on the bootstrap's standard error. Where few units differ, swapping the models on them must reject too."""

    def _flip_tail(self, upward: Bools, where: Bools, by_bound: bool = False) -> Floats:
        assert self._moments.log_swap_tail is not None
        return np.where(where, np.maximum(self._moments.log_swap_tail, self._normal_flip_tail(upward)), -np.inf)

    def differing(self, where: Bools) -> Floats:
        assert self._moments.differing is not None
        return np.where(np.isnan(self.spread.variance), 0, self._moments.differing)  # which leaves no interval


def order_limits(moments: Moments, df: Floats, tail: Floats | float) -> tuple[Floats, Floats]:
    """Order statistics, whose ranks are binomial. With weights or clusters, at the effective size (Woodruff 1952)."""
    assert moments.ordered is not None
    tails = np.broadcast_to(tail, moments.value.shape)
    sizes = moments.kish * ((deviate(tails) / deviate(tails, df)) ** 2 if moments.clusters else 1)
    low, high = np.full((2, *moments.value.shape), np.nan)
    for at, ordered in np.ndenumerate(moments.ordered):
        if ordered is not None and sizes[at] > 0:
            low[at], high[at] = _between(ordered, max(int(sizes[at] / ordered.design_effect), 1), float(tails[at]))
    return np.minimum(low, moments.value), np.maximum(high, moments.value)


def _between(ordered: OrderedScores, size: int, tail: float) -> tuple[float, float]:
    """An end is open where even the most extreme score could well lie on the near side of the quantile."""
    ranks = np.arange(size + 1)
    from_below, from_above = (
        int(np.searchsorted(special.bdtr(ranks, size, share), tail, "right"))
        for share in (ordered.share, 1 - ordered.share)
    )
    first = np.searchsorted(ordered.so_far, (from_below - 1e-6) / size)
    last = np.searchsorted(ordered.so_far, 1 - (from_above - 1e-6) / size)
    return ordered.scores[first] if from_below else -np.inf, ordered.scores[last] if from_above else np.inf
