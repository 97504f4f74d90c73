"""An audit of each class against the rest."""

from collections.abc import Iterator, Sequence

from tarazu.analyze.findings import sizes
from tarazu.analyze.findings.audit import CLAIMS, said_of
from tarazu.analyze.findings.audited import Audited, bounds, by_columns
from tarazu.common.notes import Record
from tarazu.results.audit import Audit
from tarazu.results.base import Finding, finding


def of_classes(classes: Sequence[Audit]) -> tuple[Finding, ...]:
    classes = sorted(classes, key=lambda each: each.name)
    audits = list(map(Audited.of, classes))
    firmest = [
        (audited, pair)
        for audited in audits
        if (pair := audited.firmest(each for table in audited.tables for each in audited.differences(table)))
    ]
    firmest.sort(key=lambda each: each[0].weakness(each[1]))
    claims = [said_of(each, "class", audit.name) for audit in classes for each in audit.findings if each.code in CLAIMS]
    if firmest:
        (audited, pair), names = firmest[0], tuple(each.name for each, _ in firmest)
        answers = [
            finding("audit.gap_shown", **audited.details(pair)),
            finding("audit.classes_differ", count=len(names), of=len(audits), names=names),
            *claims,
        ]
    else:
        limits = tuple(_bounds(audits))
        answers = [*claims, finding("audit.no_gap_in_classes", "unsure", count=len(audits), tables=limits)]
    singles, intersection = sizes.too_small([table for audited in audits for table in audited.tables])
    return (*answers, *singles, *intersection)


def _bounds(audits: Sequence[Audited]) -> Iterator[Record]:
    """For each gap, the highest limit among the classes holds for them all."""
    names = audits[0].scope.headline_gaps
    for tables in zip(*(by_columns(audited.tables) for audited in audits), strict=True):
        every = [bounds(table.gaps, names) for table in tables]
        known = [name for name in names if all(name in each for each in every)]
        if known:
            highest = {name: max((each[name] for each in every), key=lambda gap: gap.high) for name in known}
            yield Record({"by": tables[0].by, "gaps": Record(highest)})
