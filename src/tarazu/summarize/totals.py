"""The first pass: each term's sum in each slice and part, and the values that follow from those."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from tarazu.common.limits import MOST_SUMS
from tarazu.common.reads import Reads
from tarazu.errors import LimitError
from tarazu.items.clean import WEIGHT
from tarazu.measures.base import (
    COUNTED,
    ITEMS,
    UNBOUNDED,
    Array,
    ByClass,
    Column,
    Measure,
    Sums,
    Terms,
    ratio,
)
from tarazu.measures.means import SCORE, Mean, Share, counted
from tarazu.summarize.rows import (
    Block,
    Largest,
    PairPowers,
    Pairs,
    Request,
    Requests,
    Slots,
    Total,
    as_place,
    steady,
    times,
)
from tarazu.summarize.sample import Sample, Series
from tarazu.summarize.strata import Strata

_MOST_EXACT_PARTS = 64  # past this, a mix of fractions is too long to be of use


@dataclass(frozen=True)
class Scan:
    """What is to be summarised. The series share one way from sums to a value, though not their terms."""

    sample: Sample
    series: Sequence[Series]
    pairs: Pairs
    strata: Strata
    scores: tuple[float, float] | None = None  # --range
    of_groups: bool = False  # the slices are an audit's groups

    @property
    def measure(self) -> Measure:
        return self.series[0].measure

    @cached_property
    def run_indexes(self) -> list[tuple[Measure, int]]:
        return [(measure, run_index) for measure, run_indexes in self.series for run_index in run_indexes]

    @cached_property
    def starts(self) -> Array:
        """Where each series' runs start, and then where the last one's end."""
        return np.cumsum([0, *(len(each.run_indexes) for each in self.series)])

    @cached_property
    def has_runs(self) -> bool:
        return len(self.run_indexes) > len(self.series)

    @cached_property
    def are_shares(self) -> bool:
        return isinstance(self.measure, Share) and not self.has_runs

    @property
    def classes(self) -> int:
        return len(self.sample.items.classes) + 1

    def terms(self, block: Block) -> list[Terms]:
        return [self.sample.terms(block, measure, run_index) for measure, run_index in self.run_indexes]

    def class_slots(self, cells: Slots, term: ByClass) -> Slots:
        return Slots(cells.code * self.classes + as_place(term.code) + 1, cells.size * self.classes)

    def mean_over_runs(self, by_run: Array) -> Array:
        """Each series' mean over its runs, which are on the last axis."""
        if not self.has_runs:
            return by_run
        return np.asarray(np.add.reduceat(by_run, self.starts[:-1], axis=-1) / np.diff(self.starts))


@dataclass(frozen=True)
class Totals:
    """Arrays run over [slice, part, run]."""

    sums: Sums
    rows: Array  # that are counted
    item_weight: Array  # Σw²/Σw over those: the weight of a typical one
    value: Array
    mix: Array  # how much each part counts, on any scale
    score_ranges: Sequence[tuple[float, float]]  # of an item's score: one for all series, or one for each
    disagreeing: Array | None  # [slice, part, pair]: the weight of the items on which two shares differ
    cubed_weights: Array | None = None  # Σw³ over the counted rows, where there are weights and parts

    @property
    def scores(self) -> tuple[float, float]:
        return _hull(self.score_ranges)

    @cached_property
    def spread_seen(self) -> Array:
        """The share of its variance that a part shows, since items lie close to their own part's value.

        Without weights it is (n − 1)/n.
        """
        weight = counted(self.sums)
        squares = ratio(self.item_weight, weight, 0)
        lean = squares if self.cubed_weights is None else ratio(self.cubed_weights, self.item_weight * weight**2, 0)
        return np.asarray(1 - 2 * lean + squares)

    @cached_property
    def shares(self) -> Array:
        """The mix as shares of a slice's estimate."""
        return ratio(self.mix, self.mix.sum(axis=1, keepdims=True))

    def mean_over_parts(self, by_part: Array, shares: Array | None = None) -> Array:
        """A part that does not count may well be undefined."""
        shares = self.shares if shares is None else shares
        return np.asarray(np.where(shares == 0, 0, shares * by_part).sum(axis=1))


def _require_room(scan: Scan) -> None:
    """Limits that are each met can still multiply past any memory."""
    slices, parts = scan.strata.shape
    of_a_run = 3 * scan.classes if scan.measure.reads is Reads.CLASSES else 1
    count = slices * parts * (len(scan.run_indexes) * of_a_run + len(scan.pairs.first))
    if count > MOST_SUMS:
        raise LimitError("summarize.sums", count=count, cells=slices * parts, most=MOST_SUMS)


