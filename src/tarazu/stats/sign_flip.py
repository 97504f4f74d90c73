"""The test that swaps the two models in each cluster at random, without drawing any swap."""

import numpy as np

from tarazu.stats import Floats
from tarazu.stats.tails import log_t_cdf

_LEAST = 1e-9


def log_tail(total: Floats, squares: Floats, fourths: Floats) -> Floats:
    """The logarithm of the chance that Σ±x is at least `total`, from Σx² and Σx⁴.

    It is read off the symmetric beta curve with that variance and kurtosis (Pitman 1937), which is a t in disguise.
    """
    has_lead = squares > 0
    effective_clusters = np.where(has_lead, squares * squares / fourths, 1)
    df = np.maximum(3 * (effective_clusters - 1), _LEAST)
    z = np.where(has_lead, total / np.sqrt(squares), 0)
    t = z * np.sqrt(df / np.maximum(df + 1 - z * z, _LEAST))
    return log_t_cdf(-np.nan_to_num(t), np.nan_to_num(df, nan=1))
