"""The opening of an audit: who is treated differently from whom and on what, or else what was ruled out."""

import math
from collections.abc import Iterator, Sequence

from tarazu.render.view import Opening
from tarazu.render.views.groups import controls, scores
from tarazu.render.views.groups.differences import (
    OWN_GAPS,
    Difference,
    backing,
    contrast,
    established,
    firmest,
    is_established,
    ruled_out,
    sizes,
    stand_apart,
    statement,
)
from tarazu.render.views.groups.impact import impact_opening, is_surely_under
from tarazu.render.views.groups.terms import SCORE, Terms, as_measured, gap_of, value_of
from tarazu.render.views.shared.tables import width
from tarazu.results.audit import Group, GroupTable
from tarazu.wording.text import Text

_WIDE = 0.3  # an interval of a rate that is too wide to judge a group by
_ROOMY = 0.1  # an upper limit that leaves room for a gap that would matter


def opening(terms: Terms) -> Opening:
    tables = terms.audit.tables
    found = [difference for table in tables for difference in established(terms, table)]
    lead = firmest(found) if found else None
    first = _with_differences(lead, found) if lead else _without_differences(terms)
    controlled = [finding for table in tables for finding in controls.findings(terms, table, lead)]
    details = list(first.with_next(controlled).details)
    main_table = next((table for table in tables if lead and table.by == lead.by), tables[0])
    details += [*scores.findings(terms, main_table, lead), *_base_rates(terms, main_table, lead)]
    details += too_small(terms, lead)
    if impact := impact_opening(terms):
        return impact._replace(details=[*impact.details, first.headline, *details], backing=len(impact.details))
    return first._replace(details=details)


def _with_differences(lead: Difference, found: Sequence[Difference]) -> Opening:
    terms = lead.terms
    own = [each for each in found if each.by == lead.by]
    details = [backing(lead)]
    # Where neither parity nor odds differs, any other gap is the news.
    in_decisions = any(each.rate in terms.main_rates and each.rate != SCORE for each in own)
    for rate in terms.main_rates if in_decisions else OWN_GAPS:
        if rate != lead.rate and (in_rate := [each for each in own if each.rate == rate]):
            details.append(_in_full(_same_pair(lead, in_rate) or firmest(in_rate)))
    widest = max((each for each in own if each.rate == lead.rate), key=lambda each: each.at_least)
    if widest.at_least > lead.size:
        one, other = (terms.say.name(*group.key) for group in (widest.higher, widest.lower))
        rate_name = terms.rate_name(lead.rate)
        details.append(terms.say("audit.wider", rate=rate_name, one=one, other=other, sizes=sizes(widest)))
    for table in terms.audit.tables:
        others = [each for each in found if each.by == table.by]
        if table.by != lead.by and others and len(table.by) == 1:
            details.append(Text.of(statement(firmest(others)), " ", backing(firmest(others))))
        if len(table.by) == 1 or table.by == lead.by:
            details += _not_shown(terms, table, others)
    return Opening(statement(lead), "plain", details, backing=1)


def _same_pair(lead: Difference, others: Sequence[Difference]) -> Difference | None:
    pair = {lead.higher.key, lead.lower.key}
    return next((each for each in others if {each.higher.key, each.lower.key} == pair), None)


def _in_full(difference: Difference) -> Text:
    terms, _, rate, higher, lower, _ = difference
    return Text.of(contrast(terms, rate, higher, lower).capitalized(), ". ", backing(difference))


def _not_shown(terms: Terms, table: GroupTable, found: Sequence[Difference]) -> Iterator[Text]:
    rates = {each.rate for each in found}
    shown = {SCORE: SCORE in rates, "demographic_parity": "selection_rate" in rates}
    shown["equalized_odds"] = not rates.isdisjoint({"tpr", "fpr"})
    if limits := ruled_out(terms, table.gaps, [name for name in terms.headline_gaps if not shown[name]]):
        yield terms.say("audit.not_shown", by=terms.say.crossed(table.by), limits=limits)


