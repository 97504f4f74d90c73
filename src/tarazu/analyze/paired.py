"""B − A on the same items, with its test, for any number of pairs or slices at once."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from tarazu.analyze.estimates import estimates, numbers, p_value
from tarazu.analyze.one import Treatment
from tarazu.analyze.spread import design_of, sampling_of, spread_of
from tarazu.common.notes import note
from tarazu.results.base import Estimate, PValue, Verdict
from tarazu.stats import Bools, Floats, mcnemar, score_interval, sign_flip
from tarazu.stats.design import FEW_CLUSTERS, Design, paired_design
from tarazu.stats.power import detectable_difference
from tarazu.stats.rates import Limits
from tarazu.stats.tails import rejects, shift_level
from tarazu.summarize.summary import Moments

USUAL_POWER = 0.8
_MANY = 100
_exact_tail = lru_cache(maxsize=4096)(mcnemar.exact_tail)


class Level(NamedTuple):
    alpha: float
    alternative: str = "two-sided"

    @property
    def sides(self) -> int:
        return 2 if self.alternative == "two-sided" else 1

    @property
    def tail(self) -> float:
        return self.alpha / self.sides


class Discordant:
    """McNemar's test on what the rows are worth: B alone scores 1 on `up` of them, and A alone on `down`."""

    def __init__(self, moments: Moments, method: str) -> None:
        assert moments.disagreement is not None
        self.method, self._is_defined = method, ~np.isnan(moments.value)
        lead, self.disagreement = (
            np.where(self._is_defined, each, 0) for each in (moments.value, moments.disagreement)
        )
        size, df = paired_design(lead, self.disagreement, sampling_of(moments))
        self.design = Design(np.where(self._is_defined, size, 1), np.where(self._is_defined, df, np.inf))
        up, down = (np.maximum(self.disagreement + sign * lead, 0) / 2 * self.design.size for sign in (1, -1))
        self.are_counts = (size == moments.rows) & np.isinf(df) & is_whole(up) & is_whole(down)
        self.up, self.down = (np.where(self.are_counts | (each < 1e-9), np.round(each), each) for each in (up, down))

    def log_tail(self, upward: bool) -> Floats:
        for_it, against = (self.up, self.down) if upward else (self.down, self.up)
        return mcnemar.log_tail(for_it, against, self.design.df, self.method)

    def exact_tail(self, at: int, upward: bool) -> Fraction | None:
        up, down = int(self.up[at]), int(self.down[at])
        if not self.are_counts[at] or self.method == "score" or up + down > mcnemar.LARGEST_EXACT:
            return None
        return _exact_tail(*((up, down) if upward else (down, up)), self.method == "mid-p")

    def limits(self, tail: float) -> Limits:
        tables, back = np.array([self.up, self.down, *self.design]), np.arange(len(self.up))
        if len(back) > _MANY:  # many pairs of models have the same table
            tables, back = np.unique(tables, axis=1, return_inverse=True)
        up, down, size, df = tables
        limits = mcnemar.paired_limits(up, down, size, tail, df, self.method).at(back)
        return Limits(*(np.where(self._is_defined, each, np.nan) for each in limits))

    def detectable(self, level: Level) -> float | None:
        disagreement = min(1.0, float(self.disagreement[0]))
        tail, shrink = shift_level(level.tail, self.design.df)
        items = int((self.design.size / shrink)[0])
        if not items * disagreement:
            return None
        return detectable_difference(items, disagreement, float(tail[0]), level.sides == 2, USUAL_POWER)


def is_whole(counts: Floats) -> Bools:
    return np.abs(counts - np.round(counts)) < 1e-9 + 1e-14 * counts


class Smooth:
    """The score interval and its test."""

    def __init__(self, moments: Moments, method: str) -> None:
        self._estimate, self.spread = moments.value, spread_of(moments, method)
        self.design = design_of(moments, self.spread)

    def log_tail(self, upward: bool) -> Floats:
        return score_interval.log_tail(self._estimate, self.spread, upward)

    def exact_tail(self, at: int, upward: bool) -> None:
        return None

    def limits(self, tail: float) -> Limits:
        return score_interval.limits(self._estimate, self.spread, tail)

    def detectable(self, level: Level) -> float | None:
        needed = np.maximum(*(score_interval.reach(self.spread, level.tail, upward) for upward in (False, True)))
        difference = float((needed + special.ndtri(USUAL_POWER) * np.sqrt(self.spread.variance))[0])
        return difference if difference > 0 else None


