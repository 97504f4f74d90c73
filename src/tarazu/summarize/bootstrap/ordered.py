"""What an interval from order statistics needs."""

import numpy as np

from tarazu.items.clean import CLUSTER, WEIGHT
from tarazu.measures.base import Array
from tarazu.summarize.bootstrap.units import Rows
from tarazu.summarize.summary import OrderedScores


def ordered_scores(rows: Rows, output: str, share: float) -> OrderedScores:
    scores, total = rows.cells(output).output, rows.amounts.sum()
    order = np.lexsort((rows.amounts, scores)) if WEIGHT in rows.columns else np.argsort(scores)
    so_far = np.cumsum(rows.amounts[order]) / total
    quantile = scores[order[min(int(np.searchsorted(so_far, share)), len(order) - 1)]]
    effect = max(_design_effect(rows, scores < quantile), _design_effect(rows, scores <= quantile))
    return OrderedScores(scores[order], so_far, share, effect)


def _design_effect(rows: Rows, is_below: Array) -> float:
    """On the share of the items that lie below, beyond that of uneven weights. It is no less than 1."""
    shares = rows.amounts / rows.amounts.sum()
    below = shares @ is_below
    if not (WEIGHT in rows.columns or CLUSTER in rows.columns) or is_below.all() or not is_below.any():
        return 1.0
    influence = shares * (is_below - below)
    variance = (influence**2 / rows.count).sum()
    if CLUSTER in rows.columns:
        residuals, sizes = (np.bincount(rows.columns[CLUSTER], each) for each in (influence, shares))
        variance = max(variance, np.square(residuals / np.maximum(1 - sizes, 1e-6)).sum())
    return max(float(variance / (below * (1 - below) * (shares**2 / rows.count).sum())), 1.0)
