"""The results of `audit`."""

from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeVar

from tarazu.common.notes import Key, Note, note
from tarazu.results.base import Estimate, Metric, PValue, Result
from tarazu.results.comparison import Comparison

T = TypeVar("T")

SCORE = "score"
"""The audit's measure. It stands among the rates and among the gaps."""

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
OWN_GAPS = {SCORE: SCORE} | {rates[0]: name for name, rates in GAP_RATES.items() if len(rates) == 1}
"""For each rate, the gap in it alone."""

FOUR_FIFTHS = 0.8
Standing = Literal[
    "under_four_fifths", "four_fifths_in_doubt", "under_by_chance", "not_ruled_out", "reaches_four_fifths"
]
"""The gravest first. The first three are under four-fifths in the sample: surely, or with a ratio that is under 1 but
may reach that line, or with one that may be 1."""


def rates_in(gap: str) -> tuple[str, ...]:
    return GAP_RATES.get(gap, (SCORE,))


@dataclass(frozen=True, slots=True)
class Scope:
    """Which gaps an audit has, and what its decisions and outcomes are called in the data."""

    gaps: tuple[str, ...]
    selected: Note
    positive: Note
    negative: Note

    @property
    def has_decisions(self) -> bool:
        return "demographic_parity" in self.gaps

    @property
    def has_truth(self) -> bool:
        """For its decisions."""
        return "equalized_odds" in self.gaps

    @property
    def headline_gaps(self) -> tuple[str, ...]:
        return tuple(name for name in self.gaps if name in (SCORE, *HEADLINE_GAPS))

    @property
    def main_rates(self) -> tuple[str, ...]:
        return tuple(rate for name in self.headline_gaps for rate in rates_in(name))

    @property
    def decision_rates(self) -> tuple[str, ...]:
        return tuple(rate for rate in self.main_rates if rate != SCORE)

    def event(self, rate: str) -> Note:
        """What a rate counts."""
        if rate == "accuracy":
            return note("model_is_right")
        return self.positive if rate in ("base_rate", "ppv") else self.selected

    def among(self, rate: str) -> Note | None:
        """The rows that a rate counts among, unless that is all of them."""
        return {"tpr": self.positive, "fpr": self.negative, "ppv": self.selected}.get(rate)


UNNAMED = Scope((), note("model_says_yes"), note("outcome_is_yes"), note("outcome_is_no"))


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

    def __getitem__(self, name: str) -> T:
        found: T = getattr(self, name)
        return found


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

    def fraction(self, rate: str) -> tuple[int, int]:
        """A rate's numerator and denominator, if its rows count alike."""
        positives, negatives = self.tp + self.fn, self.fp + self.tn
        return {
            "selection_rate": (self.selected, positives + negatives + self.unlabelled),
            "base_rate": (positives, positives + negatives),
            "tpr": (self.tp, positives),
            "fpr": (self.fp, negatives),
            "ppv": (self.tp, self.tp + self.fp),
            "accuracy": (self.tp + self.tn, positives + negatives),
        }[rate]


@dataclass(frozen=True, slots=True)
class Tested(Estimate):
    """Its interval is for itself alone. To be `established`, it must also allow for all else that was examined."""

    established: bool = False


@dataclass(frozen=True, slots=True)
class PairGap(Tested):
    """One group against another that was picked from many, with limits that allow for the picking."""

    rate: str | None = None
    higher: Key | None = None
    lower: Key | None = None
    values: tuple[float, ...] = ()  # of the higher, and of the lower
    stratum: Key | None = None  # if it is within one
    scores: tuple[float, ...] = ()  # the least and the greatest, if it is within a range of them


@dataclass(frozen=True, slots=True)
class Contrast:
    difference: Estimate
    ratio: Estimate


