"""Decisions and scores that run against the reference, which is more often a misreading than a poor model."""

import math
from collections.abc import Collection, Mapping

import narwhals as nw
import numpy as np

from tarazu.common.notes import Note, note
from tarazu.common.reads import Reads
from tarazu.errors import InputError
from tarazu.items.clean import TRUTH
from tarazu.items.layout import Layout
from tarazu.items.roles import Reading
from tarazu.items.rows import HeldRowSet, RowSet
from tarazu.items.vocabulary import Vocabulary
from tarazu.wording.messages import Message

_FAR_BEYOND_CHANCE = 30
"""A likelihood-ratio statistic that chance reaches once in 20 million times."""
_POOR_CORRELATION = -0.1
_BEYOND_CHANCE = -3.29
"""Mann and Whitney's z, which chance reaches once in 2,000 times."""
_POOR_AUC = 0.45
_SCREENED_ROWS = 4096
_BINS_IN_A_DOUBLING = 8


def require_of_decisions(
    rows: RowSet, names: Mapping[str, str], reading: Reading, minus_ones: Collection[str] = ()
) -> None:
    """Decisions, as 1 and 0 in the columns of `names`, must not run against the reference far beyond chance.

    Outlier detectors write −1 for what they find, so a model that says −1 must not do so at all.
    """
    found = {column: _association(rows, column) for column in names}
    for column, (correlation, likelihood_ratio) in found.items():
        if correlation < 0 and column in minus_ones:
            raise InputError("cells.minus_one_inverted", column=names[column])
        if correlation < _POOR_CORRELATION and likelihood_ratio > _FAR_BEYOND_CHANCE:
            are_all = all(each < 0 for each, _ in found.values())
            advice = Message("cells.own_positive") if reading.threshold is None else _advice(are_all, reading)
            raise InputError("cells.inverted", column=names[column], correlation=round(correlation, 2), advice=advice)


def says_minus_one(column: Vocabulary, reference: Vocabulary) -> bool:
    """Whether a model writes −1 where the reference has another word for no."""
    return "-1" in column.distinct and "0" not in column.distinct and "-1" not in reference.distinct


def _association(rows: RowSet, column: str) -> tuple[float, float]:
    """The correlation with the reference, and the likelihood-ratio statistic."""
    counts = rows.combinations([TRUTH, column])
    cells = {(truth, said): counts.get((truth, said), 0) for truth in (0, 1) for said in (0, 1)}
    excess = cells[0, 0] * cells[1, 1] - cells[0, 1] * cells[1, 0]
    if not excess:
        return 0, 0
    truths = [cells[truth, 0] + cells[truth, 1] for truth in (0, 1)]
    saids = [cells[0, said] + cells[1, said] for said in (0, 1)]
    likelihood_ratio = 2 * sum(
        count * math.log(count * sum(truths) / (truths[truth] * saids[said]))
        for (truth, said), count in cells.items()
        if count
    )
    return excess / math.sqrt(math.prod(truths) * math.prod(saids)), likelihood_ratio


def of_scores(rows: RowSet, layout: Layout, reading: Reading) -> list[Note]:
    """Stop at scores whose AUC is under ½ beyond chance. If --positive confirms the reference, the opening says so."""
    found = {column: _auc(rows, column) for column in layout.outputs if not _plainly_rises(rows, column)}
    backwards = [column for column, (auc, z) in found.items() if auc < _POOR_AUC and z < _BEYOND_CHANCE]
    if backwards and not reading.positive:
        are_all = sum(auc < 0.5 for auc, _ in found.values()) == len(layout.outputs)
        column, advice = backwards[0], _advice(are_all, reading)
        raise InputError("cells.backwards", column=layout.names[column], auc=round(found[column][0], 2), advice=advice)
    return [note("runs_backwards", model=layout.names[column], leads=True) for column in backwards]


def _advice(are_all: bool, reading: Reading) -> Message:
    """An option turns every model's scores, so it serves only where all run backwards."""
    if not are_all:
        return Message("cells.turn_one")
    if reading.reads is Reads.PROBABILITIES:
        return Message("cells.of_the_other_class")
    return Message("cells.higher_is_positive" if reading.lower_is_better else "cells.lower_is_positive")


def _plainly_rises(rows: RowSet, column: str) -> bool:
    """A look at evenly spaced rows, which spares most models a pass over all of them."""
    if not isinstance(rows, HeldRowSet) or rows.size() != len(rows.table):
        return False
    step = max(1, len(rows.table) // _SCREENED_ROWS)
    truth, scores = (rows.table[each].gather_every(step).to_numpy() for each in (TRUTH, column))
    _, place = np.unique(scores, return_inverse=True)
    negatives, positives = (np.bincount(place, (truth == side) & ~np.isnan(scores)) for side in (0, 1))
    wins = float(positives @ (np.cumsum(negatives) - negatives / 2))
    return (
        _mann_whitney(wins, negatives.sum(), positives.sum(), ((negatives + positives) ** 3).sum())[1] > -_BEYOND_CHANCE
    )


def _auc(rows: RowSet, column: str) -> tuple[float, float]:
    """Without sorting the rows: from counts in narrow bins, which widen with the distance from a typical score."""
    given = rows.frame.filter(~nw.col(column).is_null() & ~nw.col(TRUTH).is_null())
    typical = RowSet(given.head(_SCREENED_ROWS)).aggregate(median=nw.col(column).median())["median"]
    away = nw.col(column) - (typical or 0.0)
    size = (away.abs().clip(1e-300).log(2) * _BINS_IN_A_DOUBLING).floor() + 10_000  # above 0
    binned = given.with_columns(bin=nw.when(away < 0).then(0 - size).otherwise(size)).group_by("bin")
    counts = binned.agg(no=rows.items(nw.col(TRUTH) == 0), yes=rows.items(nw.col(TRUTH) == 1))
    no, yes = (nw.col(side).cast(nw.Float64) for side in ("no", "yes"))
    counts = counts.with_columns(below=no.cum_sum().over(order_by="bin") - no / 2)
    sums = RowSet(counts).aggregate(
        wins=(yes * nw.col("below")).sum(), negatives=no.sum(), positives=yes.sum(), cubes=((no + yes) ** 3).sum()
    )
    return _mann_whitney(**sums)


def _mann_whitney(wins: float, negatives: float, positives: float, cubes: float) -> tuple[float, float]:
    """The AUC and its z. `wins` are the pairs in the right order, and `cubes` sums the cubed sizes of the ties."""
    if not negatives or not positives:
        return 0.5, 0.0
    auc, size = wins / (negatives * positives), negatives + positives
    variance = (size**3 - cubes) / (12 * negatives * positives * size * (size - 1))
    return auc, (auc - 0.5) / math.sqrt(variance) if variance > 0 else 0.0
