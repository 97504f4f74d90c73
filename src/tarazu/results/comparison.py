"""The results of `compare`, `rank` and `power`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

from tarazu.results.base import Estimate, PValue, Result, Verdict


@dataclass(frozen=True, slots=True)
class Model:
    name: str
    score: Estimate


@dataclass(frozen=True, slots=True)
class PairedTable:
    both_right: int
    only_a_right: int
    only_b_right: int
    both_wrong: int


@dataclass(frozen=True, slots=True)
class Clusters:
    """`df` is None where no level shift was made."""

    count: int
    design_effect: float
    df: float | None
    effective_n: float


@dataclass(frozen=True, slots=True)
class Margin:
    """Where the interval lies against the margin. With none of the three true, the data cannot tell."""

    value: float
    not_worse: bool
    equivalent: bool
    worse: bool


@dataclass(frozen=True, slots=True)
class Slice:
    """The interval is not adjusted for the number of slices; the verdict is. A missing value's key is empty."""

    key: tuple[str, ...]
    n: int
    a: Estimate
    b: Estimate
    difference: Estimate
    p: PValue
    p_adjusted: PValue
    verdict: Verdict


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(Result):
    """Model B against model A on the same items."""

    kind: ClassVar[str] = "comparison"

    n: int
    a: Model
    b: Model
    table: PairedTable | None
    difference: Estimate
    odds_ratio: Estimate | None
    p: PValue
    verdict: Verdict
    clusters: Clusters | None
    margin: Margin | None
    slices: tuple[Slice, ...]
    _detectable: Callable[[], float | None] | None = field(compare=False)

    @cached_property
    def detectable(self) -> float | None:
        """If inconclusive: the smallest true difference that these items would detect four times in five."""
        return self._detectable() if self._detectable else None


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

    @cached_property
    def pairs(self) -> tuple[Pair, ...]:
        return self._pairs()


@dataclass(frozen=True, slots=True)
class PowerPoint:
    n: int
    power: float


@dataclass(frozen=True, kw_only=True, repr=False)
class Power(Result):
    """What a comparison of a given size can detect."""

    kind: ClassVar[str] = "power"

    n: int
    power: float
    difference: float
    disagreement: float
    design_effect: float
    cluster_count: int | None
    _curve: Callable[[], tuple[PowerPoint, ...]] = field(compare=False)

    @cached_property
    def curve(self) -> tuple[PowerPoint, ...]:
        """The power for the same difference at sizes around `n`."""
        return self._curve()
