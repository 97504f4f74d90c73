"""One estimate with its interval, for any number of models, slices or groups at once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tarazu.analyze.estimates import estimates, numbers, with_parts_named
from tarazu.analyze.resampled import order_limits
from tarazu.analyze.spread import EXACT_METHODS, design_of, sampling_of, spread_of
from tarazu.common.notes import note
from tarazu.results.base import Estimate, Metric
from tarazu.stats import Floats, score_interval
from tarazu.stats.design import Design, rate_design
from tarazu.stats.rates import Limits, clopper_pearson
from tarazu.stats.score_interval import Spread
from tarazu.summarize.summary import Moments


@dataclass(frozen=True)
class Inference:
    """What the analysis needs to know of a measure."""

    metric: Metric
    method: str
    is_share: bool  # of the same rows in every run, so that its own interval can be exact
    range: tuple[float, float]
    why_undefined: str
    hit_weight: float = 1.0  # unless 1, it is such a share with its odds multiplied by this

    @property
    def is_exact(self) -> bool:
        return self.method in EXACT_METHODS

    @property
    def widest_difference(self) -> float:
        return self.range[1] - self.range[0]


@dataclass(frozen=True)
class Marginal:
    moments: Moments
    inference: Inference

    def at(self, index: Any) -> "Marginal":
        return replace(self, moments=self.moments.at(index))

    @cached_property
    def spread(self) -> Spread:
        return spread_of(self.moments.alone(), self.inference.method)

    @cached_property
    def design(self) -> Design:
        if self.inference.is_share:
            return rate_design(self.moments.value, sampling_of(self.moments), self.moments.unexplained)
        return design_of(self.moments, self.spread)

    @cached_property
    def variance(self) -> Floats:
        """The one that its interval rests on."""
        value: Floats = self.moments.value
        return value * (1 - value) / self.design.size if self.inference.is_share else self.spread.variance

    @property
    def has_exact_limits(self) -> bool:
        return self.inference.is_share and self.moments.unexplained is None

    def limits(self, tail: Floats | float) -> Limits:
        value = self.moments.value
        if self.inference.is_share:
            return clopper_pearson(value, self.design.size, tail, self.design.df)
        if self.moments.ordered is not None:
            return Limits(value, *order_limits(self.moments, self.spread.df, tail))
        if self.inference.hit_weight != 1:
            return self.like_a_share(clopper_pearson, tail)
        limits = score_interval.limits(value, self.spread, tail)
        return Limits(limits.value, *(np.clip(each, *self.inference.range) for each in (limits.low, limits.high)))

    def like_a_share(
        self, limits_of: Callable[..., Limits], tail: Floats | float, least_effect: Floats | None = None
    ) -> Limits:
        """The limits of a share that lies as far along its range, and has as large a variance."""
        (lowest, highest), hit_weight = self.inference.range, self.inference.hit_weight
        share = _with_odds_times((self.moments.value - lowest) / (highest - lowest), 1 / hit_weight)
        slope = (highest - lowest) * hit_weight / (1 + (hit_weight - 1) * share) ** 2  # of the value in the share
        size, df = rate_design(share, sampling_of(self.moments).in_units_of(slope), least_effect)
        limits = limits_of(share, size, tail, df)
        return Limits(*(lowest + (highest - lowest) * _with_odds_times(each, hit_weight) for each in limits))

    def estimates(self, alpha: float) -> list[Estimate]:
        """In a flat list."""
        cause = self.inference.why_undefined
        found = estimates(numbers(self.moments), self.limits(alpha / 2), note(cause))
        return with_parts_named(found, self.moments, cause)


def _with_odds_times(share: Floats, times: float) -> Floats:
    return times * share / (1 + (times - 1) * share)
