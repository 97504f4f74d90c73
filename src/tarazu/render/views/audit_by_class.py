"""The report of an audit of each class against the rest."""

from collections.abc import Iterator, Sequence

from tarazu.render.view import Block, Folded, Heading, Opening, Paragraph
from tarazu.render.views.audit import assumptions, table_blocks
from tarazu.render.views.groups.differences import backing, established, firmest, ruled_out, statement
from tarazu.render.views.groups.opening import too_small
from tarazu.render.views.groups.terms import Terms, gap_of
from tarazu.render.views.shared.closing import closing
from tarazu.render.views.shared.measures import confidence, in_unit, with_interval
from tarazu.render.views.shared.tables import drawn, table, undefined_reasons
from tarazu.results import AuditByClass
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def blocks(result: AuditByClass, say: Words) -> Iterator[Block]:
    classes = [Terms(audit, say, is_class=True) for audit in result.classes]
    first = classes[0]
    yield _opening(classes, say)
    sample = say("audit.classes", count=len(classes), n=first.audit.overall.n)
    yield Paragraph(Text.of(sample, " ", say("audit.confidence", level=confidence(say, result))))
    names = [say.name(audit.name) for audit in result.classes]
    for tables in zip(*(audit.tables for audit in result.classes), strict=True):
        columns, named = [], []
        for name in first.headline_gaps:
            gaps, unit = [gap_of(each.gaps, name) for each in tables], first.units(name).gap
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


def _opening(classes: Sequence[Terms], say: Words) -> Opening:
    found = [each for terms in classes for table in terms.audit.tables for each in established(terms, table)]
    if not found:
        return _without_differences(classes, say)
    lead = firmest(found)
    differing = tuple(dict.fromkeys(each.terms.audit.name for each in found))
    details = [backing(lead), say("audit.classes_differ", count=len(differing), total=len(classes), names=differing)]
    return Opening(statement(lead), "plain", [*details, *too_small(lead.terms, lead)], len(details))


def _without_differences(classes: Sequence[Terms], say: Words) -> Opening:
    """For each gap, the highest limit among the classes holds for them all."""
    first, details = classes[0], []
    for tables in zip(*(terms.audit.tables for terms in classes), strict=True):
        limits = []
        for name in first.headline_gaps:
            gaps = [each.gaps for each in tables]
            if all(gap_of(each, name).value is not None for each in gaps):
                highs = [gap_of(each, name).high or 0 for each in gaps]
                limits.append(ruled_out(first, gaps[highs.index(max(highs))], [name]))
        if any(limits):
            joined = Text.joined(say("common.and"), limits)
            details.append(say("audit.in_any_class", by=say.crossed(tables[0].by), limits=joined))
    details.append(say("audit.not_equal"))
    headline = say("audit.none_shown_in_classes", count=len(classes))
    return Opening(headline, "unsure", [*details, *too_small(first, None)], len(details))
