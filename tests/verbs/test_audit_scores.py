"""Audits by a measure, over thresholds and by calibration."""

from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from fairlearn.metrics import MetricFrame
from pytest import approx
from sklearn import metrics
from synthetic import applicants, limits

import tarazu


@pytest.mark.parametrize(
    ("metric", "peer", "column"),
    [("f1", metrics.f1_score, "a"), ("auc", metrics.roc_auc_score, "s"), ("mae", metrics.mean_absolute_error, "s")],
)
def test_gaps_in_a_measure_are_fairlearns(metric, peer, column):
    data = applicants(0).with_columns(h=pl.col("c") % 2)
    result = tarazu.audit(data, truth="y", pred=column, by=["g", "h"], metric=metric)
    for table in result.tables:
        features = data.select(table.by).to_pandas()
        frame = MetricFrame(
            metrics=peer, y_true=data["y"].to_numpy(), y_pred=data[column].to_numpy(), sensitive_features=features
        )
        assert [group.score.value for group in table.groups] == approx(frame.by_group.tolist())
        assert (table.gaps.score.value, table.ratios.score.value) == approx((frame.difference(), frame.ratio()))
    assert (result.overall.rates.tpr.value is not None) == (metric == "f1")


def test_the_finding_is_about_the_measure():
    rng, group = np.random.default_rng(1), np.arange(400) % 2
    seconds = rng.normal(30, 5, 400)
    alike, apart = (tarazu.audit(pred=seconds + lag * group, by=group, scored=True) for lag in (0, 5))
    assert (alike.groups_differ, apart.groups_differ) == (False, True)
    assert tarazu.audit(pred=seconds - 31 + 5 * group, by=group, scored=True).tables[0].ratios.score.undefined


def test_rows_without_a_reference_count_for_selection_and_not_for_the_measure():
    result = tarazu.audit(truth=[1, 0, 1, None], pred=[1, 1, 0, 1], by=["x"] * 4, metric="f1")
    assert (result.overall.score.exact, result.overall.rates.selection_rate.exact) == (Fraction(1, 2), Fraction(3, 4))


@pytest.mark.parametrize(
    "design", [{}, {"cluster": "c", "weight": "w"}, {"lower_is_better": True, "positive": 0}], ids=str
)
@pytest.mark.parametrize("digits", [1, 6])
def test_each_point_of_a_sweep_is_the_audit_at_that_threshold(design, digits):
    data, given = applicants(2, digits=digits), {"truth": "y", "pred": "s", "by": "g", **design}
    sweep = tarazu.audit(data, sweep=True, **given).tables[0].sweep
    cuts = [point.threshold for point in sweep]
    assert cuts == sorted(data["s"].unique()) if digits == 1 else (len(cuts), cuts) == (49, sorted(set(cuts)))
    for point in sweep[1::4]:
        alone = tarazu.audit(data, threshold=point.threshold, **given)
        for got, want in (
            (point.accuracy, alone.overall.rates.accuracy),
            (point.groups[1].rates.fpr, alone.tables[0].groups[1].rates.fpr),
            (point.gaps.demographic_parity, alone.tables[0].gaps.demographic_parity),
            (point.gaps.equalized_odds, alone.tables[0].gaps.equalized_odds),
        ):
            assert (got.value, *limits(got)) == approx((want.value, *limits(want)), abs=1e-7)


@pytest.mark.parametrize("design", [{}, {"lower_is_better": True, "positive": 0}, {"weight": "w"}], ids=str)
@pytest.mark.parametrize("metric", ["f1", "precision"])
def test_a_measure_of_decisions_stands_beside_a_sweep_and_calibration(metric, design):
    data = applicants(2).with_columns(y=pl.when(pl.col("c") > 2).then("y"))
    given = {"truth": "y", "pred": "s", "by": "g", "threshold": 0.55, **design}
    of_measure, of_scores = {"metric": metric}, {"sweep": True, "calibration": True}
    both, measured, swept = (
        tarazu.audit(data, **given, **more).tables[0] for more in (of_measure | of_scores, of_measure, of_scores)
    )
    assert (both.gaps, both.sweep) == (measured.gaps, swept.sweep)
    assert [group.calibration for group in both.groups] == [group.calibration for group in swept.groups]


@pytest.mark.parametrize("digits", [1, 6])
def test_calibration_against_a_group_by(digits):
    data = applicants(3, digits=digits)
    result = tarazu.audit(data, truth="y", pred="s", by="g", calibration=True)
    assert [each.n for each in result.overall.calibration] == (
        [90] * 10 if digits > 1 else data["s"].value_counts().sort("s")["count"].to_list()
    )
    for group in result.tables[0].groups:
        rows = data.filter(g=group.key[0])
        assert sum(each.n for each in group.calibration) == len(rows)
        for each in group.calibration:
            assert {each.lowest_score, each.highest_score} <= set(data["s"])
            inside = rows.filter(pl.col("s").is_between(each.lowest_score, each.highest_score))
            assert (each.n, each.mean_score, each.outcome_rate.value) == approx(
                (len(inside), inside["s"].mean(), inside["y"].mean())
            )


