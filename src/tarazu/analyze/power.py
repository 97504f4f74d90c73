"""How many items, and what could they detect?"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from tarazu.analyze.paired import Level
from tarazu.common.notes import Note, Record, note
from tarazu.errors import InputError, LimitError, OptionError
from tarazu.measures.base import UNSEEN
from tarazu.results.base import ACCURACY, Metric
from tarazu.results.power import Power, PowerPoint
from tarazu.stats import power as exact
from tarazu.stats.sign_flip import fewest_units
from tarazu.stats.t_power import least_that, power_of
from tarazu.stats.tails import deviate

MOST_ITEMS = 10**10
_MOST_ERRORS = 200  # standard errors, in a difference that can be detected


class Assumptions(NamedTuple):
    """What the user stated, which overrides what a pilot showed."""

    disagreement: float | None
    design_effect: float | None
    cluster_size: float | None


@dataclass(frozen=True)
class _Study(ABC):
    level: Level
    design_effect: float
    cluster_size: float
    evenness: float  # degrees of freedom for each cluster past the first: 1 where they are of one size

    @abstractmethod
    def power(self, n: int, difference: float) -> float: ...

    def _power_given(self, error: float, n: int, difference: float, grain: float = 0) -> float:
        """Of the t and sign-flip tests, given the estimate's standard error."""
        units = n / self.cluster_size
        df = max(1, self.evenness * (units - 1))
        return power_of(difference, max(error, 1e-300), grain, units, df, self.level.tail, self.level.sides)

    def _least_size(self, difference: float, power: float, guess: int) -> int:
        if self.power(MOST_ITEMS, difference) < power:
            raise LimitError("analysis.too_many_items", most=MOST_ITEMS)
        return exact.first_reaching(lambda size: self.power(size, difference) >= power, guess, self._fewest_items)

    @property
    def _fewest_items(self) -> int:
        return math.ceil(fewest_units(self.level.tail) * self.cluster_size)

    def clusters(self, n: int) -> int | None:
        return math.ceil(n / self.cluster_size) if self.cluster_size > 1 else None


@dataclass(frozen=True)
class _RightOrWrong(_Study):
    disagreement: float

    def _worth(self, n: int) -> int:
        """The independent items that n rows are worth."""
        return int(n / self.design_effect + 1e-9)

    def power(self, n: int, difference: float) -> float:
        if difference > self.disagreement:
            raise OptionError("analysis.difference_too_large", difference=difference, disagreement=self.disagreement)
        if self.cluster_size > 1:
            variance = self.design_effect * (self.disagreement - difference**2) / n
            return self._power_given(math.sqrt(variance), n, difference, grain=1 / n)
        return exact.exact_power(self._worth(n), difference, self.disagreement, self.level.tail, self.level.sides == 2)

    def size(self, difference: float, power: float) -> int:
        self.power(1, difference)
        if (
            exact.approximate_size(difference, self.disagreement, self.level.tail, power) * self.design_effect
            > MOST_ITEMS
        ):
            raise LimitError("analysis.too_many_items", most=MOST_ITEMS)
        independent = exact.sample_size(difference, self.disagreement, self.level.tail, self.level.sides == 2, power)
        n = math.ceil(independent * self.design_effect - 1e-9)
        return n if self.cluster_size == 1 else self._least_size(difference, power, n)

    def detectable(self, n: int, power: float) -> float:
        if not self._worth(n) or self.power(n, self.disagreement) < power:
            raise OptionError("analysis.cannot_reach", n=n, power=power, needed=self.size(self.disagreement, power))
        if self.cluster_size > 1:
            return least_that(lambda each: self.power(n, each) >= power, self.disagreement)
        test = self.level.tail, self.level.sides == 2
        return exact.detectable_difference(self._worth(n), self.disagreement, *test, power) or self.disagreement


@dataclass(frozen=True)
class _Smooth(_Study):
    """Any other measure. The pilot's standard error shrinks with √n, and its step with n."""

    pilot_n: int
    standard_error: float
    step: float

    def _error(self, n: int) -> float:
        return self.standard_error * math.sqrt(self.pilot_n / n)

    def power(self, n: int, difference: float) -> float:
        return self._power_given(self._error(n), n, difference)

    def size(self, difference: float, power: float) -> int:
        return self._least_size(difference, power, self.pilot_n)

    def detectable(self, n: int, power: float) -> float:
        found = least_that(lambda each: self.power(n, each) >= power, _MOST_ERRORS * self._error(n))
        if math.isinf(found):
            raise OptionError("analysis.cannot_reach", n=n, power=power, needed=max(self._fewest_items, n + 1))
        return found

    def robust_size(self, difference: float) -> int:
        """With fewer items, a failure that the sample missed could cancel such a lead."""
        return (
            math.ceil(float(deviate(self.level.tail)) ** 2 * self.step * (self.pilot_n + UNSEEN) / difference) - UNSEEN
        )


