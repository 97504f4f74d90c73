"""The median and percentiles."""

import numpy as np
import pytest
from scipy import stats

import tarazu


def score(values, metric, **options):
    return tarazu.score(pred=values, scored=True, metric=metric, **options).scores[0]


@pytest.mark.parametrize("n", [1, 2, 9, 200, 30_000])
@pytest.mark.parametrize(("metric", "percent"), [("median", 50), ("p5", 5), ("p95", 95), ("p99.9", 99.9)])
def test_values_are_numpys(n, metric, percent):
    values, weights = np.random.default_rng(n).lognormal(size=(2, n))
    assert score(values, metric).value == pytest.approx(np.percentile(values, percent), rel=1e-12)
    if 1 < n < 1000:
        expected = np.percentile(values, percent, weights=weights, method="inverted_cdf")
        assert score(values, metric, weight=weights).value == expected


@pytest.mark.parametrize("n", [5, 6, 71, 72, 500, 5000])
@pytest.mark.parametrize(("metric", "share"), [("median", 0.5), ("p95", 0.95)])
def test_one_models_interval_is_scipys_order_statistics(n, metric, share):
    values = np.random.default_rng(n).lognormal(size=n).round(2)
    found, theirs = score(values, metric), stats.quantile_test(values, p=share).confidence_interval()
    assert [found.low, found.high] == [None if np.isnan(end) else end for end in theirs]


def test_copies_in_a_cluster_add_nothing():
    values = np.random.default_rng(0).lognormal(size=200)
    alone, copied = score(values, "median"), score(values.repeat(10), "median", cluster=np.arange(2000) // 10)
    assert (copied.low, copied.high) == pytest.approx((alone.low, alone.high), rel=0.06)


def test_a_difference_has_the_bootstraps_standard_error():
    a = np.random.default_rng(0).lognormal(size=4000)
    b = a * np.random.default_rng(1).lognormal(-0.2, 0.3, 4000)
    result = tarazu.compare(a=a, b=b, scored=True, lower_is_better=True, metric="median")

    def lead(a, b, axis):
        return np.median(b, axis) - np.median(a, axis)

    theirs = stats.bootstrap((a, b), lead, paired=True, n_resamples=1500, method="percentile", rng=0)
    assert result.noise.standard_error == pytest.approx(theirs.standard_error, rel=0.12)
    assert result.verdict == "b_better"


def test_a_difference_among_ties_has_a_width():
    ratings = np.repeat([1, 2, 3, 4, 5], [10, 20, 200, 20, 10])
    found = tarazu.compare(a=ratings, b=ratings[::-1], scored=True, metric="median").difference
    assert found.low < found.value == 0 < found.high


def test_too_few_items_in_the_tail_give_no_verdict_and_pass_no_margin():
    a = np.random.default_rng(0).lognormal(size=50)
    few, enough = (tarazu.compare(a=a[:n], b=9 * a[:n], scored=True, metric="p95", margin=99) for n in (49, 50))
    assert (few.verdict, few.difference.low, few.cautious.high, few.margin.not_worse) == (
        "inconclusive",
        None,
        None,
        False,
    )
    assert enough.verdict == "b_better"


def test_an_average_over_tasks_needs_the_tail_of_each():
    values = np.random.default_rng(0).lognormal(size=200)
    thin, thick = (score(values, "p95", task=np.arange(200) // size) for size in (20, 100))
    assert thick.value == pytest.approx(np.percentile(values.reshape(2, -1), 95, axis=1).mean())
    assert (thin.low, thin.high) == (None, None)
    assert thick.low < thick.value < thick.high


@pytest.mark.parametrize("metric", ["p95", "p5"])
def test_a_small_group_leaves_a_gap_open_and_shows_none(metric):
    rng, groups = np.random.default_rng(0), np.repeat(["large", "small"], [300, 20])
    audits = [tarazu.audit(pred=rng.lognormal(size=320), by=groups, scored=True, metric=metric) for _ in range(30)]
    assert sum(each.groups_differ for each in audits) <= 3
    assert all(each.tables[0].gaps.score.high is None for each in audits)
    assert all(each.tables[0].gaps.score.low is not None for each in audits)
    assert all(audits[0].render(format) for format in ("text", "html", "csv", "svg"))


@pytest.mark.parametrize("name", ["p0", "p100", "pNN", "p"])
def test_other_names_are_unknown(name):
    with pytest.raises(tarazu.OptionError, match="no measure"):
        score([1, 2], name)


@pytest.mark.parametrize(
    ("names", "options", "is_said"),
    [
        (("old", "new"), {"metric": "p95"}, True),
        (("old_latency", "new_latency"), {}, True),
        (("cost_a", "cost_b"), {"metric": "median"}, True),
        (("old", "new"), {"metric": "median"}, False),
        (("costar", "timesfm"), {}, False),
        (("cost_a", "cost_b"), {"metric": "p95", "lower_is_better": True}, False),
    ],
)
def test_the_opening_says_if_a_higher_cost_may_have_been_taken_as_better(names, options, is_said):
    table = dict(zip(names, np.random.default_rng(0).lognormal(size=(2, 80)), strict=True))
    result = tarazu.compare(table, a=names[0], b=names[1], scored=True, **options)
    assert ("higher_taken_as_better" in [each.code for each in result.findings]) is is_said


def test_scores_of_minus_one_and_one_are_numbers():
    votes = [-1, -1, -1, 1, 1, -1, -1]
    assert [score(votes, metric).value for metric in ("median", "p95")] == list(np.percentile(votes, [50, 95]))
