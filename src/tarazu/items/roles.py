"""What the user said of the columns and their cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from tarazu.common.reads import Reads


@dataclass(frozen=True)
class Models:
    """Which models are wanted. `a` and `b` are columns in a wide table, and otherwise names or wildcards."""

    count: Literal["one", "one or two", "two", "many"]  # score, audit, compare, rank
    a: str | None = None
    b: str | None = None
    chosen: tuple[str, ...] = ()  # --model
    ignored: tuple[str, ...] = ()


@dataclass(frozen=True)
class Roles:
    """The column for each role, by the user's name for it. A log supplies those that are unset."""

    models: Models
    truth: str | None = None
    pred: str | None = None
    id: str | None = None
    by_position: bool = False
    model_column: str | None = None
    same: tuple[str, ...] = ()
    cluster: str | None = None
    find_cluster: bool = True  # without `cluster`, take a column that is named like one and has repeats
    weight: str | None = None
    frequency: str | None = None
    by: tuple[str, ...] = ()
    control: tuple[str, ...] = ()
    task: str | None = None
    run: str | None = None
    fold: str | None = None
    gold: tuple[str, ...] = ()  # one column, or one for each model
    winner: str | None = None  # each model's score is 1 where it won
    where: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    bins: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # ascending cuts, for `by` and `control`

    @property
    def by_run(self) -> bool:
        """Whether each run is a trained copy with outputs of its own. With folds, a run is one cross-validation."""
        return self.run is not None and self.fold is None


@dataclass(frozen=True)
class Reading:
    """How to read the cells."""

    reads: Reads
    labels: Literal["exact", "fold"] | None = None
    lists: Literal["set", "any"] | None = None
    wants_spans: bool = False  # the sets are of spans, so a flat list is a tag for each token
    keeps_signs: bool = False  # scores of −1 and 1 are numbers, and not marks of wrong and right
    na: tuple[str, ...] = ()
    tie: tuple[str, ...] = ()  # further values that mean a tie, among the winners
    positive: tuple[str, ...] = ()  # VALUE, or COLUMN=VALUE where a column has that name
    threshold: float | Literal["median"] | None = None
    lower_is_better: bool = False
    missing: Literal["drop", "wrong"] | None = None
    repeats: Literal["mean"] | None = None
    range: tuple[float, float] | None = None  # a score outside it stops the run
    has_types: bool = False  # the tables are from Python, where a text of digits is meant as a text
    is_audit: bool = False  # rows without a reference or a group are kept, and none is counted as wrong
    for_flips: bool = False  # the rows are a frame with a row for each item, and its other columns
    tasks: tuple[str, ...] = ()  # of a log's tasks, only these, which share a measure
    also_reads: frozenset[Reads] = frozenset()  # what the call's other measures ask of the same rows

    @property
    def all_reads(self) -> frozenset[Reads]:
        """Pairing looks at these and never at `reads`, so that one pairing serves every measure."""
        return self.also_reads | {self.reads}
