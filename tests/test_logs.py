"""Evaluation logs: small synthetic ones for each trap, and real ones against their own totals."""

import gzip
import json
import zipfile

import pytest

import tarazu
from tarazu import InputError, TarazuError

DATE = "2025-01-02T03-04-05.678"


def scores(result):
    return pytest.approx({result.a.name: result.a.score.value, result.b.name: result.b.score.value})


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def samples(values, metric="acc", **fields):
    return [
        {"doc_id": at, "doc_hash": f"hash {at}", "filter": "none", "metrics": [metric], metric: value, **fields}
        for at, value in enumerate(values)
    ]


@pytest.fixture
def lm_eval(write):
    """Write a run's folder."""

    def lm_eval(model, **tasks):
        for task, records in tasks.items():
            write(f"run {model}/samples_{task}_{DATE}.jsonl", lines(records))
        summary = {"results": {}, "configs": {}, "model_name": model, "higher_is_better": {"t": {"wer": False}}}
        return write(f"run {model}/results_{DATE}.json", json.dumps(summary, indent=2)).parent

    return lm_eval


def test_lm_eval_pairs_by_task_and_document(lm_eval):
    old = lm_eval("old", math=samples([1, 0], prompt_hash="0-shot"), law=samples([0]))
    new = lm_eval("new", math=samples([1, 1], prompt_hash="5-shot")[::-1], law=samples([0]))
    result = tarazu.compare([old, new], by="task")
    assert scores(result) == {"old": 1 / 3, "new": 2 / 3}
    assert [(each.key[0], each.n) for each in result.slices] == [("law", 1), ("math", 2)]
    assert [model.name for model in tarazu.rank(old.parent).models] == ["new", "old"]


def test_lm_eval_documents_must_agree(lm_eval):
    runs = [lm_eval("old", t=samples([1])), lm_eval("new", t=samples([1], doc_hash="another"))]
    with pytest.raises(InputError, match=r"input or target: 't/0'"):
        tarazu.compare(runs)


def test_lm_eval_filters_are_never_pooled(lm_eval):
    runs = [lm_eval(name, t=samples([0, 1], filter="strict") + samples([1, 1], filter="loose")) for name in "AB"]
    with pytest.raises(InputError, match="--filter"):
        tarazu.compare(runs)
    assert scores(tarazu.compare(runs, filter="strict")) == {"A": 0.5, "B": 0.5}


def test_lm_eval_with_several_metrics_needs_a_choice(lm_eval):
    runs = [lm_eval(name, t=samples([0, 1], metrics=["acc", "norm", "f1"], norm=1, f1=[0, 1])) for name in "AB"]
    with pytest.raises(TarazuError, match=r"'acc', 'norm'\. .*--pred"):
        tarazu.compare(runs)
    assert scores(tarazu.compare(runs, pred="norm")) == {"A": 1, "B": 1}


def test_lm_eval_says_when_lower_is_better(lm_eval):
    runs = [lm_eval("A", t=samples([0.5, 0.6] * 5, "wer")), lm_eval("B", t=samples([0.1] * 10, "wer"))]
    assert tarazu.compare(runs).verdict == "b_better"


def test_old_lm_eval_logs_under_any_name(write):
    old, new = (
        [{"doc_id": at, "doc": {"q": at}, "acc": acc} for at, acc in enumerate(run)] for run in ([0, 1], [1, 1])
    )
    files = [write("old.json", json.dumps(old, indent=2)), write("new.json", gzip.compress(lines(new).encode()))]
    assert scores(tarazu.compare(files)) == {"old": 0.5, "new": 1}


def test_lm_eval_totals_are_not_enough(lm_eval):
    with pytest.raises(InputError, match="--log_samples"):
        tarazu.compare([lm_eval(name) / f"results_{DATE}.json" for name in "AB"])


def sample(item, value, **fields):
    return {"id": item, "epoch": 1, "input": f"q{item}", "target": "t", "scores": {"match": {"value": value}}, **fields}


@pytest.fixture(params=["json", "eval"])
def inspect(request, write):
    def inspect(model, items, status="success", name=None):
        header = {"status": status, "eval": {"model": model, "task": "quiz", "dataset": {"sample_ids": [1, 2]}}}
        path = write(f"{name or model}.{request.param}", json.dumps({**header, "samples": items}, indent=2))
        if request.param == "eval":
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("header.json", json.dumps(header))
                for place, item in enumerate(items):
                    archive.writestr(f"samples/{place}.json", json.dumps(item))
        return path

    return inspect


def test_inspect_grades(inspect):
    old = inspect("old", [sample(at, grade) for at, grade in enumerate("CIPN")])
    new = inspect("new", [sample(at, grade) for at, grade in enumerate([True, False, 0.25, 1])])
    assert scores(tarazu.compare([old, new])) == {"old": 1.5 / 4, "new": 2.25 / 4}


