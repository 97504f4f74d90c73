"""Two models' audits."""

from tarazu.render.views.findings.groups import Phrases
from tarazu.render.views.shared.measures import confidence_at, has_interval, limits, units
from tarazu.results import Finding
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def sentences(finding: Finding, say: Words) -> list[Text]:
    phrases, details = Phrases(finding, say), finding.details
    match finding.code:
        case "gap_grew" | "gap_shrank" | "gap_change_not_shown":
            return _change(phrases)
        case "quality_improves" | "quality_falls" | "quality_change_not_shown":
            unit, change = units(details.metric), details.change
            before, after = (say.amount(details[each], unit.level, change) for each in ("before", "after"))
            difference = say.with_unit(say.estimate(change, unit.change), unit.change)
            metric = say.metric(details.metric.name)
            return [phrases.entry(metric=metric, before=before, after=after, change=difference)]
        case "selects_nobody" | "selects_everybody" | "lopsided":
            before, after = say.amount(details.before, "share"), say.amount(details.after, "share")
            return [phrases.entry(before=before, after=after)]
    return [phrases.entry()]


def _change(phrases: Phrases) -> list[Text]:
    say, details = phrases.say, phrases.details
    unit, change = phrases.names.units(details.gap), details.change
    before, after = say.amount(details.before, unit.gap, change), say.size(details.after, unit.gap, change)
    found = [phrases.entry(before=before, after=after)]
    if has_interval(change):
        level = confidence_at(say, details.alpha)
        found.append(say("change.limits", limits=limits(say, change, unit.change), level=level))
    return [*found, say("change.by_chance")] if details.stands_out_alone else found
