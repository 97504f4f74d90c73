"""The report of an audit: the opening, and then each table's groups and gaps."""

from collections.abc import Iterator
from itertools import chain

from tarazu.render.view import Bullets, Folded, Heading, Paragraph, ReportBlock
from tarazu.render.views.findings import opening
from tarazu.render.views.groups.controls import control_blocks
from tarazu.render.views.groups.gaps import gap_blocks, pair_blocks
from tarazu.render.views.groups.impact import impact_blocks
from tarazu.render.views.groups.rates import further_rates, main_rates
from tarazu.render.views.groups.scores import calibration_blocks, sweep_blocks
from tarazu.render.views.groups.terms import Glossary
from tarazu.render.views.shared.closing import closing, independence
from tarazu.render.views.shared.measures import confidence, meaning
from tarazu.render.views.shared.sampling import assumed_range
from tarazu.results import Audit
from tarazu.results.audit import SCORE, GroupTable
from tarazu.wording.text import Text
from tarazu.wording.words import Words

_MOST_INTERSECTIONS_SHOWN = 12


def blocks(result: Audit, say: Words) -> Iterator[ReportBlock]:
    terms = Glossary(result, say)
    yield from body(terms)
    yield from glossary(terms)
    yield from closing(say, result, assumptions(terms))


def body(terms: Glossary) -> Iterator[ReportBlock]:
    yield opening(terms.audit.findings, terms.say)
    yield Paragraph(_sample(terms))
    yield from table_blocks(terms)


def _sample(terms: Glossary) -> Text:
    say, audit = terms.say, terms.audit
    lines = [say("audit.rows", count=audit.overall.n)]
    if audit.cluster_count:
        lines = [say("audit.rows_in_clusters", n=audit.overall.n, count=audit.cluster_count)]
    if (selected := audit.overall.rates.selection_rate.value) is not None:
        lines.append(say("audit.selected", event=terms.scope.selected, rate=say.amount(selected, "share")))
    lines.append(say("audit.confidence", level=confidence(say, audit)))
    return Text.joined(" ", lines)


def table_blocks(terms: Glossary) -> Iterator[ReportBlock]:
    say = terms.say
    for found in terms.audit.tables:
        yield from impact_blocks(terms, found)
        yield Heading(say("audit.groups_by", by=say.crossed(found.by)))
        if len(found.by) > 1 and len(found.groups) > _MOST_INTERSECTIONS_SHOWN:
            yield from gap_blocks(terms, found)
            every = chain(main_rates(terms, found), _details(terms, found), _within(terms, found))
            yield Folded(say("audit.every_group", count=len(found.groups)), every, in_text=terms.explain)
        else:
            yield from main_rates(terms, found)
            if within := list(_within(terms, found)):
                yield from [*within, Heading(say("audit.gaps_by", by=say.crossed(found.by)))]
            yield from gap_blocks(terms, found)
            yield from _details(terms, found)


def _details(terms: Glossary, found: GroupTable) -> Iterator[ReportBlock]:
    yield from pair_blocks(terms, found)
    yield from further_rates(terms, found)


def _within(terms: Glossary, found: GroupTable) -> Iterator[ReportBlock]:
    """The groups within each stratum, at each score, and at each threshold."""
    yield from control_blocks(terms, found)
    yield from calibration_blocks(terms, found)
    yield from sweep_blocks(terms, found)


def glossary(terms: Glossary) -> Iterator[ReportBlock]:
    say, metric = terms.say, terms.audit.metric
    lines = list(meaning(say, metric)) if metric else []
    rates = list(terms.scope.decision_rates)
    if terms.scope.has_truth:
        rates += ["ppv", "base_rate"]
    elif terms.audit.tables[0].sweep:
        rates = ["selection_rate", "tpr", "fpr"]
    for rate in rates:
        rows = terms.scope.among(rate)
        key = "terms.share_among" if rows else "terms.share"
        what = say(key, among=rows, event=terms.scope.event(rate))
        lines.append(say("common.means", term=say.glossed(f"rate.{rate}").capitalized(), meaning=what))
    gaps = [
        say("terms.gap_in", gap=say.glossed(f"gap.{name}"), rates=terms.compared(name))
        for name in terms.scope.gaps
        if name != SCORE
    ]
    lines.append(
        say("terms.gaps", gaps=Text.joined(say("terms.next_gap"), gaps).capitalized()) if gaps else say("terms.gap")
    )
    yield Heading(say("terms.title"))
    yield Bullets(lines)


def assumptions(terms: Glossary) -> Iterator[Text]:
    say, audit = terms.say, terms.audit
    yield say("audit.no_certificate")
    if terms.scope.has_truth:
        yield say("audit.reference")
    yield independence(say, audit.overall.n, audit.cluster_count)
    yield say("audit.intervals")
    if audit.metric:
        yield from assumed_range(say, audit, audit.metric)
    if audit.settings.get("impact"):
        yield say("impact.meaning")
    if not terms.explain:
        yield say("audit.explain")
