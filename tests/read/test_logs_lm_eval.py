"""lm-evaluation-harness: a synthetic log for each trap, and real ones against their own totals."""

import gzip
import json
import math
import random

import pytest
from conftest import ROOT
from logs import lines, notes, scores
from sklearn.metrics import f1_score, matthews_corrcoef

import tarazu
from tarazu import InputError, TarazuError

DATE = "2025-01-02T03-04-05.678"


def samples(values, metric="acc", **fields):
    return [
        {"doc_id": at, "doc_hash": f"hash {at}", "filter": "none", "metrics": [metric], metric: value, **fields}
        for at, value in enumerate(values)
    ]


@pytest.fixture
def lm_eval(write):
    """Write a run's folder. `totals` are by task or group, and `summary` adds to the results file."""

    def lm_eval(model, totals=None, summary=None, date=DATE, **tasks):
        for task, records in tasks.items():
            write(f"run {model}/samples_{task}_{date}.jsonl", lines(records))
        sizes = {task: {"effective": len({each["doc_id"] for each in records})} for task, records in tasks.items()}
        results = {"results": totals or {}, "n-samples": sizes, "model_name": model, **(summary or {})}
        return write(f"run {model}/results_{date}.json", json.dumps(results, indent=2)).parent

    return lm_eval


def acc(**totals):
    return {name: {"acc,none": total} for name, total in totals.items()}


def test_items_pair_by_task_and_document(lm_eval):
    old = lm_eval("old", math=samples([1, 0], prompt_hash="0-shot"), law=samples([0]))
    new = lm_eval("new", math=samples([1, 1], prompt_hash="5-shot")[::-1], law=samples([0]))
    result = tarazu.compare([old, new])
    assert scores(result) == {"old": 0.25, "new": 0.5}
    assert {each.name: each.n for each in result.tasks} == {"law": 1, "math": 2}
    assert scores(tarazu.compare([old, new], average="items")) == {"old": 1 / 3, "new": 2 / 3}
    assert [model.name for model in tarazu.rank(old.parent).models] == ["new", "old"]


def test_documents_must_agree(lm_eval):
    runs = [lm_eval("old", t=samples([1])), lm_eval("new", t=samples([1], doc_hash="another"))]
    with pytest.raises(InputError, match="input"):
        tarazu.compare(runs)


def test_filters_are_never_pooled(lm_eval):
    runs = [lm_eval(name, t=samples([0, 1], filter="strict") + samples([1, 1], filter="loose")) for name in "AB"]
    with pytest.raises(InputError, match=r"'strict', 'loose'.*filter="):
        tarazu.compare(runs)
    with pytest.raises(InputError, match="no filter 'lose'"):
        tarazu.compare(runs, filter="lose")
    assert scores(tarazu.compare(runs, filter="strict")) == {"A": 0.5, "B": 0.5}


def test_lines_that_do_not_name_their_filters(lm_eval):
    with pytest.raises(InputError, match="does not name their filters"):
        tarazu.score(lm_eval("A", t=samples([0, 1]) + samples([1, 1])))


def test_one_task_with_several_metrics_needs_a_choice(lm_eval):
    runs = [lm_eval(name, t=samples([0, 1], metrics=["acc", "norm"], norm=1)) for name in "AB"]
    with pytest.raises(TarazuError, match=r"'acc', 'norm'\. .*pred="):
        tarazu.compare(runs)
    with pytest.raises(InputError, match=r"no score 'nrom'[\s\S]*'acc', 'norm'"):
        tarazu.compare(runs, pred="nrom")
    assert scores(tarazu.compare(runs, pred="norm")) == {"A": 1, "B": 1}


def test_a_lone_number_beside_pairs_needs_no_choice(lm_eval):
    run = lm_eval("A", t=samples([0, 1], metrics=["f1", "acc"], f1=[0, 1]))
    assert tarazu.score(run).scores[0].value == 0.5


@pytest.fixture
def suite(lm_eval):
    sums = samples([0, 0, 0, 1], "exact", filter="strict") + samples([1, 1, 0, 1], "exact", filter="loose")
    quiz = samples([0, 0], metrics=["acc", "norm"], norm=1)
    config = {"configs": {"quiz": {"metric_list": [{"metric": "norm"}, {"metric": "acc"}]}}}
    return [lm_eval(name, summary=config, sums=sums, quiz=quiz) for name in "AB"]


def test_each_task_takes_its_primary_metric_and_first_filter(suite):
    result = tarazu.compare(suite)
    assert result.a.score.value == (1 + 0.25) / 2
    assert notes(result, "score_taken") == [
        {"score": "norm", "tasks": ("quiz",)},
        {"score": "exact,strict", "tasks": ("sums",)},
    ]
    assert tarazu.compare(suite, filter="loose").a.score.value == (1 + 0.75) / 2