def total(scan: Scan) -> Totals:
    _require_room(scan)
    found = scan.sample.rows.sums(lambda block: _requests(scan, block))
    shape, run_indexes = scan.strata.shape, range(len(scan.run_indexes))

    def gathered(name: str) -> Array:
        by_run = np.stack([found[name, run_index] for run_index in run_indexes], axis=1)
        if len(by_run) == shape[0] * shape[1]:
            return by_run.reshape(*shape, -1)
        return by_run.reshape(*shape, scan.classes, -1).swapaxes(2, 3)

    names = [key[0] for key in found if isinstance(key, tuple) and key[1] == 0 and not key[0].startswith("_")]
    sums = {name: gathered(name) for name in names}
    sums[ITEMS] = np.repeat(found[ITEMS].reshape(*shape, 1), len(run_indexes), axis=2)
    rows, item_weight = counted(sums), np.ones_like(sums[ITEMS])
    if scan.sample.is_weighted:
        sums = {name: steady(each, 13) for name, each in sums.items()}
        rows, item_weight = gathered("_rows"), ratio(steady(gathered("_squared")), counted(sums), 1)
    value = scan.measure.estimate(sums).clip(*scan.measure.range)  # which rounding could overstep
    value = np.where(np.isinf(value), np.nan, value)
    mix = scan.strata.mix(sums[ITEMS], ~np.isnan(value)) if scan.strata.parts else np.ones_like(value)
    disagreeing = found["disagreeing"].reshape(*shape, -1) if "disagreeing" in found else None
    cubed = steady(gathered("_cubed")) if ("_cubed", 0) in found else None
    return Totals(sums, rows, item_weight, value, mix, _score_ranges(scan, found), disagreeing, cubed)


def _requests(scan: Scan, block: Block) -> Requests:
    cells, weight, all_terms = scan.strata.cells(block), block.get(WEIGHT, 1), scan.terms(block)
    requests: dict[Hashable, Request] = {ITEMS: Total(weight, cells)}
    for run_index, terms in enumerate(all_terms):
        for name, term in terms.items():
            if isinstance(term, ByClass):
                requests[name, run_index] = Total(times(term.values, weight), scan.class_slots(cells, term))
            else:
                requests[name, run_index] = Total(times(term, weight), cells)
        is_counted: Column = terms.get(COUNTED, True)
        if scan.sample.is_weighted:
            requests["_rows", run_index] = Total(is_counted, cells)
            requests["_squared", run_index] = Total(weight * weight * is_counted, cells)
        if scan.sample.is_weighted and scan.strata.parts:
            requests["_cubed", run_index] = Total(weight * weight * weight * is_counted, cells)
        if isinstance(scan.measure, Mean) and not isinstance(scan.measure, Share):
            score: Column = terms[SCORE]
            requests["_most", run_index] = Largest(score, is_counted)
            requests["_least", run_index] = Largest(-1.0 * score, is_counted)
    if scan.are_shares and len(scan.pairs.first):
        requests["disagreeing"] = PairPowers([terms[SCORE] for terms in all_terms], scan.pairs, (2,), cells, weight)
    return requests


def _score_ranges(scan: Scan, found: dict[Hashable, Array]) -> list[tuple[float, float]]:
    if isinstance(scan.measure, Share):
        return [scan.measure.scores]
    if not isinstance(scan.measure, Mean):
        return [UNBOUNDED]
    if scan.scores:
        return [scan.scores]
    ranges = []
    for start, end in pairwise(scan.starts.tolist()):
        least = -max(float(found["_least", run_index]) for run_index in range(start, end))
        most = max(float(found["_most", run_index]) for run_index in range(start, end))
        if not scan.of_groups:  # a gap has only one interval, whose verdict must not hang on the distance from zero
            least, most = min(least, 0), max(most, 0)
        ranges.append(scan.measure.score_range(least + 0.0, most))
    return ranges if len(scan.pairs.first) and len(set(ranges)) > 1 else [_hull(ranges)]


def _hull(ranges: Sequence[tuple[float, float]]) -> tuple[float, float]:
    return min(low for low, _ in ranges), max(high for _, high in ranges)


def fractions(scan: Scan, totals: Totals) -> Array | None:
    """[slice, series]: the values as fractions, if they come from counts."""
    parts = scan.strata.shape[1]
    if not scan.measure.is_fraction or scan.sample.is_weighted or parts > _MOST_EXACT_PARTS:
        return None
    by_part = scan.measure.fractions(totals.sums)
    if parts == 1:
        return scan.mean_over_runs(by_part[:, 0])
    mix = totals.mix.astype(np.int64).astype(object)
    return scan.mean_over_runs(ratio(totals.mean_over_parts(by_part, mix), mix.sum(axis=1)))
