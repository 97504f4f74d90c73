"""The report of two models' audits: is B's gap smaller, and what did that cost?"""

from collections.abc import Iterator, Sequence

from tarazu.render.view import Bullets, Folded, Heading, Opening, Paragraph, ReportBlock
from tarazu.render.views import comparison
from tarazu.render.views.audit import assumptions, body, glossary
from tarazu.render.views.findings import opening, worded
from tarazu.render.views.groups.gaps import by_unit
from tarazu.render.views.groups.terms import Glossary
from tarazu.render.views.shared.closing import closing
from tarazu.render.views.shared.measures import in_unit, with_interval
from tarazu.render.views.shared.tables import drawn, figures, strong_if, table, undefined_reasons
from tarazu.results import AuditComparison, Estimate
from tarazu.results.audit import SCORE, ChangeTable, GroupChange, GroupTable
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def blocks(result: AuditComparison, say: Words) -> Iterator[ReportBlock]:
    terms = Glossary(result.a, say, for_any_model=True)
    yield _opening(result, say)
    yield Paragraph(say("change.sample", a=result.a.name, b=result.b.name, count=result.a.overall.n))
    for changes, a, b in zip(result.changes, result.a.tables, result.b.tables, strict=True):
        yield Heading(say("audit.gaps_by", by=say.crossed(changes.by)))
        yield from _gaps(terms, changes, a, b)
        if a.baseline:
            yield Folded(say("change.groups"), _groups(terms, changes, a.baseline), _in_full(result))
    for quality in filter(None, (result.score, result.accuracy)):
        yield Heading(say.metric(quality.metric.name).capitalized())
        yield from comparison.effect(quality, say, is_main=True)
        if not quality.difference.undefined:
            yield Paragraph(comparison.evidence_line(quality, say))
    for audit in (result.a, result.b):
        yield Folded(say("change.audit_of", name=audit.name), body(Glossary(audit, say)), _in_full(result))
    yield from glossary(terms)
    yield from closing(say, result, [*assumptions(terms), say("change.method")])


def _in_full(result: AuditComparison) -> bool:
    """Whether the user asked for something that only each model's own audit shows."""
    asked = ("explain", "impact", "baseline", "control", "sweep", "calibration")
    return any(result.settings.get(option) for option in asked)


def _opening(result: AuditComparison, say: Words) -> Opening:
    """What a change cost stands in the headline with it."""
    change, cost, *others = result.findings
    first = opening([change, *others], say)
    return first._replace(headline=Text.of(first.headline, " ", worded(cost, say)))


def _gaps(terms: Glossary, changes: ChangeTable, a: GroupTable, b: GroupTable) -> Iterator[ReportBlock]:
    say = terms.say
    for names in by_unit(terms, terms.scope.gaps):
        unit, rows = terms.units(names[0]), [changes.gaps[name] for name in names]
        titles = [terms.gap_name(name) for name in names]
        title = with_interval(say, in_unit(say, say("common.b_minus_a"), unit.change), terms.audit)
        yield table(
            (each.capitalized() for each in titles),
            figures(say("change.a"), (say.amount(a.gaps[name].value, unit.gap) for name in names)),
            figures(say("change.b"), (say.amount(b.gaps[name].value, unit.gap) for name in names)),
            drawn(say, title, rows, unit.change, line=0),
            styles=strong_if(row.established for row in rows),
            is_main=True,
        )
        yield undefined_reasons(say, zip(titles, rows, strict=True))
    if tiny := a.gaps[terms.scope.headline_gaps[0]].widened_by:
        yield Bullets([say("audit.widened", groups=tiny)])


def _groups(terms: Glossary, changes: ChangeTable, baseline: tuple[str, ...]) -> Iterator[ReportBlock]:
    say, rates = terms.say, terms.scope.decision_rates

    def forest(groups: Sequence[GroupChange], values: dict[str, list[Estimate]]) -> ReportBlock:
        columns = []
        for rate, each in values.items():
            unit = terms.units(rate).change
            columns.append(drawn(say, in_unit(say, terms.rate_name(rate).capitalized(), unit), each, unit, line=0))
        return table((say.name(*group.key) for group in groups), *columns)

    groups = changes.groups
    yield Paragraph(say("change.own"))
    if scores := [group.score for group in groups if group.score]:
        yield forest(groups, {SCORE: scores})
    if rates:
        yield forest(groups, {rate: [getattr(group.rates, rate) for group in groups] for rate in rates})
    if rates and (others := [group for group in groups if group.key != baseline]):
        yield Paragraph(say("change.against", baseline=say.name(*baseline)))
        yield forest(others, {rate: [getattr(group.versus_baseline, rate) for group in others] for rate in rates})
