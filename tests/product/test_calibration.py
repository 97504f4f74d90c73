"""A quick, seeded part of the calibration study, and checks of the study itself. All data is synthetic unless named."""

from functools import partial

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics
from synthetic import limits, reference

import tarazu
from calibration import fixed, rivals
from calibration import synthetic as kinds
from calibration.__main__ import main
from calibration.families import FAMILIES
from calibration.paired import compare_alone, results_of
from calibration.pools import Layout, Luck, Pool
from calibration.reference import MEASURES
from calibration.study import Answer, Design, Trial
from calibration.suites import prediction_powered


@pytest.mark.parametrize(
    ("family", "name", "draws"),
    [
        ("accuracy", "20 rows", 600),
        ("clusters", "30 clusters of about 10", 500),
        ("scores", "pass@3, 8 runs; 50 rows", 400),
        ("failures", "2% of items", 600),
        ("labels", "macro-f1, 5 classes", 400),
        ("rankings", "auc, 12% positive", 200),
        ("losses", "brier, 20% positive", 400),
        ("resampled", "median, durations; 60 rows", 200),
        ("structured", "span-f1, 15% wrong", 200),
        ("tasks", "10, 50 and 400", 400),
        ("seeds", "5 runs a side", 400),
        ("judges", "30 of 300", 400),
        ("ranks", "12 models", 60),
        ("gaps", "1:1; 30 clusters", 60),
        ("measure-gaps", "mae; groups of 3:2:1", 80),
        ("measure-gaps", "auc; groups of 2:1:1", 60),
        ("controls", "40 strata", 40),
        ("controls", "f1; 12 strata", 40),
        ("findings", "calibration_differs; groups of 0.5:0.5; 300", 60),
        ("findings", "cut finely; groups of 0.5:0.5; 500", 60),
        ("changes", "20 to 12 points", 30),
        ("power", "differ 0.2;", 1000),
    ],
)
def test_a_design_holds_its_level_and_has_power(family, name, draws):
    design = next(design for design in FAMILIES[family][1]() if name in design.name)
    with np.errstate(all="ignore"):
        finding = design.run(0, draws)
    assert finding.misses == []
    assert finding.ours.power.value > 0.4


@pytest.mark.parametrize("check", [fixed.no_cliff, fixed.identical_models])
def test_widths_have_no_jumps(check):
    assert check().is_met


@pytest.mark.parametrize("check", [fixed.swda_pairs, fixed.cruxeval_pairs])
def test_enough_published_pairs_are_decided(check, public_data):
    with np.errstate(all="ignore"):
        assert check().is_met


@pytest.mark.parametrize(("alpha", "rule"), [(0.3, "**level**"), (0.001, "**power**")])
def test_the_command_fails_when_intervals_are_too_narrow_or_too_wide(alpha, rule, monkeypatch, capsys):
    words = ["--family", "accuracy", "--named", "80% right", "--scale", "0.1"]
    assert main(words) == 0
    monkeypatch.setattr(tarazu, "compare", partial(tarazu.compare, alpha=alpha))
    assert main(words) == 1
    assert rule in capsys.readouterr().out


def test_a_miss_is_more_than_simulation_error():
    def misses(rejections):
        answers = [Answer(draw < rejections) for draw in range(1000)]
        return Design("", lambda rng, draws: Trial(0, answers), None, 1000).run(0, 1000).misses

    assert [misses(rejections) for rejections in (0, 70, 85)] == [[], [], ["level"]]


def test_luck_has_the_stated_correlation():
    luck = Luck(Layout(10, 5, 0.3)).of_rows().reshape(-1, 5)
    assert np.cov(luck.T) == approx(0.3 + 0.7 * np.eye(5), abs=0.05)


def _sample(kind, layout=None):
    layout = layout or Layout(80)
    return kind(Luck(layout, layout.count * layout.size), 0.3)


@pytest.mark.parametrize("metric", ["recall", "macro-f1", "auc", "brier"])
def test_a_draw_gives_the_same_as_a_slice_or_alone(metric):
    kind = kinds.probabilities(0.4) if metric in ("auc", "brier") else kinds.decisions(0.4)
    pool, rng = _sample(kind, Layout(200, 5, 0.3, 0.5)), np.random.default_rng(0)
    samples = [pool.draw(rng, 20) for _ in range(12)]
    sliced, alone = results_of(MEASURES[metric], samples)[10], compare_alone(samples[10].table(), metric=metric)
    assert limits(sliced.difference) + limits(sliced.a) == approx(limits(alone.difference) + limits(alone.a.score))
    assert (sliced.p_adjusted.value, sliced.verdict) == (approx(alone.p.value), alone.verdict)


@pytest.mark.parametrize(
    ("metric", "kind", "peer"),
    [
        ("f1", kinds.decisions(0.4), metrics.f1_score),
        ("macro-f1", kinds.classes(4, 1), partial(metrics.f1_score, average="macro")),
        ("weighted-f1", kinds.classes(4, 1), partial(metrics.f1_score, average="weighted")),
        ("balanced-accuracy", kinds.classes(4, 1), metrics.balanced_accuracy_score),
        ("mcc", kinds.classes(4, 1), metrics.matthews_corrcoef),
        ("kappa", kinds.classes(4, 1), metrics.cohen_kappa_score),
        ("auc", kinds.decisions(0.4), metrics.roc_auc_score),
        ("average-precision", kinds.probabilities(0.4), metrics.average_precision_score),
        ("log-loss", kinds.probabilities(0.4), metrics.log_loss),
        ("rmse", kinds.forecasts(0.3), metrics.root_mean_squared_error),
    ],
)
def test_true_values_are_scikit_learns(metric, kind, peer):
    pool = _sample(kinds.weighted(kind, 0.5))
    want = peer(pool.columns["truth"], pool.columns["a"], sample_weight=pool.weight)
    assert MEASURES[metric].value(pool, "a") == approx(want)


def test_the_rivals_are_those_of_scipy():
    sample = _sample(kinds.graded(0))
    a, b = sample.columns.values()
    answers = rivals.of_a_difference(MEASURES["mean"], sample, rivals.Resamples(np.random.default_rng(0), 80))
    assert answers["t"][1:] == approx(stats.ttest_rel(b, a).confidence_interval())
    theirs = stats.bootstrap([b - a], np.mean, method="percentile", random_state=0).confidence_interval
    assert answers["bootstrap"][1:] == approx(theirs, abs=0.01)


def test_the_rival_with_clusters_is_clubsandwichs():
    case = reference("clustered")[0]
    differences = np.concatenate([np.repeat([0, -1, 1, 0], table) for table in case["clusters"]])
    found = rivals.cr2(differences, Pool({}, np.sum(case["clusters"], axis=1)))
    assert found.high - found.low == approx(2 * stats.t.ppf(0.975, case["cr2"]["df"]) * case["cr2"]["se"])


@pytest.mark.parametrize("case", reference("prediction_powered"), ids=lambda case: case["name"])
def test_a_corrected_judge_against_ppi_py(case):
    people, judge = np.array(case["people"], float), np.array(case["judge"], float)
    gold, (low, high) = len(people), case["interval"]
    assert prediction_powered(people, judge[:gold], judge[gold:])[1:] == approx((low, high))
    table = {"judge": judge, "people": np.pad(people, (0, len(judge) - gold), constant_values=np.nan)}
    ours = tarazu.score(table, scored=True, pred="judge", gold="people").scores[0]
    assert ours.value == approx(case["estimate"])
    assert ours.low < low and high < ours.high < ours.low + 1.2 * (high - low)
