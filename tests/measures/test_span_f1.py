"""Span F1, against seqeval."""

import numpy as np
import polars as pl
import pytest
from seqeval.metrics import classification_report, f1_score
from seqeval.metrics.sequence_labeling import get_entities

import tarazu
from tarazu.errors import InputError

SPANS = {"truth": "y", "metric": "span-f1"}


def tagged(seed, places="BI", n=150):
    """Tags at random, so that every ill-formed sequence occurs."""
    rng = np.random.default_rng(seed)
    tags = ["O"] * 3 + [f"{place}-{kind}" for place in places for kind in ("city", "to-date")]
    y = [rng.choice(tags, rng.integers(0, 9)).tolist() for _ in range(n)]

    def model(errors):
        return [[str(rng.choice([*tags, "B-name"])) if rng.random() < errors else tag for tag in each] for each in y]

    return {
        "y": y,
        "a": model(0.3),
        "b": model(0.1),
        "g": [at % 2 for at in range(n)],
        "c": [at // 3 for at in range(n)],
    }


@pytest.mark.parametrize("places", ["BI", "I", "BIES"])
def test_the_total_each_slice_and_each_type_agree(places):
    rows = tagged(0, places)
    result = tarazu.compare(rows, a="a", b="b", **SPANS, by="g", cluster="c", each_class=True)
    assert (result.n, result.a.score.value) == (150, pytest.approx(f1_score(rows["y"], rows["a"])))
    assert result.slices[1].b.value == pytest.approx(f1_score(rows["y"][1::2], rows["b"][1::2]))
    report = classification_report(rows["y"], rows["a"], output_dict=True, zero_division=0)
    assert {each.name: (each.n, each.a.value) for each in result.classes} == {
        name: (report[name]["support"], pytest.approx(report[name]["f1-score"])) for name in ("city", "name", "to-date")
    }


@pytest.mark.parametrize(
    "written",
    [
        str,
        lambda tags: str(np.array(tags)),
        lambda tags: " ".join(tags) or "[]",
        lambda tags: [tag.replace("S-", "U-").replace("E-", "L-").replace("to-", "to ") for tag in tags],
        lambda tags: str([[start, end, kind] for kind, start, end in get_entities(tags)]),
    ],
)
def test_any_way_of_writing_them_gives_one_result(written):
    rows = tagged(1, "BIES")
    other = {name: list(map(written, rows[name])) for name in "ya"}
    want, got = (tarazu.score(each, pred="a", **SPANS).scores[0] for each in (rows, other))
    assert (got.exact, got.low) == (want.exact, pytest.approx(want.low))


def test_a_weight_counts_as_repeats_do():
    rows = tagged(2)
    ours = tarazu.score(rows | {"w": [1 + each for each in rows["g"]]}, pred="a", **SPANS, weight="w").scores[0]
    assert ours.value == pytest.approx(f1_score(*(rows[name] + rows[name][1::2] for name in "ya")))


def test_rank_and_audit_take_it():
    rows = tagged(3)
    assert tarazu.rank(rows, model=["a", "b"], **SPANS).models[0].name == "b"
    first = tarazu.audit(rows, pred="a", by="g", **SPANS).tables[0].groups[0]
    assert first.score.value == pytest.approx(f1_score(rows["y"][::2], rows["a"][::2]))


def test_accuracy_and_flips_go_by_spans_and_not_by_tags(tmp_path):
    rows = {"y": ["B-x I-x", "O B-x"], "a": ["I-x I-x", "O O"], "b": ["B-x I-x", "O I-x"]}
    assert tarazu.score(rows, truth="y", pred="a", metric=["span-f1", "accuracy"]).scores[1].value == 0.5
    tarazu.compare(rows, a="a", b="b", **SPANS, flips=tmp_path / "flips.csv")
    assert pl.read_csv(tmp_path / "flips.csv").select("flip", "y").rows() == [("fixed", "O B-x")]


def test_a_missing_output_finds_nothing_if_it_counts_as_wrong():
    rows = {"y": ["B-x O", "O B-x", None], "a": ["B-x O", "NA", "O"]}
    result = tarazu.score(rows, pred="a", **SPANS, missing="wrong")
    assert (result.n, result.scores[0].value) == (2, pytest.approx(2 / 3))


def test_without_any_span_it_has_no_value():
    assert tarazu.score({"y": ["O O", "O"], "a": ["O O", "O"]}, pred="a", **SPANS).scores[0].value is None


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("B-x", "1 tags where the reference has 2"),
        ("[1, 0]", "not a tag"),
        ("x O", "not a tag"),
        ("[[0, 1]]", "not a tag"),
    ],
)
def test_what_cannot_be_lined_up_stops(output, cause):
    with pytest.raises(InputError, match=cause):
        tarazu.score({"y": ['["B-x", "O"]'], "a": [output]}, pred="a", **SPANS)


def test_tags_taken_for_sets_are_pointed_here():
    with pytest.raises(InputError, match="span-f1"):
        tarazu.score(tagged(0), truth="y", pred="a", lists="set")
