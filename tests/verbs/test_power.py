"""Power, sample size and the smallest detectable difference."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.power import TTestPower
from synthetic import paired_rows, predictions, reference

import tarazu


@pytest.mark.parametrize("case", reference("power"))
def test_against_r(case):
    b, c = case["p_only_b"], case["p_only_a"]
    given = {"difference": b - c, "disagreement": b + c, "n": case["n"], "alpha": case["alpha"]}
    assert tarazu.power(**given).power == approx(case["power_two_sided_either_direction"], abs=1e-8)
    one_sided = tarazu.power(alternative="b-better" if b >= c else "a-better", **given)
    assert one_sided.power == approx(case["power_one_sided"], abs=1e-8)


@pytest.mark.parametrize(("difference", "disagreement"), [(0.3, 0.4), (0.2, 1), (0.25, 0.97), (0.08, 0.1), (0.15, 0.6)])
def test_the_sample_size_is_the_smallest_that_reaches_the_power(difference, disagreement):
    given = {"difference": difference, "disagreement": disagreement}
    n = tarazu.power(**given).n
    assert [size for size in range(1, n + 1) if tarazu.power(n=size, **given).power >= 0.8] == [n]


def test_millions_of_items_agree_with_the_normal_approximation():
    z = stats.norm.ppf(0.975) + stats.norm.ppf(0.8)
    assert tarazu.power(difference=0.0003, disagreement=0.1).n == approx(z**2 * 0.1 / 0.0003**2, rel=2e-3)


def test_the_detectable_difference_has_the_asked_power():
    found = tarazu.power(n=800, disagreement=0.15, power=0.9)
    assert tarazu.power(n=800, disagreement=0.15, difference=found.difference).power == approx(0.9, abs=1e-6)


def test_a_design_effect_multiplies_the_size_and_few_clusters_add_to_it():
    given = {"difference": 0.1, "disagreement": 0.3}
    plain, scaled = tarazu.power(**given), tarazu.power(design_effect=2.5, **given)
    assert scaled.n == math.ceil(plain.n * 2.5)
    assert scaled.n < tarazu.power(design_effect=2.5, cluster_size=60, **given).n < scaled.n * 1.25


def test_a_pilot_gives_the_disagreement_and_design_effect_but_not_the_effect(tmp_path):
    rng = np.random.default_rng(0)
    pilot = tarazu.compare(
        scored=True, **paired_rows(*(rng.multinomial(10, rng.dirichlet([4, 1, 1, 1])) for _ in range(40)))
    )
    pilot.save(tmp_path / "pilot.json")
    result = tarazu.power(difference=0.02, pilot=tmp_path / "pilot.json")
    assert result.disagreement == (pilot.table.only_a_right + pilot.table.only_b_right) / 400
    assert (result.design_effect, result.difference) == (pilot.clusters.design_effect, 0.02)
    assert result == tarazu.power(difference=0.02, pilot=pilot)
    with pytest.raises(tarazu.OptionError, match="Give difference="):
        tarazu.power(pilot=pilot)


def test_the_three_questions_agree_with_few_clusters():
    given = {"disagreement": 0.3, "design_effect": 2, "cluster_size": 20}
    found = tarazu.power(n=160, **given)
    assert tarazu.power(n=160, difference=found.difference, **given).power == approx(0.8, abs=1e-5)
    assert tarazu.power(difference=found.difference * 1.0001, **given).n == 160


def test_a_pilot_of_numeric_scores_plans_as_the_paired_t_test_does():
    a, b = np.random.default_rng(0).random((2, 500))
    plan = tarazu.power(difference=0.05, pilot=tarazu.compare(a=a, b=b, scored=True))
    assert plan.n == approx(TTestPower().solve_power(0.05 / np.std(b - a, ddof=1), alpha=0.05, power=0.8), abs=1.5)
    assert (plan.disagreement, plan.metric.name) == (None, "mean")


@pytest.mark.parametrize("options", [{"metric": "macro-f1"}, {"metric": "auc"}, {"weight": "w"}, {"task": "g"}])
def test_any_comparison_is_a_pilot(options):
    pilot = tarazu.compare(predictions(0), truth="y", a="a", b="b", cluster="c", **options)
    found = tarazu.power(n=4000, pilot=pilot)
    error = pilot.noise.standard_error / np.sqrt(10)
    assert found.difference == approx((stats.norm.ppf(0.975) + stats.norm.ppf(0.8)) * error, rel=0.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"difference": 0.3, "disagreement": 0.1}, "exceed"),
        ({"difference": 0, "disagreement": 0.1}, "of 0"),
        ({"difference": 1e-7, "disagreement": 0.5}, "more than"),
        ({"n": 10, "disagreement": 0.1}, "cannot reach"),
        ({"n": 10, "difference": 0.1, "power": 0.8, "disagreement": 0.2}, "two of"),
        ({"difference": 0.1}, "disagreement="),
        ({"difference": 0.1, "pilot": {"kind": "audit"}}, "JSON of a comparison"),
        ({"difference": 0.1, "pilot": "absent.json"}, "could not be read"),
    ],
)
def test_impossible_questions(options, message):
    with pytest.raises(tarazu.TarazuError, match=message):
        tarazu.power(**options)


@pytest.mark.parametrize("design", [{}, {"cluster": [0, 0, 1, 1, 2, 2]}], ids=["rows", "clusters"])
def test_an_undefined_comparison_is_no_pilot(design):
    pilot = tarazu.compare(truth=[1, 0] * 3, a=[0] * 6, b=[1, 0] * 3, metric="precision", **design)
    with pytest.raises(tarazu.InputError, match="pilot's difference is undefined"):
        tarazu.power(pilot=pilot, difference=0.1)
