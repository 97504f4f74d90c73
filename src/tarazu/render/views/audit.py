"""The report of an audit: the finding, then each table's gaps and groups."""

from collections.abc import Iterable, Iterator, Sequence

from tarazu.render.view import Block, Bullets, Finding, Folded, Heading, Paragraph
from tarazu.render.views import common
from tarazu.render.views.common import figures, intervals, table, with_interval, words
from tarazu.render.views.groups import group_blocks
from tarazu.results import Audit, AuditByClass, Result
from tarazu.results.audit import GAP_RATES, HEADLINE_GAPS, Gap, GroupTable
from tarazu.wording.text import Text
from tarazu.wording.words import Words

_MOST_PAIRS = 3


def gap_names(audit: Audit) -> Sequence[str]:
    """Without a reference there are only selection rates."""
    reason = audit.overall.rates.tpr.undefined
    return HEADLINE_GAPS[:1] if reason and reason.code == "no_reference" else tuple(GAP_RATES)


def headline_names(audit: Audit) -> Sequence[str]:
    return [name for name in gap_names(audit) if name in HEADLINE_GAPS]


def in_full(result: Result) -> bool:
    """Whether the user asked for something that only the audit of each class or model shows."""
    return bool(result.settings.explain or result.settings.impact or result.settings.baseline)


def audit_blocks(result: Audit, say: Words) -> Iterator[Block]:
    yield _finding([result], say, by_class=False)
    yield Paragraph(sample(result, say))
    yield from table_blocks(result, say)
    yield from common.closing(say, result, assumptions([result], say))


def by_class_blocks(result: AuditByClass, say: Words) -> Iterator[Block]:
    classes = result.classes
    yield _finding(classes, say, by_class=True)
    yield Paragraph(say("audit.classes", count=len(classes), n=classes[0].overall.n))
    names = [say.name(each.name) for each in classes]
    for place, first in enumerate(classes[0].tables):
        gaps = {
            name: [getattr(each.tables[place].gaps, name) for each in classes] for name in headline_names(classes[0])
        }
        yield Heading(say("audit.gaps_by", by=say.crossed(first.by)))
        yield Paragraph(say("audit.in_points", level=common.level(say, result)))
        yield table(
            words(say("audit.class"), names),
            *(
                intervals(say, say(f"gap.{name}").capitalized(), each, "gap", include=[0])
                for name, each in gaps.items()
            ),
        )
        yield common.undefined_reasons(say, (pair for each in gaps.values() for pair in zip(names, each, strict=True)))
    for each in classes:
        yield Folded(say("audit.class_detail", name=each.name), list(table_blocks(each, say)), in_full(result))
    yield from common.closing(say, result, [say("audit.one_against_rest"), *assumptions(classes, say)])


def _finding(audits: Sequence[Audit], say: Words, by_class: bool) -> Finding:
    """Of the headline gaps, the one that is surest to be large; failing that, the largest."""
    gaps: list[tuple[Gap, str, GroupTable, Audit]] = [
        (getattr(table.gaps, name), name, table, audit)
        for audit in audits
        for table in audit.tables
        for name in headline_names(audit)
    ]
    # An undefined gap is still a finding if the groups that have the rate differ.
    defined = [each for each in gaps if each[0].value is not None or (each[0].among_defined or each[0]).low]
    if not defined:
        return Finding(say("audit.no_gap", why=gaps[0][0].undefined), "unsure")

    def weight(entry: tuple[Gap, str, GroupTable, Audit]) -> tuple[object, ...]:
        gap = entry[0].among_defined or entry[0]
        return entry[3].groups_differ, bool(gap.low), -len(entry[2].by), gap.low, gap.value

    whole, name, table, audit = max(defined, key=weight)
    gap, named = (
        whole.among_defined or whole,
        {"gap": say(f"gap.{name}"), "by": say.crossed(table.by), "name": audit.name},
    )
    subject = say("note.subject_gap_of_class" if by_class else "note.subject_gap", **named)
    text = say(
        "audit.differ" if audit.groups_differ else "audit.by_chance" if gap.low else "audit.unsure",
        subject=subject if gap is whole else say("audit.where_defined", subject=subject),
        level=common.level(say, audit),
        tables=sum(len(each.tables) for each in audits),
        **{key: say.amount(getattr(gap, key), "gap", gap) for key in ("value", "low", "high")},
    )
    return Finding(text, "plain" if audit.groups_differ else "unsure")


