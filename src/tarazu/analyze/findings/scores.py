"""What each score means in each group, and what happens at each threshold."""

from collections.abc import Iterable, Iterator

from tarazu.analyze.estimates import plain
from tarazu.analyze.findings.audited import Audited, Difference, by_columns, rounded
from tarazu.analyze.groups import in_any_order
from tarazu.common.notes import Record
from tarazu.results.audit import HEADLINE_GAPS, GroupTable
from tarazu.results.base import Finding, finding


def calibration_differs(audited: Audited) -> list[Finding]:
    return _of_columns(each for table in by_columns(audited.tables) for each in _calibration_differs(audited, table))


def other_answers(audited: Audited) -> Iterator[Finding]:
    tables = by_columns(audited.tables)
    yield from _of_columns(each for table in tables for each in _at_most_thresholds(table))
    singles = [table for table in tables if len(table.by) == 1]
    for table in singles:
        gap = table.calibration_gap
        if gap and gap.undefined:
            yield finding("scores.calibration_undefined", by=table.by, why=gap.undefined)
        elif gap and not (gap.firmest or gap.in_range):
            yield finding("scores.no_calibration_gap", by=table.by, size=plain(gap), event=audited.scope.positive)
    yield from _most_accurate(singles)


def _of_columns(differences: Iterable[Finding]) -> list[Finding]:
    """The columns' intersection is spoken of where it alone shows a difference."""
    found = list(differences)
    return [each for each in found if len(each.details.by) == 1] or found


def _calibration_differs(audited: Audited, table: GroupTable) -> Iterator[Finding]:
    """A difference in a range of scores is news unless the pooled one tells it."""
    if table.calibration_gap is None:
        return
    pooled, part = table.calibration_gap.firmest, table.calibration_gap.in_range
    if pooled:
        yield finding("scores.calibration_differs", by=table.by, **audited.pair_details(pooled))
    if part and (pooled is None or (part.higher, part.lower) == (pooled.lower, pooled.higher)):
        yield finding(
            "scores.calibration_differs_in_range", by=table.by, scores=part.scores, **audited.pair_details(part)
        )


def _at_most_thresholds(table: GroupTable) -> Iterator[Finding]:
    for name in HEADLINE_GAPS:
        count = sum(getattr(step.gaps, name).established for step in table.sweep)
        if 2 * count > len(table.sweep):  # among so many, chance alone can give a few
            yield finding("scores.gap_at_most_thresholds", by=table.by, gap=name, count=count, of=len(table.sweep))


def _most_accurate(tables: list[GroupTable]) -> Iterator[Finding]:
    sweep = tables[0].sweep
    if defined := [place for place, step in enumerate(sweep) if step.accuracy.value is not None]:
        best = min(defined, key=lambda place: -rounded(sweep[place].accuracy.value))
        gaps = tuple(
            Record({"by": table.by} | {name: plain(getattr(table.sweep[best].gaps, name)) for name in HEADLINE_GAPS})
            for table in tables
        )
        yield finding("scores.most_accurate", threshold=sweep[best].threshold, accuracy=sweep[best].accuracy, gaps=gaps)
    elif sweep:
        yield finding("scores.needs_new_data")


def remarks(audited: Audited, lead: Difference | None) -> Iterator[Finding]:
    """Beside calibration: the leading pair's predictive values, or else the two largest groups'."""
    table = next(each for each in by_columns(audited.tables) if lead is None or each.by == lead.by)
    if table.calibration_gap is None or table.calibration_gap.undefined:
        return
    kept = (group for group in table.groups if not group.set_aside)
    largest = sorted(kept, key=lambda group: (-group.n, in_any_order(table.by, group.key)))
    pair = [lead.higher, lead.lower] if lead else largest[:2]
    if all(group.rates.ppv.value is not None for group in pair):
        yield finding("scores.predictive_values", by=table.by, **audited.contrast("ppv", *pair))
    elif not audited.scope.has_decisions and not table.sweep:
        yield finding("scores.error_rates_not_seen")
