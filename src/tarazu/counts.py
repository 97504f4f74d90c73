"""What the counting hands to the analysis: small arrays of sums, and the definitions that both sides share."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tarazu.common.notes import Note

Sums = NDArray[np.float64]
Key = tuple[str, ...]

MOST_GROUPS = MOST_MODELS = MOST_CLASSES = 1000


def pairs_of(models: int) -> tuple[NDArray[np.intp], ...]:
    """The earlier and the later model of each pair."""
    places = np.arange(models)
    return np.nonzero(places[:, None] < places)


class Ledger(NamedTuple):
    used: int
    left_out: dict[str, int]


class Spread(NamedTuple):
    """Sums over clusters, for means. h is a cluster's share of the weight, and e = h(its mean − the mean)/(1 − h)."""

    number: Sums
    concentration: Sums  # Σh²
    lever: Sums  # Σa, where a = h²/(1 − h)
    lever_squared: Sums  # Σa²
    cr3: Sums  # Σe²
    cr2: Sums  # Σe²(1 − h)

    def at(self, index: Any) -> "Spread":
        return Spread(*(each[index] for each in self))


@dataclass(frozen=True)
class ScoreSums:
    """Sums of per-item scores. Arrays run over [slice], [slice, model] or [slice, pair], pairs in the order of
    `pairs_of`, and d is the later model's score minus the earlier one's."""

    n: Sums
    total: Sums
    difference: Sums  # Σd
    squared: Sums  # Σd²
    largest: Sums  # max |d|
    differing: Sums  # how many d are not zero
    variance: Sums  # of each model's scores
    reach: Sums  # the largest distance of a model's score from its mean
    spread: Spread | None = None  # of each model's mean
    pair_spread: Spread | None = None  # of each pair's mean difference

    @classmethod
    def of_bits(cls, n: Sums, total: Sums, disagreements: Sums) -> "ScoreSums":
        """For scores of 0 and 1, the other sums follow from these."""
        first, second = pairs_of(total.shape[1])
        mean = total / n[:, None]
        variance = total * (1 - mean) / np.maximum(n - 1, 1)[:, None]
        reach = np.maximum(mean, 1 - mean) * (variance > 0)
        lead = total[:, second] - total[:, first]
        return cls(n, total, lead, disagreements, disagreements.clip(0, 1), disagreements, variance, reach)


@dataclass(frozen=True)
class ClassSums:
    """One slice's counts for F1 and the like. Models run over the first axis and classes over the last."""

    units: int  # clusters, or items
    reference: Sums
    predicted: Sums
    hits: Sums
    jackknife: Sums  # Σ(θ without a unit − θ)², for A, B and B − A
    shares: Sums  # with clusters, the first four sums of a `Spread` of the metric's denominators, for the same three


@dataclass(frozen=True)
class Scores:
    """The tally behind a comparison or a ranking."""

    models: tuple[str, ...]
    binary: bool
    lower_is_better: bool
    overall: ScoreSums
    keys: tuple[Key, ...] = ()
    slices: ScoreSums | None = None
    classes: tuple[ClassSums, ...] = ()  # for a class metric: overall, then each slice
    ledger: Ledger | None = None
    notes: tuple[Note, ...] = ()


def class_terms(metric: str, reference: Any, predicted: Any, hits: Any) -> tuple[Any, Any, Any]:
    """A class's weight, numerator and denominator in a metric, which is the weighted mean of those ratios.

    It takes arrays or engine expressions. Binary metrics are given the positive class alone.
    """
    if metric.endswith("f1"):
        numerator, denominator = hits * 2, reference + predicted
    else:
        numerator, denominator = hits, predicted if metric == "precision" else reference
    if metric in ("weighted-f1", "accuracy"):
        return reference, numerator, denominator
    return (reference if metric == "macro-f1" else denominator).clip(0, 1), numerator, denominator


UNLABELLED = 2
RATES = ("selection_rate", "base_rate", "tpr", "fpr", "fnr", "tnr", "ppv", "npv", "accuracy")
CHANGING_RATES = ("selection_rate", "tpr", "fpr", "accuracy")
"""The rates whose denominators are the same rows for both models."""


class Measures(NamedTuple):
    """Means over the cells [truth (no, yes, unlabelled), decision of each model], flattened: [measure, cell]."""

    value: Sums
    counted: Sums


def _measures(models: int) -> Measures:
    """Each model's RATES and then, for two models, B − A in the CHANGING_RATES."""
    truth, *decisions = np.indices((3,) + (2,) * models).reshape(models + 1, -1)
    yes, no, labelled = truth == 1, truth == 0, truth != UNLABELLED
    rates = [
        {
            "selection_rate": (chosen, truth >= 0),
            "base_rate": (yes, labelled),
            "tpr": (chosen, yes),
            "fpr": (chosen, no),
            "fnr": (1 - chosen, yes),
            "tnr": (1 - chosen, no),
            "ppv": (yes, labelled & (chosen == 1)),
            "npv": (no, labelled & (chosen == 0)),
            "accuracy": (chosen == truth, labelled),
        }
        for chosen in decisions
    ]
    means = [each[name] for each in rates for name in RATES]
    if models == 2:
        means += [(1 * rates[1][name][0] - rates[0][name][0], rates[0][name][1]) for name in CHANGING_RATES]
    value, counted = np.array(means, dtype=float).swapaxes(0, 1)
    return Measures(value * counted, counted)


MEASURES = {models: _measures(models) for models in (1, 2)}


@dataclass(frozen=True)
class GroupCounts:
    """One table of an audit. Arrays run over [group, cell] or, for `spread`, [group, measure]."""

    by: Key
    keys: tuple[Key, ...]
    rows: Sums
    left_out: Sums  # [group]: rows without a prediction
    missing_group: int = 0
    weights: tuple[Sums, Sums] | None = None  # Σw and Σw²
    spread: Spread | None = None
    shared: Sums | None = None  # [measure, group, group]: Σ eᵢeⱼ over the clusters that span two groups


@dataclass(frozen=True)
class Decisions:
    """The tally behind an audit."""

    models: tuple[str, ...]
    has_truth: bool
    overall: GroupCounts
    tables: tuple[GroupCounts, ...]
    ledger: Ledger | None = None
    notes: tuple[Note, ...] = ()
