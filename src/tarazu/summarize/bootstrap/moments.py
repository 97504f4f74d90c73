"""The moments of a measure's values over resamples (Efron 1979), in the form that every analysis reads."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from tarazu.common.progress import Progress
from tarazu.items.clean import CLUSTER, COUNT, TRUTH, WEIGHT, output
from tarazu.measures.base import ITEMS, UNBOUNDED, Array, ratio
from tarazu.measures.quantiles import Quantile
from tarazu.measures.resampled import DRAWS, Resampled
from tarazu.summarize.bootstrap import probes
from tarazu.summarize.bootstrap.ordered import ordered_scores
from tarazu.summarize.bootstrap.units import Rows, decoded, places_of
from tarazu.summarize.rows import SLOT, Block
from tarazu.summarize.summary import ClusterSums, Moments, Summary
from tarazu.summarize.totals import Scan

_LEAST_DEFINED = 0.75  # of the resamples. With fewer, the rest say little of the spread


def summarize_by_resampling(scan: Scan, measure: Resampled, across: Iterable[tuple[int, int]]) -> Summary:
    wanted = list(across) if scan.sample.is_clustered and scan.strata.shape[0] > 1 else []
    found = _Bootstrap(scan, measure, spans_slices=bool(wanted))
    own = found.marginal()
    sums = {ITEMS: found.weights[..., None].repeat(len(found.outputs), axis=2)}
    shared = {pair: found.covariance(*pair) for pair in wanted}
    return Summary(own, found.paired(own), sums, found.by_part, UNBOUNDED, shared)


@dataclass
class _Bootstrap:
    """Each slice is resampled alone, unless the covariance from clusters that span slices is wanted."""

    scan: Scan
    measure: Resampled
    spans_slices: bool

    def __post_init__(self) -> None:
        self.outputs = [output(run_index) for _, run_index in self.scan.run_indexes]
        self.slices, self.parts = self.scan.strata.shape
        rows = self._collected()
        self._as_read = {at: rows.at(each) for at, each in places_of(rows.columns[SLOT] // self.parts).items()}
        self._by_slice = {at: self._condensed(each).in_fixed_order() for at, each in self._as_read.items()}
        self._together = [rows.in_fixed_order()] if self.spans_slices else list(self._by_slice.values())
        passes = 2 if self.scan.sample.is_clustered else 1
        work = passes * DRAWS * sum(map(len, self._by_slice.values()))
        self._progress = Progress(self.measure.name, work, self.scan.sample.lang)

    def _collected(self) -> Rows:
        engine = self.scan.sample.rows
        given = [name for name in (TRUTH, *self.outputs) if engine.has(name)]

        def wanted(block: Block) -> Block:
            kept = {name: block[name] for name in (*given, WEIGHT, CLUSTER) if engine.has(name)}
            return kept | {SLOT: self.scan.strata.cells(block).code}

        columns = dict(engine.collected(wanted, lambda _: True))
        columns[COUNT] = columns.get(COUNT, np.ones(len(columns[SLOT]))).astype(np.int64)
        return Rows(columns | {decoded(name): self.measure.decoded(columns[name]) for name in given}, self.outputs)

    def _condensed(self, rows: Rows) -> Rows:
        if self.parts > 1 or self.scan.sample.is_clustered or self.scan.sample.is_weighted:
            return rows
        for name in self.outputs:
            cells = rows.columns[decoded(name)]
            if (fewer := self.measure.condensed(cells, rows.count)) is not cells:
                rows = rows.having({name: fewer, decoded(name): fewer})
        return rows

    @cached_property
    def by_part(self) -> Array:
        """[slice, part, run]. A measure must have a value on all the rows, though it may lack one in a slice."""
        found, must_exist = (
            np.full((self.slices * self.parts, len(self.outputs)), np.nan),
            not self.scan.strata.slices.by,
        )
        for rows, (run, name) in product(self._by_slice.values(), enumerate(self.outputs)):
            for slot, places in rows.by_slot.items():
                (found[slot, run],) = self.measure.values(
                    rows.cells(name, places), rows.count[None, places], must_exist
                )
        return found.reshape(self.slices, self.parts, -1)

    @cached_property
    def weights(self) -> Array:
        """[slice, part]"""
        found = np.zeros((self.slices, self.parts))
        for at, rows in self._by_slice.items():
            found[at] = np.bincount(rows.columns[SLOT] % self.parts, rows.amounts, self.parts)
        return found

    @cached_property
    def _shares(self) -> Array:
        """[slice, part]: of the slice's estimate."""
        mix = self.scan.strata.mix(self.weights, self.weights > 0)
        return ratio(mix, mix.sum(axis=1, keepdims=True))

    @cached_property
    def _value(self) -> Array:
        shares = self._shares[..., None]
        return self.scan.mean_over_runs(np.where(shares == 0, 0, shares * self.by_part).sum(axis=1))

    def _evaluated(self, rows: Rows, name: str, times: Array) -> dict[int, Array]:
        """For each slice, [draw]. A part that a draw misses keeps its value."""
        found: dict[int, Array] = {}
        for slot, places in rows.by_slot.items():
            at, part = divmod(slot, self.parts)
            taken = times if len(places) == len(rows) else times.take(places, axis=1)
            values = self.measure.values(rows.cells(name, places), taken)
            if self.parts > 1:
                values = np.where(taken.any(axis=1), values, self.by_part[at, part, self.outputs.index(name)])
            found[at] = found.get(at, 0) + self._shares[at, part] * values
        return found

    def _resampled(self, groups: Iterable[Rows], by_cluster: bool) -> Array:
        """[draw, slice, series]"""
        found = np.full((DRAWS, self.slices, len(self.outputs)), np.nan)
        for rows in groups:
            for draws, times in zip(rows.batches(DRAWS), rows.resamples(DRAWS, by_cluster), strict=True):
                for run, name in enumerate(self.outputs):
                    for at, values in self._evaluated(rows, name, times).items():
                        found[draws.start : draws.stop, at, run] = values
                self._progress.advance(times.size)
        return self.scan.mean_over_runs(found)

    @cached_property
    def _of_units(self) -> Array:
        return self._resampled(self._together, self.scan.sample.is_clustered)

    @cached_property
    def _of_rows(self) -> Array:
        """As if they were independent."""
        if not self.scan.sample.is_clustered:
            return self._of_units
        return self._resampled(self._by_slice.values(), by_cluster=False)

    @cached_property
    def _layout(self) -> Array:
        """[rows, Kish's size, and the first four of `ClusterSums`; slice, 1]"""
        found = np.zeros((6, self.slices, 1))
        for at, rows in self._by_slice.items():
            part = rows.columns[SLOT] % self.parts
            shares = rows.amounts * self._shares[at, part] / self.weights[at, part]
            found[:2, at, 0] = rows.count.sum(), round(1 / (shares**2 / rows.count).sum(), 6)
            if CLUSTER in rows.columns:
                sizes = np.bincount(rows.columns[CLUSTER], shares)
                lever = sizes**2 / np.maximum(1 - sizes, 1e-6)
                found[2:, at, 0] = len(sizes), sizes @ sizes, lever.sum(), lever @ lever
        return found

    @cached_property
    def _unevenness(self) -> Array:
        """[slice, 1]: resampled clusters give the plain sandwich variance. Times this it is CR2, and twice, CR3."""
        concentration, lever = self._layout[3:5]
        return ratio(lever, concentration)

    def _moments(self, value: Array, of_rows: Array, of_units: Array, size: Array, moves: Iterable[Array]) -> Moments:
        """`size` is that of the values, beside which a spread may be only rounding."""
        rows, kish, number, concentration, lever, lever_squared = (
            np.broadcast_to(each, value.shape) for each in self._layout
        )
        (variance, third), nothing, clusters = _central(of_rows, size), np.zeros_like(value), None
        of_clusters, third_of_clusters = _central(of_units, size)
        if self.scan.sample.is_clustered:
            variance = np.where(np.isnan(of_clusters), np.nan, variance)
            cr2, cr3 = (of_clusters * self._unevenness**power for power in (1, 2))
            third_of_clusters = third_of_clusters * self._unevenness**3
            clusters = ClusterSums(number, concentration, lever, lever_squared, cr3, cr2, third_of_clusters, nothing)
        down, up = moves
        bias = _mean(of_units) - value if self.parts > 1 else None  # an average keeps its parts' bias
        value = np.where(np.abs(value) <= probes.ROUNDING * size, 0.0, value)
        return Moments(value, rows, kish, variance, third, nothing, down, up, clusters=clusters, bias=bias)

    def _if_enough(self, draws: Array) -> Array:
        """NaN in a slice that has a part with too few items."""
        fewest = np.zeros((self.slices, 1))
        for at, rows in self._by_slice.items():
            fewest[at] = min(rows.count[places].sum() for places in rows.by_slot.values())
        return np.where(fewest < self.measure.fewest_items, np.nan, draws)

    def marginal(self) -> Moments:
        """Its own interval allows for unseen items only where the resamples show no spread."""
        value = self._value
        moves = np.full((2, self.slices, len(self.outputs)), np.nan)
        for (at, rows), (run, name) in product(self._by_slice.items(), enumerate(self.outputs)):
            moves[:, at, run] = probes.unseen_moves(self.measure, rows, name)
        ordered, draws = self._ordered(), [self._of_rows, self._of_units]
        of_rows, of_units = map(self._if_enough, draws) if ordered is None else draws
        own = self._moments(value, of_rows, of_units, np.abs(value), self.scan.mean_over_runs(moves))
        down, up = (np.where(own.variance > 0, 0, each) for each in (own.down, own.up))
        return replace(own, down_alone=down, up_alone=up, ordered=ordered)

    def _ordered(self) -> Array | None:
        if not isinstance(self.measure, Quantile) or self.parts > 1 or self.scan.has_runs:
            return None
        found = np.full(self._value.shape, None, object)
        for (at, rows), (run, name) in product(self._as_read.items(), enumerate(self.outputs)):
            fixed = rows if self._by_slice[at].columns.keys().isdisjoint({WEIGHT, CLUSTER}) else self._by_slice[at]
            found[at, run] = ordered_scores(fixed, name, self.measure.share)
        return found

    def paired(self, own: Moments) -> Moments:
        first, second = self.scan.pairs
        value, of_rows, of_units = (
            each[..., second] - each[..., first] for each in (self._value, self._of_rows, self._of_units)
        )
        of_rows, of_units = self._if_enough(of_rows), self._if_enough(of_units)
        size = np.maximum(np.abs(own.value[:, first]), np.abs(own.value[:, second]))
        moves = own.down[:, second] + own.up[:, first], own.up[:, second] + own.down[:, first]
        swaps = np.zeros((2, *value.shape))
        for at, rows in self._by_slice.items():
            swaps[:, at] = np.reshape(list(self._swaps(at, rows)), (-1, 2)).T
        return replace(self._moments(value, of_rows, of_units, size, moves), differing=swaps[0], log_swap_tail=swaps[1])

    def _swaps(self, at: int, rows: Rows) -> Iterator[tuple[int, float]]:
        """For each pair, how many units differ, and the swap test's log p or else the least that it could be."""
        for pair in zip(*self.scan.pairs, strict=True):
            of_a, of_b = ([output(run_index) for run_index in self.scan.series[each].run_indexes] for each in pair)
            differs = np.any([rows.columns[a] != rows.columns[b] for a, b in product(of_a, of_b)], axis=0)
            count = probes.differing_units(rows, differs)
            are_alike = len({rows.columns[decoded(name)].shape for name in (*of_a, *of_b)}) == 1
            if 0 < count <= probes.MOST_SWAPPED and are_alike and not self.scan.has_runs:
                yield count, probes.log_swap_tail(rows, of_a[0], of_b[0], lambda *each: self._evaluated(*each)[at])
            else:
                yield count, -count * math.log(2)

    def covariance(self, first: int, second: int) -> Array:
        """[slice, slice], on the scale of CR3. Slices that share no cluster have none."""
        left, right = (
            np.nan_to_num((draws - _mean(draws)) * self._unevenness[:, 0])
            for draws in (self._of_units[..., first], self._of_units[..., second])
        )
        (rows,) = self._together
        holds = np.zeros((self.slices, rows.columns[CLUSTER].max() + 1), bool)
        holds[rows.columns[SLOT] // self.parts, rows.columns[CLUSTER]] = True
        return np.where(holds @ holds.T, left.T @ right / DRAWS, 0)


def _mean(draws: Array) -> Array:
    """Over the draws that have a value, if enough do."""
    defined = (~np.isnan(draws)).sum(axis=0)
    return np.where(defined >= _LEAST_DEFINED * len(draws), np.nansum(draws, axis=0) / defined, np.nan)


def _central(draws: Array, size: Array) -> tuple[Array, Array]:
    """The variance and the third moment."""
    distances = draws - _mean(draws)
    variance, third = _mean(distances**2), _mean(distances**3)
    is_rounding = variance <= (probes.ROUNDING * size) ** 2
    return np.where(is_rounding, 0, variance), np.where(is_rounding, 0, third)
