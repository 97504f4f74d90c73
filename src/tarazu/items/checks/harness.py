"""tarazu's score for a model equals the harness's own. That one check covers metrics that no reader knows of."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import NamedTuple

import narwhals as nw
import numpy as np

from tarazu import measures
from tarazu.common.log import ID, REFERENCE, SCORE, SIZE, TASK, Average, GroupTotal, Log, Scoring, TaskTotal
from tarazu.common.notes import Note, note
from tarazu.common.reads import Reads
from tarazu.common.table import Frame, Inputs, InputTable
from tarazu.errors import InputError
from tarazu.measures.base import Array

_TOLERANCE = 1e-6  # some metrics are computed in single precision
_Logs = list[tuple[InputTable, Log]]


class _Scored(NamedTuple):
    log_name: str
    task: str
    scoring: Scoring


def reconciled(inputs: Inputs) -> Inputs:
    """Stop unless each log's totals follow from its items. The logs then agree on their tasks and their average."""
    logs = [(table, table.log) for table in inputs.tables if table.log]
    for table, log in logs:
        _require_totals(table, log)
    is_suite = any(len(log.tasks) > 1 for _, log in logs)
    scorings = _scorings(logs, is_suite)
    average = _average([log.group for _, log in logs if log.group])
    tables = []
    for table, log in logs:
        tasks = {task: scorings[task] for task in log.tasks} if is_suite else scorings
        agreed = replace(log, tasks=tasks, average=average, notes=(*log.notes, *_own_totals(log)))
        scan = table.scan if tasks.keys() == log.tasks.keys() else partial(_scan_as, table, next(iter(tasks)))
        tables.append(replace(table, scan=scan, log=agreed))
    return replace(inputs, tables=tuple(tables))


def _scan_as(table: InputTable, task: str, places: Mapping[str, int]) -> Frame:
    """A log of one task, with that task under another name."""
    aliases = [alias for alias, place in places.items() if table.columns[place] == TASK]
    return table.scan(places).with_columns(nw.lit(task).alias(alias) for alias in aliases)


def _require_totals(table: InputTable, log: Log) -> None:
    wanted = [SCORE, REFERENCE, SIZE, ID] if log.has_repeats else [SCORE, REFERENCE, SIZE]
    frame = table.scan({name: table.columns.index(name) for name in wanted if name in table.columns}).collect()
    columns = {name: frame[name].to_numpy() for name in frame.columns}
    for total in log.totals:
        scoring = log.tasks[total.task]
        ours = _recomputed(total, scoring, columns) if total.is_whole else math.nan
        # Where a measure is undefined, harnesses write 0, and the report says that it is undefined.
        if not math.isnan(ours) and not _agree(ours, total.value) and not _is_percentage(total.value, ours):
            raise InputError(
                "logs.other_total",
                name=table.name,
                model=total.model,
                task=total.task,
                score=scoring.label,
                theirs=total.value,
                ours=ours,
            )


def _recomputed(total: TaskTotal, scoring: Scoring, columns: Mapping[str, Array]) -> float:
    """The total from the items, with outages counted as the harness counted them."""
    own = {name: column[total.rows.start : total.rows.stop] for name, column in columns.items()}
    measure = measures.named(scoring.measure)
    if measure.reads is Reads.TRANSLATIONS:
        return measure.of(output=own[SCORE], truth=own[REFERENCE])
    own = {name: column if name == ID else column.astype(float) for name, column in own.items()}
    scores = own[SCORE]
    scores[list(total.counted)] = list(total.counted.values())
    is_counted = ~np.isnan(scores)
    if not is_counted.any():
        return math.nan
    output = scores[is_counted]
    if ID in own and not total.pools_repeats:
        _, items = np.unique(own[ID][is_counted], return_inverse=True)
        output = np.bincount(items, output) / np.bincount(items)
    beside = {role: own[name][is_counted] for role, name in (("truth", REFERENCE), ("size", SIZE)) if name in own}
    with np.errstate(all="ignore"):
        return measure.of(output=output, **beside)


def _agree(ours: float, theirs: float) -> bool:
    return math.isclose(ours, theirs, rel_tol=_TOLERANCE, abs_tol=1e-9)


def _is_percentage(theirs: float, ours: float) -> bool:
    """Whether theirs is 100 × ours, perhaps rounded, as a task's own metric may give it."""
    rounded = {round(100 * ours, places) for places in range(1, 6)} - {0}
    return _agree(100 * ours, theirs) or theirs in rounded


def _scorings(logs: _Logs, is_suite: bool) -> dict[str, Scoring]:
    """Lone tasks are paired on purpose, so they are one task whatever their names, and go by the first's."""
    by_task: dict[str | None, list[_Scored]] = {}
    for table, log in logs:
        for task, scoring in log.tasks.items():
            by_task.setdefault(task if is_suite else None, []).append(_Scored(table.name, task, scoring))
    agreed = {}
    for first, *others in by_task.values():
        for other in others:
            _require_alike(first, other, is_suite)
        # One log's word is enough, since another may have lost the file that says so.
        is_lower = any(each.scoring.lower_is_better for each in (first, *others))
        agreed[first.task] = replace(first.scoring, lower_is_better=is_lower)
    return agreed


def _require_alike(first: _Scored, second: _Scored, is_suite: bool) -> None:
    differs_in_name = is_suite and first.scoring.field != second.scoring.field
    differs_in_variant = first.task == second.task and first.scoring.variant != second.scoring.variant
    if first.scoring.measure != second.scoring.measure or differs_in_name or differs_in_variant:
        raise InputError(
            "logs.scorings_differ",
            task=first.task,
            first=first.log_name,
            first_score=first.scoring.label,
            second=second.log_name,
            second_score=second.scoring.label,
        )


def _average(groups: list[GroupTotal]) -> Average | None:
    """lm-eval does not record whether a group is weighted by size. Where both ways fit, items count equally."""
    if not groups:
        return None
    fits = [(group, _averages_that_fit(group)) for group in groups]
    not_by_items = [group for group, averages in fits if "items" not in averages]
    not_by_tasks = [group for group, averages in fits if "tasks" not in averages]
    if not_by_items and not_by_tasks:
        raise InputError("logs.averages_differ", first=not_by_tasks[0].model, second=not_by_items[0].model)
    return "tasks" if not_by_items else "items"


def _averages_that_fit(group: GroupTotal) -> list[Average]:
    """The ways to average the tasks' totals that give the group's. Those are logged even where items are not."""
    totals: dict[Average, float] = {"tasks": fmean(group.values.values())}
    if all(group.sizes.get(task) for task in group.values):
        totals["items"] = fmean(group.values.values(), [group.sizes[task] for task in group.values])
    averages = [average for average, total in totals.items() if _agree(total, group.value)]
    if not averages:
        raise InputError("logs.other_group_total", model=group.model, group=group.name, theirs=group.value)
    return averages


def _own_totals(log: Log) -> Iterator[Note]:
    of_task = log.totals if len(log.tasks) == 1 else ()
    totals: Sequence[GroupTotal | TaskTotal] = [log.group] if log.group else of_task
    return (note("harness_total", model=each.model, value=each.value) for each in totals if math.isfinite(each.value))
