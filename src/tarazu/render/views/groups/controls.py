"""Groups compared within strata, beside the plain comparison."""

from collections.abc import Iterator

from tarazu.render.view import Bullets, Folded, Heading, Paragraph, ReportBlock
from tarazu.render.views.groups.gaps import by_unit
from tarazu.render.views.groups.terms import Glossary
from tarazu.render.views.shared.measures import in_unit, with_interval
from tarazu.render.views.shared.tables import drawn, extent, figures, table, undefined_reasons, words
from tarazu.results import Estimate
from tarazu.results.audit import SCORE, Controlled, GroupTable, value_of
from tarazu.wording.text import Text
from tarazu.wording.words import Unit

_MOST_GROUPS_IN_STRATA = 3  # side by side; more go on in further tables


def control_blocks(terms: Glossary, found: GroupTable) -> Iterator[ReportBlock]:
    controlled, say = found.controlled, terms.say
    if controlled is None:
        return
    control = say.crossed(controlled.by)
    yield Heading(say("control.title", by=say.crossed(found.by), control=control))
    yield Paragraph(say("control.meaning", control=control))
    plain = {group.key: group for group in found.groups}
    names = [say.name(*group.key) for group in controlled.groups]
    for rate in terms.scope.main_rates:
        before = [value_of(plain[group.key], rate) for group in controlled.groups]
        after = [value_of(group, rate) for group in controlled.groups]
        yield _side_by_side(terms, terms.rate_name(rate), names, before, after, terms.units(rate).level)
    for gaps in by_unit(terms, terms.scope.headline_gaps):
        unit, titles = terms.units(gaps[0]).gap, [terms.gap_name(name).capitalized() for name in gaps]
        before = [found.gaps[name] for name in gaps]
        after = [controlled.gaps[name] for name in gaps]
        yield _side_by_side(terms, in_unit(say, say("audit.gap"), unit), titles, before, after, unit)
        yield undefined_reasons(say, zip(titles, after, strict=True))
    if odds := [each for each in controlled.common_odds if each.key != found.baseline]:
        title = with_interval(say, say("control.odds"), terms.audit)
        yield table(
            (say.name(*each.key) for each in odds),
            drawn(say, title, odds, "ratio", line=1),
            words(say("control.disagree_title"), (say("common.yes") if e.strata_disagree else Text() for e in odds)),
        )
        meaning = say("control.odds_meaning", baseline=say.name(*found.baseline or ()))
        yield Bullets([meaning, *undefined_reasons(say, ((say.name(*each.key), each) for each in odds)).items])
    yield Folded(say("control.strata", control=control), _strata(terms, found, controlled), terms.explain)


def _side_by_side(
    terms: Glossary, title: Text, names: list[Text], before: list[Estimate], after: list[Estimate], unit: Unit
) -> ReportBlock:
    say, both = terms.say, extent([*before, *after])
    return table(
        names,
        drawn(say, with_interval(say, say("control.plain"), terms.audit), before, unit, both),
        drawn(say, with_interval(say, say("control.controlled"), terms.audit), after, unit, both),
        corner=title.capitalized(),
        is_main=True,
    )


def _strata(terms: Glossary, found: GroupTable, controlled: Controlled) -> Iterator[ReportBlock]:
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
