"""Gaps that are pooled over strata a pair of groups at a time, so that a rare group costs no other."""

from collections.abc import Mapping, Sequence

import numpy as np

from tarazu.analyze.allocation import SECOND_LOOK
from tarazu.analyze.marginal import Marginal
from tarazu.common.notes import Key, note
from tarazu.results.audit import CalibrationGap, PairGap
from tarazu.stats.design import inflation
from tarazu.stats.gaps import simultaneous_tail
from tarazu.stats.stratified import PooledPairs, StratifiedRates

_MOST_TRIED = 100  # pairs


def with_design(cells: StratifiedRates, residuals: Marginal) -> StratifiedRates:
    """With what weights and clusters cost. `residuals` has each group's mean of the outcome less its stratum's rate."""
    moments, size = residuals.moments, cells.size.sum(axis=1)
    if_plain = ((cells.size * cells.mean_square).sum(axis=1) / size - moments.value**2) / size
    effect = inflation(moments.variance, if_plain) * moments.kish / residuals.design.size
    df = np.where(moments.units == moments.rows, np.inf, residuals.design.df)
    return cells._replace(design_effect=np.nan_to_num(effect, nan=1), df=df)


def firmest_pair(
    pairs: PooledPairs, keys: Sequence[Key], alpha: float, share: float, scores: tuple[float, ...] = ()
) -> PairGap | None:
    """The pair that keeps most of its difference, among those that are established with this share of α."""
    tail, pairs = float(simultaneous_tail(alpha, len(keys))), pairs.clearest(_MOST_TRIED)
    pairs = pairs.only(pairs.low(share * tail) > 0)
    if not len(pairs.difference):
        return None
    low, high = pairs.low(tail), pairs.high(tail)
    at = int(np.argmax(low / pairs.difference))
    higher, lower = (keys[group] for group in pairs.groups[:, at])
    figures = float(pairs.difference[at]), None, float(low[at]), min(float(high[at]), 1), None
    return PairGap(*figures, True, "base_rate", higher, lower, tuple(pairs.rate[:, at].tolist()), scores=scores)


def calibration_gap(
    cells: StratifiedRates, keys: Sequence[Key], ranges: Mapping[tuple[float, ...], slice], alpha: float, share: float
) -> CalibrationGap:
    """The strata are levels of the score. Differences in opposite directions cancel, so `ranges` get a second look."""
    pairs = cells.pooled_pairs()
    if not len(pairs.difference):
        return CalibrationGap(None, None, None, None, note("no_shared_score" if len(keys) > 1 else "too_few_groups"))
    in_ranges = (
        firmest_pair(cells.within(levels).pooled_pairs(), keys, alpha / len(ranges), SECOND_LOOK * share, scores)
        for scores, levels in ranges.items()
    )
    widest, firmest = int(np.argmax(pairs.difference)), firmest_pair(pairs, keys, alpha, share)
    low = pairs.low(float(simultaneous_tail(alpha, len(keys)))).max(initial=0)
    highest, lowest = (keys[group] for group in pairs.groups[:, widest])
    return CalibrationGap(
        value=float(pairs.difference[widest]),
        exact=None,
        low=float(low),
        high=min(float(pairs.high(alpha / 2).max()), 1),
        established=firmest is not None,
        highest=highest,
        lowest=lowest,
        firmest=firmest,
        in_range=max(filter(None, in_ranges), key=lambda pair: pair.low or 0, default=None),
    )
