"""Adverse impact: which groups are under four-fifths of the highest selection rate, and how sure that is."""

from collections.abc import Iterator, Sequence

from tarazu.render.view import Folded, Heading, ReportBlock
from tarazu.render.views.groups.rates import group_names
from tarazu.render.views.groups.terms import Glossary
from tarazu.render.views.shared.measures import with_interval
from tarazu.render.views.shared.tables import drawn, figures, strong_if, table, undefined_reasons, words
from tarazu.results import PValue
from tarazu.results.audit import FOUR_FIFTHS, GroupTable, Impact
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def impact_blocks(terms: Glossary, found: GroupTable) -> Iterator[ReportBlock]:
    say = terms.say
    impacts = [group.impact for group in found.groups if group.impact]
    if not impacts:
        return
    names = group_names(found.groups, say)
    yield Heading(say("impact.title", by=say.crossed(found.by)))
    yield from _ratios(terms, names, impacts)
    highest = [(name, each.against_highest) for name, each in zip(names, impacts, strict=True) if each.against_highest]
    if highest:
        yield from _ratios(terms, [name for name, _ in highest], [each for _, each in highest])

    against = next((each.against for each in impacts if each.against), ())
    tested = [
        (name, each)
        for name, group, each in zip(names, found.groups, impacts, strict=True)
        if each.against not in (None, group.key)
    ]
    tests = table(
        (name for name, _ in tested),
        figures(say("impact.z"), (_rounded(say, each.z, 2) for _, each in tested)),
        figures(say("impact.fisher"), (_p(say, each.fisher_p) for _, each in tested)),
        figures(say("common.adjusted_p"), (_p(say, each.fisher_p_adjusted) for _, each in tested)),
        figures(say("impact.shortfall"), (_rounded(say, each.shortfall, 1) for _, each in tested)),
    )
    if tests.columns:
        yield Folded(say("impact.tests", name=say.name(*against)), [tests], in_text=True)


def _ratios(terms: Glossary, names: Sequence[Text], impacts: Sequence[Impact]) -> Iterator[ReportBlock]:
    say, ratios = terms.say, [each.ratio for each in impacts]
    against = next((each.against for each in impacts if each.against), None)
    yield table(
        names,
        drawn(say, with_interval(say, say("impact.ratio"), terms.audit), ratios, "ratio", (0, 1), line=FOUR_FIFTHS),
        words(
            say("impact.flag"), (say(f"impact.flag_{each.standing}") if each.standing else Text() for each in impacts)
        ),
        corner=say("impact.against", name=say.name(*against)) if against else None,
        styles=strong_if(each.below_four_fifths for each in impacts),
        legend=say("impact.line"),
        is_main=True,
    )
    yield undefined_reasons(say, zip(names, ratios, strict=True))


def _rounded(say: Words, value: float | None, digits: int) -> Text:
    return Text() if value is None else say.figures(f"{value:,.{digits}f}")


def _p(say: Words, p: PValue | None) -> Text:
    return say.p(p) if p else Text()
