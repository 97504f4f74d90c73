"""Two models, right or wrong on each item."""

import math
import pickle
from dataclasses import FrozenInstanceError
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import optimize, special, stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from synthetic import CELLS, limits, paired_rows, predictions, reference

import tarazu


def random_tables(seed, count):
    rng = np.random.default_rng(seed)
    return [
        table for table in rng.integers(0, rng.choice([3, 12, 60, 900], (count, 1)), (count, 4)).tolist() if sum(table)
    ]


def test_twenty_pairs():
    result = tarazu.compare(scored=True, **{k: v for k, v in paired_rows((10, 1, 7, 2)).items() if k != "cluster"})
    assert (result.a.score.exact, result.b.score.exact) == (Fraction(11, 20), Fraction(17, 20))
    assert (result.difference.exact, result.p.exact) == (Fraction(3, 10), Fraction(2 * (1 + 8), 256))
    assert (result.verdict, result.odds_ratio.exact, result.rows.used) == ("inconclusive", 7, 20)
    assert limits(result.a.score) == approx(stats.binomtest(11, 20).proportion_ci())


@pytest.mark.parametrize("case", reference("paired"), ids=lambda case: "-".join(str(case[cell]) for cell in CELLS))
def test_against_r(case):
    def compare(**options):
        return tarazu.compare_counts(*(case[cell] for cell in CELLS), alpha=round(1 - case["confidence"], 9), **options)

    result, (low, high) = compare(), case["melded_ci_tight"] or case["melded_ci_quadrature"]
    if None in (low, high):
        low, high = case["melded_ci_quadrature"]
    assert limits(result.difference) == approx((low, high), abs=1e-3 * (high - low))
    assert result.p.value == approx(case["p_exact_two_sided"], rel=1e-9)
    assert compare(alternative="b-better").p.value == approx(case["p_exact_b_greater"], rel=1e-9)
    assert compare(alternative="a-better").p.value == approx(case["p_exact_b_less"], rel=1e-9)
    if case["only_a_right"] != case["only_b_right"]:
        assert compare(method="mid-p").p.value == approx(case["p_mid"], rel=1e-9)
        assert compare(method="score").p.value == approx(case["chi2"]["p"], rel=1e-9)
        assert limits(compare(method="score").difference) == approx(case["tango_ci_tight"], abs=1e-7)
    if case["only_a_right"]:
        assert limits(result.odds_ratio) == approx(case["odds_ratio_ci"], rel=1e-6)


def test_against_statsmodels():
    for table in random_tables(1, 150):
        assert tarazu.compare_counts(*table).p.value == approx(mcnemar(np.reshape(table, (2, 2))).pvalue, rel=1e-9)


@pytest.mark.parametrize("method", ["exact", "mid-p"])
@pytest.mark.parametrize("alpha", [0.2, 0.05, 1e-6])
def test_melded_limit_against_a_fine_grid(method, alpha):
    z = np.linspace(-9, 9, 4001)
    weights = stats.norm.pdf(z) / stats.norm.pdf(z).sum()
    for both, c, b, neither in [(3, 1, 2, 0), (0, 1, 40, 1), (500, 31, 35, 2), (9, 300, 2, 4000)]:
        m, n = b + c, both + b + c + neither
        shapes = [(b, c + 1)] + [(b + 1, c)] * (method == "mid-p")

        def quantile(t, shapes=shapes):
            def excess(q):
                return (
                    np.mean([weights @ special.betainc(*w, np.clip((1 + q / t) / 2, 0, 1)) for w in shapes]) - alpha / 2
                )

            return optimize.brentq(excess, -1, 1)

        want = min(quantile(stats.beta.ppf(special.ndtr(z), *shape)) for shape in ((m, n - m + 1), (m + 1, n - m)))
        got = tarazu.compare_counts(both, c, b, neither, method=method, alpha=alpha).difference
        assert got.low == approx(want, abs=1e-3 * (got.high - got.low))


@pytest.mark.parametrize("method", ["exact", "mid-p", "score", "t"])
@pytest.mark.parametrize("alternative", ["two-sided", "b-better", "a-better"])
def test_the_interval_excludes_zero_exactly_when_the_test_rejects(method, alternative):
    verdicts = set()
    for table in random_tables(2, 80):
        result = tarazu.compare_counts(*table, method=method, alternative=alternative, alpha=0.1)
        low, high = result.difference.low or 0, result.difference.high or 0
        assert result.verdict == ("b_better" if low > 0 else "a_better" if high < 0 else "inconclusive")
        assert (result.p.value < 0.1) == (result.verdict != "inconclusive")
        verdicts.add(result.verdict)
    assert len(verdicts) == (3 if alternative == "two-sided" else 2)


