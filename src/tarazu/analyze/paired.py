"""The two-model test, for any number of pairs or slices at once. d is B's score minus A's."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np
from scipy import special

from tarazu.analyze.estimates import clustering, estimate, p_value, undefined
from tarazu.common.notes import note
from tarazu.counts import Scores, ScoreSums, Spread
from tarazu.errors import OptionError
from tarazu.results.base import Estimate, PValue, Verdict
from tarazu.stats import Floats, mcnemar, student
from tarazu.stats.design import Design, paired_design, rate_design
from tarazu.stats.power import detectable_difference
from tarazu.stats.rates import Limits, clopper_pearson
from tarazu.stats.tails import deviate, rejects, shift_level

USUAL_POWER = 0.8
_exact_tail = lru_cache(maxsize=4096)(mcnemar.exact_tail)


@dataclass(frozen=True)
class Discordant:
    """Right/wrong outcomes: of n items, B alone scores 1 on `up` and A alone on `down`."""

    up: Floats
    down: Floats
    n: Floats
    design: Design
    method: str = "exact"
    are_counts: bool = True  # as against sums of weights

    @cached_property
    def effective(self) -> tuple[Floats, Floats]:
        worth = self.design.size / self.n
        return self.up * worth, self.down * worth

    def log_tail(self, upward: bool) -> Floats:
        up, down = self.effective
        return mcnemar.log_tail(*((up, down) if upward else (down, up)), self.design.df, self.method)

    def exact_tail(self, at: int, upward: bool) -> Fraction | None:
        up, down = int(self.up[at]), int(self.down[at])
        plain = self.are_counts and self.design.size[at] == self.n[at] and self.design.df[at] == np.inf
        if not plain or self.method == "score" or up + down > mcnemar.LARGEST_EXACT:
            return None
        return _exact_tail(*((up, down) if upward else (down, up)), self.method == "mid-p")

    def limits(self, tail: float) -> Limits:
        tables, back = np.array([*self.effective, *self.design]), np.arange(len(self.n))
        if len(back) > 100:  # many pairs of models have the same table
            tables, back = np.unique(tables, axis=1, return_inverse=True)
        up, down, size, df = tables
        return mcnemar.paired_limits(up, down, size, tail, df, self.method).at(back)

    def values(self) -> list[float | Fraction]:
        leads = zip((self.up - self.down).tolist(), self.n.tolist(), strict=True)
        return [Fraction(int(lead), int(n)) if self.are_counts else lead / n for lead, n in leads]

    def detectable(self, tail: float, two_sided: bool) -> float | None:
        disagreement = min(1.0, float((self.up + self.down)[0] / self.n[0]))
        level, shrink = shift_level(tail, self.design.df)
        n = int((self.design.size / shrink)[0])
        return (
            detectable_difference(n, disagreement, float(level[0]), two_sided, USUAL_POWER)
            if n * disagreement
            else None
        )


@dataclass(frozen=True)
class Student:
    """Estimates with variances. A variance is NaN where the data holds nothing to estimate it from."""

    estimate: Floats
    variance: Floats
    df: Floats
    exact: tuple[Fraction | None, ...] | None = None
    growth: Floats | float = 0.0

    def log_tail(self, upward: bool) -> Floats:
        return student.t_log_tail(self.estimate if upward else -self.estimate, self.variance, self.df)

    def exact_tail(self, at: int, upward: bool) -> None:
        return None

    def limits(self, tail: float) -> Limits:
        return student.t_limits(self.estimate, self.variance, self.df, tail, self.growth)

    def values(self) -> list[float | Fraction]:
        exact = self.exact or (None,) * len(self.estimate)
        return [value if each is None else each for value, each in zip(self.estimate.tolist(), exact, strict=True)]

    def detectable(self, tail: float, two_sided: bool) -> float | None:
        reach = float(((deviate(tail, self.df) + special.ndtri(USUAL_POWER)) * np.sqrt(self.variance))[0])
        return reach if reach > 0 else None


def resolve_method(asked: str | None, scores: Scores) -> str:
    """The default follows from the metric and the kind of score, never from the result."""
    if not scores.binary and asked not in (None, "t"):
        raise OptionError(
            f"--method {asked} is for right/wrong outcomes, and these scores are numbers. Use --method t."
        )
    return asked or ("jackknife" if scores.classes else "exact" if scores.binary else "t")


def _flat(spread: Spread | None) -> Spread | None:
    return spread and Spread(*(each.ravel() for each in spread))


def pair_tests(sums: ScoreSums, method: str, binary: bool) -> Discordant | Student:
    """Each slice's pairs, flattened."""
    n = np.repeat(sums.n, sums.squared.shape[1])
    total, squared, spread = sums.difference.ravel(), sums.squared.ravel(), _flat(sums.pair_spread)
    row_variance = np.maximum(squared * n - total * total, 0) / (n * n)
    if method == "t":
        tests = _mean_test(total, n, row_variance * n / np.maximum(n - 1, 1), sums.largest.ravel(), spread, binary)
        growth = student.sparse_growth(sums.differing.ravel() / n) * (spread.number < n) if spread else 0.0
        return replace(tests, growth=growth)
    design = paired_design(row_variance, n, n, n, clustering(spread))
    return Discordant((squared + total) / 2, (squared - total) / 2, n, design, method)


