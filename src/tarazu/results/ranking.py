"""The result of `rank`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

from tarazu.results.base import ACCURACY, Estimate, Metric, PValue, Result, Test, Verdict
from tarazu.results.sampling import Gold, Runs


@dataclass(frozen=True, slots=True)
class RankedModel:
    name: str
    score: Estimate
    rank_low: int
    rank_high: int
    tied_for_first: bool


@dataclass(frozen=True, slots=True)
class Pair:
    """A is the model that stands higher. The interval is not adjusted for the number of pairs; the verdict is."""

    a: str
    b: str
    difference: Estimate
    p: PValue
    p_adjusted: PValue
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class Omnibus:
    """Cochran's Q."""

    statistic: float
    df: int
    p: PValue


@dataclass(frozen=True, slots=True)
class Board:
    """The ranking within one slice or task, corrected for its own pairs."""

    key: tuple[str, ...]
    n: int
    metric: Metric
    models: tuple[RankedModel, ...]
    out_of_reach: bool = False


@dataclass(frozen=True, kw_only=True, repr=False)
class Ranking(Result):
    """Many models on the same items, best first."""

    kind: ClassVar[str] = "ranking"

    n: int
    cluster_count: int | None
    models: tuple[RankedModel, ...]
    beats: tuple[tuple[int, ...], ...]  # for each model, the places in `models` of those that it beats
    omnibus: Omnibus | None
    _pairs: Callable[[], tuple[Pair, ...]] = field(compare=False)
    metric: Metric = ACCURACY
    slices: tuple[Board, ...] = ()
    tasks: tuple[Board, ...] = ()
    runs: tuple[Runs, ...] = ()
    folds: int | None = None
    gold: Gold | None = None
    out_of_reach: bool = False  # the items or clusters are too few for any pair to differ, whatever their scores
    test: Test = "mcnemar"

    @cached_property
    def pairs(self) -> tuple[Pair, ...]:
        return self._pairs()
