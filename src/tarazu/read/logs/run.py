"""What every harness's reader makes: one model's samples on one task, and the scores that they offer."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tarazu.common.log import GroupTotal, Scoring
from tarazu.common.notes import Note
from tarazu.read.documents import JsonObject


class RunScores(NamedTuple):
    """One score of a run."""

    scoring: Scoring
    samples: Sequence[int]  # the places of those that are items of this score
    values: Sequence[float | str | None]  # None for an outage, and the outputs for a measure of texts
    total: float | None = None  # the harness's own
    counted: Mapping[int, float] = {}  # what that total counts for outages, by place among the values
    beside: Mapping[str, Sequence[float | str | None]] = {}  # REFERENCE or SIZE
    groups: tuple[GroupTotal, ...] = ()  # the harness's totals of this score over several tasks
    pools_repeats: bool = False  # the total is a mean of all runs, and not of each item's mean


class ScoreChoice(NamedTuple):
    """A score that --pred and --filter can choose."""

    name: str
    read: Callable[[], RunScores | dict[str, RunScores]]  # by task, where the harness totals parts of the run apart
    filter: str | None = None
    is_main: bool = True  # a lone main score needs no --pred


class RunOrigin(NamedTuple):
    """What tells a run from another of the same model and task."""

    path: Path
    batch: str = ""  # shared by the logs that one command wrote
    variant: str = ""  # the task's arguments
    attempt_of: str = ""  # shared by a log and its retries
    started: str = ""
    is_finished: bool = True
    is_in_set: bool = False


class Run(NamedTuple):
    harness: str
    model: str
    task: str
    origin: RunOrigin
    ids: Sequence[str]  # of each sample; repeats share one
    fingerprints: Sequence[str | None]
    offers: Sequence[ScoreChoice]  # the primary score first
    fields: Sequence[str]  # the keys of `details`
    details: Callable[[], Sequence[JsonObject]]  # each sample's texts and fields, which few commands need
    held: int = 0  # how many samples the log has,
    ran: int = 0  # and how many the harness says that it ran
    other_tasks: Mapping[str, int] = {}  # how many it ran in each task of the same command
    notes: tuple[Note, ...] = ()
