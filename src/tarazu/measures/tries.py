"""The chance that any, or all, of K runs of an item pass, without bias (Chen et al. 2021; Yao et al. 2024)."""

import re
from typing import Self

import numpy as np

from tarazu.common.reads import Reads
from tarazu.measures.base import Column, Item, Terms
from tarazu.measures.means import SCORE, Mean


class OfTries(Mean):
    reads = Reads.RUNS
    unit = "share"
    scores = (0, 1)

    def __init__(self, tries: int) -> None:
        self.tries = tries
        self.name = self.name.replace("K", str(tries))

    @classmethod
    def called(cls, name: str) -> Self | None:
        match = re.fullmatch(re.escape(cls.name).replace("K", r"([1-9]\d{0,3})"), name)
        return cls(int(match[1])) if match else None

    def all_among(self, some: Column, runs: Column) -> Column:
        """C(some, K) ÷ C(runs, K): the chance that K runs, drawn without replacement, are all among `some`."""
        factors = [np.maximum(some - drawn, 0) / (runs - drawn) for drawn in range(self.tries)]
        while len(factors) > 1:  # in halves, since Spark cannot take a deep expression
            odd_one = factors[len(factors) // 2 * 2 :]
            factors = [first * second for first, second in zip(factors[::2], factors[1::2], strict=False)] + odd_one
        return factors[0]


class PassesOnce(OfTries):
    name = "pass@K"

    def terms(self, item: Item) -> Terms:
        return {SCORE: 1 - self.all_among(item.runs - item.output, item.runs)}


class PassesAlways(OfTries):
    name = "pass^K"

    def terms(self, item: Item) -> Terms:
        return {SCORE: self.all_among(item.output, item.runs)}
