"""What a scan hands to the analysis. It is the same for every measure.

An item's influence z is how far the estimate moves for each unit of the item's weight w. A cluster's share of the
weight is h, and its residual e is the sum of its items' wz, over 1 − h.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from tarazu.measures.base import Array, Sums


class ClusterSums(NamedTuple):
    number: Array
    concentration: Array  # Σh²
    lever: Array  # Σa, where a = h²/(1 − h)
    lever_squared: Array  # Σa²
    cr3: Array  # Σe²
    cr2: Array  # Σe²(1 − h)
    third_moment: Array  # Σe³
    fourth_moment: Array  # Σe⁴


@dataclass(frozen=True)
class UndefinedParts:
    """The tasks or folds in which a measure has no value, though it has one in others."""

    column: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class OrderedScores:
    """What the interval of a quantile is read from."""

    scores: Array  # ascending
    so_far: Array  # the share of the weight up to and including each
    share: float  # the quantile's
    design_effect: float


@dataclass(frozen=True)
class Moments:
    """Some estimates, in arrays of one shape. A value is NaN where it is undefined."""

    value: Array
    rows: Array  # how many it rests on
    kish: Array  # what their weights leave of them: (Σw)²/Σw²
    variance: Array  # Σ(wz)², as if the rows were independent
    third_moment: Array  # Σ(wz)³
    fourth_moment: Array  # Σ(wz)⁴, for a difference
    down: Array  # how far a few unseen items could lower it
    up: Array  # or raise it
    down_alone: Array | None = None  # for its own interval, where another model has widened the range of the scores
    up_alone: Array | None = None
    exact: Array | None = None  # fractions, where the sums are counts
    disagreement: Array | None = None  # for two shares of the same items: the share on which they differ
    unexplained: Array | None = None  # for a standardised share: how much of an item's variance lies within strata
    clusters: ClusterSums | None = None
    bias: Array | None = None  # the jackknife's estimate, for an average over parts
    contributions: Array | None = None  # to a difference: `swaps.Contributions`, or None where many units differ
    undefined_in: Array | None = None  # for an average over parts: its `UndefinedParts`, or None
    differing: Array | None = None  # for a resampled difference: on how many units
    log_swap_tail: Array | None = None  # and the least log p that swapping the models on those allows
    ordered: Array | None = None  # for a quantile: its `OrderedScores`
    between_runs: Array | None = None  # further variance, from retraining
    runs_df: Array | None = None

    @property
    def units(self) -> Array:
        """How many independent ones it rests on: clusters, or else rows."""
        return self.clusters.number if self.clusters else self.rows

    def alone(self) -> "Moments":
        """As they would be if no other model had been read."""
        if self.down_alone is None or self.up_alone is None:
            return self
        return replace(self, down=self.down_alone, up=self.up_alone)

    def map(self, change: Callable[[Array], Array]) -> "Moments":
        arrays = {name: array for name, array in vars(self).items() if array is not None and name != "clusters"}
        changed: dict[str, Any] = {name: change(array) for name, array in arrays.items()}
        return Moments(**changed, clusters=self.clusters and ClusterSums(*map(change, self.clusters)))

    def at(self, index: Any) -> "Moments":
        return self.map(lambda array: array[index])

    def flat(self) -> "Moments":
        return self.map(lambda array: array.ravel())


@dataclass(frozen=True)
class Summary:
    """A series is a model's measure, or one of an audit's rates. With runs, it is the mean of several."""

    marginal: Moments  # [slice, series]
    pairs: Moments  # [slice, pair]: the second series minus the first
    sums: Sums  # [slice, part, run]: of each term
    by_part: Array  # [slice, part, run]: the value within each part
    scores: tuple[float, float]  # the range that was allowed for an item's score, in a measure that has one
    across: dict[tuple[int, int], Array]  # for two series, [slice, slice]: Σee′ over the clusters that span slices

    def of_slices(self, places: Array) -> "Summary":
        if len(places) == len(self.by_part):
            return self
        return Summary(
            self.marginal.at(places),
            self.pairs.at(places),
            {name: sums[places] for name, sums in self.sums.items()},
            self.by_part[places],
            self.scores,
            {series: matrix[places][:, places] for series, matrix in self.across.items()},
        )
