"""A plan: its outcome, and the reason for each rule that does not pass."""

from collections.abc import Iterator, Sequence

from tarazu.results.base import Finding, Tone, finding
from tarazu.results.check import Outcome, Rule

_TONES: dict[Outcome, Tone] = {"fail": "bad", "inconclusive": "unsure", "pass": "good"}


def of_check(outcome: Outcome, rules: Sequence[Rule]) -> Iterator[Finding]:
    deciding = sum(1 for rule in rules if rule.outcome == outcome)
    yield finding(f"check.{outcome}", _TONES[outcome], count=deciding, rules=len(rules))
    for unmet in ("fail", "inconclusive"):
        yield from (rule.cause for rule in rules if rule.outcome == unmet)
    for rule in rules:
        of_notes = (each for each in rule.result.findings if each.subject == "note")
        yield from (finding("check.note_on_rule", name=rule.name, note=each) for each in of_notes)
