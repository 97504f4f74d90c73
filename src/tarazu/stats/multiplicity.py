"""Adjusted p-values, in logarithms."""

import numpy as np

from tarazu.stats import Floats


def adjust(log_p: Floats, correction: str) -> Floats:
    """Holm (1979), Benjamini and Hochberg (1995), or none."""
    if correction == "none":
        return log_p
    order = np.argsort(log_p)
    count, place = len(log_p), np.arange(len(log_p))
    if correction == "holm":
        ordered = np.maximum.accumulate(log_p[order] + np.log(count - place))
    else:
        ordered = np.minimum.accumulate((log_p[order] + np.log(count / (place + 1)))[::-1])[::-1]
    adjusted = np.empty_like(log_p)
    adjusted[order] = np.minimum(ordered, 0)
    return adjusted


def next_level(alpha: float, correction: str, tests: int, rejected: int = 0) -> float:
    """The highest level that a further one of the tests could be judged at."""
    return alpha / max(tests - rejected, 1) if correction == "holm" else alpha
