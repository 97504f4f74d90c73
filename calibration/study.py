"""Designs, what is measured on them, and what counts as a miss."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import stats

ALPHA = 0.05
MOST_REJECTIONS = 0.06
LEAST_COVERAGE = 0.94
LEAST_POWER = 0.85  # of the best valid rival's
CHANCE = 0.01  # a share this unlikely at the limit is more than simulation error
_SOME_POWER = 0.1  # below it, a ratio of powers is mostly noise

TIMID = {"beyond_reach": ("power",)}
"""Marks a design whose lack of power the docs state."""


class Answer(NamedTuple):
    """What a method says of one draw. `sign` is the direction that it claims, or 0. A test has no limits."""

    sign: float
    low: float = np.nan
    high: float = np.nan


def from_limits(low: float, high: float) -> Answer:
    return Answer(int(low > 1e-12) - int(high < -1e-12), low, high)


def from_estimate(estimate, claims: bool) -> Answer:
    if estimate.value is None:
        return Answer(0)
    return Answer(np.sign(estimate.value) if claims else 0, *_ends(estimate))


def _ends(estimate) -> tuple[float, float]:
    return -np.inf if estimate.low is None else estimate.low, np.inf if estimate.high is None else estimate.high


def covers(estimate, truth: float) -> float:
    """NaN for an undefined value: that claims nothing, so it earns neither credit nor blame."""
    if estimate.value is None:
        return np.nan
    low, high = _ends(estimate)
    return low - 1e-9 <= truth <= high + 1e-9


class Trial(NamedTuple):
    """The answers to many draws from one population."""

    truth: float | np.ndarray  # one for all the draws, or each one's
    ours: Sequence[Answer]
    rivals: Sequence[dict[str, Answer]] = ()
    others: Sequence[Sequence[float]] = ()  # [draw, interval]: whether the result's other intervals cover
    cautious: Sequence[Answer] = ()  # of a comparison: its robust verdicts, and its cautious intervals


class Share(NamedTuple):
    hits: int
    draws: int
    among: int = 1  # it is the worst of this many

    @classmethod
    def of(cls, events, among: int = 1) -> "Share | None":
        """NaN marks a draw on which the question did not arise."""
        events = np.asarray(events, float)
        draws = int((~np.isnan(events)).sum())
        return cls(int(np.nansum(events)), draws, among) if draws else None

    @property
    def value(self) -> float:
        return self.hits / self.draws

    def surely_above(self, limit: float) -> bool:
        return stats.binom.sf(self.hits - 1, self.draws, min(limit, 1)) < CHANCE / self.among

    def surely_below(self, limit: float) -> bool:
        return stats.binom.cdf(self.hits, self.draws, max(limit, 0)) < CHANCE / self.among


class Performance(NamedTuple):
    false_rejections: Share | None
    coverage: Share | None
    power: Share | None
    width: float | None  # the median

    @classmethod
    def of(cls, equal: Sequence[Sequence[Answer]], apart: Sequence[Answer], truth: float) -> "Performance":
        """`equal` has the answers from each population with no difference."""
        wrongly = (Share.of([answer.sign != 0 for answer in answers], among=len(equal)) for answers in equal)
        sign, low, high = np.array(apart, float).reshape(-1, 3).T
        has_limits = ~np.isnan(low + 0 * sign)
        return cls(
            max(filter(None, wrongly), key=lambda share: share.value, default=None),
            Share.of(((low - 1e-9 <= truth) & (truth <= high + 1e-9))[has_limits]),
            Share.of(sign == np.sign(truth)),
            float(np.median((high - low)[has_limits])) if has_limits.any() else None,
        )

    @property
    def holds_level(self) -> bool:
        is_bold = self.false_rejections and self.false_rejections.value > MOST_REJECTIONS
        return not is_bold and not (self.coverage and self.coverage.value < LEAST_COVERAGE)


@dataclass(frozen=True)
class Design:
    """`equal` draws from a population with no difference, and `apart` from one with a difference."""

    name: str
    equal: Callable[[np.random.Generator, int], Trial] | None
    apart: Callable[[np.random.Generator, int], Trial] | None
    draws: int
    tuned: bool = False  # it was looked at while the methods and their constants were chosen
    beyond_reach: tuple[
        str, ...
    ] = ()  # "level", "verdict", "power" or "promise": limits that docs/calibration.md states
    promise: Callable[[], float] | None = None  # the power that `power` gives for it
    unlike: Callable[[np.random.Generator, int], Trial] | None = None  # no difference either, but unlike in shape
    most_rejections: float = MOST_REJECTIONS
    least_power: float = LEAST_POWER

    def run(self, seed: int, draws: int) -> "Finding":
        # Seeded by name, so that adding or skipping a design changes no other.
        rng = np.random.default_rng([seed, zlib.crc32(self.name.encode())])
        equal, apart = (trial(rng, draws) if trial else Trial(0, ()) for trial in (self.equal, self.apart))
        nulls = [equal, self.unlike(rng, draws)] if self.unlike else [equal]

        def of_rival(name: str) -> Performance:
            *if_equal, if_apart = ([draw[name] for draw in trial.rivals] for trial in (*nulls, apart))
            return Performance.of(if_equal, if_apart, apart.truth)

        names = next((trial.rivals[0] for trial in (equal, apart) if trial.rivals), {})
        ours = Performance.of([trial.ours for trial in nulls], apart.ours, apart.truth)
        others = _worst([each for trial in (*nulls, apart) for each in np.array(trial.others, float).T])
        has_cautious = equal.cautious or apart.cautious
        cautious = (
            Performance.of([each.cautious for each in nulls], apart.cautious, apart.truth) if has_cautious else None
        )
        return Finding(self, draws, ours, others, {name: of_rival(name) for name in names}, cautious)


def _worst(intervals: list[np.ndarray]) -> Share | None:
    shares = filter(None, (Share.of(covered, among=len(intervals)) for covered in intervals))
    return min(shares, key=lambda share: (not share.surely_below(LEAST_COVERAGE), share.value), default=None)


class Finding(NamedTuple):
    design: Design
    draws: int
    ours: Performance
    others: Share | None  # the worst coverage among the result's other intervals
    rivals: dict[str, Performance]
    cautious: Performance | None = None

    @property
    def best_rival(self) -> str | None:
        """The most powerful of those that hold their level here."""
        valid = [name for name, rival in self.rivals.items() if rival.holds_level and rival.power]
        return max(valid, key=lambda name: self.rivals[name].power.value, default=None)

    @property
    def relative_power(self) -> float | None:
        theirs = self.best_rival and self.rivals[self.best_rival].power.value
        return self.ours.power.value / theirs if theirs and theirs > _SOME_POWER else None

    @property
    def shortfalls(self) -> list[str]:
        """The rules that are missed by more than simulation error."""
        power, guarded = self.ours.power, self.cautious or self.ours

        def is_bold(found: Performance) -> bool:
            return bool(found.false_rejections and found.false_rejections.surely_above(self.design.most_rejections))

        is_narrow = any(share.surely_below(LEAST_COVERAGE) for share in (guarded.coverage, self.others) if share)
        theirs = self.best_rival and self.rivals[self.best_rival].power.value
        is_timid = theirs and power.surely_below(self.design.least_power * theirs)
        promised = self.design.promise and self.design.promise()
        is_broken = promised and (power.surely_below(promised - 0.03) or power.surely_above(promised + 0.03))
        rules = {
            "level": is_bold(guarded) or is_narrow,
            "verdict": self.cautious and is_bold(self.ours),
            "power": is_timid,
            "promise": is_broken,
        }
        return [rule for rule, is_missed in rules.items() if is_missed]

    @property
    def misses(self) -> list[str]:
        return [rule for rule in self.shortfalls if rule not in self.design.beyond_reach]
