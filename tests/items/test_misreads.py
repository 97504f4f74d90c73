"""Inputs that would give a wrong number: each is read rightly or stopped, and its innocent look-alike still runs."""

import polars as pl
import pytest
from prepared import notes_of, prepared, rows_of

import tarazu
from tarazu import InputError

AUDIT = {"count": "one or two", "is_audit": True, "reads": "DECISIONS", "truth": "y", "pred": "p"}
MARKS = {"a": [1, 0, 1, 1], "b": [0, 0, 1, 0]}


def right(truth, answers, **options):
    rows = prepared({"y": truth, "p": answers}, count="one", truth="y", pred="p", **options).rows
    return (rows["truth"] == rows["output0"]).sum()


def cells(tp, fp, fn, tn, yes=1, no=0):
    return {"y": [1] * tp + [0] * fp + [1] * fn + [0] * tn, "p": [yes] * (tp + fp) + [no] * (fn + tn)}


def selected(data, **options):
    return prepared(data, **AUDIT, **options).rows["output0"].sum()


def test_one_column_never_has_both_roles():
    submission, key = {"id": [1, 2], "t": [1, 1]}, {"id": [2, 1], "t": [0, 1]}
    options = AUDIT | {"truth": "t", "pred": "T", "id": "id"}
    assert rows_of(prepared(submission, side=key, **options), "truth", "output0") == [(0, 1), (1, 1)]
    with pytest.raises(InputError, match="both the reference and a prediction"):
        prepared(submission, **options)


@pytest.mark.parametrize(
    ("columns", "cluster"),
    [
        ({"Session ID": ["s", "s ", "t", "u"]}, "Session ID"),
        ({"شناسه گفتگو": [1, 2, 3, 1]}, "شناسه گفتگو"),
        ({"session": [1, 1, 2, 3], "user_id": [7, 7, 7, 8]}, "user_id"),
        ({"session": [1, 2, 3, 4]}, None),
        ({"session": [1, 1, 1, 1]}, None),
        ({"session": ["s", "t", None, None]}, None),
        ({"patient": ["yes", "no", "no", "yes"]}, None),
        ({"chat": ["x", "y", "x", "y"]}, None),
    ],
)
def test_a_cluster_is_found_by_its_name_and_its_repeats(columns, cluster):
    items = prepared(MARKS | columns, reads="SCORES")
    assert (items.cluster, "cluster" in items.rows.columns) == (cluster, cluster is not None)
    assert notes_of(items) == ({"cluster_found": {"column": cluster}} if cluster else {})
    assert prepared(MARKS | columns, reads="SCORES", find_cluster=False).cluster is None


@pytest.mark.parametrize(
    ("columns", "reads", "cluster"),
    [
        ({"speaker_id": list("ppqr")}, "TEXTS", "speaker_id"),
        ({"شناسهٔ گوینده": list("ppqr")}, "TEXTS", "شناسهٔ گوینده"),
        ({"speaker_id": list("ppqr")}, "LABELS", None),
        ({"speaker": ["agent", "caller"] * 2}, "TEXTS", None),
        ({"speaker": list("pqpr"), "session": [1, 1, 2, 2]}, "TEXTS", "session"),
    ],
)
def test_transcripts_are_clustered_by_their_speaker(columns, reads, cluster):
    texts = {"said": ["one two", "three", "four", "five"], "a": ["one", "three", "for", "five"]}
    assert prepared(texts | {"b": texts["said"]} | columns, truth="said", reads=reads).cluster == cluster


def test_a_speaker_is_not_ranked_as_a_model():
    said = ["one two", "three", "four", "five"]
    items = prepared(
        {"said": said, "a": said, "b": said, "speaker": list("ppqr")}, truth="said", reads="TEXTS", count="many"
    )
    assert ([model.name for model in items.models], items.cluster) == (["a", "b"], "speaker")


def test_a_cluster_with_another_role_or_a_rival():
    data = MARKS | {"session": [1, 1, 2, 2], "user": [3, 4, 3, 4]}
    with pytest.raises(InputError, match="neither lies within the other"):
        prepared(data, reads="SCORES")
    assert prepared(data, reads="SCORES", by=("user",)).cluster == "session"
    ranked = prepared(data, reads="SCORES", count="many", cluster="user")
    assert [model.name for model in ranked.models] == ["a", "b"]


def test_a_row_without_a_found_cluster_stands_alone():
    rows = prepared(MARKS | {"user_id": [1, 1, 2, None]}, reads="SCORES").rows
    assert sorted(rows["cluster"].value_counts()["count"]) == [1, 1, 2]


def test_a_cluster_whose_only_repeat_comes_last(tmp_path):
    pl.DataFrame({"a": 1, "b": 0, "user_id": [*range(60_000), 0]}).write_csv(tmp_path / "data.csv")
    assert prepared(tmp_path / "data.csv", reads="SCORES").cluster == "user_id"


