"""Two-sample tests of one group's selections against another's."""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

_AS_LIKELY = 1e-7  # in logarithms, as in R
_STIRLING_FROM = 1000
_MOST_TERMS = 1 << 16  # at a time


def pooled_z(selected: int, n: int, other_selected: int, other_n: int) -> float | None:
    """The pooled two-sample Z; None where everyone or no one is selected."""
    pooled = (selected + other_selected) / (n + other_n)
    variance = pooled * (1 - pooled) * (1 / n + 1 / other_n)
    return (selected / n - other_selected / other_n) / math.sqrt(variance) if variance else None


def log_fisher(selected: int, n: int, other_selected: int, other_n: int) -> float:
    """The logarithm of Fisher's two-sided p: the chance of every table that is no likelier than this one."""
    drawn = selected + other_selected
    one, other = _Hypergeometric(n, other_n, drawn), _Hypergeometric(other_n, n, drawn)
    observed = one.log_chance(selected) + _AS_LIKELY
    if one.log_chance(one.mode) <= observed:
        return 0.0
    return min(0.0, float(np.logaddexp(one.log_upper_tail(observed), other.log_upper_tail(observed))))


class _Hypergeometric(NamedTuple):
    """Of how many are selected in the first group, given the table's margins."""

    n: int
    other_n: int
    drawn: int

    @property
    def mode(self) -> int:
        return (self.drawn + 1) * (self.n + 1) // (self.n + self.other_n + 2)

    def log_chance(self, k: int) -> float:
        """By Loader's (2000) expansion, which stays accurate where factorials of billions would not."""
        n, other_n, drawn = self
        total = n + other_n
        rows, columns = (n, other_n), (drawn, total - drawn)
        cells = (k, n - k, drawn - k, other_n - drawn + k)
        expected = (row * column for row in rows for column in columns)  # times the total, so as to stay whole
        deviance = sum(x * math.log1p((x * total - e) / e) for x, e in zip(cells, expected, strict=True) if x)
        return sum(map(_stirling_rest, (*rows, *columns))) - sum(map(_stirling_rest, (*cells, total))) - deviance

    def log_upper_tail(self, most: float) -> float:
        """Of the counts above the mode whose own log chance is at most `most`."""
        n, other_n, drawn = self
        counts = range(self.mode + 1, min(n, drawn) + 1)
        counts = counts[bisect_left(counts, True, key=lambda k: self.log_chance(k) <= most) :]
        if not counts:
            return -math.inf
        step = min(_MOST_TERMS, 64 + 4 * math.isqrt(counts[0]))
        total = term = 1.0  # in units of the first count's chance
        for start in counts[::step]:
            k = np.arange(start, min(start + step, counts.stop), dtype=float)
            terms = term * np.cumprod((n - k) * (drawn - k) / ((k + 1) * (other_n - drawn + k + 1)))
            total, term = total + terms.sum(), terms[-1]
            if term < 1e-20:
                break
        return self.log_chance(counts[0]) + math.log(total)


def _stirling_rest(x: int) -> float:
    """log x! − (x log x − x)"""
    if x >= _STIRLING_FROM:
        return math.log(2 * math.pi * x) / 2 + 1 / (12 * x) - 1 / (360 * x**3)
    return math.lgamma(x + 1) - x * math.log(x) + x if x else 0.0
