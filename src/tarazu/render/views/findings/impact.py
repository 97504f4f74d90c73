"""Adverse impact."""

from tarazu.render.views.findings.groups import Phrases
from tarazu.results import Finding
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def sentences(finding: Finding, say: Words) -> list[Text]:
    phrases, details = Phrases(finding, say), finding.details
    if finding.code == "none_under_in_sample":
        return [phrases.entry()]
    if finding.code == "good_outcome":
        return [phrases.entry(), _how_to_reverse(details.reversed_by, details.event.code, say)]
    groups = [say("impact.group", name=say.name(*e.key), ratio=say.estimate(e.ratio, "ratio")) for e in details.groups]
    against, lesser = say.name(*details.against), say.name(*details.surely_under or details.against)
    rate = say("impact.rate_of_baseline" if details.is_baseline else "impact.highest_rate", name=against)
    found = [phrases.entry(groups=say.listed(groups), count=len(groups), rate=rate, other=lesser)]
    if lesser != against:
        found.append(say("impact.ratio_is_to", rate=rate))
    if details.baseline:
        found.append(say("impact.above_baseline", name=against, baseline=say.name(*details.baseline)))
    return found


def _how_to_reverse(options: str | None, event: str, say: Words) -> Text:
    if options is None:
        return say("impact.reverse_in_data")
    if not event.endswith("_below"):
        return say("impact.reverse_with", options=say.code(options))
    return say("impact.reverse_without_and_with" if options else "impact.reverse_without", options=say.code(options))
