"""The gap between the highest and the lowest of several groups, and their ratio, for any measure."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from tarazu.analyze.estimates import Number, finite, is_defined
from tarazu.analyze.groups import ByGroup
from tarazu.common.notes import Key, Note, note
from tarazu.results.audit import Apart, Gap
from tarazu.stats import Bools, Floats
from tarazu.stats.gaps import Pairwise, lower_limits, pairwise, ratio_range, simultaneous_tail
from tarazu.stats.two_groups import PairLimits

TINY = 50
_MOST_APART = 2000
_MOST_PAIRS_AT_ONCE = 1 << 20


class GapRequest(NamedTuple):
    """The gap in one series. With `among` above 1, it is one of that many whose worst is taken."""

    series: int
    among: int = 1


class GapLimits(NamedTuple):
    """For some questions: the limits of every pair of included groups, and what those rest on."""

    values: Floats  # [question, group]
    pairwise: Pairwise
    established: Bools  # [question, higher group, lower group]
    single: list[PairLimits]
    simultaneous: list[PairLimits]


def _values(groups: ByGroup, questions: Sequence[GapRequest]) -> Floats:
    values: Floats = groups.marginal.moments.value[groups.included, np.array(questions)[:, :1]]
    return values


def _simultaneous(groups: ByGroup, questions: Sequence[GapRequest], shares: Sequence[float]) -> list[PairLimits]:
    """For all pairs at once, with each question's share of α."""
    defined = (~np.isnan(_values(groups, questions))).sum(axis=1)
    tails = simultaneous_tail(groups.alpha * np.array(shares), defined)
    return groups.ways([question.series for question in questions], tails[:, None])


