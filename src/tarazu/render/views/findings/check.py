"""A plan's outcome, and its rules' reasons."""

from collections.abc import Iterator

from tarazu.common.notes import Note
from tarazu.render.views.findings import entry, worded
from tarazu.render.views.shared.measures import units
from tarazu.results import Finding
from tarazu.results.base import Metric
from tarazu.results.check import Interval
from tarazu.wording.text import Text
from tarazu.wording.words import Unit, Words


def sentences(finding: Finding, say: Words) -> Iterator[Text]:
    found, say = finding.details, say.as_in_plans()
    if finding.code == "note_on_rule":
        yield entry(finding, say, note=worded(found.note, say))
    elif "outcome" in found:
        yield say("check.about_rule", outcome=say(f"outcome.{found.outcome}"), name=found.name)
        yield _reason(finding, say)
    else:
        yield entry(finding, say)


def _reason(finding: Finding, say: Words) -> Text:
    found = finding.details
    if "estimate" not in found:
        return entry(finding, say, share=say.percent(found.get("share", 0)))
    unit = unit_of(found.metric, found.kind)
    return entry(
        finding,
        say,
        subject=subject_of(found.subject, found.interval, say),
        estimate=say.with_unit(say.estimate(found.estimate, unit), unit),
        allowed=allowed_range(found.allowed, unit, say),
    )


def subject_of(subject: Note, interval: Interval, say: Words) -> Text:
    return (say.note(subject) if interval == "usual" else say(f"check.by_{interval}", subject=subject)).capitalized()


def unit_of(metric: Metric, kind: str) -> Unit:
    if metric.name == "ratio":
        return "ratio"
    return {"score": units(metric).level, "comparison": units(metric).change}.get(kind, units(metric).gap)


def allowed_range(ends: tuple[float | None, float | None], unit: Unit, say: Words) -> Text:
    least, most = (None if end is None else say.setting(end, unit) for end in ends)
    return say.with_unit(say.between(least, most), unit)
