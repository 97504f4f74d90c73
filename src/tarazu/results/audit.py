"""The results of `audit`."""

from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from tarazu.results.base import Estimate, PValue, Result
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
class Group:
    key: tuple[str, ...]
    n: int
    counts: Counts
    rates: ByRate[Estimate]
    versus_baseline: ByRate[Contrast] | None = None
    impact: Impact | None = None
    set_aside: bool = False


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
    apart: tuple[Apart, ...] = ()  # the pairs furthest apart, up to twenty


@dataclass(frozen=True, slots=True)
class GroupTable:
    by: tuple[str, ...]
    baseline: tuple[str, ...] | None
    groups: tuple[Group, ...]
    missing_group: int
    gaps: ByGap[Gap]
    ratios: ByGap[Gap]


@dataclass(frozen=True, kw_only=True, repr=False)
class Audit(Result):
    """One model's decisions by group. `name` is the model's or, in an audit of each class, the class's."""

    kind: ClassVar[str] = "audit"

    name: str
    cluster_count: int | None
    groups_differ: bool  # a parity or odds gap is above zero, allowing for the number of tables and classes
    overall: Group
    tables: tuple[GroupTable, ...]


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
