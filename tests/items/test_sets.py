"""--lists set: vectors, spans and tags. All data is synthetic."""

import json
import random

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import accuracy_score, f1_score

import tarazu
from tarazu import InputError

AVERAGES = ["micro", "macro", "weighted"]
SETS = {"truth": "y", "lists": "set"}


def scores(data, **options):
    metric = [*(f"{average}-f1" for average in AVERAGES), "accuracy"]
    return [each.value for each in tarazu.score(data, pred="a", metric=metric, **SETS, **options).scores]


def in_scikit_learn(truth, said):
    return [*(f1_score(truth, said, average=average) for average in AVERAGES), accuracy_score(truth, said)]


def vectors(seed, width=5):
    draw = np.random.default_rng(seed)
    truth = draw.random((60, width)) < 0.4
    return {"y": truth, "a": truth ^ (draw.random(truth.shape) < 0.1), "b": truth ^ (draw.random(truth.shape) < 0.3)}


SPELLINGS = {
    "integers": lambda matrix: matrix.astype(int).tolist(),
    "booleans": lambda matrix: matrix.tolist(),
    "rows of an array": lambda matrix: list(matrix.astype(float)),
    "as NumPy prints them": lambda matrix: list(map(str, matrix.astype(float))),
    "signs": lambda matrix: (2 * matrix - 1).tolist(),
    "a 2-D array": lambda matrix: matrix,
    "a Polars array": lambda matrix: pl.Series(matrix.astype(int)),
}


@pytest.mark.parametrize("width", [2, 5])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_vector_has_a_label_for_each_position(spelling, width):
    data = vectors(width, width)
    spelt = {name: SPELLINGS[spelling](matrix) for name, matrix in data.items()}
    assert scores(spelt) == pytest.approx(in_scikit_learn(data["y"], data["a"]))


def test_vectors_in_every_verb():
    data = vectors(0)
    table = {name: matrix.tolist() for name, matrix in data.items()} | {"g": ["x"] * 30 + ["z"] * 30}
    a, b = (f1_score(data["y"], data[name], average="micro") for name in "ab")
    options = SETS | {"metric": "micro-f1"}
    assert tarazu.compare(table, a="a", b="b", **options).difference.value == pytest.approx(b - a)
    assert [each.score.value for each in tarazu.rank(table, ignore="g", **options).models] == pytest.approx([a, b])
    first = tarazu.audit(table, pred="a", by="g", **options).tables[0].groups[0]
    assert first.score.value == pytest.approx(f1_score(data["y"][:30], data["a"][:30], average="micro"))


def test_sets_of_the_codes_0_and_1_are_no_vectors():
    assert scores({"y": [[0, 1], [1], [0]], "a": [[1, 0], [0, 1], []]})[0] == pytest.approx(6 / 8)


@pytest.mark.parametrize("said", [[0.9, 0.2, 0.1], [0, 1], [0, 2], [1, None, 0], "error"])
def test_what_is_no_vector_among_vectors_stops(said):
    with pytest.raises(InputError, match="vectors of 3 places"):
        scores({"y": [[1, 0, 0], [0, 1, 1]], "a": [[1, 0, 0], said]})


def test_one_hot_references_are_no_lists_of_right_answers():
    data = {"y": [[0, 1], [1, 0], [0, 1]], "a": [0, 1, 0]}
    with pytest.raises(InputError, match="vectors of 0 and 1"):
        tarazu.score(data, truth="y", pred="a")
    assert tarazu.score(data, truth="y", pred="a", lists="any").scores[0].value == 1


def spans(seed):
    """For each item, a set of (start, end, type)."""
    draw, types = random.Random(seed), ["PER", "LOC", "ORG"]

    def some(most):
        return {
            (start, start + 2, draw.choice(types)) for start in draw.sample(range(0, 3000, 2), draw.randint(0, most))
        }

    truth = [some(4) for _ in range(600)]
    return {"y": truth, "a": [{span for span in sorted(each) if draw.random() < 0.8} | some(1) for each in truth]}


def by_counting(data):
    def f1(types):
        truth, said = (
            {(item, *span) for item, each in enumerate(data[name]) for span in each if span[2] in types}
            for name in "ya"
        )
        return 2 * len(truth & said) / (len(truth) + len(said)), len(truth)

    each, sizes = zip(*(f1({name}) for name in ("PER", "LOC", "ORG")), strict=True)
    whole = np.mean([one == other for one, other in zip(data["y"], data["a"], strict=True)])
    return [f1({"PER", "LOC", "ORG"})[0], np.mean(each), np.average(each, weights=sizes), whole]


def records(each):
    return [{"start": start, "end": end, "label": label} for start, end, label in each]


