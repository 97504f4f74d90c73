"""The report of a check: which rules failed, each interval against what the plan allows, and what was checked."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from tarazu.render.view import Block, Bullets, Folded, Heading, Opening, Paragraph, Tone
from tarazu.render.views import blocks_of
from tarazu.render.views.shared.closing import LEADING_NOTES, closing, ledger
from tarazu.render.views.shared.measures import in_unit, units, with_interval
from tarazu.render.views.shared.tables import drawn, strong_if, table, undefined_reasons, words
from tarazu.results import Check, Comparison, Score
from tarazu.results.check import Condition, Rule
from tarazu.wording.text import Text
from tarazu.wording.words import Unit, Words

_TONES: dict[str, Tone] = {"fail": "bad", "inconclusive": "unsure", "pass": "good"}


def blocks(result: Check, say: Words) -> Iterator[Block]:
    plan = result.plan
    rules = [rule for outcome in _TONES for rule in result.rules if rule.outcome == outcome]
    yield _opening(result, rules, say)
    if plan.sample:
        yield Paragraph(say("check.sample", sample=plan.sample))
    for rule in rules:
        yield from _rule(rule, say)
    yield Heading(say("check.checked"))
    files = [(plan.path, plan.sha256), *((each.path, each.sha256) for each in plan.inputs)]
    yield Bullets([say("check.file", path=path, hash=say.code(digest)) for path, digest in files])
    yield from closing(say, result, [say("check.method"), say("check.in_full")])
    for rule in rules:
        in_text = bool(rule.result.settings.get("explain"))
        yield Folded(say("check.report", name=rule.name), blocks_of(rule.result, say), in_text)


def _opening(result: Check, rules: Sequence[Rule], say: Words) -> Opening:
    deciding = sum(1 for rule in rules if rule.outcome == result.outcome)
    details = [
        say("check.about_rule", outcome=say(f"outcome.{rule.outcome}"), name=rule.name, what=_reason(rule, say))
        for rule in rules
        if rule.outcome != "pass"
    ]
    details += [
        say("check.note_on_rule", name=rule.name, note=note)
        for rule in rules
        for note in rule.result.notes
        if note.code in LEADING_NOTES and note not in result.notes
    ]
    return Opening(say(f"check.{result.outcome}", count=deciding, rules=len(rules)), _TONES[result.outcome], details)


def _reason(rule: Rule, say: Words) -> Text:
    """The rule's own reason gives shares as the plan does. Here they are in points, like the pictures below."""
    deciding = next((each for each in rule.conditions if each.outcome == rule.outcome), None)
    if deciding is None or deciding.estimate.value is None or rule.cause.code == "reason_left_out":
        return say.note(rule.cause)
    unit = _unit(deciding, rule)
    return say(
        "check.outside" if rule.outcome == "fail" else "check.across",
        subject=say.note(deciding.subject).capitalized(),
        estimate=say.with_unit(say.estimate(deciding.estimate, unit), unit),
        allowed=_allowed(deciding, unit, say),
    )


def _unit(condition: Condition, rule: Rule) -> Unit:
    unit = units(condition.metric)
    if condition.metric.name == "ratio":
        return "ratio"
    if isinstance(rule.result, Score):
        return unit.level
    return unit.change if isinstance(rule.result, Comparison) else unit.gap


def _allowed(condition: Condition, unit: Unit, say: Words) -> Text:
    least, most = (None if end is None else say.setting(end, unit) for end in (condition.at_least, condition.at_most))
    return say.with_unit(say.between(least, most), unit)


def _rule(rule: Rule, say: Words) -> Iterator[Block]:
    yield Heading(Text.of(say(f"outcome.{rule.outcome}"), ": ", say.name(rule.name)))
    for _, alike in groupby(rule.conditions, key=lambda each: (each.at_least, each.at_most, _unit(each, rule))):
        yield _against_band(list(alike), rule, say)
    remarks = [
        *undefined_reasons(say, ((say.note(each.subject), each.estimate) for each in rule.conditions)).items,
        *(say("check.advice", subject=each.subject, advice=each.advice) for each in rule.conditions if each.advice),
        *(say.note(note) for note in rule.result.notes if note.code not in LEADING_NOTES),
    ]
    if rule.result.rows and rule.result.rows.left_out:
        remarks.append(ledger(say, rule.result.rows))
    yield Bullets(remarks)


def _against_band(conditions: Sequence[Condition], rule: Rule, say: Words) -> Block:
    first = conditions[0]
    unit = _unit(first, rule)
    band = -math.inf if first.at_least is None else first.at_least, math.inf if first.at_most is None else first.at_most
    allowed = say("check.allowed", range=_allowed(first, unit, say))
    title = with_interval(say, in_unit(say, say("check.found"), unit), rule.result)
    values = [each.estimate for each in conditions]
    return table(
        (say.note(each.subject).capitalized() for each in conditions),
        drawn(say, title, values, unit, _room_around(band, unit, conditions), band=band, band_name=allowed),
        words(say("check.outcome"), (say(f"outcome.{each.outcome}") for each in conditions)),
        styles=strong_if(each.outcome != "pass" for each in conditions),
        legend=say("check.band", range=_allowed(first, unit, say)),
        is_main=True,
    )


def _room_around(band: tuple[float, float], unit: Unit, conditions: Sequence[Condition]) -> list[float]:
    """Values for the axis to take in, so that both sides of each limit can be seen."""
    limits = [end for end in band if math.isfinite(end)]
    reach = max((abs((each.estimate.value or 0) - limit) for each in conditions for limit in limits), default=0)
    around = [limit + side * reach / 4 for limit in limits for side in (-1, 1)]
    if unit in ("share", "gap", "ratio"):
        around = [min(1, max(0, value)) for value in around]
    return [0, *around] if unit == "gap" else around
