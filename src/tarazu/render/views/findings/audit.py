"""Gaps between groups, and groups that are too small to judge."""

from tarazu.render.views.findings.groups import Phrases
from tarazu.results import Finding
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def sentences(finding: Finding, say: Words) -> list[Text]:
    phrases, details = Phrases(finding, say), finding.details
    match finding.code:
        case "gap_shown":
            return [phrases.entry(), phrases.backing()]
        case "wider_gap":
            return [phrases.entry(sizes=phrases.sizes())]
        case "no_gap_shown":
            what = (
                say("audit.error_rates") if name == "equalized_odds" else phrases.names.compared(name)
                for name in details.gaps
            )
            caution = say("audit.roomy" if details.leaves_room else "audit.not_equal")
            return [phrases.entry(what=Text.joined(say("common.or"), what)), caution]
        case "gap_may_be_chance":
            unit = phrases.names.units(details.gap).gap
            return [phrases.entry(size=say.size(details.size.value, unit, details.size))]
        case "base_rates_differ" if details.with_scores:
            return [phrases.entry(), say("audit.cannot_all_be_equal")]
        case "too_small" | "small_but_differs" | "set_aside":
            groups = (say("audit.group_of_size", name=say.name(*each.key), count=each.n) for each in details.groups)
            return [phrases.entry(groups=say.listed(groups))]
        case "no_gap_in_classes":
            limits = (
                say("audit.in_any_class", by=say.crossed(each.by), limits=phrases.ruled_out(each.gaps))
                for each in details.tables
            )
            return [phrases.entry(), *limits, say("audit.not_equal")]
    return [phrases.entry()]