def test_swapping_the_models_mirrors_the_result():
    for both, only_a, only_b, neither in random_tables(3, 60):
        one, other = (
            tarazu.compare_counts(both, only_a, only_b, neither),
            tarazu.compare_counts(both, only_b, only_a, neither),
        )
        assert (one.p, one.difference.exact) == (other.p, -other.difference.exact)
        assert limits(one.difference) == approx((-other.difference.high, -other.difference.low))


def test_row_order_changes_nothing():
    data = pl.DataFrame(predictions(4, classes=5))
    options = {"truth": "y", "a": "a", "b": "b", "by": "g"}
    assert tarazu.compare(data, **options) == tarazu.compare(data.sample(fraction=1, shuffle=True, seed=1), **options)


@pytest.mark.parametrize("table", [(12, 0, 0, 8), (8, 4, 4, 4), (1, 0, 0, 0), (0, 0, 1, 0)])
def test_no_evidence_gives_a_p_of_one(table):
    result = tarazu.compare_counts(*table)
    assert (result.p.exact, result.verdict) == (1, "inconclusive")
    assert result.difference.low < 0 < result.difference.high


def test_a_p_that_equals_alpha_does_not_reject():
    result = tarazu.compare_counts(0, 0, 5, 5, alpha=0.0625)
    assert (result.p.exact, result.verdict) == (Fraction(1, 16), "inconclusive")
    assert result.difference.low <= 0


@pytest.mark.parametrize(("only_a", "only_b"), [(0, 20_000), (100, 3000)])
def test_a_p_that_underflows_keeps_its_logarithm(only_a, only_b):
    m = only_a + only_b
    result = tarazu.compare_counts(5, only_a, only_b, 5)
    want = math.log10(2 * sum(math.comb(m, i) for i in range(only_a + 1))) - m * math.log10(2)
    assert result.p.log10 == approx(want, abs=1e-7)
    assert "p = 0" not in str(result)


def test_the_odds_ratio_of_x_to_zero_is_undefined():
    odds = tarazu.compare_counts(5, 0, 9, 5).odds_ratio
    assert (odds.value, odds.high, odds.undefined.code) == (None, None, "a_never_alone_right")
    assert odds.low == approx(0.025 ** (1 / 9) / (1 - 0.025 ** (1 / 9)))


@pytest.mark.parametrize(
    ("table", "want"),
    [
        ((9000, 50, 50, 900), (True, True, False)),
        ((900, 10, 80, 10), (True, False, False)),
        ((90, 5, 5, 0), (False, False, False)),
        ((900, 80, 10, 10), (False, False, True)),
    ],
)
def test_margin(table, want):
    margin = tarazu.compare_counts(*table, margin=0.01).margin
    assert (margin.not_worse, margin.equivalent, margin.worse) == want


def test_when_lower_is_better_a_one_is_an_error():
    result = tarazu.compare(a=[1] * 12 + [0] * 8, b=[0] * 20, scored=True, lower_is_better=True, margin=0.1)
    assert (result.verdict, result.difference.exact, result.margin.not_worse) == ("b_better", Fraction(-3, 5), True)
    assert (result.table.only_b_right, result.table.both_right) == (12, 8)


@pytest.mark.parametrize(("correction", "peer"), [("holm", "holm"), ("bh", "fdr_bh")])
@pytest.mark.parametrize(
    "options", [{}, {"cluster": "c"}, {"metric": "macro-f1"}, {"metric": "f1", "positive": 1, "cluster": "c"}]
)
def test_each_slice_is_a_comparison_of_its_own_rows(correction, peer, options):
    data = pl.DataFrame(predictions(5, n=900, classes=3, groups=4))
    result = tarazu.compare(data, truth="y", a="a", b="b", by="g", correction=correction, **options)
    alone = [tarazu.compare(data.filter(g=each.key[0]), truth="y", a="a", b="b", **options) for each in result.slices]
    for each, own in zip(result.slices, alone, strict=True):
        assert (each.n, each.difference.exact) == (own.n, own.difference.exact)
        assert limits(each.difference) == approx(limits(own.difference))
    adjusted = multipletests([own.p.value for own in alone], method=peer)[1]
    assert [each.p_adjusted.value for each in result.slices] == approx(adjusted)


