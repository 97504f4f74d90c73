"""Exact power of the exact McNemar test: its chance of rejecting, summed over the number of disagreements."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import special

from tarazu.stats import Floats
from tarazu.stats.roots import solve_rising

_HALF_WIDTH = 7.0  # standard deviations of the number of disagreements
_MOST_TERMS = 4001


def _disagreements(n: int, rate: float) -> tuple[Floats, Floats]:
    """The likely numbers of disagreements among n items, and their chances."""
    half_width = _HALF_WIDTH * math.sqrt(n * rate * (1 - rate)) + (12 if rate < 1 else 0)
    first, last = max(0, math.floor(n * rate - half_width)), min(n, math.ceil(n * rate + half_width))
    # For very large n, an odd stride samples the sawtooth evenly.
    stride = (last - first) // _MOST_TERMS | 1
    m = np.arange(first + -first % stride, last + 1, stride, dtype=float)
    logs = special.xlogy(m, rate) + special.xlog1py(n - m, -rate) - special.gammaln(m + 1) - special.gammaln(n - m + 1)
    chances = np.exp(logs - logs.max())
    return m, chances / chances.sum()


def _critical(m: Floats, tail: float) -> Floats:
    """The fewest wins out of m that reject; m + 1 where none do."""

    def rejected(wins: Floats) -> NDArray[np.bool_]:
        return (wins > m) | ((wins > 0) & (special.betainc(wins, m - wins + 1, 0.5) < tail * (1 - 1e-12)))

    wins: Floats = np.minimum(np.ceil((m + 1 - special.ndtri(tail) * np.sqrt(m)) / 2), m + 1)
    while not (enough := rejected(wins)).all():
        wins = wins + ~enough
    while (spare := rejected(wins - 1)).any():
        wins = wins - spare
    return wins


def _rejection(m: Floats, critical: Floats, share: float, two_sided: bool) -> Floats:
    """The chance of rejecting given m disagreements, of which the better model wins `share`."""
    chance = sum(special.betainc(critical, m - critical + 1, side) for side in (share, 1 - share)[: 1 + two_sided])
    return np.where(critical > m, 0.0, chance)


def exact_power(n: int, difference: float, disagreement: float, tail: float, two_sided: bool) -> float:
    m, chances = _disagreements(n, disagreement)
    share = (1 + difference / disagreement) / 2
    return min(1.0, float(chances @ _rejection(m, _critical(m, tail), share, two_sided)))


def approximate_size(difference: float, disagreement: float, tail: float, power: float) -> float:
    """Connor's (1987) normal approximation, with a continuity correction."""
    z = -special.ndtri(tail) * math.sqrt(disagreement) + special.ndtri(power) * math.sqrt(disagreement - difference**2)
    return float((max(z, 0) + math.sqrt(z * z + 4 * difference)) / (2 * difference)) ** 2


def first_reaching(reaches: Callable[[int], bool], guess: int, least: int = 1) -> int:
    """The smallest n from `least` up for which a condition holds that stays true as n grows."""
    low = high = max(guess, least)
    step = max(1, guess // 10_000)
    while not reaches(high):
        low, high, step = high, high + step, step * 4
    while low == high and high > least:
        low, step = max(least, high - step), step * 4
        high = low if reaches(low) else high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if reaches(middle) else (middle, high)
    return high


def sample_size(difference: float, disagreement: float, tail: float, two_sided: bool, power: float) -> int:
    """The smallest n whose exact power reaches `power`."""
    share = (1 + difference / disagreement) / 2
    known: dict[float, float] = {}

    def reaches(n: int) -> bool:
        m, chances = _disagreements(n, disagreement)
        counts = m.tolist()
        new = np.array([count for count in counts if count not in known])
        if len(new):
            known.update(zip(new.tolist(), _rejection(new, _critical(new, tail), share, two_sided), strict=True))
        return bool(chances @ np.array([known[count] for count in counts]) >= power)

    n = first_reaching(reaches, math.ceil(approximate_size(difference, disagreement, tail, power)))
    # Power is a sawtooth in n, smoothed by the spread in the number of disagreements: an earlier tooth may reach it.
    m = n * disagreement
    step = max(1, int(math.sqrt(m * (1 - disagreement)) / (4 * disagreement)))
    earlier = range(max(1, n - int((4 * math.sqrt(m) + 10) / disagreement)), n, step)
    tooth = next(filter(reaches, earlier), None)
    return n if tooth is None else first_reaching(reaches, tooth, least=max(1, tooth - step))


def detectable_difference(n: int, disagreement: float, tail: float, two_sided: bool, power: float) -> float | None:
    """The smallest difference that n items detect with `power`; None if even the largest possible falls short."""
    m, chances = _disagreements(n, disagreement)
    critical = _critical(m, tail)

    def excess(difference: Floats, _: object = None) -> Floats:
        reached = chances @ _rejection(m, critical, (1 + difference[0] / disagreement) / 2, two_sided)
        return np.array([special.ndtri(np.clip(reached, 1e-300, 1 - 1e-16)) - special.ndtri(power)])

    largest, spread = np.array([disagreement]), np.array([math.sqrt(disagreement / n)])
    if excess(largest)[0] < 0:
        return None
    guess = (special.ndtri(power) - special.ndtri(tail)) * spread
    return float(solve_rising(excess, np.zeros(1), largest, guess, 1 / spread, spread * 1e-7)[0])
