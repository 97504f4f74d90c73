"""Synthetic logs of SWE-bench, HELM and DeepEval."""

import json

import pytest
from logs import notes, scores

import tarazu
from tarazu import InputError, TarazuError


@pytest.fixture
def swe_bench(write):
    def swe_bench(name, **outcomes):
        report = {f"{outcome}_ids": [f"org__repo-{each}" for each in ids] for outcome, ids in outcomes.items()}
        counts = {"total_instances": 4, "resolved_instances": len(outcomes["resolved"])}
        return write(f"{name}.json", json.dumps(counts | report, indent=4))

    return swe_bench


def test_swe_bench_counts_an_empty_patch_as_unresolved(swe_bench):
    old = swe_bench("old", resolved=[1], unresolved=[2, 3], empty_patch=[4])
    result = tarazu.compare([old, swe_bench("new", resolved=[2, 3, 4], unresolved=[1])], by="repository")
    assert (result.table.only_a_right, result.slices[0].key) == (1, ("org__repo",))
    assert scores(result) == {"old": 0.25, "new": 0.75}


def test_swe_bench_instances_that_were_not_judged_are_missing(swe_bench):
    report = swe_bench("run", resolved=[1], unresolved=[2, 3], infra_failure=[3], incomplete=[4])
    with pytest.raises(InputError, match="missing="):
        tarazu.score(report)
    assert [tarazu.score(report, missing=rule).scores[0].value for rule in ("drop", "wrong")] == [0.5, 0.25]


def test_a_patch_that_does_not_apply_is_unresolved_unless_the_machine_failed(swe_bench):
    result = tarazu.score(swe_bench("run", resolved=[1], unresolved=[2], error=[3, 4]))
    assert (result.scores[0].value, notes(result, "errors_unresolved")) == (0.25, [{"model": "run", "count": 2}])
    outage = swe_bench("run", resolved=[1], unresolved=[2], error=[3, 4], infra_failure=[4])
    assert tarazu.score(outage, missing="drop").scores[0].value == pytest.approx(1 / 3)


def test_a_list_of_resolved_instances_alone_is_refused(write):
    with pytest.raises(InputError, match="not all that were tried"):
        tarazu.score(write("results.json", json.dumps({"no_generation": [], "resolved": ["a-1"]})))


def stat(name, mean, split="test", **context):
    return {"name": {"name": name, "split": split, **context}, "mean": mean}


def instance(item, *stats, trial=0, **fields):
    return {"instance_id": f"id{item}", "train_trial_index": trial, "stats": stats, **fields}


@pytest.fixture
def helm(write):
    def helm(model, subject, entries, total):
        spec = {
            "name": f"quiz:model={model},subject={subject}",
            "adapter_spec": {"model": model},
            "metric_specs": [{"args": {"names": ["exact_match"]}}],
        }
        totals = total if isinstance(total, list) else [stat("exact_match", total)]
        files = {"run_spec": spec, "stats": totals, "per_instance_stats": entries}
        paths = [write(f"{model} {subject}/{name}.json", json.dumps(each, indent=2)) for name, each in files.items()]
        return paths[0].parent

    return helm


def test_helm_keeps_splits_and_perturbations_apart_and_averages_trials(helm):
    typos = {"perturbation": {"name": "typos"}}
    entries = [
        instance(0, stat("exact_match", 1, "valid")),
        *(instance(1, stat("exact_match", trial), trial=trial) for trial in (0, 1)),
        *(instance(2, stat("exact_match", 0), trial=trial) for trial in (0, 1)),
        instance(2, stat("exact_match", 1, **typos), **typos),
        instance(2, stat("num_prompt_tokens", 30)),
    ]
    run = helm("A", "law", entries, 0.25)
    with pytest.raises(TarazuError, match="several scores"):
        tarazu.score(run)
    result = tarazu.score(run / "per_instance_stats.json", pred="exact_match")
    assert (result.name, result.n, result.scores[0].value) == ("A", 2, 0.25)
    assert tarazu.score(run, pred="exact_match/valid").scores[0].value == 1
    with pytest.raises(InputError, match="cannot be reproduced"):
        tarazu.score(helm("B", "law", entries, 0.4), pred="exact_match")


def test_helm_sub_splits_count_equally_whatever_their_sizes(helm):
    marks = {"easy": [1, 1, 1, 1, 1, 0], "hard": [1, 0, 0]}
    entries = [
        instance(f"{sub}{at}", stat("exact_match", mark, sub_split=sub), stat("num_tokens", 9, sub_split=sub))
        for sub in marks
        for at, mark in enumerate(marks[sub])
    ]
    totals = [stat("exact_match", 5 / 6, sub_split="easy"), stat("exact_match", 1 / 3, sub_split="hard")]
    run = helm("A", "law", entries, totals)
    with pytest.raises(TarazuError, match="several scores"):
        tarazu.score(run)
    result = tarazu.score(run, pred="exact_match")
    assert (result.n, result.scores[0].value) == (9, pytest.approx(7 / 12))
    assert notes(result, "harness_total") == [{"model": "A", "value": pytest.approx(7 / 12)}]
    assert tarazu.score(run, pred="exact_match/test/hard").scores[0].value == pytest.approx(1 / 3)
    with pytest.raises(InputError, match="cannot be reproduced"):
        tarazu.score(helm("B", "law", entries, [stat("exact_match", 0.5, sub_split="hard")]), pred="exact_match")


