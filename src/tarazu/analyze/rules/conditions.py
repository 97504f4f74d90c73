"""One interval against one allowed range, and a rule's outcome from its conditions."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from tarazu.analyze.estimates import finite
from tarazu.common.notes import Note, note
from tarazu.results.audit import Audit, AuditByClass, Gap
from tarazu.results.base import Estimate, Metric, finding
from tarazu.results.check import Condition, Outcome, Rule
from tarazu.results.comparison import Comparison
from tarazu.results.score import Score

# An interval that just clears a limit does so half the time. Twice the rows make it about four times in five.
_SAFETY = 2


class Allowed(NamedTuple):
    least: float = -math.inf
    most: float = math.inf
    is_strict: bool = False  # a limit that touches an end does not pass


class Size(NamedTuple):
    """What a larger sample would have more of."""

    unit: str
    amount: int
    runs: int = 0  # of training, which must grow as well


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    found = set(outcomes)
    if "fail" in found:
        return "fail"
    return "inconclusive" if "inconclusive" in found else "pass"


def outcome_of(value: Estimate, allowed: Allowed) -> Outcome:
    if value.value is None:
        return "inconclusive"
    low, high = -math.inf if value.low is None else value.low, math.inf if value.high is None else value.high
    if high < allowed.least or low > allowed.most:
        return "fail"
    touches = (low == allowed.least and math.isfinite(low)) or (high == allowed.most and math.isfinite(high))
    is_inside = allowed.least <= low and high <= allowed.most
    return "pass" if is_inside and not (touches and allowed.is_strict) else "inconclusive"


def condition_on(subject: Note, value: Estimate, allowed: Allowed, size: Size, metric: Metric) -> Condition:
    outcome = outcome_of(value, allowed)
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
    if math.isclose(
        point, limit, abs_tol=1e-9 * min(abs(end - point) for end in (value.low, value.high) if end is not None)
    ):
        return note("settle_at_limit")
    # A gap's limit stops at 0, and a ratio's at 1, so the other side may be the one that shows the uncertainty.
    ends = (value.low, value.high) if isinstance(value, Gap) else (value.low if limit < point else value.high,)
    half_width = max((abs(end - point) for end in ends if end is not None), default=None)
    if half_width is None or (not is_inside and not isinstance(value, Gap) and ends[0] in (1, -1)):
        return note("settle_one_sided")
    times, hoped_for = _SAFETY * max(1, (half_width / (limit - point)) ** 2), "pass" if is_inside else "fail"
    needed = int(float(f"{size.amount * times:.2g}"))
    if size.runs:
        runs = {"runs_needed": math.ceil(size.runs * times), "runs": size.runs}
        return note(f"settle_{hoped_for}_runs", needed=needed, count=size.amount, **runs)
    return note(f"settle_{hoped_for}_{size.unit}", needed=needed, count=size.amount)


def rule_of(name: str, conditions: list[Condition], result: Score | Comparison | Audit | AuditByClass) -> Rule:
    outcome = worst(condition.outcome for condition in conditions)
    deciding = next(condition for condition in conditions if condition.outcome == outcome)
    about = {"name": name, "outcome": outcome}
    if outcome == "pass" and len(conditions) > 1:
        reason = finding("check.reason_all_pass", **about, count=len(conditions))
    elif deciding.estimate.undefined:
        reason = finding("check.reason_undefined", **about, subject=deciding.subject, why=deciding.estimate.undefined)
    elif deciding.advice and deciding.advice.code == "settle_strata":
        reason = finding(
            "check.reason_left_out", **about, subject=deciding.subject, share=deciding.advice.details.share
        )
    else:
        figures = {"estimate": deciding.estimate, "allowed": (deciding.at_least, deciding.at_most)}
        unit = {"metric": deciding.metric, "kind": result.kind, "interval": deciding.interval}
        reason = finding(f"check.reason_{outcome}", **about, subject=deciding.subject, **figures, **unit)
    if outcome == "fail":  # settling another condition would not save the rule
        conditions = [replace(each, advice=None) for each in conditions]
    return Rule(name, outcome, reason, tuple(conditions), result)
