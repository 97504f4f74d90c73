"""Suites of tasks, training runs, folds, judges and head-to-head verdicts. All data is synthetic."""

from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import f1_score, recall_score, roc_auc_score
from synthetic import limits, predictions

import tarazu

LONG = {"scored": True, "model_column": "model", "id": "id", "pred": "score", "a": "old", "b": "new"}


def suite(seed=0):
    rng, task = np.random.default_rng(seed), np.repeat(["big", "mid", "small"], [600, 200, 90])
    a = rng.random(890)
    return pl.DataFrame({"task": task, "a": a, "b": (a + rng.normal(0.1 * (task == "small"), 0.3)).clip(0, 1)})


@pytest.mark.parametrize("average", ["tasks", "items"])
def test_tasks_are_fixed_strata(average):
    data = suite()
    tasks = [(rows["b"] - rows["a"]).to_numpy() for rows in data.partition_by("task")]
    weights = np.array([1 if average == "tasks" else len(each) for each in tasks])
    weights = weights / weights.sum()
    result = tarazu.compare(data, scored=True, a="a", b="b", task="task", average=average)
    assert result.difference.value == approx(weights @ [each.mean() for each in tasks])
    assert result.noise.standard_error == approx(np.linalg.norm(weights * [*map(stats.sem, tasks)]), rel=0.01)
    assert [(each.name, each.n) for each in result.tasks] == [("big", 600), ("mid", 200), ("small", 90)]
    assert [each.difference.value for each in result.tasks] == approx([each.mean() for each in tasks])


@pytest.mark.parametrize(("metric", "peer"), [("f1", f1_score), ("recall", recall_score), ("auc", roc_auc_score)])
def test_items_that_count_equally_are_pooled_in_any_measure(metric, peer):
    data = predictions(3)
    result = tarazu.score(data, truth="y", pred="a", metric=metric, task="g", average="items")
    assert result.scores[0].value == approx(peer(data["y"], data["a"]))


def test_tasks_of_one_item_are_plain_items():
    data = suite().with_row_index("each").head(200)
    result = tarazu.compare(data, scored=True, a="a", b="b", task="each", method="t")
    assert limits(result.difference) == approx(tuple(stats.ttest_rel(data["b"], data["a"]).confidence_interval()))


