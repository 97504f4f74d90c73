"""Every rate of every group in a table, and why one is undefined."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tarazu.analyze.estimates import parts_note
from tarazu.analyze.groups import ByGroup, Places
from tarazu.analyze.marginal import Inference, Marginal
from tarazu.common.notes import Key, Note, note
from tarazu.measures.base import ITEMS, Array
from tarazu.measures.decisions import RATES
from tarazu.results.audit import SCORE
from tarazu.results.base import ACCURACY
from tarazu.summarize.summary import Summary

NEGATIVE_ROW, POSITIVE_ROW, UNLABELLED_ROW = 0, 1, 2
OF_RATES = Inference(ACCURACY, "exact", is_share=True, range=(0, 1), why_undefined="metric_undefined")

_NAMES = tuple(RATES)
# [side of the decision (rejected, selected), rate]: whether the rate needs that side's outcomes.
_NEEDS = np.array([[name not in ("selection_rate", without) for name in _NAMES] for without in ("ppv", "npv")])


def series_of(rate: str, model: int) -> int:
    return model * len(_NAMES) + _NAMES.index(rate)


def rates_by_group(
    summary: Summary,
    keys: Sequence[Key],
    counts: Sequence[Array],
    has_truth: bool,
    included: Places,
    alpha: float,
    is_controlled: bool,
) -> ByGroup:
    """The series are each model's RATES. `counts` has each model's rows by [group, truth, decision]."""
    is_one_sided = np.concatenate([_unseen_sides(each) @ _NEEDS for each in counts], axis=1)
    moments = replace(summary.marginal, value=np.where(is_one_sided, np.nan, summary.marginal.value))

    def reason(group: int, series: int) -> Note:
        name, rows = _NAMES[series % len(_NAMES)], counts[0][group]
        if not has_truth and name != "selection_rate":
            return note("no_reference")
        if not rows.any():
            return note("no_rows")
        if name != "selection_rate" and not rows[:UNLABELLED_ROW].any():
            return note("no_labels")
        if is_one_sided[group, series]:
            return note("one_side_unlabelled")
        if is_controlled and summary.by_part.shape[1] > 1:
            return note("no_common_strata")
        cause = RATES[name].why_undefined
        return parts_note(moments, (group, series), cause) or note(
            "no_weight" if moments.rows[group, series] else cause
        )

    own, names = Marginal(moments, OF_RATES), _NAMES * len(counts)
    return ByGroup(keys, own, names, reason, summary.across, summary.pairs, included, alpha)


def _unseen_sides(counts: Array) -> Array:
    """[group, side of the decision]: whether it has rows, and none with an outcome, as with rejected applicants."""
    return np.asarray((counts[:, UNLABELLED_ROW] > 0) & (counts[:, :UNLABELLED_ROW].sum(axis=1) == 0))


def scores_by_group(
    summary: Summary, keys: Sequence[Key], inference: Inference, included: Places, alpha: float, is_controlled: bool
) -> ByGroup:
    """The series are each model's score."""

    def reason(group: int, series: int) -> Note:
        has_rows = summary.sums[ITEMS][group].any()
        if is_controlled and (summary.by_part.shape[1] > 1 or not has_rows):
            return note("no_common_strata")
        return parts_note(summary.marginal, (group, series), inference.why_undefined) or note(inference.why_undefined)

    own, names = Marginal(summary.marginal, inference), [SCORE] * summary.marginal.value.shape[1]
    return ByGroup(keys, own, names, reason, summary.across, summary.pairs, included, alpha)
