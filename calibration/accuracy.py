"""Designs with right/wrong outcomes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from calibration import paired
from calibration.peers import mcnemar_p
from calibration.samples import Layout, Population, dominated, even, pick, right_or_wrong, rows, uneven
from calibration.study import Design


def _design(layout: Layout, disagreement: float, difference: float) -> Design:
    equal, unequal = right_or_wrong(disagreement, 0), right_or_wrong(disagreement, difference)
    return paired.design(f"Disagree {disagreement:g}, differ {difference:g}", layout, equal, unequal, mcnemar_p)


def independent() -> Iterator[Design]:
    for n, disagreement, difference in (
        (10, 0.5, 0.4),
        (20, 0.4, 0.3),
        (50, 0.05, 0.04),
        (50, 0.9, 0.4),
        (100, 0.2, 0.12),
        (200, 0.02, 0.02),
        (1000, 0.005, 0.004),
        (1000, 0.1, 0.03),
    ):
        yield _design(rows(n), disagreement, difference)


def clustered() -> Iterator[Design]:
    for layout in (
        even(30, 10, 0),
        even(30, 2, 0.5),
        even(30, 10, 0.1),
        even(30, 20, 0.5),
        uneven(30, 10, 0.1),
        uneven(30, 10, 0.5),
        dominated(30, 10, 0.2),
        even(100, 5, 0.3),
        uneven(100, 5, 0.3),
        even(3, 30, 0.2),
        even(6, 30, 0.2),
        even(12, 20, 0.5),
        uneven(12, 10, 0.2),
    ):
        yield _design(layout, 0.25, 0.1)
    for layout in (even(30, 20, 0.1), uneven(30, 10, 0.3), uneven(100, 5, 0.3)):
        yield _design(layout, 0.04, 0.02)


@dataclass(frozen=True)
class _Collapsing(Population):
    """In a share of the clusters, B is wrong on the items that both would get right."""

    share: float

    def kinds(self, rng: np.random.Generator, layout: Layout, draws: int) -> np.ndarray:
        kinds = pick(self.chances, layout.uniform(rng, draws))
        collapsed = rng.random((draws, len(layout.sizes))) < self.share
        return np.where(collapsed[:, layout.cluster] & (kinds == 0), 1, kinds)


def _collapsing(share: float, difference: float) -> Population:
    loss = share * right_or_wrong(0.25, 0).chances[0]
    usual = right_or_wrong(0.25, difference + loss)
    return _Collapsing(usual.chances, usual.columns, (usual.scores[0], usual.scores[1] - loss), share)


def severe() -> Iterator[Design]:
    for share, count in ((0.1, 30), (0.1, 100), (0.03, 30), (0.03, 100)):
        equal, unequal = _collapsing(share, 0), _collapsing(share, 0.05)
        name = f"B collapses in {share:.0%} of clusters"
        yield paired.design(name, even(count, 20, 0), equal, unequal, mcnemar_p, missable=True)
