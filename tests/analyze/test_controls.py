"""Groups compared within the strata of a control."""

from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn import metrics
from statsmodels.stats.contingency_tables import StratifiedTable
from synthetic import applicants, limits, reference

import tarazu


@pytest.mark.parametrize("seed", range(3))
def test_controlled_figures_against_a_group_by_and_statsmodels(seed):
    data = applicants(seed)
    controlled = tarazu.audit(data, truth="y", pred="a", by="g", control="dept", baseline="g0").tables[0].controlled
    mix = data["dept"].value_counts(normalize=True)
    rates = data.filter(y=1).group_by("g", "dept").agg(pl.col("a").mean()).join(mix, on="dept")
    want = rates.group_by("g").agg((pl.col("a") * pl.col("proportion")).sum()).sort("g")["a"]
    assert [group.rates.tpr.value for group in controlled.groups] == approx(want.to_list())
    assert controlled.gaps.equal_opportunity.value == approx(want.max() - want.min())
    for odds in controlled.common_odds:
        tables = [
            [[len(rows.filter(g=group, a=decision)) for decision in (1, 0)] for group in (odds.key[0], "g0")]
            for rows in data.partition_by("dept")
        ]
        peer = StratifiedTable(tables)
        assert (odds.value, *limits(odds)) == approx((peer.oddsratio_pooled, *peer.oddsratio_pooled_confint()))


@pytest.mark.parametrize("case", reference("common_odds"), ids=lambda case: len(case["strata"]))
def test_the_common_odds_ratio_is_rs(case):
    rows = [(place, "AB"[row], 1 - column, count) for (place, row, column), count in np.ndenumerate(case["strata"])]
    table = pl.DataFrame(rows, schema=["s", "g", "p", "n"], orient="row")
    given = {"pred": "p", "by": "g", "control": "s", "frequency": "n", "baseline": "B"}
    (odds,) = tarazu.audit(table, **given, alpha=1 - case["confidence"]).tables[0].controlled.common_odds
    assert (odds.value, *limits(odds)) == approx((case["odds_ratio"], *case["interval"]))


def test_a_stratum_that_lacks_a_group_is_left_out_and_listed():
    rows = {"p": [1, 0, 1, 1, 0, 0, 1], "g": list("AABBAAA"), "dept": ["x"] * 4 + ["y", "y", None]}
    controlled = tarazu.audit(rows, pred="p", by="g", control="dept").tables[0].controlled
    assert controlled.gaps.demographic_parity.exact == Fraction(1, 2)
    assert [(each.key, each.n, each.left_out) for each in controlled.strata] == [
        (("x",), 4, False),
        (("y",), 2, True),
        (("",), 1, True),
    ]
    apart = tarazu.audit(rows, pred="p", by="g", control="g").tables[0].controlled
    assert apart.gaps.demographic_parity.undefined.code == "no_common_strata"


def test_the_rows_that_each_gap_leaves_out_are_counted(monkeypatch):
    monkeypatch.setenv("COLUMNS", "1000")
    data = applicants(8).filter((pl.col("g") != "g1") | (pl.col("dept") != 3) | (pl.col("y") == 0))
    result = tarazu.audit(data, truth="y", pred="a", by="g", control="dept")
    left_out, rows = result.tables[0].controlled.left_out, len(data.filter(dept=3))
    assert (left_out.demographic_parity, left_out.predictive_equality) == (0, 0)
    assert (left_out.equal_opportunity, left_out.equalized_odds) == (rows, rows)
    assert f"false positive rate leaves out {rows} rows" in str(result)


