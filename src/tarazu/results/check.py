"""The result of `check`."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from tarazu.common.notes import Note
from tarazu.results.audit import Audit, AuditByClass
from tarazu.results.base import ACCURACY, Estimate, Finding, Metric, Result
from tarazu.results.comparison import Comparison
from tarazu.results.score import Score

Outcome = Literal["pass", "fail", "inconclusive"]
Interval = Literal["usual", "cautious", "simultaneous"]


@dataclass(frozen=True, slots=True)
class Condition:
    """One interval held against the range that the plan allows. An open end of the range is None."""

    subject: Note
    estimate: Estimate
    at_least: float | None
    at_most: float | None
    outcome: Outcome
    advice: Note | None  # what would settle it
    metric: Metric = ACCURACY  # for its unit
    interval: Interval = "usual"  # unless "usual", it is wider than the one in the rule's own report


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    outcome: Outcome
    _reason: Finding = field(repr=False)
    conditions: tuple[Condition, ...]
    result: Score | Comparison | Audit | AuditByClass

    @property
    def reason(self) -> str:
        """Why the rule has its outcome, in English."""
        return self._reason.message

    @property
    def cause(self) -> Finding:
        return self._reason


@dataclass(frozen=True, slots=True)
class Fingerprint:
    path: str
    sha256: str


@dataclass(frozen=True, slots=True)
class Plan:
    path: str
    sha256: str
    sample: str | None
    inputs: tuple[Fingerprint, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Check(Result):
    """A plan's rules and their outcomes. It is true only if every rule passes."""

    kind: ClassVar[str] = "check"

    outcome: Outcome
    plan: Plan
    rules: tuple[Rule, ...]

    def __bool__(self) -> bool:
        return self.outcome == "pass"

    def __repr__(self) -> str:
        # pytest shows only the ends of a long repr, so this one is the reasons alone.
        reasons = " ".join(rule.reason for rule in self.rules if rule.outcome != "pass")
        return f"<Check {self.outcome}. {reasons}>" if reasons else f"<Check {self.outcome}>"
