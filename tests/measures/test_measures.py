"""Each measure against scikit-learn, jiwer or brute force, in every verb and with every way of weighting."""

from functools import partial
from itertools import combinations

import jiwer
import numpy as np
import polars as pl
import pytest
from peers import OF_CLASSES, OF_NUMBERS, OF_SCORES, SKLEARN
from pytest import approx
from scipy import stats
from sklearn import metrics
from synthetic import limits, predictions

import tarazu
from tarazu import measures

WORDS = ["سلام", "دنیا", "کتاب", "yes", "no", "maybe", "سفارش"]


def rows_for(metric, seed, n=400):
    data, rng = predictions(seed, n, classes=5 if metric in OF_CLASSES else 2), np.random.default_rng([seed, 1])
    if metric in OF_SCORES:  # few digits on some seeds, so that many tie
        data |= {
            model: (0.3 * data[model] + 0.7 * rng.random(n)).round(1 + 5 * (seed % 2)).clip(0.01, 0.99)
            for model in "ab"
        }
    if metric in OF_NUMBERS:
        y = rng.normal(50, 10, n)
        data |= {"y": y, "a": y + rng.normal(0, 3, n), "b": y + rng.normal(1, 2, n)}
    return pl.DataFrame(data | {"f": rng.integers(0, 4, n)})


@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"frequency": "f"}, {"weight": "w", "cluster": "c"}], ids=str)
@pytest.mark.parametrize("metric", SKLEARN)
def test_every_verb_gives_scikit_learns_values(metric, design):
    data = rows_for(metric, seed=len(design) + len(metric))
    weight = design.get("weight", design.get("frequency"))

    def want(rows, model):
        return SKLEARN[metric](rows["y"], rows[model], sample_weight=weight and rows[weight].to_numpy())

    given = {"truth": "y", "metric": metric, **design}
    compared = tarazu.compare(data, a="a", b="b", by="g", **given)
    assert (compared.a.score.value, compared.difference.value) == approx(
        (want(data, "a"), want(data, "b") - want(data, "a"))
    )
    assert compared.difference.low < compared.difference.value < compared.difference.high
    assert [each.b.value for each in compared.slices] == approx(
        [want(data.filter(g=each.key[0]), "b") for each in compared.slices]
    )

    (scored,) = tarazu.score(data, pred="a", **given).scores
    assert (scored.value, *limits(scored)) == approx((compared.a.score.value, *limits(compared.a.score)))
    (pair,) = tarazu.rank(data, model=["a", "b"], **given).pairs
    assert pair.p.value == approx(compared.p.value, rel=1e-6)
    groups = tarazu.audit(data, a="a", b="b", by="g", **given).b.tables[0].groups
    assert [(each.score.value, *limits(each.score)) for each in groups] == [
        approx((each.b.value, *limits(each.b)), rel=1e-6) for each in compared.slices
    ]


@pytest.mark.parametrize("metric", SKLEARN)
def test_a_frequency_is_that_many_rows(metric):
    data = rows_for(metric, seed=2, n=150)
    repeated = data[np.repeat(np.arange(150), data["f"])]
    counted, written = (
        tarazu.compare(rows, truth="y", a="a", b="b", metric=metric, cluster="c", **more)
        for rows, more in ((data, {"frequency": "f"}), (repeated, {}))
    )
    assert (counted.n, counted.difference.exact) == (written.n, written.difference.exact)
    assert (counted.p.value, *limits(counted.difference)) == approx((written.p.value, *limits(written.difference)))


@pytest.mark.parametrize("metric", ["accuracy", "f1", "macro-f1", "brier", "auc"])
@pytest.mark.parametrize("design", [{}, {"cluster": "c"}, {"weight": "w", "cluster": "c"}], ids=str)
def test_many_models_get_what_each_pair_gets_alone(metric, design):
    """Past a few pairs, their sums come from bits or from products of matrices."""
    data = rows_for(metric, seed=3, n=200)
    names = [f"m{shift}" for shift in range(6)]
    data = data.with_columns(
        pl.when(pl.int_range(200) % 6 <= shift).then("b").otherwise("a").alias(name) for shift, name in enumerate(names)
    )
    given = {"truth": "y", "metric": metric, **design}
    for pair in tarazu.rank(data, model=names, correction="none", **given).pairs[::2]:
        alone = tarazu.compare(data, a=pair.a, b=pair.b, **given)
        assert (pair.difference.value, pair.difference.exact) == (
            approx(alone.difference.value),
            alone.difference.exact,
        )
        assert limits(pair.difference) == approx(limits(alone.difference), rel=1e-5, abs=1e-6)


