"""The sign-flip and t tests, and the cautious interval beside them. All data is synthetic unless it is named."""

import numpy as np
import polars as pl
import pytest
from peers import counted_tail, every_sign
from pytest import approx
from scipy import stats
from sklearn import metrics
from synthetic import limits

import tarazu


@pytest.mark.parametrize("alternative", ["two-sided", "b-better", "a-better"])
@pytest.mark.parametrize("seed", range(6))
def test_p_is_the_larger_of_scipys_two(seed, alternative):
    rng = np.random.default_rng(seed)
    a, b = np.round(rng.lognormal(0, 0.6, (2, 12)) + np.array([[0], [0.5]]), 1)
    side = {"two-sided": "two-sided", "b-better": "greater", "a-better": "less"}[alternative]
    student = stats.ttest_rel(b, a, alternative=side)
    flip = stats.permutation_test([b - a], np.sum, permutation_type="samples", alternative=side).pvalue
    result = tarazu.compare(a=a, b=b, scored=True, alternative=alternative)
    assert result.p.value == approx(max(student.pvalue, flip))
    if alternative == "two-sided":
        low, high = student.confidence_interval()
        assert limits(result.difference) == approx((low if flip < 0.05 else min(low, 0), high))


def _swapped_p(value, a, b, unit):
    """By brute force: the measure's difference under every swap of whole units."""
    swaps = every_sign(unit.max() + 1)[:, unit] < 0
    differences = np.array([value(np.where(each, a, b)) - value(np.where(each, b, a)) for each in swaps])
    return np.mean(np.abs(differences) >= abs(differences[0]) - 1e-12)


@pytest.mark.parametrize("metric", ["accuracy", "balanced-accuracy", "micro-f1", "macro-f1", "mcc", "rmse"])
@pytest.mark.parametrize("clusters", [4, 7])
def test_a_lead_in_every_cluster_is_as_rare_as_one_swap_in_all(metric, clusters):
    rng = np.random.default_rng(0)
    truth, cluster = rng.integers(3, size=40 * clusters), np.arange(40 * clusters) // 40
    a, b = (np.where(np.arange(len(truth)) % 40 < wrong + cluster % 2, (truth + 1) % 3, truth) for wrong in (20, 4))
    result = tarazu.compare(truth=truth, a=a, b=b, cluster=cluster, metric=metric)
    assert result.p.value == approx(2 / 2**clusters)
    assert (result.verdict == "b_better") == (clusters > 5) == (np.prod(limits(result.difference)) > 0)


@pytest.mark.parametrize(
    ("metric", "peer"),
    [("f1", metrics.f1_score), ("precision", metrics.precision_score), ("kappa", metrics.cohen_kappa_score)],
)
def test_only_the_items_that_differ_are_evidence_for_a_measure_that_is_no_mean(metric, peer):
    truth = np.arange(200) % 2
    b = np.where(np.arange(200) < 30, 1 - truth, truth)
    a = np.where(np.arange(200) >= 193, 1 - truth, b)
    want = _swapped_p(lambda output: peer(truth, output), a, b, np.maximum(np.arange(200) - 193, 0))
    assert tarazu.compare(truth=truth, a=a, b=b, metric=metric).p.value >= want * (1 - 1e-9) > 0.015
    assert tarazu.compare(truth=truth[:197], a=a[:197], b=b[:197], metric=metric).p.value >= 2 / 2**4


@pytest.mark.parametrize("rows", [3000, 150_000])
@pytest.mark.parametrize("is_clustered", [False, True])
def test_a_few_differences_among_many_rows_are_counted_exactly(rows, is_clustered):
    a = np.random.default_rng(0).integers(1, 5, rows) * 1.0
    b, cluster = a.copy(), np.arange(rows) // 2 if is_clustered else None
    b[:: rows // 9][:9] += [1, 1, 2, 1, -1, 1, 2, 1, 1]
    result = tarazu.compare(a=a, b=b, scored=True, cluster=cluster)
    assert result.p.value == approx(max(2 * counted_tail((b - a)[b != a]), stats.ttest_rel(b, a).pvalue), rel=0.01)


def test_beyond_a_thousand_differences_the_flip_is_normal():
    d = np.random.default_rng(0).normal(0.5, 1, 1500)
    want = np.log10(2) + stats.norm.logsf(d.sum() / np.sqrt(d @ d)) / np.log(10)
    assert tarazu.compare(a=0 * d, b=d, scored=True).p.log10 == approx(want)


def test_a_frequency_is_so_many_units():
    result = tarazu.compare(
        {"a": [1, 2, 3], "b": [2, 1.5, 3], "n": [7, 2, 500]}, a="a", b="b", scored=True, frequency="n"
    )
    assert result.p.value == approx(2 * counted_tail(np.repeat([1, -0.5], [7, 2])))


def test_the_same_gain_on_every_item_has_an_interval_of_some_width():
    a = np.linspace(1, 2, 30)
    result = tarazu.compare(a=a, b=a + 0.01, scored=True)
    assert (result.verdict, result.robust, result.p.value) == ("b_better", False, approx(2 / 2**30))
    assert result.difference.low == approx(0.01 * (2 * stats.beta.ppf(0.025, 30, 1) - 1))


def test_too_few_differences_take_the_cautious_limits_and_reach_zero():
    result = tarazu.compare(a=[1, 1, 1, 1, 1.1], b=[2, 2, 2, 2, 2], scored=True)
    assert (result.verdict, result.p.value, result.difference) == ("inconclusive", approx(2 / 32), result.cautious)
    assert result.difference.low <= 0


def test_the_jackknife_on_plain_marks_still_flips_exactly():
    a, b = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [10, 1, 7, 2], axis=1)
    assert tarazu.compare(truth=np.ones(20, int), a=a, b=b, method="jackknife").p.value == approx(9 / 128)


