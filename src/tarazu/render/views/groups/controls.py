"""Groups compared within strata, beside the plain comparison."""

import math
from collections.abc import Iterator

from tarazu.render.view import Block, Bullets, Folded, Heading, Paragraph
from tarazu.render.views.groups.differences import Difference, among, backing, contrast, firmest, ruled_out
from tarazu.render.views.groups.gaps import by_unit
from tarazu.render.views.groups.terms import SCORE, Terms, gap_of, value_of
from tarazu.render.views.shared.measures import in_unit, with_interval
from tarazu.render.views.shared.tables import drawn, extent, figures, table, undefined_reasons, words
from tarazu.results import Estimate
from tarazu.results.audit import Controlled, GroupTable
from tarazu.wording.text import Text
from tarazu.wording.words import Unit

_MOST_GROUPS_IN_STRATA = 3  # side by side; more go on in further tables


def findings(terms: Terms, found: GroupTable, lead: Difference | None) -> Iterator[Text]:
    """For the opening."""
    controlled, say = found.controlled, terms.say
    if controlled is None or (len(found.by) > 1 and (lead is None or lead.by != found.by)):
        return
    about = {"control": say.crossed(controlled.by), "by": say.crossed(found.by)}
    yield _finding(terms, found, controlled, lead, about)
    if disagreeing := tuple(odds.key for odds in controlled.common_odds if odds.strata_disagree):
        yield say("control.disagree", groups=disagreeing, **about)
    yield from _left_out(terms, controlled)
    yield say("control.your_judgement", **about)


def _left_out(terms: Terms, controlled: Controlled) -> Iterator[Text]:
    say, left_out = terms.say, [stratum for stratum in controlled.strata if stratum.left_out]
    rows = sum(stratum.n for stratum in left_out)
    if left_out:
        yield say("control.left_out", count=len(left_out), strata=len(controlled.strata), rows=rows)
    for name in terms.headline_gaps:
        own_rows = getattr(controlled.left_out, name)
        if own_rows > rows and not gap_of(controlled.gaps, name).undefined:
            yield say("control.left_out_of_gap", rates=terms.compared(name), count=own_rows)


def _finding(
    terms: Terms, found: GroupTable, controlled: Controlled, lead: Difference | None, about: dict[str, Text]
) -> Text:
    say = terms.say
    remaining = [e for e in among(terms, found.by, controlled.groups, controlled.gaps) if e.rate in terms.main_rates]
    if remaining:
        first = firmest([each for each in remaining if lead and each.rate == lead.rate] or remaining)
        is_reversed = lead and (lead.rate, lead.higher.key, lead.lower.key) == (
            first.rate,
            first.lower.key,
            first.higher.key,
        )
        figures = contrast(terms, first.rate, first.higher, first.lower)
        key = "control.reverses" if is_reversed else "control.shown"
        return Text.of(say(key, contrast=figures, **about), " ", backing(first))
    limits = ruled_out(terms, controlled.gaps, terms.headline_gaps)
    in_odds = [odds for odds in controlled.common_odds if odds.established]
    if in_odds and limits and found.baseline and "selection_rate" in terms.main_rates:
        odds = max(in_odds, key=lambda each: abs(math.log(each.value or 1)))
        groups_named = {"group": say.name(*odds.key), "baseline": say.name(*found.baseline)}
        return say("control.in_odds", odds=say.estimate(odds, "ratio"), limits=limits, **groups_named, **about)
    if not limits:
        reason = gap_of(controlled.gaps, terms.headline_gaps[0]).undefined
        return say("control.undefined", why=reason, **about) if reason else say("audit.no_limits")
    finding = say("control.not_shown", limits=limits, **about)
    groups = {group.key: group for group in controlled.groups}
    if lead and lead.by == found.by:
        pair = [groups[each.key] for each in (lead.higher, lead.lower) if each.key in groups]
        if len(pair) == 2 and all(value_of(group, lead.rate).value is not None for group in pair):
            return Text.of(finding, " ", say("control.then", contrast=contrast(terms, lead.rate, *pair)))
    return finding


def control_blocks(terms: Terms, found: GroupTable) -> Iterator[Block]:
    controlled, say = found.controlled, terms.say
    if controlled is None:
        return
    control = say.crossed(controlled.by)
    yield Heading(say("control.title", by=say.crossed(found.by), control=control))
    yield Paragraph(say("control.meaning", control=control))
    plain = {group.key: group for group in found.groups}
    names = [say.name(*group.key) for group in controlled.groups]
    for rate in terms.main_rates:
        before = [value_of(plain[group.key], rate) for group in controlled.groups]
        after = [value_of(group, rate) for group in controlled.groups]
        yield _side_by_side(terms, terms.rate_name(rate), names, before, after, terms.units(rate).level)
    for gaps in by_unit(terms, terms.headline_gaps):
        unit, titles = terms.units(gaps[0]).gap, [terms.gap_name(name).capitalized() for name in gaps]
        before = [gap_of(found.gaps, name) for name in gaps]
        after = [gap_of(controlled.gaps, name) for name in gaps]
        yield _side_by_side(terms, in_unit(say, say("audit.gap"), unit), titles, before, after, unit)
        yield undefined_reasons(say, zip(titles, after, strict=True))
    if odds := [each for each in controlled.common_odds if each.key != found.baseline]:
        title = with_interval(say, say("control.odds"), terms.audit)
        yield table(
            (say.name(*each.key) for each in odds),
            drawn(say, title, odds, "ratio", line=1),
            words(say("control.strata_disagree"), (say("common.yes") if e.strata_disagree else Text() for e in odds)),
        )
        meaning = say("control.odds_meaning", baseline=say.name(*found.baseline or ()))
        yield Bullets([meaning, *undefined_reasons(say, ((say.name(*each.key), each) for each in odds)).items])
    yield Folded(say("control.strata", control=control), _strata(terms, found, controlled), terms.explain)


def _side_by_side(
    terms: Terms, title: Text, names: list[Text], before: list[Estimate], after: list[Estimate], unit: Unit
) -> Block:
    say, both = terms.say, extent([*before, *after])
    return table(
        names,
        drawn(say, with_interval(say, say("control.plain"), terms.audit), before, unit, both),
        drawn(say, with_interval(say, say("control.controlled"), terms.audit), after, unit, both),
        corner=title.capitalized(),
        is_main=True,
    )


def _strata(terms: Terms, found: GroupTable, controlled: Controlled) -> Iterator[Block]:
    say, strata = terms.say, controlled.strata
    rate = SCORE if terms.audit.metric else "selection_rate"
    shown = extent(value for stratum in strata for value in stratum.values)
    columns = [
        drawn(say, say.name(*group.key), values, terms.units(rate).level, shown)
        for group, values in zip(found.groups, zip(*(stratum.values for stratum in strata), strict=True), strict=False)
    ]
    for start in range(0, len(columns), _MOST_GROUPS_IN_STRATA):
        yield table(
            (
                say("control.stratum_left_out", name=say.name(*e.key)) if e.left_out else say.name(*e.key)
                for e in strata
            ),
            figures(say("count.n"), (say.number(stratum.n) for stratum in strata)),
            *columns[start : start + _MOST_GROUPS_IN_STRATA],
            corner=terms.rate_name(rate).capitalized(),
            styles=["muted" if stratum.left_out else "plain" for stratum in strata],
        )