def test_tasks_without_the_chosen_score_are_left_out(suite):
    result = tarazu.compare(suite, pred="acc")
    assert (result.n, notes(result, "tasks_without_score")) == (2, [{"score": "acc", "tasks": ("sums",)}])


def test_a_suite_takes_the_filter_that_its_group_totals(lm_eval):
    both = samples([0, 0], filter="strict") + samples([0, 1], filter="loose")
    totals = {name: {"acc,loose": 0.5} for name in ("x", "y", "all")}
    run = lm_eval("A", totals, {"group_subtasks": {"all": ["x", "y"]}}, x=both, y=both)
    assert tarazu.score(run).scores[0].value == 0.5


def test_logs_that_score_a_task_differently_stop(lm_eval):
    runs = [
        lm_eval(name, x=samples([0, 1], metric), y=samples([1, 1])) for name, metric in zip("AB", "mn", strict=True)
    ]
    with pytest.raises(InputError, match="score 'x' differently"):
        tarazu.compare(runs)


NESTED = {"group_subtasks": {"inner": ["x", "y"], "outer": ["inner", "z"], "x": []}}
TASKS = {"x": samples([1, 1, 1, 1]), "y": samples([0]), "z": samples([1, 0, 0])}


@pytest.mark.parametrize("total", [(1 + 0 + 1 / 3) / 3, 5 / 8])
def test_nested_groups_average_their_leaves_as_the_harness_did(lm_eval, total):
    result = tarazu.score(lm_eval("A", acc(x=1, y=0, z=1 / 3, inner=0.8, outer=total), NESTED, **TASKS))
    assert result.scores[0].value == pytest.approx(total)
    assert notes(result, "harness_total") == [{"model": "A", "value": total}]


def test_tasks_of_several_groups_count_equally(lm_eval):
    groups = {"group_subtasks": {"one": ["x", "y"], "two": ["z"]}}
    run = lm_eval("A", acc(x=1, y=0, z=1 / 3, one=0.8, two=1 / 3), groups, **TASKS)
    assert tarazu.score(run).scores[0].value == pytest.approx(4 / 9)


def test_groups_that_cannot_be_matched_stop(lm_eval):
    by_task, by_size, neither = (
        lm_eval(name, acc(x=1, y=0, z=1 / 3, outer=total), NESTED, **TASKS)
        for name, total in {"A": 4 / 9, "B": 5 / 8, "C": 0.9}.items()
    )
    with pytest.raises(InputError, match="'B' weights its tasks by size"):
        tarazu.compare([by_task, by_size])
    with pytest.raises(InputError, match=r"'outer' is 0\.9, and it cannot be reproduced"):
        tarazu.score(neither)


def test_commands_of_one_model_merge_but_a_rerun_does_not(lm_eval):
    lm_eval("A", acc(x=1), x=samples([1, 1]))
    run = lm_eval("A", acc(y=0), date="2025-02-02T00-00-00.0", y=samples([0]))
    assert tarazu.score(run).scores[0].value == 0.5
    lm_eval("A", date="2025-03-02T00-00-00.0", y=samples([1]))
    with pytest.raises(InputError, match="several runs of the task 'y'"):
        tarazu.score(run)


def test_perplexity_falls_as_the_likelihood_rises(lm_eval):
    runs = [
        lm_eval(
            name, {"t": {"perplexity,none": math.exp(loss)}}, t=samples([-loss - 0.1, -loss + 0.1] * 9, "perplexity")
        )
        for name, loss in {"old": 3, "new": 1}.items()
    ]
    result = tarazu.compare(runs)
    assert (result.verdict, scores(result)) == ("b_better", {"old": math.e**3, "new": math.e})


@pytest.mark.parametrize(
    ("metric", "expected"),
    [("word_perplexity", math.exp(1.5)), ("byte_perplexity", math.exp(1.5)), ("bits_per_byte", 1.5 / math.log(2))],
)
def test_rolling_metrics_are_ratios_of_sums(lm_eval, metric, expected):
    run = lm_eval("A", {"t": {f"{metric},none": expected}}, t=samples([[-10, 2], [-5, 8]], metric))
    assert tarazu.score(run).scores[0].value == pytest.approx(expected)


@pytest.mark.parametrize(("metric", "peer"), [("mcc", matthews_corrcoef), ("f1", f1_score)])
@pytest.mark.parametrize("seed", range(3))
def test_pairs_of_classes_match_scikit_learn(lm_eval, metric, peer, seed):
    rng = random.Random(seed)
    gold, said = ([int(rng.random() < share) for _ in range(30)] for share in (0.3, 0.5))
    expected = peer(gold, said)
    run = lm_eval("A", {"t": {f"{metric},none": expected}}, t=samples(list(zip(gold, said, strict=True)), metric))
    assert tarazu.score(run).scores[0].value == pytest.approx(expected)


