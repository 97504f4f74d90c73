"""The median and other percentiles of scores, as NumPy gives them: interpolated or, with weights, by inverted_cdf."""

import math
import re
from typing import Self

import numpy as np

from tarazu.common.reads import Reads
from tarazu.measures.base import Array
from tarazu.measures.resampled import Cells, Resampled

_OUT_OF_REACH = 8  # standard errors of a rank
_FEWEST_BEYOND = 2.5  # items. With fewer, the quantile is much the same as the most extreme score


class Quantile(Resampled):
    reads = Reads.SCORES

    def __init__(self, share: float) -> None:
        self.share = share
        self.fewest_items = math.ceil(round(_FEWEST_BEYOND / min(share, 1 - share), 3))

    def decoded(self, column: Array) -> Array:
        return column.astype(float, copy=False)

    def values(self, cells: Cells, times: Array, must_exist: bool = False) -> Array:
        order = np.argsort(cells.output)
        scores, amounts = cells.output[order], times.take(order, axis=1)
        so_far = np.cumsum(amounts if cells.weight is None else amounts * cells.weight[order], axis=1)
        total = so_far[:, -1]

        def reaching(amount: Array) -> Array:
            return np.asarray(scores[np.argmax(so_far >= amount[:, None], axis=1)])

        if cells.weight is None:
            below, beyond = np.divmod(self.share * (total - 1), 1)
            low, high = reaching(below + 1), reaching(np.minimum(below + 2, total))
            found = low + beyond * (high - low)
        else:
            found = reaching(self.share * total * (1 - 1e-12))  # a share that is met exactly, but for rounding
        return np.where(total > 0, found, np.nan)

    def condensed(self, output: Array, count: Array) -> Array:
        """Of a score that no resample's quantile comes near, only the side matters."""
        rows, scores = int(count.sum()), np.sort(output.repeat(count))
        reach = _OUT_OF_REACH * (math.sqrt(rows * self.share * (1 - self.share)) + _OUT_OF_REACH)
        low, high = (scores[int(np.clip(self.share * rows + side * reach, 0, rows - 1))] for side in (-1, 1))
        # The next scores out stand for the rest, so that ties at the edge stay apart from them.
        below, above = np.searchsorted(scores, low) - 1, np.searchsorted(scores, high, "right")
        return np.asarray(output.clip(scores[max(below, 0)], scores[min(above, rows - 1)]))


class Median(Quantile):
    name = "median"

    def __init__(self) -> None:
        super().__init__(0.5)


class Percentile(Quantile):
    name = "pNN"

    def __init__(self, percent: str) -> None:
        super().__init__(float(percent) / 100)
        self.name = f"p{percent}"

    @classmethod
    def called(cls, name: str) -> Self | None:
        match = re.fullmatch(r"p([0-9]{1,2}(?:\.[0-9]{1,4})?)", name)
        return cls(match[1]) if match and float(match[1]) else None
