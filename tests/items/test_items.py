"""Each kind of value that a measure reads, and each role, as clean rows."""

import math
import random
import statistics

import numpy as np
import polars as pl
import pytest
from prepared import notes_of, prepared, rows_of

from tarazu import InputError, OptionError, TarazuError
from tarazu.items.clean import OTHER, UNLABELLED

OUTPUTS = ("output0", "output1")
AUDIT = {"count": "one or two", "is_audit": True, "pred": "p"}
LONG = {"model_column": "m", "id": "id", "pred": "p", "a": "A", "b": "B", "reads": "SCORES"}


def table(text):
    """Rows between spaces, as a CSV file would give them."""
    return pl.read_csv(text.replace(" ", "\n").encode(), infer_schema=False)


def test_classes():
    items = prepared(table("y,a,b cat,Cat,dog dog,dog,fox ,cat,cat"), truth="y", reads="CLASSES")
    assert (items.classes, rows_of(items, "truth", *OUTPUTS)) == (("cat", "dog"), [(0, 0, 1), (1, 1, OTHER)])
    assert items.ledger == (2, {"missing_reference": 1})
    assert notes_of(items)["other_answers"] == {"model": "b", "count": 1, "examples": ("fox",)}
    assert notes_of(items)["right_after_folding"] == {"model": "a", "count": 1}


def test_no_is_class_zero():
    items = prepared(table("y,a,b correct,1,0 incorrect,0,0"), truth="y", reads="CLASSES")
    assert (items.classes, rows_of(items, "truth", *OUTPUTS)) == (("incorrect", "correct"), [(0, 0, 0), (1, 1, 0)])


def test_a_stray_or_missing_decision_is_the_wrong_one():
    items = prepared(table("y,a,b 1,eh,1 0,eh, 0,0,0"), truth="y", reads="DECISIONS", missing="wrong")
    assert rows_of(items, "truth", *OUTPUTS) == [(0, 0, 0), (0, 1, 1), (1, 0, 1)]


def test_an_audit_keeps_rows_without_a_reference_or_group():
    data = table("y,p,g 1,1,x ,0,x 0,1, 0,,x")
    items = prepared(data, truth="y", by=("g",), reads="DECISIONS", missing="drop", **AUDIT)
    assert rows_of(items, "truth", "output0", "group0") == [(UNLABELLED, 0, 0), (0, 1, -1), (1, 1, 0)]
    assert {name: list(values) for name, values in items.dropped.items()} == {"group0": [0], "count": [1]}


def test_ranks_point_to_the_positive_class_and_decisions_follow_the_scores_as_given():
    data = table("y,a,b good,1,5 bad,7,2")
    items = prepared(data, truth="y", reads="RANKS", positive=("good",), lower_is_better=True, threshold=3)
    assert rows_of(items, "truth", *OUTPUTS, "decision0", "decision1") == [(0, -7, -2, 0, 1), (1, -1, -5, 1, 0)]
    with pytest.raises(InputError, match="probabilities"):
        prepared(data, truth="y", reads="PROBABILITIES", positive=("good",))


def test_numbers_as_people_write_them():
    items = prepared(table('y,a,b 1.5,75%,"1,234.5" NA,1,1 ۲,33.3%,yes'), truth="y", reads="NUMBERS")
    assert rows_of(items, "truth", *OUTPUTS) == [(1.5, 0.75, 1234.5), (2, 0.333, 1)]


def test_texts_keep_their_word_boundaries():
    data = {"y": ["مي\u200cروم  خانه ۱", "The Cat", ""], "a": [None, " the\tcat ", "x"], "b": ["", "THE", "x"]}
    items = prepared(data, truth="y", reads="TEXTS")
    assert rows_of(items, "truth", *OUTPUTS) == [
        ("", "x", "x"),
        ("the cat", "the cat", "the"),
        ("میروم خانه 1", "", ""),
    ]
    assert rows_of(prepared(data, truth="y", reads="TEXTS", labels="exact"), "output1") == [("",), ("THE",), ("x",)]
    with pytest.raises(InputError, match="no output for 1 item"):
        prepared(table("id,y,p 1,x, 2,y,y"), table("id,y,p 1,x,x"), id="id", truth="y", pred="p", reads="TEXTS")


@pytest.mark.parametrize(("missing", "second"), [("drop", (1, 1)), ("wrong", (1, 2))])
def test_runs_are_counted(missing, second):
    data = table("id,p 1,1 1,0 1,1 2,1 2,")
    items = prepared(data, count="one", id="id", pred="p", reads="RUNS", missing=missing)
    assert rows_of(items, "output0", "runs0") == [second, (2, 3)]


def test_repeated_labels_become_the_share_that_is_right():
    data = table("m,id,y,p A,1,x,x A,1,x,z B,1,x,x A,2,z,z B,2,z,x")
    items = prepared(data, **LONG | {"reads": "LABELS"}, truth="y", repeats="mean")
    assert (items.rows.columns, rows_of(items, *OUTPUTS)) == (list(OUTPUTS), [(0.5, 1), (1, 0)])


