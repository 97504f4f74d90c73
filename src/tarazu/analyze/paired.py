"""B − A on the same items, for any number of pairs or slices at once. There are two questions.

Is B better on items like these? A test answers, with an interval that agrees with it. Could a failure that the sample
missed cancel that? The cautious interval answers, and contains the other.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from tarazu.analyze.discordant import Discordant
from tarazu.analyze.estimates import estimates, numbers, p_value, with_parts_named
from tarazu.analyze.marginal import Inference
from tarazu.analyze.resampled import BootstrapTest
from tarazu.analyze.spread import PLAIN_METHODS, design_of, spread_of
from tarazu.analyze.swap_test import SwapTest
from tarazu.common.notes import note
from tarazu.results.base import Estimate, PValue, Test, Verdict
from tarazu.stats import Bools, Floats, score_interval
from tarazu.stats.design import Design
from tarazu.stats.multiplicity import adjust
from tarazu.stats.rates import Limits
from tarazu.stats.score_interval import Spread
from tarazu.stats.sign_flip import fewest_units
from tarazu.stats.tails import rejects
from tarazu.summarize.summary import Moments

USUAL_POWER = 0.8


class Level(NamedTuple):
    alpha: float
    alternative: str = "two-sided"

    @property
    def sides(self) -> int:
        return 2 if self.alternative == "two-sided" else 1

    @property
    def tail(self) -> float:
        return self.alpha / self.sides


class Intervals(NamedTuple):
    usual: Limits
    cautious: Limits


@dataclass(frozen=True)
class Evidence:
    """Tests of flat `moments`, read in the direction that the user asked about."""

    moments: Moments
    inference: Inference
    level: Level

    @cached_property
    def discordant(self) -> Discordant | None:
        return Discordant(self.moments, self.inference.method) if self.inference.is_exact else None

    @cached_property
    def swap_test(self) -> SwapTest:
        return (BootstrapTest if self.inference.method == "bootstrap" else SwapTest)(
            self.moments, self.inference.method
        )

    @cached_property
    def is_mcnemar(self) -> Bools:
        """For rows that are right or wrong, independent and of one weight."""
        return self.discordant.are_counts if self.discordant else np.zeros(len(self.moments.value), bool)

    @property
    def test(self) -> Test:
        if self.inference.method in PLAIN_METHODS:
            return "t" if self.inference.method == "t" else "delong"
        if self.inference.method == "bootstrap":
            return "bootstrap"
        return "mcnemar" if self.is_mcnemar.all() else "sign-flip-and-t"

    def out_of_reach(self, alpha: float, items: ArrayLike) -> Bools:
        """Whether so many items, or their clusters, are too few for an exact test to reject, whatever their scores."""
        fewest, clusters = fewest_units(alpha / self.level.sides), self.moments.clusters
        is_exact = np.where(
            self.is_mcnemar, self.inference.method == "exact", self.inference.method not in PLAIN_METHODS
        )
        are_few = is_exact & ~np.isnan(self.moments.value) & np.less(clusters.number if clusters else items, fewest)
        if clusters and are_few.any():  # only those that one model's measure counts, and the other may count more
            are_few &= self.swap_test.differing(are_few) < fewest
        return np.asarray(are_few)

    @cached_property
    def cautious_spread(self) -> Spread:
        return spread_of(self.moments, self.inference.method)

    @cached_property
    def design(self) -> Design:
        return self.discordant.design if self.discordant else design_of(self.moments, self.cautious_spread)

    @cached_property
    def _is_upward(self) -> Bools:
        """Whether the tail that counts is that for a positive difference."""
        if self.level.sides == 2:
            return self.moments.value >= 0
        upward = (self.level.alternative == "b-better") != self.inference.metric.lower_is_better
        return np.full(len(self.moments.value), upward)

    def _log_p(self, flipped: Bools, bounded: Bools | None = None) -> Floats:
        """The sign-flip test is slow, so it is made only where `flipped`. Where `bounded`, a bound stands in for it."""
        logs = self.discordant.log_tail(self._is_upward) if self.discordant else 0.0
        if not self.is_mcnemar.all():
            swapped = self.swap_test.log_tail(self._is_upward, flipped & ~self.is_mcnemar, bounded)
            logs = np.where(self.is_mcnemar, logs, swapped)
        return np.minimum(logs + math.log(self.level.sides), 0)

    @cached_property
    def log_p(self) -> Floats:
        return self._log_p(flipped=~self.is_mcnemar)

    def p_values(self) -> list[PValue]:
        found = []
        for at, (log_p, upward) in enumerate(zip(self.log_p.tolist(), self._is_upward.tolist(), strict=True)):
            tail = self.discordant.exact_tail(at, upward) if self.discordant else None
            found.append(p_value(log_p, None if tail is None else min(Fraction(1), self.level.sides * tail)))
        return found

    def rejected(self, correction: str) -> Bools:
        """After the correction. This needs only those sign-flip tests on which a rejection turns."""

        def given(log_p: Floats) -> Bools:
            return rejects(adjust(log_p, correction), self.level.alpha)

        nowhere = np.zeros(len(self.moments.value), bool)
        possibly = given(self._log_p(flipped=nowhere))
        if self.is_mcnemar.all():
            return possibly
        surely = given(self._log_p(flipped=nowhere, bounded=possibly))
        return given(self._log_p(flipped=possibly & ~surely, bounded=surely))

    def winners(self, is_rejected: Bools) -> Floats:
        """1 where B is better, −1 where A is, and 0 where the test cannot tell."""
        favours_b = self._is_upward != self.inference.metric.lower_is_better
        return np.where(is_rejected, np.where(favours_b, 1.0, -1.0), 0)

    def verdicts(self, log_p: Floats) -> list[Verdict]:
        names: dict[float, Verdict] = {0: "inconclusive", 1: "b_better", -1: "a_better"}
        return [names[winner] for winner in self.winners(rejects(log_p, self.level.alpha)).tolist()]

    @np.errstate(all="ignore")
    def detectable(self) -> float | None:
        """With the usual power, even if the difference lies in rare items."""
        if self.discordant:
            found = self.discordant.detectable(self.level.tail, self.level.sides == 2, USUAL_POWER)
        else:
            spread = self.cautious_spread
            needed = np.maximum(
                *(score_interval.half_width(spread, self.level.tail, upward) for upward in (False, True))
            )
            found = float((needed + special.ndtri(USUAL_POWER) * np.sqrt(spread.variance))[0])
        return found if found and found <= self.inference.widest_difference else None

    def limits(self, tail: float) -> Intervals:
        """A usual limit is past zero exactly where the test on its side rejects at this tail."""
        value, widest = self.moments.value, self.inference.widest_difference
        wide = (
            self.discordant.limits(tail)
            if self.discordant
            else score_interval.limits(value, self.cautious_spread, tail)
        )
        if self.is_mcnemar.all() or self.inference.method in PLAIN_METHODS:
            low, high = wide.low, wide.high
        else:
            _, low, high = self.swap_test.limits(tail, wide, ~self.is_mcnemar)
        both = (low, high), (np.fmin(low, wide.low), np.fmax(high, wide.high))
        return Intervals(*(Limits(value, np.maximum(low, -widest), np.minimum(high, widest)) for low, high in both))

    @cached_property
    def _intervals(self) -> Intervals:
        """At the level asked for. A one-sided interval is open at its far end."""
        intervals = self.limits(self.level.tail)
        if self.level.sides == 2:
            return intervals
        open_end = np.where(np.isnan(intervals.usual.low), np.nan, self.inference.widest_difference)
        opened = {"high": open_end} if self._is_upward[0] else {"low": -open_end}
        return Intervals(*(each._replace(**opened) for each in intervals))

    def differences(self) -> list[Estimate]:
        return self.estimates(self._intervals.usual)

    def cautious(self) -> list[Estimate]:
        return self.estimates(self._intervals.cautious)

    def estimates(self, limits: Limits) -> list[Estimate]:
        found = estimates(numbers(self.moments), limits, note("metric_undefined"))
        return with_parts_named(found, self.moments, self.inference.why_undefined)
