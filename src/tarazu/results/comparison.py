"""The result of `compare`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

from tarazu.results.base import ACCURACY, Estimate, Metric, PValue, Result, Test, Verdict
from tarazu.results.sampling import Clusters, Gold, Runs

_UNKNOWN = Estimate(None, None, None, None)  # a field with a default may be absent from a stored result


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
class Margin:
    """Where the cautious interval lies against the margin. With none of the three true, the data cannot tell."""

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
    simultaneous: Estimate = _UNKNOWN  # the cautious interval, two-sided and widened to hold for all slices at once
    cautious: Estimate = _UNKNOWN
    robust: bool = False
    out_of_reach: bool = False


@dataclass(frozen=True, slots=True)
class Part:
    """A task, or a class with its recall. As for a slice, the verdict is adjusted and the interval is not."""

    name: str
    n: int
    a: Estimate
    b: Estimate
    difference: Estimate
    p: PValue
    p_adjusted: PValue
    verdict: Verdict
    simultaneous: Estimate
    metric: Metric
    cautious: Estimate = _UNKNOWN
    robust: bool = False
    out_of_reach: bool = False


@dataclass(frozen=True, slots=True)
class Confusion:
    """How many items of one class got one wrong answer from each model. An answer that is no class is None."""

    truth: str
    answer: str | None
    a: int
    b: int


@dataclass(frozen=True, slots=True)
class Noise:
    """What `power` needs of a pilot: the difference's standard error, and how far one unseen item could move it."""

    standard_error: float
    step: float


@dataclass(frozen=True, slots=True)
class Fragility:
    """The share of items on which the worst failure would cancel a lead, and the items that would rule that out."""

    share: float
    items_needed: int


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
    cautious: Estimate = _UNKNOWN  # the difference, with an interval that allows for failures that the sample missed
    robust: bool = False  # the verdict holds by that interval too
    fragility: Fragility | None = None  # of a verdict that is not robust
    out_of_reach: bool = False  # the items or clusters are too few for any verdict, whatever their scores
    test: Test = "mcnemar"
    clusters: Clusters | None
    margin: Margin | None
    slices: tuple[Slice, ...]
    _detectable: Callable[[], float | None] | None = field(compare=False)
    metric: Metric = ACCURACY
    tasks: tuple[Part, ...] = ()
    classes: tuple[Part, ...] = ()
    confusions: tuple[Confusion, ...] = ()  # those that moved most, up to ten
    runs: tuple[Runs, ...] = ()  # of A and of B
    folds: int | None = None
    gold: Gold | None = None
    noise: Noise | None = None

    @cached_property
    def detectable(self) -> float | None:
        """If inconclusive: the smallest true difference that these items would detect four times in five."""
        return self._detectable() if self._detectable else None
