"""Which groups are under four-fifths of another's selection rate, and how sure that is."""

from collections.abc import Iterator
from typing import Any, get_args

from tarazu.analyze.findings.audited import Audited, by_columns, rounded
from tarazu.analyze.groups import in_any_order
from tarazu.common.notes import Key, Record
from tarazu.results.audit import GroupTable, Impact, Standing
from tarazu.results.base import Finding, Tone, finding

_GRAVEST_FIRST = get_args(Standing)
_UNDER_IN_SAMPLE = _GRAVEST_FIRST[:3]
_TONES: dict[str | None, Tone] = {"under_four_fifths": "bad", "reaches_four_fifths": "plain"}


def standings(audited: Audited, reversing_options: str | None) -> tuple[list[Finding], list[Finding]]:
    """Those that lead the report, with what they take to be the good outcome; and the rest."""
    found = sorted((each for table in by_columns(audited.tables) for each in _of_table(table)), key=_gravity)
    if not found:
        return [], []
    if found[0].code == "not_ruled_out":
        found.insert(0, finding("impact.none_under_in_sample", "unsure"))
    good_outcome = finding("impact.good_outcome", event=audited.scope.selected, reversed_by=reversing_options)
    first, *others = found
    also_lead = [e for e in others if e.code == "under_four_fifths" and len(e.details.by) == 1]
    return [first, good_outcome, *also_lead], [each for each in others if each not in also_lead]


def _gravity(found: Finding) -> tuple[Any, ...]:
    least = min(each.ratio.high or 0 for each in found.details.groups)
    return _GRAVEST_FIRST.index(found.code), len(found.details.by), not found.details.is_baseline, rounded(least)


def _of_table(table: GroupTable) -> Iterator[Finding]:
    """A named baseline may not have the highest rate, and then both comparisons are made."""
    own = {group.key: group.impact for group in table.groups if group.impact}
    highest = {key: impact.against_highest for key, impact in own.items() if impact.against_highest}
    yield from _against(table.by, own, baseline=None)
    yield from _against(table.by, highest, table.baseline)


def _against(by: Key, impacts: dict[Key, Impact], baseline: Key | None) -> Iterator[Finding]:
    """`baseline` is the one that was named, if these are against a higher group."""
    alike: dict[tuple[Standing, Key | None, Key | None], list[Record]] = {}
    for key in sorted(impacts, key=lambda key: (rounded(impacts[key].ratio.high), in_any_order(by, key))):
        if standing := (impact := impacts[key]).standing:
            group = Record({"key": key, "ratio": impact.ratio})
            alike.setdefault((standing, impact.against, impact.surely_under), []).append(group)
    gravest = min((standing for standing, _, _ in alike), key=_GRAVEST_FIRST.index, default=None)
    for (standing, against, surely_under), groups in alike.items():
        if standing in (*_UNDER_IN_SAMPLE, gravest):
            yield finding(
                f"impact.{standing}",
                _TONES.get(standing, "unsure"),
                by=by,
                groups=tuple(groups),
                against=against,
                is_baseline=impacts[groups[0].key].is_against_baseline,
                baseline=baseline,
                surely_under=surely_under,
            )