@dataclass(frozen=True, slots=True)
class Impact:
    """A group against a named baseline, or else the highest rate. If undefined, `ratio` or a note says why."""

    ratio: Estimate
    below_four_fifths: bool | None = None
    z: float | None = None
    fisher_p: PValue | None = None
    fisher_p_adjusted: PValue | None = None
    shortfall: float | None = None
    standing: Standing | None = None
    against: Key | None = None  # the group whose rate divides
    is_against_baseline: bool = False
    surely_under: Key | None = None  # a group of whose rate it is surely under four-fifths
    against_highest: "Impact | None" = None  # if the baseline is another group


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
    key: Key
    n: int
    counts: Counts
    rates: ByRate[Estimate]
    versus_baseline: ByRate[Contrast] | None = None
    impact: Impact | None = None
    set_aside: bool = False
    score: Estimate | None = None
    calibration: tuple[ScoreBin, ...] = ()
    too_small: bool = False


@dataclass(frozen=True, slots=True)
class Apart:
    """Two groups whose difference is established."""

    higher: Key
    lower: Key
    at_least: float


@dataclass(frozen=True, slots=True)
class Gap(Tested):
    """A gap or a ratio, with the rate and the two groups that set it."""

    rate: str | None = None
    highest: Key | None = None
    lowest: Key | None = None
    among_defined: "Gap | None" = None
    widened_by: tuple[Key, ...] = ()  # tiny groups that make the interval wide
    apart_count: int = 0
    apart: tuple[Apart, ...] = ()  # the pairs furthest apart, up to 2,000

    @property
    def as_measured(self) -> "Gap":
        """An undefined gap still says something of the groups that have the rate."""
        return self.among_defined or self


@dataclass(frozen=True, slots=True)
class CalibrationGap(Tested):
    """The gap in how often the outcome is positive at the same score, pooled over the scores."""

    highest: Key | None = None
    lowest: Key | None = None
    firmest: PairGap | None = None  # if it is established
    in_range: PairGap | None = None  # one that is established within some range of scores


@dataclass(frozen=True, slots=True)
class GroupRates:
    key: Key
    n: int
    rates: ByRate[Estimate]
    score: Estimate | None = None


def value_of(group: Group | GroupRates, rate: str) -> Estimate:
    estimate: Estimate = group.score if rate == SCORE and group.score else getattr(group.rates, rate)
    return estimate


@dataclass(frozen=True, slots=True)
class CommonOdds(Tested):
    """The Mantel–Haenszel odds ratio of a group's being selected, against the baseline's."""

    key: Key = ()
    strata_disagree: bool = False  # it is shown to be above the baseline in one, and below in another


@dataclass(frozen=True, slots=True)
class Stratum:
    """`values` has each group's selection rate, or its score in an audit by a measure, in the table's order."""

    key: Key
    n: int
    left_out: bool  # some group has no value in it
    values: tuple[Estimate, ...]


@dataclass(frozen=True, slots=True)
class Imbalance:
    """Within the user's bands of a control, one group is still shown to have higher values of it than another."""

    control: str
    higher: Key
    lower: Key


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
    stratum_gaps: ByGap[PairGap] | None = None  # for each gap, in the stratum where its lower limit is highest
    stratum_ratios: ByGap[PairGap] | None = None
    imbalances: tuple[Imbalance, ...] = ()


@dataclass(frozen=True, slots=True)
class SweepRates:
    selection_rate: Estimate
    tpr: Estimate
    fpr: Estimate


@dataclass(frozen=True, slots=True)
class SweepGroup:
    key: Key
    rates: SweepRates


@dataclass(frozen=True, slots=True)
class SweepGaps:
    demographic_parity: Tested
    equalized_odds: Tested
    equal_opportunity: Tested
    predictive_equality: Tested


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
    baseline: Key | None
    groups: tuple[Group, ...]
    missing_group: int
    gaps: ByGap[Gap]
    ratios: ByGap[Gap]
    controlled: Controlled | None = None
    sweep: tuple[Threshold, ...] = ()
    base_rate_gap: Gap | None = None
    calibration_gap: CalibrationGap | None = None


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
    scope: Scope = UNNAMED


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

    key: Key
    n: int
    rates: RateChanges
    versus_baseline: RateChanges
    score: Estimate | None = None


@dataclass(frozen=True, slots=True)
class ChangeTable:
    by: tuple[str, ...]
    gaps: ByGap[Tested]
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
