"""Holding intervals against the limits that a plan sets."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from tarazu.analyze.estimates import finite
from tarazu.common.notes import Note, note
from tarazu.results.audit import GAP_RATES, Audit, AuditByClass, ByGap, Controlled, Gap, GroupTable
from tarazu.results.base import ACCURACY, Estimate, Metric
from tarazu.results.check import Condition, Outcome, Rule
from tarazu.results.comparison import Comparison, Part, Slice
from tarazu.results.sampling import Clusters
from tarazu.results.score import Score

# An interval that just clears a limit does so half the time. Twice the rows make it about four times in five.
_SAFETY = 2
_MOST_LEFT_OUT = 0.05  # of the rows, for a controlled figure to pass
_RATIO = Metric("ratio", "number")


class Allowed(NamedTuple):
    least: float = -math.inf
    most: float = math.inf
    is_strict: bool = False  # a limit that touches an end does not pass


class Size(NamedTuple):
    """What a larger sample would have more of."""

    unit: str
    amount: int


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    found = set(outcomes)
    if "fail" in found:
        return "fail"
    return "inconclusive" if "inconclusive" in found else "pass"


def _size(n: int, clusters: Clusters | None) -> Size:
    return Size("clusters", clusters.count) if clusters else Size("items", n)


def score_rule(
    name: str, result: Score, least: Mapping[str, float], most: Mapping[str, float], every_slice: bool
) -> Rule:
    """The limits hold for the total, and with `every_slice` for each slice and task as well."""
    wholes = [(None, _size(result.n, result.clusters), result.scores)]
    parts = [(" / ".join(each.key), Size("items", each.n), each.scores) for each in result.slices]
    parts += [(each.name, Size("items", each.n), each.scores) for each in result.tasks]
    conditions = []
    for part, size, scores in [*wholes, *parts] if every_slice else wholes:
        for score in scores:
            subject = note("subject_score", metric=score.metric.name, name=result.name)
            allowed = Allowed(least.get(score.name, -math.inf), most.get(score.name, math.inf))
            if allowed != Allowed():
                conditions.append(_condition(_within(subject, part), score, allowed, size, score.metric))
    return _rule(name, conditions, result)


def _within(subject: Note, part: str | None) -> Note:
    return subject if part is None else note("subject_within", subject=subject, name=part)


def comparison_rule(name: str, result: Comparison, require: str, every_slice: bool) -> Rule:
    """It also fails if any slice or task is shown to be worse. Without a total, each task must pass."""
    margin = result.settings.margin or 0.0
    subject = note("subject_difference", a=result.a.name, b=result.b.name)
    has_total = result.metric.name != "mixed"
    conditions = []
    if has_total:
        allowed = _allowed(require, margin, result.metric)
        conditions.append(
            _condition(subject, result.difference, allowed, _size(result.n, result.clusters), result.metric)
        )
    parts: list[tuple[str, Slice | Part, Metric]] = [
        (" / ".join(each.key), each, result.metric) for each in result.slices
    ]
    for label, part, metric in parts + [(each.name, each, each.metric) for each in result.tasks]:
        about, size, not_worse = _within(subject, label), Size("items", part.n), _allowed("not-worse", margin, metric)
        if part.simultaneous and _outcome(part.simultaneous, not_worse) == "fail":
            conditions.append(_condition(about, part.simultaneous, not_worse, size, metric))
        elif part.verdict == "a_better" and not margin:  # by Holm's later steps, which are sharper than that interval
            conditions.append(_condition(about, part.difference, not_worse, size, metric))
        elif every_slice or not has_total:
            conditions.append(
                _unless_by_chance(about, part.difference, _allowed(require, margin, metric), size, metric)
            )
    return _rule(name, conditions, result)


def _unless_by_chance(subject: Note, value: Estimate, allowed: Allowed, size: Size, metric: Metric) -> Condition:
    """A slice passes on its own interval. One of many may look bad by chance, so that interval cannot fail a rule."""
    condition = _condition(subject, value, allowed, size, metric)
    if condition.outcome != "fail":
        return condition
    advice = note("settle_slice")
    return Condition(subject, condition.estimate, condition.at_least, condition.at_most, "inconclusive", advice, metric)


def _allowed(require: str, margin: float, metric: Metric) -> Allowed:
    least = 0.0 if require == "better" else 0.0 - margin
    most = margin if require == "equivalent" else math.inf
    return Allowed(-most, 0.0 - least, True) if metric.lower_is_better else Allowed(least, most, True)


def audit_rule(
    name: str, result: Audit | AuditByClass, max_gap: Mapping[str, float], min_ratio: Mapping[str, float]
) -> Rule:
    """Every limit applies to every table, the intersection too, and to every class."""
    audits = result.classes if isinstance(result, AuditByClass) else (result,)
    conditions = [
        condition
        for audit in audits
        for table in audit.tables
        for condition in _table_conditions(table, audit, isinstance(result, AuditByClass), max_gap, min_ratio)
    ]
    return _rule(name, conditions, result)


def _table_conditions(
    table: GroupTable, audit: Audit, by_class: bool, max_gap: Mapping[str, float], min_ratio: Mapping[str, float]
) -> Iterator[Condition]:
    size = Size("clusters", audit.cluster_count) if audit.cluster_count else Size("items", audit.overall.n)
    figures = table.controlled or table

    def about(kind: str, gap: str) -> Note:
        subject = note(f"subject_{kind}", gap=gap, by=table.by)
        if by_class:
            subject = note(f"subject_{kind}_of_class", gap=gap, by=table.by, name=audit.name)
        return note("subject_controlled", subject=subject, by=table.controlled.by) if table.controlled else subject

    def judged(kind: str, gaps: ByGap[Gap], gap: str, allowed: Allowed, metric: Metric) -> Condition:
        condition = _condition(about(kind, gap), _deciding(gaps, gap, allowed), allowed, size, metric)
        return _unless_rows_are_left_out(condition, table.controlled, gap) if table.controlled else condition

    for gap, limit in max_gap.items():
        metric = audit.metric if gap == "score" and audit.metric else ACCURACY
        yield judged("gap", figures.gaps, gap, Allowed(most=limit), metric)
    for gap, limit in min_ratio.items():
        yield judged("ratio", figures.ratios, gap, Allowed(least=limit), _RATIO)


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
    whole: Gap = getattr(gaps, name)
    if not whole.undefined:
        return whole
    within = [each for each, rates in GAP_RATES.items() if set(rates) < set(GAP_RATES.get(name, ()))]
    parts: Sequence[Gap] = [whole, *(getattr(gaps, each) for each in within)]
    partial = (part.among_defined or part for part in parts)
    return next((part for part in partial if _outcome(part, allowed) == "fail"), whole)


def _outcome(value: Estimate, allowed: Allowed) -> Outcome:
    if value.value is None:
        return "inconclusive"
    low, high = -math.inf if value.low is None else value.low, math.inf if value.high is None else value.high
    if high < allowed.least or low > allowed.most:
        return "fail"
    touches = (low == allowed.least and math.isfinite(low)) or (high == allowed.most and math.isfinite(high))
    is_inside = allowed.least <= low and high <= allowed.most
    return "pass" if is_inside and not (touches and allowed.is_strict) else "inconclusive"


def _condition(subject: Note, value: Estimate, allowed: Allowed, size: Size, metric: Metric) -> Condition:
    outcome = _outcome(value, allowed)
    plain = Estimate(value.value, value.exact, value.low, value.high, value.undefined)
    advice = _advice(value, allowed, size) if outcome == "inconclusive" else None
    return Condition(subject, plain, finite(allowed.least), finite(allowed.most), outcome, advice, metric)


def _advice(value: Estimate, allowed: Allowed, size: Size) -> Note:
    point = value.value
    if point is None or (value.low is None and value.high is None):
        return note("settle_undefined")
    if isinstance(value, Gap) and value.widened_by:
        return note("settle_small_groups", groups=value.widened_by)
    is_inside = allowed.least < point < allowed.most
    limit = min((allowed.least, allowed.most), key=lambda end: abs(end - point))
    if math.isclose(point, limit, abs_tol=1e-12):
        return note("settle_at_limit")
    # A gap's limit stops at 0, and a ratio's at 1, so the other side may be the one that shows the uncertainty.
    ends = (value.low, value.high) if isinstance(value, Gap) else (value.low if limit < point else value.high,)
    reach = max((abs(end - point) for end in ends if end is not None), default=None)
    if reach is None or (not is_inside and not isinstance(value, Gap) and ends[0] in (1, -1)):
        return note("settle_one_sided")
    needed = size.amount * _SAFETY * max(1, (reach / (limit - point)) ** 2)
    hoped_for = "pass" if is_inside else "fail"
    return note(f"settle_{hoped_for}_{size.unit}", needed=int(float(f"{needed:.2g}")), count=size.amount)


def _rule(name: str, conditions: list[Condition], result: Score | Comparison | Audit | AuditByClass) -> Rule:
    outcome = worst(condition.outcome for condition in conditions)
    deciding = next(condition for condition in conditions if condition.outcome == outcome)
    if outcome == "pass" and len(conditions) > 1:
        reason = note("reason_all_pass", count=len(conditions))
    elif deciding.estimate.undefined:
        reason = note("reason_undefined", subject=deciding.subject, why=deciding.estimate.undefined)
    elif deciding.advice and deciding.advice.code == "settle_strata":
        reason = note("reason_left_out", subject=deciding.subject, share=deciding.advice.details.share)
    else:
        allowed = deciding.at_least, deciding.at_most
        reason = note(f"reason_{outcome}", subject=deciding.subject, estimate=deciding.estimate, allowed=allowed)
    return Rule(name, outcome, reason, tuple(conditions), result)