def test_a_range_bounds_the_scores_and_gives_the_worst():
    data = table("a,b 2,5 3,")
    assert rows_of(prepared(data, reads="SCORES", range=(1, 5), missing="wrong"), *OUTPUTS) == [(2, 5), (3, 1)]
    with pytest.raises(InputError, match="'b' has the score 5"):
        prepared(data, reads="SCORES", range=(1, 4), missing="drop")


def test_winners():
    items = prepared(
        {"w": ["New", "old", "tie (bothbad)", "model_b", "مساوی"]}, winner="w", a="old", b="new", reads="SCORES"
    )
    assert rows_of(items, *OUTPUTS) == [(0, 0), (0, 0), (0, 1), (0, 1), (1, 0)]
    assert rows_of(prepared({"w": ["a"]}, winner="w", a="b", b="a", reads="SCORES"), *OUTPUTS) == [(0, 1)]
    with pytest.raises(InputError, match="neither a model's name"):
        prepared(table("w newer"), winner="w", a="old", b="new", reads="SCORES")


def test_ids_are_per_task_and_every_model_runs_every_task():
    data = table("m,t,id,p A,x,1,1 A,y,1,0 B,y,1,1 B,x,1,0 A,z,1,1")
    with pytest.raises(InputError, match="'B' did not run these tasks: 'z'"):
        prepared(data, **LONG, task="t", missing="drop")
    items = prepared(data, **LONG, task="t", where={"t": ("x", "Y")})
    assert (items.groupings["task"].names, rows_of(items, "task", *OUTPUTS)) == (("x", "y"), [(0, 1, 0), (1, 0, 1)])
    assert items.ledger == (2, {"filtered": 1})


def test_each_run_is_a_copy():
    data = table("m,seed,id,p A,2,1,.2 A,1,1,.1 B,7,1,.7 B,8,1,.8 B,9,1,.9")
    items = prepared(data, **LONG, run="seed")
    assert (items.models, items.rows.rows()) == ((("A", (0, 1)), ("B", (2, 3, 4))), [(0.1, 0.2, 0.7, 0.8, 0.9)])
    wide = prepared(table("seed,id,a,b 1,1,.1,.3 2,1,.2,.4"), id="id", run="seed", reads="SCORES")
    assert (wide.models, wide.rows.rows()) == ((("a", (0, 1)), ("b", (2, 3))), [(0.1, 0.2, 0.3, 0.4)])
    with pytest.raises(InputError, match="'A' has only one run"):
        prepared(data[1:], **LONG, run="seed")


@pytest.mark.parametrize("ids", [{}, {"id": "id"}])
def test_repeated_cross_validation(ids):
    data = table("r,f,id,a,b 1,x,1,1,0 1,y,2,1,1 2,y,1,0,0 2,x,2,0,1")
    items = prepared(data, run="r", fold="f", reads="SCORES", **ids)
    assert items.groupings["fold"].names == ("1 / x", "1 / y", "2 / x", "2 / y")
    assert rows_of(items, "fold", *OUTPUTS) == [(0, 1, 0), (1, 1, 1), (2, 0, 1), (3, 0, 0)]


def test_folds_and_seeds_without_a_role_are_noted():
    data = table("Fold,a,b 1,1,0 1,1,1 2,0,1 2,0,0")
    assert notes_of(prepared(data, reads="SCORES")) == {"trained_copies": {"column": "Fold", "option": "--fold"}}
    assert not prepared(data, reads="SCORES", fold="fold").notes
    assert not prepared(table("m,run,id,p A,r1,1,1 B,r2,1,0"), **LONG).notes
    seeds = table("m,seed,id,p A,1,1,1 A,2,1,0 B,1,1,0 B,2,1,0 A,1,2,1 A,2,2,0 B,1,2,0 B,2,2,0")
    assert notes_of(prepared(seeds, **LONG, repeats="mean"))["trained_copies"]["option"] == "--run"


def test_gold_is_each_models_own():
    long = prepared(table("m,id,p,h A,1,3,2 B,1,4,5 A,2,1, B,2,2,"), **LONG, gold=("h",))
    wide = prepared(table("a,b,ha,hb 3,4,2,5 1,2,,"), reads="SCORES", gold=("ha", "hb"))
    for items in (long, wide):
        unrated, rated = rows_of(items, *OUTPUTS, "gold0", "gold1")
        assert rated == (3, 4, 2, 5) and all(map(math.isnan, unrated[2:]))
    with pytest.raises(OptionError, match="one column for each model"):
        prepared(table("a,b,h 3,4,2"), reads="SCORES", gold=("h",))


