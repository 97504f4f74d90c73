"""Error rates of transcripts: all edits over all of the reference's words or characters.

A column of TEXTS has `length(unit)` and `edits(other, unit)`, which is the Levenshtein distance.
"""

from typing import ClassVar

import numpy as np

from tarazu.common.reads import Reads
from tarazu.measures.base import ITEMS, NOT_NEGATIVE, UNSEEN, Array, Item, Sums, Terms, Unseen, ratio
from tarazu.measures.means import SCORE, Mean


class _ErrorRate(Mean):
    reads = Reads.TEXTS
    lower_is_better = True
    range = scores = NOT_NEGATIVE
    unit = "share"
    is_fraction = True
    why_undefined = "empty_references"
    piece: ClassVar[str]

    def terms(self, item: Item) -> Terms:
        return {SCORE: item.truth.edits(item.output, self.piece), "length": item.truth.length(self.piece)}

    def value(self, sums: Sums) -> Array:
        return ratio(sums[SCORE], sums["length"])

    def unseen(self, sums: Sums, weight: Array, scores: tuple[float, float]) -> Unseen:
        """However few the edits so far, an utterance can be lost altogether."""
        down, up = super().unseen(sums, weight, scores)
        share_of_items = ratio(UNSEEN * weight, sums[ITEMS] + UNSEEN * weight)
        return Unseen(down, np.maximum(up, share_of_items * (1 - self.value(sums))))


class WordErrorRate(_ErrorRate):
    name = "wer"
    piece = "words"


class CharacterErrorRate(_ErrorRate):
    name = "cer"
    piece = "characters"
