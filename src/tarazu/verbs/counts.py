"""Answers from counts that the user already has. Each count is a row with that frequency."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tarazu.common.limits import MOST_GROUPS
from tarazu.common.spelling import as_text
from tarazu.errors import InputError, LimitError
from tarazu.items.clean import COUNT, TRUTH, Grouping, Items, Ledger, ModelOutputs, group, output
from tarazu.measures.means import Accuracy, MarkedShare
from tarazu.options.conflicts import refuse
from tarazu.options.declared import Options
from tarazu.options.values import as_number
from tarazu.results import Audit, Comparison
from tarazu.results.base import ACCURACY
from tarazu.summarize.sample import sample_of
from tarazu.verbs.origin import origin_of
from tarazu.wording.messages import examples

PAIRED_CELLS = ("both_right", "only_a_right", "only_b_right", "both_wrong")
GROUP_CELLS = ("tp", "fp", "fn", "tn")
_LARGEST_COUNT = 10**12


def _count(name: str, value: Any) -> int:
    try:
        number = as_number(value)
    except (TypeError, ValueError):
        number = np.nan
    if number < 0:
        raise InputError("analysis.negative_count", name=name, value=value)
    if not number.is_integer() or number > _LARGEST_COUNT:
        raise InputError("analysis.not_a_count", name=name, most=_LARGEST_COUNT, value=str(value))
    return int(number)


@np.errstate(all="ignore")
def compare_cells(cells: Mapping[str, Any], options: Options) -> Comparison:
    from tarazu.verbs.compare import comparison_of
    from tarazu.verbs.study import Study

    refuse(options.method == "jackknife", "options.jackknife_needs_rows")
    counts = [_count(name, cells[name]) for name in PAIRED_CELLS]
    if not sum(counts):
        raise InputError("analysis.nothing_to_compare")
    rows = {output(0): np.array([1, 1, 0, 0]), output(1): np.array([1, 0, 1, 0]), COUNT: np.array(counts, float)}
    items = Items(rows, (ModelOutputs("A", (0,)), ModelOutputs("B", (1,))), Ledger(sum(counts), {}), is_binary=True)
    study = Study(sample_of(items), MarkedShare(Accuracy.name), ACCURACY, options)
    origin = origin_of(options, counts=[",".join(map(str, counts))])
    return replace(comparison_of([study], None, options), origin=origin)


@np.errstate(all="ignore")
def audit_cells(groups: Mapping[Any, Mapping[str, Any]], options: Options) -> Audit:
    from tarazu.verbs.audit import audit_of_decisions

    if not isinstance(groups, Mapping) or not groups:
        raise InputError("analysis.counts_of_groups")
    if len(groups) > MOST_GROUPS:
        raise LimitError("summarize.groups", columns=examples(["group"]), count=len(groups), most=MOST_GROUPS)
    counts = {as_text(name): _of_group(as_text(name), cells) for name, cells in groups.items()}
    total, places = sum(map(sum, counts.values())), np.arange(len(counts))
    if not total:
        raise InputError("analysis.nothing_to_audit")
    rows = {
        group(0): np.repeat(places, len(GROUP_CELLS)),
        TRUTH: np.tile([1, 0, 1, 0], len(counts)),
        output(0): np.tile([1, 1, 0, 0], len(counts)),
        COUNT: np.array(list(counts.values()), float).ravel(),
    }
    groupings, empty = {group(0): Grouping("group", tuple(counts))}, {group(0): places, COUNT: 0 * places}
    items = Items(rows, (ModelOutputs("model", (0,)),), Ledger(total, {}), groupings=groupings, dropped=empty)
    written = [f"{name}={','.join(map(str, cells))}" for name, cells in counts.items()]
    return replace(audit_of_decisions(items, options), rows=None, origin=origin_of(options, counts=written))


def _of_group(name: str, cells: Any) -> list[int]:
    if not isinstance(cells, Mapping) or set(cells) != set(GROUP_CELLS):
        raise InputError("analysis.cells_of_group", name=name, cells=examples(GROUP_CELLS), given=str(cells))
    return [_count(f"{name}: {cell}", cells[cell]) for cell in GROUP_CELLS]
