"""One row for each item, under fixed column names, before any value is interpreted."""

from dataclasses import dataclass, field

from tarazu.common.notes import Note
from tarazu.common.table import Frame

TRUTH, ID, CLUSTER, WEIGHT = "truth", "id", "cluster", "weight"
FEW_MODELS = 4
"""Up to here, the combinations of the models' answers are few, and so are the pairs."""


def output(model: int) -> str:
    return f"m{model}"


def ran(model: int) -> str:
    """Among repeated runs: 1 where the model has this run, with or without an output."""
    return f"ran{model}"


def group(attribute: int) -> str:
    return f"g{attribute}"


@dataclass
class Items:
    frame: Frame
    models: list[str]
    names: dict[str, str]  # the user's name for each of the frame's columns
    groups: list[str]
    in_memory: bool
    scored: bool = False
    lower_is_better: bool = False
    repeated: bool = False  # a row is one run of an item
    guessed: bool = False  # the models are whatever columns had no other role
    others: dict[str, str] = field(default_factory=dict)  # columns carried along for --flips
    notes: list[Note] = field(default_factory=list)

    @property
    def outputs(self) -> list[str]:
        return [output(model) for model in range(len(self.models))]