def test_impact_is_against_a_named_baseline():
    counts = {
        name: {"tp": selected, "fp": 0, "fn": 10 - selected, "tn": 0}
        for name, selected in zip("ABC", (8, 5, 4), strict=True)
    }
    groups = tarazu.audit_counts(counts, impact=True, baseline="B").tables[0].groups
    assert [group.impact.ratio.exact for group in groups] == [Fraction(8, 5), 1, Fraction(4, 5)]


def test_two_models_by_a_measure():
    data = applicants(4)
    result = tarazu.audit(data, truth="y", a="a", b="b", by="g", metric="f1")
    alone = tarazu.compare(data, truth="y", a="a", b="b", by="g", metric="f1")
    assert limits(result.score.difference) == approx(limits(alone.difference))
    assert [limits(group.score) for group in result.changes[0].groups] == [
        approx(limits(each.cautious)) for each in alone.slices
    ]
    change = result.changes[0].gaps.score
    assert (
        change.low < change.value == approx(result.b.tables[0].gaps.score.value - result.a.tables[0].gaps.score.value)
    )


def test_both_sides_of_the_compas_dispute(public_data):
    given = {
        "truth": "two_year_recid",
        "pred": "decile_score",
        "by": "race",
        "where": {"race": ["African-American", "Caucasian"]},
    }
    groups = (
        tarazu.audit(public_data / "compas.csv", **given, threshold=5, metric="auc", calibration=True).tables[0].groups
    )
    assert [(round(each.score.value, 3), round(each.rates.fpr.value, 2)) for each in groups] == [
        (0.692, 0.45),
        (0.693, 0.23),
    ]


@pytest.mark.parametrize("average", [None, "items"])
@pytest.mark.parametrize(
    ("given", "field"),
    [
        ({"truth": "y", "a": "a", "b": "b"}, "accuracy"),
        ({"truth": "y", "a": "a", "b": "b", "cluster": "c", "weight": "w"}, "accuracy"),
        ({"truth": "y", "a": "a", "b": "b", "metric": "f1"}, "score"),
        ({"truth": "y", "a": "s", "b": "w", "threshold": 0.6, "metric": "f1", "positive": 1}, "score"),
        ({"a": "a", "b": "b", "scored": True, "lower_is_better": True}, "score"),
        ({"a": "s", "b": "w", "scored": True}, "score"),
    ],
)
def test_two_models_audit_has_the_comparison_that_compare_gives(given, field, average):
    data = applicants(7).with_columns(y=pl.when(pl.col("c") > 2).then("y"), task=pl.col("dept").clip(0, 2))
    given = given | {"task": "task", "average": average}
    audit, alone = tarazu.audit(data, by="g", sweep="threshold" in given, **given), tarazu.compare(data, **given)
    within = getattr(audit, field)
    assert (within.n, within.rows, within.table, within.verdict) == (alone.n, alone.rows, alone.table, alone.verdict)
    for got, want in zip((within, *within.tasks), (alone, *alone.tasks), strict=True):
        assert (got.difference.value, *limits(got.difference)) == approx(
            (want.difference.value, *limits(want.difference))
        )
    assert within.settings.metric == alone.settings.metric
    assert audit.settings.metric == (alone.settings.metric if field == "score" else None)
    own = audit.a.overall.score if field == "score" else audit.a.overall.rates.accuracy
    assert own.value == approx(alone.a.score.value)


def test_a_groups_rate_is_the_mean_of_its_tasks():
    data = applicants(8).with_columns(task=pl.col("dept").clip(0, 1), p=(pl.col("s") >= 0.5).cast(int))
    given = {"truth": "y", "pred": "s", "threshold": 0.5, "by": "g", "task": "task"}
    table = tarazu.audit(data.with_columns(pl.col("s").mul(10).floor() / 10), **given, sweep=True, impact=True).tables[
        0
    ]
    by_task = data.filter(y=1).group_by("g", "task").agg(pl.col("p").mean())
    want = by_task.group_by("g").agg(pl.col("p").mean()).sort("g")["p"].to_list()
    (at_half,) = (step for step in table.sweep if step.threshold == 0.5)
    assert [each.rates.tpr.value for each in table.groups] == approx(want)
    assert [each.rates.tpr.value for each in at_half.groups] == approx(want)
    assert {(each.impact.fisher_p, each.impact.shortfall) for each in table.groups} == {(None, None)}
