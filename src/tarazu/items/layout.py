"""What each column of the paired rows is, before any cell is interpreted."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from tarazu.items.clean import ModelOutputs, output

ID, RUN, FREQUENCY, WINNER, FINGERPRINT = "id", "run", "frequency", "winner", "fingerprint"
BETWEEN_CLASSES = "; "  # in the list that is made of a column for each class
IS_SWAPPED = "is_swapped"
"""Among votes whose sides are named: 1 where model B stood first, and 0 where A did."""


def present(run_index: int) -> str:
    """Where rows were paired: 1 if the model has this row, with or without an output."""
    return f"present{run_index}"


def condition(place: int) -> str:
    return f"where{place}"


def candidate(place: int) -> str:
    """A column without a role that may be the cluster."""
    return f"candidate{place}"


def model_suspect(place: int) -> str:
    """A column without a role that may name each row's model."""
    return f"model_suspect{place}"


def rerun_suspect(run_index: int) -> str:
    """A column without a role that may name folds or seeds."""
    return f"rerun_suspect{run_index}"


class VoteSides(NamedTuple):
    """What a table of votes says of where each model stood."""

    columns: tuple[str, ...] = ()  # the first side's and the second's
    marks: tuple[str, ...] = ()  # that tell their names apart, such as a and b
    order_column: str | None = None  # if no columns name the sides, one which suggests that the order varies


@dataclass(frozen=True)
class Layout:
    models: tuple[ModelOutputs, ...]
    names: Mapping[str, str]  # the user's name for each column; for an output, its model's where there are several
    pred: str | None  # the column that every model's output came from, if there is one
    keys: Sequence[str]  # the columns that together name an item; none if rows were not paired by id
    is_log: bool  # a harness wrote the reference and the outputs, so they are not checked for misreadings
    has_repeats: bool  # a row is one run of an item
    are_models_guessed: bool  # they are whatever columns had no other role
    candidates: Sequence[str]  # the columns that may be the cluster
    decimal_commas: Set[str]  # the columns from tables that write numbers with them
    shown: Mapping[str, str]  # for flips: the columns to write, with their titles
    sides: VoteSides
    class_columns: Sequence[str] = ()  # the classes, where a wildcard names a column for each

    @property
    def run_indexes(self) -> range:
        return range(sum(len(model.run_indexes) for model in self.models))

    @property
    def outputs(self) -> list[str]:
        return [output(run_index) for run_index in self.run_indexes]

    def model_of(self, run_index: int) -> str:
        """The model's name, and its run's if it has several."""
        model = next(model for model in self.models if run_index in model.run_indexes)
        return model.name if len(model.run_indexes) == 1 else self.names[output(run_index)]