@pytest.mark.parametrize("design", [{}, {"cluster": "c"}, {"cluster": "c", "by": "g"}], ids=str)
@pytest.mark.parametrize("metric", ["accuracy", "macro-f1"])
def test_tallied_rows_and_small_blocks_give_the_same_answer(metric, design, monkeypatch):
    given = partial(
        tarazu.compare, pl.DataFrame(predictions(4, 3000, classes=3)), truth="y", a="a", b="b", metric=metric, **design
    )
    plain = given()
    monkeypatch.setattr("tarazu.summarize.local.patterns._WORTH_IT", 1)
    monkeypatch.setattr("tarazu.summarize.local.clusters._BLOCK", 100)
    for got, want in zip((given(), *given().slices), (plain, *plain.slices), strict=True):
        assert (got.difference.exact, got.p.value) == (want.difference.exact, approx(want.p.value))


@pytest.mark.parametrize("metric", ["f1", "macro-f1", "auc", "average-precision", "rmse"])
def test_the_standard_error_is_that_of_leaving_each_item_out(metric):
    data = rows_for(metric, seed=1, n=240)
    y, a, b = (data[name].to_numpy() for name in "yab")
    kept = ~np.eye(240, dtype=bool)
    without = np.array([SKLEARN[metric](y[rows], b[rows]) - SKLEARN[metric](y[rows], a[rows]) for rows in kept])
    noise = tarazu.compare(truth=y, a=a, b=b, metric=metric).noise
    assert noise.standard_error == approx(np.sqrt(239 * without.var()), rel=0.04)


def transcripts(seed, n=120):
    rng = np.random.default_rng(seed)
    said = [list(rng.choice(WORDS, rng.integers(1, 9))) for _ in range(n)]

    def heard(slips):
        return [
            " ".join(str(rng.choice(["", *WORDS])) if rng.random() < slips else word for word in words)
            for words in said
        ]

    return [" ".join(words) for words in said], heard(0.5), heard(0.2)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("metric", ["wer", "cer"])
def test_error_rates_are_jiwers(metric, seed):
    y, a, b = transcripts(seed)
    a[0] = ""
    result = tarazu.compare(truth=y, a=a, b=b, metric=metric)
    want = [getattr(jiwer, metric)(y, [" ".join(text.split()) for text in each]) for each in (a, b)]
    assert [float(result.a.score.exact), float(result.b.score.exact)] == approx(want)
    assert (result.verdict, result.metric.lower_is_better) == ("b_better", True)


def test_spellings_fold_in_transcripts_unless_exact():
    given = {"truth": ["یک کتاب Red", "دو"], "pred": ["يك  كتاب red", "دو"], "metric": "wer"}
    assert [tarazu.score(**given, labels=labels).scores[0].value for labels in (None, "exact")] == [0, 0.75]


@pytest.mark.parametrize("tries", [1, 2, 3])
def test_passes_are_those_of_every_choice_of_runs(tries):
    rng = np.random.default_rng(tries)
    runs = [rng.random(rng.integers(3, 7)) < 0.5 for _ in range(30)]
    rows = {"id": np.repeat(np.arange(30), [len(each) for each in runs]), "ok": np.concatenate(runs)}
    result = tarazu.score(rows, scored=True, pred="ok", id="id", metric=[f"pass@{tries}", f"pass^{tries}"])
    want = [np.mean([np.mean([*map(rule, combinations(each, tries))]) for each in runs]) for rule in (any, all)]
    assert (result.n, [each.value for each in result.scores]) == (30, approx(want))


@pytest.mark.parametrize("average", ["micro", "macro", "weighted"])
def test_label_sets_are_scikit_learns(average):
    y, a = np.random.default_rng(0).random((2, 80, 4)) < 0.4
    a = np.where(np.arange(80)[:, None] % 2, y, a)
    sets = {name: [[f"tag {at}" for at in np.flatnonzero(row)] for row in each] for name, each in (("y", y), ("a", a))}
    result = tarazu.score(pl.DataFrame(sets), truth="y", pred="a", lists="set", metric=[f"{average}-f1", "accuracy"])
    assert result.clusters is None
    want = [metrics.f1_score(y, a, average=average), metrics.accuracy_score(y, a)]
    assert (result.n, [each.value for each in result.scores]) == (80, approx(want))