def test_a_session_of_each_call_or_each_model_is_no_cluster():
    def run(*sessions):
        return pl.DataFrame({"id": [1, 2, 3], "p": 1, "session_id": sessions})

    options = {"id": "id", "pred": "p", "reads": "SCORES"}
    assert prepared(run(*"abc"), run(*"def"), **options).cluster is None
    assert prepared(run(*"aaa"), run(*"bbb"), **options).cluster is None
    assert prepared(run(*"aab"), run(*"aab"), **options).cluster == "session_id"
    with pytest.raises(InputError, match="looks like a cluster"):
        prepared(run(*"aab"), run(*"cdd"), **options)


def test_minus_one_in_scores():
    def scores(a, b):
        return rows_of(prepared({"a": a, "b": b}, reads="SCORES"), "output0", "output1")

    assert scores([1, 0], [1, -1]) == [(0, -1), (1, 1)]
    assert scores([1, -1], [1, 1]) == [(0, 1), (1, 1)]


def test_minus_one_as_a_decision():
    assert selected(cells(2, 1, 1, 2, no=-1)) == 3
    assert right([1, 0, 0], [1, 0, -1]) == 2
    outliers = cells(2, 1, 1, 2, yes=-1, no=1)
    for read in (lambda: selected(outliers), lambda: right(outliers["y"], outliers["p"])):
        with pytest.raises(InputError, match="outlier detector"):
            read()
    assert rows_of(prepared(outliers, **AUDIT, positive=("p=-1",)), "truth", "output0").count((1, 1)) == 2


def test_decisions_that_run_against_the_reference():
    inverted = cells(30, 70, 70, 30)
    with pytest.raises(InputError, match="far beyond chance"):
        selected(inverted)
    with pytest.raises(InputError, match="far beyond chance"):
        selected(cells(70, 30, 30, 70), threshold=0.5, lower_is_better=True)
    assert selected(inverted, positive=("1",)) == 100
    assert selected(cells(0, 8, 8, 0)) == 8  # small
    assert selected(cells(4800, 5200, 5200, 4800)) == 10_000  # merely poor


def test_a_value_may_hold_an_equals_sign():
    assert selected({"y": ["<=50K", ">50K"], "p": ["<=50K"] * 2}, positive=("<=50K",)) == 2
    assert selected({"y": ["<=50K", ">50K"], "p": [1, 0]}, positive=("Y=<=50K",)) == 1


def test_codes_that_are_off_by_one():
    for truth, answers in (([1, 2, 3, 1], [0, 1, 2, 1]), ([0, 1, 0], [1, 2, 1])):
        with pytest.raises(InputError, match="off by one"):
            right(truth, answers)
    assert right([1, 2, 3, 1], [1, 2, 0, 1]) == 3  # 0 for "unknown"


def test_padding_in_the_reference():
    for padding in (-100, -1, 255):
        with pytest.raises(InputError, match=f"holds '{padding}', which no model predicts"):
            right([padding, 0, 1, 2], [0, 0, 1, 2])
        assert right([padding, 0, 1, 2], [0, 0, 1, 2], na=(str(padding),)) == 3
    with pytest.raises(InputError, match="no model predicts"):
        selected({"y": [-100, 0, 1], "p": [0.1, 0.2, 0.9]}, threshold=0.5, positive=("1",))
    assert right([-1, 0, 1], [-1, 1, 1]) == 2
    assert right([-100, 12, 315], [4, 12, 315]) == 2  # answers to sums


def test_zero_and_one_among_three_classes():
    data = {"y": [0, 1, 2], "p": [0, 1, 1]}
    with pytest.raises(InputError, match="yes/no decision or some of the reference's classes"):
        selected(data, positive=("2",))
    assert selected(data, positive=("2",), labels="exact") == 0
    assert selected(data, positive=("y=2", "p=1")) == 2
    both = prepared({"y": [0, 1, 2], "a": [0, 1, 1], "b": [0, 2, 2]}, truth="y", reads="DECISIONS", positive=("2",))
    assert both.rows.select("output0", "output1").sum().row(0) == (0, 2)


def test_quantities_are_not_classes():
    with pytest.raises(InputError, match='metric="mae"'):
        right([3.5, 2.1, 7.8, 4.4], [3.4, 2.2, 7.7, 4.4])
    assert right([0.5, 1, 1.5, 2, 2.5], [0.5, 1.5, 1.5, 2, 2]) == 3  # half stars
    sums = [item % 4 + 2 for item in range(40)]
    assert right(sums, [each if item % 2 else 1 / (item + 3) for item, each in enumerate(sums)]) == 20


def test_scores_with_decimal_commas_are_not_wrong_answers():
    with pytest.raises(InputError, match="threshold"):
        right(["1", "0", "1"], ["1", "0,2", "0,9"])


