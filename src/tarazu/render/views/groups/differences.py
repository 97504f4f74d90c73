"""The differences between groups that an audit has established, and how each is said."""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import NamedTuple

from tarazu.render.views.groups.terms import SCORE, Terms, as_measured, gap_of, value_of
from tarazu.render.views.shared.tables import widest
from tarazu.results import Estimate
from tarazu.results.audit import GAP_RATES, ByGap, Gap, Group, GroupRates, GroupTable
from tarazu.wording.text import Text

AnyGroup = Group | GroupRates
_SCALES = (100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000)
OWN_GAPS = {SCORE: SCORE} | {rates[0]: name for name, rates in GAP_RATES.items() if len(rates) == 1}
"""For each rate, the gap in it alone."""


class Difference(NamedTuple):
    """One pair of groups. The estimate and the limit are both that pair's."""

    terms: Terms
    by: tuple[str, ...]
    rate: str
    higher: AnyGroup
    lower: AnyGroup
    at_least: float

    @property
    def size(self) -> float:
        return (value_of(self.higher, self.rate).value or 0) - (value_of(self.lower, self.rate).value or 0)

    @property
    def firmness(self) -> float:
        """The share of the difference that its limit keeps, which grows with its distance from 0 in standard errors."""
        return self.at_least / self.size if self.size else 0


def established(terms: Terms, table: GroupTable) -> list[Difference]:
    return list(among(terms, table.by, table.groups, table.gaps))


def among(terms: Terms, by: tuple[str, ...], groups: Sequence[AnyGroup], gaps: ByGap[Gap]) -> Iterator[Difference]:
    named = {group.key: group for group in groups}
    for rate, name in OWN_GAPS.items():
        if name in terms.gaps and _is_established(gaps, rate):
            for pair in as_measured(gap_of(gaps, name)).apart:
                yield Difference(terms, by, rate, named[pair.higher], named[pair.lower], pair.at_least)


def is_established(gap: Gap) -> bool:
    return gap.established or as_measured(gap).established


def _is_established(gaps: ByGap[Gap], rate: str) -> bool:
    """An established gap in equalized odds is owed to the surer of its two rates."""
    surer = max(GAP_RATES["equalized_odds"], key=lambda each: as_measured(gap_of(gaps, OWN_GAPS[each])).low or 0)
    return is_established(gap_of(gaps, OWN_GAPS[rate])) or (rate == surer and is_established(gaps.equalized_odds))


def firmest(differences: Sequence[Difference]) -> Difference:
    """One that needs no intersection, and is in a rate that the audit is mainly about, comes first."""
    return max(
        differences,
        key=lambda each: (each.rate in each.terms.main_rates, -len(each.by), each.rate == SCORE, each.firmness),
    )


def stand_apart(one: Estimate, other: Estimate, comparisons: int, alpha: float) -> bool:
    """For figures that the audit does not test, such as base rates: whether they differ enough to remark on.

    Their intervals are combined as in MOVER, and stretched as a normal one would be by Bonferroni's correction.
    """
    lower, higher = sorted((one, other), key=lambda each: each.value or 0)
    if lower.value is None or higher.value is None or lower.high is None or higher.low is None:
        return False
    stretch = NormalDist().inv_cdf(alpha / 2 / comparisons) / NormalDist().inv_cdf(alpha / 2)
    return higher.value - lower.value > stretch * math.hypot(higher.value - higher.low, lower.high - lower.value)


def contrast(terms: Terms, rate: str, one: AnyGroup, other: AnyGroup) -> Text:
    """Two groups' figures side by side: as plain frequencies, unless they are scores."""
    say, first, second = terms.say, value_of(one, rate), value_of(other, rate)
    groups = {"one": say.name(*one.key), "other": say.name(*other.key)}
    if rate == SCORE:
        unit, like = terms.units(rate).level, widest([first, second])
        amounts = {"first": say.amount(first.value, unit, like), "second": say.amount(second.value, unit, like)}
        return say("audit.scores", metric=terms.rate_name(rate), **amounts, **groups)
    scale = _scale(first, second)
    figures = {"first": round((first.value or 0) * scale), "second": round((second.value or 0) * scale), "scale": scale}
    if rows := terms.among(rate):
        return say("audit.frequencies_among", among=rows, event=terms.event(rate), **figures, **groups)
    return say("audit.frequencies", event=terms.event(rate), **figures, **groups)


def _scale(first: Estimate, second: Estimate) -> int:
    """100, unless rounding to that would make a rate look like none or all, or hide an established difference."""
    shares = first.value or 0, second.value or 0
    is_apart = (first.low or 0) > (second.high or 1) or (second.low or 0) > (first.high or 1)
    for scale in _SCALES:
        keeps_ends = all(share in (0, 1) or 0 < round(share * scale) < scale for share in shares)
        keeps_difference = abs(shares[0] - shares[1]) * scale >= 3 or (not is_apart and max(shares) * scale >= 5)
        if keeps_ends and (keeps_difference or shares[0] == shares[1]):
            break
    return scale


def statement(difference: Difference) -> Text:
    terms, by, rate, higher, lower, _ = difference
    return terms.say("audit.by", by=terms.say.crossed(by), contrast=contrast(terms, rate, higher, lower))


def sizes(difference: Difference) -> Text:
    """How large the difference is, and how large at the least."""
    say, unit = difference.terms.say, difference.terms.units(difference.rate).gap
    like = Estimate(difference.size, None, difference.at_least, None)
    least = say.amount(difference.at_least, unit, like)
    return say("audit.sizes", size=say.size(difference.size, unit, like), least=least)


def backing(difference: Difference) -> Text:
    """The rate's name, the size of the difference, and the counts behind it."""
    terms, _, rate, higher, lower, _ = difference
    about = {"rate": terms.rate_name(rate), "sizes": sizes(difference)}
    counts = [terms.counts(group, rate) for group in (higher, lower) if isinstance(group, Group)]
    if counts and all(counts):
        first, second = counts
        return terms.say("audit.backing_with_counts", first=first, second=second, **about)
    return terms.say("audit.backing", **about)


def ruled_out(terms: Terms, gaps: ByGap[Gap], names: Sequence[str]) -> Text:
    """As in “at most 4.1 points in selection rate”, for each of these gaps that has an upper limit."""
    say, parts = terms.say, []
    for name in names:
        gap = gap_of(gaps, name)
        if gap.value is not None and gap.high is not None:
            most = say.size(gap.high, terms.units(name).gap, gap)
            parts.append(say("audit.at_most", most=most, rates=terms.compared(name)))
    return Text.joined(say("common.and"), parts)
