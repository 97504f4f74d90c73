"""How good one model is."""

from collections.abc import Iterator

from tarazu.render.views.findings import entry
from tarazu.render.views.shared.measures import confidence_at, limits, units
from tarazu.results import Finding
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def sentences(finding: Finding, say: Words) -> Iterator[Text]:
    found = finding.details
    if finding.code == "no_total":
        yield entry(finding, say)
        return
    metric, unit = say.metric(found.metric.name), units(found.metric).level
    if finding.code == "weakest":
        part = say(f"score.of_{found.kind}", name=say.name(*found.key), by=say.crossed(found.by))
        yield entry(finding, say, part=part, metric=metric, estimate=say.estimate(found.score, unit))
        return
    blanks = {"name": say("score.on_task", **found) if found.task else say.name(found.name), "metric": metric}
    if finding.code != "undefined":
        blanks["value"] = say.amount(found.score.value, unit, found.score)
    if finding.code == "measured":
        blanks |= {"limits": limits(say, found.score, unit), "level": confidence_at(say, found.alpha)}
    yield entry(finding, say, **blanks)
