"""The second pass: each item's influence on the estimates, and sums of its powers over items and over clusters."""

from collections.abc import Hashable, Iterable, Sequence
from functools import reduce
from itertools import pairwise
from operator import add
from typing import NamedTuple

import numpy as np

from tarazu.items.clean import WEIGHT
from tarazu.measures.base import COUNTED, ITEMS, Array, ByClass, Column, Sums, Terms, ratio
from tarazu.measures.means import counted
from tarazu.summarize.rows import (
    SLOT,
    Across,
    Block,
    Engine,
    PairPowers,
    Request,
    Requests,
    Slots,
    Total,
    steady,
    take,
    times,
)
from tarazu.summarize.summary import ClusterSums
from tarazu.summarize.totals import Scan, Totals

_LEAST_REST = 1e-6  # of 1 − h. With less, one cluster or item is everything


class Powers(NamedTuple):
    """Σ(wz)², Σ(wz)³ and Σ(wz)⁴ over the items."""

    variance: Array
    third_moment: Array
    fourth_moment: Array


class Influence:
    """An item's influence is the sum of its terms, each times the slope of the estimate in that term's sum."""

    def __init__(self, scan: Scan, totals: Totals, slopes: Sums | None = None) -> None:
        self.scan, self.totals = scan, totals
        self._slopes = slopes or _mixed_slopes(scan, totals)

    def of_items(self, block: Block, all_terms: Sequence[Terms]) -> list[Column]:
        """wz for each series."""
        cells, starts = self.scan.strata.cells(block), self.scan.starts.tolist()
        by_run = [self._of_run(cells, run_index, terms) for run_index, terms in enumerate(all_terms)]
        by_series = (_mean(by_run[start:end]) for start, end in pairwise(starts))
        return [times(each, block.get(WEIGHT, 1)) for each in by_series]

    def _of_run(self, cells: Slots, run_index: int, terms: Terms) -> Column:
        def part(name: str) -> Column:
            slopes, term = self._slopes[name][:, :, run_index].ravel(), terms.get(name, 1)
            if isinstance(term, ByClass):
                return take(slopes, self.scan.class_slots(cells, term).code) * term.values
            return times(take(slopes, cells.code), term)

        return reduce(add, map(part, self._slopes))

    def powers(self) -> tuple[Powers, Powers]:
        """Of each series, and of each pair."""

        def ask(block: Block) -> Requests:
            influences = self.of_items(block, self.scan.terms(block))
            slices = self.scan.strata.slices.slots(block)
            requests: dict[Hashable, Request] = {"pairs": PairPowers(influences, self.scan.pairs, (2, 3, 4), slices)}
            for series, influence in enumerate(influences):
                square = influence * influence
                requests["variance", series] = Total(square, slices)
                requests["third_moment", series] = Total(square * influence, slices)
            return requests

        found = self.scan.sample.rows.sums(ask)
        variance, third_moment = (_by_series(found, name, self.scan) for name in ("variance", "third_moment"))
        return Powers(variance, third_moment, np.zeros_like(third_moment)), Powers(*steady(found["pairs"]))


def _mean(columns: list[Column]) -> Column:
    return columns[0] if len(columns) == 1 else reduce(add, columns) / len(columns)


def _by_series(found: dict[Hashable, Array], name: str, scan: Scan) -> Array:
    return steady(np.stack([found[name, series] for series in range(len(scan.series))], axis=1))


def _mixed_slopes(scan: Scan, totals: Totals) -> Sums:
    scale = np.nan_to_num(totals.shares)
    needs_allowance = scan.strata.are_controls or (scan.strata.parts and not scan.are_shares)
    is_lone = totals.spread_seen < _LEAST_REST  # one item is all of its part
    if needs_allowance:
        scale = scale / np.sqrt(np.where(is_lone, 1, totals.spread_seen))
    slopes = scan.measure.slopes(totals.sums, totals.item_weight)
    mixed = {
        name: slope * (scale[..., None] if slope.ndim > scale.ndim else scale)
        for name, slope in slopes.items()
        if name == ITEMS or slope.any() or name == next(iter(slopes))
    }
    if needs_allowance and is_lone.any():
        name = COUNTED if COUNTED in totals.sums else ITEMS
        mixed[name] = mixed.get(name, 0) + np.where(is_lone, ratio(_departures(totals), counted(totals.sums), 0), 0)
    return mixed


def _departures(totals: Totals) -> Array:
    """Each part's share times its distance from the whole slice's value.

    A part of one item, or of one cluster, shows no spread within itself. This stands in, and errs on the large side.
    """
    return np.asarray(np.nan_to_num(totals.shares * (totals.value - totals.mean_over_parts(totals.value)[:, None])))


