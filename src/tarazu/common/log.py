"""What an evaluation log says of itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from tarazu.common.notes import Note

MODEL, TASK, ID, FINGERPRINT = "model", "task", "id", "fingerprint"
SCORE, REFERENCE, SIZE = "chosen score", "chosen reference", "chosen size"
INPUT, OUTPUT = "input", "output"
"""A log's table has a row for each model, task, item and repeat, and these columns.

ID is unique within a task. FINGERPRINT must agree between models. SCORE is null where there was an outage, and beside
it stand the REFERENCE or the SIZE, where a task's measure reads one. INPUT and OUTPUT are the texts that flips show.
"""


@dataclass(frozen=True)
class Scoring:
    """How a task's scores make its total."""

    field: str  # the harness's name for the score
    measure: str = "mean"  # a name in `measures`
    lower_is_better: bool = False


@dataclass(frozen=True)
class Log:
    harness: str
    scores: tuple[str, ...]  # the fields that may be the score; with one, no --pred is needed
    lower_is_better: frozenset[str] = frozenset()
    has_repeats: bool = False
    notes: tuple[Note, ...] = ()
    tasks: Mapping[str, Scoring] = field(default_factory=dict)
    average: Literal["tasks", "items"] | None = None  # what counts equally in the harness's total, if it has one
