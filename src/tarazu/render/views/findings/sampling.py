"""What an answer is about."""

from collections.abc import Iterator

from tarazu.render.views.findings import entry
from tarazu.results import Finding
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def sentences(finding: Finding, say: Words) -> Iterator[Text]:
    yield entry(finding, say)
    if "agreement" in finding.details:
        yield say("sampling.agreement", agreement=say.amount(finding.details.agreement, "share"))
    if "correlation" in finding.details:
        yield say("sampling.correlation", correlation=round(finding.details.correlation, 2))
