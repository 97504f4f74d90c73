"""A column of TEXTS, whose words have single spaces between them."""

from functools import cached_property

import numpy as np
import polars as pl
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from tarazu.measures.base import Array


class Texts:
    def __init__(self, texts: Array) -> None:
        self._texts = texts

    @cached_property
    def _series(self) -> pl.Series:
        return pl.Series(self._texts.tolist(), dtype=pl.String)

    def length(self, unit: str) -> Array:
        characters = self._series.str.len_chars().to_numpy()
        if unit == "characters":
            return characters
        return np.where(characters > 0, self._series.str.count_matches(" ", literal=True).to_numpy() + 1, 0)

    def edits(self, other: "Texts", unit: str) -> Array:
        differs = self._texts != other._texts
        edits = np.zeros(len(differs), np.int32)
        if differs.any():
            # Splitting each text only when its turn comes spares the garbage collector a list of lists.
            split = str.split if unit == "words" else None
            mine, theirs = self._texts[differs].tolist(), other._texts[differs].tolist()
            edits[differs] = cpdist(mine, theirs, scorer=Levenshtein.distance, processor=split, workers=-1)
        return edits
