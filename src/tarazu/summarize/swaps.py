"""The third pass, for the sign-flip test: each unit's contribution to a difference, where few units differ.

A unit is a cluster, or else an item. Its contribution is Σ slope × (B's term − A's term), with the slopes taken at
the two models' pooled sums. No swap changes those, so the test is exact for a measure that is not a mean too.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

import numpy as np

from tarazu.items.clean import COUNT
from tarazu.measures.base import ITEMS, Array, Column, Sums
from tarazu.summarize.influence import Influence
from tarazu.summarize.rows import SLOT, Block, Engine, Pairs, Requests, Slots, Total, take
from tarazu.summarize.summary import Moments
from tarazu.summarize.totals import Scan, Totals

MOST_DIFFERING = 1000
"""Units, up to which the test is exact."""
_SURELY_MANY = 2.5 * MOST_DIFFERING  # that many contributions, less their mean, have (Σe²)²/Σe⁴ under this
_MOST_HELD_UNCOUNTED = 100_000  # units
_PAIRS_IN_A_PASS = 64
_ROUNDING = 1e-12
_NUDGE = 1e-6  # of an item, so that a measure which is probed an item at a time gives its derivative


@dataclass(frozen=True, slots=True)
class Contributions:
    """One difference in one slice. A ranking has many, so they are worked out only when they are needed."""

    a: Array  # what each unit adds to the model's value
    b: Array
    count: Array | None  # of each such unit
    lead: float

    def nonzero(self) -> Array | None:
        """With the sign that makes the lead positive. None if there are too many."""
        contributions = self.b - self.a if self.lead >= 0 else self.a - self.b
        sizes = np.abs(contributions)
        differs = sizes > np.maximum(_ROUNDING * np.abs(self.a), _NUDGE * sizes.max(initial=0))
        counts = np.ones(np.count_nonzero(differs)) if self.count is None else self.count[differs]
        return None if counts.sum() > MOST_DIFFERING else contributions[differs].repeat(counts.astype(np.intp))


def contributions_of(scan: Scan, totals: Totals, paired: Moments) -> Array:
    """[slice, pair]: its `Contributions`, or None where many units differ."""
    found = np.full(paired.value.shape, None, object)
    clusters = paired.clusters
    squares, fourths = (clusters.cr3, clusters.fourth_moment) if clusters else (paired.variance, paired.fourth_moment)
    are_many = (squares**2 > _SURELY_MANY * fourths) & (fourths > np.finfo(float).tiny)
    is_wanted = ~are_many & ~np.isnan(paired.value)
    is_small = paired.units.max(axis=1)[is_wanted.any(axis=1)].sum() <= _MOST_HELD_UNCOUNTED
    for places, columns in _passes(scan, totals, np.flatnonzero(is_wanted.any(axis=0)), is_small):
        is_few = is_wanted[:, places] if is_small else is_wanted[:, places] & (columns.differing() <= MOST_DIFFERING)
        for at, held in columns.held(is_few, every_unit=is_small):
            for pair in np.flatnonzero(is_few[at]).tolist():
                a, b = (held[str(side[pair])] for side in columns.pairs)
                found[at, places[pair]] = Contributions(a, b, held.get(COUNT), paired.value[at, places[pair]])
    return found


def _passes(scan: Scan, totals: Totals, wanted: Array, is_small: bool) -> Iterator[tuple[Array, "_Units"]]:
    """Each pair has two columns of its own. A linear measure needs only a column for each model."""
    if scan.measure.is_linear and is_small and len(wanted) > _PAIRS_IN_A_PASS:
        series = np.arange(len(scan.series))
        the_first = Pairs(*(side[:1].repeat(len(series)) for side in scan.pairs))
        yield wanted, _Units(scan, totals, series, the_first, Pairs(*(side[wanted] for side in scan.pairs)))
        return
    for start in range(0, len(wanted), _PAIRS_IN_A_PASS):
        places = wanted[start : start + _PAIRS_IN_A_PASS]
        first, second = (side[places] for side in scan.pairs)
        pooled, pairs = Pairs(np.tile(first, 2), np.tile(second, 2)), Pairs(*np.arange(2 * len(places)).reshape(2, -1))
        yield places, _Units(scan, totals, np.append(first, second), pooled, pairs)


class _Units:
    """A row for each unit and slice, with a column for each of `series`: what the unit adds to that model's value.

    `pooled` has, for each column, the two series at whose sums its slopes are taken. `pairs` are of the columns.
    """

    def __init__(self, scan: Scan, totals: Totals, series: Array, pooled: Pairs, pairs: Pairs) -> None:
        self.pairs, self._slices = pairs, scan.strata.shape[0]
        chosen = replace(scan, series=[scan.series[place] for place in series.tolist()])
        influence = Influence(chosen, totals, _pooled_slopes(scan, totals, pooled, np.diff(chosen.starts)))

        def of_items(block: Block) -> Block:
            return {str(place): each for place, each in enumerate(influence.of_items(block, chosen.terms(block)))}

        slots = scan.strata.slices.slots
        self._rows: Engine = scan.sample.rows
        self._columns: Callable[[Block], Block] = lambda block: {**of_items(block), SLOT: slots(block).code}
        if scan.sample.is_clustered:
            self._rows = self._rows.by_cluster(slots, of_items)
            self._columns = lambda block: {name: block[name] for name in (*map(str, range(len(series))), SLOT)}

    def _differs(self, columns: Block) -> Sequence[Column]:
        return [columns[str(first)] != columns[str(second)] for first, second in zip(*self.pairs, strict=True)]

    def differing(self) -> Array:
        """[slice, pair]: on how many units."""

        def ask(block: Block) -> Requests:
            columns = self._columns(block)
            return dict(enumerate(Total(each, Slots(columns[SLOT], self._slices)) for each in self._differs(columns)))

        return np.stack(list(self._rows.sums(ask).values()), axis=1)

    def held(self, is_wanted: Array, every_unit: bool) -> Iterator[tuple[int, Block]]:
        """For each slice with a wanted pair: the units on which such a pair differs, or else all of them."""
        has_one: Array = np.any(is_wanted, axis=1)
        if not has_one.any():
            return

        def is_kept(columns: Block) -> Column:
            if every_unit:
                return take(has_one, columns[SLOT])
            by_pair = zip(self._differs(columns), is_wanted.T, strict=True)
            return reduce(or_, (differs & take(slices, columns[SLOT]) for differs, slices in by_pair if slices.any()))

        rows = self._rows.collected(self._columns, is_kept)
        order = np.argsort(rows[SLOT], kind="stable")
        starts = np.searchsorted(rows[SLOT][order], np.arange(self._slices + 1))
        for at in np.flatnonzero(has_one).tolist():
            yield at, {name: column[order[starts[at] : starts[at + 1]]] for name, column in rows.items()}


def _pooled_slopes(scan: Scan, totals: Totals, pairs: Pairs, run_indexes: Array) -> Sums:
    """[slice, part, run]: the slopes at the mean sums of each pair, repeated for its number of runs."""

    def pooled(by_run: Array) -> Array:
        by_series = np.moveaxis(scan.mean_over_runs(np.moveaxis(by_run, 2, -1)), -1, 2)
        return np.repeat((by_series[:, :, pairs.first] + by_series[:, :, pairs.second]) / 2, run_indexes, axis=2)

    sums = {name: pooled(each) for name, each in totals.sums.items()}
    slopes = scan.measure.slopes(sums, _NUDGE * pooled(totals.item_weight))
    shares = np.nan_to_num(pooled(totals.shares))
    return {
        name: slope * (shares[..., None] if slope.ndim > shares.ndim else shares)
        for name, slope in slopes.items()
        if name != ITEMS  # it is the same for both models
    }
