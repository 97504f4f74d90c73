"""One model's audit: each subject's findings, merged by importance."""

from dataclasses import replace
from typing import Literal

from tarazu.analyze.findings import controls, gaps, impact, scores, sizes
from tarazu.analyze.findings.audited import Audited
from tarazu.common.notes import Record
from tarazu.results.base import Finding

CLAIMS = frozenset(
    {
        "under_four_fifths",
        "controlled_gap",
        "controlled_gap_reverses",
        "common_odds_differ",
        "gap_in_stratum",
        "differ_within_bands",
        "calibration_differs",
        "calibration_differs_in_range",
        "gap_at_most_thresholds",
    }
)
"""The codes with which an option's answer is that groups differ."""


def said_of(found: Finding, part: Literal["model", "class"], name: str) -> Finding:
    """One audit's finding, for a result that holds several."""
    return replace(found, details=Record({part: name, **found.details}))


def of_audit(audited: Audited, reversing_options: str | None = None) -> tuple[Finding, ...]:
    """The answer to --impact leads, or else the firmest difference. A finding of none leads only if there is none."""
    lead, of_columns, further = gaps.shown(audited)
    adverse, other_impact = impact.standings(audited, reversing_options)
    answer, *bounded = of_columns[:1] + gaps.not_shown(audited, lead)
    answers = [
        answer,
        *controls.answers(audited, lead),
        *scores.calibration_differs(audited),
        *of_columns[1:],
        *scores.other_answers(audited),
    ]
    if lead is None:
        answers.sort(key=lambda each: each.code not in CLAIMS)
    too_small, intersections_too_small = sizes.too_small(audited.tables)
    return (
        *adverse,
        *answers,
        *further,
        *too_small,
        *other_impact,
        *bounded,
        *gaps.base_rates(audited, lead),
        *controls.remarks(audited, lead),
        *scores.remarks(audited, lead),
        *intersections_too_small,
    )
