"""One model's rates, gaps and impact ratios."""

from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.proportion import proportions_ztest
from synthetic import audit_rows, limits, predictions, reference

import tarazu
from tarazu.stats.rates import Limits, difference_limits, ratio_lower

EQUAL_ODDS = {"A": (40, 20, 10, 30), "B": (16, 32, 4, 48)}


def only_table(**options):
    return tarazu.audit(**options).tables[0]


def selections(**groups):
    """An audit of (selected, rows) in each group."""
    return {name: {"tp": selected, "fp": 0, "fn": n - selected, "tn": 0} for name, (selected, n) in groups.items()}


def test_equal_odds_with_unequal_selection():
    table = only_table(**audit_rows(**EQUAL_ODDS))
    assert (table.gaps.demographic_parity.exact, table.gaps.equalized_odds.exact) == (Fraction(3, 25), 0)
    assert (table.gaps.demographic_parity.highest, table.ratios.demographic_parity.exact) == (("A",), Fraction(4, 5))
    # The formulas of docs/methods.md, evaluated by a separate SciPy script.
    assert limits(table.gaps.demographic_parity) == approx((0, 0.2598277))
    assert limits(table.gaps.equalized_odds) == approx((0, 0.2567603))
    assert limits(table.ratios.demographic_parity) == approx((0.6054360, 1))
    counts = {name: dict(zip(("tp", "fp", "fn", "tn"), cells, strict=True)) for name, cells in EQUAL_ODDS.items()}
    assert tarazu.audit_counts(counts).tables[0] == table


def test_equal_selection_with_unequal_odds():
    gaps = only_table(**audit_rows(A=(40, 10, 10, 40), B=(30, 20, 20, 30))).gaps
    assert (gaps.demographic_parity.exact, gaps.equalized_odds.exact) == (0, Fraction(1, 5))


def test_undefined_is_not_zero():
    table = only_table(**audit_rows(A=(4, 2, 0, 3), B=(1, 2, 1, 3), C=(0, 2, 0, 3)))
    assert (table.groups[2].rates.tpr.value, table.groups[2].rates.tpr.undefined.code) == (None, "no_positives")
    for gap in (table.gaps.equal_opportunity, table.gaps.equalized_odds):
        assert (gap.value, gap.undefined.details.groups, gap.among_defined.exact) == (None, (("C",),), Fraction(1, 2))
    assert table.gaps.predictive_equality.exact == 0


def test_outcomes_known_on_one_side_of_the_decision_leave_rates_undefined():
    group = only_table(truth=[1, 0, None, None], pred=[1, 1, 0, 0], by=["A"] * 4).groups[0]
    defined = {name for name in group.rates.__slots__ if getattr(group.rates, name).value is not None}
    assert (defined, group.counts.unlabelled) == ({"selection_rate", "ppv"}, 2)


@pytest.mark.parametrize("case", reference("proportions"))
def test_against_r(case):
    counts = selections(a=(case["right_a"], case["n_a"]), b=(case["right_b"], case["n_b"]))
    groups = tarazu.audit_counts(counts, alpha=round(1 - case["confidence"], 9), impact=True).tables[0].groups
    for group in groups:
        assert limits(group.rates.selection_rate) == approx(case[f"clopper_pearson_{group.key[0]}"])
    if case["right_a"] + case["right_b"]:
        assert min(group.impact.fisher_p.value for group in groups) == approx(case["fisher_p_two_sided"])
    # R's MOVER intervals start from Wilson limits, so those go in here.
    a, b = (Limits(*np.array([[case[f"right_{x}"] / case[f"n_{x}"], *case[f"wilson_{x}"]]]).T) for x in "ab")
    assert np.ravel(difference_limits(b, a)[1:]) == approx(case["newcombe_ci"], abs=1e-9)
    if case["right_a"] and case["right_b"]:
        ratio_limits = np.ravel([ratio_lower(b, a), 1 / ratio_lower(a, b)])
        assert ratio_limits == approx(case["ratio_mover_r_ci_ratesci"], rel=1e-5)


def test_a_gaps_limits_against_a_loop_over_pairs():
    groups = {"a": (30, 100), "b": (5, 8), "c": (200, 320), "d": (0, 3)}

    def lower(i, j, tail):
        (x, n), (y, m) = groups[i], groups[j]
        low, high = (
            stats.binomtest(x, n).proportion_ci(1 - 2 * tail).low,
            stats.binomtest(y, m).proportion_ci(1 - 2 * tail).high,
        )
        return x / n - y / m - np.hypot(x / n - low, high - y / m)

    pairs = [(i, j) for i in groups for j in groups if i != j]
    gap = tarazu.audit_counts(selections(**groups)).tables[0].gaps.demographic_parity
    assert limits(gap) == approx((max(lower(*p, 0.05 / 12) for p in pairs), max(-lower(*p, 0.025) for p in pairs)))
    assert [(*pair.higher, *pair.lower) for pair in gap.apart] == [
        pair for pair in pairs if lower(*pair, 0.05 / 12) > 0
    ]
    assert gap.widened_by == (("b",), ("d",))


