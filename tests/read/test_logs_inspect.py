"""Inspect: a synthetic log for each trap, in both formats, and real ones against their own totals."""

import json
import struct
import zipfile

import pytest
import zstandard
from logs import notes, scores

import tarazu
from tarazu import InputError, TarazuError


def sample(item, value, **fields):
    return {"id": item, "epoch": 1, "input": f"q{item}", "target": "t", "scores": {"match": {"value": value}}, **fields}


def graded(grades, **fields):
    return [sample(at + 1, grade, **fields) for at, grade in enumerate(grades)]


def results(total, metric="accuracy", samples=0, **entry):
    metrics = {"stderr": {"value": 0.123}, metric: {"value": total}}
    return {"total_samples": samples, "scores": [{"name": "match", "scorer": "match", "metrics": metrics, **entry}]}


@pytest.fixture(params=["json", "eval"])
def inspect(request, write):
    def inspect(model, items, status="success", name=None, results=None, reductions=(), **spec):
        spec = {"model": model, "task": "quiz", "dataset": {"sample_ids": [1, 2]}, **spec}
        header = {"status": status, "eval": spec, "results": results}
        whole = {**header, "samples": items, "reductions": reductions}
        path = write(f"{name or model}.{request.param}", json.dumps(whole, indent=2))
        if request.param == "eval":
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("header.json", json.dumps(header))
                archive.writestr("reductions.json", json.dumps(reductions))
                for place, item in enumerate(items):
                    archive.writestr(f"samples/{place}.json", json.dumps(item))
        return path

    return inspect


def test_grades(inspect):
    old, new = inspect("old", graded([*"CIPN", "No"])), inspect("new", graded([True, False, 0.25, "0.5", "yes"]))
    assert scores(tarazu.compare([old, new])) == {"old": 1.5 / 5, "new": 2.75 / 5}


def test_epochs_are_averaged(inspect):
    old = inspect("old", graded("CC") + graded("IC", epoch=2), results=results(0.75, samples=4))
    result = tarazu.compare([old, inspect("new", graded("IC"))])
    assert (result.n, scores(result)) == (2, {"old": 0.75, "new": 0.5})


def test_another_reducer_gives_the_items_their_scores(inspect):
    items, totals = graded("CI") + graded("II", epoch=2), results(0.5, reducer="max")
    reduced = [
        {"scorer": "match", "reducer": "max", "samples": [{"sample_id": 2, "value": 0}, {"sample_id": 1, "value": 1}]}
    ]
    best = inspect("best", items, results=totals, reductions=reduced)
    assert tarazu.score(best).scores[0].value == 0.5
    with pytest.raises(InputError, match="differently"):
        tarazu.compare([best, inspect("mean", items)])
    with pytest.raises(InputError, match="does not hold the reduced scores"):
        tarazu.score(inspect("bare", items, results=totals))


@pytest.mark.parametrize("value", [0.5, 1])
@pytest.mark.parametrize(("reducer", "name"), [("pass_at_2", "pass@2"), ("pass_k_2", "pass^2")])
def test_a_reducer_of_tries_names_the_measure(inspect, reducer, name, value):
    by_item = [{"sample_id": 1, "value": value}, {"sample_id": 2, "value": 0}]
    reduced = [{"scorer": "match", "reducer": reducer, "samples": by_item}]
    items = graded("CI") + graded("CI", epoch=2)
    log = inspect("old", items, results=results(value / 2, reducer=reducer), reductions=reduced)
    for metric, called in ((None, name), (name, name), ("mean", "mean")):
        (score,) = tarazu.score(log, metric=metric).scores
        assert (score.name, score.value) == (called, value / 2)
    with pytest.raises(TarazuError, match="This log's score is"):
        tarazu.score(log, metric="pass@1")


