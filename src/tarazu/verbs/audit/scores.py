"""--sweep and --calibration: one model's scores, cut at many thresholds or into bins."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tarazu.analyze.allocation import alpha_shares
from tarazu.analyze.audit import MeasuredTable
from tarazu.analyze.estimates import finite
from tarazu.analyze.groups import ByGroup
from tarazu.analyze.marginal import Marginal
from tarazu.analyze.pooled import calibration_gap
from tarazu.analyze.rates import OF_RATES
from tarazu.analyze.sweep import SWEPT_RATES, thresholds
from tarazu.common.limits import MOST_CELLS
from tarazu.common.notes import Note, note
from tarazu.common.reads import Reads
from tarazu.items.clean import TASK, TRUTH, WEIGHT, group, output
from tarazu.measures.base import Array, Column, Item
from tarazu.measures.decisions import RATES
from tarazu.results.audit import HEADLINE_GAPS, CalibrationGap, ScoreBin, Threshold
from tarazu.results.base import Estimate
from tarazu.stats.stratified import fine_strata
from tarazu.summarize.rows import Block, Largest, Requests, Total, passed, steady, times
from tarazu.summarize.sample import Sample, Series
from tarazu.summarize.scan import summarize
from tarazu.summarize.strata import Partition, Strata, crossed
from tarazu.verbs.audit.pooled import outcome_cells
from tarazu.verbs.audit.tables import Auditor

_MOST_THRESHOLDS, _MOST_DISTINCT_BINS, _BINS = 50, 20, 10
_MOST_COVARIANCES = 1 << 22  # at a time


@dataclass(frozen=True)
class Scores:
    auditor: Auditor
    model: int

    @property
    def _column(self) -> str:
        return output(self.model)

    @property
    def _sign(self) -> int:
        """Where lower is better, the ranks hold the scores with their signs turned."""
        scoring = self.auditor.scoring
        are_ranks = scoring is None or scoring.measure.reads is not Reads.PROBABILITIES
        return -1 if self.auditor.options.lower_is_better and are_ranks else 1

    def _cuts(self, most_distinct: int, shares: Array) -> Array:
        rows = self.auditor.sample.rows
        distinct = rows.distinct_scores(self._column, most_distinct)
        return np.unique(rows.quantiles(self._column, shares)) if distinct is None else distinct

    @cached_property
    def _thresholds(self) -> Array:
        return self._cuts(_MOST_THRESHOLDS, np.arange(1, _MOST_THRESHOLDS) / _MOST_THRESHOLDS)

    @cached_property
    def _by_threshold(self) -> Sample:
        """Each score gives way to the number of thresholds that it passes, so that the rows are of few kinds."""
        sample = self.auditor.sample
        kept = [
            name for name in (TRUTH, TASK, *map(group, range(len(self.auditor.options.by)))) if sample.rows.has(name)
        ]

        def columns(block: Block) -> Block:
            count = passed(block[self._column], self._thresholds, ties_pass=self._sign > 0)
            return {output(0): count, **{name: block[name] for name in kept}}

        return Sample(sample.items, sample.rows.selected(columns))

    def _decide(self, place: int) -> Callable[[Item], Item]:
        """An item is selected at or above a threshold; if lower is better, below it."""
        selects_below = self.auditor.options.lower_is_better and self._sign > 0
        return lambda item: Item(item.truth, item.output <= place if selects_below else item.output > place)

    def _swept(self, names: tuple[str, ...], places: Sequence[int]) -> list[Series]:
        return [Series(RATES[name].after(self._decide(at)), (0,)) for at in places for name in names]

    @cached_property
    def _accuracies(self) -> list[Estimate]:
        sample, series = self._by_threshold, self._swept(("accuracy",), range(len(self._thresholds)))
        accuracy = summarize(sample, series, self.auditor.study.strata(sample.whole())).marginal
        return Marginal(accuracy, replace(OF_RATES, why_undefined="no_reference")).estimates(self.auditor.options.alpha)

    def sweep(self, groups: Partition, table: MeasuredTable, tables: int) -> tuple[Threshold, ...]:
        """Clusters need a covariance for each pair of groups, so many groups take a few thresholds at a time."""
        pairs = len(groups.keys) ** 2 if self._by_threshold.is_clustered else 1
        step, places = max(1, _MOST_COVARIANCES // (len(SWEPT_RATES) * pairs)), range(len(self._thresholds))
        shares = alpha_shares(HEADLINE_GAPS if self.auditor.has_truth else HEADLINE_GAPS[:1], tables)
        cuts, found = (self._sign * self._thresholds + 0.0).tolist(), []
        for some in (slice(start, start + step) for start in places[::step]):
            found += thresholds(cuts[some], self._rates(groups, table, places[some]), self._accuracies[some], shares)
        return tuple(found[:: self._sign])

    def _rates(self, groups: Partition, table: MeasuredTable, places: Sequence[int]) -> ByGroup:
        series, names = self._swept(SWEPT_RATES, places), SWEPT_RATES * len(places)
        across, strata = [(place, place) for place in range(len(series))], self.auditor.study.strata(groups)
        summary = summarize(self._by_threshold, series, strata, across=across).of_slices(groups.complete)

        def reason(group: int, place: int) -> Note:
            needs_truth = names[place] != "selection_rate" and not self.auditor.has_truth
            return note("no_reference" if needs_truth else RATES[names[place]].why_undefined)

        own, alpha = Marginal(summary.marginal, OF_RATES), self.auditor.options.alpha
        return ByGroup(table.keys, own, names, reason, summary.across, summary.pairs, table.included, alpha)

    @cached_property
    def _bins(self) -> tuple[Array, Array]:
        """The lowest and the highest score in each."""
        highest = self._cuts(_MOST_DISTINCT_BINS, np.arange(1, _BINS + 1) / _BINS)

        def ask(block: Block) -> Requests:
            scores = block[self._column]
            turned = -1.0 * scores
            return {cut: Largest(turned, scores > cut) for cut in highest[:-1].tolist()} | {"all": Largest(turned)}

        found = self.auditor.sample.rows.sums(ask)
        return -np.array([found[cut] for cut in ("all", *highest[:-1].tolist())]), highest

    @cached_property
    def _labelled(self) -> Sample:
        return self.auditor.sample.where(lambda block: block[TRUTH] >= 0)

    def _levels(self, highest: Array) -> Partition:
        def place(block: Block) -> Column:
            return passed(block[self._column], highest, ties_pass=False)

        return Partition(("",), tuple((str(each),) for each in highest), highest, place)

    def calibration_gap(self, groups: Partition, table: MeasuredTable, share: float) -> CalibrationGap:
        """Its levels are finer than the bins, within which one group's scores may still be higher than another's."""
        (lowest, highest), rows = self._bins, self.auditor.items.ledger.used
        count = min(fine_strata(rows), MOST_CELLS // len(groups.keys) - len(highest))
        levels = np.union1d(highest, self._cuts(count, np.arange(1, count + 1) / count))
        cells = outcome_cells(
            self._labelled, lambda block: block[TRUTH] == 1, groups, table.included, self._levels(levels)
        )
        bins, half = len(highest), len(highest) // 2
        spans = {(at, at) for at in range(bins)} | {(0, half - 1), (half, bins - 1)} if half else set()
        ranges = {
            tuple(sorted(self._sign * float(end) + 0.0 for end in (lowest[first], highest[last]))): slice(
                np.searchsorted(levels, lowest[first]), np.searchsorted(levels, highest[last]) + 1
            )
            for first, last in sorted(spans)
        }
        return calibration_gap(cells, table.included_keys, ranges, self.auditor.options.alpha, share)

    def calibration(self, groups: Partition) -> list[tuple[ScoreBin, ...]]:
        """For each group."""
        sample, (lowest, highest) = self._labelled, self._bins
        cells = crossed(sample.rows, groups, self._levels(highest))
        outcome = summarize(sample, [Series(RATES["base_rate"], (self.model,))], Strata(cells)).marginal
        inference = replace(OF_RATES, why_undefined="no_rows_in_bin")
        rates = Marginal(outcome, inference).estimates(self.auditor.options.alpha)
        means = self._sign * self._mean_scores(sample, cells)
        ends = np.sort(self._sign * np.array([lowest, highest]).T + 0.0).tolist()

        def of_group(group: int) -> tuple[ScoreBin, ...]:
            cell_range = range(group * len(highest), (group + 1) * len(highest))
            found = [
                ScoreBin(int(cells.sizes[cell]), finite(float(means[cell])), rates[cell], *ends[at])
                for at, cell in enumerate(cell_range)
            ]
            return tuple(found[:: self._sign])

        return [of_group(group) for group in groups.complete.tolist()]

    def _mean_scores(self, sample: Sample, cells: Partition) -> Array:
        def ask(block: Block) -> Requests:
            weight, slots = block.get(WEIGHT, 1), cells.slots(block)
            return {"scores": Total(times(block[self._column], weight), slots), "weight": Total(weight, slots)}

        sums = sample.rows.sums(ask)
        return steady(sums["scores"] / sums["weight"])
