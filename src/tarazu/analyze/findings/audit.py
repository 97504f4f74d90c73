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
    shown = gaps.shown(audited)
    adverse, other_impact = impact.standings(audited, reversing_options)
    of_scores = list(scores.answers(audited))
    calibration = [each for each in of_scores if each.code.startswith("calibration_differs")]
    answer, *bounded = shown.of_columns[:1] + gaps.not_shown(audited, shown.lead)
    answers = [answer, *controls.answers(audited, shown.lead), *calibration, *shown.of_columns[1:]]
    answers += [each for each in of_scores if each not in calibration]
    if shown.lead is None:
        answers.sort(key=lambda each: each.code not in CLAIMS)
    too_small, intersections_too_small = sizes.too_small(audited.tables)
    return (
        *adverse,
        *answers,
        *shown.further,
        *too_small,
        *other_impact,
        *bounded,
        *gaps.base_rates(audited, shown.lead),
        *controls.remarks(audited, shown.lead),
        *scores.remarks(audited, shown.lead),
        *intersections_too_small,
    )