def test_berkeley(public_data):
    given = {"pred": "Admit", "positive": "Admitted", "by": "Gender", "frequency": "Freq", "control": "Dept"}
    table = tarazu.audit(public_data / "ucb_admissions.csv", **given, baseline="Female").tables[0]
    (men,) = table.controlled.common_odds
    # R's mantelhaen.test(UCBAdmissions)
    assert (men.value, *limits(men)) == approx((0.9046968, 0.7719074, 1.0603298), rel=1e-6)
    assert (round(table.gaps.demographic_parity.value, 3), men.strata_disagree) == (0.142, False)
    # Only in department A is either side ahead beyond chance.
    widest = table.controlled.stratum_gaps.demographic_parity
    assert (widest.stratum, widest.higher, widest.established) == (("A",), ("Female",), True)


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize(
    ("metric", "peer", "column"),
    [
        ("f1", metrics.f1_score, "a"),
        ("mcc", metrics.matthews_corrcoef, "a"),
        ("average-precision", metrics.average_precision_score, "s"),
        ("rmse", metrics.root_mean_squared_error, "s"),
        ("mae", metrics.mean_absolute_error, "s"),
    ],
)
def test_a_controlled_measure_is_scikit_learns_on_reweighted_rows(metric, peer, column, weight):
    data = applicants(5)
    result = tarazu.audit(data, truth="y", pred=column, by="g", control="dept", metric=metric, weight=weight)
    own = pl.col(weight) if weight else pl.col("w") * 0 + 1
    data = data.with_columns(standard=own * own.sum().over("dept") / own.sum().over("g", "dept"))
    for group in result.tables[0].controlled.groups:
        rows = data.filter(g=group.key[0])
        assert group.score.value == approx(peer(rows["y"], rows[column], sample_weight=rows["standard"]))


def test_thin_strata_make_no_gap_in_f1_between_equal_groups():
    """Averaging each stratum's own F1 would: that is biased, and more so with fewer rows."""
    rng, n = np.random.default_rng(0), 40_000
    truth = rng.random(n) < 0.4
    table = {"y": truth, "p": truth ^ (rng.random(n) < 0.25), "g": rng.random(n) < 0.1, "s": rng.integers(800, size=n)}
    gap = tarazu.audit(table, truth="y", pred="p", by="g", control="s", metric="f1").tables[0].controlled.gaps.score
    assert gap.low == 0
    assert gap.value < 0.015


@pytest.mark.parametrize("cluster", [None, "c"])
def test_a_controlled_measure_is_the_same_from_rows_and_from_their_counts(cluster):
    rows = applicants(6, 30_000).select("y", "a", "g", "dept", "c")
    given = {"truth": "y", "pred": "a", "by": "g", "control": "dept", "metric": "f1", "cluster": cluster}
    whole, counted = tarazu.audit(rows, **given), tarazu.audit(rows.group_by(pl.all()).len(), frequency="len", **given)
    first, second = (each.tables[0].controlled.gaps.score for each in (whole, counted))
    assert (first.value, *limits(first)) == approx((second.value, *limits(second)))


def test_a_strong_control_narrows_the_gap():
    """Rows vary only within their strata, so the interval is near the stratified Wald interval."""
    cells = {("m", "easy"): 460, ("m", "hard"): 45, ("f", "easy"): 435, ("f", "hard"): 25}
    rows = [(*key, row < chosen) for key, chosen in cells.items() for row in range(500)]
    table = pl.DataFrame(rows, schema=["sex", "dept", "admitted"], orient="row")
    found = tarazu.audit(table, pred="admitted", by="sex", control="dept").tables[0]
    gap, rates = found.controlled.gaps.demographic_parity, np.array(list(cells.values())) / 500
    reach = 1.96 * np.sqrt(np.sum(rates * (1 - rates) / 500) / 4)
    assert limits(gap) == approx((0.045 - reach, 0.045 + reach), abs=0.002)
    assert gap.high - gap.low < 0.7 * np.ptp(limits(found.gaps.demographic_parity))


def test_a_difference_that_only_the_odds_ratio_shows_is_in_the_opening(monkeypatch):
    """A large stratum has three women, which leaves their standardised rate all but unknown."""
    monkeypatch.setenv("COLUMNS", "1000")
    cells = {("m", "x"): (120, 200), ("f", "x"): (70, 200), ("m", "y"): (300, 1000), ("f", "y"): (1, 3)}
    rows = [(*key, int(row < chosen)) for key, (chosen, size) in cells.items() for row in range(size)]
    table = pl.DataFrame(rows, schema=["sex", "dept", "admitted"], orient="row")
    result = tarazu.audit(table, pred="admitted", by="sex", control="dept")
    controlled = result.tables[0].controlled
    assert not controlled.gaps.demographic_parity.established
    assert controlled.common_odds[0].established
    assert "a difference by sex is shown: the odds of being selected for f are 0.37" in str(result)


