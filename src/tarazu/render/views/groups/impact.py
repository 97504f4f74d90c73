"""Adverse impact: which groups are under four-fifths of the highest selection rate, and how sure that is."""

from collections.abc import Iterator
from typing import NamedTuple

from tarazu.render.view import Block, Folded, Heading, Opening
from tarazu.render.views.groups.rates import group_names
from tarazu.render.views.groups.terms import Terms
from tarazu.render.views.shared.measures import has_interval, with_interval
from tarazu.render.views.shared.tables import drawn, figures, strong_if, table, undefined_reasons, words
from tarazu.results import PValue
from tarazu.results.audit import Group, GroupTable, Impact
from tarazu.wording.text import Text
from tarazu.wording.words import Words

_FOUR_FIFTHS = 0.8
_STANDINGS = ("under", "seems_under", "may_be_under", "over")  # the gravest first


class _Standing(NamedTuple):
    kind: str
    found: GroupTable
    groups: list[Group]


def _standing(impact: Impact) -> str:
    if impact.below_four_fifths:
        return "under" if (impact.ratio.high or 0) < _FOUR_FIFTHS and has_interval(impact.ratio) else "seems_under"
    return "may_be_under" if (impact.ratio.low or 0) < _FOUR_FIFTHS else "over"


def is_surely_under(group: Group) -> bool:
    return group.impact is not None and _standing(group.impact) == "under"


def _measured(found: GroupTable) -> list[tuple[Group, Impact]]:
    return [(group, group.impact) for group in found.groups if group.impact and group.impact.ratio.value is not None]


def impact_opening(terms: Terms) -> Opening | None:
    say = terms.say
    standings = [
        _Standing(kind, found, groups)
        for kind in _STANDINGS
        for found in terms.audit.tables
        if (groups := [group for group, impact in _measured(found) if _standing(impact) == kind])
    ]
    if not standings:
        return None
    doubts = [_sentence(each, say) for each in standings if each.kind != "over"]
    gravest = standings[0].kind
    if gravest == "over":
        return Opening(say("impact.all_over"), "plain")
    if gravest == "may_be_under":
        return Opening(say("impact.none_under"), "unsure", doubts)
    return Opening(doubts[0], "bad" if gravest == "under" else "unsure", doubts[1:])


def _sentence(standing: _Standing, say: Words) -> Text:
    ratios = {group.key: impact.ratio for group, impact in _measured(standing.found)}
    highest = max(ratios, key=lambda key: (ratios[key].value or 0, ratios[key].low or 0))
    keys = sorted((group.key for group in standing.groups), key=lambda key: ratios[key].high or 0)
    names = (say("impact.group", name=say.name(*key), ratio=say.estimate(ratios[key], "ratio")) for key in keys)
    return say(
        f"impact.{standing.kind}",
        by=say.crossed(standing.found.by),
        groups=say.listed(names),
        highest=say.name(*highest),
        count=len(keys),
    )


def impact_blocks(terms: Terms, found: GroupTable) -> Iterator[Block]:
    say = terms.say
    impacts = [group.impact for group in found.groups if group.impact]
    if not impacts:
        return
    names, ratios = group_names(found.groups, say), [each.ratio for each in impacts]
    flags = (Text() if each.ratio.undefined else say(f"impact.flag_{_standing(each)}") for each in impacts)
    yield Heading(say("impact.title", by=say.crossed(found.by)))
    yield table(
        names,
        drawn(say, with_interval(say, say("impact.ratio"), terms.audit), ratios, "ratio", (0, 1), line=_FOUR_FIFTHS),
        words(say("impact.flag"), flags),
        styles=strong_if(each.below_four_fifths for each in impacts),
        legend=say("impact.line"),
        is_main=True,
    )
    yield undefined_reasons(say, zip(names, ratios, strict=True))

    # The highest group has no interval, and is not tested against itself.
    tested = [(name, each) for name, each in zip(names, impacts, strict=True) if has_interval(each.ratio)]
    tests = table(
        (name for name, _ in tested),
        figures(say("impact.z"), (_rounded(say, each.z, 2) for _, each in tested)),
        figures(say("impact.fisher"), (_p(say, each.fisher_p) for _, each in tested)),
        figures(say("common.adjusted_p"), (_p(say, each.fisher_p_adjusted) for _, each in tested)),
        figures(say("impact.shortfall"), (_rounded(say, each.shortfall, 1) for _, each in tested)),
    )
    if tests.columns:
        yield Folded(say("impact.tests"), [tests], in_text=True)


def _rounded(say: Words, value: float | None, digits: int) -> Text:
    return Text() if value is None else say.figures(f"{value:,.{digits}f}")


def _p(say: Words, p: PValue | None) -> Text:
    return say.p(p) if p else Text()
