"""Numeric scores, and F1 and the like."""

from functools import partial

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics
from synthetic import limits, predictions

import tarazu

SKLEARN = {
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "f1": metrics.f1_score,
    "balanced-accuracy": metrics.balanced_accuracy_score,
    "macro-f1": partial(metrics.f1_score, average="macro"),
    "weighted-f1": partial(metrics.f1_score, average="weighted"),
}


@pytest.mark.parametrize("offset", [0, 1e7])
def test_the_paired_t_is_scipys_with_a_pad(offset):
    a, b = np.random.default_rng(0).normal([[0], [0.3]], 1, (2, 60)) + offset
    d, result = b - a, tarazu.compare(a=a, b=b, scored=True)
    error = np.sqrt(stats.sem(d) ** 2 + 2 * np.abs(d).max() ** 2 / (60 * 59))
    assert limits(result.difference) == approx(stats.t.interval(0.95, 59, d.mean(), error))
    assert result.p.value == approx(2 * stats.t.sf(abs(d.mean()) / error, 59))
    assert (result.table, result.a.score.value) == (None, approx(a.mean()))
    assert result.a.score.high - result.a.score.value == approx(stats.t.ppf(0.975, 59) * stats.sem(a), rel=0.25)


@pytest.mark.parametrize(("a", "b"), [([0.5, 0.25], [0.5, 0.25]), ([0.3] * 50, [0.1 + 0.2] * 50), ([0.2], [0.7])])
def test_without_a_variance_there_is_no_interval_and_p_is_one(a, b):
    result = tarazu.compare(a=a, b=b, scored=True, margin=0.1)
    assert (limits(result.difference), result.p.value, result.margin.not_worse) == ((None, None), 1, False)


def test_lower_is_better_turns_the_verdict_and_the_margin_but_not_the_difference():
    a = np.linspace(1, 2, 30)
    b = a - 0.5 + np.sin(a * 40) / 10
    result = tarazu.compare(a=a, b=b, scored=True, lower_is_better=True, margin=0.1, alternative="b-better")
    assert (result.verdict, result.margin.not_worse, result.difference.low) == ("b_better", True, None)
    assert result.difference.value == approx((b - a).mean())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"b": [0.1, np.inf]}, "infinite"),
        ({"b": [0.1, 1e200]}, "absurdly large"),
        ({"method": "exact"}, "--method t"),
        ({"metric": "f1"}, "--truth"),
        ({"b": [0.1, None], "missing": "wrong", "lower_is_better": True}, "no worst value"),
    ],
)
def test_bad_scores(options, message):
    with pytest.raises(tarazu.TarazuError, match=message):
        tarazu.compare(**{"a": [0.5, 0.2], "b": [0.1, 0.4], "scored": True} | options)


@pytest.mark.parametrize("metric", SKLEARN)
def test_metrics_are_scikit_learns(metric):
    data = predictions(1, classes=2 if metric in ("precision", "recall", "f1") else 6)
    result = tarazu.compare(data, truth="y", a="a", b="b", metric=metric)
    a, b = (SKLEARN[metric](data["y"], data[model]) for model in "ab")
    assert (result.a.score.value, result.b.score.value, result.difference.value) == approx((a, b, b - a))
    assert (result.difference.low > 0) == (result.p.value < 0.05)


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("metric", ["f1", "macro-f1"])
def test_the_jackknife_against_leaving_each_unit_out(metric, clustered):
    data = predictions(2, n=60, classes=2 if metric == "f1" else 3)
    y, a, b = data["y"], data["a"], data["b"]
    unit = np.arange(60) // (3 if clustered else 1)
    units = unit.max() + 1

    def difference(kept):
        return SKLEARN[metric](y[kept], b[kept]) - SKLEARN[metric](y[kept], a[kept])

    whole = difference(unit >= 0)
    variance = (units - 1) / units * sum((difference(unit != each) - whole) ** 2 for each in range(units))
    classes = [1] if metric == "f1" else range(3)
    pad = (
        sum((2 / ((y == c).sum() + ((a == c).sum() + (b == c).sum()) / 2 + 1)) ** 2 for c in classes)
        / len(classes) ** 2
    )
    result = tarazu.compare(truth=y, a=a, b=b, metric=metric, cluster=unit if clustered else None)
    fixed, broke = ((b == y) & (a != y)).sum(), ((a == y) & (b != y)).sum()
    variance, t = variance + pad, stats.t.ppf(0.975, units - 1)
    slope = clustered * max(0, 2 * (fixed - broke) / (fixed + broke) - 1) * variance * whole / (whole**2 + variance)
    low, high = limits(result.difference)
    assert (low, high - whole) == approx(
        (whole - t * np.sqrt(variance), t * np.sqrt(variance + slope * (high - whole)))
    )


def test_a_macro_average_runs_over_the_references_classes():
    y, a, b = list("aabbcc"), list("aabbcc"), list("azbbcc")
    result = tarazu.compare(truth=y, a=a, b=b, metric="macro-f1")
    assert result.b.score.value == approx(metrics.f1_score(y, b, average="macro", labels=list("abc")))


@pytest.mark.parametrize("failure", [None, "no idea"])
def test_a_failure_on_a_negative_is_a_false_positive(failure):
    result = tarazu.compare(
        truth=[1, 1, 0, 0], a=[1, 1, 1, 0], b=[1, 1, failure, failure], metric="f1", missing="wrong"
    )
    assert result.b.score.value == approx(metrics.f1_score([1, 1, 0, 0], [1, 1, 1, 1]))


def test_precision_without_a_selection_is_undefined():
    result = tarazu.compare(truth=[1, 0, 1, 0], a=[0, 0, 0, 0], b=[1, 0, 1, 1], metric="precision")
    assert (result.a.score.value, result.difference.value, result.verdict) == (None, None, "inconclusive")
    assert "predicts no positives" in " ".join(str(result).split())
    assert "p = " not in str(result)


@pytest.mark.parametrize(("positive", "classes"), [(0, 2), (2, 4)])
def test_the_positive_class_can_be_named(positive, classes):
    data = predictions(3, classes=classes)
    result = tarazu.compare(data, truth="y", a="a", b="b", metric="f1", positive=positive)
    assert result.a.score.value == approx(metrics.f1_score(data["y"] == positive, data["a"] == positive))


def test_a_threshold_makes_decisions_of_scores():
    scores = {"a": [0.9, 0.5, 0.1, 0.6], "b": np.array([0.7, 0.2, 0.3, 0.8], np.float32)}
    result = tarazu.compare(truth=[1, 0, 0, 1], threshold=0.7, **scores)
    assert (result.a.score.value, result.b.score.value) == (0.75, 1)
