"""Stops whose advice leads to the right number, and what the opening must say. All data is synthetic."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

import tarazu
from tarazu import InputError, OptionError


def opening(result):
    return " ".join(result.render("text").split("\n\n")[0].split())


def refusal(verb, *data, **options):
    with pytest.raises((InputError, OptionError)) as caught:
        verb(*data, **options)
    return caught.value.text(in_shell=True)


RATINGS = {"a": [5, 6, 7, 4], "b": [-1, 8, 9, 7], "g": list("xxzz")}


@pytest.mark.parametrize(
    ("verb", "options"),
    [
        (tarazu.score, {"pred": "b"}),
        (tarazu.compare, {"a": "a", "b": "b"}),
        (tarazu.rank, {"model": ["a", "b"]}),
        (tarazu.audit, {"pred": "b", "by": "g"}),
    ],
)
def test_a_judges_minus_one_stops_every_verb(verb, options):
    message = refusal(verb, RATINGS, scored=True, **options)
    assert "--na -1" in message
    assert "--range -1,9" in message


def test_both_ways_past_a_minus_one(run, write):
    path = write("x.csv", pl.DataFrame(RATINGS).write_csv())
    assert "is 8." in run("score", path, "--scored", "--pred", "b", "--na", "-1", "--missing", "drop").out
    assert "is 5.8" in run("score", path, "--scored", "--pred", "b", "--range", "-1,9").out


@pytest.mark.parametrize("scores", [[-1, 0, 10, 5], [-999, 0, 1, 1], [-1, *np.linspace(0, 1, 15)]])
def test_other_codes_for_a_failure(scores):
    assert "rating that failed" in refusal(tarazu.score, pred=scores, scored=True)


@pytest.mark.parametrize(
    "scores", [[-1, 0, 1], [-1, 0, 1, 2], [-2, -1, 5, 9], [-1, -0.5, 7], [-1, -1], [-1, 0, 0.5, 1]]
)
def test_scales_that_reach_below_zero(scores):
    assert tarazu.score(pred=scores, scored=True).scores[0].value == pytest.approx(np.mean(scores))


def test_a_minus_one_against_peoples_ratings():
    options = {"truth": "a", "pred": "b", "metric": "mae"}
    assert "--labels exact" in refusal(tarazu.score, RATINGS, **options)
    assert tarazu.score(RATINGS, na=-1, missing="drop", **options).scores[0].value == pytest.approx(7 / 3)
    assert tarazu.score(RATINGS, labels="exact", **options).scores[0].value == 13 / 4


def markers(size=200):
    draw = np.random.default_rng(size)
    ill = draw.integers(0, 2, size)
    low, high = (draw.normal(sign * ill) for sign in (-1.5, 1.5))
    return {"ill": ill, "low": low, "high": high, "chance": 1 / (1 + np.exp(-low)), "g": ["x", "z"] * (size // 2)}


@pytest.mark.parametrize("size", [60, 20_000])
@pytest.mark.parametrize("scale", [lambda x: x, lambda x: np.exp(9 * x), lambda x: 1e6 + x / 1e3, np.round])
def test_a_score_that_runs_backwards_stops(size, scale):
    data, options = markers(size), {"truth": "ill", "pred": "low", "metric": "auc"}
    data["low"] = scale(data["low"])
    assert "add --lower-is-better" in refusal(tarazu.score, data, **options)
    turned = tarazu.score(data, lower_is_better=True, **options).scores[0]
    assert turned.value == pytest.approx(roc_auc_score(data["ill"], -data["low"]))
    confirmed = tarazu.score(data, positive=1, **options)
    assert confirmed.scores[0].value == pytest.approx(1 - turned.value)
    assert "run against the reference" in opening(confirmed)


def test_no_option_is_advised_that_would_turn_the_other_model():
    data = markers()
    for message in (
        refusal(tarazu.compare, data, truth="ill", a="low", b="high", metric="auc"),
        refusal(tarazu.compare, data, truth="ill", a="low", b="high", metric="f1", threshold=0),
        refusal(tarazu.rank, data, truth="ill", model=["low", "high"], metric="average-precision"),
    ):
        assert "'low'" in message
        assert "--lower-is-better" not in message
    assert "leave out --lower" in refusal(
        tarazu.audit, data, truth="ill", pred="high", by="g", sweep=True, lower_is_better=True
    )


def test_probabilities_of_the_other_class():
    data, options = markers(), {"truth": "ill", "pred": "chance", "metric": "brier"}
    assert "other class" in refusal(tarazu.score, data, **options)
    expected = brier_score_loss(1 - data["ill"], data["chance"])
    assert tarazu.score(data, positive=0, **options).scores[0].value == pytest.approx(expected)


def test_a_useless_score_is_only_poor():
    draw = np.random.default_rng(0)
    found = [tarazu.score(truth=[0, 1] * 20, pred=draw.random(40), metric="auc").scores[0].value for _ in range(40)]
    assert min(found) < 0.4


def long_form(column="name", values=("helpfulness", "toxicity"), trials=1):
    return [
        {"item": item, "run": run, column: value, "trial": trial, "value": (0.8, 0.1)[place] + 0.1 * (run == "v2")}
        | {"reply": f"text {item} {trial}"}
        for item in range(6)
        for run in ("v1", "v2")
        for place, value in enumerate(values)
        for trial in range(trials)
    ]


LONG = {"model_column": "run", "id": "item", "pred": "value", "scored": True}


@pytest.mark.parametrize("trials", [1, 3])
@pytest.mark.parametrize(
    ("verb", "options"),
    [(tarazu.compare, {"a": "v1", "b": "v2"}), (tarazu.rank, {}), (tarazu.score, {"model": "v1"})],
)
def test_a_column_that_tells_scores_apart_is_named(verb, options, trials):
    data = long_form(trials=trials)
    message = refusal(verb, data, **LONG, **options)
    assert "--where name=helpfulness" in message
    assert "--repeats" not in message
    assert "over the column name: helpfulness, toxicity" in opening(verb(data, repeats="mean", **LONG, **options))
    assert "over the column" not in opening(verb(data, repeats="mean", where="name=toxicity", **LONG, **options))


def test_the_advice_gives_one_scores_mean_in_a_file_for_each_model(write):
    table = pl.DataFrame(long_form())
    files = [write(f"{run}.csv", table.filter(run=run).write_csv()) for run in ("v1", "v2")]
    options = {"id": "item", "pred": "value", "scored": True}
    assert "--where name=helpfulness" in refusal(tarazu.compare, files, **options)
    assert tarazu.compare(files, where="name=helpfulness", **options).b.score.value == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("column", "values", "advice"),
    [
        ("rater", ("ann", "bob"), "average them with --repeats mean"),
        ("tag", ("run_1", "run_2"), "average them with --repeats mean"),
        ("k", (0, 1), "average them with --repeats mean"),
        ("k", (5, 10), "Only if it numbers the runs"),
        ("dataset", ("math", "law"), "name that column with --task"),
    ],
)
def test_runs_and_tasks_get_their_own_advice(column, values, advice):
    assert advice in refusal(tarazu.rank, long_form(column, values), **LONG)


REPLIES = {
    "y": ["cat", "dog"] * 10,
    "a": ["cat", "dog", *(f"I think it is a cat ({place})" for place in range(18))],
    "b": ["cat", "dog"] * 9 + ["cat", "eh"],
    "g": ["x"] * 10 + ["z"] * 10,
    "item": list(range(10)) * 2,
}


@pytest.mark.parametrize(
    ("verb", "options"),
    [
        (tarazu.score, {"pred": "a"}),
        (tarazu.score, {"pred": "a", "metric": "f1", "positive": "cat"}),
        (tarazu.score, {"pred": "a", "id": "item", "repeats": "mean"}),
        (tarazu.compare, {"a": "a", "b": "b", "metric": "macro-f1"}),
        (tarazu.rank, {"model": ["a", "b"]}),
        (tarazu.audit, {"pred": "a", "by": "g", "each_class": True}),
        (tarazu.audit, {"a": "a", "b": "b", "by": "g", "positive": "cat"}),
    ],
)
def test_the_opening_says_that_most_replies_are_no_class(verb, options):
    said = opening(verb(REPLIES, truth="y", **options))
    assert "a gave 18 answers that are no class" in said
    assert "b gave" not in said


def test_a_models_own_words_for_a_decision_are_no_strays():
    data = {"y": ["repaid", "lost", "lost"], "p": ["approve", "deny", "deny"], "g": list("xxz")}
    assert "no class" not in opening(tarazu.audit(data, truth="y", pred="p", by="g", positive=["repaid", "approve"]))


def test_exact_labels_are_not_advised_where_they_would_make_right_answers_wrong():
    data = {"y": ["0", "1", "2", "-1"], "a": ["0.0", "1.0", "2.0", "1.0"], "b": ["0", "1", "2", "1"]}
    assert "first write '0.0' and '0' alike" in refusal(tarazu.score, data, truth="y", pred="a")
    assert "first write" not in refusal(tarazu.score, data, truth="y", pred="b")


def test_positions_do_not_pair_files_whose_ids_are_in_other_orders():
    def files(ids):
        return [pl.DataFrame({"id": each, "p": [1, 0]}) for each in ([1, 2], ids)]

    options = {"pred": "p", "scored": True, "by_position": True}
    assert "Name that column with --id" in refusal(tarazu.compare, files(["2", "1"]), **options)
    assert tarazu.compare(files([2, 1]), labels="exact", **options).table.both_right == 1
    assert [tarazu.compare(files(ids), **options).table.both_right for ids in ([1, 2], [4, 3])] == [1, 1]
