"""From runs to the long table that `common.log` describes."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import narwhals as nw
import polars as pl

from tarazu.common.log import FINGERPRINT, ID, MODEL, SCORE, TASK, GroupTotal, Log, TaskTotal
from tarazu.common.notes import Note, note
from tarazu.common.table import Frame, InputTable
from tarazu.read.logs.choice import choose
from tarazu.read.logs.run import Run, RunScores
from tarazu.read.logs.samples import text_of, well_formed
from tarazu.read.memory import in_memory
from tarazu.read.request import ReadRequest


class _Part(NamedTuple):
    run: Run
    scores: RunScores

    def of_items(self, values: Sequence[Any]) -> Sequence[Any]:
        """Of the values for every sample, those for the samples that are items."""
        samples = self.scores.samples
        return values if samples == range(len(values)) else [values[sample] for sample in samples]


def log_table(runs: Sequence[Run], name: str, request: ReadRequest) -> InputTable:
    chosen, notes = choose(runs, name, request)
    parts = []
    for run, offer in chosen:
        with well_formed(run.origin.path):
            read = offer.read()
        by_task = read if isinstance(read, dict) else {run.task: read}
        parts += [_Part(run._replace(task=task), scores) for task, scores in by_task.items()]
    log = Log(
        runs[0].harness,
        has_repeats=any(len(set(part.of_items(part.run.ids))) < len(part.scores.values) for part in parts),
        notes=(
            *_partial_logs([run for run, _ in chosen], runs),
            *(each for run, _ in chosen for each in run.notes),
            *notes,
        ),
        tasks={part.run.task: part.scores.scoring for part in parts},
        totals=tuple(_totals(parts)),
        group=_group(parts),
    )
    core = _core_columns(parts)
    columns = (*core, *{field: None for part in parts for field in part.run.fields})

    @cache
    def details() -> InputTable:
        """Made on first use, since that may mean reading the files again."""
        rows: list[dict[str, Any]] = []
        for part in parts:
            with well_formed(part.run.origin.path):
                rows += part.of_items(part.run.details())
        return in_memory({field: [_encodable(row.get(field)) for row in rows] for field in columns[len(core) :]}, name)

    def column(place: int) -> pl.Series:
        if place < len(core):
            return core[columns[place]]
        series: pl.Series = details().scan({"detail": place - len(core)}).collect().to_native().to_series()
        return series

    def scan(places: Mapping[str, int]) -> Frame:
        return nw.from_native(pl.DataFrame({alias: column(place) for alias, place in places.items()}).lazy())

    return InputTable(name, columns, scan, in_memory=True, log=log)


def _core_columns(parts: list[_Part]) -> dict[str, pl.Series]:
    texts = {
        MODEL: ([part.run.model] * len(part.scores.values) for part in parts),
        TASK: ([part.run.task] * len(part.scores.values) for part in parts),
        ID: (part.of_items(part.run.ids) for part in parts),
        FINGERPRINT: (part.of_items(part.run.fingerprints) for part in parts),
    }
    scores = {SCORE: [part.scores.values for part in parts]}
    for column in {column: None for part in parts for column in part.scores.beside}:
        scores[column] = [part.scores.beside.get(column) or [None] * len(part.scores.values) for part in parts]
    return {
        **{column: _text_series(list(chain(*pieces))) for column, pieces in texts.items()},
        **{column: _score_series(list(chain(*pieces))) for column, pieces in scores.items()},
    }


def _score_series(values: list[Any]) -> pl.Series:
    """If some task has texts, the other tasks' numbers are written out beside them."""
    if str not in map(type, values):
        return pl.Series(values, dtype=pl.Float64)
    return _text_series([None if value is None else str(value) for value in values])


def _text_series(values: list[Any]) -> pl.Series:
    try:
        return pl.Series(values, dtype=pl.String)
    except (TypeError, UnicodeError, OverflowError):
        return pl.Series([_encodable(text_of(value)) for value in values], dtype=pl.String)


def _encodable(value: Any) -> Any:
    """A text that was cut in the middle of an emoji has half of it, which JSON can hold and UTF-8 cannot."""
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _totals(parts: list[_Part]) -> Iterator[TaskTotal]:
    start = 0
    for run, scores in parts:
        rows = range(start, start + len(scores.values))
        start = rows.stop
        if scores.total is not None:
            is_whole = run.held >= run.ran
            yield TaskTotal(run.model, run.task, scores.total, rows, is_whole, scores.counted, scores.pools_repeats)


def _group(parts: list[_Part]) -> GroupTotal | None:
    """The smallest group that totals the chosen score of every task."""
    if len(parts) == 1:
        return None
    covering = (
        group
        for group in parts[0].scores.groups
        if all(run.task in group.values and group in scores.groups for run, scores in parts)
    )
    return min(covering, key=lambda group: len(group.values), default=None)


def _partial_logs(chosen: list[Run], runs: Sequence[Run]) -> Iterator[Note]:
    logged = {run.task for run in runs}
    for model in {run.model: None for run in chosen}:
        own = [run for run in chosen if run.model == model]
        unlogged = {task: size for run in own for task, size in run.other_tasks.items() if task not in logged}
        held = sum(run.held for run in own)
        ran = sum(max(run.ran, run.held) for run in own) + sum(unlogged.values())
        if held < ran:
            yield note("partial_log", model=model, count=held, ran=ran)
