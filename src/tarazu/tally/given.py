"""Tallies from counts that the user already has."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tarazu.common.spelling import as_text
from tarazu.counts import Decisions, GroupCounts, Scores, ScoreSums
from tarazu.errors import InputError, examples, quoted
from tarazu.tally.groups import require_few_groups

_LARGEST_COUNT = 10**12
_CELLS = ("tn", "fp", "fn", "tp")


def _count(name: str, value: Any) -> int:
    try:
        number = float("nan") if isinstance(value, bool) else float(value)
    except (TypeError, ValueError):
        number = float("nan")
    if number < 0:
        raise InputError(f"{name} is negative ({value}). A count is zero or more.")
    if not number.is_integer() or number > _LARGEST_COUNT:
        raise InputError(f"{name} must be a whole number up to {_LARGEST_COUNT:,}, not {quoted(value)}.")
    return int(number)


def paired_counts(cells: Mapping[str, Any]) -> Scores:
    both, only_a, only_b, neither = (_count(name, value) for name, value in cells.items())
    n = both + only_a + only_b + neither
    if not n:
        raise InputError("All four counts are zero, so there is nothing to compare.")
    sums = (np.array(each, float) for each in ([n], [[both + only_a, both + only_b]], [[only_a + only_b]]))
    return Scores(("A", "B"), binary=True, lower_is_better=False, overall=ScoreSums.of_bits(*sums))


def group_counts(groups: Mapping[Any, Mapping[str, Any]]) -> Decisions:
    if not isinstance(groups, Mapping) or not groups:
        raise InputError('Give the counts of each group, as in {"A": dict(tp=40, fp=20, fn=10, tn=30), …}.')
    require_few_groups(len(groups), ["group"])
    rows = np.zeros((len(groups), 6))
    for row, (name, cells) in zip(rows, groups.items(), strict=True):
        if not isinstance(cells, Mapping) or set(cells) != set(_CELLS):
            raise InputError(
                f"The group {quoted(name)} needs exactly the counts {examples(_CELLS[::-1])}, not {quoted(cells)}."
            )
        row[:4] = [_count(f"{cell} of {quoted(name)}", cells[cell]) for cell in _CELLS]
    if not rows.any():
        raise InputError("Every count is zero, so there is nothing to audit.")
    table = GroupCounts(("group",), tuple((as_text(name),) for name in groups), rows, np.zeros(len(groups)))
    return Decisions(("model",), True, GroupCounts((), ((),), rows.sum(axis=0, keepdims=True), np.zeros(1)), (table,))
