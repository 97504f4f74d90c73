"""Which groups are too small to judge, or were set aside."""

from collections.abc import Callable, Iterator, Sequence

from tarazu.analyze.findings.audited import by_columns
from tarazu.analyze.groups import in_any_order
from tarazu.common.notes import Key, Record
from tarazu.results.audit import OWN_GAPS, Group, GroupTable
from tarazu.results.base import Finding, finding


def too_small(tables: Sequence[GroupTable]) -> tuple[list[Finding], list[Finding]]:
    """For single columns, and for their intersection. The tables may be those of several models or classes."""
    alike: dict[Key, list[GroupTable]] = {}
    for table in by_columns(tables):
        alike.setdefault(table.by, []).append(table)
    found = [each for same in alike.values() for each in _of_columns(same)]
    return [each for each in found if len(each.details.by) == 1], [each for each in found if len(each.details.by) > 1]


def _of_columns(tables: Sequence[GroupTable]) -> Iterator[Finding]:
    by, groups = tables[0].by, tables[0].groups
    small = {group.key for table in tables for group in table.groups if group.too_small and not group.set_aside}
    judged = {key for table in tables for key in _shown_to_differ(table)} if small else set()
    kinds: dict[str, Callable[[Group], bool]] = {
        "audit.too_small": lambda group: group.key in small and group.key not in judged,
        "audit.small_but_differs": lambda group: group.key in small and group.key in judged,
        "audit.set_aside": lambda group: group.set_aside,
    }
    for key, is_of_kind in kinds.items():
        if chosen := sorted(filter(is_of_kind, groups), key=lambda group: (-group.n, in_any_order(by, group.key))):
            yield finding(key, by=by, groups=tuple(Record({"key": group.key, "n": group.n}) for group in chosen))


def _shown_to_differ(table: GroupTable) -> Iterator[Key]:
    for gap in filter(None, (table.gaps[name] for name in OWN_GAPS.values())):
        yield from (key for pair in gap.as_measured.apart for key in (pair.higher, pair.lower))
    yield from (group.key for group in table.groups if group.impact and group.impact.surely_under)