class Residuals:
    """A row for each cluster and slice: for each series, the cluster's share h and its residual e."""

    def __init__(self, influence: Influence) -> None:
        self.scan, self.totals, self._influence = influence.scan, influence.totals, influence
        self._series = range(len(self.scan.series))
        self._slices, self._parts = self.scan.strata.shape
        self._rows: Engine = self.scan.sample.rows.by_cluster(self.scan.strata.cells, self._of_items)
        self._columns = self._of_cells
        if self._parts > 1:  # residuals are taken within each part, and a cluster may span several
            self._rows, self._columns = self._rows.by_cluster(self._slice_of, self._of_cells), dict

    def _of_items(self, block: Block) -> Block:
        all_terms, columns = self.scan.terms(block), {}
        for series, influence in enumerate(self._influence.of_items(block, all_terms)):
            columns[f"influence{series}"] = influence
            columns[f"weight{series}"] = times(
                all_terms[self.scan.starts[series]].get(COUNTED, 1), block.get(WEIGHT, 1)
            )
        return columns

    def _slice_of(self, cells: Block) -> Slots:
        return Slots(take(np.repeat(np.arange(self._slices), self._parts), cells[SLOT]), self._slices)

    def _of_cells(self, cells: Block, /) -> Block:
        totals, first_runs, columns = self.totals, self.scan.starts[:-1], {}
        per_weight = ratio(np.ones(1), counted(totals.sums)[..., first_runs], 0)
        shares = np.nan_to_num(totals.shares[..., first_runs])
        of_lone = self.scan.mean_over_runs(_departures(totals)) / np.maximum(1 - shares, _LEAST_REST)
        for series in self._series:
            influence = cells[f"influence{series}"]
            share_of_part = cells[f"weight{series}"] * take(per_weight[..., series].ravel(), cells[SLOT])
            share = share_of_part * take(shares[..., series].ravel(), cells[SLOT])
            columns[f"h{series}"] = share
            rest, if_lone = 1 - share_of_part, take(of_lone[..., series].ravel(), cells[SLOT])
            columns[f"e{series}"] = np.where(rest < _LEAST_REST, if_lone, influence / np.maximum(rest, _LEAST_REST))
        return columns

    def sums(self, across: Iterable[tuple[int, int]]) -> tuple[ClusterSums, ClusterSums, dict[tuple[int, int], Array]]:
        """Of each series and of each pair; and for the pairs of series in `across`, their products across slices."""
        wanted = list(across) if self._slices > 1 else []

        def ask(block: Block) -> Requests:
            columns, slices = self._columns(block), Slots(block[SLOT], self._slices)
            requests = {key: each for series in self._series for key, each in _own(columns, series, slices).items()}
            for first, second in wanted:
                requests["across", first, second] = Across(columns[f"e{first}"], columns[f"e{second}"], slices)
            return requests | self._paired(columns, slices) if len(self.scan.pairs.first) else requests

        found = self._rows.sums(ask)
        taken = {name: _by_series(found, name, self.scan) for name in ClusterSums._fields if name != "fourth_moment"}
        own = ClusterSums(**taken, fourth_moment=np.zeros_like(taken["cr3"]))
        return own, self._of_pairs(own, found), {pair: steady(found["across", *pair]) for pair in wanted}

    def _paired(self, columns: Block, slices: Slots) -> dict[Hashable, Request]:
        residuals = [columns[f"e{series}"] for series in self._series]
        of_cr2 = [each * np.sqrt(_rest(columns[f"h{series}"])) for series, each in enumerate(residuals)]
        return {
            "residuals": PairPowers(residuals, self.scan.pairs, (2, 3, 4), slices),
            "cr2": PairPowers(of_cr2, self.scan.pairs, (2,), slices),
        }

    def _of_pairs(self, own: ClusterSums, found: dict[Hashable, Array]) -> ClusterSums:
        """Where two series count different items, the more concentrated one speaks for the pair.

        The number of clusters is the smaller one, as that of rows is, so that clusters of one row show as such.
        """
        first, second = self.scan.pairs
        takes_first = own.concentration[:, first] >= own.concentration[:, second]
        layout = ClusterSums(*(np.where(takes_first, each[:, first], each[:, second]) for each in own))
        if not len(first):
            return layout
        (cr3, third_moment, fourth_moment), (cr2,) = (steady(found[name]) for name in ("residuals", "cr2"))
        number = np.minimum(own.number[:, first], own.number[:, second])
        return layout._replace(number=number, cr3=cr3, cr2=cr2, third_moment=third_moment, fourth_moment=fourth_moment)


def _rest(share: Column) -> Column:
    return np.maximum(1 - share, _LEAST_REST)


def _own(columns: Block, series: int, slices: Slots) -> dict[Hashable, Request]:
    share, residual = columns[f"h{series}"], columns[f"e{series}"]
    rest, square, concentration = _rest(share), residual * residual, share * share
    lever = concentration / rest
    terms = {
        "number": share > 0,
        "concentration": concentration,
        "lever": lever,
        "lever_squared": lever * lever,
        "cr3": square,
        "cr2": square * rest,
        "third_moment": square * residual,
    }
    return {(name, series): Total(term, slices) for name, term in terms.items()}