def plan_study(settings: Record, level: Level, given: Assumptions, pilot: Mapping[str, Any] | None) -> Power:
    """Two of the settings' size, difference and power give the third."""
    study, n, difference, target = _study(level, given, pilot), settings.n, settings.difference, settings.power
    if difference is None:
        assert n is not None
        difference = study.detectable(n, target)
    elif n is None:
        if not difference:
            raise OptionError("analysis.no_difference")
        n = study.size(abs(difference), target)
    is_smooth = isinstance(study, _Smooth)
    return Power(
        settings=settings,
        notes=tuple(_remarks(study, n, abs(difference))),
        metric=Metric(**pilot["metric"]) if pilot and is_smooth else ACCURACY,
        n=n,
        power=study.power(n, abs(difference)),
        difference=difference,
        disagreement=None if isinstance(study, _Smooth) else study.disagreement,
        design_effect=study.design_effect,
        cluster_count=study.clusters(n),
        _curve=partial(_curve, study, n, abs(difference)),
    )


def _remarks(study: _RightOrWrong | _Smooth, n: int, difference: float) -> Iterator[Note]:
    if study.design_effect > 1 and study.cluster_size == 1:
        yield note("cluster_count_unknown")
    if isinstance(study, _Smooth) and difference and (needed := study.robust_size(difference)) > n:
        yield note("more_for_a_gate", needed=needed)


def _study(level: Level, given: Assumptions, pilot: Mapping[str, Any] | None) -> _RightOrWrong | _Smooth:
    """The pilot's effect is never used."""
    if pilot is not None and pilot.get("kind") != "comparison":
        raise InputError("analysis.pilot_kind")
    if pilot is not None and pilot["difference"]["value"] is None:
        raise InputError("analysis.pilot_undefined")
    pilot_effect, size, evenness = _clustering(pilot or {})
    common = level, given.design_effect or pilot_effect, given.cluster_size or size, evenness
    if pilot is None or _is_right_or_wrong(pilot):
        disagreement = given.disagreement
        if pilot is not None and disagreement is None:
            disagreement = (pilot["table"]["only_a_right"] + pilot["table"]["only_b_right"]) / pilot["n"]
        if not disagreement:
            raise OptionError("analysis.no_disagreement")
        return _RightOrWrong(*common, disagreement)
    if pilot.get("runs") or pilot.get("folds"):
        raise InputError("analysis.pilot_reruns")
    if not pilot.get("noise"):
        raise InputError("analysis.pilot_without_noise")
    if not pilot["noise"]["standard_error"]:
        raise InputError("analysis.pilot_without_spread")
    if given.disagreement is not None:
        raise OptionError("analysis.disagreement_of_measure", metric=pilot["metric"]["name"])
    more = (given.design_effect or pilot_effect) / pilot_effect
    return _Smooth(*common, pilot["n"], pilot["noise"]["standard_error"] * math.sqrt(more), pilot["noise"]["step"])


def _is_right_or_wrong(pilot: Mapping[str, Any]) -> bool:
    """Whether its table of counts is all there is to it."""
    settings = pilot.get("settings", {})
    is_plain = not (
        settings.get("weight") or settings.get("gold") or pilot.get("folds") or settings.get("average") == "tasks"
    )
    return bool(pilot.get("table")) and is_plain and settings.get("metric", "accuracy") in ("accuracy", "mean")


def _clustering(pilot: Mapping[str, Any]) -> tuple[float, float, float]:
    """The design effect, the clusters' size and their evenness."""
    if not (clusters := pilot.get("clusters")):
        return 1.0, 1.0, 1.0
    evenness = clusters["df"] / (clusters["count"] - 1) if clusters["df"] and clusters["count"] > 1 else 1.0
    return clusters["design_effect"], pilot["n"] / clusters["count"], evenness


def _curve(study: _RightOrWrong | _Smooth, n: int, difference: float) -> tuple[PowerPoint, ...]:
    sizes = sorted({max(1, round(n * step / 8)) for step in range(1, 17)})
    return tuple(PowerPoint(size, study.power(size, difference)) for size in sizes)
