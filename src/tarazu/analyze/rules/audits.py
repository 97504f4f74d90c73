"""A plan's limits on an audit's gaps and ratios."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from tarazu.analyze.rules.conditions import Allowed, Size, condition_on, outcome_of, rule_of
from tarazu.common.notes import note
from tarazu.results.audit import GAP_RATES, Audit, AuditByClass, ByGap, Controlled, Gap, GroupTable
from tarazu.results.base import ACCURACY, Metric
from tarazu.results.check import Condition, Rule

_MOST_LEFT_OUT = 0.05  # of the rows, for a controlled figure to pass
_RATIO = Metric("ratio", "number")


def audit_rule(
    name: str, result: Audit | AuditByClass, max_gap: Mapping[str, float], min_ratio: Mapping[str, float]
) -> Rule:
    """Every limit applies to every table, the intersection too, and to every class. With a control, it also
    fails if any stratum is shown to break it."""
    audits = result.classes if isinstance(result, AuditByClass) else (result,)
    conditions = [
        condition
        for audit in audits
        for table in audit.tables
        for condition in _table_conditions(table, audit, isinstance(result, AuditByClass), max_gap, min_ratio)
    ]
    return rule_of(name, conditions, result)


def _table_conditions(
    table: GroupTable, audit: Audit, by_class: bool, max_gap: Mapping[str, float], min_ratio: Mapping[str, float]
) -> Iterator[Condition]:
    size = Size("clusters", audit.cluster_count) if audit.cluster_count else Size("items", audit.overall.n)
    controlled, figures = table.controlled, table.controlled or table

    def judged(kind: str, gap: str, allowed: Allowed, metric: Metric) -> Iterator[Condition]:
        subject = note(f"subject_{kind}", gap=gap, by=table.by)
        if by_class:
            subject = note(f"subject_{kind}_of_class", gap=gap, by=table.by, name=audit.name)
        whole = _deciding(figures.gaps if kind == "gap" else figures.ratios, gap, allowed)
        if controlled is None:
            yield condition_on(subject, whole, allowed, size, metric)
            return
        within = note("subject_controlled", subject=subject, by=controlled.by)
        yield _unless_rows_are_left_out(condition_on(within, whole, allowed, size, metric), controlled, gap)
        in_strata = controlled.stratum_gaps if kind == "gap" else controlled.stratum_ratios
        if in_strata and outcome_of(widest := in_strata[gap], allowed) == "fail":
            where = note("subject_in_stratum", subject=subject, by=controlled.by, stratum=(widest.stratum,))
            yield condition_on(where, widest, allowed, size, metric)

    for gap, limit in max_gap.items():
        metric = audit.metric if gap == "score" and audit.metric else ACCURACY
        yield from judged("gap", gap, Allowed(most=limit), metric)
    for gap, limit in min_ratio.items():
        yield from judged("ratio", gap, Allowed(least=limit), _RATIO)


def _unless_rows_are_left_out(condition: Condition, controlled: Controlled, gap: str) -> Condition:
    """A controlled gap says nothing of the strata that it leaves out, and the difference may lie in those."""
    if condition.outcome != "pass":
        return condition
    share = getattr(controlled.left_out, gap) / sum(stratum.n for stratum in controlled.strata)
    if share <= _MOST_LEFT_OUT:
        return condition
    return replace(condition, outcome="inconclusive", advice=note("settle_strata", share=share))


def _deciding(gaps: ByGap[Gap], name: str, allowed: Allowed) -> Gap:
    """What the defined groups and rates show can only understate an undefined gap, so it may fail a rule."""
    whole = gaps[name]
    if not whole.undefined:
        return whole
    within = [each for each, rates in GAP_RATES.items() if set(rates) < set(GAP_RATES.get(name, ()))]
    partial = (gaps[each].as_measured for each in (name, *within))
    return next((part for part in partial if outcome_of(part, allowed) == "fail"), whole)