def test_each_class_of_label_sets_is_scikit_learns():
    y, a, b = np.random.default_rng(1).random((3, 80, 4)) < 0.4
    y[:, 3] &= y[:, 0]  # a label that never comes first in its set
    tags = {"y": y, "a": a, "b": b}
    sets = {name: [[f"tag {at}" for at in np.flatnonzero(row)] for row in each] for name, each in tags.items()}
    given = {"truth": "y", "lists": "set", "each_class": True}
    scored = tarazu.score(pl.DataFrame(sets), pred="a", **given).classes
    compared = tarazu.compare(pl.DataFrame(sets), a="a", b="b", **given).classes
    assert [each.n for each in scored] == [each.n for each in compared] == y.sum(axis=0).tolist()
    assert [each.scores[0].value for each in scored] == approx(metrics.recall_score(y, a, average=None))
    assert [each.b.value for each in compared] == approx(metrics.recall_score(y, b, average=None))


def test_delong_gives_procs_figures(public_data):
    given = {"truth": "outcome", "positive": "Poor", "metric": "auc", "method": "delong"}
    result = tarazu.compare(public_data / "asah.csv", a="s100b", b="wfns", **given)
    assert (result.p.value, *limits(result.difference)) == approx((0.02717578, 0.0104062, 0.1742144), rel=1e-5)


def test_delongs_variance_against_every_pair_of_items():
    data = rows_for("auc", seed=0, n=90)
    y, a, b = (data[name].to_numpy() for name in "yab")
    wins_a, wins_b = (np.sign(each[y == 1][:, None] - each[y == 0]) / 2 for each in (a, b))
    error = np.hypot(*(stats.sem((wins_b - wins_a).mean(axis=side)) for side in (0, 1)))
    result = tarazu.compare(truth=y, a=a, b=b, metric="auc", method="delong")
    assert limits(result.difference) == approx(stats.norm.interval(0.95, (wins_b - wins_a).mean(), error))


@pytest.mark.parametrize("offset", [0, 1e7])
def test_the_t_method_is_scipys(offset):
    a, b = np.random.default_rng(0).normal([[0], [0.3]], 1, (2, 60)) + offset
    result, want = tarazu.compare(a=a, b=b, scored=True, method="t"), stats.ttest_rel(b, a)
    assert (result.p.value, *limits(result.difference)) == approx((want.pvalue, *want.confidence_interval()), rel=1e-5)


def test_a_difference_of_rounding_is_none():
    for method in (None, "t"):
        result = tarazu.compare(a=[0.3] * 50, b=[0.1 + 0.2] * 50, scored=True, method=method)
        assert (result.difference.value, result.p.value) == (0, 1)


def test_a_model_is_no_worse_than_its_copy():
    scores = np.random.default_rng(0).random(500)
    assert tarazu.compare(a=scores, b=scores, scored=True, margin=0.02).margin.equivalent


def test_a_wider_range_allows_for_worse_failures():
    a = np.random.default_rng(0).uniform(3, 4, 60)
    seen, stated = (tarazu.compare(a=a, b=a + 0.3, scored=True, range=each) for each in (None, (-10, 10)))
    assert (seen.robust, seen.settings.range, seen.settings.range_is_observed) == (True, (0, a.max() + 0.3), True)
    assert (stated.robust, stated.settings.range) == (False, (-10, 10))
    assert (stated.verdict, stated.p, stated.difference) == ("b_better", seen.p, seen.difference)


def test_lower_is_better_turns_the_verdict_and_the_margin_but_not_the_difference():
    a = np.linspace(1, 2, 30)
    b = a - 0.5 + np.sin(a * 40) / 10
    result = tarazu.compare(a=a, b=b, scored=True, lower_is_better=True, margin=0.1, alternative="b-better")
    assert (result.verdict, result.margin.not_worse, result.difference.low) == ("b_better", True, None)
    assert result.difference.value == approx((b - a).mean())


def test_lower_is_better_beside_a_threshold_is_recorded_and_does_not_turn_the_verdict():
    truth = [1, 0] * 10
    result = tarazu.compare(truth=truth, a=[0.1] * 20, b=[0.1, 0.9] * 10, threshold=0.5, lower_is_better=True)
    assert (result.settings.lower_is_better, result.metric.lower_is_better, result.verdict) == (True, False, "b_better")


