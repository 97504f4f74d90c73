"""lm-evaluation-harness's measures of a language model. An item's score is its log-likelihood."""

import math

import numpy as np

from tarazu.common.reads import Reads
from tarazu.measures.base import NOT_NEGATIVE, Array, Item, Sums, Terms, ratio
from tarazu.measures.means import SCORE, Mean


class _OfLikelihood(Mean):
    reads = Reads.SCORES
    lower_is_better = True
    range = NOT_NEGATIVE
    is_offered = False
    why_undefined = "empty_references"


class Perplexity(_OfLikelihood):
    name = "perplexity"

    def terms(self, item: Item) -> Terms:
        return {SCORE: item.output}

    def value(self, sums: Sums) -> Array:
        perplexity: Array = np.exp(-super().value(sums))
        return perplexity


class _PerPiece(_OfLikelihood):
    def terms(self, item: Item) -> Terms:
        return {SCORE: item.output, "size": item.size}

    def value(self, sums: Sums) -> Array:
        perplexity: Array = np.exp(-ratio(sums[SCORE], sums["size"]))
        return perplexity


class WordPerplexity(_PerPiece):
    name = "word-perplexity"


class BytePerplexity(_PerPiece):
    name = "byte-perplexity"


class BitsPerByte(_PerPiece):
    name = "bits-per-byte"

    def value(self, sums: Sums) -> Array:
        return -ratio(sums[SCORE], sums["size"]) / math.log(2)