def test_inspect_epochs_are_averaged(inspect):
    old = inspect("old", [sample(1, "C"), sample(1, "I", epoch=2), sample(2, "C"), sample(2, "C", epoch=2)])
    result = tarazu.compare([old, inspect("new", [sample(1, "I"), sample(2, "C")])])
    assert (result.n, scores(result)) == (2, {"old": 0.75, "new": 0.5})


@pytest.mark.parametrize(
    ("items", "status", "message"),
    [
        ([sample(1, "C"), sample(2, "I", error={"message": "timeout"})], "success", "--missing"),
        ([sample(1, "C")], "cancelled", "--missing"),
        ([sample(1, "C"), sample(2, "C", target="u")], "success", "input or target: '2'"),
        ([sample(1, "C", scores=None)], "success", "no scores"),
        ([{"scores": {}}], "success", "a field is absent"),
    ],
)
def test_inspect_faults(inspect, items, status, message):
    with pytest.raises(InputError, match=message):
        tarazu.compare([inspect("old", [sample(1, "C"), sample(2, "C")]), inspect("new", items, status)])


def test_logs_of_one_model_go_by_their_paths(inspect):
    paths = [inspect("same", [sample(1, grade)], name=grade) for grade in "IC"]
    assert scores(tarazu.compare(paths)) == {str(paths[0]): 0, str(paths[1]): 1}


def call(provider, case, success, prompt="Answer {{q}}", **fields):
    return {
        "id": f"{provider} {case}",
        "provider": {"id": provider},
        "prompt": {"label": prompt},
        "vars": {"q": case},
        "success": success,
        "score": 0.5,
        **({} if success else {"error": "Expected another answer", "gradingResult": {"pass": False}}),
        **fields,
    }


@pytest.fixture
def promptfoo(write):
    return lambda *calls: write("results.json", json.dumps({"results": {"version": 3, "results": calls}}, indent=2))


def test_promptfoo_holds_every_provider(promptfoo):
    path = promptfoo(call("old", "x", True), call("new", "y", True), call("old", "y", False), call("new", "x", True))
    assert scores(tarazu.compare(path)) == {"old": 0.5, "new": 1}
    assert scores(tarazu.compare(path, pred="score")) == {"old": 0.5, "new": 0.5}


def test_promptfoo_outages_are_missing_and_failed_assertions_are_wrong(promptfoo):
    failures = call("new", "x", False, failureReason=1), call("new", "y", False, failureReason=2)
    path = promptfoo(call("old", "x", True), call("old", "y", True), *failures)
    result = tarazu.compare(path, missing="drop")
    assert (result.n, result.table.only_a_right) == (1, 1)


def test_promptfoo_prompts_that_start_alike_stay_apart(promptfoo):
    start = "Think\nhard. " * 10
    result = tarazu.compare(promptfoo(call("one", "x", True, start + "A"), call("one", "x", False, start + "B")))
    assert (result.table.only_a_right, result.b.name[:11], result.b.name[-4:]) == (1, "Think hard.", "… #2")


def test_a_wildcard_picks_one_model_among_long_names(promptfoo):
    path = promptfoo(*(call("one", "x", shots > 0, f"prompts/{shots}-shot.txt: Classify") for shots in (0, 1, 5)))
    assert tarazu.compare(path, a="*0-shot*", b="*5-shot*").table.only_b_right == 1
    with pytest.raises(InputError, match="no single model"):
        tarazu.compare(path, a="*0-shot*", b="*shot*")


def test_logs_do_not_mix_with_tables(promptfoo, write):
    with pytest.raises(TarazuError, match="logs alone"):
        tarazu.compare([promptfoo(call("old", "x", True)), write("new.csv", "id,success\n1,1\n")])


def test_real_lm_eval_runs_match_their_own_totals(public_data):
    runs = [public_data / "lm_eval" / f"stereotype_run_{each}" for each in "ab"]
    result = tarazu.compare(runs, pred="acc")
    for model, run in zip((result.a, result.b), runs, strict=True):
        (totals,) = json.loads(next(run.glob("results_*")).read_bytes())["results"].values()
        assert model.score.value == pytest.approx(totals["acc,none"])


@pytest.mark.parametrize(("name", "expected"), [("strict-match", 0.1), ("flexible-extract", 0.8)])
def test_real_lm_eval_filters(public_data, name, expected):
    assert tarazu.compare([public_data / "lm_eval/gsm8k_two_filters"] * 2, filter=name).a.score.value == expected


def test_real_inspect_logs_match_their_own_totals(public_data):
    expected = {}
    for path in public_data.glob("inspect/popularity_*"):
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archive.read("header.json"))
        expected[header["eval"]["model"]] = header["results"]["scores"][0]["metrics"]["accuracy"]["value"]
    ranking = tarazu.rank(public_data / "inspect/popularity_*")
    assert {model.name: model.score.value for model in ranking.models} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "message"),
    [("inspect/zstd_compressed_unscored.eval", "no scores"), ("promptfoo/v3_all_errors.json", "--missing")],
)
def test_real_logs_without_scores(public_data, name, message):
    with pytest.raises(InputError, match=message):
        tarazu.rank(public_data / name)
