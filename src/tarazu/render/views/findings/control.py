"""Groups compared within strata."""

from tarazu.render.views.findings.groups import Phrases
from tarazu.results import Finding
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def sentences(finding: Finding, say: Words) -> list[Text]:
    phrases, details = Phrases(finding, say), finding.details
    match finding.code:
        case "controlled_gap" | "controlled_gap_reverses":
            return [phrases.entry(), phrases.backing()]
        case "gap_in_stratum":
            return [phrases.entry(stratum=say.name(*details.stratum)), phrases.backing()]
        case "common_odds_differ":
            first = phrases.entry(odds=say.estimate(details.odds, "ratio"), **phrases.pair())
            if details.gaps:
                return [first, say("control.not_in_gap", limits=phrases.ruled_out(details.gaps))]
            return [first]
        case "no_controlled_gap" if "groups" in details:
            return [phrases.entry(), say("control.then", contrast=phrases.contrast())]
        case "differ_within_bands":
            return [phrases.entry(**phrases.pair())]
        case "strata_disagree":
            return [phrases.entry(baseline=say.name(*details.baseline))]
    return [phrases.entry()]
