"""Groups compared within strata."""

from tarazu.render.views.findings.groups import Phrases
from tarazu.results import Finding
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def sentences(finding: Finding, say: Words) -> list[Text]:
    phrases, details = Phrases(finding, say), finding.details
    match finding.code:
        case "controlled_gap" | "controlled_gap_reverses":
            return [phrases.entry(contrast=phrases.contrast()), phrases.backing()]
        case "gap_in_stratum":
            return [phrases.entry(stratum=say.name(*details.stratum), contrast=phrases.contrast()), phrases.backing()]
        case "common_odds_differ":
            first = phrases.entry(odds=say.estimate(details.odds, "ratio"), **phrases.pair())
            return (
                [first, say("control.not_in_gap", limits=phrases.ruled_out(details.gaps))] if details.gaps else [first]
            )
        case "no_controlled_gap":
            first = phrases.entry(limits=phrases.ruled_out(details.gaps))
            return [first, say("control.then", contrast=phrases.contrast())] if "groups" in details else [first]
        case "differ_within_bands":
            return [phrases.entry(**phrases.pair())]
        case "strata_disagree":
            return [phrases.entry(baseline=say.name(*details.baseline))]
    return [phrases.entry()]
