"""Whether a difference remains within the strata of a control."""

import math
from collections.abc import Iterator

from tarazu.analyze.estimates import plain
from tarazu.analyze.findings.audited import Audited, Details, Difference, bounds, by_columns, reversals, rounded
from tarazu.analyze.groups import in_any_order
from tarazu.results.audit import Controlled, GroupTable, PairGap, value_of
from tarazu.results.base import Finding, finding


def _spoken_of(audited: Audited, lead: Difference | None) -> list[tuple[GroupTable, Controlled]]:
    """The leading table, then those with a controlled gap. The intersection counts only if it alone has one."""
    tables = [(table, table.controlled) for table in by_columns(audited.tables) if table.controlled]
    with_gap = [table.by for table, controlled in tables if _remaining(audited, table, controlled)]
    leading = lead.by if lead else None
    tables.sort(key=lambda each: (each[0].by != leading, each[0].by not in with_gap))
    return [each for each in tables if len(each[0].by) == 1 or each[0].by in (leading, *with_gap[:1])]


def _remaining(audited: Audited, table: GroupTable, controlled: Controlled) -> list[Difference]:
    found = audited.established(table.by, controlled.groups, controlled.gaps)
    return [each for each in found if each.rate in audited.scope.main_rates]


def answers(audited: Audited, lead: Difference | None) -> Iterator[Finding]:
    for table, controlled in _spoken_of(audited, lead):
        about = {"by": table.by, "control": controlled.by}
        yield _answer(audited, table, controlled, about)
        for each in controlled.imbalances:
            groups = each.higher, each.lower
            yield finding("control.differ_within_bands", by=table.by, column=each.control, groups=groups)
        if pair := _hidden_in_a_stratum(audited, controlled):
            yield finding("control.gap_in_stratum", **about, stratum=pair.stratum, **audited.pair_details(pair))
        disagreeing = (odds.key for odds in controlled.common_odds if odds.strata_disagree)
        if keys := sorted(disagreeing, key=lambda key: in_any_order(table.by, key)):
            yield finding("control.strata_disagree", **about, groups=tuple(keys), baseline=table.baseline)


def _answer(audited: Audited, table: GroupTable, controlled: Controlled, about: Details) -> Finding:
    before, remaining = audited.differences(table), _remaining(audited, table, controlled)
    lead = audited.firmest(before)
    if first := audited.firmest([each for each in remaining if lead and each.rate == lead.rate] or remaining):
        key = "control.controlled_gap_reverses" if reversals(before, [first]) else "control.controlled_gap"
        return finding(key, **about | audited.details(first))
    names = audited.scope.headline_gaps
    about = about | {"gaps": bounds(controlled.gaps, names), **audited.measure}
    if in_odds := [odds for odds in controlled.common_odds if odds.established]:
        odds = min(in_odds, key=lambda e: (-rounded(abs(math.log(e.value or 1))), in_any_order(table.by, e.key)))
        return finding("control.common_odds_differ", **about, groups=(odds.key, table.baseline), odds=plain(odds))
    if not about["gaps"]:
        why = controlled.gaps[names[0]].undefined
        return finding("control.controlled_gap_undefined", **about, why=why) if why else finding("audit.no_limits")
    if lead:
        groups = {group.key: group for group in controlled.groups}
        pair = groups[lead.higher.key], groups[lead.lower.key]
        if all(value_of(group, lead.rate).value is not None for group in pair):
            about |= audited.contrast(lead.rate, *pair)
    return finding("control.no_controlled_gap", **about)


def _hidden_in_a_stratum(audited: Audited, controlled: Controlled) -> PairGap | None:
    """A difference in one stratum is news if the controlled gap does not show it, or is surely narrower."""
    assert controlled.stratum_gaps  # which only a stored result may lack
    for name in audited.scope.headline_gaps:
        pair, whole = controlled.stratum_gaps[name], controlled.gaps[name].as_measured
        if pair.established and (not whole.established or (pair.low or 0) > (whole.high or math.inf)):
            return pair
    return None


def remarks(audited: Audited, lead: Difference | None) -> Iterator[Finding]:
    tables = _spoken_of(audited, lead)
    for table, controlled in tables:
        left_out = [stratum.n for stratum in controlled.strata if stratum.left_out]
        if left_out:
            counts = {"count": len(left_out), "strata": len(controlled.strata), "rows": sum(left_out)}
            yield finding("control.strata_left_out", by=table.by, **counts)
        for name in audited.scope.headline_gaps:
            rows = controlled.left_out[name] if controlled.left_out else 0
            if rows > sum(left_out) and not controlled.gaps[name].undefined:
                yield finding("control.rows_left_out", by=table.by, gap=name, count=rows, **audited.measure)
    if tables:
        columns = sorted({column for table in audited.tables for column in table.by})
        yield finding("control.control_is_a_judgement", control=tables[0][1].by, columns=tuple(columns))