@pytest.mark.parametrize(
    ("items", "status", "message"),
    [
        ([sample(1, "C"), sample(2, "I", scores=None, error={"message": "timeout"})], "success", "missing="),
        ([sample(1, "C"), sample(2, "I", invalidation={"author": "a reviewer"})], "success", "missing="),
        ([sample(1, "C"), sample(2, float("nan"))], "success", "missing="),
        ([sample(1, "C")], "cancelled", "missing="),
        ([sample(1, "C"), sample(2, "C", target="u")], "success", "input"),
        ([sample(1, "C"), sample(2, "C", choices=["t", "u"])], "success", "input"),
        ([sample(1, "C", scores=None)], "success", "no scores"),
        ([{"scores": {}}], "success", "a field is absent"),
    ],
)
def test_faults(inspect, items, status, message):
    with pytest.raises(InputError, match=message):
        tarazu.compare([inspect("old", graded("CC")), inspect("new", items, status)])


def test_an_invalidated_sample_is_missing_although_the_total_counts_it(inspect):
    log = inspect("A", [*graded("CI"), sample(3, "C", invalidation={"reason": "leaked"})], results=results(2 / 3))
    result = tarazu.score(log, missing="drop")
    assert (result.n, result.scores[0].value) == (2, 0.5)


def test_a_sample_that_was_scored_despite_an_error_counts(inspect):
    log = inspect("A", [sample(1, "C"), sample(2, "I", error={"message": "crash"})], results=results(0.5))
    assert tarazu.score(log).n == 2


def test_a_custom_metric_runs_only_if_it_is_the_mean(inspect):
    assert tarazu.score(inspect("A", graded("CI"), results=results(0.5, "solve_rate"))).n == 2
    with pytest.raises(InputError, match=r"is 0\.7, and it cannot be reproduced"):
        tarazu.score(inspect("A", graded("CI"), results=results(0.7, "macro_f1")))


@pytest.mark.parametrize("total", [200 / 3, 66.7, 66.67])
def test_a_total_in_percent(inspect, total):
    assert tarazu.score(inspect("A", graded("CCI"), results=results(total))).scores[0].value == pytest.approx(2 / 3)
    with pytest.raises(InputError, match="cannot be reproduced"):
        tarazu.score(inspect("A", graded("CCI"), results=results(total + 0.1)))


def test_without_a_reducer_the_total_pools_the_epochs(inspect):
    items = graded("CI") + graded("C", epoch=2)
    log = inspect("A", items, results=results(2 / 3), config={"epochs_reducer": []})
    assert tarazu.score(log).scores[0].value == 0.5
    with pytest.raises(InputError, match="cannot be reproduced"):
        tarazu.score(inspect("A", items, results=results(2 / 3)))


def grouped(metric, values, **options):
    params = {"metric": {"type": "metric", "name": metric, "params": {}}, "group_key": "topic", **options}
    return {f"{name} {metric}": {"name": name, "value": value, "params": params} for name, value in values.items()}


@pytest.mark.parametrize(
    ("options", "values", "expected"),
    [
        ({"all": False}, {"art": 1, "mean": 1 / 3}, 0.5),
        ({"all": False, "name_template": "on {group_name}"}, {"on art": 1, "on mean": 1 / 3}, 0.5),
        ({"all_label": "overall"}, {"art": 1, "mean": 1 / 3, "overall": 0.5}, 0.5),
        ({"all": "groups"}, {"all": 2 / 3, "art": 1, "mean": 1 / 3}, 2 / 3),
    ],
)
def test_grouped_metrics(inspect, options, values, expected):
    topics = ["art", "mean", "mean", "mean"]
    items = [sample(at, grade, metadata={"topic": topics[at]}) for at, grade in enumerate("CCII")]

    def log(values):
        metrics = grouped("stderr", dict.fromkeys(values, 0.1), **options) | grouped("accuracy", values, **options)
        return inspect("A", items, results=results(0, metrics=metrics))

    assert tarazu.score(log(values)).scores[0].value == pytest.approx(expected)
    with pytest.raises(InputError, match="cannot be reproduced"):
        tarazu.score(log({name: value - 0.1 for name, value in values.items()}))


def test_a_partial_log_is_scored_on_what_it_holds(inspect):
    result = tarazu.score(inspect("A", graded("CI"), results=results(0.9, samples=10)))
    assert (result.scores[0].value, notes(result, "partial_log")) == (0.5, [{"model": "A", "count": 2, "ran": 10}])


