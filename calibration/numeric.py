"""Designs with numeric scores."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import special, stats

from calibration import paired
from calibration.peers import paired_t_p
from calibration.samples import Population, couple, even, rows, scored, uneven
from calibration.study import Design

_NORMAL = special.ndtri((np.arange(100) + 0.5) / 100)
_CREDIT = np.linspace(0, 1, 5)


def _normal(better: bool) -> Population:
    return scored(1.0, _NORMAL[:, None], _NORMAL[:, None] + _NORMAL + 0.4 * better)


def _log_normal(better: bool) -> Population:
    item, luck = np.exp(0.8 * _NORMAL[:, None, None]), np.exp(0.6 * _NORMAL)
    return scored(1.0, item * luck[:, None], item * luck * (1.35 if better else 1))


def _pass_rates(better: bool) -> Population:
    passes = np.arange(6)
    a, b = (stats.betabinom.pmf(passes, 5, skill, 0.5) for skill in (1, 1 + 0.6 * better))
    return scored(couple(a, b, 0.6), passes[:, None] / 5, passes / 5)


def _sparse(share: float, better: bool) -> Population:
    """Partial credit that differs on a share of the items. A better B wins nine in ten of those."""
    wins = 0.9 if better else 0.5
    lower = np.tri(5, k=-1) / 10
    return scored(
        (1 - share) * np.eye(5) / 5 + share * (wins * lower.T + (1 - wins) * lower), _CREDIT[:, None], _CREDIT
    )


def _lopsided(better: bool) -> Population:
    """Small gains on many items, and a total loss on one in a hundred."""
    gains = 0.2 if better else 0.1
    return scored([0.01, gains, 0.5 - gains, 0.49], [1, 0.5, 0.5, 0.8], [0, 0.6, 0.5, 0.8])


def _designs(name: str, population, layouts, missable: bool = False) -> Iterator[Design]:
    equal, unequal = population(False), population(True)
    return (paired.design(name, layout, equal, unequal, paired_t_p, missable) for layout in layouts)


def scores() -> Iterator[Design]:
    yield from _designs("Normal", _normal, [rows(10), rows(50), uneven(30, 5, 0.3)])
    yield from _designs("Log-normal", _log_normal, [rows(30), rows(200)])
    yield from _designs("Pass rates", _pass_rates, [rows(20), rows(100), even(30, 10, 0.3), even(8, 20, 0.3)])
    sparse = [rows(30), rows(100), rows(500), even(30, 10, 0.1), even(30, 10, 0.5), uneven(30, 10, 0.3)]
    yield from _designs("10% differ", partial(_sparse, 0.1), [*sparse, uneven(100, 5, 0.3), even(10, 20, 0.3)])
    yield from _designs("25% differ", partial(_sparse, 0.25), [uneven(30, 10, 0.5), even(60, 5, 0.7)])
    yield from _designs("4% differ", partial(_sparse, 0.04), [uneven(60, 8, 0.2)])
    yield from _designs("2% differ", partial(_sparse, 0.02), [rows(100), rows(500), even(50, 10, 0.3)])


def severe() -> Iterator[Design]:
    yield from _designs("B loses all on 1% of items", _lopsided, [rows(100), rows(300), rows(1000)], missable=True)
