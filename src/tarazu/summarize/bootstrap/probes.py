"""What resampling cannot show: what swapping the models would do, and how far unseen items could move a value."""

import math
from collections.abc import Callable

import numpy as np

from tarazu.items.clean import CLUSTER, WEIGHT
from tarazu.measures.base import UNSEEN, Array
from tarazu.measures.resampled import Cells, Resampled
from tarazu.summarize.bootstrap.units import SEED, Rows, decoded

MOST_SWAPPED = 9
"""Units that differ, up to which every way to swap them is tried."""
ROUNDING = 1e-12
_PROBES = 8

Evaluate = Callable[[Rows, str, Array], Array]
"""[draw]: the value of a column of outputs, with each row taken `times[draw, row]` times."""


def differing_units(rows: Rows, differs: Array) -> int:
    if CLUSTER in rows.columns:
        return len(np.unique(rows.columns[CLUSTER][differs]))
    return int(rows.count[differs].sum())


def log_swap_tail(rows: Rows, a: str, b: str, evaluate: Evaluate) -> float:
    """Of all the ways to swap two models on the units that differ, the share whose lead is as large."""
    places = np.flatnonzero(rows.columns[a] != rows.columns[b])
    if CLUSTER in rows.columns:
        cluster = rows.columns[CLUSTER][places]
        members = (np.unique(cluster)[:, None] == cluster) * rows.count[places]
    else:
        members = np.eye(len(places), dtype=np.int64).repeat(rows.count[places], axis=0)
    outputs = np.concatenate([rows.columns[decoded(a)], rows.columns[decoded(b)][places]])
    both = rows.at(np.append(np.arange(len(rows)), places)).having({decoded(a): outputs})

    def of_a(ways: range) -> Array:
        swapped = (np.array(ways)[:, None] >> np.arange(len(members)) & 1) @ members
        kept = np.tile(rows.count, (len(ways), 1))
        kept[:, places] -= swapped
        return evaluate(both, a, np.hstack([kept, swapped]))

    values = np.concatenate([of_a(ways) for ways in both.batches(2 ** len(members))])
    leads = values[::-1] - values  # B has what A would have with the other units swapped
    falls_short = leads * np.sign(leads[0]) < abs(leads[0]) - ROUNDING * abs(values[0])
    return math.log(1 - falls_short.mean())


def unseen_moves(measure: Resampled, rows: Rows, output: str) -> tuple[float, float]:
    """How far UNSEEN further items would usually lower and raise the value, if each had another item's output.

    A value that so few cannot move, such as a median among ties, gets their share of what more of them would do.
    """
    seen, size = rows.cells(output), int(rows.count.sum())
    _, distinct = np.unique(rows.columns[output], return_index=True)
    references = np.random.default_rng(SEED).integers(len(rows), size=_PROBES)
    answers = distinct[np.linspace(0, len(distinct) - 1, _PROBES).round().astype(int)]
    typical = (rows.amounts @ rows.columns.get(WEIGHT, np.ones(len(rows)))) / rows.amounts.sum()
    cells = Cells(
        None if seen.truth is None else np.concatenate([seen.truth, seen.truth[references]]),
        np.concatenate([seen.output, _no_further_than_seen(seen, references, answers)]),
        None if seen.weight is None else np.append(seen.weight, np.full(_PROBES, typical)),
    )
    added = UNSEEN
    while True:
        extra = added * np.eye(_PROBES + 1, _PROBES, -1, np.int64)
        value, *moved = (measure.values(cells, np.append(rows.count, each)[None])[0] for each in extra)
        down, up = (_usual(side * (np.array(moved) - value), ROUNDING * abs(value)) for side in (-1, 1))
        if down or up:
            return down * UNSEEN / added, up * UNSEEN / added
        if added > size:
            return 0.0, 0.0
        added *= UNSEEN


def _no_further_than_seen(seen: Cells, references: Array, answers: Array) -> Array:
    """The outputs at `answers`. An estimate of a quantity misses its new reference by no more than the worst miss."""
    truth, outputs = seen.truth, seen.output
    are_estimates = outputs.ndim == 1 and outputs.dtype.kind == "f" and (outputs % 1).any()
    if not are_estimates or truth is None or truth.ndim > 1 or truth.dtype.kind not in "if":
        return np.asarray(outputs[answers])
    reach, near = np.abs(outputs - truth).max(), truth[references]
    return np.asarray(outputs[answers].clip(near - reach, near + reach))


def _usual(moves: Array, noise: float) -> float:
    """Of those that go this way at all."""
    return float(np.median(moves[moves > noise])) if (moves > noise).any() else 0.0
