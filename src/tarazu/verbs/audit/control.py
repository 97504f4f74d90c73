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
    def _standardised(self) -> Figures:
        auditor, table, kept = self.auditor, self.table, self.groups.complete
        mix = standardised(kept[table.included], self.strata.complete)
        strata = Strata(self.groups, self.strata, mix, are_controls=True)
        rates = auditor.rate_summary(strata).of_slices(kept) if auditor.has_decisions else None
        scores = auditor.scoring.summary(strata).of_slices(kept) if auditor.scoring else None
        return auditor.figures(rates, scores, table.keys, table.counts, table.included, is_controlled=True)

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
            cells, is_weighted = (
                self._selection.own.at(np.s_[:, strata.complete, model]),
                self.auditor.sample.is_weighted,
            )
            odds = controls.common_odds(table, figures.rates, cells, model, tables, is_weighted)
        return Controlled(
            strata.by,
            audit.group_rates(table, figures, model),
            *audit.gaps(figures, model, tables, self.auditor.has_truth),
            common_odds=odds,
            strata=controls.strata(strata.keys, strata.sizes, self._shown, model, table),
        )