@dataclass(frozen=True)
class Evidence:
    """Tests of flat `moments`, read in the direction that the user asked about."""

    moments: Moments
    treatment: Treatment
    level: Level

    @cached_property
    def tests(self) -> Discordant | Smooth:
        return (Discordant if self.treatment.is_exact else Smooth)(self.moments, self.treatment.method)

    def _flip_tail(self, upward: bool) -> Floats | None:
        """With clusters, a difference must also stand out among all the ways to swap the models in some of them."""
        clusters = self.moments.clusters
        if clusters is None or self.treatment.method == "t":
            return None
        lead = self.moments.value if upward else -self.moments.value
        applies = (clusters.number >= FEW_CLUSTERS) & (clusters.number < self.moments.rows)
        return np.where(applies, sign_flip.log_tail(lead, clusters.lead_squared, clusters.lead_fourth), -np.inf)

    def _log_tail(self, upward: bool) -> Floats:
        own, flipped = self.tests.log_tail(upward), self._flip_tail(upward)
        return own if flipped is None else np.maximum(own, flipped)

    @cached_property
    def _side(self) -> tuple[Floats, Bools]:
        """The one-sided log p that counts, and whether it is that for a positive difference."""
        if self.level.sides == 2:
            up, down = self._log_tail(True), self._log_tail(False)
            return np.minimum(up, down), up <= down
        upward = (self.level.alternative == "b-better") != self.treatment.metric.lower_is_better
        logs = self._log_tail(upward)
        return logs, np.full(len(logs), upward)

    @cached_property
    def log_p(self) -> Floats:
        return (self._side[0] + math.log(self.level.sides)).clip(max=0)

    def p_values(self) -> list[PValue]:
        tails = (self.tests.exact_tail(at, upward) for at, upward in enumerate(self._side[1].tolist()))
        return [
            p_value(log_p, None if tail is None else min(Fraction(1), self.level.sides * tail))
            for log_p, tail in zip(self.log_p.tolist(), tails, strict=True)
        ]

    def winners(self, log_p: Floats) -> Floats:
        """1 where B is better, −1 where A is, and 0 where the test cannot tell."""
        favours_b = self._side[1] != self.treatment.metric.lower_is_better
        return np.where(rejects(log_p, self.level.alpha), np.where(favours_b, 1.0, -1.0), 0)

    def verdicts(self, log_p: Floats) -> list[Verdict]:
        names: dict[float, Verdict] = {0: "inconclusive", 1: "b_better", -1: "a_better"}
        return [names[winner] for winner in self.winners(log_p).tolist()]

    @np.errstate(all="ignore")
    def detectable(self) -> float | None:
        found = self.tests.detectable(self.level)
        return found if found and found <= self.treatment.widest_difference else None

    def limits(self, tail: float) -> Limits:
        """Each limit reaches zero unless the test on its side rejects at this tail."""
        value, low, high = self.tests.limits(tail)
        above, below = self._flip_tail(True), self._flip_tail(False)
        if above is not None and below is not None:
            low = np.where(rejects(above, tail), low, np.minimum(low, 0))
            high = np.where(rejects(below, tail), high, np.maximum(high, 0))
        widest = self.treatment.widest_difference
        return Limits(value, np.maximum(low, -widest), np.minimum(high, widest))

    def differences(self) -> list[Estimate]:
        limits = self.limits(self.level.tail)
        if self.level.sides == 1:
            open_end = np.where(np.isnan(limits.low), np.nan, self.treatment.widest_difference)
            limits = limits._replace(high=open_end) if self._side[1][0] else limits._replace(low=-open_end)
        return self.estimates(limits)

    def estimates(self, limits: Limits) -> list[Estimate]:
        return estimates(numbers(self.moments), limits, note("metric_undefined"))
