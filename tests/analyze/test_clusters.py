"""Comparisons of rows that are not independent."""

from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from synthetic import limits, paired_rows, reference

import tarazu

CASES = pytest.mark.parametrize("case", reference("clustered"), ids=lambda case: case["name"])


@pytest.mark.parametrize("case", [case for case in reference("clustered") if len(case["clusters"]) > 5])
def test_the_effective_size_gives_the_cautious_interval(case):
    result, want = tarazu.compare(scored=True, **paired_rows(*case["clusters"])), case["formulas"]
    assert result.clusters.df == (want["df"] and approx(want["df"]))
    widest = min(want["low"], result.difference.low), max(want["high"], result.difference.high)
    assert limits(result.cautious) == approx(widest, abs=2e-4)


@CASES
def test_variances_and_degrees_of_freedom_against_clubsandwich(case):
    rows, n = paired_rows(*case["clusters"]), case["n"]
    result, cr2 = tarazu.compare(scored=True, method="t", **rows), case["cr2"]
    assert limits(result.difference) == approx(stats.t.interval(0.95, cr2["df"], cr2["estimate"], cr2["se"]))
    if 3 <= len(case["clusters"]) < n:
        effect = case["se_cr3"] ** 2 / (np.var(rows["b"] - rows["a"]) / n)
        assert tarazu.compare(scored=True, **rows).clusters.design_effect == approx(max(1, effect))


def test_a_lead_that_one_large_cluster_holds_decides_nothing():
    result = tarazu.compare(scored=True, **paired_rows((100, 0, 60, 40), *[(15, 1, 1, 3)] * 40))
    assert result.verdict == "inconclusive"


def test_the_score_interval_against_its_definition():
    d = np.random.default_rng(2).random(400) * (np.arange(400) % 70 < 10)
    result = tarazu.compare(a=0 * d, b=d, scored=True, cluster=np.arange(400) // 10)
    residuals = (d.reshape(40, 10).mean(axis=1) - d.mean()) / 39
    variance, t = np.sum(residuals**2), stats.t.ppf(0.975, 39)
    growth, (low, high) = np.sum(residuals**3) / variance, limits(result.cautious)
    assert low == approx(d.mean() - t * np.sqrt(variance))
    assert (high - d.mean()) / np.sqrt(variance + growth * (high - d.mean())) == approx(t)


def test_identical_scores_could_hide_a_few_items_across_the_range():
    a = np.linspace(2, 3, 96)
    reach = stats.norm.ppf(0.975) ** 2 * 10 / (96 + 4)
    assert limits(tarazu.compare(a=a, b=a, scored=True, range=(0, 10)).difference) == approx((-reach, reach))


def test_an_accuracy_allows_for_clusters():
    rng = np.random.default_rng(0)
    sizes = rng.integers(1, 30, 25)
    cluster = np.repeat(np.arange(25), sizes)
    right = rng.random(len(cluster)) < rng.beta(2, 1, 25)[cluster]
    n, mean, h = len(right), right.mean(), sizes / sizes.sum()
    e = h * (np.bincount(cluster, right) / sizes - mean) / (1 - h)
    effect = (n**2 * (e**2).sum() + n * (h**2).sum() / 2) / (n * mean * (1 - mean) + 0.5)
    w = np.diag((1 - h) ** -0.5)
    matrix = w @ (np.diag(sizes) - np.outer(sizes, sizes) / n) @ w
    tail = stats.norm.cdf(stats.t.ppf(0.025, np.trace(matrix) ** 2 / (matrix**2).sum()))
    hits, misses = mean * n / effect, (1 - mean) * n / effect
    want = stats.beta.ppf(tail, hits, misses + 1), stats.beta.isf(tail, hits + 1, misses)
    assert limits(tarazu.compare(a=right, b=~right, scored=True, cluster=cluster).a.score) == approx(want)


def test_clusters_of_one_row_give_the_plain_result():
    rows = paired_rows((10, 1, 7, 2)) | {"cluster": range(20)}
    result, plain = tarazu.compare(scored=True, **rows), tarazu.compare_counts(10, 1, 7, 2)
    assert (result.p.exact, result.difference, result.a.score) == (Fraction(9, 128), plain.difference, plain.a.score)


@pytest.mark.parametrize("method", ["exact", "t"])
def test_one_cluster_proves_nothing(method):
    result = tarazu.compare(scored=True, method=method, **paired_rows((10, 0, 500, 0)))
    assert (result.verdict, result.clusters.count) == ("inconclusive", 1)
    assert result.p.value > 0.99
    assert result.notes[0].code == {"exact": "few_clusters", "t": "no_interval"}[method]


def test_identical_models_are_treated_as_if_they_differed_once():
    same, once = (
        tarazu.compare(scored=True, **paired_rows(first, *[(8, 0, 0, 2)] * 19))
        for first in ((8, 0, 0, 2), (7, 1, 0, 2))
    )
    assert same.clusters.df == once.clusters.df
    assert once.difference.low < same.difference.low < tarazu.compare_counts(160, 0, 0, 40).difference.low


@pytest.mark.parametrize("alpha", [0.2, 0.05, 0.001])
def test_the_interval_agrees_with_p_even_where_the_shifted_level_underflows(alpha):
    rng = np.random.default_rng(1)
    verdicts = set()
    for lead in (0.0, 0.02, 0.1, 0.3):
        for sizes in ([20_000, 20_000, 3, 3, 2, 2], [40] * 12):
            tables = [rng.multinomial(size, [0.5 - lead, 0.1, 0.1 + lead, 0.3]) for size in sizes]
            result = tarazu.compare(scored=True, alpha=alpha, **paired_rows(*tables))
            assert (result.difference.low > 1e-9 or result.difference.high < -1e-9) == (result.p.value < alpha)
            assert np.isfinite(result.p.log10)
            verdicts.add(result.verdict)
    assert {"b_better", "inconclusive"} <= verdicts


def test_a_margin_verdict_warns_of_rare_failures():
    result = tarazu.compare(scored=True, margin=0.2, **paired_rows(*[(8, 1, 1, 0), (8, 0, 2, 0)] * 15))
    assert result.margin.not_worse
    assert [note.details.share for note in result.notes if note.code == "rare_failures"] == [0.1]


def test_a_class_that_lies_in_one_cluster_is_one_piece_of_evidence():
    """Synthetic: B gets all of eight classes right and A none of them, but each of three clusters holds its own."""
    truth = np.concatenate([np.repeat(np.arange(1, 9), 20), np.zeros(600, int)])
    cluster = np.concatenate([truth[:160] % 3, np.arange(600) % 30])
    result = tarazu.compare(truth=truth, a=0 * truth, b=truth, cluster=cluster, metric="macro-f1")
    assert result.difference.value > 0.8
    assert result.verdict == "inconclusive"