def test_rows_without_a_slice_form_one_of_their_own():
    result = tarazu.compare(a=[1, 0, 1], b=[1, 1, 0], scored=True, by=["x", None, "x"])
    assert [(each.key, each.n) for each in result.slices] == [(("x",), 2), (("",), 1)]


def test_flips_keep_the_other_columns_and_hold_no_formula(write, tmp_path):
    data = write("eval.csv", "id,y,a,b,text\n1,x,x,x,same\n2,x,y,X,=1+1\n3,y,y,x,-2\n4,,x,y,unlabelled\n")
    tarazu.compare(data, truth="y", a="a", b="b", id="id", flips=tmp_path / "flips.csv")
    assert (tmp_path / "flips.csv").read_text() == "flip,id,y,a,b,text\nfixed,2,x,y,X,'=1+1\nbroke,3,y,y,x,-2\n"


def test_flips_from_two_files(write, tmp_path):
    files = [write("old.csv", "id,y,p\n1,x,x\n2,y,x\n"), write("new.csv", "id,p,why\n2,y,sure\n1,x,sure\n")]
    tarazu.compare(files, id="id", truth="y", pred="p", flips=tmp_path / "flips.parquet")
    want = {"flip": "fixed", "id": 2, "y": "y", "p (old)": "x", "p (new)": "y", "why (new)": "sure"}
    assert pl.read_parquet(tmp_path / "flips.parquet").to_dicts() == [want]


def test_flips_never_overwrite_the_input(write):
    data = write("eval.csv", "a,b\n1,0\n")
    with pytest.raises(tarazu.OptionError, match="is an input"):
        tarazu.compare(data, scored=True, a="a", b="b", flips=data)
    assert data.read_text() == "a,b\n1,0\n"


def test_an_inconclusive_result_says_what_it_could_have_detected():
    result = tarazu.compare_counts(400, 28, 32, 40)
    assert tarazu.power(n=500, disagreement=0.12, difference=result.detectable).power == approx(0.8, abs=1e-5)
    assert tarazu.compare_counts(400, 5, 55, 40).detectable is None


def test_results_are_frozen_and_can_be_pickled():
    result = tarazu.compare_counts(10, 1, 7, 2)
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    with pytest.raises(FrozenInstanceError):
        result.n = 3
    with pytest.raises(TypeError):
        result.settings["alpha"] = 0.5


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        ((10, -1, 5, 10), {}, "negative"),
        ((10, 1.5, 5, 10), {}, "whole number"),
        ((0, 0, 0, 0), {}, "nothing to compare"),
        ((1, 2, 3, 4), {"margin": 1}, "One point is 0.01"),
        ((1, 2, 3, 4), {"alpha": 5}, "alpha= must be"),
        ((1, 2, 3, 4), {"method": "exat"}, "Did you mean 'exact'"),
        ((1, 2, 3, 4), {"margins": 0.1}, "Did you mean 'margin'"),
    ],
)
def test_bad_counts_and_options(counts, options, message):
    with pytest.raises(tarazu.TarazuError, match=message):
        tarazu.compare_counts(*counts, **options)


def test_published_results(public_data):
    acts = tarazu.compare(public_data / "swda_dialogue_acts.csv", truth="label", a="lstm_2lyr", b="cnn")
    assert (acts.table.only_a_right, acts.table.only_b_right, acts.verdict) == (264, 181, "a_better")
    assert (acts.settings.cluster, acts.clusters.count) == ("conversation_id", 19)


def test_flips_leave_out_rounding_and_follow_the_measure(tmp_path):
    path = tmp_path / "flips.csv"
    tarazu.compare({"a": [0.3, 0.5, 0.9], "b": [0.1 + 0.2, 0.7, 0.8]}, scored=True, a="a", b="b", flips=path)
    assert pl.read_csv(path)["flip"].to_list() == ["fixed", "broke"]
    texts = {"y": ["a b", "c d", "e f"], "a": ["a x", "c d", "x f"], "b": ["a b", "c", "e x"]}
    tarazu.compare(texts, truth="y", a="a", b="b", metric="wer", flips=path)
    assert pl.read_csv(path).select("flip", "y").rows() == [("fixed", "a b"), ("broke", "c d")]
