"""How many items, and what could they detect?"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tarazu.analyze.paired import USUAL_POWER, Level
from tarazu.common.notes import Record, note
from tarazu.errors import InputError, LimitError, OptionError
from tarazu.measures.base import UNSEEN
from tarazu.results.base import ACCURACY, Metric
from tarazu.results.power import Power, PowerPoint
from tarazu.stats import Floats
from tarazu.stats import power as exact
from tarazu.stats.clustered_power import Clustered, chance_beyond, least_that, variance_ratios
from tarazu.stats.design import FEW_CLUSTERS
from tarazu.stats.tails import deviate

MOST_ITEMS = 10**10
_FEWEST_PLANNED_CLUSTERS = 6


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

    def _least_difference(self, n: int, power: float, most: float) -> float:
        return float(least_that(lambda each: np.array([self.power(n, each[0]) >= power]), np.array([most]))[0])

    def df(self, n: int) -> float:
        return max(1, self.evenness * (n / self.cluster_size - 1))

    def clusters(self, n: int) -> int | None:
        return math.ceil(n / self.cluster_size) if self.cluster_size > 1 else None


@dataclass(frozen=True)
class _RightOrWrong(_Study):
    disagreement: float

    def _has_clusters(self, n: int) -> bool:
        return self.cluster_size > 1 and round(n / self.cluster_size) >= FEW_CLUSTERS

    def _worth(self, n: int) -> int:
        """The independent items that n rows are worth, where no variance is estimated from their clusters."""
        return int(n / (self.design_effect if self.cluster_size == 1 else self.cluster_size) + 1e-9)

    def power(self, n: int, difference: float) -> float:
        if difference > self.disagreement:
            raise OptionError("analysis.difference_too_large", difference=difference, disagreement=self.disagreement)
        test = self.level.tail, self.level.sides == 2
        if self._has_clusters(n):
            return Clustered(n, self.disagreement, self.design_effect, self.df(n)).power(difference, *test)
        return exact.exact_power(self._worth(n), difference, self.disagreement, *test)

    def size(self, difference: float, power: float) -> int:
        self.power(1, difference)
        if (
            exact.approximate_size(difference, self.disagreement, self.level.tail, power) * self.design_effect
            > MOST_ITEMS
        ):
            raise LimitError("analysis.too_many_items", most=MOST_ITEMS)
        independent = exact.sample_size(difference, self.disagreement, self.level.tail, self.level.sides == 2, power)
        n = math.ceil(independent * self.design_effect - 1e-9)
        if self.cluster_size == 1:
            return n
        least = max(n, math.ceil(_FEWEST_PLANNED_CLUSTERS * self.cluster_size))
        return exact.first_reaching(lambda size: self.power(size, difference) >= power, least, least)

    def detectable(self, n: int, power: float) -> float:
        if not self._worth(n) or self.power(n, self.disagreement) < power:
            raise OptionError("analysis.cannot_reach", n=n, power=power, needed=self.size(self.disagreement, power))
        if self._has_clusters(n):
            return self._least_difference(n, power, self.disagreement)
        test = self.level.tail, self.level.sides == 2
        return exact.detectable_difference(self._worth(n), self.disagreement, *test, power) or self.disagreement


@dataclass(frozen=True)
class _Smooth(_Study):
    """Any other measure. The pilot's standard error shrinks with √n, and its step with n."""

    pilot_n: int
    standard_error: float
    step: float

    def _error_and_thresholds(self, n: int) -> tuple[float, Floats]:
        error, df = max(self.standard_error * math.sqrt(self.pilot_n / n), 1e-300), self.df(n)
        leaving_one_out = 1 if self.cluster_size == 1 else (df + 1) / df
        by_variance = deviate(self.level.tail, df) * error * np.sqrt(leaving_one_out * variance_ratios(df))
        by_step = deviate(self.level.tail) ** 2 * self.step * (self.pilot_n + UNSEEN) / (n + UNSEEN)
        return error, np.maximum(by_variance, by_step)

    def power(self, n: int, difference: float) -> float:
        error, thresholds = self._error_and_thresholds(n)
        return chance_beyond(thresholds, difference, error, self.level.sides == 2)

    def size(self, difference: float, power: float) -> int:
        if self.power(MOST_ITEMS, difference) < power:
            raise LimitError("analysis.too_many_items", most=MOST_ITEMS)
        least = math.ceil(_FEWEST_PLANNED_CLUSTERS * self.cluster_size)
        return exact.first_reaching(lambda size: self.power(size, difference) >= power, self.pilot_n, least)

    def detectable(self, n: int, power: float) -> float:
        error, thresholds = self._error_and_thresholds(n)
        return self._least_difference(n, power, float(thresholds.max()) + 9 * error)


def plan_study(
    n: int | None,
    difference: float | None,
    power: float | None,
    level: Level,
    given: Assumptions,
    pilot: Mapping[str, Any] | None,
) -> Power:
    """Two of the size, the difference and the power give the third. The caller adds the settings."""
    study, target = _study(level, given, pilot), power or USUAL_POWER
    if difference is None:
        assert n is not None
        difference = study.detectable(n, target)
    elif n is None:
        if not difference:
            raise OptionError("analysis.no_difference")
        n = study.size(abs(difference), target)
    is_smooth = isinstance(study, _Smooth)
    return Power(
        settings=Record({}),
        notes=(note("cluster_count_unknown"),) if study.design_effect > 1 and study.cluster_size == 1 else (),
        metric=Metric(**pilot["metric"]) if pilot and is_smooth else ACCURACY,
        n=n,
        power=study.power(n, abs(difference)),
        difference=difference,
        disagreement=None if isinstance(study, _Smooth) else study.disagreement,
        design_effect=study.design_effect,
        cluster_count=study.clusters(n),
        _curve=partial(_curve, study, n, abs(difference)),
    )


def _study(level: Level, given: Assumptions, pilot: Mapping[str, Any] | None) -> _RightOrWrong | _Smooth:
    """The pilot's effect is never used."""
    if pilot is not None and pilot.get("kind") != "comparison":
        raise InputError("analysis.pilot_kind")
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
