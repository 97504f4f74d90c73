"""What an audit's findings are drawn from: its tables, and the differences that those establish."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from tarazu.analyze.estimates import plain
from tarazu.analyze.groups import in_any_order
from tarazu.common.notes import Key, Record
from tarazu.results.audit import (
    OWN_GAPS,
    SCORE,
    Audit,
    ByGap,
    Gap,
    Group,
    GroupRates,
    GroupTable,
    PairGap,
    Scope,
    value_of,
)
from tarazu.results.base import Metric

AnyGroup = Group | GroupRates
Details = dict[str, Any]


class Difference(NamedTuple):
    """One pair of groups. The estimate and the limit are both that pair's."""

    by: Key
    rate: str
    higher: AnyGroup
    lower: AnyGroup
    at_least: float

    @property
    def size(self) -> float:
        return (value_of(self.higher, self.rate).value or 0) - (value_of(self.lower, self.rate).value or 0)

    @property
    def pair(self) -> set[Key]:
        return {self.higher.key, self.lower.key}


class Audited(NamedTuple):
    name: str
    metric: Metric | None
    scope: Scope
    tables: Sequence[GroupTable]

    @classmethod
    def of(cls, audit: Audit) -> "Audited":
        return cls(audit.name, audit.metric, audit.scope, audit.tables)

    @property
    def measure(self) -> Details:
        """What is needed to name the audit's measure, if it has one."""
        return {"metric": self.metric, "column": self.name} if self.metric else {}

    def established(self, by: Key, groups: Sequence[AnyGroup], gaps: ByGap[Gap]) -> list[Difference]:
        own = ((rate, gaps[name]) for rate, name in OWN_GAPS.items() if name in self.scope.gaps)
        return [each for rate, gap in own for each in pairs_apart(by, rate, groups, gap)]

    def differences(self, table: GroupTable) -> list[Difference]:
        return self.established(table.by, table.groups, table.gaps)

    def weakness(self, difference: Difference) -> tuple[Any, ...]:
        """To sort by. First come those in a main rate that need no intersection, and then those whose limit keeps the
        most of their size, which are the furthest from 0 in standard errors."""
        by, rate, higher, lower, at_least = difference
        kind = rate not in self.scope.main_rates, len(by), rate != SCORE
        return *kind, -rounded(at_least / difference.size), in_any_order(by, higher.key), in_any_order(by, lower.key)

    def firmest(self, differences: Iterable[Difference]) -> Difference | None:
        return min(differences, key=self.weakness, default=None)

    def counted(self, rate: str) -> Details:
        """What a rate counts, and among which rows."""
        if rate == SCORE:
            return {"rate": rate, **self.measure}
        return {"rate": rate, "event": self.scope.event(rate), "among": self.scope.among(rate)}

    def contrast(self, rate: str, *pair: AnyGroup) -> Details:
        """Two groups' figures side by side."""
        values = tuple(value_of(group, rate) for group in pair)
        return {"groups": tuple(group.key for group in pair), "values": values, **self.counted(rate)}

    def details(self, difference: Difference) -> Details:
        by, rate, higher, lower, at_least = difference
        counts = tuple(_count(group, rate) for group in (higher, lower))
        sizes = {"difference": difference.size, "at_least": at_least, "counts": counts if all(counts) else None}
        return {"by": by, **self.contrast(rate, higher, lower), **sizes}

    def pair_details(self, pair: PairGap) -> Details:
        sizes = {"values": pair.values, "difference": pair.value, "at_least": pair.low}
        return {"groups": (pair.higher, pair.lower), **sizes, **self.counted(str(pair.rate))}


def pairs_apart(by: Key, rate: str, groups: Sequence[AnyGroup], gap: Gap) -> list[Difference]:
    named = {group.key: group for group in groups} if gap.established else {}
    return [
        Difference(by, rate, named[each.higher], named[each.lower], each.at_least) for each in gap.as_measured.apart
    ]


def reversals(before: Iterable[Difference], after: Iterable[Difference]) -> list[Difference]:
    """Those of `after` whose groups were the other way round."""
    turned = {(each.rate, each.lower.key, each.higher.key) for each in before}
    return [each for each in after if (each.rate, each.higher.key, each.lower.key) in turned]


def bounds(gaps: ByGap[Gap], names: Iterable[str]) -> Record:
    """Those of the gaps that have an upper limit."""
    return Record({name: plain(gaps[name]) for name in names if None not in (gaps[name].value, gaps[name].high)})


def rounded(number: float | None) -> float:
    """To sort by: figures that differ only by the order of their sums tie."""
    return float(f"{number or 0:.9g}")


def by_columns(tables: Iterable[GroupTable]) -> list[GroupTable]:
    """In an order that does not depend on that of the columns. The intersection is last."""
    return sorted(tables, key=lambda table: (len(table.by), sorted(table.by)))


def _count(group: AnyGroup, rate: str) -> tuple[int, int] | None:
    """None unless the rate is a plain ratio of rows."""
    if rate == SCORE or not isinstance(group, Group):
        return None
    count, total = group.counts.fraction(rate)
    return (count, total) if total and Fraction(count, total) == value_of(group, rate).exact else None
