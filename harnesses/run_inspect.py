"""Inspect on its mock model."""

import statistics
from collections import Counter

import inspect_ai
from inspect_ai import Epochs, Task
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import SampleScore, Score, accuracy, match, mean, metric, scorer, value_to_float
from inspect_ai.solver import generate, solver

from harnesses.cases import MODELS, case, is_right, save

REDUCERS = ["mean", "pass_at_2", "at_least_2", "max", "mode", "median"]


def mock(model):
    asked = Counter()

    def reply(messages, *_):
        question = messages[-1].text
        asked[question] += 1
        answer = int(question.split()[-1]) + is_right(model, question, asked[question])
        output = ModelOutput.from_content(model, str(answer))
        output.usage = ModelUsage()  # counting tokens would need a download
        return output

    return get_model(f"mockllm/{model}", custom_outputs=reply, memoize=False)


def sums(name="sums", size=12, **settings):
    samples = [Sample(id=n, input=f"{name}: one more than {n}", target=str(n + 1)) for n in range(1, size + 1)]
    return Task(name=name, dataset=samples, **{"solver": generate(), "scorer": match(), **settings})


@scorer(metrics={"right": [accuracy()], "length": [mean()]})
def parts():
    async def score(state, target):
        answer = state.output.completion
        return Score(value={"right": "C" if answer == target.text else "I", "length": len(answer)})

    return score


@metric
def squared_mean():
    def compute(scores: list[SampleScore]):
        return statistics.fmean(value_to_float()(each.score.value) for each in scores) ** 2

    return compute


@solver
def crash_on_third():
    async def solve(state, _):
        if state.sample_id == 3:
            raise RuntimeError("a synthetic crash")
        return state

    return solve


def evaluate(name, task_settings, **settings):
    """The folders of the old and the new model, and the scores in their logs."""
    folders = [f"{name}/{model}" for model in MODELS]
    logs = [
        inspect_ai.eval(sums(**task_settings), mock(model), log_dir=folder, display="none", **settings)[0]
        for model, folder in zip(MODELS, folders, strict=True)
    ]
    return folders, [log.results.scores for log in logs]


def totals(scores, place=0):
    return [next(iter(each[place].metrics.values())).value for each in scores]


def eval_set_case():
    tasks = [sums("short", 6), sums("long", 20)]
    _, logs = inspect_ai.eval_set(tasks, "set", model=list(map(mock, MODELS)), display="none", retry_attempts=1)
    by_model = [[log.results.scores for log in logs if log.eval.model.endswith(model)] for model in MODELS]
    return case("an eval set", ["set"], [statistics.fmean(totals(scores)) for scores in by_model])


def cases():
    for log_format in ("eval", "json"):
        folders, scores = evaluate(log_format, {"epochs": Epochs(3, REDUCERS)}, log_format=log_format)
        yield case(f"the first reducer in .{log_format}", folders, totals(scores))
        for place, reducer in enumerate(REDUCERS):
            yield case(f"{reducer} in .{log_format}", folders, totals(scores, place), pred=f"match/{reducer}")
    folders, scores = evaluate("parts", {"scorer": parts()})
    for place, name in enumerate(["right", "length"]):
        yield case(f"the part {name}", folders, totals(scores, place), pred=f"parts.{name}")
    crashing = {"solver": [generate(), crash_on_third()], "fail_on_error": False}
    folders, scores = evaluate("scored_error", crashing, score_on_error=True)
    yield case("score_on_error", folders, totals(scores))
    folders, scores = evaluate("error", crashing)
    yield case("an error is missing", folders, stop="missing=")
    yield case("an error is dropped", folders, totals(scores), missing="drop")
    folders, _ = evaluate("custom", {"metrics": [squared_mean()]})
    yield case("a custom metric", folders, stop="cannot be reproduced")
    yield eval_set_case()


if __name__ == "__main__":
    save(list(cases()))