def _mean_test(
    total: Floats, n: Floats, variance: Floats, largest: Floats, spread: Spread | None, whole: bool
) -> Student:
    clusters = clustering(spread)
    of_mean, df = variance / n, np.maximum(n - 1, 1)
    if spread and clusters:
        of_mean, df = np.where(clusters.number > 1, spread.cr2, np.nan), clusters.df
    exact = tuple(Fraction(int(top), int(bottom)) for top, bottom in zip(total, n, strict=True)) if whole else None
    return Student(total / n, student.padded_variance(of_mean, largest, n), df, exact)


def model_scores(sums: ScoreSums, binary: bool, alpha: float) -> list[Estimate]:
    """Each slice's models, flattened."""
    n, total, spread = np.repeat(sums.n, sums.total.shape[1]), sums.total.ravel(), _flat(sums.spread)
    if not binary:
        # A model's scores are more alike within a cluster than differences are, and CR2 is then too small.
        spread = spread and spread._replace(cr2=np.where(spread.number < n, spread.cr3, spread.cr2))
        test = _mean_test(total, n, sums.variance.ravel(), sums.reach.ravel(), spread, whole=False)
        return estimates(test.values(), test.limits(alpha / 2))
    design = rate_design(total / n, n, n, n, clustering(spread))
    exact: list[float | Fraction] = [Fraction(int(top), int(bottom)) for top, bottom in zip(total, n, strict=True)]
    return estimates(exact, clopper_pearson(total / n, design.size, alpha / 2, design.df))


def estimates(
    values: list[float | Fraction], limits: Limits, why_undefined: str = "metric_undefined"
) -> list[Estimate]:
    return [
        estimate(value, low, high) if value == value else undefined(note(why_undefined))
        for value, low, high in zip(values, limits.low.tolist(), limits.high.tolist(), strict=True)
    ]


@dataclass(frozen=True)
class Evidence:
    """Tests read in the direction that the user asked about."""

    tests: Discordant | Student
    alpha: float
    alternative: str
    lower_is_better: bool
    bound: float  # no difference can be larger

    @property
    def tail(self) -> float:
        return self.alpha / 2 if self.alternative == "two-sided" else self.alpha

    @cached_property
    def _sides(self) -> tuple[Floats, list[bool]]:
        """The one-sided log p that counts, and whether it is that for a positive difference."""
        if self.alternative != "two-sided":
            upward = (self.alternative == "b-better") != self.lower_is_better
            logs = self.tests.log_tail(upward)
            return logs, [upward] * len(logs)
        up, down = self.tests.log_tail(True), self.tests.log_tail(False)
        return np.minimum(up, down), (up <= down).tolist()

    @cached_property
    def log_p(self) -> Floats:
        return (self._sides[0] + math.log(self.alpha / self.tail)).clip(max=0)

    def p_values(self) -> list[PValue]:
        sides = round(self.alpha / self.tail)
        tails = (self.tests.exact_tail(at, upward) for at, upward in enumerate(self._sides[1]))
        return [
            p_value(log_p, None if tail is None else min(Fraction(1), sides * tail))
            for log_p, tail in zip(self.log_p.tolist(), tails, strict=True)
        ]

    def winners(self, log_p: Floats) -> Floats:
        """1 where B is better, −1 where A is, and 0 where the test cannot tell."""
        return np.where(np.array(self._sides[1]) != self.lower_is_better, 1.0, -1.0) * rejects(log_p, self.alpha)

    def verdicts(self, log_p: Floats) -> list[Verdict]:
        names: tuple[Verdict, ...] = ("inconclusive", "b_better", "a_better")
        return [names[int(winner)] for winner in self.winners(log_p).tolist()]

    def detectable(self) -> float | None:
        found = self.tests.detectable(self.tail, self.alternative == "two-sided")
        return found if found and found <= self.bound else None

    def differences(self) -> list[Estimate]:
        value, low, high = self.tests.limits(self.tail)
        if self.alternative != "two-sided":
            open_end = np.where(np.isnan(low), np.nan, np.inf)
            low, high = (low, open_end) if self._sides[1][0] else (-open_end, high)
        return estimates(self.tests.values(), Limits(value, np.maximum(low, -self.bound), np.minimum(high, self.bound)))
