"""A file for each model, long form, side tables and repeated runs."""

import random

import polars as pl
import pytest

import tarazu
from tarazu import InputError, OptionError

OLD = "id,pred,truth,text\n1,a,a,s\n2,b,b,t\n3,a,b,u\n"
RUNS = "model,id,score\nA,1,1\nA,1,0\nA,2,1\nB,1,1\nB,2,0\nB,2,0\nB,2,1\n"
LONG = {"model_column": "model", "id": "id", "pred": "score", "scored": True}


def counts(result):
    return result.table.both_right, result.table.only_a_right, result.table.only_b_right, result.table.both_wrong


def means(result):
    return pytest.approx((result.a.score.value, result.b.score.value))


@pytest.fixture
def against(write):
    """Compare OLD with a file of these rows."""

    def against(rows, header="id,pred,truth,text\n", **options):
        files = [write("old.csv", OLD), write("new.csv", header + rows)]
        return tarazu.compare(files, **{"id": "id", "pred": "pred", "truth": "truth", **options})

    return against


def test_every_shape_gives_the_counts_of_a_loop():
    draw = random.Random(0)
    rows = [(f"item {number}", *draw.choices("xyz", k=3)) for number in range(200)]
    outcomes = [(old == truth, new == truth) for _, truth, old, new in rows]
    expected = tuple(outcomes.count((a, b)) for a in (True, False) for b in (True, False))
    wide = pl.DataFrame(rows, ["id", "truth", "old", "new"], orient="row")
    old, new = (
        wide.select("id", "truth", pred=model, model=pl.lit(model)).sample(200, shuffle=True, seed=seed)
        for seed, model in enumerate(["old", "new"])
    )
    for data, options in [
        (wide, {"a": "old", "b": "new"}),
        (wide.drop("truth"), {"a": "old", "b": "new", "with_": new}),
        ([old, new], {"pred": "pred"}),
        ([old.drop("truth"), new], {"pred": "pred"}),
        ([wide.drop("new"), wide.drop("old").reverse()], {"a": "old", "b": "new"}),
        (pl.concat([new, old]), {"pred": "pred", "model_column": "model", "a": "old", "b": "new"}),
    ]:
        assert counts(tarazu.compare(data, id="id", truth="truth", **options)) == expected


def test_ids_and_references_may_be_spelt_differently(against):
    result = against("3.0,b,B,u\n 2,b,b,t\n۱,b,a,s\n", same="text")
    assert (result.a.name, result.b.name, counts(result)) == ("old", "new", (1, 1, 1, 0))


def test_a_blank_reference_gives_way_to_the_other_file():
    blank, full = ({"id": [1, 2], "pred": ["a", "b"], "truth": truth} for truth in ([" ", ""], ["a", "b"]))
    result = tarazu.compare([pl.DataFrame(blank), pl.DataFrame(full)], id="id", pred="pred", truth="truth")
    assert counts(result) == (2, 0, 0, 0)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("1,a,a,s\n2,b,b,t\n", {}, r"'new' has no output for 1 item \('id': '3'\)"),
        ("1,a,a,s\n2,b,b,t\n2,a,b,t\n", {}, "repeats .* '2'"),
        ("1,a,a,s\n2,b,b,t\n3,b,a,u\n", {}, "'truth': '3'"),
        ("1,a,a,s\n2,b,b,t\n3,b,b,v\n", {"same": "text"}, "'text': '3'"),
        ("1,a,a,s\n,b,b,t\n", {}, "no id"),
        ("01,a,a,s\n02,b,b,t\n", {"missing": "wrong"}, "no id in common"),
    ],
)
def test_what_cannot_be_paired_stops(against, rows, options, message):
    with pytest.raises(InputError, match=message):
        against(rows, **options)


def test_rows_pair_by_position_only_when_asked(against):
    with pytest.raises(OptionError, match=r"id=.*by_position=True"):
        against("1,a,a,s\n", id=None)


def test_unmatched_ids_are_accounted_for(against):
    rows = "1,a,a,s\n3,b,b,u\n4,a,a,v\n"
    assert counts(against(rows, missing="wrong")) == (1, 1, 2, 0)
    ledger = against(rows, missing="drop").to_dict()["rows"]
    assert ledger == {"read": 4, "used": 2, "left_out": {"missing_prediction": 2}}


def test_a_number_pairs_with_its_text_but_not_with_a_code(write):
    files = [write("old.parquet", ""), write("new.csv", "id,ok\n1,1\n2,1\n003,1\n")]
    pl.DataFrame({"id": [1, 2, 3], "ok": [True, False, True]}).write_parquet(files[0])
    assert counts(tarazu.compare(files, id="id", pred="ok", scored=True, missing="drop")) == (1, 0, 1, 0)


def test_a_side_table_fills_in_what_it_has(against, write):
    side = write("side.csv", "id,topic\n1,x\n2,x\n9,y\n9,z\n")
    result = against("1,a\n2,a\n3,b\n", "id,pred\n", with_=side, by="topic")
    assert [(tuple(each.key), each.n) for each in result.slices] == [(("x",), 2), (("",), 1)]


@pytest.mark.parametrize(("rows", "message"), [("1,x\n1,y\n", "differing rows"), ("01,x\n", "none of the data's ids")])
def test_a_side_table_that_does_not_fit_stops(against, write, rows, message):
    with pytest.raises(InputError, match=message):
        against("1,a\n2,a\n3,b\n", "id,pred\n", with_=write("side.csv", "id,topic\n" + rows), by="topic")


def test_repeats_are_averaged_only_when_asked(write):
    path = write("runs.csv", RUNS)
    with pytest.raises(InputError, match='repeats="mean"'):
        tarazu.compare(path, **LONG, a="A", b="B")
    assert means(tarazu.compare(path, **LONG, a="A", b="B", repeats="mean")) == (3 / 4, 2 / 3)


def test_a_failed_repeat_is_missing(write):
    path, options = write("runs.csv", RUNS + "A,2,\n"), {**LONG, "a": "A", "b": "B", "repeats": "mean"}
    with pytest.raises(InputError, match="missing="):
        tarazu.compare(path, **options)
    assert means(tarazu.compare(path, **options, missing="drop")) == (3 / 4, 2 / 3)
    assert means(tarazu.compare(path, **options, missing="wrong")) == (1 / 2, 2 / 3)


def test_long_form_needs_to_know_which_model_is_which(write):
    path = write("runs.csv", "model,id,score\nv 1 1,1,1\nv 11,1,0\n")
    with pytest.raises(OptionError, match="a= and b="):
        tarazu.compare(path, **LONG)
    assert counts(tarazu.compare(path, **LONG, a="v 11", b="v 1 1")) == (0, 0, 1, 0)


def test_a_row_number_is_not_ranked(write):
    path = write("scores.csv", "n_row,new,old\n1,1,0\n2,1,1\n3,1,0\n")
    with pytest.raises(InputError, match="ignore="):
        tarazu.rank(path, scored=True)
    assert [model.name for model in tarazu.rank(path, scored=True, ignore="n_*").models] == ["new", "old"]


def test_a_found_cluster_counts_as_a_named_one():
    data = {"Session ID": [number // 4 for number in range(80)], "a": [1, 0, 0, 0] * 20, "b": [1] * 60 + [0] * 20}
    found, named, ignored = (
        tarazu.compare(data, a="a", b="b", scored=True, cluster=cluster) for cluster in (None, "session_id", "none")
    )
    assert found.difference == named.difference != ignored.difference
    assert (found.notes[0].code, ignored.clusters) == ("cluster_found", None)
