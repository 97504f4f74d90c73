"""The report of a check: each rule's outcome, the evidence for it, and what was checked."""

import math
from collections.abc import Iterator, Sequence

from tarazu.render.view import Block, Bullets, Finding, Folded, Heading, Paragraph, Tone
from tarazu.render.views import common
from tarazu.render.views.common import intervals, table, with_interval, words
from tarazu.results import Check
from tarazu.results.check import Condition, Rule
from tarazu.wording.text import Text
from tarazu.wording.words import Words

_TONES: dict[str, Tone] = {"pass": "good", "fail": "bad", "inconclusive": "unsure"}


def check_blocks(result: Check, say: Words, reports: Sequence[Sequence[Block]]) -> Iterator[Block]:
    rules, plan = result.rules, result.plan
    deciding = sum(rule.outcome == result.outcome for rule in rules)
    yield Finding(say(f"check.{result.outcome}", count=deciding, rules=len(rules)), _TONES[result.outcome])
    if plan.sample:
        yield Paragraph(say("check.sample", sample=plan.sample))
    yield table(
        words(say("check.rule"), (say.name(rule.name) for rule in rules)),
        words(say("check.outcome"), (say(f"outcome.{rule.outcome}") for rule in rules)),
        styles=["plain" if rule.outcome == "pass" else "strong" for rule in rules],
    )
    for rule in rules:
        yield Heading(Text.of(say(f"outcome.{rule.outcome}"), ": ", say.name(rule.name)))
        yield Paragraph(say.note(rule.cause))
        yield from (_condition(condition, rule, say) for condition in rule.conditions)
        advice = [
            say("check.advice", subject=each.subject, advice=each.advice) for each in rule.conditions if each.advice
        ]
        yield Bullets(advice)
    yield Heading(say("check.checked"))
    files = [(plan.path, plan.sha256), *((each.path, each.sha256) for each in plan.inputs)]
    yield Bullets([say("check.file", path=path, hash=say.code(digest)) for path, digest in files])
    yield from common.closing(say, result, [say("check.method")])
    for rule, report in zip(rules, reports, strict=True):
        yield Folded(say("check.report", name=rule.name), report, in_text=True)


def _condition(condition: Condition, rule: Rule, say: Words) -> Block:
    least, most = condition.at_least, condition.at_most
    allowed = -math.inf if least is None else least, math.inf if most is None else most
    title = with_interval(say, say("check.allowed", range=say.range(least, most)), rule.result)
    return table(
        words(Text(), [say.note(condition.subject).capitalized()]),
        intervals(say, title, [condition.estimate], "score", include=[0], band=allowed),
        words(say("check.outcome"), [say(f"outcome.{condition.outcome}")]),
        legend=say("check.band"),
    )
