"""HELM: a folder for each model and scenario, whose per_instance_stats.json has each instance's statistics."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tarazu.common.log import INPUT, OUTPUT, Scoring
from tarazu.read.logs.run import Offer, Origin, Record, Run, Scores
from tarazu.read.logs.samples import file_beside, fingerprint, number, stem

STATS_FILE = "per_instance_stats.json"
_MODEL_ARGUMENT = re.compile(r"(?<=[:,])model(_deployment)?=[^,]*,?")


class _Stat(NamedTuple):
    name: str
    split: str | None


def is_instance(record: Record) -> bool:
    return {"instance_id", "train_trial_index"} <= record.keys() and isinstance(record.get("stats"), list)


def read_run(entries: Iterable[Record], path: Path) -> Run:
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
    return Run(
        "HELM",
        str((spec.get("adapter_spec") or {}).get("model") or fallback),
        _MODEL_ARGUMENT.sub("", spec.get("name") or "scenario").rstrip(":,"),
        Origin(path),
        ids,
        [fingerprint(texts[each][INPUT]) if each in texts else None for each in ids],
        _offers(stats, spec, file_beside(path, "stats.json") or []),
        [INPUT, OUTPUT],
        lambda: [texts.get(each, {}) for each in ids],
    )


def _is_plain(stat: Record) -> bool:
    return not stat["name"].get("perturbation") and "mean" in stat


def _key(stat: Record) -> _Stat:
    name = stat["name"]
    return _Stat(name["name"], "/".join(filter(None, [name.get("split"), name.get("sub_split")])) or None)


def _texts(path: Path) -> dict[str, Record]:
    texts = {}
    for state in (file_beside(path, "scenario_state.json") or {}).get("request_states") or ():
        instance, completions = state["instance"], (state.get("result") or {}).get("completions") or [{}]
        if not instance.get("perturbation"):
            texts[str(instance["id"])] = {INPUT: instance["input"].get("text"), OUTPUT: completions[0].get("text")}
    return texts


def _offers(stats: dict[_Stat, dict[int, float | None]], spec: Record, summary: list[Record]) -> list[Offer]:
    """HELM totals each split apart. The test split goes by the statistic's bare name, and others by NAME/SPLIT."""
    totals = {_key(stat): number(stat["mean"]) for stat in filter(_is_plain, summary)}
    asked = [name for metric in spec.get("metric_specs") or () for name in (metric.get("args") or {}).get("names", ())]
    places = {name: place for place, name in enumerate(asked)}
    offers: dict[str, Offer] = {}
    for stat in sorted(stats, key=lambda stat: (places.get(stat.name, len(asked)), stat.split != "test")):
        is_first = stat.name not in offers
        name = stat.name if is_first else f"{stat.name}/{stat.split}"
        scoring = Scoring(stat.name, variant=stat.split)
        read = partial(Scores, scoring, list(stats[stat]), list(stats[stat].values()), totals.get(stat))
        offers[name] = Offer(name, read, is_main=is_first)
    return list(offers.values())
