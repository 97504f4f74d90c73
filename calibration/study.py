"""Designs, what is measured on them, and what counts as a miss."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import stats

ALPHA = 0.05
MOST_REJECTIONS = 0.06
LEAST_COVERAGE = 0.94
CHANCE = 0.01  # a share this unlikely at the limit is more than simulation error


class Share(NamedTuple):
    """How often something happened, and the limit that it should respect, if any."""

    hits: int
    draws: int
    most: float = 1.0
    least: float = 0.0
    among: int = 1  # it is the worst of this many

    @property
    def value(self) -> float:
        return self.hits / self.draws

    @property
    def error(self) -> float:
        return (self.value * (1 - self.value) / self.draws) ** 0.5

    @property
    def outside(self) -> bool:
        return not self.least <= self.value <= self.most

    @property
    def misses(self) -> bool:
        too_many = stats.binom.sf(self.hits - 1, self.draws, self.most)
        too_few = stats.binom.cdf(self.hits, self.draws, self.least)
        return min(too_many, too_few) < CHANCE / self.among


def share(events, **limits) -> Share:
    """NaN marks a draw on which the question did not arise."""
    events = np.asarray(events, float)
    return Share(int(np.nansum(events)), int((~np.isnan(events)).sum()), **limits)


def false_rejections(events) -> Share:
    return share(events, most=MOST_REJECTIONS)


def coverage(events) -> Share:
    """Over the draws that gave an interval. With a column for each of several intervals, the worst of them."""
    columns = np.asarray(events, float).reshape(len(events), -1).T
    shares = [share(column, least=LEAST_COVERAGE, among=len(columns)) for column in columns]
    return min((each for each in shares if each.draws), key=lambda each: (not each.misses, each.value))


def covers(estimate, truth: float) -> float:
    """NaN where there is no interval: that claims nothing, so it earns neither credit nor blame."""
    if estimate.low is None:
        return np.nan
    return estimate.low - 1e-9 <= truth <= (np.inf if estimate.high is None else estimate.high + 1e-9)


Shares = dict[str, Share]


@dataclass(frozen=True)
class Design:
    name: str
    simulate: Callable[[np.random.Generator, int], Shares]
    draws: int
    required: bool = True

    def run(self, seed: int, draws: int) -> Shares:
        # Seeded by name, so that adding or skipping a design changes no other.
        return self.simulate(np.random.default_rng([seed, zlib.crc32(self.name.encode())]), draws)