def test_less_toxicity_is_better_in_helm(helm):
    runs = [
        helm(model, "law", [instance(at, stat("toxic_frac", value)) for at in range(20)], [])
        for model, value in [("old", 1), ("new", 0)]
    ]
    assert tarazu.compare(runs, pred="toxic_frac").verdict == "b_better"


def test_a_helm_suite_needs_no_options(helm, tmp_path):
    for model, subject, value in [("old", "law", 0), ("old", "art", 1), ("new", "law", 1), ("new", "art", 1)]:
        entries = [instance(at, stat("num_prompt_tokens", 30), stat("exact_match", value)) for at in range(2)]
        helm(model, subject, entries, value)
    result = tarazu.compare(tmp_path)
    assert scores(result) == {"old": 0.5, "new": 1}
    assert {task.name for task in result.tasks} == {"quiz:subject=law", "quiz:subject=art"}


def case(question, score, **metric):
    success = score is not None and score <= 0.5
    metrics = [{"name": "Toxicity", "threshold": 0.5, "score": score, "success": success, **metric}]
    return {"name": "test_case", "input": f"q{question}", "success": success, "metricsData": metrics}


@pytest.fixture
def deepeval(write):
    def deepeval(name, cases, passed, **fields):
        run = {"testCases": cases, "testPassed": passed, "testFailed": len(cases) - passed, **fields}
        return write(f"{name}.json", json.dumps({"testRunData": run} if name == "new" else run))

    return deepeval


def test_deepeval_pairs_by_input_and_knows_a_ceiling(deepeval):
    old = deepeval("old", [case(at, 0.9 if at else 0.3) for at in range(20)], passed=1)
    new = deepeval("new", [case(at, 0.1) for at in reversed(range(20))], passed=20)
    assert scores(tarazu.compare([old, new])) == {"old": 0.05, "new": 1}
    result = tarazu.compare([old, new], pred="toxicity")
    assert (result.verdict, scores(result)) == ("b_better", {"old": 0.87, "new": 0.1})


def test_deepeval_errors_are_missing_and_totals_are_checked(deepeval):
    cases = [case(0, 0.1), case(1, None, error="timeout")]
    with pytest.raises(InputError, match="missing="):
        tarazu.score(deepeval("old", cases, passed=1))
    with pytest.raises(InputError, match="cannot be reproduced"):
        tarazu.score(deepeval("old", cases, passed=2), missing="drop")


def test_deepeval_repeats_are_averaged_even_if_one_was_lost(deepeval):
    cases = [case(0, 0.1), case(0, 0.9), case(0, 0.1), case(1, 0.9), case(1, 0.9)]
    result = tarazu.compare([deepeval("old", cases, passed=2), deepeval("new", [case(1, 0), case(0, 0)], passed=2)])
    assert (result.n, scores(result)) == (2, {"old": 1 / 3, "new": 1})


def test_deepeval_cases_that_share_only_their_input_are_not_repeats(deepeval):
    cases = [case(0, 0.1) | more for more in ({}, {"context": ["x"]}, {"expectedOutput": "y"})]
    assert tarazu.score(deepeval("old", [*cases, case(0, 0.1, name="Bias")], passed=4)).n == 4


def test_deepeval_conversations_are_known_by_their_names_without_the_repeat(deepeval):
    cases = [case(0, 0.1) | {"input": None, "name": f"test_chat[{at}-{run}-2]"} for at in "abc" for run in (1, 2)]
    assert tarazu.score(deepeval("old", cases, passed=6)).n == 3


def traced(question, score, *span_scores):
    spans = [{"name": "generate", "metricsData": case(0, each)["metricsData"]} for each in span_scores]
    return case(question, score) | {"trace": {"llmSpans": spans}}


def test_deepeval_keeps_the_scores_of_spans_and_cases_apart(deepeval):
    cases = [traced(0, 0.1, 0.2, 0.4), traced(1, 0.3, 0.5)]
    run = deepeval("old", cases, 2, metricsScores=[{"metric": "Toxicity", "scores": [0.1, 0.2, 0.4, 0.3, 0.5]}])
    found = [tarazu.score(run, pred=name).scores[0].value for name in ("Toxicity", "generate/Toxicity")]
    assert found == pytest.approx([0.2, 0.4])
    edited = deepeval("old", cases, 2, metricsScores=[{"metric": "Toxicity", "scores": [0.9, 0.2, 0.4, 0.3, 0.5]}])
    with pytest.raises(InputError, match="cannot be reproduced"):
        tarazu.score(edited, pred="Toxicity")
    only_spans = deepeval("old", [each | {"metricsData": []} for each in cases], 2)
    assert [tarazu.score(only_spans, pred=name).scores[0].value for name in (None, "Toxicity")] == [1, 0.4]