def test_frequencies_count_in_the_ledger_and_the_median():
    data = table("p,g,n 1,x,5 2,x,1 3,x,1 junk,x,0 ,x,2 9,y,4")
    options = {"frequency": "n", "where": {"g": ("X",)}, "threshold": "median", "missing": "drop"}
    items = prepared(data, reads="DECISIONS", **AUDIT, **options)
    assert items.ledger == (7, {"filtered": 4, "missing_prediction": 2})
    assert items.rows["output0"].sum() == 2


@pytest.mark.parametrize("bad", ["1.5", "-1", "", "inf"])
def test_frequencies_are_whole(bad):
    with pytest.raises(InputError, match="frequenc"):
        prepared(table(f"a,b,n 1,0,{bad} 1,1,1"), reads="SCORES", frequency="n")


def test_a_filter_that_matches_nothing_stops():
    with pytest.raises(InputError, match=r"'tets', which occurs nowhere in 's'\. Did you mean 'test'"):
        prepared(table("a,b,s 1,0,test 1,1,dev"), reads="SCORES", where={"s": ("dev", "tets")})


def test_a_filter_may_make_ids_unique():
    data = table("m,s,id,p A,dev,1,0 A,test,1,1 B,dev,1,1 B,test,1,0")
    items = prepared(data, **LONG, where={"s": ("test",)})
    assert (items.rows.rows(), items.ledger) == ([(1, 0)], (1, {"filtered": 1}))


def test_bands():
    items = prepared(
        table("p,age 1,24.5 1,25 0,45 0,NA"), by=("age",), bins={"Age": (25, 45)}, reads="DECISIONS", **AUDIT
    )
    assert items.groupings["group0"].names == ("<25", "25–<45", "≥45")
    assert rows_of(items, "group0", "output0") == [(-1, 0), (0, 1), (1, 1), (2, 0)]


def test_by_position():
    old, new, key = table("p x y"), table("p x x"), table("p x y")
    items = prepared(old, new, side=key, by_position=True, truth="p", pred="p", reads="CLASSES")
    assert rows_of(items, "truth", *OUTPUTS) == [(0, 0, 0), (1, 1, 0)]
    for tables, side in (((old, new[:1]), key), ((old, new), key[:1])):
        with pytest.raises(InputError, match="has 1 row"):
            prepared(*tables, side=side, by_position=True, truth="p", pred="p")


@pytest.mark.parametrize("spell", [list, str, lambda labels: str(np.array(labels))])
def test_label_sets(spell):
    data = {"y": [["x", "y"], [], ["z"]], "a": [["Y", "x"], [], ["x"]], "b": [["x"], ["z"], ["z"]]}
    data = {name: list(map(spell, cells)) for name, cells in data.items()}
    with pytest.raises(InputError, match="lists"):
        prepared(data, truth="y")
    whole = prepared(data, truth="y", lists="set").rows
    assert [(whole[column] == whole["truth"]).sum() for column in OUTPUTS] == [2, 1]
    items = prepared(data, truth="y", lists="set", reads="CLASSES")
    assert (items.classes, items.rows["items"].sum(), items.rows["cluster"].n_unique()) == (("x", "y", "z"), 3, 3)
    assert rows_of(items, "truth", *OUTPUTS) == [(-1, -1, 2), (-1, 0, -1), (0, 0, 0), (1, 1, -1), (2, -1, 2)]


def test_any_of_several_answers():
    data = {"y": [["NYC", "New York"], ["two", "2"], []], "a": ["new york", "NYC", "x"], "b": ["nyc", "2.0", "x"]}
    items = prepared(data, truth="y")
    assert (rows_of(items, "truth", *OUTPUTS), items.ledger.used) == ([(0, OTHER, 0), (0, 0, 0)], 2)


@pytest.mark.parametrize("seed", range(4))
def test_the_median_of_a_large_file_is_exact(tmp_path, seed):
    draw = random.Random(seed)
    scores = [round(draw.lognormvariate(0, 8), 2 * seed + 1) for _ in range(6000 + seed)]
    pl.DataFrame({"p": scores}).write_csv(tmp_path / "scores.csv")
    items = prepared(tmp_path / "scores.csv", reads="DECISIONS", threshold="median", **AUDIT)
    assert notes_of(items)["median_above"]["threshold"] == statistics.median(scores)


def test_flips_are_sorted_by_id_and_keep_what_was_written():
    items = prepared(table("id,y,a,b,note 10,x,X,z,late 9,z,z,z,early"), id="id", truth="y", for_flips=True)
    assert list(items.shown.values()) == ["id", "y", "a", "b", "note"]
    assert items.rows.select(*items.shown).rows() == [(9, "z", "z", "z", "early"), (10, "x", "X", "z", "late")]


def test_one_of_several_models_must_be_chosen():
    data, options = table("m,id,p A,1,1 B,1,0"), {"count": "one", "model_column": "m", "id": "id", "pred": "p"}
    with pytest.raises(TarazuError, match="Choose one with model="):
        prepared(data, reads="SCORES", **options)
    assert prepared(data, reads="SCORES", chosen=("b",), **options).rows.rows() == [(0,)]
