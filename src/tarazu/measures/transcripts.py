"""Error rates of transcripts: all edits over all of the reference's words or characters.

A column of TEXTS has `length(unit)` and `edits(other, unit)`, which is the Levenshtein distance. Given the edits
of words, `insertions(other, edits)` says how many of them add one, or None if the engine cannot align words.
"""

from typing import ClassVar

import numpy as np

from tarazu.common.reads import Reads
from tarazu.measures.base import (
    ITEMS,
    NOT_NEGATIVE,
    UNSEEN,
    Array,
    Column,
    Item,
    Sums,
    Terms,
    Unseen,
    ratio,
)
from tarazu.measures.means import SCORE, Mean


class ErrorRate(Mean):
    reads = Reads.TEXTS
    lower_is_better = True
    range = scores = NOT_NEGATIVE
    unit = "share"
    is_fraction = True
    why_undefined = "empty_references"
    piece: ClassVar[str]
    least_runaway: ClassVar[int]  # edits
    is_linear = True

    def terms(self, item: Item) -> Terms:
        return {SCORE: item.truth.edits(item.output, self.piece), "length": item.truth.length(self.piece)}

    def value(self, sums: Sums) -> Array:
        return ratio(sums[SCORE], sums["length"])

    def runs_away(self, edits: Column, length: Column) -> Column:
        """As when a decoder loops."""
        return (edits > 2 * length) & (edits >= self.least_runaway)

    def unseen(self, sums: Sums, weight: Array, scores: tuple[float, float]) -> Unseen:
        """However few the edits so far, an utterance can be lost altogether."""
        down, up = super().unseen(sums, weight, scores)
        share_of_items = ratio(UNSEEN * weight, sums[ITEMS] + UNSEEN * weight)
        return Unseen(down, np.maximum(up, share_of_items * (1 - self.value(sums))))


class WordErrorRate(ErrorRate):
    name = "wer"
    piece, least_runaway = "words", 10

    def terms(self, item: Item) -> Terms:
        terms = super().terms(item)
        insertions = item.truth.insertions(item.output, terms[SCORE])
        if insertions is None:
            return terms
        deletions = insertions + terms["length"] - item.output.length(self.piece)
        return {**terms, "deletions": deletions, "insertions": insertions}


class CharacterErrorRate(ErrorRate):
    name = "cer"
    piece, least_runaway = "characters", 50
