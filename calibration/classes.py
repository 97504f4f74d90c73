"""Designs for F1 and the like. The true values are scikit-learn's, on the whole population."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn import metrics

from calibration import paired
from calibration.samples import Layout, Population, couple, even, rows, uneven
from calibration.study import Design

METRICS = {
    "f1": metrics.f1_score,
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "balanced-accuracy": metrics.balanced_accuracy_score,
    "macro-f1": partial(metrics.f1_score, average="macro"),
    "weighted-f1": partial(metrics.f1_score, average="weighted"),
}


def population(metric: str, prevalence: np.ndarray, errors: tuple[float, float], alike: float) -> Population:
    """On a share of the items a model guesses, as often as each class occurs; so rare classes are the harder."""
    a, b = ((1 - error) * np.eye(len(prevalence)) + error * prevalence for error in errors)
    joint = np.array([chance * couple(a[true], b[true], alike) for true, chance in enumerate(prevalence)])
    truth, *answers = np.indices(joint.shape).reshape(3, -1)
    scores = tuple(METRICS[metric](truth, each, sample_weight=joint.ravel()) for each in answers)
    return Population(joint.ravel(), dict(zip(("truth", "a", "b"), (truth, *answers), strict=True)), scores)


def _design(metric: str, name: str, prevalence: np.ndarray, error: float, layout: Layout, alike: float = 0.5) -> Design:
    """The better B makes half as many errors."""
    equal = population(metric, prevalence, (error, error), 0.5)
    unequal = population(metric, prevalence, (error, error / 2), alike)
    return paired.design(f"{metric}, {name}, guesses {error:.0%}", layout, equal, unequal, metric=metric)


def binary() -> Iterator[Design]:
    for metric in ("f1", "precision", "recall", "balanced-accuracy"):
        for positive, error, layout in (
            (0.5, 0.4, rows(30)),
            (0.1, 0.3, rows(100)),
            (0.3, 0.08, rows(200)),
            (0.05, 0.3, rows(600)),
            (0.3, 0.3, even(30, 10, 0.3)),
            (0.2, 0.2, uneven(30, 10, 0.1)),
            (0.08, 0.4, even(40, 10, 0.5)),  # the positives fall in a handful of clusters
            (0.3, 0.3, even(10, 20, 0.3)),
        ):
            yield _design(metric, f"{positive:.0%} positive", np.array([1 - positive, positive]), error, layout)
        # One-way disagreements are the hardest case for the pad.
        for layout in (rows(400), even(40, 10, 0.2)):
            yield _design(metric, "30% positive, B only mends", np.array([0.7, 0.3]), 0.18, layout, alike=1)


def multiclass() -> Iterator[Design]:
    for metric in ("macro-f1", "weighted-f1", "balanced-accuracy"):
        for count, skew, error, layout in (
            (3, 0, 0.3, rows(40)),
            (5, 2, 0.3, rows(100)),
            (10, 2, 0.3, rows(300)),
            (20, 1, 0.1, rows(500)),
            (5, 1, 0.3, even(30, 10, 0.3)),
            (10, 1.5, 0.3, uneven(40, 8, 0.1)),
            (5, 1, 0.3, even(10, 20, 0.3)),
        ):
            prevalence = np.arange(1.0, count + 1) ** -skew
            prevalence /= prevalence.sum()
            yield _design(metric, f"{count} classes, rarest {prevalence[-1]:.1%}", prevalence, error, layout)
