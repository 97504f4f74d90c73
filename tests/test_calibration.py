"""A quick, seeded part of the calibration study, and checks of the study itself. All data is synthetic."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from fairlearn.metrics import MetricFrame, selection_rate
from pytest import approx
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar

import tarazu
from calibration import classes, peers
from calibration.__main__ import main
from calibration.families import FAMILIES
from calibration.groups import Groups, Weights
from calibration.paired import compare_each
from calibration.samples import even, right_or_wrong, rows, uneven
from calibration.study import coverage, false_rejections


@pytest.mark.parametrize(
    ("family", "name", "draws"),
    [
        ("accuracy", "differ 0.3; 20 rows", 1000),
        ("clusters", "differ 0.1; 30 clusters of 2–84, ρ 0.1", 500),
        ("scores", "10% differ; 100 rows", 1000),
        ("binary", "recall, 30% positive, B only mends, guesses 18%; 40 clusters", 250),
        ("binary", "precision, 8% positive", 250),
        ("multiclass", "macro-f1, 5 classes, rarest 2.7%", 250),
        ("ranks", "12 tied", 80),
        ("gaps", "6 tied groups", 100),
        ("surveys", "Weights 1–30; 4 tied groups", 50),
        ("changes", "5 tied groups", 20),
        ("power", "215 rows", 1000),
    ],
)
def test_a_required_design_holds(family, name, draws):
    design = next(design for source in FAMILIES[family][1] for design in source() if name in design.name)
    assert design.required
    assert {measure: share for measure, share in design.run(0, draws).items() if share.misses} == {}


def test_the_command_fails_when_intervals_are_too_narrow(monkeypatch, capsys):
    words = ["--family", "accuracy", "--scale", "0.05"]
    assert main(words) == 0
    monkeypatch.setattr(tarazu, "compare", partial(tarazu.compare, alpha=0.3))
    assert main(words) == 1
    assert "Missed: " in capsys.readouterr().err


def test_a_miss_is_more_than_simulation_error():
    def events(hits):
        return np.arange(1000) < hits

    assert [false_rejections(events(hits)).misses for hits in (0, 70, 85)] == [False, False, True]
    assert [coverage(events(hits)).misses for hits in (1000, 930, 915)] == [False, False, True]
    assert coverage(np.column_stack([events(990), events(900)])).hits == 900


def test_clusters_have_the_stated_correlation_and_leave_rows_uniform():
    values = even(2, 5, 0.3).uniform(np.random.default_rng(0), 20_000)
    expected = np.kron(np.eye(2), np.full((5, 5), 0.3)) + 0.7 * np.eye(10)
    assert np.corrcoef(values.T) == approx(expected, abs=0.03)
    assert stats.kstest(values[:, -1], "uniform").pvalue > 0.01


@pytest.mark.parametrize("layout", [rows(200), uneven(30, 5, 0.3)], ids=["rows", "clusters"])
@pytest.mark.parametrize("metric", ["accuracy", "macro-f1"])
def test_a_draw_gives_the_same_as_a_slice_or_alone(metric, layout):
    labelled = classes.population("macro-f1", np.array([0.6, 0.3, 0.1]), (0.3, 0.2), 0.5)
    sample = labelled.sample(np.random.default_rng(0), layout, 3)
    sliced = next(each for each in compare_each(sample, layout, metric=metric) if each.key == ("1",))
    alone = tarazu.compare(**{name: each[1] for name, each in sample.items()}, metric=metric, cluster=layout.cluster)
    for first, second in ((sliced.difference, alone.difference), (sliced.a, alone.a.score)):
        assert (first.value, first.low, first.high) == approx((second.value, second.low, second.high))
    assert (sliced.p_adjusted.value, sliced.verdict) == (approx(alone.p.value), alone.verdict)


def test_a_clustered_recall_has_the_interval_of_the_audits_true_positive_rate():
    layout = uneven(30, 8, 0.4)
    sample = classes.population("recall", np.array([0.8, 0.2]), (0.4, 0.2), 0.5).sample(
        np.random.default_rng(0), layout, 1
    )
    truth, a, b = (sample[name][0] for name in ("truth", "a", "b"))
    recall = tarazu.compare(truth=truth, a=a, b=b, metric="recall", cluster=layout.cluster).a.score
    tpr = tarazu.audit(truth=truth, pred=a, by=b, cluster=layout.cluster).overall.rates.tpr
    assert (recall.low, recall.high) == approx((tpr.low, tpr.high), abs=0.005)


def test_the_peers_tests_are_those_of_statsmodels_and_scipy():
    a, b = right_or_wrong(0.3, 0.1).sample(np.random.default_rng(0), rows(100), 1).values()
    table = np.bincount(2 * a[0] + b[0]).reshape(2, 2)
    assert peers.mcnemar_p(a, b) == approx([mcnemar(table, exact=False, correction=False).pvalue])
    assert peers.paired_t_p(a, b) == approx(stats.ttest_rel(a, b, axis=1).pvalue)


def test_the_fast_bootstrap_has_the_quantiles_of_fairlearns():
    rng, weights = np.random.default_rng(0), Weights((1, 4), (0.7, 0.3), (0, 1))
    groups = Groups(np.repeat([0, 1, 2], [80, 40, 12]), rows(132), [0, 1, -1], [0, 0, 0], weights)
    sample = groups.sample(rng, 1)[0]
    levels, resamples = np.array([0.025, 0.25, 0.5, 0.75, 0.975]), 200
    frame = MetricFrame(
        metrics=selection_rate,
        y_true=sample[2],
        y_pred=sample[0],
        sensitive_features=groups.member,
        sample_params={"sample_weight": np.take(weights.values, sample[3])},
        n_boot=resamples,
        ci_quantiles=levels.tolist(),
        random_state=0,
    )
    counts = groups.count(sample).sum(axis=3).transpose(0, 3, 1, 2)
    ours = peers.bootstrap_gaps(rng, counts, np.array(weights.values, float), 20_000)[:, 0]
    below = (ours[:, None] <= frame.difference_ci()).mean(axis=0)
    assert (np.abs(below - levels) < 3 * np.sqrt(levels * (1 - levels) / resamples)).all()


def test_true_rates_are_what_a_large_sample_shows():
    weights = Weights((1, 4), (0.7, 0.3), (0, 1))
    groups = Groups(np.arange(200_000) % 2, rows(200_000), [0, 1], [-1, 0], weights)
    _, b, truth, stratum = replace(groups, opposed=True).sample(np.random.default_rng(0), 1)[0]
    audit = tarazu.audit(truth=truth, pred=b, by=groups.member, weight=np.take(weights.values, stratum))
    for name, true in groups.gaps(1).items():
        assert getattr(audit.tables[0].gaps, name).value == approx(true, abs=0.015)