def gap_limits(
    groups: ByGroup, questions: Sequence[GapRequest], shares: Mapping[str, float]
) -> Iterator[tuple[Sequence[GapRequest], GapLimits]]:
    """As many questions at a time as keep the tables of pairs small. `shares` of α establish a pair in each rate."""
    step = max(1, _MOST_PAIRS_AT_ONCE // len(groups.included) ** 2)
    for start in range(0, len(questions), step):
        some = questions[start : start + step]
        own, strict = [1 / each.among for each in some], [shares[groups.names[each.series]] for each in some]
        single, simultaneous = groups.ways([each.series for each in some]), _simultaneous(groups, some, own)
        limits = pairwise(single, simultaneous)
        established = limits.simultaneous_low > 0
        if own != strict and established.any():
            established &= lower_limits(_simultaneous(groups, some, strict)) > 0
        yield some, GapLimits(_values(groups, some), limits, established, single, simultaneous)


def gaps_and_ratios(
    groups: ByGroup, asked: Sequence[Sequence[int]], shares: Mapping[str, float]
) -> list[tuple[Gap, Gap]]:
    """For each list of series, the worst gap and ratio among them."""
    questions = [GapRequest(series, len(some)) for some in asked for series in some]
    defined = (~np.isnan(groups.marginal.moments.value[groups.included])).sum(axis=0)
    answerable = [question for question in questions if defined[question.series] > 1]
    found: dict[GapRequest, tuple[Gap, Gap]] = {}
    for some, bounds in gap_limits(groups, answerable, shares) if answerable else ():
        found |= zip(some, _answers(groups, some, bounds), strict=True)
    return [_worst(groups, some, [found.get(GapRequest(series, len(some))) for series in some]) for some in asked]


def _answers(groups: ByGroup, questions: Sequence[GapRequest], bounds: GapLimits) -> Iterator[tuple[Gap, Gap]]:
    low, high = bounds.pairwise.gap()
    high = np.minimum(high, groups.marginal.inference.widest_difference)
    least_ratio, most_ratio = ratio_range(bounds.single, bounds.simultaneous)
    keys = [groups.keys[group] for group in groups.included.tolist()]
    for place, (series, _) in enumerate(questions):
        values = bounds.values[place]
        top, bottom = int(np.nanargmax(values)), len(values) - 1 - int(np.nanargmin(values[::-1]))
        highest, lowest = (groups.values[groups.included[each]][series] for each in (top, bottom))
        sizes = np.where(np.isnan(values), np.nan, groups.marginal.design.size[groups.included, series])
        tiny = _widening(bounds.pairwise, place, sizes)
        common: dict[str, Any] = {"rate": groups.names[series], "highest": keys[top], "lowest": keys[bottom]}
        count, apart = _apart(bounds.pairwise.simultaneous_low[place], bounds.established[place], keys)
        common |= {"widened_by": tuple(keys[each] for each in tiny), "established": count > 0}
        gap = _gap(highest - lowest, low[place], high[place], apart_count=count, apart=apart, **common)
        if lowest < 0 or not highest:
            reason = note("negative_values") if lowest < 0 else note("all_rates_zero", rate=groups.names[series])
            yield gap, _undefined(reason)
        else:
            yield gap, _gap(lowest / highest, least_ratio[place], most_ratio[place], **common)


def _gap(value: Number, low: float, high: float, **details: Any) -> Gap:
    exact = value if type(value) is Fraction else None
    return Gap(float(value), exact, finite(float(low)), finite(float(high)), **details)


def _undefined(reason: Note, among_defined: Gap | None = None) -> Gap:
    established = among_defined is not None and among_defined.established
    return Gap(None, None, None, None, reason, among_defined=among_defined, established=established)


def _apart(low: Floats, established: Bools, keys: Sequence[Key]) -> tuple[int, tuple[Apart, ...]]:
    higher, lower = np.nonzero(established)
    at_least = low[higher, lower]
    widest = np.argsort(-at_least, kind="stable")[:_MOST_APART].tolist()
    return len(at_least), tuple(Apart(keys[higher[pair]], keys[lower[pair]], float(at_least[pair])) for pair in widest)


def _widening(limits: Pairwise, question: int, sizes: Floats) -> list[int]:
    """The groups that are tiny beside the rest, if the interval would be a third narrower without them."""
    is_tiny = sizes < min(TINY, np.nanmax(sizes) / 5)
    if not is_tiny.any():
        return []
    rest = np.flatnonzero(~is_tiny & ~np.isnan(sizes))
    if len(rest) > 1:
        widths = [np.ptp(limits.among(question, each).gap()) for each in (rest, np.arange(len(sizes)))]
        if widths[0] > 2 / 3 * widths[1]:
            return []
    return np.flatnonzero(is_tiny).tolist()


def _worst(groups: ByGroup, asked: Sequence[int], parts: list[tuple[Gap, Gap] | None]) -> tuple[Gap, Gap]:
    """A gap is undefined if any included group lacks any of its series."""
    gap = ratio = _undefined(note("too_few_groups"))
    if answered := [part for part in parts if part is not None and None not in parts]:
        gap, ratio = _worse([gap for gap, _ in answered], max), _worse([ratio for _, ratio in answered], min)
    for series in asked:
        if lacking := [group for group in groups.included.tolist() if not is_defined(groups.values[group][series])]:
            reason = groups.reason(lacking[0], series)
            if reason.code not in ("no_reference", "no_decisions", "no_common_strata"):
                keys = tuple(groups.keys[group] for group in lacking)
                reason = note("rate_undefined", rate=groups.names[series], groups=keys, cause=reason.code)
            return _undefined(reason, gap), _undefined(reason, ratio)
    return gap, ratio


def _worse(parts: list[Gap], pick: Callable[..., Any]) -> Gap:
    if len(parts) == 1 or any(part.undefined for part in parts):
        return next((part for part in parts if part.undefined), parts[0])
    worst: Gap = pick(parts, key=lambda part: part.value if part.exact is None else part.exact)
    low, high = pick(part.low for part in parts), pick(part.high for part in parts)
    return replace(worst, low=low, high=high, established=any(part.established for part in parts))
