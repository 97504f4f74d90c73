"""Which of the metrics that Inspect reports is a score's total."""

from collections.abc import Sequence
from itertools import chain
from statistics import fmean

from tarazu.read.documents import JsonObject
from tarazu.read.logs.run import RunScores
from tarazu.read.logs.samples import counted_equally, number

_MEANS = ("accuracy", "mean", "all")
_SPREADS = ("stderr", "std", "var", "bootstrap_stderr", "bootstrap_std", "ci")


def with_total(
    scores: RunScores, entries: list[JsonObject], ids: Sequence[str], fields: Sequence[JsonObject], spec: JsonObject
) -> RunScores | dict[str, RunScores]:
    """The mean if there is one, and otherwise whatever the task reports in its place.

    `ids` and `fields` are those of each of the scores' values.
    """
    reported = {name: each for entry in entries for name, each in entry["metrics"].items()}
    metrics = {name: each for name, each in reported.items() if _kind(name, each) not in _SPREADS}
    if not metrics:
        return scores
    plain = {_bare(name): each for name, each in metrics.items() if not _grouping(each)}
    chosen = next(
        chain((plain[name] for name in _MEANS if name in plain), filter(_grouping, metrics.values()), plain.values())
    )
    grouping = _grouping(chosen)
    if not grouping:
        return scores._replace(total=number(chosen["value"]))
    totals = {each["name"]: number(each["value"]) for each in metrics.values() if _grouping(each) == grouping}
    if grouping.get("all", "samples") == "samples":
        return scores._replace(total=totals.get(grouping.get("all_label", "all")))
    members = _members(grouping, fields)
    groups = {name: _subset(scores, places, totals.get(name)) for name, places in members.items()}
    if grouping["all"] == "groups":
        task = str(spec.get("task") or "task")
        return counted_equally({f"{task} ({name})": each for name, each in groups.items()}, str(spec["model"]), task)
    sized = [(each.total, _size(scores, members[name], ids)) for name, each in groups.items() if each.total is not None]
    return scores._replace(total=fmean(*zip(*sized, strict=True)) if any(size for _, size in sized) else None)


def _bare(name: str) -> str:
    return name.rpartition("/")[2]


def _grouping(metric: JsonObject) -> JsonObject:
    """The arguments of grouped(), if the metric came from it."""
    params: JsonObject = metric.get("params") or {}
    return params if {"metric", "group_key"} <= params.keys() else {}


def _kind(name: str, metric: JsonObject) -> str:
    inner = _grouping(metric).get("metric")
    return _bare(inner["name"] if isinstance(inner, dict) else inner or metric.get("group") or name)


def _members(grouping: JsonObject, fields: Sequence[JsonObject]) -> dict[str, list[int]]:
    """The places of each group's values, under the name of its metric."""
    members: dict[str, list[int]] = {}
    for place, own in enumerate(fields):
        group = str(own.get(f"metadata.{grouping['group_key']}"))
        members.setdefault(grouping.get("name_template", "{group_name}").replace("{group_name}", group), []).append(
            place
        )
    return members


def _subset(scores: RunScores, places: list[int], total: float | None) -> RunScores:
    return scores._replace(
        samples=[scores.samples[place] for place in places],
        values=[scores.values[place] for place in places],
        counted={at: scores.counted[place] for at, place in enumerate(places) if place in scores.counted},
        total=total,
    )


def _size(scores: RunScores, places: list[int], ids: Sequence[str]) -> int:
    """How many values stand behind a group's metric."""
    scored = [ids[place] for place in places if scores.values[place] is not None or place in scores.counted]
    return len(scored if scores.pools_repeats else set(scored))
