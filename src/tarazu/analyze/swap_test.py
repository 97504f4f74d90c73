"""The usual test of a difference: Student's t and the sign-flip test must both reject.

The flip is exact if the models could have been swapped on any unit. The t guards the case in which their means are
equal but their scores differ in shape.
"""

import numpy as np
from scipy import special

from tarazu.analyze.spread import PLAIN_METHODS, spread_of
from tarazu.stats import Bools, Floats, score_interval, sign_flip
from tarazu.stats.rates import Limits
from tarazu.stats.tails import log_t_cdf, rejects
from tarazu.summarize.summary import Moments
from tarazu.summarize.swaps import MOST_DIFFERING, Contributions

_FAR = 1e100  # stands in for t where the variance is zero


class SwapTest:
    """Of flat `moments`. A plain method has no flip."""

    def __init__(self, moments: Moments, method: str) -> None:
        self._moments, self._is_plain = moments, method in PLAIN_METHODS
        self.spread = spread_of(moments, method if self._is_plain else "t")
        self._exact_tails: dict[tuple[int, bool], float] = {}

    def log_tail(self, upward: Bools, flipped: Bools, bounded: Bools | None = None) -> Floats:
        """The one-sided log p. It is t's alone, except where `flipped`, or where the flip is `bounded` from above."""
        if self._is_plain:
            return np.where(self.spread.is_known, self._t_tail(upward), 0.0)
        logs = np.maximum(self._t_tail(upward), self._flip_tail(upward, flipped))
        return logs if bounded is None else np.maximum(logs, self._flip_tail(upward, bounded, by_bound=True))

    def limits(self, tail: float, cautious: Limits, where: Bools) -> Limits:
        """t's limits, which reach zero where the flip does not reject.

        The cautious ones stand in where too few units differ for it to reject, and elsewhere than `where`.
        """
        value, low, high = score_interval.limits(self._moments.value, self.spread, tail)
        differing = self.differing(where)
        # Where all units differ alike, t sees no spread. The sign test bounds the share that could be reversed.
        if_alike = 2 * np.abs(value) * (1 - tail ** (1 / differing))
        low, high = np.where(np.isnan(low), value - if_alike, low), np.where(np.isnan(high), value + if_alike, high)

        can_decide = where & (differing >= sign_flip.fewest_units(tail)) & (low < high)
        low, high = np.where(can_decide, low, cautious.low), np.where(can_decide, high, cautious.high)
        is_past_zero = where & ((low > 0) | (high < 0))
        is_held_back = is_past_zero & ~rejects(self._flip_tail(value >= 0, is_past_zero), tail)
        return Limits(value, np.where(is_held_back & (low > 0), 0, low), np.where(is_held_back & (high < 0), 0, high))

    def _t_tail(self, upward: Bools) -> Floats:
        lead = np.where(upward, self._moments.value, -self._moments.value) - self.spread.bias
        t = (lead / np.sqrt(self.spread.variance)).clip(-_FAR, _FAR)
        is_known = ~np.isnan(t + self.spread.df)
        return np.where(is_known, log_t_cdf(np.where(is_known, -t, 0), np.where(is_known, self.spread.df, 1)), 0.0)

    def _flip_tail(self, upward: Bools, where: Bools, by_bound: bool = False) -> Floats:
        """Minus infinity elsewhere than `where`."""
        logs = np.where(where, self._normal_flip_tail(upward), -np.inf)
        with_the_lead = (upward == (self._moments.value >= 0)).tolist()
        for at in np.flatnonzero(where).tolist():
            key = at, with_the_lead[at]
            if key in self._exact_tails:
                logs[at] = self._exact_tails[key]
            elif (contributions := self._contributions(at)) is not None:
                contributions = contributions if with_the_lead[at] else -contributions
                if by_bound:
                    logs[at] = sign_flip.log_tail_bound(contributions)
                else:
                    logs[at] = self._exact_tails[key] = sign_flip.log_tail(contributions)
        return logs

    def _normal_flip_tail(self, upward: Bools) -> Floats:
        """Where many units differ. The contributions' sum of squares is the influences', plus the lead's share."""
        moments = self._moments
        concentration = moments.clusters.concentration if moments.clusters else 1 / moments.kish
        squares = self.spread.variance * (1 - concentration) + moments.value**2 * concentration
        z = np.nan_to_num(moments.value / np.sqrt(squares))
        logs: Floats = special.log_ndtr(np.where(upward, -z, z))
        return logs

    def _contributions(self, at: int) -> Floats | None:
        """Those that are not zero, signed so that the lead is positive. None if there are many."""
        moments = self._moments
        if moments.contributions is not None:
            held: Contributions | None = moments.contributions[at]
            return held.nonzero() if held else None
        assert moments.disagreement is not None  # plain counts, which need no pass over the rows
        differing, lead = (np.nan_to_num(each[at] * moments.rows[at]) for each in (moments.disagreement, moments.value))
        counts = [round((differing + sign * abs(lead)) / 2) for sign in (1, -1)]
        return np.repeat([1.0, -1.0], counts) if sum(counts) <= MOST_DIFFERING else None

    def differing(self, where: Bools) -> Floats:
        """How many units differ. Where they are many, all are counted; elsewhere than `where`, none."""
        counts = np.where(where, np.maximum(self._moments.units, MOST_DIFFERING), 0.0)
        for at in np.flatnonzero(where).tolist():
            if (contributions := self._contributions(at)) is not None:
                counts[at] = len(contributions)
        return counts