@pytest.mark.parametrize(
    "given", [{"scored": True, "a": "w", "b": "b", "method": "t"}, {"truth": "y", "a": "a", "b": "b"}]
)
def test_tasks_of_one_cluster_are_plain_clusters(given):
    data = predictions(4) | {"c": np.arange(400) // 20}
    plain, by_task = (tarazu.compare(data, cluster="c", task=task, **given) for task in (None, "c"))
    assert (by_task.p.value, *limits(by_task.difference)) == approx((plain.p.value, *limits(plain.difference)))


def test_leaving_one_cluster_out_is_as_sure_as_its_folds():
    data, given = predictions(4, clusters=12), {"truth": "y", "a": "a", "b": "b", "metric": "f1", "fold": "c"}
    plain, clustered = (tarazu.compare(data, cluster=cluster, **given) for cluster in (None, "c"))
    assert limits(clustered.difference) == approx(limits(plain.difference), abs=0.02)


def test_small_tasks_with_uneven_weights_show_their_whole_variance():
    rng, task = np.random.default_rng(0), np.arange(3000) // 3
    weight = rng.lognormal(size=3000)
    shares = weight / np.bincount(task, weight)[task] / 1000
    given = {"a": np.zeros(3000), "b": rng.normal(size=3000), "scored": True, "task": task, "weight": weight}
    assert tarazu.compare(**given).noise.standard_error == approx(np.linalg.norm(shares), rel=0.06)


def test_a_suite_of_any_measure_in_every_verb():
    data = pl.DataFrame(predictions(1, classes=3))
    want = np.mean([f1_score(rows["y"], rows["a"], average="macro") for rows in data.partition_by("g")])
    given = {"truth": "y", "task": "g", "metric": "macro-f1", "cluster": "c"}
    assert tarazu.score(data, pred="a", **given).scores[0].value == approx(want)
    ranking = tarazu.rank(data.with_columns(half=pl.col("c") % 2), model=["a", "b"], by="half", **given)
    assert {model.name: model.score.value for model in ranking.models}["a"] == approx(want)
    assert ([board.key for board in ranking.tasks], len(ranking.slices)) == ([("g0",), ("g1",), ("g2",)], 2)


def test_tasks_of_one_size_keep_the_exact_test():
    rows = {"task": ["x"] * 10 + ["y"] * 10, "a": [1] * 11 + [0] * 9, "b": [1] * 10 + [0] + [1] * 7 + [0] * 2}
    result = tarazu.compare(rows, scored=True, a="a", b="b", task="task")
    assert (result.difference.exact, result.p.exact) == (Fraction(3, 10), Fraction(9, 128))


def seeds(rng, counts, luck, n=400):
    ease = rng.normal(size=n)
    return pl.concat(
        pl.DataFrame({"model": model, "seed": f"{model} {seed}", "id": range(n)}).with_columns(
            score=ease + rng.normal(0, luck) + rng.normal(0, 0.1, n)
        )
        for model, count in zip(("old", "new"), counts, strict=True)
        for seed in range(count)
    )


def test_where_the_seeds_are_all_that_varies_the_test_is_welchs():
    data = seeds(np.random.default_rng(0), (5, 3), luck=2)
    means = data.group_by("model", "seed").agg(pl.col("score").mean())
    new, old = (means.filter(model=model)["score"].to_numpy() for model in ("new", "old"))
    result = tarazu.compare(data, **LONG, run="seed", method="t")
    assert limits(result.difference) == approx(
        stats.ttest_ind(new, old, equal_var=False).confidence_interval(), rel=0.01
    )
    assert [(each.count, each.deviation) for each in result.runs] == [
        (5, approx(old.std(ddof=1))),
        (3, approx(new.std(ddof=1))),
    ]


def test_one_seed_is_refused():
    with pytest.raises(tarazu.InputError, match=r"run"):
        tarazu.compare(seeds(np.random.default_rng(0), (3, 1), luck=1), **LONG, run="seed")


def test_folds_get_nadeau_and_bengios_t():
    rng, fold = np.random.default_rng(1), np.arange(1000) % 10
    a = rng.normal(size=1000)
    b = a + rng.normal(size=10)[fold] + rng.normal(0, 0.1, 1000)
    differences = np.bincount(fold, b - a) / 100
    error = np.sqrt((1 / 10 + 1 / 9) * differences.var(ddof=1))
    result = tarazu.compare(a=a, b=b, scored=True, fold=fold, method="t")
    assert (result.folds, limits(result.difference)) == (
        10,
        approx(stats.t.interval(0.95, 9, differences.mean(), error), rel=1e-3),
    )
    with pytest.raises(tarazu.InputError, match="one fold"):
        tarazu.compare(a=a, b=b, scored=True, fold=fold * 0)


def judged(seed, n=2000, labelled=200):
    """A judge that favours A, where people favour B."""
    rng = np.random.default_rng(seed)
    people = {"a": rng.normal(3, 1, n), "b": rng.normal(3.4, 1, n)}
    judge = {"a": people["a"] + rng.normal(1, 0.5, n), "b": people["b"] + rng.normal(0, 0.5, n)}
    return judge | {f"gold_{model}": np.where(np.arange(n) < labelled, people[model], np.nan) for model in "ab"}


def test_people_overturn_a_biased_judge_and_the_judge_still_narrows_the_interval():
    data, given = judged(0), {"scored": True, "a": "a", "b": "b"}
    corrected = tarazu.compare(data, **given, gold=["gold_a", "gold_b"])
    people = tarazu.compare(a=data["gold_a"][:200], b=data["gold_b"][:200], scored=True)
    assert (tarazu.compare(data, **given).verdict, corrected.verdict) == ("a_better", "b_better")
    assert np.ptp(limits(corrected.difference)) < 0.8 * np.ptp(limits(people.difference))
    assert (corrected.gold.n, corrected.gold.models[0].bias) == (200, approx(np.nanmean(data["a"] - data["gold_a"])))


def test_people_who_scored_everything_need_no_judge():
    data = judged(1, n=200)
    assert tarazu.score(data, scored=True, pred="a", gold="gold_a").scores[0].value == approx(data["gold_a"].mean())


def test_too_few_gold_scores_or_a_chosen_subset_stop():
    with pytest.raises(tarazu.InputError, match="only 4"):
        tarazu.score(judged(2, labelled=4), scored=True, pred="a", gold="gold_a")
    data = judged(2, labelled=2000)
    data["gold_a"][data["a"] > np.quantile(data["a"], 0.1)] = np.nan
    with pytest.raises(tarazu.InputError, match="not a random subset"):
        tarazu.score(data, scored=True, pred="a", gold="gold_a")


def test_a_random_subset_on_which_the_judge_happens_never_to_vary_runs():
    judge = np.arange(500) % 20 != 19
    gold = np.where(np.arange(500) < 15, 1.0, np.nan)
    assert tarazu.score(pred=judge, gold=gold, scored=True).gold.agreement == 1


def test_a_winner_gets_the_sign_test():
    result = tarazu.compare(winner=["new"] * 30 + ["old"] * 14 + ["tie"] * 6, a="old", b="new")
    assert (result.p.value, result.difference.exact) == (approx(stats.binomtest(30, 44).pvalue), Fraction(16, 50))


def test_the_odds_ratio_of_a_suite_weights_its_tasks_and_is_no_fraction_of_counts():
    rng = np.random.default_rng(0)
    a, b, task = rng.random(101) < 0.5, rng.random(101) < 0.6, np.arange(101) % 7 // 3
    odds = tarazu.compare(a=a, b=b, task=task, scored=True).odds_ratio
    only_b, only_a = (sum(alone[task == each].mean() for each in range(3)) for alone in (b & ~a, a & ~b))
    assert (odds.value, odds.exact) == (approx(only_b / only_a, rel=1e-9), None)


def test_means_of_right_and_wrong_runs_lie_from_0_to_1_whatever_was_seen():
    runs = {"id": [1, 1, 1, 2, 2, 2] * 2, "ok": [1, 1, 0, 1, 0, 0, 1, 1, 0, 0, 0, 1]}
    found = tarazu.score(runs, pred="ok", scored=True, id="id", repeats="mean")
    assert (found.settings.range, found.settings.range_is_observed) == ((0, 1), False)
    assert 0 <= found.scores[0].low < found.scores[0].high <= 1
