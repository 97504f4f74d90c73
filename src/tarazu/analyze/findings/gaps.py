"""Who is treated differently from whom and on what, or else what was ruled out."""

from collections.abc import Iterator

from tarazu.analyze.estimates import plain
from tarazu.analyze.findings.audited import Audited, Difference, bounds, by_columns, pairs_apart, rounded
from tarazu.results.audit import OWN_GAPS, SCORE, GroupTable
from tarazu.results.base import Finding, finding

_ROOMY = 0.1  # an upper limit that leaves room for a gap that would matter


def shown(audited: Audited) -> tuple[Difference | None, list[Finding], list[Finding]]:
    """The firmest difference; its finding, and then each other column's; and the leading table's further ones."""
    found = {table.by: audited.differences(table) for table in audited.tables}
    firmest = sorted(filter(None, map(audited.firmest, found.values())), key=audited.weakness)
    if not firmest:
        return None, [], []
    lead, main_rates = firmest[0], audited.scope.main_rates
    of_columns = [lead, *(each for each in firmest[1:] if len(each.by) == 1)]
    own, stated = found[lead.by], []
    # Where neither parity nor odds differs, any other gap is the news.
    in_decisions = any(each.rate in main_rates and each.rate != SCORE for each in own)
    for rate in main_rates if in_decisions else OWN_GAPS:
        if rate != lead.rate and (in_rate := sorted((e for e in own if e.rate == rate), key=audited.weakness)):
            stated.append(next((each for each in in_rate if each.pair == lead.pair), in_rate[0]))
    findings = [finding("audit.gap_shown", **audited.details(each)) for each in stated]
    wider = [each for each in own if each.rate == lead.rate and each.at_least > lead.size]
    if wider:
        widest = min(wider, key=lambda each: (-rounded(each.at_least), audited.weakness(each)))
        findings.append(finding("audit.wider_gap", **audited.details(widest)))
    return lead, [finding("audit.gap_shown", **audited.details(each)) for each in of_columns], findings


def not_shown(audited: Audited, lead: Difference | None) -> list[Finding]:
    """How large the gaps that are not shown could be. If none is shown, the first of these is the answer."""
    names, found = audited.scope.headline_gaps, []
    for table in by_columns(audited.tables):
        at_most = bounds(table.gaps, (name for name in names if not table.gaps[name].established))
        if at_most and (len(table.by) == 1 or lead is None or lead.by == table.by):
            found.append({"by": table.by, "gaps": at_most, **audited.measure})
    found.sort(key=lambda each: (len(each["by"]), -rounded(max(gap.high for gap in each["gaps"].values()))))
    bounded = [finding("audit.gap_bounded", **each) for each in found]
    if lead:
        return bounded
    if not found:
        why = by_columns(audited.tables)[0].gaps[names[0]].undefined
        return [finding("audit.no_gap_measured", "unsure", why=why) if why else finding("audit.no_limits", "unsure")]
    is_share = audited.metric is not None and audited.metric.unit == "share"
    leaves_room = any(gap.high > _ROOMY for name, gap in found[0]["gaps"].items() if name != SCORE or is_share)
    answer = finding("audit.no_gap_shown", "unsure", **found[0], leaves_room=leaves_room)
    return [answer, *bounded[1:], *(each for table in by_columns(audited.tables) for each in _doubts(audited, table))]


def _doubts(audited: Audited, table: GroupTable) -> Iterator[Finding]:
    for name in audited.scope.headline_gaps:
        gap, about = table.gaps[name], {"by": table.by, "gap": name, **audited.measure}
        if gap.undefined:
            yield finding("audit.gap_undefined", why=gap.undefined, **about)
        elif gap.low:
            yield finding("audit.gap_may_be_chance", size=plain(gap), **about)


def base_rates(audited: Audited, lead: Difference | None) -> Iterator[Finding]:
    """For the leading pair if its base rates differ, or else for the two groups whose do most clearly."""
    apart = [
        each
        for table in audited.tables
        if table.base_rate_gap and (lead is None or lead.by == table.by)
        for each in pairs_apart(table.by, "base_rate", table.groups, table.base_rate_gap)
    ]
    if pair := audited.firmest([each for each in apart if lead and each.pair == lead.pair] or apart):
        with_scores = any(table.calibration_gap for table in audited.tables)
        yield finding("audit.base_rates_differ", **audited.details(pair), with_scores=with_scores)
