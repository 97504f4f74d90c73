"""The report of an audit of each class against the rest."""

from collections.abc import Iterator

from tarazu.render.view import Folded, Heading, Paragraph, ReportBlock
from tarazu.render.views.audit import assumptions, table_blocks
from tarazu.render.views.findings import opening
from tarazu.render.views.groups.terms import Glossary
from tarazu.render.views.shared.closing import closing
from tarazu.render.views.shared.measures import confidence, in_unit, with_interval
from tarazu.render.views.shared.tables import drawn, table, undefined_reasons
from tarazu.results import AuditByClass
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def blocks(result: AuditByClass, say: Words) -> Iterator[ReportBlock]:
    classes = [Glossary(audit, say) for audit in result.classes]
    first = classes[0]
    yield opening(result.findings, say)
    sample = say("audit.classes", count=len(classes), n=first.audit.overall.n)
    yield Paragraph(Text.of(sample, " ", say("audit.confidence", level=confidence(say, result))))
    names = [say.name(audit.name) for audit in result.classes]
    for tables in zip(*(audit.tables for audit in result.classes), strict=True):
        columns, named = [], []
        for name in first.scope.headline_gaps:
            gaps, unit = [each.gaps[name] for each in tables], first.units(name).gap
            title = with_interval(say, in_unit(say, say("audit.gap_in", rates=first.compared(name)), unit), result)
            columns.append(drawn(say, title, gaps, unit, include=[0]))
            named += list(zip(names, gaps, strict=True))
        yield Heading(say("audit.gaps_by", by=say.crossed(tables[0].by)))
        yield table(names, *columns, corner=say("audit.class"), is_main=True)
        yield undefined_reasons(say, named)
    in_text = any(result.settings.get(option) for option in ("explain", "impact", "baseline", "control"))
    for terms in classes:
        yield Folded(say("audit.class_detail", name=terms.audit.name), table_blocks(terms), in_text)
    yield from closing(say, result, [say("audit.one_against_rest"), *assumptions(first)])