def _without_differences(terms: Terms) -> Opening:
    say, tables = terms.say, terms.audit.tables
    bounded = [(table, limits) for table in tables if (limits := ruled_out(terms, table.gaps, terms.headline_gaps))]
    if not bounded:
        reason = gap_of(tables[0].gaps, terms.headline_gaps[0]).undefined
        return Opening(say("audit.no_gap", why=reason) if reason else say("audit.no_limits"), "unsure")
    (first, limits), *others = bounded
    details = [say("audit.not_shown", by=say.crossed(table.by), limits=limits) for table, limits in others]
    details.append(_caution(terms, first))
    measured = [name for name in terms.headline_gaps if gap_of(first.gaps, name).value is not None]
    what = (say("audit.error_rates") if name == "equalized_odds" else terms.compared(name) for name in measured)
    headline = say(
        "audit.none_shown", by=say.crossed(first.by), what=Text.joined(say("common.or"), what), limits=limits
    )
    return Opening(headline, "unsure", [*details, *_doubts(terms)], len(details))


def _caution(terms: Terms, first: GroupTable) -> Text:
    limits = [gap_of(first.gaps, name).high or 0 for name in terms.headline_gaps if terms.units(name).gap == "gap"]
    return terms.say("audit.roomy" if max(limits, default=0) > _ROOMY else "audit.not_equal")


def _doubts(terms: Terms) -> Iterator[Text]:
    say = terms.say
    for table in terms.audit.tables:
        for name in terms.headline_gaps:
            gap, about = gap_of(table.gaps, name), {"rates": terms.compared(name), "by": say.crossed(table.by)}
            if gap.undefined:
                yield say("audit.not_measured", why=gap.undefined, **about)
            elif gap.low and not is_established(gap):
                yield say("audit.by_chance", size=say.size(gap.value, terms.units(name).gap, gap), **about)


def _base_rates(terms: Terms, table: GroupTable, lead: Difference | None) -> Iterator[Text]:
    """For the leading pair if its base rates stand apart, or else for the two groups whose do most clearly."""
    groups = [group for group in table.groups if not group.set_aside and group.rates.base_rate.value is not None]
    leading = [group for group in groups if lead and group.key in (lead.higher.key, lead.lower.key)]
    pairs = max(1, math.comb(len(groups), 2))
    for candidates in filter(None, (leading, groups)):
        higher = max(candidates, key=lambda group: group.rates.base_rate.low or 0)
        lower = min(candidates, key=lambda group: group.rates.base_rate.high or 1)
        if stand_apart(higher.rates.base_rate, lower.rates.base_rate, pairs, terms.audit.settings.alpha):
            yield terms.say("audit.base_rates", contrast=contrast(terms, "base_rate", higher, lower))
            if any(group.calibration for group in groups):
                yield terms.say("audit.cannot_all_be_equal")
            return


def too_small(terms: Terms, lead: Difference | None) -> Iterator[Text]:
    say = terms.say
    for table in terms.audit.tables:
        judged = {group.key for group in table.groups if is_surely_under(group)}
        if lead and lead.by == table.by:
            judged |= {lead.higher.key, lead.lower.key}
        small = [group for group in _small_groups(terms, table) if group.key not in judged]
        by = say.crossed(table.by)
        if len(table.by) == 1:
            if kept := [group for group in small if not group.set_aside]:
                yield say("audit.too_small", by=by, groups=_with_sizes(terms, kept))
            if set_aside := [group for group in small if group.set_aside]:
                yield say("audit.set_aside", by=by, groups=_with_sizes(terms, set_aside))
        elif small:
            yield say("audit.many_too_small", by=by, count=len(small), total=len(table.groups))


def _with_sizes(terms: Terms, groups: Sequence[Group]) -> Text:
    say = terms.say
    return say.listed(say("audit.group_of_size", name=say.name(*group.key), count=group.n) for group in groups)


def _small_groups(terms: Terms, table: GroupTable) -> list[Group]:
    tiny = {key for name in terms.headline_gaps for key in as_measured(gap_of(table.gaps, name)).widened_by}
    rate = "selection_rate" if terms.has_decisions else SCORE
    is_share = terms.units(rate).level == "share"
    return [
        group
        for group in table.groups
        if group.set_aside or group.key in tiny or (is_share and width(value_of(group, rate)) > _WIDE)
    ]
