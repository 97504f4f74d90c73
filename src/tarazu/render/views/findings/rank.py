"""Which of many models lead."""

from collections.abc import Iterator

from tarazu.render.views.findings import entry
from tarazu.render.views.shared.measures import units
from tarazu.results import Finding
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def sentences(finding: Finding, say: Words) -> Iterator[Text]:
    found = finding.details
    metric = say.metric(found.metric.name) if "metric" in found else Text()
    yield entry(finding, say, metric=metric)
    if "needed" in found:
        remedies = [say(f"rank.more_than_{finding.code}", needed=found.needed)]
        if found.most_models:
            remedies.append(say("rank.fewer_models", count=found.most_models))
        if finding.code == "too_few_clusters":
            remedies.append(say("rank.only_these_clusters"))
        yield Text.joined(" ", remedies)
    if "score" in found:
        key = {"best": "top_score", "tied_for_first": "top_score_unsure", "all_tied": "top_score_unsure"}
        score = say.estimate(found.score, units(found.metric).level)
        yield say(f"rank.{key.get(finding.code, 'top_score_untested')}", name=found.name, metric=metric, estimate=score)
