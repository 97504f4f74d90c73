"""A column of TEXTS, whose words have single spaces between them, or of TRANSLATIONS, which are only iterated."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from tarazu.measures.base import Array


class Texts:
    def __init__(self, texts: Array) -> None:
        self._texts = texts

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    @cached_property
    def _series(self) -> pl.Series:
        return pl.Series(self._texts.tolist(), dtype=pl.String)

    @cached_property
    def _words(self) -> Array:
        spaces = self._series.str.count_matches(" ", literal=True).to_numpy().astype(np.int32)
        return np.where(self._series.str.len_bytes().to_numpy() > 0, spaces + 1, 0)

    def length(self, unit: str) -> Array:
        return self._words if unit == "words" else self._series.str.len_chars().to_numpy()

    def edits(self, other: "Texts", unit: str) -> Array:
        differs = self._texts != other._texts
        edits = np.zeros(len(differs), np.int32)
        if differs.any():
            # Splitting each text only when its turn comes spares the garbage collector a list of lists.
            split = str.split if unit == "words" else None
            mine, theirs = self._texts[differs].tolist(), other._texts[differs].tolist()
            edits[differs] = cpdist(mine, theirs, scorer=Levenshtein.distance, processor=split, workers=-1)
        return edits

    def insertions(self, other: "Texts", edits: Array) -> Array:
        """In RapidFuzz's alignment, which is jiwer's. Mostly the lengths leave no choice, and none is needed."""
        growth = other._words - self._words
        insertions: Array = np.maximum(growth, 0)
        has_choice = edits - np.abs(growth) >= 2  # a further insertion brings a deletion with it
        mine, theirs = (map(str.split, each._texts[has_choice].tolist()) for each in (self, other))
        alignments = map(Levenshtein.editops, mine, theirs)
        insertions[has_choice] = [[step[0] for step in each.as_list()].count("insert") for each in alignments]
        return insertions
