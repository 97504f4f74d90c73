"""What this stage hands on: clean rows under fixed column names, and the account of the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from numpy.typing import NDArray

from tarazu.common.notes import Note
from tarazu.common.spelling import as_text
from tarazu.common.table import Frame

Arrays = Mapping[str, NDArray[Any]]

TRUTH = "truth"
COUNT = "count"
"""If there is this column, a row stands for that many identical, independent ones: a tally's count, or a frequency."""
WEIGHT = "weight"
"""The sampling weight of each of those, scaled so that the largest is 1. Equal weights are no weights."""
CLUSTER = "cluster"
"""The cluster's id, of any type. Each cluster has one spelling of it."""
ITEMS = "items"
"""Where sets of labels are read as classes, an item has a row for each label in the reference's set or a model's, and a
set that lacks the label has OTHER there. This column is 1 on one row of each item, and 0 on its others. The item is the
CLUSTER, unless the data have clusters of their own."""
SIZE = "size"
"""The words or bytes of an item in a log."""
TASK, FOLD = "task", "fold"

OTHER = -1
"""An answer that is none of the reference's classes."""
UNLABELLED = -2
"""In an audit, the truth of a row without a reference. Rows of NUMBERS and TEXTS without one are left out instead."""
NO_GROUP = -1


def output(run_index: int) -> str:
    return f"output{run_index}"


def decision(run_index: int) -> str:
    """Beside RANKS or PROBABILITIES, given a threshold: 1 where the score is selected."""
    return f"decision{run_index}"


def chance(run_index: int, code: int) -> str:
    """Among class probabilities that are read as RANKS or PROBABILITIES: that of one class."""
    return f"chance{run_index}_{code}"


def runs(run_index: int) -> str:
    return f"runs{run_index}"


def gold(run_index: int) -> str:
    """People's score, and NaN where they gave none."""
    return f"gold{run_index}"


def group(attribute: int) -> str:
    return f"group{attribute}"


def control(attribute: int) -> str:
    return f"control{attribute}"


def amount(attribute: int) -> str:
    """The numbers of a control that is cut, or is to be cut, into bands; and minus infinity where it has none."""
    return f"amount{attribute}"


class ModelOutputs(NamedTuple):
    """A model has one run, or with --run several. All models' runs are numbered from 0, each with its columns."""

    name: str
    run_indexes: tuple[int, ...]


class Grouping(NamedTuple):
    """A column of codes from 0, in the order of `names`, or NO_GROUP."""

    column: str  # the user's name for it
    names: tuple[str, ...]
    cuts: tuple[float, ...] = ()  # the edges of the bands, if the column still holds the numbers that are to be cut


def band_names(cuts: Sequence[float]) -> tuple[str, ...]:
    ends = [as_text(float(cut)) for cut in cuts]
    return (f"<{ends[0]}", *(f"{low}–<{high}" for low, high in pairwise(ends)), f"≥{ends[-1]}")


class Ledger(NamedTuple):
    used: int
    left_out: Mapping[str, int]  # by reason: missing_reference, missing_prediction, filtered


@dataclass(frozen=True)
class Items:
    """No cell of `rows` is null. They are arrays where those are at hand, and otherwise a frame that is cheap to scan
    again and again: never one that parses text."""

    rows: Frame | Arrays
    models: tuple[ModelOutputs, ...]
    ledger: Ledger
    notes: tuple[Note, ...] = ()
    groupings: Mapping[str, Grouping] = field(default_factory=dict)  # for each group(…), control(…), TASK and FOLD
    classes: tuple[str, ...] = ()  # for CLASSES, the name of each code
    has_chances: bool = False  # each run has a `chance` of each of those classes, and the truth is a class's code
    is_binary: bool = False  # for SCORES: every one is 0 or 1
    has_repeats: bool = False  # an output is a mean over repeated runs, and so a score, even for LABELS
    are_shares: bool = False  # those runs were right or wrong, so each such mean lies from 0 to 1
    cluster: str | None = None  # the user's name for the cluster column, given or found
    truth: str | None = None  # and for the reference
    dropped: Arrays | None = None  # in an audit, the COUNT of rows without a prediction for each combination of groups
    shown: Mapping[str, str] = field(default_factory=dict)  # for flips: the columns to write, with their titles

    @property
    def only_shown(self) -> list[str]:
        """The columns that are there for flips alone."""
        outputs = {output(run_index) for model in self.models for run_index in model.run_indexes}
        return [column for column in self.shown if column not in outputs]
