"""The report of a check: which rules failed, each interval against what the plan allows, and what was checked."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from tarazu.render.view import Bullets, Folded, Heading, Paragraph, ReportBlock
from tarazu.render.views import blocks_of
from tarazu.render.views.findings import opening
from tarazu.render.views.findings.check import allowed_range, subject_of, unit_of
from tarazu.render.views.shared.closing import closing, further_notes, ledger
from tarazu.render.views.shared.measures import in_unit, with_interval
from tarazu.render.views.shared.tables import drawn, strong_if, table, undefined_reasons, words
from tarazu.results import Check
from tarazu.results.check import Condition, Rule
from tarazu.wording.text import Text
from tarazu.wording.words import Unit, Words

_GRAVEST_FIRST = ("fail", "inconclusive", "pass")


def blocks(result: Check, say: Words) -> Iterator[ReportBlock]:
    plan, say = result.plan, say.as_in_plans()
    rules = [rule for outcome in _GRAVEST_FIRST for rule in result.rules if rule.outcome == outcome]
    yield opening(result.findings, say)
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


def _unit(condition: Condition, rule: Rule) -> Unit:
    return unit_of(condition.metric, rule.result.kind)


def _allowed(condition: Condition, unit: Unit, say: Words) -> Text:
    return allowed_range((condition.at_least, condition.at_most), unit, say)


def _rule(rule: Rule, say: Words) -> Iterator[ReportBlock]:
    yield Heading(Text.of(say(f"outcome.{rule.outcome}"), ": ", say.name(rule.name)))
    for _, alike in groupby(rule.conditions, key=lambda each: (each.at_least, each.at_most, _unit(each, rule))):
        yield _against_band(list(alike), rule, say)
    remarks = [
        *undefined_reasons(say, ((say.note(each.subject), each.estimate) for each in rule.conditions)).items,
        *(say("check.advice", subject=each.subject, advice=each.advice) for each in rule.conditions if each.advice),
        *further_notes(rule.result, say),
    ]
    if rule.result.rows and rule.result.rows.left_out:
        remarks.append(ledger(say, rule.result.rows))
    yield Bullets(remarks)


def _against_band(conditions: Sequence[Condition], rule: Rule, say: Words) -> ReportBlock:
    first = conditions[0]
    unit = _unit(first, rule)
    band = -math.inf if first.at_least is None else first.at_least, math.inf if first.at_most is None else first.at_most
    allowed = say("check.allowed", range=_allowed(first, unit, say))
    title = with_interval(say, in_unit(say, say("check.found"), unit), rule.result)
    values = [each.estimate for each in conditions]
    return table(
        (subject_of(each.subject, each.interval, say) for each in conditions),
        drawn(say, title, values, unit, _room_around(band, unit, conditions), band=band, band_name=allowed),
        words(say("check.outcome"), (say(f"outcome.{each.outcome}") for each in conditions)),
        styles=strong_if(each.outcome != "pass" for each in conditions),
        legend=say("check.band", range=_allowed(first, unit, say)),
        is_main=True,
    )


def _room_around(band: tuple[float, float], unit: Unit, conditions: Sequence[Condition]) -> list[float]:
    """Values for the axis to take in, so that both sides of each limit can be seen."""
    limits = [end for end in band if math.isfinite(end)]
    furthest = max((abs((each.estimate.value or 0) - limit) for each in conditions for limit in limits), default=0)
    around = [limit + side * furthest / 4 for limit in limits for side in (-1, 1)]
    if unit in ("share", "gap", "ratio"):
        around = [min(1, max(0, value)) for value in around]
    return [0, *around] if unit == "gap" else around
