"""Head-to-head votes whose sides are shuffled. All data is synthetic."""

import random
from collections import Counter

import polars as pl
import pytest

import tarazu
from tarazu import InputError, OptionError


def arena(seed, models=("old", "new", "ant", "bee"), size=200):
    """Each vote's two models, and the side that won or 2 for a tie."""
    draw = random.Random(seed)
    return [(*draw.sample(models, 2), draw.choice([0, 0, 1, 2])) for _ in range(size)]


def table(votes, columns=("model_a", "model_b"), words=("A", "B", "tie")):
    first, second, _ = zip(*votes, strict=True)
    won = [words[side] if words else (one, other, "tie")[side] for one, other, side in votes]
    return {columns[0]: first, columns[1]: second, "winner": won}


def tally(votes, a="old", b="new"):
    won = Counter((one, other, None)[side] for one, other, side in votes if {one, other} == {a, b})
    return won[a], won[b], won[None]


def counted(data, a="old", b="new", **options):
    found = tarazu.compare(data, winner="winner", a=a, b=b, **options).table
    return found.only_a_right, found.only_b_right, found.both_wrong


@pytest.mark.parametrize("models", [("old", "new"), ("old", "new", "ant", "bee")])
@pytest.mark.parametrize(
    ("columns", "words"),
    [
        (("model_a", "model_b"), ("model_a", "model_b", "tie (bothbad)")),
        (("model_1", "model_2"), ("A", "B", "Tie (inconsistent)")),
        (("generator_1", "generator_2"), (1.0, 2.0, "tie")),
        (("model_0", "model_1"), ("model_0", "model_1", "draw")),
        (("left", "right"), ("Left", "Right", "both")),
        (("shown above", "shown below"), ("[[A]]", "Response B", "tie")),
        (("baseline", "challenger"), ("baseline", "challenger", "tie")),
        (("x", "z"), None),
    ],
)
def test_two_columns_of_models_are_the_sides(models, columns, words):
    votes = arena(0, models)
    assert counted(table(votes, columns, words)) == tally(votes)


def test_marks_and_not_the_columns_order_say_which_side_is_first():
    votes = arena(1)
    assert counted(dict(reversed(table(votes).items()))) == tally(votes)


def test_other_pairs_are_accounted_for_before_ids_are_checked():
    votes = [("old", "ant", 0), ("new", "old", 0), ("old", "old", 1), ("old", "new", 0), ("new", "ant", 0)]
    data = table(votes) | {"q": [1, 1, 1, 2, 2], "n": [1, 2, 3, 4, 5]}
    result = tarazu.compare(data, winner="winner", a="old", b="new", id="q", frequency="n")
    assert (result.table.only_a_right, result.table.only_b_right, dict(result.rows.left_out)) == (4, 2, {"filtered": 9})


def test_both_orders_of_a_question_are_averaged():
    data = table([("old", "new", 0), ("new", "old", 0), ("old", "new", 1), ("new", "old", 0)]) | {"q": [1, 1, 2, 2]}
    result = tarazu.compare(data, winner="winner", a="old", b="new", id="q", repeats="mean")
    assert (result.n, result.a.score.value, result.b.score.value) == (2, 0.25, 0.75)


def test_a_file_with_where_slices_and_flips(tmp_path):
    votes = arena(2, size=6000)
    pl.DataFrame(table(votes) | {"turn": [1, 2] * 3000, "judge": ["old"] * 6000}).write_csv(tmp_path / "x.csv")
    options = {"where": "turn=1", "by": "model_a", "cluster": "model_b", "flips": tmp_path / "flips.csv"}
    assert counted(tmp_path / "x.csv", **options) == tally(votes[::2])
    assert len(pl.read_csv(tmp_path / "flips.csv")) == sum(tally(votes[::2])[:2])


def test_names_as_people_type_them():
    assert counted({"Model A": ["Old ", "new."], "Model B": ["NEW", "old"], "winner": ["a.", "Model B"]}) == (2, 0, 0)


def test_a_winner_and_a_loser():
    data = {"winner": ["old", "new", "new", "old", "ant"], "loser": ["new", "old", "old", "ant", "new"]}
    assert counted(data) == (1, 2, 0)
    assert counted({"loser": ["new", "old", "ant"], "winner": ["old", "new", "old"]}) == (1, 1, 0)
    assert counted({"winner": ["old", "new", "tie"], "loser": ["new", "old", None]}) == (1, 1, 1)


def test_columns_that_only_look_like_sides():
    won = ["old", "new", "new", "new"]
    assert counted({"winner": won, "judge_1": ["old", "new", "old", "new"], "judge_2": won}) == (1, 3, 0)
    assert counted({"winner": [1, 2, 2], "score_1": [2, 1, 3], "score_2": [1, 2, 5]}, a="1", b="2") == (1, 2, 0)
    languages = {"lang_1": ["en", "fa"] * 2, "lang_2": ["fa", "en"] * 2, "audio": [b"\xff"] * 4}
    assert counted({"winner": won} | languages) == (1, 3, 0)
    fixed = {"winner": list("ABB"), "model_a": ["v1"] * 3, "model_b": ["v2"] * 3, "users": ["new", "old", "all"]}
    assert counted(fixed) == (1, 2, 0)


@pytest.mark.parametrize(("a", "b"), [("A", "B"), ("model_a", "model_b"), ("old", "neww")])
def test_positions_are_never_taken_for_models(a, b):
    with pytest.raises(InputError, match="no vote is between"):
        counted(table(arena(0)), a, b)


def test_nor_under_other_column_names():
    with pytest.raises(InputError, match="no vote is between"):
        counted(table(arena(0), ("top", "bottom")), "A", "B")


def test_the_sides_themselves_can_be_counted():
    votes = arena(0)
    sides = Counter(side for *_, side in votes)
    assert counted(table(votes), "A", "B", labels="exact") == (sides[0], sides[1], sides[2])


@pytest.mark.parametrize(
    "order",
    [
        {"shown": ["old", "new"]},
        {"order": ["old-new", "new-old"]},
        {"swapped": [0, 1]},
        {"models": pl.Series([["old", "new"], ["new", "old"]])},
    ],
)
def test_a_column_that_suggests_an_order_stops(order):
    with pytest.raises(InputError, match="changed sides"):
        counted({"winner": ["A", "A"]} | order)
    assert counted({"winner": ["A", "A"]} | order, labels="exact") == (2, 0, 0)
    assert counted({"winner": ["old", "new"]} | order) == (1, 1, 0)


def test_coded_ties():
    votes = arena(3)
    with pytest.raises(InputError, match="tie="):
        counted(table(votes, words=(1, 2, 0)))
    with pytest.raises(InputError, match="holds '-1'"):
        counted(table(votes, words=(1, -1, 0)), tie=0)
    assert counted(table(votes, words=(1, 2, 0)), tie=0) == tally(votes)
    assert counted(table(votes, words=("1.0", "2.0", "1.5")), tie=1.5) == tally(votes)
    assert counted({"winner": ["tiefighter", "new", "tied"]}, a="tiefighter") == (1, 1, 1)
    with pytest.raises(OptionError, match="needs that option"):
        tarazu.compare(a=[1], b=[0], scored=True, tie=0)


@pytest.mark.parametrize("tie", [(), 0])
def test_a_flag_names_no_side(tie):
    with pytest.raises(InputError, match="only 0 and 1"):
        counted(table(arena(0), words=(1, 0, 0)), tie=tie)
