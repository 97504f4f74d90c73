"""Quantiles of scores, each of which may stand for several rows."""

import numpy as np

from tarazu.measures.base import Array


def quantiles(scores: Array, counts: Array | None, shares: Array) -> Array:
    if counts is None:
        return np.asarray(np.sort(scores)[np.ceil(shares * len(scores)).astype(int).clip(1) - 1])
    order = np.argsort(scores)
    so_far = np.cumsum(counts[order])
    return np.asarray(scores[order[np.searchsorted(so_far, shares * so_far[-1])]])
