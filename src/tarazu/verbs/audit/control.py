"""--control: a table's groups within the strata of a factor that the user holds to be legitimate."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tarazu.analyze import audit
from tarazu.analyze.allocation import TABLE
from tarazu.analyze.audit import GroupEstimates, MeasuredTable
from tarazu.analyze.controls import Stratified, StratumEstimates
from tarazu.analyze.marginal import Inference, Marginal
from tarazu.analyze.pooled import firmest_pair
from tarazu.analyze.rates import OF_RATES, series_of
from tarazu.common.limits import MOST_CELLS, MOST_STRATA
from tarazu.common.notes import Note, note
from tarazu.items.clean import Grouping, amount, control
from tarazu.measures.base import ITEMS, Array, Column
from tarazu.results.audit import OWN_GAPS, SCORE, Controlled, Imbalance
from tarazu.stats.stratified import fine_strata
from tarazu.summarize.rows import Block, take
from tarazu.summarize.sample import Sample, Series
from tarazu.summarize.scan import summarize
from tarazu.summarize.strata import Partition, Strata, crossed, in_quantiles, partition, standardised
from tarazu.summarize.summary import Summary
from tarazu.verbs.audit.pooled import outcome_cells
from tarazu.verbs.audit.tables import Auditor
from tarazu.verbs.study import Study

_LEAST_ROWS = 8  # in a stratum on average, where numbers are cut


@dataclass(frozen=True)
class Controls:
    """The strata of all the controls together. Amounts that the user did not put into bands are cut finely."""

    sample: Sample
    count: int
    most_groups: int  # in a table

    def _partition(self, groupings: Mapping[str, Grouping]) -> Partition:
        return partition(self.sample.rows, groupings, self.sample.items.ledger.used, most=MOST_STRATA)

    def _in_quantiles(self, place: int, count: int) -> dict[str, Grouping]:
        column = amount(place)
        return {column: in_quantiles(self.sample.rows, column, self.sample.items.groupings[column].column, count)}

    @cached_property
    def _cut(self) -> dict[str, Grouping]:
        groupings, rows = self.sample.items.groupings, self.sample.items.ledger.used
        given = {
            control(place): groupings[control(place)] for place in range(self.count) if control(place) in groupings
        }
        places = [place for place in range(self.count) if control(place) not in given]
        if not places:
            return {}
        room = min(rows // _LEAST_ROWS, MOST_CELLS // self.most_groups) / len(self._partition(given).keys)
        count = max(2, min(fine_strata(rows), int(room ** (1 / len(places))) - 1))
        return {column: each for place in places for column, each in self._in_quantiles(place, count).items()}

    @cached_property
    def strata(self) -> Partition:
        known = {**self.sample.items.groupings, **self._cut}
        columns = (control(place) if control(place) in known else amount(place) for place in range(self.count))
        return self._partition({column: known[column] for column in columns})

    def notes(self) -> list[Note]:
        return [note("control_cut", column=each.column, count=len(each.names)) for each in self._cut.values()]

    @cached_property
    def upper_halves(self) -> dict[str, Partition]:
        """For each control in the user's bands: where a row's place is 1 if it is in the upper half of its band."""
        groupings = self.sample.items.groupings
        banded = (at for at in range(self.count) if control(at) in groupings and amount(at) in groupings)
        return {groupings[amount(place)].column: self._halves(place) for place in banded if len(self.strata.complete)}

    def _halves(self, place: int) -> Partition:
        bands = {control(place): self.sample.items.groupings[control(place)]}
        fine = self._partition(bands | self._in_quantiles(place, fine_strata(self.sample.items.ledger.used)))
        _, band = np.unique([name for name, _ in fine.keys], return_inverse=True)
        middle = np.cumsum(fine.sizes) - fine.sizes / 2
        of_band = np.bincount(band, middle * fine.sizes) / np.maximum(np.bincount(band, fine.sizes), 1)
        is_upper = (middle > of_band[band]).astype(np.intp)

        def half(block: Block) -> Column:
            return take(is_upper, fine.place(block))

        return replace(fine, place=half)


@dataclass(frozen=True)
class Control:
    auditor: Auditor
    groups: Partition
    table: MeasuredTable
    controls: Controls

    @cached_property
    def _cells(self) -> Partition:
        return crossed(self.auditor.sample.rows, self.groups, self.controls.strata)

    @cached_property
    def _standardised(self) -> GroupEstimates:
        auditor, table, groups, strata = self.auditor, self.table, self.groups, self.controls.strata
        alike = Strata(groups, strata, standardised(groups.complete[table.included], strata.complete), True)
        rates = auditor.rate_summary(alike).of_slices(groups.complete) if auditor.has_decisions else None
        scores = self._scores(auditor.scoring, alike).of_slices(groups.complete) if auditor.scoring else None
        return auditor.figures(rates, scores, table.keys, table.counts, table.included, is_controlled=True)

    def _scores(self, study: Study, strata: Strata) -> Summary:
        sample, series = study.sample, study.sample.series(study.measure)
        if not study.measure.is_unbiased:  # a small group's thinner strata would bias it more
            sample, strata = sample.reweighted(strata), Strata(strata.slices)
        return summarize(sample, series, strata, scores=study.options.range, across=self.auditor.across, of_groups=True)

    def _by_cell(
        self, sample: Sample, series: Sequence[Series], inference: Inference, overall: Array
    ) -> list[StratumEstimates]:
        """A group has no value in any stratum if it has none `overall`, which runs over [group, series]."""
        summary = summarize(sample, series, Strata(self._cells), scores=self.auditor.options.range, of_groups=True)

        def by_group(array: Array) -> Array:
            return array.reshape(len(self.groups.keys), len(self.controls.strata.keys), -1)[self.groups.complete]

        moments = summary.marginal.map(by_group)
        can_count = ~np.isnan(moments.value) if series[0].measure.is_unbiased else by_group(summary.sums[ITEMS] > 0)
        own = Marginal(replace(moments, value=np.where(np.isnan(overall)[:, None], np.nan, moments.value)), inference)
        return [StratumEstimates(own.at(np.s_[..., place]), can_count[..., place]) for place in range(len(series))]

    def _stratified(self, model: int, shares: Mapping[str, float]) -> Stratified:
        auditor, (rates, scores), strata = self.auditor, self.table.figures, self.controls.strata
        cells: dict[str, StratumEstimates] = {}
        if rates:
            names = [rate for rate in OWN_GAPS if rate != SCORE] if auditor.has_truth else ["selection_rate"]
            series = [Series(auditor.rate(name), (model,)) for name in names]
            overall = rates.marginal.moments.value[:, [series_of(name, model) for name in names]]
            cells |= zip(names, self._by_cell(auditor.sample, series, OF_RATES, overall), strict=True)
        if scores and (scoring := auditor.scoring):
            series, overall = [scoring.sample.series(scoring.measure)[model]], scores.marginal.moments.value[:, [model]]
            (cells[SCORE],) = self._by_cell(scoring.sample, series, scoring.inference, overall)
        return Stratified(self.table, strata.keys, strata.sizes, cells, auditor.options.alpha, shares)

    def _imbalances(self, share: float) -> Iterator[Imbalance]:
        """By a stratified median test."""
        table, halves, alpha = self.table, self.controls.upper_halves, self.auditor.options.alpha
        for column, half in halves.items():
            cells = outcome_cells(self.auditor.sample, half.place, self.groups, table.included, self.controls.strata)
            pair = firmest_pair(cells.pooled_pairs(), table.included_keys, alpha, share / len(halves))
            if pair and pair.higher and pair.lower:
                yield Imbalance(column, pair.higher, pair.lower)

    def of(self, model: int, shares: Mapping[str, float]) -> Controlled:
        figures, within = self._standardised, self._stratified(model, shares)
        gaps, ratios, _ = audit.gaps(figures, model, shares)
        return Controlled(
            self.controls.strata.by,
            audit.group_rates(self.table, figures, model),
            gaps,
            ratios,
            within.common_odds(figures.rates, model, self.auditor.sample.is_weighted) if figures.rates else (),
            within.strata(),
            within.rows_left_out(),
            *within.widest(),
            imbalances=tuple(self._imbalances(shares[TABLE])),
        )
