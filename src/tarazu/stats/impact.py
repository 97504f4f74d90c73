"""Two-sample tests of one group's selections against another's."""

import math

import numpy as np
from scipy import special


def pooled_z(selected: int, n: int, other_selected: int, other_n: int) -> float | None:
    """The pooled two-sample Z; None where everyone or no one is selected."""
    pooled = (selected + other_selected) / (n + other_n)
    variance = pooled * (1 - pooled) * (1 / n + 1 / other_n)
    return (selected / n - other_selected / other_n) / math.sqrt(variance) if variance else None


def log_fisher(selected: int, n: int, other_selected: int, other_n: int) -> float:
    """The logarithm of Fisher's two-sided p: the chance of every table that is no likelier than this one."""
    drawn, total = selected + other_selected, n + other_n
    mean = drawn * n / total
    # Tables further out than this add nothing at double precision.
    reach = 2 * abs(selected - mean) + 12 * math.sqrt(min(mean, n - mean)) + 30
    k = np.arange(max(0, drawn - other_n, int(mean - reach)), min(n, drawn, int(mean + reach)) + 1, dtype=float)
    # Ratios of neighbouring tables stay accurate where factorials of millions would not.
    steps = np.log((n - k[:-1]) * (drawn - k[:-1]) / ((k[:-1] + 1) * (other_n - drawn + k[:-1] + 1)))
    logs = np.concatenate([[0], np.cumsum(steps)])
    as_rare = logs <= logs[selected - int(k[0])] + 1e-7
    return min(0.0, float(special.logsumexp(logs[as_rare]) - special.logsumexp(logs)))
