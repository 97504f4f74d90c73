"""Holding intervals against the limits that a plan sets."""

import math
from collections.abc import Iterable, Iterator, Mapping

from tarazu.analyze.estimates import finite
from tarazu.common.notes import Note, note
from tarazu.results.audit import GAP_RATES, Audit, AuditByClass, Gap, GroupTable
from tarazu.results.base import Estimate
from tarazu.results.check import Condition, Outcome, Rule
from tarazu.results.comparison import Comparison

# An interval that just clears a limit does so half the time. Twice the rows make it about four times in five.
_SAFETY = 2


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    found = set(outcomes)
    return "fail" if "fail" in found else "inconclusive" if "inconclusive" in found else "pass"


def comparison_rule(name: str, result: Comparison, require: str) -> Rule:
    margin = 0.0 if require == "better" or result.margin is None else result.margin.value
    least, most = 0.0 - margin, margin if require == "equivalent" else math.inf
    if result.settings.lower_is_better:
        least, most = -most, 0.0 - least
    subject = note("subject_difference", a=result.a.name, b=result.b.name)
    units = ("clusters", result.clusters.count) if result.clusters else ("items", result.n)
    return _rule(name, [_condition(subject, result.difference, least, most, units, strict=True)], result)


def audit_rule(
    name: str, result: Audit | AuditByClass, max_gap: Mapping[str, float], min_ratio: Mapping[str, float]
) -> Rule:
    """Every limit applies to every table, the intersection too, and to every class."""
    by_class = isinstance(result, AuditByClass)
    audits = result.classes if isinstance(result, AuditByClass) else (result,)
    conditions = [
        condition
        for audit in audits
        for table in audit.tables
        for condition in _table_conditions(table, audit, by_class, max_gap, min_ratio)
    ]
    return _rule(name, conditions, result)


def _table_conditions(
    table: GroupTable, audit: Audit, by_class: bool, max_gap: Mapping[str, float], min_ratio: Mapping[str, float]
) -> Iterator[Condition]:
    units = ("clusters", audit.cluster_count) if audit.cluster_count else ("items", audit.overall.n)
    for kind, limits, values in (("gap", max_gap, table.gaps), ("ratio", min_ratio, table.ratios)):
        for name, limit in limits.items():
            of_class = {"name": audit.name} if by_class else {}
            subject = note(f"subject_{kind}{'_of_class' * by_class}", gap=name, by=table.by, **of_class)
            allowed = (-math.inf, limit) if kind == "gap" else (limit, math.inf)
            value: Gap = getattr(values, name)
            # What the defined groups and rates show can only understate the disparity, so it may fail a rule.
            parts = [getattr(values, each) for each, rates in GAP_RATES.items() if set(rates) <= set(GAP_RATES[name])]
            partial = (part.among_defined or part for part in parts if value.undefined)
            shown = next((part for part in partial if _outcome(part, *allowed, strict=False) == "fail"), value)
            yield _condition(subject, shown, *allowed, units, strict=False)


def _outcome(value: Estimate, least: float, most: float, strict: bool) -> Outcome:
    if value.value is None:
        return "inconclusive"
    low, high = -math.inf if value.low is None else value.low, math.inf if value.high is None else value.high
    if high < least or low > most:
        return "fail"
    clears = (low > least or least == -math.inf) and (high < most or most == math.inf)
    return "pass" if clears or (not strict and least <= low and high <= most) else "inconclusive"


def _condition(
    subject: Note, value: Estimate, least: float, most: float, units: tuple[str, int], strict: bool
) -> Condition:
    outcome = _outcome(value, least, most, strict)
    plain = Estimate(value.value, value.exact, value.low, value.high, value.undefined)
    advice = _advice(value, least, most, units) if outcome == "inconclusive" else None
    return Condition(subject, plain, finite(least), finite(most), outcome, advice)


def _advice(value: Estimate, least: float, most: float, units: tuple[str, int]) -> Note:
    if value.value is None or (value.low is None and value.high is None):
        return note("settle_undefined")
    if isinstance(value, Gap) and value.widened_by:
        return note("settle_small_groups", groups=value.widened_by)
    inside = least < value.value < most
    limit = min((least, most), key=lambda end: abs(end - (value.value or 0)))
    end = value.low if limit < value.value else value.high
    if math.isclose(value.value, limit, abs_tol=1e-12):
        return note("settle_at_limit")
    if not isinstance(value, Gap) and (end is None or (abs(end) == 1 and not inside)):
        return note("settle_one_sided")
    # A gap's limit stops at 0, and a ratio's at 1, so the other side may be the one that shows the uncertainty.
    ends = (value.low, value.high) if isinstance(value, Gap) else (end,)
    reach = max(abs(each - value.value) for each in ends if each is not None)
    needed = units[1] * _SAFETY * max(1, (reach / (limit - value.value)) ** 2)
    rounded = int(float(f"{needed:.2g}"))
    return note(f"settle_{'pass' if inside else 'fail'}_{units[0]}", needed=rounded, count=units[1])


def _rule(name: str, conditions: list[Condition], result: Comparison | Audit | AuditByClass) -> Rule:
    outcome = worst(condition.outcome for condition in conditions)
    deciding = next(condition for condition in conditions if condition.outcome == outcome)
    if outcome == "pass" and len(conditions) > 1:
        reason = note("reason_all_pass", count=len(conditions))
    elif deciding.estimate.undefined:
        reason = note("reason_undefined", subject=deciding.subject, why=deciding.estimate.undefined)
    else:
        allowed = deciding.at_least, deciding.at_most
        reason = note(f"reason_{outcome}", subject=deciding.subject, estimate=deciding.estimate, allowed=allowed)
    return Rule(name, outcome, reason, tuple(conditions), result)