def sample(audit: Audit, say: Words) -> Text:
    rate = say.amount(audit.overall.rates.selection_rate.value, "share")
    lines = [say("audit.sample", name=audit.name, count=audit.overall.n, rate=rate)]
    return Text.joined(
        " ", [*lines, say("audit.clusters", count=audit.cluster_count)] if audit.cluster_count else lines
    )


def table_blocks(audit: Audit, say: Words) -> Iterator[Block]:
    for each in audit.tables:
        yield Heading(say("audit.gaps_by", by=say.crossed(each.by)))
        yield from _gaps(each, audit, say)
        yield Heading(say("audit.groups_by", by=say.crossed(each.by)))
        yield from group_blocks(each, audit, len(gap_names(audit)) > 1, say)


def _gaps(found: GroupTable, audit: Audit, say: Words) -> Iterator[Block]:
    names = gap_names(audit)
    titles = [say(f"gap.{name}").capitalized() for name in names]
    gaps: list[Gap] = [getattr(found.gaps, name) for name in names]
    ratios: list[Gap] = [getattr(found.ratios, name) for name in names]
    yield table(
        words(Text(), titles),
        intervals(say, with_interval(say, say("audit.gap"), audit), gaps, "gap", include=[0]),
        figures(say("common.exact"), (say.fraction(gap.exact) for gap in gaps)),
        intervals(say, say("audit.ratio"), ratios, "ratio", drawn=False),
        styles=["strong" if name in HEADLINE_GAPS else "plain" for name in names],
    )
    defined = [(title, gap) for title, gap in zip(titles, gaps, strict=True) if gap.highest and gap.lowest]
    if defined:
        yield table(
            words(Text(), (title for title, _ in defined)),
            words(say("audit.rate"), (say(f"short.{gap.rate}") for _, gap in defined)),
            words(say("audit.highest"), (say.name(*gap.highest or ()) if gap.value else Text() for _, gap in defined)),
            words(say("audit.lowest"), (say.name(*gap.lowest or ()) if gap.value else Text() for _, gap in defined)),
        )
    named = [(say(f"gap.{name}"), gap, ratio) for name, gap, ratio in zip(names, gaps, ratios, strict=True)]
    undefined = [
        (name, gap) if gap.undefined else (say("audit.ratio_of", gap=name), ratio) for name, gap, ratio in named
    ]
    remarks = [
        remark for name, (title, gap, _) in zip(names, named, strict=True) for remark in _remarks(name, title, gap, say)
    ]
    yield Bullets([*common.undefined_reasons(say, undefined).items, *remarks])
    if len(found.groups) > 2:
        own = found.gaps.demographic_parity, found.gaps.equal_opportunity, found.gaps.predictive_equality
        yield from _apart([gap.among_defined or gap for gap in own], say)


def _remarks(name: str, title: Text, gap: Gap, say: Words) -> Iterator[Text]:
    if gap.among_defined and gap.among_defined.value is not None:
        yield say("audit.among_defined", gap=title, estimate=say.estimate(gap.among_defined, "gap"))
    if gap.widened_by and name in HEADLINE_GAPS:
        yield say("audit.widened", gap=title, groups=gap.widened_by)


def _apart(gaps: Sequence[Gap], say: Words) -> Iterator[Block]:
    pairs = [(gap.rate, pair) for gap in gaps for pair in gap.apart[:_MOST_PAIRS]]
    if pairs:
        yield Paragraph(say("audit.apart", shown=len(pairs), count=sum(gap.apart_count for gap in gaps)))
        yield table(
            words(say("audit.rate"), (say(f"short.{rate}") for rate, _ in pairs)),
            words(say("audit.higher"), (say.name(*pair.higher) for _, pair in pairs)),
            words(say("audit.lower"), (say.name(*pair.lower) for _, pair in pairs)),
            figures(say("audit.at_least"), (say.amount(pair.at_least, "gap") for _, pair in pairs)),
        )


def assumptions(audits: Sequence[Audit], say: Words) -> Iterable[Text]:
    audit: Audit = audits[0]
    yield say("audit.no_certificate")
    if len(gap_names(audit)) > 1:
        yield say("audit.reference")
        base_rates = (
            {group.rates.base_rate.value for group in table.groups} - {None} for each in audits for table in each.tables
        )
        if any(len(values) > 1 for values in base_rates):
            yield say("audit.base_rates")
    yield common.independence(say, audit.overall.n, audit.cluster_count)
    yield say("audit.intervals", level=common.level(say, audit))
    if audit.settings.impact:
        yield say("audit.impact_meaning")