def test_intersections_against_a_group_by():
    data = pl.DataFrame(predictions(0)).with_columns(h=pl.col("c") % 2)
    result = tarazu.audit(data, truth="y", pred="a", by=["g", "h"])
    assert [table.by for table in result.tables] == [("g",), ("h",), ("g", "h")]
    want = data.filter(y=1).group_by("g", "h").agg(pl.col("a").mean()).sort("g", "h")
    assert [(*group.key, group.rates.tpr.value) for group in result.tables[2].groups] == [
        (g, str(h), approx(r)) for g, h, r in want.rows()
    ]
    assert result == tarazu.audit(data.reverse(), truth="y", pred="a", by=["g", "h"])


def test_small_groups_stay_listed_but_leave_the_gaps():
    counts = selections(big=(49, 93), edge=(1, 5), tiny=(2, 2))
    for options in ({"min_size": 5}, {"min_share": 0.05}):
        table = tarazu.audit_counts(counts, **options).tables[0]
        assert [group.set_aside for group in table.groups] == [False, False, True]
        assert table.gaps.demographic_parity.exact == Fraction(49, 93) - Fraction(1, 5)


def test_the_baseline_is_the_largest_group_unless_named():
    counts = selections(a=(10, 40), b=(30, 60), c=(0, 10))
    assert tarazu.audit_counts(counts).tables[0].groups[0].versus_baseline.selection_rate.ratio.exact == Fraction(1, 2)
    against_c = tarazu.audit_counts(counts, baseline={"group": "C"}).tables[0].groups[0].versus_baseline.selection_rate
    assert (against_c.difference.exact, against_c.ratio.undefined.code) == (Fraction(1, 4), "zero_baseline")


def test_impact():
    table = tarazu.audit_counts(selections(a=(15, 20), b=(6, 10), c=(599, 1000)), impact=True).tables[0]
    b, c = table.groups[1].impact, table.groups[2].impact
    assert (b.ratio.exact, b.below_four_fifths, c.below_four_fifths) == (Fraction(4, 5), False, True)
    assert (b.z, b.shortfall) == approx((proportions_ztest([6, 15], [10, 20])[0], 10 * 21 / 30 - 6))
    assert c.fisher_p_adjusted.value == approx(min(1, 3 * stats.fisher_exact([[599, 401], [15, 5]]).pvalue))


@pytest.mark.parametrize("table", [(5000, 10_000, 5200, 10_000), (3, 900_000, 30, 1_000_000), (10, 400, 390, 400)])
def test_fisher_on_large_tables(table):
    x, n, y, m = table
    impact = tarazu.audit_counts(selections(a=(x, n), b=(y, m)), impact=True).tables[0].groups[0].impact
    assert impact.fisher_p.value == approx(stats.fisher_exact([[x, n - x], [y, m - y]]).pvalue, rel=1e-6)


def test_weights_shrink_to_an_effective_size():
    data = predictions(1, groups=1)
    w, x = data["w"], data["a"]
    mean = np.average(x, weights=w)
    size = min(w.sum() ** 2 / (w**2).sum(), mean * (1 - mean) * w.sum() ** 2 / (w**2 * (x - mean) ** 2).sum())
    want = (
        stats.beta.ppf(0.025, mean * size, (1 - mean) * size + 1),
        stats.beta.isf(0.025, mean * size + 1, (1 - mean) * size),
    )
    for scale in (1, 1e-200, 3e200):
        rate = only_table(pred=x, by=data["g"], weight=w * scale).groups[0].rates.selection_rate
        assert (rate.value, *limits(rate)) == approx((mean, *want))


@pytest.mark.parametrize("options", [{"weight": np.full(400, 0.1)}, {"cluster": np.arange(400)}])
def test_equal_weights_and_clusters_of_one_change_nothing(options):
    data = predictions(2)
    given = {"truth": data["y"], "pred": data["a"], "by": data["g"], "impact": True}
    assert only_table(**given, **options) == only_table(**given)


def test_an_accuracy_is_the_same_rate_in_an_audit_and_a_comparison():
    data = predictions(3)
    audited = tarazu.audit(data, truth="y", pred="a", by="g", cluster="c")
    assert limits(audited.overall.rates.accuracy) == approx(
        limits(tarazu.compare(data, truth="y", a="a", b="b", cluster="c").a.score)
    )


