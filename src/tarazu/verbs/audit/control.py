"""--control: a table's groups within the strata of a factor that the user holds to be legitimate."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tarazu.analyze import audit, controls
from tarazu.analyze.audit import Figures, Measured
from tarazu.analyze.controls import Cells
from tarazu.analyze.one import Own
from tarazu.analyze.rates import OF_RATES
from tarazu.measures.base import ITEMS, Array, Measure
from tarazu.results.audit import CommonOdds, Controlled
from tarazu.summarize.scan import summarize
from tarazu.summarize.strata import Partition, Strata, crossed, standardised
from tarazu.summarize.summary import Summary
from tarazu.verbs.audit.tables import Auditor


@dataclass(frozen=True)
class Control:
    auditor: Auditor
    groups: Partition
    table: Measured
    strata: Partition

    @cached_property
    def _cells(self) -> Partition:
        return crossed(self.auditor.sample.rows, self.groups, self.strata)

    @cached_property
    def _alike(self) -> Strata:
        mix = standardised(self.groups.complete[self.table.included], self.strata.complete)
        return Strata(self.groups, self.strata, mix, are_controls=True)

    @cached_property
    def _rates(self) -> Summary | None:
        auditor = self.auditor
        return auditor.rate_summary(self._alike).of_slices(self.groups.complete) if auditor.has_decisions else None

    @cached_property
    def _standardised(self) -> Figures:
        auditor, table = self.auditor, self.table
        scores = auditor.scoring.summary(self._alike).of_slices(self.groups.complete) if auditor.scoring else None
        return auditor.figures(self._rates, scores, table.keys, table.counts, table.included, is_controlled=True)

    def _by_cell(self, of_rates: bool) -> Cells:
        """The selection rate, or the score."""
        auditor, scoring = self.auditor, self.auditor.scoring
        measure: Measure = auditor.rate("selection_rate")
        sample, treatment = auditor.sample, OF_RATES
        if scoring and not of_rates:
            sample, measure, treatment = scoring.sample, scoring.measure, scoring.treatment
        summary = summarize(sample, sample.series(measure), Strata(self._cells), scores=auditor.options.range)

        def by_group(array: Array) -> Array:
            return array.reshape(len(self.groups.keys), len(self.strata.keys), -1)[self.groups.complete]

        can_count = ~np.isnan(summary.own.value) if measure.is_unbiased else summary.sums[ITEMS] > 0
        return Cells(Own(summary.own.map(by_group), treatment), by_group(can_count))

    @cached_property
    def _selection(self) -> Cells:
        return self._by_cell(of_rates=True)

    @cached_property
    def _shown(self) -> Cells:
        return self._by_cell(of_rates=False) if self.auditor.scoring else self._selection

    def of(self, model: int, tables: int) -> Controlled:
        table, figures, strata = self.table, self._standardised, self.strata
        odds: tuple[CommonOdds, ...] = ()
        if figures.rates:
            cells = self._selection.own.at(np.s_[:, strata.complete, model])
            odds = controls.common_odds(table, figures.rates, cells, model, tables, self.auditor.sample.is_weighted)
        has_rate = ~np.isnan(self._rates.by_part) if self._rates else None
        has_score = self._shown.can_count if self.auditor.scoring else None
        return Controlled(
            strata.by,
            audit.group_rates(table, figures, model),
            *audit.gaps(figures, model, tables, self.auditor.has_truth),
            common_odds=odds,
            strata=controls.strata(strata.keys, strata.sizes, self._shown, model, table),
            left_out=controls.rows_left_out(strata.keys, strata.sizes, has_rate, has_score, model, table),
        )
