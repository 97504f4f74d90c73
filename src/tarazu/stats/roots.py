"""Root finding over arrays. scipy.optimize takes one root at a time, and a third of a second to import."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tarazu.stats import Floats

_SECANT_STEPS = 12
_MOST_STEPS = 80


def solve_rising(
    function: Callable[[Floats, NDArray[np.intp]], Floats],
    low: Floats,
    high: Floats,
    guess: Floats,
    slope: Floats,
    tolerance: Floats,
) -> Floats:
    """Where each of several rising functions crosses zero: secant steps, and halving when a step leaves the bracket.

    `function(x, which)` evaluates the functions numbered `which`. `slope` is a rough slope near `guess`.
    """
    roots = np.empty_like(guess)
    which = np.arange(len(guess))
    x = np.where((guess > low) & (guess < high), guess, (low + high) / 2)
    y = function(x, which)
    with np.errstate(all="ignore"):
        for step in range(_MOST_STEPS):
            low, high = np.where(y <= 0, x, low), np.where(y >= 0, x, high)
            ahead = x - y / slope
            trusted = (ahead >= low) & (ahead <= high) & (step < _SECANT_STEPS)
            ahead = np.where(trusted, ahead, (low + high) / 2)
            roots[which] = ahead
            going = (high - low > tolerance) & ((np.abs(ahead - x) > tolerance) | (np.abs(y) > 0.01))
            if not going.any():
                break
            if not going.all():
                which = which[going]
                low, high, tolerance, ahead, x, y = (each[going] for each in (low, high, tolerance, ahead, x, y))
            value = function(ahead, which)
            x, y, slope = ahead, value, (value - y) / (ahead - x)
    return roots
