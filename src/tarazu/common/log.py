"""What an evaluation log says of itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from tarazu.common.notes import Note

MODEL, TASK, ID, FINGERPRINT = "model", "task", "id", "fingerprint"
SCORE, REFERENCE, SIZE = "chosen score", "chosen reference", "chosen size"
INPUT, OUTPUT = "input", "output"
"""A log's table has a row for each model, task, item and repeat, and these columns.

ID is unique within a task. FINGERPRINT must agree between models. SCORE is null where there was an outage, and beside
it stand the REFERENCE or the SIZE, where a task's measure reads one. INPUT and OUTPUT are the texts that flips show.
"""

Average: TypeAlias = Literal["tasks", "items"]


@dataclass(frozen=True)
class Scoring:
    """How a task's scores make its total."""

    field: str  # the harness's name for the score
    measure: str = "mean"  # a name in `measures`
    lower_is_better: bool = False
    variant: str | None = None  # lm-eval's filter, or Inspect's reducer unless that is the mean
    mean_is: str | None = None  # the measure that the mean amounts to, where the harness has reduced each item's runs

    @property
    def label(self) -> str:
        return self.field if self.variant is None else f"{self.field},{self.variant}"


class TaskTotal(NamedTuple):
    """The harness's own figure for a model on a task."""

    model: str
    task: str
    value: float
    rows: range  # of the table
    is_whole: bool  # the log holds every item behind the figure
    counted: Mapping[int, float]  # what the harness counted where SCORE is null, by place among the rows
    pools_repeats: bool  # it is a mean of all runs, and not of each item's mean


class GroupTotal(NamedTuple):
    """The harness's own figure for a model over several tasks, and each task's figure and number of items."""

    model: str
    name: str
    value: float
    values: Mapping[str, float]
    sizes: Mapping[str, int]


@dataclass(frozen=True)
class Log:
    harness: str
    has_repeats: bool = False
    notes: tuple[Note, ...] = ()
    tasks: Mapping[str, Scoring] = field(default_factory=dict)
    average: Average | None = None  # what counts equally in the harness's total, if it has one
    totals: tuple[TaskTotal, ...] = ()
    group: GroupTotal | None = None
