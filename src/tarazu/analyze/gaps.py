"""Gaps and ratios among the groups of a table."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tarazu.analyze.rates import Rates
from tarazu.common.notes import Note, note
from tarazu.counts import RATES
from tarazu.results.audit import GAP_RATES, Apart, ByGap, Gap
from tarazu.stats.gaps import Disparity, disparity, simultaneous_tail, width_among

Groups = NDArray[np.intp]
_MOST_APART = 20
_TINY = 50


def gaps_and_ratios(rates: Rates, model: int, included: Groups, alpha: float) -> tuple[ByGap[Gap], ByGap[Gap]]:
    gaps, ratios = zip(
        *(gap_and_ratio(rates, model, included, names, alpha) for names in GAP_RATES.values()), strict=True
    )
    return ByGap(*gaps), ByGap(*ratios)


def gap_and_ratio(rates: Rates, model: int, included: Groups, names: tuple[str, ...], alpha: float) -> tuple[Gap, Gap]:
    """Over two rates, the worse of the two."""
    measures = [model * len(RATES) + RATES.index(name) for name in names]
    defined = [included[~np.isnan(rates.value[included, measure])] for measure in measures]
    too_few = _undefined(note("too_few_groups"))
    gap = ratio = too_few
    if all(len(groups) > 1 for groups in defined):
        parts = [_of_rate(rates, *each, alpha, len(names)) for each in zip(measures, defined, strict=True)]
        gap, ratio = _worse([gap for gap, _ in parts], max), _worse([ratio for _, ratio in parts], min)
    for name, measure, groups in zip(names, measures, defined, strict=True):
        if len(groups) < len(included):
            lacking = np.setdiff1d(included, groups)
            reason = rates.reason(int(lacking[0]), measure)
            if reason.code != "no_reference":
                keys = tuple(rates.counts.keys[group] for group in lacking)
                reason = note("rate_undefined", rate=name, groups=keys, cause=reason.code)
            return _undefined(reason, gap), _undefined(reason, ratio)
    return gap, ratio


def _undefined(reason: Note, among_defined: Gap | None = None) -> Gap:
    return Gap(None, None, None, None, reason, among_defined=among_defined)


def _of_rate(rates: Rates, measure: int, groups: Groups, alpha: float, families: int) -> tuple[Gap, Gap]:
    at, keys = (groups, measure), [rates.counts.keys[group] for group in groups.tolist()]
    single = rates.limits(at, alpha / 2)
    simultaneous = rates.limits(at, simultaneous_tail(alpha, len(groups)) / families)
    found = disparity(single, simultaneous, rates.correlation(measure, groups[:, None], groups))
    order = np.argsort(-single.value, kind="stable")
    top, bottom = (rates.number(int(groups[place]), measure) for place in (order[0], order[-1]))
    higher, lower = np.nonzero(found.sure > 0)
    at_least = found.sure[higher, lower]
    widest = np.argsort(-at_least, kind="stable")[:_MOST_APART].tolist()
    rate, ends = RATES[measure % len(RATES)], (keys[order[0]], keys[order[-1]])
    tiny = tuple(keys[place] for place in _widening(found, rates.design.size[at]))
    apart = tuple(Apart(keys[higher[pair]], keys[lower[pair]], float(at_least[pair])) for pair in widest)
    gap = Gap(
        float(top - bottom), _exact(top - bottom), *found.gap, None, rate, *ends, None, tiny, len(at_least), apart
    )
    if not top:
        return gap, _undefined(note("all_rates_zero", rate=rate))
    return gap, Gap(float(bottom / top), _exact(bottom / top), *found.ratio, None, rate, *ends, None, tiny)


def _exact(number: float | Fraction) -> Fraction | None:
    return number if isinstance(number, Fraction) else None


def _widening(found: Disparity, sizes: NDArray[np.float64]) -> list[int]:
    """The groups that are tiny beside the rest, if the interval would be a third narrower without them."""
    tiny = sizes < min(_TINY, sizes.max() / 5)
    rest = np.flatnonzero(~tiny)
    if not tiny.any() or (len(rest) > 1 and width_among(found, rest) > 2 / 3 * (found.gap[1] - found.gap[0])):
        return []
    return np.flatnonzero(tiny).tolist()


def _worse(parts: list[Gap], pick: Callable[..., Any]) -> Gap:
    if len(parts) == 1 or any(part.undefined for part in parts):
        return next((part for part in parts if part.undefined), parts[0])
    worst: Gap = pick(parts, key=lambda part: part.value if part.exact is None else part.exact)
    return replace(worst, low=pick(part.low for part in parts), high=pick(part.high for part in parts))