@pytest.mark.parametrize(
    ("metric", "truth", "pred", "reason"),
    [
        ("auc", [1, 1], [0.2, 0.9], "one_class_only"),
        ("auc", [0, 0], [0.2, 0.9], "one_class_only"),
        ("average-precision", [0, 0], [0.2, 0.9], "no_positives"),
        ("precision", [1, 0], [0, 0], "no_predicted_positives"),
        ("recall", [0, 0], [1, 0], "no_positives"),
        ("f1", [0, 0], [0, 0], "no_positives_at_all"),
    ],
)
def test_undefined_says_why_in_every_verb(metric, truth, pred, reason):
    (scored,) = tarazu.score(truth=truth, pred=pred, metric=metric).scores
    compared = tarazu.compare(truth=truth, a=pred, b=pred, metric=metric, cluster=[1, 2])
    ranked = tarazu.rank({"y": truth, "a": pred, "b": pred}, truth="y", model=["a", "b"], metric=metric)
    (group,) = tarazu.audit(truth=truth, pred=pred, by=["g", "g"], metric=metric).tables[0].groups
    for each in (scored, compared.a.score, ranked.models[0].score, group.score):
        assert (each.value, each.undefined.code) == (None, reason)
    assert (compared.difference.value, compared.verdict) == (None, "inconclusive")
    assert all(each.render("json") and str(each) for each in (compared, ranked))


def test_a_macro_average_runs_over_the_references_classes():
    y, b = list("aabbcc"), list("azbbcc")
    (result,) = tarazu.score(truth=y, pred=b, metric="macro-f1").scores
    assert result.value == approx(metrics.f1_score(y, b, average="macro", labels=list("abc")))


@pytest.mark.parametrize("failure", [None, "no idea"])
def test_a_failure_on_a_negative_is_a_false_positive(failure):
    result = tarazu.compare(
        truth=[1, 1, 0, 0], a=[1, 1, 1, 0], b=[1, 1, failure, failure], metric="f1", missing="wrong"
    )
    assert result.b.score.value == approx(metrics.f1_score([1, 1, 0, 0], [1, 1, 1, 1]))


@pytest.mark.parametrize(("positive", "classes"), [(0, 2), (2, 4)])
def test_the_positive_class_can_be_named(positive, classes):
    data = predictions(3, classes=classes)
    result = tarazu.compare(data, truth="y", a="a", b="b", metric="f1", positive=positive)
    assert result.a.score.value == approx(metrics.f1_score(data["y"] == positive, data["a"] == positive))


def test_a_threshold_makes_decisions_of_scores():
    scores = {"a": [0.9, 0.5, 0.1, 0.6], "b": np.array([0.7, 0.2, 0.3, 0.8], np.float32)}
    result = tarazu.compare(truth=[1, 0, 0, 1], threshold=0.7, **scores)
    assert (result.a.score.value, result.b.score.value) == (0.75, 1)


def test_each_class_gives_recalls_and_the_confusions_that_moved():
    data = predictions(6, classes=4)
    a, b = (metrics.confusion_matrix(data["y"], data[model]) for model in "ab")
    result = tarazu.compare(data, truth="y", a="a", b="b", each_class=True)
    assert [each.difference.value for each in result.classes] == approx((b - a).diagonal() / a.sum(axis=1))
    moved, first = np.abs(b - a) * (1 - np.eye(4)), result.confusions[0]
    cell = int(first.truth), int(first.answer)
    assert (first.a, first.b, moved[cell]) == (a[cell], b[cell], moved.max())
    alone = tarazu.score(data, truth="y", pred="a", each_class=True, metric="macro-f1")
    assert [each.scores[0].value for each in alone.classes] == [each.a.value for each in result.classes]
    assert alone.confusions[0].count == (a * (1 - np.eye(4))).max()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scored": True, "b": [0.1, np.inf]}, "infinite"),
        ({"scored": True, "method": "exact"}, "does not fit"),
        ({"scored": True, "metric": "f1"}, "needs the reference"),
        ({"scored": True, "b": [0.1, None], "missing": "wrong", "lower_is_better": True}, "no worst value"),
        ({"truth": [1, 0], "metric": "brier", "b": [0.1, 4]}, "0 to 1|0–1|between 0"),
        ({"truth": [1, 0], "metric": "mean"}, "already scores"),
        ({"truth": [1, 0], "metric": "auc", "threshold": 0.5}, "no meaning"),
        ({"truth": [1, 0], "metric": "auc", "method": "delong", "cluster": [1, 1]}, "independent"),
        ({"truth": [1, 0], "metric": ["auc", "brier"]}, "only score takes several"),
        ({"truth": [1, 0], "metric": "acu"}, "Did you mean 'auc'"),
    ],
)
def test_meaningless_input_is_refused(options, message):
    with pytest.raises(tarazu.TarazuError, match=message):
        tarazu.compare(**{"a": [0.5, 0.2], "b": [0.1, 0.4]} | options)