@pytest.mark.parametrize("dense", [0, 10], ids=["listed pairs", "matrix"])
def test_groups_that_move_apart_within_clusters_widen_their_difference(monkeypatch, dense):
    monkeypatch.setattr("tarazu.summarize.local.answers._DENSE", dense)
    rng = np.random.default_rng(4)
    cluster, group = np.repeat(np.arange(40), 20), np.tile([0, 1], 400)
    pred = rng.random(800) < 0.5 + rng.uniform(-0.45, 0.45, 40)[cluster] * (2 * group - 1)
    first, second = only_table(pred=pred, by=group, cluster=cluster).groups
    e = [(np.bincount(cluster, pred * (group == g)) / 10 - pred[group == g].mean()) for g in (0, 1)]
    r = np.corrcoef(e)[0, 1]
    mine, theirs = second.rates.selection_rate, first.rates.selection_rate
    a, b = mine.value - mine.low, theirs.high - theirs.value
    assert r < -0.5
    assert second.versus_baseline.selection_rate.difference.low == approx(
        mine.value - theirs.value - np.sqrt(a * a + b * b - 2 * r * a * b)
    )


@pytest.mark.parametrize("options", [{}, {"cluster": "c", "weight": "w"}])
def test_each_class_is_an_audit_against_the_rest(options):
    data = pl.DataFrame(predictions(5, classes=4))
    result = tarazu.audit(data, truth="y", pred="a", by="g", each_class=True, **options)
    assert [each.name for each in result.classes] == ["0", "1", "2", "3"]
    for each in result.classes:
        alone = tarazu.audit(
            data.with_columns(pl.col("y", "a") == int(each.name)), truth="y", pred="a", by="g", **options
        )
        assert limits(each.tables[0].gaps.equalized_odds) == approx(limits(alone.tables[0].gaps.equalized_odds))
        assert each.overall.counts == alone.overall.counts


def test_the_finding_allows_for_the_number_of_classes_searched():
    results = [
        tarazu.audit(predictions(seed, n=3000, classes=12, groups=2), truth="y", pred="a", by="g", each_class=True)
        for seed in range(20)
    ]
    some_gap_clears_zero = sum(any(each.tables[0].gaps.demographic_parity.low for each in r.classes) for r in results)
    assert sum(any(each.groups_differ for each in result.classes) for result in results) <= 2 < some_gap_clears_zero


def test_a_gap_among_the_defined_groups_is_still_a_finding():
    result = tarazu.audit_counts(selections(a=(90, 100), b=(10, 100), empty=(0, 0)))
    assert (result.groups_differ, result.tables[0].gaps.demographic_parity.value) == (True, None)
    assert result.tables[0].gaps.demographic_parity.among_defined.exact == Fraction(4, 5)


def test_each_groups_rows_are_accounted_for():
    result = tarazu.audit(
        truth=[1, None, 1, 0, 1], pred=[1, 1, None, 0, 1], by=["A", "A", "B", "B", None], missing="drop"
    )
    a, b = result.tables[0].groups
    assert (a.counts.unlabelled, b.counts.left_out, result.tables[0].missing_group) == (1, 1, 1)
    assert (result.rows.read, result.rows.used, result.rows.left_out.missing_prediction) == (5, 4, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pred": [0.2, 0.9, 0.4]}, "threshold="),
        ({"pred": ["x", "y", "z"]}, "each_class=True"),
        ({"pred": [1, None, 0]}, 'missing="drop"'),
        ({"baseline": "group=C"}, "does not occur"),
        ({"weight": [1, -1, 1]}, "negative"),
        ({"weight": [1, np.inf, 1]}, "infinite"),
        ({"weight": [1, None, 1]}, "missing"),
        ({"weight": [0, 0, 0]}, "only zero"),
        ({"cluster": ["a", None, "b"]}, "no cluster"),
        ({"by": None}, "by="),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(tarazu.TarazuError, match=message):
        tarazu.audit(**{"pred": [1, 0, 1], "by": ["A", "B", "A"]} | options)


def test_propublicas_tables(public_data):
    result = tarazu.audit(
        public_data / "compas.csv", truth="two_year_recid", pred="decile_score", threshold=5, by="race"
    )
    counts = {group.key: group.counts for group in (*result.tables[0].groups, result.overall)}
    published = {
        ("African-American",): (990, 805, 532, 1369),
        ("Caucasian",): (1139, 349, 461, 505),
        (): (2681, 1282, 1216, 2035),
    }
    assert {key: (counts[key].tn, counts[key].fp, counts[key].fn, counts[key].tp) for key in published} == published
