"""lm-evaluation-harness: the samples files of a run, one for each task, with a line for each document and filter."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from tarazu.common.log import Log
from tarazu.common.table import Table
from tarazu.errors import InputError, examples, quoted
from tarazu.read.logs.samples import fingerprint, log_table, scalars, well_formed

Record = dict[str, Any]
_FILE_NAME = re.compile(r"samples_(?P<task>.+)_(?P<date>\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl?(\.gz)?")


def is_sample(record: Record) -> bool:
    return "doc_id" in record and (
        not {"resps", "filtered_resps", "doc_hash"}.isdisjoint(record)
        or isinstance(record.get("doc"), dict)
        or isinstance(record.get("metrics"), list)
    )


def is_summary(record: Record) -> bool:
    return isinstance(record.get("results"), dict) and not {"n-shot", "configs", "versions"}.isdisjoint(record)


@well_formed("lm-eval")
def read_run(files: Mapping[Path, Iterable[Record]], name: str, chosen: str | None) -> Table:
    summary = _summary(next(iter(files)))
    model = summary.get("model_name") or Path(name).name.removesuffix(".jsonl").removesuffix(".json")
    rows: list[Record] = []
    scores: dict[str, None] = {}
    filters: dict[str, None] = {}
    for task, samples in _by_task(files, name).items():
        by_filter: dict[str, list[Record]] = {}
        for sample in samples:
            row, metrics = _row(sample, task, name)
            by_filter.setdefault(sample.get("filter", "none"), []).append({**row, "model": model})
            scores |= dict.fromkeys(metrics)
        filters |= dict.fromkeys(by_filter)
        rows += _one_filter(by_filter, chosen, name)
    if chosen is not None and chosen not in filters:
        raise InputError(
            f"{quoted(name, 200)} has no filter {quoted(chosen)}. Give --filter one of {examples(filters)}."
        )
    directions = (summary.get("higher_is_better") or {}).values()
    lower = frozenset(metric for task in directions for metric, higher in task.items() if higher is False)
    return log_table(rows, name, Log("lm-eval", tuple(scores), lower))


def _summary(samples: Path) -> Record:
    """The results file that was written with a samples file, if it is still beside it."""
    parts = _FILE_NAME.fullmatch(samples.name)
    for path in samples.parent.glob(f"*_{parts['date']}.json" if parts else "results*.json"):
        with suppress(ValueError, TypeError):
            if not path.name.startswith("samples_"):
                return dict(json.loads(path.read_bytes()))
    return {}


def _by_task(files: Mapping[Path, Iterable[Record]], name: str) -> dict[str | None, Iterable[Record]]:
    tasks: dict[str | None, Iterable[Record]] = {}
    for path, samples in files.items():
        parts = _FILE_NAME.fullmatch(path.name)
        task = parts["task"] if parts else path.stem.rpartition("__")[2] if len(files) > 1 else None
        if task in tasks:
            raise InputError(
                f"{quoted(name, 200)} holds several runs of the task {quoted(task)}, such as {quoted(path.name, 200)}. "
                "Pass one samples file for each model, or give each run its own folder."
            )
        tasks[task] = samples
    return tasks


def _row(sample: Record, task: str | None, name: str) -> tuple[Record, list[str]]:
    if "doc_id" not in sample:
        raise InputError(f"{quoted(name, 200)} mixes lm-eval's samples with other records: {quoted(sample)}.")
    named = sample.get("metrics") or [key for key in sample if key not in ("doc_id", "target", "doc", "filter")]
    # A list, such as the (reference, prediction) pair that F1 is built from, is no score of one item.
    metrics = [metric for metric in named if isinstance(sample.get(metric), int | float)]
    return {
        "id": f"{task}/{sample['doc_id']}" if task else str(sample["doc_id"]),
        "doc_id": sample["doc_id"],
        "task": task,
        "fingerprint": sample.get("doc_hash") or (fingerprint(sample["doc"]) if "doc" in sample else None),
        **scalars("doc", sample.get("doc")),
        **{metric: sample[metric] for metric in metrics},
    }, metrics


def _one_filter(by_filter: dict[str, list[Record]], chosen: str | None, name: str) -> list[Record]:
    if len(by_filter) > 1 and chosen not in by_filter:
        raise InputError(
            f"{quoted(name, 200)} scores each item under several filters, which must not be pooled: "
            f"{examples(by_filter)}. Choose one with --filter."
        )
    rows = by_filter[chosen] if chosen in by_filter else next(iter(by_filter.values()), [])
    if repeated := [item for item, count in Counter(row["id"] for row in rows).items() if count > 1]:
        raise InputError(
            f"{quoted(name, 200)} has several lines for {examples(repeated)} and does not name their filters, so "
            "--filter cannot tell them apart. Keep the lines of one filter, or run a newer lm-eval."
        )
    return rows
