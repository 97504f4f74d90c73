"""Gaps between groups, and groups that are too small to judge."""

from tarazu.render.views.findings.groups import Phrases
from tarazu.results import Finding
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def sentences(finding: Finding, say: Words) -> list[Text]:
    phrases, details = Phrases(finding, say), finding.details
    match finding.code:
        case "gap_shown":
            return [phrases.entry(contrast=phrases.contrast()), phrases.backing()]
        case "wider_gap":
            return [phrases.entry(rate=phrases.names.rate_name(details.rate), sizes=phrases.sizes(), **phrases.pair())]
        case "no_gap_shown":
            return _no_gap_shown(phrases)
        case "gap_bounded":
            return [phrases.entry(limits=phrases.ruled_out(details.gaps))]
        case "gap_may_be_chance":
            return [
                phrases.entry(size=say.size(details.size.value, phrases.names.units(details.gap).gap, details.size))
            ]
        case "base_rates_differ":
            return [
                phrases.entry(contrast=phrases.contrast()),
                *[say("audit.cannot_all_be_equal")] * details.with_scores,
            ]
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


def _no_gap_shown(phrases: Phrases) -> list[Text]:
    say, gaps = phrases.say, phrases.details.gaps
    what = (say("audit.error_rates") if name == "equalized_odds" else phrases.names.compared(name) for name in gaps)
    return [
        phrases.entry(what=Text.joined(say("common.or"), what), limits=phrases.ruled_out(gaps)),
        say("audit.roomy" if phrases.details.leaves_room else "audit.not_equal"),
    ]