@pytest.mark.parametrize(("metric", "n", "mean"), [("4096", 2, 0.5), ("reward", 3, 0)])
def test_minus_one_is_no_item_only_for_a_length(lm_eval, metric, n, mean):
    result = tarazu.score(lm_eval("A", {"t": {f"{metric},none": mean}}, t=samples([1, -1, 0], metric)))
    assert (result.n, result.scores[0].value) == (n, mean)


@pytest.mark.parametrize(
    ("totals", "summary", "records"),
    [
        (acc(t=0.9), None, samples([1, 0])),
        (None, {"configs": {"t": {"metric_list": [{"metric": "acc", "aggregation": "median"}]}}}, samples([1, 0, 0])),
        (None, None, samples([["a reference", "an answer"]], "ter")),
        (None, None, samples([[0, 2], [1, 1]], "f1")),
    ],
)
def test_a_total_that_cannot_be_reproduced_stops(lm_eval, totals, summary, records):
    with pytest.raises(InputError, match="cannot be reproduced"):
        tarazu.score(lm_eval("A", totals, summary, t=records))


def test_a_total_in_single_precision_is_reproduced(lm_eval):
    assert tarazu.score(lm_eval("A", acc(t=0.3333333432674408), t=samples([1, 0, 0]))).n == 3


def test_a_partial_log_is_scored_on_what_it_holds(lm_eval):
    sizes = {"n-samples": {"t": {"effective": 10}, "gone": {"effective": 5}}}
    run = lm_eval("A", acc(t=0.9, gone=1), sizes, t=samples([1, 0]))
    result = tarazu.score(run)
    assert (result.scores[0].value, notes(result, "partial_log")) == (0.5, [{"model": "A", "count": 2, "ran": 15}])
    assert notes(tarazu.score(next(run.glob("samples_*"))), "partial_log")[0]["ran"] == 10
    assert not notes(tarazu.score(lm_eval("B", acc(t=0.5), t=samples([1, 0]))), "partial_log")


def test_one_log_is_enough_to_say_that_lower_is_better(lm_eval):
    lower = {"higher_is_better": {"t": {"wer": False}}}
    runs = [lm_eval("A", t=samples([0.5, 0.6] * 9, "wer")), lm_eval("B", None, lower, t=samples([0.1] * 18, "wer"))]
    assert tarazu.compare(runs).verdict == "b_better"


def test_fields_and_texts_are_there_when_asked_for(lm_eval, run, tmp_path):
    def asked(value, likeliest):
        requests = {f"gen_args_{at}": {"arg_0": "Q: 1+1? A: 2\nQ: 2+2?", "arg_1": f" {at + 4}"} for at in range(2)}
        responses = [[["-1" if at == likeliest else "-9", "False"]] for at in range(2)]
        return samples([value] * 2, doc={"q": "2+2?", "topic": "sums"}, arguments=requests, resps=responses)

    runs = [lm_eval("A", t=asked(0, 1)), lm_eval("B", t=asked(1, 0))]
    assert tarazu.compare(runs, by="doc.topic").slices[0].key == ("sums",)
    assert run("compare", *runs, "--flips", tmp_path / "flips.csv").status == 0
    assert {"2+2?", "4", "5"} <= set((tmp_path / "flips.csv").read_text().splitlines()[1].split(","))


def test_old_logs_under_any_name(write):
    old, new = (
        [{"doc_id": at, "doc": {"q": at}, "acc": acc} for at, acc in enumerate(run)] for run in ([0, 1], [1, 1])
    )
    files = [write("old.json", json.dumps(old, indent=2)), write("new.json", gzip.compress(lines(new).encode()))]
    assert scores(tarazu.compare(files)) == {"old": 0.5, "new": 1}


def test_totals_are_not_enough(lm_eval):
    with pytest.raises(InputError, match="--log_samples"):
        tarazu.compare([lm_eval(name) / f"results_{DATE}.json" for name in "AB"])


def test_real_runs_match_their_own_totals(public_data):
    runs = [public_data / "lm_eval" / f"stereotype_run_{each}" for each in "ab"]
    result = tarazu.compare(runs, pred="acc")
    for model, run in zip((result.a, result.b), runs, strict=True):
        (totals,) = json.loads(next(run.glob("results_*")).read_bytes())["results"].values()
        assert model.score.value == pytest.approx(totals["acc,none"])
    with pytest.raises(InputError, match="cannot be reproduced"):  # this task defines an F1 of its own
        tarazu.compare(runs, pred="f1")


@pytest.mark.parametrize(("name", "expected"), [("strict-match", 0.1), ("flexible-extract", 0.8)])
def test_real_filters(public_data, name, expected):
    assert tarazu.score(public_data / "lm_eval/gsm8k_two_filters", filter=name).scores[0].value == expected


def test_the_plan_in_the_guide_is_the_bundled_one():
    assert (ROOT / "examples/release.toml").read_text() in (ROOT / "docs/logs.md").read_text(encoding="utf-8")
