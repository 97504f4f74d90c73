"""An audit's main rates and gaps at each of many thresholds. The intervals are pointwise."""

from collections.abc import Mapping, Sequence

import numpy as np

from tarazu.analyze.estimates import Number, estimate, is_defined
from tarazu.analyze.gaps import GapRequest, gap_limits
from tarazu.analyze.groups import ByGroup, tested
from tarazu.common.notes import note
from tarazu.results.audit import SweepGaps, SweepGroup, SweepRates, Tested, Threshold
from tarazu.results.base import Estimate

SWEPT_RATES = ("selection_rate", "tpr", "fpr")
_PARITY, _TPR, _FPR = range(len(SWEPT_RATES))


def thresholds(
    cuts: Sequence[float], rates: ByGroup, accuracies: Sequence[Estimate], shares: Mapping[str, float]
) -> list[Threshold]:
    """The series of `rates` are the SWEPT_RATES at each cut in turn. `shares` of α establish a gap at one cut."""
    firsts = range(0, len(rates.names), len(SWEPT_RATES))
    alone = _gaps(rates, [GapRequest(series) for series in range(len(rates.names))], shares)
    odds = [GapRequest(first + rate, among=2) for first in firsts for rate in (_TPR, _FPR)]
    for_odds = _gaps(rates, odds, shares)
    return [
        Threshold(
            cut,
            accuracy,
            tuple(
                SweepGroup(key, SweepRates(*row[first : first + len(SWEPT_RATES)]))
                for key, row in zip(rates.keys, rates.estimates, strict=True)
            ),
            SweepGaps(
                demographic_parity=alone[first + _PARITY],
                equalized_odds=_worse(for_odds[first + _TPR], for_odds[first + _FPR]),
                equal_opportunity=alone[first + _TPR],
                predictive_equality=alone[first + _FPR],
            ),
        )
        for cut, first, accuracy in zip(cuts, firsts, accuracies, strict=True)
    ]


def _gaps(rates: ByGroup, questions: Sequence[GapRequest], shares: Mapping[str, float]) -> dict[int, Tested]:
    included = rates.included.tolist()
    if len(included) < 2:
        return {series: Tested(None, None, None, None, note("too_few_groups")) for series, _ in questions}
    found = {}
    for some, bounds in gap_limits(rates, questions, shares):
        low, high = bounds.pairwise.gap()
        tops, bottoms = bounds.values.argmax(axis=1), bounds.values.argmin(axis=1)  # or where one is NaN
        for place, (series, _) in enumerate(some):
            top, bottom = included[tops[place]], included[bottoms[place]]
            gap: Number = rates.values[top][series] - rates.values[bottom][series]
            limits = float(low[place]), float(np.minimum(high[place], 1))
            size = estimate(gap, *limits) if is_defined(gap) else rates.estimates[top][series]
            found[series] = tested(size, bool(bounds.established[place].any()))
    return found


def _worse(first: Tested, second: Tested) -> Tested:
    established = first.established or second.established
    if first.value is None or second.value is None:
        return tested(first if first.value is None else second, established)
    larger = first if first.value >= second.value else second
    low, high = max(first.low or 0, second.low or 0), max(first.high or 0, second.high or 0)
    return Tested(larger.value, larger.exact, low, high, established=established)
