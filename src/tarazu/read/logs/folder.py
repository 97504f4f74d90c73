"""A folder of logs: a table for each model, with all of its tasks."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from tarazu.common.table import InputTable
from tarazu.read.documents import JsonObject
from tarazu.read.logs import helm, inspect_archive, lm_eval
from tarazu.read.logs.formats import runs_in
from tarazu.read.logs.run import Run
from tarazu.read.logs.table import log_table
from tarazu.read.request import ReadRequest

RecordsIn = Callable[[Path], Iterator[JsonObject]]


def read_folder(files: list[Path], name: str, request: ReadRequest, records_in: RecordsIn) -> list[InputTable]:
    """`records_in` gives a JSON file's lines, the records of its array, or its document alone."""
    runs = _without_retried(list(_runs(files, records_in)))
    models = [
        each
        for own in _grouped(runs, lambda run: (run.harness, run.model))
        for each in _kept_apart(_with_variants_named(own))
    ]
    return [log_table(each, name if len(models) == 1 else _place(each), request) for each in models]


def _runs(files: list[Path], records_in: RecordsIn) -> Iterator[Run]:
    helm_folders = {file.parent for file in files if file.name == helm.STATS_FILE}
    lm_eval_folders: dict[Path, lm_eval.Folder] = {}
    for file in dict.fromkeys(files):
        if file.name != helm.STATS_FILE and helm_folders and file.parent in helm_folders:
            continue
        if file.suffix == ".eval":
            yield from filter(None, [inspect_archive.read_run(file, str(file))])
        elif file.name.endswith((".json", ".jsonl", ".json.gz", ".jsonl.gz")):
            records, again = records_in(file), partial(records_in, file)
            first = next(records, {})
            if not lm_eval.is_sample(first):
                yield from runs_in(first, records, again, file)
                continue
            if file.parent not in lm_eval_folders:
                lm_eval_folders[file.parent] = lm_eval.Folder(file.parent)
            samples = lm_eval.SamplesFile(file, chain([first], records), again)
            yield lm_eval_folders[file.parent].read(samples)


def _grouped(runs: Iterable[Run], key: Callable[[Run], Hashable]) -> list[list[Run]]:
    groups: dict[Hashable, list[Run]] = {}
    for run in runs:
        groups.setdefault(key(run), []).append(run)
    return list(groups.values())


def _without_retried(runs: list[Run]) -> list[Run]:
    """Of the attempts at one task, those that succeeded or else the last. An eval set counts only its last success."""

    def task_attempted(run: Run) -> Hashable:
        return run.model, run.task, run.origin.path.parent, run.origin.attempt_of or run.origin.path

    kept = []
    for attempts in _grouped(runs, task_attempted):
        attempts.sort(key=lambda run: run.origin.started)
        successes = [run for run in attempts if run.origin.is_finished] or attempts[-1:]
        kept += successes[-1:] if attempts[-1].origin.is_in_set else successes
    return kept


def _with_variants_named(runs: list[Run]) -> list[Run]:
    """Runs that share a task's name are different tasks if their arguments differ and they have no item in common."""
    named = []
    for namesakes in _grouped(runs, lambda run: run.task):
        variants = _grouped(namesakes, lambda run: run.origin.variant)
        if len(variants) > 1 and _share_no_item(variants):
            named += [run._replace(task=f"{run.task} ({run.origin.variant})") for run in namesakes]
        else:
            named += namesakes
    return named


def _share_no_item(variants: list[list[Run]]) -> bool:
    items = [{item for run in runs for item in run.fingerprints if item} for runs in variants]
    return len(set().union(*items)) == sum(map(len, items))


def _kept_apart(runs: list[Run], depth: int = 0) -> list[list[Run]]:
    """Two runs of one task are two models. They part by folder, then by the command that wrote them, then by file."""
    if len({run.task for run in runs}) == len(runs):
        return [runs]

    def lineage(run: Run) -> tuple[str, ...]:
        return (*run.origin.path.parent.parts, run.origin.batch, run.origin.path.name)[: depth + 1]

    return [each for branch in _grouped(runs, lineage) for each in _kept_apart(branch, depth + 1)]


def _place(runs: list[Run]) -> str:
    is_lm_eval = runs[0].harness == lm_eval.HARNESS
    return os.path.commonpath([run.origin.path.parent if is_lm_eval else run.origin.path for run in runs]) or "."
