"""Two shares of the same items, by the items on which only one model scores."""

from fractions import Fraction
from functools import lru_cache

import numpy as np

from tarazu.analyze.spread import sampling_of
from tarazu.stats import Bools, Floats, mcnemar
from tarazu.stats.design import Design, paired_design
from tarazu.stats.power import detectable_difference
from tarazu.stats.rates import Limits
from tarazu.stats.tails import shift_level
from tarazu.summarize.summary import Moments

_MANY = 100
_exact_tail = lru_cache(maxsize=4096)(mcnemar.exact_tail)


class Discordant:
    """B alone scores 1 on `up` of the rows, and A alone on `down`. A clustered or weighted row is worth less."""

    def __init__(self, moments: Moments, method: str) -> None:
        assert moments.disagreement is not None
        self.method, self._is_defined = method, ~np.isnan(moments.value)
        lead, self.disagreement = (
            np.where(self._is_defined, each, 0) for each in (moments.value, moments.disagreement)
        )
        size, df = paired_design(lead, self.disagreement, sampling_of(moments))
        self.design = Design(np.where(self._is_defined, size, 1), np.where(self._is_defined, df, np.inf))
        up, down = (np.maximum(self.disagreement + sign * lead, 0) / 2 * self.design.size for sign in (1, -1))
        self.are_counts = (size == moments.rows) & np.isinf(df) & is_whole(up) & is_whole(down)
        self.up, self.down = (np.where(self.are_counts | (each < 1e-9), np.round(each), each) for each in (up, down))

    def log_tail(self, upward: Bools) -> Floats:
        for_it, against = np.where(upward, self.up, self.down), np.where(upward, self.down, self.up)
        return mcnemar.log_tail(for_it, against, self.design.df, self.method)

    def exact_tail(self, at: int, upward: bool) -> Fraction | None:
        up, down = int(self.up[at]), int(self.down[at])
        if not self.are_counts[at] or self.method == "score" or up + down > mcnemar.LARGEST_EXACT:
            return None
        return _exact_tail(*((up, down) if upward else (down, up)), self.method == "mid-p")

    def limits(self, tail: float) -> Limits:
        tables, back = np.array([self.up, self.down, *self.design]), np.arange(len(self.up))
        if len(back) > _MANY:  # many pairs of models have the same table
            tables, back = np.unique(tables, axis=1, return_inverse=True)
        up, down, size, df = tables
        limits = mcnemar.paired_limits(up, down, size, tail, df, self.method).at(back)
        return Limits(*(np.where(self._is_defined, each, np.nan) for each in limits))

    def detectable(self, tail: float, two_sided: bool, power: float) -> float | None:
        disagreement = min(1.0, float(self.disagreement[0]))
        shifted, shrink = shift_level(tail, self.design.df)
        items = int((self.design.size / shrink)[0])
        if not items * disagreement:
            return None
        return detectable_difference(items, disagreement, float(shifted[0]), two_sided, power)


def is_whole(counts: Floats) -> Bools:
    return np.abs(counts - np.round(counts)) < 1e-9 + 1e-14 * counts