@pytest.mark.parametrize("correction", ["holm", "bh", "none"])
@pytest.mark.parametrize("metric", ["mean", "rmse"])
def test_a_ranking_skips_only_flips_that_could_change_nothing(metric, correction):
    rng = np.random.default_rng(1)
    table = {f"m{at}": np.round(rng.normal(at / 5, 1, 25), 1) for at in range(13)}
    options = {"scored": True} if metric == "mean" else {"truth": "y", "metric": metric}
    ranking = tarazu.rank(table | {"y": np.full(25, -1.0)}, model=list(table), correction=correction, **options)
    names = [model.name for model in ranking.models]
    beats = {(names[winner], names[loser]) for winner, losers in enumerate(ranking.beats) for loser in losers}
    assert 5 < len(beats) < 70
    assert beats == {(pair.a, pair.b) for pair in ranking.pairs if pair.p_adjusted.value < 0.05}
    for pair in ranking.pairs[::9]:
        alone = tarazu.compare(table | {"y": np.full(25, -1.0)}, a=pair.a, b=pair.b, **options)
        assert pair.p.value == approx(alone.p.value)


def _in_unit(node, unit):
    """The numbers of an answer, with the estimates brought back from that unit."""
    if isinstance(node, list):
        return [each for part in node for each in _in_unit(part, unit)]
    if not isinstance(node, dict):
        return [node]
    if "low" in node:
        return [None if node[name] is None else node[name] / unit for name in ("value", "low", "high")]
    unit_free = ("settings", "notes", "noise", "detectable", "details", "message", "gold", "runs", "margin")
    return [each for name, part in node.items() if name not in unit_free for each in _in_unit(part, unit)]


@pytest.mark.parametrize("seed", range(24))
def test_no_answer_depends_on_the_unit_of_the_scores_or_of_the_weights(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([24, 60, 300, 3000]))
    scores = rng.lognormal(0, 0.5, (3, rows)) * [[1], [1.2], [1]] - rng.choice([0, 1, 9])
    scores = np.round(scores, rng.choice([0, 1, 9]))
    gold = np.where(np.arange(rows) % 2, scores[:2] + 0.25 * scores[2], np.nan)
    design = {name: name for name in ("cluster", "weight", "task", "by") if rng.random() < 0.4}
    kind = [{"scored": True}, {"scored": True}, {"truth": "y", "metric": "mae"}, {"truth": "y", "metric": "rmse"}][
        seed % 4
    ]
    if seed % 8 == 0:
        kind, design = kind | {"gold": ["gold_a", "gold_b"]}, {"weight": "weight"}
    weight, place = rng.uniform(1, 3, rows), np.arange(rows)

    def answers(unit, of_weights):
        table = dict(zip(["a", "b", "y", "gold_a", "gold_b"], unit * np.vstack([scores, gold]), strict=True))
        table |= {"cluster": place // 3, "weight": of_weights * weight, "task": place % 3, "by": place % 2}
        compared = tarazu.compare(
            pl.DataFrame(table, nan_to_null=True), a="a", b="b", margin=0.2 * unit, **kind, **design
        )
        margin = compared.margin
        return [*_in_unit(compared.to_dict(), unit), margin.not_worse, margin.equivalent, margin.worse]

    plain = [approx(each, rel=1e-6, abs=1e-9) if type(each) is float else each for each in answers(1, 1)]
    for unit, of_weights in ((1e-90, 1), (1e80, 1e-300), (10 ** rng.uniform(-90, 80), 3e250), (1e-3, 7)):
        assert answers(unit, of_weights) == plain
