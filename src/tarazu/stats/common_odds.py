"""One odds ratio for a group against a baseline, over several strata."""

from typing import NamedTuple

import numpy as np
from scipy import special

from tarazu.stats import Floats
from tarazu.stats.tails import deviate


class Tables(NamedTuple):
    """Counts in each stratum that has both the group and the baseline."""

    selected: Floats
    rejected: Floats
    baseline_selected: Floats
    baseline_rejected: Floats


def mantel_haenszel(tables: Tables, tail: float, design_effect: float = 1, df: float = np.inf) -> tuple[float, ...]:
    """Mantel and Haenszel's (1959) ratio, with limits from the variance of Robins, Breslow and Greenland (1986)."""
    rows = np.sum(tables, axis=0)
    for_group = tables.selected * tables.baseline_rejected / rows
    against = tables.rejected * tables.baseline_selected / rows
    concordant = (tables.selected + tables.baseline_rejected) / rows
    share_for, share_against = for_group / for_group.sum(), against / against.sum()
    per_stratum = (share_for + share_against) * (concordant / for_group.sum() + (1 - concordant) / against.sum())
    factor = np.exp(deviate(tail, df) * np.sqrt(design_effect * per_stratum.sum() / 2))
    ratio = for_group.sum() / against.sum()
    return float(ratio), float(ratio / factor), float(ratio * factor)


def strata_disagree(tables: Tables, alpha: float, design_effect: float = 1) -> bool:
    """Whether the strata's ratios lie on both sides of 1, and differ by Woolf's (1955) test."""
    padded = Tables(*(each + 0.5 for each in tables))
    logs = np.log(padded.selected * padded.baseline_rejected / (padded.rejected * padded.baseline_selected))
    if not (logs > 0).any() or not (logs < 0).any():
        return False
    weights = 1 / (design_effect * np.sum(1 / np.array(padded), axis=0))
    statistic = weights @ (logs - np.average(logs, weights=weights)) ** 2
    return bool(special.chdtrc(len(logs) - 1, statistic) < alpha)
