"""lm-evaluation-harness on a scripted model."""

import random
from pathlib import Path

import yaml
from lm_eval import simple_evaluate
from lm_eval.api.model import LM
from lm_eval.api.registry import register_model
from lm_eval.loggers import EvaluationTracker
from lm_eval.tasks import TaskManager

from harnesses.cases import MODELS, SKILLS, case, is_right, save


@register_model("scripted")
class Scripted(LM):
    def __init__(self, pretrained, **_):
        super().__init__()
        self.name = pretrained

    def loglikelihood(self, requests):
        return [self._likelihood(request) for request in requests]

    def _likelihood(self, request):
        is_true = request.args[1].strip() == ["no", "yes"][request.doc["odd"]]
        is_chosen = is_true == is_right(self.name, request.args[0])
        return -0.25 if is_chosen else -1.5, is_chosen

    def loglikelihood_rolling(self, requests):
        return [-len(each.args[0]) * random.Random(each.args[0]).uniform(1, 2) / SKILLS[self.name] for each in requests]

    def generate_until(self, requests):
        answers = [(each.doc["n"] + is_right(self.name, each.args[0]), each.doc["odd"]) for each in requests]
        return [f"It is {answer}, I guess" if is_wordy else str(answer) for answer, is_wordy in answers]


def task(name, size, metrics, **settings):
    data = Path(f"tasks/{name}.jsonl")
    data.write_text("".join(f'{{"n": {n}, "odd": {n % 2}, "set": "{name}"}}\n' for n in range(size)))
    source = {"dataset_path": "json", "dataset_kwargs": {"data_files": {"test": str(data)}}, "test_split": "test"}
    listed = [each if isinstance(each, dict) else {"metric": each} for each in metrics]
    write(name, {"task": name, **source, "doc_to_text": "{{set}}: {{n}}?", "metric_list": listed, **settings})


def group(name, members, is_weighted):
    write(
        name,
        {"group": name, "task": members, "aggregate_metric_list": [{"metric": "acc", "weight_by_size": is_weighted}]},
    )


def write(name, config):
    Path(f"tasks/{name}.yaml").write_text(yaml.safe_dump(config))


def define_tasks():
    Path("tasks").mkdir()
    choice = {"output_type": "multiple_choice", "doc_to_choice": ["no", "yes"], "doc_to_target": "odd"}
    for name, size in {"small": 8, "medium": 15, "large": 31}.items():
        task(name, size, ["acc", "acc_norm"], **choice)
    task("classes", 24, ["mcc", "f1"], **choice)
    task("middle", 12, [{"metric": "acc", "aggregation": "median", "higher_is_better": True}], **choice)
    task("word", 16, ["perplexity", "acc"], output_type="loglikelihood", doc_to_target=" yes")
    rolling = ["word_perplexity", "byte_perplexity", "bits_per_byte"]
    task("pages", 12, rolling, output_type="loglikelihood_rolling", doc_to_target="{{'a page ' * (n + 1)}}end")
    filters = [
        {"name": name, "filter": [{"function": "regex", "regex_pattern": pattern}, {"function": "take_first"}]}
        for name, pattern in {"strict": r"^(\d+)$", "loose": r"(\d+)"}.items()
    ]
    written = {"output_type": "generate_until", "doc_to_target": "{{n + 1}}"}
    task("sums", 20, ["exact_match"], filter_list=filters, **written)
    task("prose", 6, ["bleu", "chrf"], **written | {"doc_to_target": "It is {{n + 1}}, I think"})
    group("pair", ["small", "large"], is_weighted=True)
    group("by_task", ["pair", "medium"], is_weighted=False)
    group("by_size", ["pair", "medium"], is_weighted=True)


def evaluate(manager, *tasks):
    """The folders of the old and the new model, and a function that gives the harness's totals for both."""
    folders, results = [f"{'+'.join(tasks)}/{model}" for model in MODELS], []
    for model, folder in zip(MODELS, folders, strict=True):
        tracker = EvaluationTracker(output_path=folder)
        settings = {"task_manager": manager, "evaluation_tracker": tracker, "bootstrap_iters": 0}
        result = simple_evaluate("scripted", f"pretrained={model}", list(tasks), **settings)
        samples = result.pop("samples")
        tracker.save_results_aggregated(result, samples)
        for name, lines in samples.items():
            tracker.save_results_samples(name, lines)
        results.append(result["results"])
    return folders, lambda name, key: [float(result[name][key]) for result in results]


def cases(manager):
    for name, metrics in {
        "classes": ["mcc", "f1"],
        "word": ["perplexity", "acc"],
        "pages": ["word_perplexity", "byte_perplexity", "bits_per_byte"],
    }.items():
        folders, totals = evaluate(manager, name)
        yield from (case(metric, folders, totals(name, f"{metric},none"), pred=metric) for metric in metrics)
    folders, totals = evaluate(manager, "sums")
    for name in ("strict", "loose"):
        yield case(f"the {name} filter", folders, totals("sums", f"exact_match,{name}"), filter=name)
    for name in ("by_task", "by_size"):
        folders, totals = evaluate(manager, name)
        yield case(f"nested groups {name}", folders, totals(name, "acc,none"))
    folders, totals = evaluate(manager, "small", "sums")
    each_task = zip(totals("small", "acc,none"), totals("sums", "exact_match,strict"), strict=True)
    yield case("a metric for each task", folders, [sum(both) / 2 for both in each_task])
    yield case("a median", evaluate(manager, "middle")[0], stop="cannot be reproduced")
    folders, totals = evaluate(manager, "prose")
    yield from (case(metric, folders, totals("prose", f"{metric},none"), pred=metric) for metric in ("bleu", "chrf"))


if __name__ == "__main__":
    define_tasks()
    save(list(cases(TaskManager(include_path="tasks", include_defaults=False))))
