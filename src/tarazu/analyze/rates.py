"""Every rate of every group in a table: its value, whether it is defined, and what its rows are worth."""

from fractions import Fraction
from typing import Any

import numpy as np

from tarazu.analyze.estimates import clustering
from tarazu.common.notes import Note, note
from tarazu.counts import MEASURES, RATES, UNLABELLED, Decisions, GroupCounts
from tarazu.stats import Floats
from tarazu.stats.design import Design, paired_design, rate_design, weighted_size
from tarazu.stats.rates import Limits, clopper_pearson

_EMPTY = {
    "selection_rate": "no_rows",
    "base_rate": "no_labels",
    "tpr": "no_positives",
    "fpr": "no_negatives",
    "fnr": "no_positives",
    "tnr": "no_negatives",
    "ppv": "none_selected",
    "npv": "all_selected",
    "accuracy": "no_labels",
}
# [rate, side of the decision (rejected, selected)]: whether the rate needs that side's outcomes.
_NEEDS = np.array([[name not in ("selection_rate", "ppv"), name not in ("selection_rate", "npv")] for name in RATES])


class Rates:
    """Arrays run over [group, measure], the measures being those of `counts.MEASURES`."""

    def __init__(self, counts: GroupCounts, tally: Decisions) -> None:
        self.counts, self.has_truth, self.models = counts, tally.has_truth, len(tally.models)
        value, counted = MEASURES[self.models]
        self.rows = counts.rows @ counted.T
        weight, squared = counts.weights or (counts.rows, counts.rows)
        self.top, self.bottom = weight @ value.T, weight @ counted.T
        self.nonzero = weight @ np.abs(value).T  # a change's disagreements
        with np.errstate(divide="ignore", invalid="ignore"):
            self.value = self.top / self.bottom
            row_variance = np.maximum(self.nonzero * self.bottom - self.top**2, 0) / self.bottom**2
            kish = size = self.rows
            if counts.weights:
                kish = self.bottom**2 / (squared @ counted.T)
                scatter = np.einsum("gc,gmc->gm", squared, counted * (value - self.value[..., None]) ** 2)
                size = weighted_size(kish, row_variance, scatter / self.bottom**2)
            clusters = clustering(counts.spread)
            self.design = rate_design(self.value, self.rows, kish, size, clusters)
            self.paired_design = (
                paired_design(row_variance, self.rows, kish, size, clusters) if self.models > 1 else None
            )
        self._one_sided = np.zeros(self.value.shape, bool)
        for model in range(self.models):
            cells = self.cells(model)
            unseen = (cells[:, UNLABELLED] > 0) & (cells[:, :UNLABELLED].sum(axis=1) == 0)
            self._one_sided[:, self.of(model)] = unseen @ _NEEDS.T
        self.value[self._one_sided] = np.nan
        self._fractions = self.top.astype(np.int64).tolist(), self.bottom.astype(np.int64).tolist()

    @staticmethod
    def of(model: int) -> slice:
        return slice(model * len(RATES), (model + 1) * len(RATES))

    def cells(self, model: int) -> Floats:
        """[group, truth, decision]"""
        cells: Floats = self.counts.rows.reshape(-1, 3, 2, self.models).sum(axis=3 - model)
        return cells

    def number(self, group: int, measure: int) -> float | Fraction:
        """Counts give exact fractions; weights do not."""
        if self.counts.weights:
            return float(self.value[group, measure])
        return Fraction(self._fractions[0][group][measure], self._fractions[1][group][measure])

    def reason(self, group: int, measure: int) -> Note:
        """Why a rate is undefined."""
        name = RATES[measure % len(RATES)]
        if not self.has_truth and name != "selection_rate":
            return note("no_reference")
        if not self.rows[group, 0] or not self.rows[group, RATES.index("accuracy")]:
            return note("no_labels" if self.rows[group, 0] and name != "selection_rate" else "no_rows")
        if self._one_sided[group, measure]:
            return note("one_side_unlabelled")
        return note("no_weight" if self.rows[group, measure] else _EMPTY[name])

    def limits(self, at: Any, tail: float) -> Limits:
        design = Design(self.design.size[at], self.design.df[at])
        return clopper_pearson(self.value[at], design.size, tail, design.df)

    def correlation(self, measure: Any, first: Any, second: Any) -> Floats | float:
        """Between groups that share clusters. Only a negative one is used, since that alone widens an interval."""
        shared, spread = self.counts.shared, self.counts.spread
        if shared is None or spread is None:
            return 0.0
        scale = np.sqrt(spread.cr3[first, measure] * spread.cr3[second, measure])
        return np.where(scale > 0, shared[measure, first, second] / np.where(scale > 0, scale, 1), 0).clip(-1, 0)
