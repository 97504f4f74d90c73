"""A note that the answer would mislead without."""

from collections.abc import Iterator

from tarazu.results import Finding
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def sentences(finding: Finding, say: Words) -> Iterator[Text]:
    yield say.note(finding)
