"""Rules that hold for every measure, however the rows were sampled. All data is synthetic."""

import numpy as np
import pytest
from pytest import approx
from synthetic import limits

import tarazu
from calibration import synthetic as kinds
from calibration.paired import compare_alone, roles
from calibration.pools import Layout, Luck
from calibration.reference import MEASURES

ROWS = 240
KINDS = {
    "accuracy": kinds.right_or_wrong(0.7),
    "mean": kinds.graded(0.5),
    "unbounded mean": kinds.durations(0.5),
    **dict.fromkeys(["precision", "recall", "f1"], kinds.decisions(0.4)),
    **dict.fromkeys(
        ["balanced-accuracy", "macro-f1", "weighted-f1", "micro-f1", "mcc", "kappa"], kinds.classes(3, 0.5)
    ),
    **dict.fromkeys(["auc", "average-precision", "brier", "log-loss"], kinds.probabilities(0.4)),
    **dict.fromkeys(["mae", "rmse"], kinds.forecasts(0.2)),
    **dict.fromkeys(["wer", "cer"], kinds.transcripts(0.2)),
    **dict.fromkeys(["pass@3", "pass^3"], kinds.attempts()),
}
_ROW = np.arange(ROWS)
SAMPLINGS = {
    "rows": {},
    "clusters": {"cluster": np.sqrt(_ROW).astype(int)},
    "four clusters": {"cluster": _ROW % 4},
    "weights": {"weight": 1 + _ROW % 5 / 2},
    "tasks": {"task": np.digitize(_ROW, [40, 110])},
    "tasks, clusters and weights": {"task": _ROW // 120, "cluster": _ROW // 6, "weight": 1.0 + _ROW % 3},
    "folds": {"fold": _ROW % 5},
    "runs": {"run": _ROW // 80, "item": _ROW % 80},
    "judges": {},
}


def _has_meaning(metric, sampling):
    if sampling == "judges":
        return metric in ("accuracy", "mean")
    return sampling != "runs" or not metric.startswith("pass")


EVERYTHING = pytest.mark.parametrize(
    ("metric", "sampling"), [(metric, each) for metric in KINDS for each in SAMPLINGS if _has_meaning(metric, each)]
)


def table_of(metric, sampling, lead=0.4):
    table = KINDS[metric](Luck(Layout(ROWS), ROWS), lead).columns | SAMPLINGS[sampling]
    if sampling == "runs" and "truth" in table:  # every run sees the same items
        table["truth"] = table["truth"][table["item"]]
        if metric in ("wer", "cer"):
            table |= {model: np.minimum(table[model], table["truth"]) for model in "ab"}
    return table


def compare(metric, sampling, table, a="a", b="b", **options):
    measure = MEASURES[metric]
    if sampling == "judges":
        table = table | {f"gold_{model}": np.where(_ROW % 3 == 0, table[model], np.nan) for model in "ab"}
        options["gold"] = [f"gold_{a}", f"gold_{b}"]
    if sampling == "runs":
        options["id"] = "item"
    return compare_alone(measure.shown(table), a=a, b=b, **measure.options | options)


@EVERYTHING
def test_swapping_the_models_mirrors_the_interval(metric, sampling):
    table = table_of(metric, sampling)
    forth, back = compare(metric, sampling, table), compare(metric, sampling, table, "b", "a")
    assert limits(back.difference) == approx((-forth.difference.high, -forth.difference.low), rel=1e-6)
    assert limits(back.cautious) == approx((-forth.cautious.high, -forth.cautious.low), rel=1e-6)
    assert back.p.value == approx(forth.p.value, rel=1e-6)


@EVERYTHING
def test_the_interval_and_the_verdict_turn_where_alpha_passes_p(metric, sampling):
    table = table_of(metric, sampling)
    p = compare(metric, sampling, table).p.value
    for alpha in (min(0.98 * p, 0.3), min(1.02 * p, 0.3)):
        result = compare(metric, sampling, table, alpha=max(alpha, 1e-6))
        low, high = limits(result.difference)
        assert (low > 0 or high < 0) == (p < result.settings.alpha) == (result.verdict != "inconclusive")
        assert result.cautious.low <= low <= result.difference.value <= high <= result.cautious.high
        assert result.robust == (result.cautious.low > 0 or result.cautious.high < 0)


def _spoilt(metric, table):
    """B's outputs, with one further mistake on an item that it did well on."""
    b, truth = table["b"].copy(), table.get("truth")
    if metric in ("unbounded mean", "mean", "accuracy", "pass@3", "pass^3"):
        b[b.argmax()] = b.min()
    elif metric in ("wer", "cer"):
        b[(truth - b).argmax()] += 1
    elif metric in ("mae", "rmse"):
        b[np.abs(b - truth).argmin()] += 2
    elif b.dtype.kind == "f":
        b[(b * truth).argmax()] = np.median(b)
    else:
        b[np.flatnonzero((b == truth) & (b == 1))[0]] = 0
    return b


@EVERYTHING
def test_one_further_mistake_does_not_make_an_identical_model_look_safer(metric, sampling):
    table = table_of(metric, sampling)
    if sampling == "runs":  # a mistake can make runs that differ more alike
        table["a"] = table["a"][table["item"]]
    table["b"] = table["a"]
    same, worse = (compare(metric, sampling, table | {"b": b}) for b in (table["b"], _spoilt(metric, table)))
    low, high = limits(same.difference)
    assert same.difference == same.cautious
    assert -np.inf < low < 0 < high < np.inf
    if same.metric.lower_is_better:
        assert worse.cautious.high >= high * (1 - 1e-6)
    else:
        assert worse.cautious.low <= low * (1 - 1e-6)


@pytest.mark.parametrize("sampling", ["rows", "clusters", "weights"])
@pytest.mark.parametrize("metric", ["recall", "f1", "auc", "mean", "wer"])
def test_swapping_the_models_mirrors_the_change_in_a_gap(metric, sampling):
    measure = MEASURES[metric]
    table = measure.shown(table_of(metric, sampling) | {"group": _ROW % 3})
    forth, back = (
        tarazu.audit(table, a=a, b=b, by="group", **roles(table), **measure.options).changes[0].gaps.score
        for a, b in ("ab", "ba")
    )
    assert limits(back) == approx((-forth.high, -forth.low))
