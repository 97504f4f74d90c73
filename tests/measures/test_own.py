"""A user's function, and a user's `Measure`."""

import math
from functools import partial
from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import f1_score, ndcg_score, r2_score, roc_auc_score

import tarazu
from tarazu.common import progress
from tarazu.measures.own import ITEMS, Mean, Measure, Reads, Share, ratio

PAIR = {"truth": "y", "a": "a", "b": "b"}


def forecasts(n=300, seed=0):
    rng = np.random.default_rng(seed)
    y, chat = rng.normal(size=n), rng.integers(n // 6, size=n)
    luck = rng.lognormal(0, 0.5, n // 6)[chat]
    columns = {"y": y, "a": y + luck * rng.normal(size=n), "b": y + 0.8 * luck * rng.normal(size=n)}
    return pl.DataFrame(columns | {"c": chat, "g": rng.integers(2, size=n), "w": rng.uniform(0.5, 2, n)})


def error(truth, pred, sample_weight=None):
    return np.average(np.abs(truth - pred), weights=sample_weight)


def right(truth, pred):
    return np.mean(truth == pred)


def width(estimate):
    return estimate.high - estimate.low


def test_values_are_the_functions_and_the_error_is_the_bootstraps():
    table = forecasts()
    y, a, b = (table[name].to_numpy() for name in "yab")
    result = tarazu.compare(table, **PAIR, metric=r2_score)
    assert (result.a.score.value, result.b.score.value) == pytest.approx((r2_score(y, a), r2_score(y, b)))

    def lead(y, a, b, axis):
        return (((y - a) ** 2).mean(axis) - ((y - b) ** 2).mean(axis)) / y.var(axis)

    theirs = stats.bootstrap((y, a, b), lead, paired=True, method="percentile", rng=0).standard_error
    assert result.noise.standard_error == pytest.approx(theirs, rel=0.1)
    assert (result.test, result.metric.name, result.verdict) == ("bootstrap", "r2_score", "b_better")
    assert "resampled 400 times" in " ".join(str(result).split())


@pytest.mark.parametrize(
    "design", [{}, {"cluster": "c"}, {"weight": "w"}, {"task": "g"}, {"cluster": "c", "weight": "w"}]
)
def test_a_function_agrees_with_the_measure_that_it_copies(design):
    ours, own = (
        tarazu.compare(forecasts(), **PAIR, metric=each, lower_is_better=True, **design) for each in ("mae", error)
    )
    assert own.difference.value == pytest.approx(ours.difference.value)
    assert own.noise.standard_error == pytest.approx(ours.noise.standard_error, rel=0.12)
    assert own.verdict == ours.verdict


@pytest.mark.parametrize("design", [{}, {"cluster": "c", "weight": "w", "by": "g"}])
def test_the_order_of_rows_and_the_names_of_clusters_change_nothing(design):
    table = forecasts(120)
    shuffled = table.sample(fraction=1, shuffle=True, seed=1).with_columns(c=pl.format("chat {}", 99 - pl.col("c")))
    first, second = (tarazu.compare(each, **PAIR, metric=error, **design) for each in (table, shuffled))
    assert first.to_dict() == second.to_dict()
    swapped = tarazu.compare(table, truth="y", a="b", b="a", metric=error, **design)
    assert swapped.p.value == pytest.approx(first.p.value)


def test_a_slice_is_as_it_would_be_alone_and_a_frequency_as_its_rows():
    table = forecasts(120)
    sliced = tarazu.compare(table, **PAIR, metric=error, by="g").slices[1]
    alone = tarazu.compare(table, **PAIR, metric=error, where="g=1").difference
    assert (sliced.difference.low, sliced.difference.high) == pytest.approx((alone.low, alone.high), rel=1e-12)
    counted = tarazu.compare(table.with_columns(n=2), **PAIR, metric=error, frequency="n")
    assert counted.difference == tarazu.compare(pl.concat([table, table]), **PAIR, metric=error).difference


def test_clusters_of_few_kinds_of_row_stay_together():
    marks = np.random.default_rng(0).integers(2, size=60).repeat(100)
    result = tarazu.score(truth=np.ones(6000, int), pred=marks, cluster=np.arange(6000) // 100, metric=right)
    assert width(result.scores[0]) == pytest.approx(4 * marks.std() / math.sqrt(60), rel=0.2)


@pytest.mark.parametrize(("gained", "lost"), [(2, 0), (3, 0), (5, 0), (6, 0), (7, 1), (8, 1)])
def test_where_few_items_differ_p_is_the_sign_tests(gained, lost):
    a, b = [0] * gained + [1] * lost + [1] * 200, [1] * gained + [0] * lost + [1] * 200
    result = tarazu.compare(truth=[1] * len(a), a=a, b=b, metric=right)
    exact = stats.binomtest(gained, gained + lost).pvalue
    assert result.p.value >= exact - 1e-12
    assert (result.verdict == "b_better") == (exact < 0.05) == (result.difference.low > 0)


def test_the_swap_test_is_that_of_brute_force():
    y, a = np.random.default_rng(3).normal(size=(2, 40))
    b = np.append(y[:7] + (a - y)[:7] * [0.1, 0.2, 0.1, 1.01, 0.3, 0.2, 1.02], a[7:])
    ways = (np.append(way, [False] * 33) for way in product([False, True], repeat=7))
    leads = np.array([error(y, np.where(way, b, a)) - error(y, np.where(way, a, b)) for way in ways])
    result = tarazu.compare(truth=y, a=a, b=b, metric=error)
    assert result.p.value >= 2 * np.mean(leads >= leads[0] - 1e-12) - 1e-12 > 0.05


def test_an_interval_has_a_width_where_resamples_all_agree():
    labels = ["x", "y"] * 25
    (score,) = tarazu.score(truth=labels, pred=labels, metric=right).scores
    assert (score.low, score.high) == pytest.approx((stats.binomtest(50, 50).proportion_ci().low, 1), abs=0.01)
    same = tarazu.compare(truth=labels, a=labels, b=labels, metric=right)
    assert same.difference.low < 0 < same.difference.high
    assert tarazu.score(truth=labels, pred=labels, metric=lambda *_: 1).scores[0].low is None


def test_the_cautious_interval_of_close_forecasts_is_like_that_of_our_own_measure():
    table = forecasts().with_columns(pl.col("a", "b") / 100 + pl.col("y"))
    ours, own = (tarazu.compare(table, **PAIR, metric=each).cautious for each in ("mae", error))
    assert width(own) == pytest.approx(width(ours), rel=0.25)


def cells_seen(*data, **options):
    seen = []
    tarazu.score(*data, **options, metric=lambda truth, pred: seen.append((truth, pred)) or 0)
    return [sorted(map(repr, column.tolist())) for column in seen[0]]


@pytest.mark.parametrize(
    "column",
    [
        ["Yes", " yes", "NA"],
        ["1", "2", "007"],
        [1, 2, 3],
        [0.5, 1.0, 2.0],
        [True, False, True],
        [["a"], [], ["b", "c"]],
    ],
)
def test_cells_arrive_as_given(column):
    assert cells_seen(truth=column, pred=column) == [sorted(map(repr, column))] * 2


def test_numbers_in_a_list_stay_numbers():
    assert cells_seen(truth=[1, 2.5], pred=list(np.arange(2))) == [["1.0", "2.5"], ["0", "1"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y,p\n1,0.5\n0,2\n", [["0", "1"], ["0.5", "2.0"]]),
        ("y,p\n1,1\n0,other\n", [["'0'", "'1'"], ["'1'", "'other'"]]),
        ("y,p\ncat,true\nDog,false\n", [["'Dog'", "'cat'"], ["False", "True"]]),
        ("y,p\n1,0.5\n0,NA\n,3\n", [["1"], ["0.5"]]),
    ],
)
def test_a_files_numbers_are_numbers(tmp_path, text, expected):
    (tmp_path / "t.csv").write_text(text)
    assert cells_seen(tmp_path / "t.csv", truth="y", pred="p", missing="drop") == expected


def test_a_label_has_one_type_in_every_column():
    assert tarazu.score(truth=[1, 0, 1, 1], pred=[1, 0, 1, "refused"], metric=right).scores[0].value == 0.75
    tables = [pl.DataFrame({"id": [1, 2], "y": y, "p": [1, 1]}) for y in ([1, 0], [1.0, 0.0])]
    assert tarazu.compare(tables, id="id", truth="y", pred="p", metric=right).a.score.value == 0.5


def test_lists_of_one_length_are_a_matrix():
    gains, scores = np.random.default_rng(0).integers(4, size=(2, 12, 5))
    (score,) = tarazu.score(truth=gains.tolist(), pred=scores.tolist(), metric=partial(ndcg_score, k=3)).scores
    assert (score.name, score.value) == ("ndcg_score(k=3)", pytest.approx(ndcg_score(gains, scores, k=3)))


@pytest.mark.parametrize(
    ("metric", "options", "words"),
    [
        (f1_score, {}, "'f1_score' raised an error.*continuous"),
        (lambda *_: math.nan, {}, "'lambda' must return one finite number"),
        (lambda truth, pred: truth - pred, {}, "one finite number"),
        (right, {"weight": "w"}, "'right' takes no sample_weight"),
        (right, {"method": "t"}, "bootstrap"),
        (right, {"threshold": 0.5}, "threshold"),
    ],
)
def test_a_functions_trouble_is_reported(metric, options, words):
    with pytest.raises(tarazu.TarazuError, match=words):
        tarazu.score(forecasts(30), truth="y", pred="a", metric=metric, **options)


def test_a_slice_without_a_value_is_undefined():
    table = {"y": [0, 1] * 6 + [1] * 4, "p": np.arange(16.0), "g": ["x"] * 12 + ["z"] * 4}
    _, lacking = tarazu.score(table, truth="y", pred="p", by="g", metric=roc_auc_score).slices
    assert lacking.scores[0].undefined.code == "function_undefined"


def test_resamples_that_often_fail_give_no_interval():
    a, b = np.random.default_rng(0).random((2, 30))
    result = tarazu.compare(truth=[1] + [0] * 29, a=a, b=b, metric=roc_auc_score, margin=0.9)
    assert (result.difference.low, result.cautious.low, result.verdict) == (None, None, "inconclusive")


def test_a_measure_of_one_probability_is_not_swapped_for_log_loss():
    class Miss(Mean):
        reads = Reads.PROBABILITIES

        def score(self, item):
            return np.abs(item.output - item.truth)

    columns = {"truth": [0, 1, 2], "pred": np.array([[0.5, 0.25, 0.25], [0.25, 0.5, 0.25], [0.25, 0.25, 0.5]])}
    with pytest.raises(tarazu.OptionError, match="one probability"):
        tarazu.score(**columns, metric=Miss)
    assert tarazu.score(**columns, positive=1, metric=Miss).scores[0].value == pytest.approx(1 / 3)


def test_a_function_never_passes_for_a_measure_of_ours():
    def accuracy(truth, pred):
        return 7

    result = tarazu.score(truth=[1, 2], pred=[1, 2], metric=[accuracy, lambda *_: 1, lambda *_: 2])
    assert [(each.name, each.value) for each in result.scores] == [("own accuracy", 7), ("lambda", 1), ("lambda 3", 2)]


def test_rank_and_audit_take_a_function():
    table = forecasts().with_columns(worst=pl.col("a") + 3 * pl.col("g"))
    ranking = tarazu.rank(table, truth="y", model=["a", "b", "worst"], metric=error, lower_is_better=True)
    assert [each.name for each in ranking.models] == ["b", "a", "worst"]
    own, ours = (tarazu.audit(table, truth="y", pred="worst", by="g", cluster="c", metric=e) for e in (error, "mae"))
    assert own.groups_differ
    assert width(own.tables[0].gaps.score) == pytest.approx(width(ours.tables[0].gaps.score), rel=0.2)


def test_a_long_run_shows_its_progress(monkeypatch, capsys):
    tarazu.score(forecasts(30), truth="y", pred="a", metric=error)
    assert not capsys.readouterr().err
    monkeypatch.setattr(progress, "_FIRST", 0)
    tarazu.score(forecasts(30), truth="y", pred="a", metric=error)
    assert capsys.readouterr().err == "Resampling 'error': 5% done.\n"


class Distance(Mean):
    reads, lower_is_better, range = Reads.NUMBERS, True, (0, math.inf)

    def score(self, item):
        return np.abs(item.output - item.truth)


class Same(Share):
    reads = Reads.LABELS

    def holds(self, item):
        return item.output == item.truth


class Bias(Measure):
    reads = Reads.NUMBERS

    def terms(self, item):
        return {"over": item.output - item.truth}

    def value(self, sums):
        return np.abs(ratio(sums["over"], sums[ITEMS]))


def test_own_measures_get_the_methods_of_ours():
    numbers, labels = forecasts(), forecasts().select(pl.col("y", "a", "b") > 0)
    for table, own, ours in ((numbers, Distance, "mae"), (labels, Same(), "accuracy")):
        mine, theirs = (tarazu.compare(table, **PAIR, metric=each) for each in (own, ours))
        assert (mine.test, mine.p, mine.cautious, mine.a) == (theirs.test, theirs.p, theirs.cautious, theirs.a)


def test_a_measure_of_sums_has_the_standard_error_of_its_linearisation():
    table = forecasts().with_columns(pl.col("a") - 5, pl.col("b") - 4)
    result, y = tarazu.compare(table, **PAIR, metric=Bias), table["y"]
    assert result.a.score.value == pytest.approx((y - table["a"]).mean())
    assert result.noise.standard_error == pytest.approx(stats.sem(table["a"] - table["b"]), rel=1e-4)


def test_marks_do_not_overflow():
    class Cost(Mean):
        reads = Reads.DECISIONS

        def score(self, item):
            return 100 * item.truth + 100 * item.output

    assert tarazu.score(truth=[1, 1, 0, 0], pred=[1, 1, 0, 0], metric=Cost).scores[0].value == 100


def test_a_measure_of_labels_is_not_swapped_for_a_mean_of_scores():
    with pytest.raises(tarazu.OptionError, match="truth"):
        tarazu.score(pred=[0, 1], scored=True, metric=Same)


def test_an_installed_package_offers_a_measure_to_the_shell_and_to_plans(tmp_path, monkeypatch, run):
    (tmp_path / "house-1.dist-info").mkdir()
    (tmp_path / "house-1.dist-info/METADATA").write_text("Name: house\nVersion: 1\n")
    (tmp_path / "house-1.dist-info/entry_points.txt").write_text(
        "[tarazu.measures]\nhits = house:hits\ngone = house:x\n"
    )
    (tmp_path / "house.py").write_text("def hits(truth, pred):\n    return (truth == pred).mean()\n")
    (tmp_path / "t.csv").write_text("y,p\n" + "1,1\n0,0\n0,0\n1,0\n" * 25)
    monkeypatch.syspath_prepend(tmp_path)
    assert "0.750" in run("score", tmp_path / "t.csv", "--truth", "y", "--pred", "p", "--metric", "hits").out
    for name, status, words in (("hits", 0, ""), ("house:hits", 2, "no measure"), ("gone", 2, "could not be made")):
        rule = f'schema = 1\n[[score]]\ndata = "t.csv"\ntruth = "y"\npred = "p"\nmin = {{ "{name}" = 0.5 }}'
        (tmp_path / "plan.toml").write_text(rule)
        ran = run("check", tmp_path / "plan.toml")
        assert (ran.status, words in ran.err) == (status, True)