def confounded(n, seed=0):
    """The decision goes by income alone, which is higher in one group."""
    rng = np.random.default_rng(seed)
    group = rng.integers(2, size=n)
    income = rng.normal(size=n) + group
    return pl.DataFrame({"g": group, "income": 40_000 + 9000 * income, "p": 2 * income - 1 > rng.logistic(size=n)})


@pytest.mark.parametrize("written", [pl.col("income"), pl.col("income").round(), pl.col("income").cast(pl.String)])
def test_an_amount_is_cut_finely(written):
    data = confounded(20_000).with_columns(income=pl.when(pl.int_range(pl.len()) >= 7).then(written))
    result = tarazu.audit(data, pred="p", by="g", control="income")
    *strata, missing = result.tables[0].controlled.strata
    assert [stratum.n for stratum in strata] == approx([20_000 / 55] * 55, rel=0.3)
    assert (missing.key, missing.n, missing.left_out) == (("",), 7, True)
    assert [each.code for each in result.findings][:2] == ["gap_shown", "no_controlled_gap"]
    assert "income was cut at its quantiles into 55 strata" in str(result)


def test_a_stray_word_among_amounts_is_named():
    data = confounded(500).with_columns(income=pl.when(pl.int_range(500) > 0).then(pl.col("income").cast(pl.String)))
    data = data.fill_null("unsure")
    with pytest.raises(tarazu.InputError, match="unsure"):
        tarazu.audit(data, pred="p", by="g", control="income")
    assert len(tarazu.audit(data, pred="p", by="g", control="income", na="unsure").tables[0].controlled.strata) == 17


def test_groups_that_still_differ_within_the_users_bands():
    def imbalances(data):
        result = tarazu.audit(data, pred="p", by="g", control="income", bins={"income": [37_000, 44_000, 51_000]})
        assert len(result.tables[0].controlled.strata) == 4
        return [each.details.groups for each in result.findings if each.code == "differ_within_bands"]

    assert imbalances(confounded(6000)) == [(("1",), ("0",))]
    assert imbalances(confounded(6000).with_columns(g=pl.int_range(6000) % 2)) == []


@pytest.mark.parametrize("named", [pl.col("pair"), "p" + pl.col("pair").cast(pl.String)])
def test_thousands_of_matched_pairs_are_each_a_stratum(named):
    """Their common odds ratio is that of the pairs that differ."""
    rng, pairs = np.random.default_rng(0), 3000
    decisions = rng.random((pairs, 2)) < [0.4, 0.5]
    data = pl.DataFrame({"pair": np.arange(pairs).repeat(2), "g": ["a", "b"] * pairs, "p": decisions.ravel()})
    controlled = tarazu.audit(data.with_columns(pair=named), pred="p", by="g", control="pair").tables[0].controlled
    a, b = decisions.T
    assert (len(controlled.strata), controlled.common_odds[0].value) == (pairs, approx(sum(b & ~a) / sum(a & ~b)))


def test_codes_that_few_rows_share_are_not_cut():
    data = confounded(600).with_columns(zip_code=10_000 + pl.int_range(600) % 500)
    assert len(tarazu.audit(data, pred="p", by="g", control="zip_code").tables[0].controlled.strata) == 500


@pytest.mark.parametrize(("behind", "disagree"), [(490, False), (380, True)])
def test_strata_disagree_only_if_each_direction_is_shown(behind, disagree):
    cells = {("a", "x"): 500, ("b", "x"): 700, ("a", "y"): 500, ("b", "y"): behind}
    rows = [(*key, row < chosen) for key, chosen in cells.items() for row in range(1000)]
    result = tarazu.audit(pl.DataFrame(rows, schema=["g", "s", "p"], orient="row"), pred="p", by="g", control="s")
    assert result.tables[0].controlled.common_odds[0].strata_disagree == disagree
    assert ("strata_disagree" in [each.code for each in result.findings]) == disagree


def test_a_control_in_bands_that_has_no_value_compares_nothing():
    data = confounded(200).with_columns(income=pl.lit(None, pl.Float64))
    result = tarazu.audit(data, pred="p", by="g", control="income", bins={"income": [1]})
    assert "controlled_gap_undefined" in [each.code for each in result.findings]