ROUTES_OF_CLUSTERS = {
    "patterns": {"cluster_patterns._WORTH_IT": 1},
    "no table": {"clusters._SPARE": 1, "clusters._BLOCK": 500},
    "row by row": {"patterns._WORTH_IT": 10**9},
    "a share at a time": {"patterns._WORTH_IT": 10**9, "clusters._MOST_VALUES": 100_000},
}


@pytest.mark.parametrize("route", ROUTES_OF_CLUSTERS)
@pytest.mark.parametrize("options", [{}, {"control": "k"}, {"pred": None, "a": "a", "b": "b"}])
def test_each_way_of_summing_clusters_gives_the_same_answer(options, route, monkeypatch):
    rng, n = np.random.default_rng(3), 30_000
    data = predictions(3, n, classes=2) | {name: rng.integers(0, size, n) for name, size in (("g", 3), ("k", 2))}
    data["c"] = rng.integers(0, 2000, n)

    def figures():
        audit = tarazu.audit(data, **{"truth": "y", "pred": "a", "by": "g", "cluster": "c"} | options)
        return audit.to_frame().select(pl.col(pl.Float64)).to_numpy()

    plain = figures()
    for name, value in ROUTES_OF_CLUSTERS[route].items():
        monkeypatch.setattr(f"tarazu.summarize.local.{name}", value)
    np.testing.assert_allclose(figures(), plain, rtol=1e-7, atol=1e-12)


def test_an_infinite_term_leaves_the_value_undefined(monkeypatch):
    mae = type(measures.named("mae"))
    monkeypatch.setattr(mae, "terms", lambda self, item: {"score": np.abs(item.output / item.truth - 1)})
    result = tarazu.score(truth=[0, 2, 4, 5], pred=[1, 3, 4, 4], metric="mae", by=list("xxyy"))
    assert [each.scores[0].value for each in (result, *result.slices)] == [None, None, approx(0.1)]


def test_a_rare_spelling_in_a_long_column_is_not_missed():
    groups = ["north", "south"] * 40_000
    groups[12_345], groups[54_321] = "east", None
    data = pl.DataFrame({"g": groups, "p": np.arange(80_000) % 3 == 0, "c": np.arange(80_000) // 4})
    for rows, sizes in ((data, [1, 40_000, 39_998]), (data.filter(pl.col("g").ne_missing("east")), [40_000, 39_998])):
        (table,) = tarazu.audit(rows, pred="p", by="g", cluster="c").tables
        assert ([group.n for group in table.groups], table.missing_group) == (sizes, 1)


@pytest.mark.parametrize("metric", ["auc", "average-precision"])
def test_large_slices_are_ranked_apart_with_the_same_answer(metric, monkeypatch):
    data = rows_for(metric, seed=2, n=900).with_columns(g=np.arange(900) % 3, w=1.0 + np.arange(900) % 7)
    monkeypatch.setattr("tarazu.summarize.local.ranks._LARGE_SLOT", 10)
    monkeypatch.setattr("tarazu.summarize.local.ranks._WORTH_THREADS", 10)
    result = tarazu.compare(data, truth="y", a="a", b="b", metric=metric, by="g", weight="w")
    for found, rows in zip(result.slices, data.partition_by("g"), strict=True):
        assert found.b.value == approx(SKLEARN[metric](rows["y"], rows["b"], sample_weight=rows["w"]))


def test_a_cluster_with_hundreds_of_like_rows_is_counted_whole():
    rng = np.random.default_rng(0)
    table = pl.DataFrame({"c": rng.integers(0, 12, 40_000), **predictions(0, 40_000, classes=2)})
    counted = table.group_by("c", "y", "a", "b").len()
    options = {"truth": "y", "a": "a", "b": "b", "cluster": "c"}
    got, want = tarazu.compare(table, **options), tarazu.compare(counted, frequency="len", **options)
    assert (got.difference.low, got.p.value) == approx((want.difference.low, want.p.value))