SHAPES = {
    "records": (records, records),
    "triples": (list, lambda each: list(each)[::-1]),
    "as Python prints them": (lambda each: str(sorted(each)), lambda each: str(each)),
    "as NumPy prints them": (lambda each: str(np.array(records(each))), lambda each: json.dumps(records(each))),
    "the type first": (lambda each: [(c, a, b) for a, b, c in each],) * 2,
    "a pipeline's fields": (
        lambda each: [span | {"text": "Some name"} for span in records(each)],
        lambda each: [
            {"entity_group": c.lower(), "score": 0.9, "word": "x", "end": b, "start": float(a)} for a, b, c in each
        ],
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_span_is_a_member_and_its_type_is_its_class(shape):
    data = spans(0)
    spelt = {name: list(map(spell, data[name])) for name, spell in zip("ya", SHAPES[shape], strict=True)}
    assert scores(spelt) == pytest.approx(by_counting(data))


def test_spans_in_a_column_of_structs(tmp_path):
    data = spans(1)
    pl.DataFrame({name: list(map(records, each)) for name, each in data.items()}).write_parquet(tmp_path / "x.parquet")
    assert scores(tmp_path / "x.parquet") == pytest.approx(by_counting(data))


def test_spans_that_lack_a_field_of_the_reference_stop():
    with pytest.raises(InputError, match="lack the reference's 'label'"):
        scores({"y": [records({(0, 1, "PER")})], "a": [[{"start": 0, "end": 1, "kind_of": "LOC"}]]})


@pytest.mark.parametrize(
    "tags",
    [
        [["B-PER", "O"], ["O", "B-LOC", "I-LOC"]],
        [[("Ann", "B-PER"), ("sang", "O")], [("in", "O")]],
        [["O", "O", "PER"], ["LOC", "O", "O", "O"]],
        [[0, 0, 3, 4], [1, 0, 0]],
        [[0, 0, 1, 1], [1, 0, 0]],
    ],
)
def test_a_tag_for_each_token_is_no_set(tags):
    data = {"y": tags, "a": [each[::-1] for each in tags]}
    for labels in (None, "exact"):
        with pytest.raises(InputError, match="a tag for each token"):
            scores(data, labels=labels)
    assert scores(data, labels="fold")[0] == 1


@pytest.mark.parametrize(
    "sets",
    [
        [["B-cell", "T-cell"], ["NK"]],
        [["O", "B"], ["O"]],
        [["x", "x", "y"], ["y"], ["x"], ["z", "x"]],
        [["B-1"], ["B-2"]],
    ],
)
def test_sets_that_look_like_tags(sets):
    assert scores({"y": sets, "a": sets})[0] == 1


@pytest.mark.parametrize("cell", ["[joy, love]", "[0 1 0 ... 0 0 1]", '{"joy": true}', "B-PER O O", "0,1,0"])
def test_a_set_that_cannot_be_read_is_not_one_label(cell):
    with pytest.raises(InputError, match="JSON list"):
        scores({"y": [cell, "[]"], "a": [cell, "[]"]})


def test_a_models_few_broken_lists_are_wrong_answers():
    assert scores({"y": [["x"], ["y"], ["x"]], "a": [["x"], ["y"], '["x", "y']})[0] == pytest.approx(2 / 3)


@pytest.mark.parametrize("metric", [f"{average}-f1" for average in AVERAGES])
@pytest.mark.parametrize("empty", [[], [0, 0, 0]])
def test_without_any_label_an_f1_is_undefined(metric, empty):
    data, options = {"y": [empty] * 4, "a": [empty] * 4, "b": [empty] * 4, "g": list("xxzz")}, SETS | {"metric": metric}
    found = [
        tarazu.score(data, pred="a", **options),
        tarazu.compare(data, a="a", b="b", by="g", **options),
        tarazu.rank(data, ignore="g", **options),
        tarazu.audit(data, pred="a", by="g", **options),
    ]
    estimates = [found[0].scores[0], found[1].difference, found[2].models[0].score, found[3].overall.score]
    assert [each.value for each in estimates] == [None] * 4
    assert all("undefined" in each.render("text") for each in found)


@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"cluster": "c"}, {"task": "t"}, {"frequency": "w"}])
@pytest.mark.parametrize("metric", ["micro-f1", "macro-f1"])
def test_a_models_own_interval_does_not_depend_on_the_other(metric, design):
    data = {name: [np.flatnonzero(row).tolist() for row in matrix] for name, matrix in vectors(3).items()}
    data["b"] = [[*each, *range(5, 5 + place % 7)] for place, each in enumerate(data["b"])]
    data |= {"w": [1, 2, 3] * 20, "c": list(range(20)) * 3, "t": ["x", "z"] * 30}
    alone = tarazu.score(data, pred="a", metric=metric, **SETS, **design).scores[0]
    beside = tarazu.compare(data, a="a", b="b", metric=metric, **SETS, **design).a.score
    assert (beside.value, beside.low, beside.high) == pytest.approx((alone.value, alone.low, alone.high))


def test_each_class_needs_a_label_in_the_reference():
    with pytest.raises(InputError, match="has no values"):
        tarazu.score(truth=[[], []], pred=[["x"], []], lists="set", metric="micro-f1", each_class=True)


@pytest.mark.parametrize("width", [3, 8, 70])
@pytest.mark.parametrize("ways", [["{}"], ["{}.0"], ["{}", "{}.0"], ['"{}"']], ids=str)
def test_vectors_agree_with_scikit_learn_however_they_are_written(width, ways):
    draw = np.random.default_rng(width)
    truth = (draw.random((200, width)) < 0.3).astype(int)
    said = truth ^ (draw.random(truth.shape) < 0.05)
    y, p = (
        ["[" + ", ".join(map(ways[place % len(ways)].format, row)) + "]" for place, row in enumerate(each)]
        for each in (truth, said)
    )
    found = tarazu.score(truth=y, pred=p, lists="set", metric=["macro-f1", "accuracy"]).scores
    expected = [f1_score(truth, said, average="macro"), accuracy_score(truth, said)]
    assert [each.value for each in found] == pytest.approx(expected)


@pytest.mark.parametrize("cell", ["[0, 2, 1]", "[0; 1, 1]", "[0, ۱, 1]x", "[0, 1, 1, 0]"])
def test_one_odd_cell_among_plain_vectors_is_noticed(cell):
    with pytest.raises(tarazu.InputError) as caught:
        tarazu.score(truth=["[0, 1, 1]"] * 3, pred=["[0, 1, 1]", "[1, 0, 1]", cell], lists="set")
    assert cell in str(caught.value)
