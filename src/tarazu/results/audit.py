"""The results of `audit`."""

from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from tarazu.results.base import Estimate, Metric, PValue, Result
from tarazu.results.comparison import Comparison

T = TypeVar("T")

GAP_RATES = {
    "demographic_parity": ("selection_rate",),
    "equalized_odds": ("tpr", "fpr"),
    "equal_opportunity": ("tpr",),
    "predictive_equality": ("fpr",),
    "predictive_parity": ("ppv",),
    "accuracy_parity": ("accuracy",),
}
RATES = ("selection_rate", "base_rate", "tpr", "fpr", "fnr", "tnr", "ppv", "npv", "accuracy")
HEADLINE_GAPS = ("demographic_parity", "equalized_odds")


@dataclass(frozen=True, slots=True)
class ByRate(Generic[T]):
    selection_rate: T
    base_rate: T
    tpr: T
    fpr: T
    fnr: T
    tnr: T
    ppv: T
    npv: T
    accuracy: T


@dataclass(frozen=True, slots=True)
class ByGap(Generic[T]):
    demographic_parity: T
    equalized_odds: T
    equal_opportunity: T
    predictive_equality: T
    predictive_parity: T
    accuracy_parity: T
    score: T | None = None  # of the audit's measure, if it has one


@dataclass(frozen=True, slots=True)
class Counts:
    """Rows, whatever their weights. `selected` includes unlabelled rows; `left_out` rows are not part of `n`."""

    tp: int
    fp: int
    fn: int
    tn: int
    unlabelled: int
    selected: int
    left_out: int


@dataclass(frozen=True, slots=True)
class Contrast:
    difference: Estimate
    ratio: Estimate


@dataclass(frozen=True, slots=True)
class Impact:
    """A group against the one with the highest selection rate. None is undefined, and `ratio` or a note says why."""

    ratio: Estimate
    below_four_fifths: bool | None = None
    z: float | None = None
    fisher_p: PValue | None = None
    fisher_p_adjusted: PValue | None = None
    shortfall: float | None = None


@dataclass(frozen=True, slots=True)
class ScoreBin:
    """How often the outcome is positive among a group's rows with about one score. All groups share the bins."""

    n: int
    mean_score: float | None
    outcome_rate: Estimate
    lowest_score: float
    highest_score: float


@dataclass(frozen=True, slots=True)
class Group:
    key: tuple[str, ...]
    n: int
    counts: Counts
    rates: ByRate[Estimate]
    versus_baseline: ByRate[Contrast] | None = None
    impact: Impact | None = None
    set_aside: bool = False
    score: Estimate | None = None
    calibration: tuple[ScoreBin, ...] = ()


@dataclass(frozen=True, slots=True)
class Apart:
    """Two groups that differ even when every pair is tested."""

    higher: tuple[str, ...]
    lower: tuple[str, ...]
    at_least: float


@dataclass(frozen=True, slots=True)
class Gap(Estimate):
    """A gap or a ratio, with the rate and the two groups that set it."""

    rate: str | None = None
    highest: tuple[str, ...] | None = None
    lowest: tuple[str, ...] | None = None
    among_defined: "Gap | None" = None
    widened_by: tuple[tuple[str, ...], ...] = ()  # tiny groups that make the interval wide
    apart_count: int = 0
    apart: tuple[Apart, ...] = ()  # the pairs furthest apart, up to 2,000
    established: bool = False  # above zero even with alpha shared among the gaps, tables and classes searched


@dataclass(frozen=True, slots=True)
class GroupRates:
    key: tuple[str, ...]
    n: int
    rates: ByRate[Estimate]
    score: Estimate | None = None


@dataclass(frozen=True, slots=True)
class CommonOdds(Estimate):
    """The Mantel–Haenszel odds ratio of a group's being selected, against the baseline's."""

    key: tuple[str, ...] = ()
    strata_disagree: bool = False  # their odds ratios differ beyond chance, and lie on both sides of 1
    established: bool = False  # other than 1, with a fifth of alpha shared among the groups and tables


@dataclass(frozen=True, slots=True)
class Stratum:
    """`values` has each group's selection rate, or its score in an audit by a measure, in the table's order."""

    key: tuple[str, ...]
    n: int
    left_out: bool  # some group has no value in it
    values: tuple[Estimate, ...]


@dataclass(frozen=True, slots=True)
class Controlled:
    """The groups' figures as if each had the mix of strata that all the compared rows have."""

    by: tuple[str, ...]
    groups: tuple[GroupRates, ...]
    gaps: ByGap[Gap]
    ratios: ByGap[Gap]
    common_odds: tuple[CommonOdds, ...]
    strata: tuple[Stratum, ...]
    left_out: ByGap[int] | None = None  # for each gap, the rows of the strata that it does not rest on


@dataclass(frozen=True, slots=True)
class SweepRates:
    selection_rate: Estimate
    tpr: Estimate
    fpr: Estimate


@dataclass(frozen=True, slots=True)
class SweepGroup:
    key: tuple[str, ...]
    rates: SweepRates


@dataclass(frozen=True, slots=True)
class SweepGaps:
    demographic_parity: Estimate
    equalized_odds: Estimate
    equal_opportunity: Estimate
    predictive_equality: Estimate


@dataclass(frozen=True, slots=True)
class Threshold:
    """The audit if scores at or above this one were selected; if lower is better, those below it."""

    threshold: float
    accuracy: Estimate
    groups: tuple[SweepGroup, ...]
    gaps: SweepGaps


@dataclass(frozen=True, slots=True)
class GroupTable:
    by: tuple[str, ...]
    baseline: tuple[str, ...] | None
    groups: tuple[Group, ...]
    missing_group: int
    gaps: ByGap[Gap]
    ratios: ByGap[Gap]
    controlled: Controlled | None = None
    sweep: tuple[Threshold, ...] = ()


@dataclass(frozen=True, kw_only=True, repr=False)
class Audit(Result):
    """One model's decisions by group. `name` is the model's or, in an audit of each class, the class's."""

    kind: ClassVar[str] = "audit"

    name: str
    cluster_count: int | None
    groups_differ: bool  # a parity or odds gap is established or, given a measure, the gap in that
    overall: Group
    tables: tuple[GroupTable, ...]
    metric: Metric | None = None  # with a measure and no decisions, every rate is undefined


@dataclass(frozen=True, kw_only=True, repr=False)
class AuditByClass(Result):
    kind: ClassVar[str] = "audit_by_class"

    classes: tuple[Audit, ...]


@dataclass(frozen=True, slots=True)
class RateChanges:
    selection_rate: Estimate
    tpr: Estimate
    fpr: Estimate
    accuracy: Estimate


@dataclass(frozen=True, slots=True)
class GroupChange:
    """B − A in each of a group's rates, and that change less the baseline's."""

    key: tuple[str, ...]
    n: int
    rates: RateChanges
    versus_baseline: RateChanges
    score: Estimate | None = None


@dataclass(frozen=True, slots=True)
class ChangeTable:
    by: tuple[str, ...]
    gaps: ByGap[Estimate]
    groups: tuple[GroupChange, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class AuditComparison(Result):
    """Two models' audits on the same rows. `accuracy` is None without a reference."""

    kind: ClassVar[str] = "audit_comparison"

    a: Audit
    b: Audit
    accuracy: Comparison | None
    changes: tuple[ChangeTable, ...]
    score: Comparison | None = None  # by the audit's measure
