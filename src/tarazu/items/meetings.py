"""Which models meet in two columns of a table of votes."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from tarazu.common.spelling import is_number
from tarazu.items import names
from tarazu.items.layout import VoteSides

PLACES = {"a", "b", "1", "2", "0", "left", "right", "first", "second", "modela", "modelb", "model1", "model2"}
"""Names of a side rather than of a model."""
_RARELY = 0.05  # of the rows, on which a model meets itself


class ColumnPair(NamedTuple):
    """Two columns that may name the models of each vote."""

    sides: VoteSides
    stem: str | None  # what their names share, if they differ only by a mark such as a and b
    meetings: Counter[tuple[str, str]]  # how many rows have each pair of values

    @property
    def models(self) -> tuple[set[str], set[str]]:
        return {one for one, _ in self.meetings}, {other for _, other in self.meetings}

    @property
    def is_named_for_models(self) -> bool:
        return self.stem is not None and (not self.stem or names.suggests_model(self.stem))

    @property
    def may_be_sides(self) -> bool:
        """Two judges' verdicts hold the models' names too, but those often agree."""
        alike = sum(count for (one, other), count in self.meetings.items() if one == other)
        return self.is_named_for_models or alike <= _RARELY * self.meetings.total()

    def votes(self, a: str, b: str) -> int:
        return self.meetings[a, b] + self.meetings[b, a]


def overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other)


def share_names(one: Collection[str], other: Collection[str]) -> bool:
    shared = set(one) & set(other)
    return len(shared) > 1 and overlap(set(one), set(other)) > 0.5 and not all(map(is_number, shared))
