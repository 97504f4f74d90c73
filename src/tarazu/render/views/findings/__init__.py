"""Findings in words. Each subject has a module, whose `sentences(finding, say)` go by the finding's details alone."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from tarazu.render.view import Opening
from tarazu.results import Finding
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def opening(findings: Sequence[Finding], say: Words) -> Opening:
    """The first finding's first sentence is the headline, with any finding that `qualifies` it. Details follow."""
    first, *others = findings
    headline, *backing = _sentences(first, say)
    headline = Text.joined(" ", [headline, *(worded(each, say) for each in others if each.details.get("qualifies"))])
    details = (worded(each, say) for each in others if not each.details.get("qualifies"))
    return Opening(headline, first.tone, [*backing, *details])


def worded(finding: Finding, say: Words) -> Text:
    return Text.joined(" ", _sentences(finding, say))


def entry(finding: Finding, say: Words, /, **blanks: Any) -> Text:
    """The catalogue's entry for the finding's code. Its details fill whichever blanks are not given."""
    return say(f"{finding.subject}.{finding.code}", **{**finding.details, **blanks})


def _sentences(finding: Finding, say: Words) -> list[Text]:
    return list(import_module(f"{__name__}.{finding.subject}").sentences(finding, say))
