"""The report of two models' audits: is B's gap smaller?"""

from collections.abc import Iterator

from tarazu.render.view import Block, Bullets, Finding, Folded, Heading, Paragraph
from tarazu.render.views import common, comparison
from tarazu.render.views.audit import assumptions, gap_names, headline_names, in_full, sample, table_blocks
from tarazu.render.views.common import intervals, table, with_interval, words
from tarazu.render.views.groups import group_names
from tarazu.results import AuditComparison, Estimate
from tarazu.results.audit import HEADLINE_GAPS, ChangeTable, GroupTable
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def change_blocks(result: AuditComparison, say: Words) -> Iterator[Block]:
    yield _finding(result, say)
    yield Paragraph(say("change.sample", a=result.a.name, b=result.b.name, count=result.a.overall.n))
    for tables in zip(result.changes, result.a.tables, result.b.tables, strict=True):
        yield from _table_blocks(result, *tables, say)
    if result.accuracy:
        yield Heading(say("metric.accuracy").capitalized())
        yield Paragraph(
            Text.of(comparison.finding(result.accuracy, say).text, " ", comparison.evidence_line(result.accuracy, say))
        )
        yield from comparison.effect(result.accuracy, say)
    for audit in (result.a, result.b):
        blocks = [Paragraph(sample(audit, say)), *table_blocks(audit, say)]
        yield Folded(say("change.audit_of", name=audit.name), blocks, in_full(result))
    yield from common.closing(say, result, [*assumptions([result.a], say), say("change.method")])


def _finding(result: AuditComparison, say: Words) -> Finding:
    """A gap that grew comes before one that shrank."""
    changes: list[tuple[Estimate, Text]] = [
        (getattr(each.gaps, name), say("note.subject_gap", gap=say(f"gap.{name}"), by=say.crossed(each.by)))
        for each in result.changes
        for name in headline_names(result.a)
    ]
    defined = [each for each in changes if each[0].value is not None]
    if not defined:
        return Finding(say("audit.no_gap", why=changes[0][0].undefined), "unsure")
    larger = [each for each in defined if (each[0].low or 0) > 0]
    smaller = [each for each in defined if (each[0].high or 0) < 0]
    change, subject = (larger or smaller or defined)[0]
    key = "mixed" if larger and smaller else "larger" if larger else "smaller" if smaller else "unsure"
    text = say(
        f"change.{key}",
        a=result.a.name,
        b=result.b.name,
        subject=subject,
        other=(smaller or defined)[0][1],
        amount=say.amount(abs(change.value or 0), "gap", change),
    )
    return Finding(text, "bad" if key == "larger" else "good" if key == "smaller" else "unsure")


def _table_blocks(
    result: AuditComparison, changes: ChangeTable, a: GroupTable, b: GroupTable, say: Words
) -> Iterator[Block]:
    names = gap_names(result.a)
    titles = [say(f"gap.{name}") for name in names]
    gaps = [getattr(changes.gaps, name) for name in names]
    yield Heading(say("audit.gaps_by", by=say.crossed(changes.by)))
    yield table(
        words(Text(), (title.capitalized() for title in titles)),
        *(
            common.figures(say(f"change.{side}"), (say.amount(getattr(each.gaps, name).value, "gap") for name in names))
            for side, each in (("a", a), ("b", b))
        ),
        intervals(say, with_interval(say, say("change.change"), result), gaps, "points", line=0),
        styles=["strong" if name in HEADLINE_GAPS else "plain" for name in names],
    )
    yield common.undefined_reasons(say, zip(titles, gaps, strict=True))
    if tiny := a.gaps.demographic_parity.widened_by:
        yield Bullets([say("audit.widened", gap=titles[0], groups=tiny)])
    if not a.baseline:
        return

    def by_group(field: str, skipped: tuple[str, ...] | None) -> Block:
        kept = [(group, change) for group, change in zip(a.groups, changes.groups, strict=True) if group.key != skipped]
        rates = ("selection_rate", "tpr", "fpr") if len(names) > 1 else ("selection_rate",)
        return table(
            words(Text(), group_names([group for group, _ in kept], say)),
            *(
                intervals(
                    say,
                    say(f"short.{rate}"),
                    [getattr(getattr(change, field), rate) for _, change in kept],
                    "points",
                    line=0,
                )
                for rate in rates
            ),
        )

    yield Paragraph(say("change.own"))
    yield by_group("rates", None)
    if len(a.groups) > 1:
        yield Paragraph(say("change.against", baseline=say.name(*a.baseline)))
        yield by_group("versus_baseline", a.baseline)
