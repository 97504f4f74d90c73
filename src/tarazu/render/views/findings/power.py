"""What a study of some size can detect."""

from collections.abc import Iterator

from tarazu.render.views.findings import entry
from tarazu.render.views.shared.measures import units
from tarazu.results import Finding
from tarazu.wording.text import Text
from tarazu.wording.words import Words

_NEARLY_SURE = 0.999


def as_chance(say: Words, power: float) -> Text:
    """Never rounded to a certainty."""
    return say.amount(min(power, _NEARLY_SURE), "share")


def sentences(finding: Finding, say: Words) -> Iterator[Text]:
    found = finding.details
    if "power" in found:
        unit = units(found.metric).gap
        difference = say.with_unit(say.setting(float(f"{found.difference:.3g}"), unit), unit)
        yield entry(finding, say, difference=difference, power=as_chance(say, found.power))
        yield say("power.meaning", alpha=found.alpha, sides=say(f"sides.{found.alternative}"))
    elif finding.code == "like_pilot":
        yield entry(finding, say, metric=say.metric(found.metric.name))
    elif finding.code == "disagreement":
        yield entry(finding, say, disagreement=say.percent(found.disagreement))
    else:
        yield entry(finding, say)
