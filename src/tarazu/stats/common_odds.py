"""One odds ratio for a group against a baseline, over several strata."""

from typing import NamedTuple

import numpy as np

from tarazu.stats import Floats
from tarazu.stats.tails import deviate


class Tables(NamedTuple):
    """Counts in each stratum that has both the group and the baseline."""

    selected: Floats
    rejected: Floats
    baseline_selected: Floats
    baseline_rejected: Floats


def mantel_haenszel(tables: Tables, tail: float, design_effect: float, df: float) -> tuple[float, ...]:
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
