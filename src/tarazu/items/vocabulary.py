"""A column's distinct values, each with the label that it folds to."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tarazu.common.spelling import exact, fold, folded_label, is_yes_no, natural_order, shown, tidy
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading


@dataclass
class Vocabulary:
    column: str
    name: str  # the user's
    labels: dict[Any, str]  # from each raw value that is not missing
    has_missing_words: bool = False  # some value other than null is missing

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.labels.values())

    @cached_property
    def is_yes_no(self) -> bool:
        return len(self.distinct) < 100 and is_yes_no({fold(tidy(label)) for label in self.distinct})

    def spellings(self, labels: Iterable[str] | None = None) -> list[str]:
        """One of the user's spellings for each label, in order."""
        wanted = self.distinct if labels is None else set(labels)
        found: dict[str, str] = {}
        for raw, label in self.labels.items():
            if label in wanted:
                found[label] = min(found.get(label, shown(raw)), shown(raw))
        return [found[label] for label in sorted(found, key=natural_order)]

    def recoding(self, codes: Mapping[str, int], default: int) -> Recoding:
        mapping = {raw: codes.get(label, default) for raw, label in self.labels.items()}
        return Recoding(self.column, mapping, is_total=not self.has_missing_words)


def label_of(text: str, reading: Reading) -> str:
    return exact(text) if reading.labels == "exact" else folded_label(text, reading.labels == "fold")


def na_words(reading: Reading) -> set[str]:
    return {fold(tidy(word)) for word in reading.na}
