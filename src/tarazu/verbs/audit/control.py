"""--control: a table's groups within the strata of a factor that the user holds to be legitimate."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tarazu.analyze import audit, controls
from tarazu.analyze.audit import Figures, Measured
from tarazu.analyze.one import Own
from tarazu.analyze.rates import OF_RATES
from tarazu.results.audit import Controlled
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
        strata = Strata(self.groups, self.strata, standardised(kept[table.included], self.strata.complete))
        rates = auditor.rate_summary(strata).of_slices(kept) if auditor.has_decisions else None
        scores = auditor.scoring.summary(strata).of_slices(kept) if auditor.scoring else None
        return auditor.figures(rates, scores, table.keys, table.counts, table.included)

    def _by_cell(self, of_rates: bool) -> Own:
        """[group, stratum, model]: the selection rate, or the score."""
        auditor, scoring = self.auditor, self.auditor.scoring
        sample, measure, treatment = auditor.sample, auditor.rate("selection_rate"), OF_RATES
        if scoring and not of_rates:
            series, sample, treatment = scoring.sample.series(scoring.measure), scoring.sample, scoring.treatment
        else:
            series = sample.series(measure)
        moments = summarize(sample, series, Strata(self._cells), scores=auditor.options.range).own
        shape = len(self.groups.keys), len(self.strata.keys), len(series)
        return Own(moments.map(lambda array: array.reshape(shape)[self.groups.complete]), treatment)

    @cached_property
    def _selection(self) -> Own:
        return self._by_cell(of_rates=True)

    @cached_property
    def _shown(self) -> Own:
        return self._by_cell(of_rates=False) if self.auditor.scoring else self._selection

    def of(self, model: int, tables: int) -> Controlled:
        table, figures, strata = self.table, self._standardised, self.strata
        with_a_stratum = np.s_[:, strata.complete, model]
        odds = (
            controls.common_odds(table, figures.rates, self._selection.at(with_a_stratum), model)
            if figures.rates
            else ()
        )
        return Controlled(
            strata.by,
            audit.group_rates(table, figures, model),
            *audit.gaps(figures, model, tables, self.auditor.has_truth),
            common_odds=odds,
            strata=controls.strata(strata.keys, strata.sizes, self._shown.at(np.s_[:, :, model]), table),
        )
