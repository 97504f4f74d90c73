"""Calibration, and the sweep of thresholds."""

from tarazu.render.views.findings.groups import Phrases
from tarazu.results import Finding
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def sentences(finding: Finding, say: Words) -> list[Text]:
    phrases, details = Phrases(finding, say), finding.details
    match finding.code:
        case "calibration_differs" | "calibration_differs_in_range":
            where = {"scores": score_range(say, *details.scores)} if "scores" in details else {}
            return [phrases.entry(**where), say("scores.pooled_gap", sizes=phrases.sizes())]
        case "no_calibration_gap":
            return [phrases.entry(most=say.size(details.size.high, "gap", details.size))]
        case "most_accurate":
            gaps = (
                say(
                    "scores.gaps_at_it",
                    by=say.crossed(each.by),
                    parity=say.estimate(each.demographic_parity, "gap"),
                    odds=say.estimate(each.equalized_odds, "gap"),
                )
                for each in details.gaps
            )
            accuracy = say.amount(details.accuracy.value, "share")
            return [phrases.entry(accuracy=accuracy), *gaps, say("scores.needs_new_data")]
    return [phrases.entry()]


def score_range(say: Words, lowest: float, highest: float) -> Text:
    return say.number(lowest) if lowest == highest else say("scores.bin", lowest=lowest, highest=highest)