def test_a_scorer_with_several_values(inspect):
    log = inspect("A", graded([{"right": "C", "polite": 0}, {"right": "I", "polite": 0}]))
    with pytest.raises(TarazuError, match=r"'match\.right', 'match\.polite'"):
        tarazu.score(log)
    assert tarazu.score(log, pred="match.right").scores[0].value == 0.5


def test_two_runs_of_one_task_go_by_their_paths(inspect):
    paths = [inspect("same", graded(grade), name=grade, task_args={"prompt": grade}) for grade in "CI"]
    for given in (paths, paths[0].parent):
        assert scores(tarazu.compare(given)) == {str(paths[0]): 1, str(paths[1]): 0}


def test_two_runs_of_a_suite_part_by_folder(inspect, tmp_path):
    for folder, grades in {"after": "CC", "before": "CI"}.items():
        for task in "xy":
            inspect("same", graded(grades), name=f"{folder}/{task}", task=task)
    assert scores(tarazu.compare(tmp_path)) == {str(tmp_path / "after"): 1, str(tmp_path / "before"): 0.5}


def test_arguments_that_change_the_items_make_another_task(inspect, tmp_path):
    for subject, grades in {"law": "C", "art": "III"}.items():
        inspect("A", graded(grades, target=subject), name=subject, task_args={"subject": subject})
    assert {task.name for task in tarazu.score(tmp_path).tasks} == {"quiz (subject=law)", "quiz (subject=art)"}


def test_an_eval_set_takes_the_last_success_of_each_task(inspect, tmp_path):
    attempts = [
        ("old", "x", "CI", "success"),
        ("old", "y", "IIII", "success"),
        ("new", "x", "", "error"),
        ("new", "x", "II", "success"),
        ("new", "x", "CC", "success"),
        ("new", "x", "I", "cancelled"),
        ("new", "y", "CIII", "success"),
    ]
    for day, (model, task, grades, status) in enumerate(attempts, 1):
        spec = {"task": task, "task_id": model + task, "eval_set_id": "set", "created": f"2026-01-0{day}"}
        inspect(model, graded(grades), status, name=f"log {9 - day}", **spec)
    assert scores(tarazu.compare(tmp_path)) == {"old": 0.25, "new": 0.625}


def zstandard_log(path, frame_size):
    """As Inspect writes a large entry. zipfile stores the frames, and then their method and true size are set."""
    entries = {"header.json": {"status": "success", "eval": {"model": "A", "task": "quiz"}}}
    entries |= {f"samples/{each['id']}.json": each for each in graded("CCCI")}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in entries.items():
            plain = json.dumps(content).encode()
            frames = (zstandard.compress(plain[at : at + frame_size]) for at in range(0, len(plain), frame_size))
            entry = zipfile.ZipInfo(name)
            entry.extra = struct.pack("<HH4x", 0xCAFE, 4)
            archive.writestr(entry, b"".join(frames))
            entry.compress_type, entry.file_size = 93, len(plain)
    return path


@pytest.mark.parametrize("frame_size", [16, 10_000])
def test_zstandard_entries_of_one_frame_or_many(tmp_path, frame_size):
    assert tarazu.score(zstandard_log(tmp_path / "log.eval", frame_size)).scores[0].value == 0.75


def test_a_damaged_zstandard_entry(tmp_path):
    path = zstandard_log(tmp_path / "log.eval", 16)
    path.write_bytes(path.read_bytes().replace(b"\x28\xb5\x2f\xfd", b"torn"))
    with pytest.raises(InputError, match="damaged log"):
        tarazu.score(path)


def test_real_logs_match_their_own_totals(public_data):
    expected = {}
    for path in public_data.glob("inspect/popularity_*"):
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archive.read("header.json"))
        expected[header["eval"]["model"]] = header["results"]["scores"][0]["metrics"]["accuracy"]["value"]
    ranking = tarazu.rank(public_data / "inspect/popularity_*")
    assert {model.name: model.score.value for model in ranking.models} == pytest.approx(expected)


def test_a_real_log_without_scores(public_data):
    with pytest.raises(InputError, match="no scores"):
        tarazu.score(public_data / "inspect/zstd_compressed_unscored.eval")