def test_stacked_models():
    stacked = {"model": list("AABB"), "y": [0, 1, 0, 1], "p": [1, 1, 0, 0]}
    for data, options in (
        (stacked, {}),
        (stacked | {"row_id": [1, 2, 1, 2]}, {}),
        (stacked | {"k": [1, 2] * 2}, {"id": "k"}),
    ):
        with pytest.raises(InputError, match="model_column"):
            selected(data, **options)
    assert selected(stacked, where={"model": ("A",)}) == selected(stacked, by=("model",)) == 2
    assert selected(stacked | {"id": [1, 2, 3, 4], "store_id": [1, 2, 1, 2]}) == 2  # each item met one model
    assert selected(stacked | {"y": [0, 1, 1, 1]}) == 2
    phones = {"model": list("AABBB"), "store_id": [1, 2, 1, 2, 2], "y": [0, 1, 0, 1, 1], "p": [1] * 5}
    assert selected(phones) == 5


def test_lists_among_free_text_are_text():
    assert right(["[1, 2]", "'x'", "3", "True"], ["[1, 2]", "'x'", "[3]", "False"]) == 2
    assert right([["x", "y"], "z", "w", "v"], ["y", "z", "z", "v"]) == 3


def test_commas_are_text_and_exact_is_exact():
    assert right(["3,10", "blue"], ["3,1", "blue"]) == 1
    assert right(["به نام", "café", "یک"], ["بهنام", " cafe\u0301", "يك"], labels="exact") == 1


@pytest.mark.parametrize(
    ("groups", "names"), [(["NA", "NO"], ("NA", "NO")), (["NA", "yes", "no"], ("no", "yes")), (["NA", "7"], ("7",))]
)
def test_group_columns_hold_names(groups, names):
    items = prepared({"y": [1] * len(groups), "p": [1] * len(groups), "g": groups}, by=("g",), **AUDIT)
    assert items.groupings["group0"].names == names


def test_a_point_beside_decimal_commas(write):
    path = write("data.csv", "a;b\n0,9;1.200\n0,125;400\n")
    assert rows_of(prepared(path, reads="SCORES"), "output0", "output1") == [(0.125, 400), (0.9, 1200)]
    with pytest.raises(InputError, match="thousands or decimals"):
        prepared({"a": ["0,9", "1.200"], "b": [1, 2]}, reads="SCORES")


def test_one_files_decimal_commas_say_nothing_of_another(write):
    files = write("old.csv", "id;p\n1;0,5\n2;1,25\n"), write("new.csv", "id,p\n1,1.125\n2,2.375\n")
    items = prepared(*files, id="id", pred="p", reads="SCORES")
    assert rows_of(items, "output0", "output1") == [(0.5, 1.125), (1.25, 2.375)]


@pytest.mark.parametrize("options", [{"by": ("v",)}, {"where": {"v": ("3.1",)}}])
def test_versions_are_not_merged_as_numbers(options):
    data = MARKS | {"v": ["3.1", "3.10", "3", "3.0"]}
    with pytest.raises(InputError, match="one label or two"):
        prepared(data, reads="SCORES", **options)
    assert prepared(data, reads="SCORES", where={"v": ("3.1",)}, labels="exact").ledger.used == 1
    assert prepared(data, reads="SCORES", where={"v": ("3",)}, by=("v",)).ledger.used == 2


@pytest.mark.parametrize("joined", ["joy,love", "joy, love", "joy;love", "joy|love", "joy love"])
def test_labels_joined_into_one_text_are_not_a_class(joined):
    table = {"y": ["joy", "love", joined], "pred": ["joy", "love", "joy"]}
    with pytest.raises(tarazu.InputError, match="several labels joined"):
        tarazu.score(table, truth="y", pred="pred", lists="set")
    assert tarazu.score(table, truth="y", pred="pred", lists="set", labels="exact").n == 3


@pytest.mark.parametrize("truth", [["hot", "dog", "Paris, Texas"], [["hot"], ["dog"], ["hot dog"]]])
def test_a_label_of_a_set_may_hold_a_separator(truth):
    result = tarazu.score({"y": truth, "pred": ["hot", "dog", "dog"]}, truth="y", pred="pred", lists="set")
    assert result.scores[0].value == 2 / 3


def test_label_sets_are_audited_by_a_measure_and_not_by_class():
    table = {"y": [["a", "b"], ["a"], ["b"], []], "pred": [["a"], ["a", "b"], ["b"], ["a"]], "g": list("xxzz")}
    given = {"truth": "y", "pred": "pred", "by": "g", "lists": "set"}
    with pytest.raises(tarazu.OptionError, match="one class for each item"):
        tarazu.audit(table, each_class=True, **given)
    assert tarazu.audit(table, metric="micro-f1", **given).overall.score.value == pytest.approx(6 / 9)
