"""HELM: a folder for each model and scenario, whose per_instance_stats.json has each instance's statistics."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tarazu.common.log import INPUT, OUTPUT, Scoring
from tarazu.read.documents import JsonObject
from tarazu.read.logs.run import Run, RunOrigin, RunScores, ScoreChoice
from tarazu.read.logs.samples import counted_equally, file_beside, fingerprint, number, stem

STATS_FILE = "per_instance_stats.json"
_LOWER_IS_BETTER = frozenset(  # by HELM's schemas, which a run's folder lacks
    {"toxic_frac", "expected_max_toxicity", "max_toxicity_probability", "longest_common_prefix_length"}
    | {"inference_runtime", "inference_denoised_runtime", "inference_idealized_runtime", "absolute_value_difference"}
    | {"wer_score", "mer_score", "cer_score", "chinese_wer_score", "chinese_mer_score", "chinese_cer_score"}
)
_MODEL_ARGUMENT = re.compile(r"(?<=[:,])model(_deployment)?=[^,]*,?")


class _Stat(NamedTuple):
    name: str
    split: str | None
    sub_split: str | None


class _Scenario(NamedTuple):
    model: str
    task: str
    stats: dict[_Stat, dict[int, float | None]]  # by the sample's place
    totals: dict[_Stat, float | None]


def is_instance(record: JsonObject) -> bool:
    return {"instance_id", "train_trial_index"} <= record.keys() and isinstance(record.get("stats"), list)


def read_run(entries: Iterable[JsonObject], path: Path) -> Run:
    """Perturbed copies of instances are left out, as they are from HELM's plain totals. Trials are repeats."""
    samples: dict[tuple[str, int], int] = {}
    stats: dict[_Stat, dict[int, float | None]] = {}
    for entry in entries:
        if not entry.get("perturbation"):
            place = samples.setdefault((str(entry["instance_id"]), entry["train_trial_index"]), len(samples))
            for stat in filter(_is_plain, entry["stats"]):
                stats.setdefault(_key(stat), {})[place] = number(stat["mean"])
    ids = [instance for instance, _ in samples]
    spec, texts = file_beside(path, "run_spec.json") or {}, _texts(path)
    fallback = path.resolve().parent.name if path.name == STATS_FILE else stem(path)
    model = str((spec.get("adapter_spec") or {}).get("model") or fallback)
    task = _MODEL_ARGUMENT.sub("", spec.get("name") or "scenario").rstrip(":,")
    totals = {_key(stat): number(stat["mean"]) for stat in filter(_is_plain, file_beside(path, "stats.json") or [])}
    return Run(
        "HELM",
        model,
        task,
        RunOrigin(path),
        ids,
        [fingerprint(texts[each][INPUT]) if each in texts else None for each in ids],
        list(_offers(_Scenario(model, task, stats, totals), spec)),
        [INPUT, OUTPUT],
        lambda: [texts.get(each, {}) for each in ids],
    )


def _is_plain(stat: JsonObject) -> bool:
    return not stat["name"].get("perturbation") and "mean" in stat


def _key(stat: JsonObject) -> _Stat:
    name = stat["name"]
    return _Stat(name["name"], name.get("split"), name.get("sub_split"))


def _texts(path: Path) -> dict[str, JsonObject]:
    texts = {}
    for state in (file_beside(path, "scenario_state.json") or {}).get("request_states") or ():
        instance, completions = state["instance"], (state.get("result") or {}).get("completions") or [{}]
        if not instance.get("perturbation"):
            texts[str(instance["id"])] = {INPUT: instance["input"].get("text"), OUTPUT: completions[0].get("text")}
    return texts


def _offers(scenario: _Scenario, spec: JsonObject) -> Iterator[ScoreChoice]:
    """HELM totals each split apart. The test split goes by the statistic's bare name, and others by NAME/SPLIT."""
    asked = [name for metric in spec.get("metric_specs") or () for name in (metric.get("args") or {}).get("names", ())]
    places = {name: place for place, name in enumerate(asked)}
    splits: dict[str, dict[str | None, list[_Stat]]] = {}
    for stat in sorted(scenario.stats, key=lambda stat: (places.get(stat.name, len(asked)), stat.split != "test")):
        splits.setdefault(stat.name, {}).setdefault(stat.split, []).append(stat)
    for name, own in splits.items():
        for place, (split, stats) in enumerate(own.items()):
            yield ScoreChoice(
                f"{name}/{split}" if place else name, partial(_merged, scenario, stats), is_main=not place
            )
            for stat in stats if len(stats) > 1 else ():
                yield ScoreChoice(f"{name}/{split}/{stat.sub_split}", partial(_scores, scenario, stat), is_main=False)


def _scores(scenario: _Scenario, stat: _Stat) -> RunScores:
    values, total = scenario.stats[stat], scenario.totals.get(stat)
    return RunScores(
        Scoring(stat.name, lower_is_better=stat.name in _LOWER_IS_BETTER, variant=stat.split),
        list(values),
        list(values.values()),
        total,
    )


def _merged(scenario: _Scenario, stats: list[_Stat]) -> RunScores | dict[str, RunScores]:
    """HELM's figure for a split is the mean of its sub-splits' means, whatever their sizes, so each is a task."""
    if len(stats) == 1:
        return _scores(scenario, stats[0])
    tasks = {f"{scenario.task} ({stat.sub_split})": _scores(scenario, stat) for stat in stats}
    return counted_equally(tasks, scenario.model, scenario.task)
