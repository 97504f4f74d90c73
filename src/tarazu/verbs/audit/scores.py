"""--sweep and --calibration: one model's scores, cut at many thresholds or into bins."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tarazu.analyze.audit import Measured
from tarazu.analyze.estimates import finite
from tarazu.analyze.groups import ByGroup
from tarazu.analyze.one import Own
from tarazu.analyze.rates import OF_RATES
from tarazu.analyze.sweep import SWEPT_RATES, thresholds
from tarazu.common.notes import Note, note
from tarazu.common.reads import Reads
from tarazu.items.clean import TRUTH, WEIGHT, output
from tarazu.measures.base import Array, Column, Item
from tarazu.measures.decisions import RATES
from tarazu.results.audit import ScoreBin, Threshold
from tarazu.summarize.rows import Block, Largest, Requests, Total, passed, steady, times
from tarazu.summarize.sample import Sample, Series
from tarazu.summarize.scan import summarize
from tarazu.summarize.strata import Partition, Strata, crossed
from tarazu.verbs.audit.tables import Auditor

_MOST_THRESHOLDS, _MOST_DISTINCT_BINS, _BINS = 50, 20, 10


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
        kept = [name for name in (TRUTH, *sample.items.groupings) if sample.rows.has(name)]

        def columns(block: Block) -> Block:
            count = passed(block[self._column], self._thresholds, ties_pass=self._sign > 0)
            return {output(0): count, **{name: block[name] for name in kept}}

        return Sample(sample.items, sample.rows.selected(columns))

    def _decide(self, place: int) -> Callable[[Item], Item]:
        """An item is selected at or above a threshold; if lower is better, below it."""
        selects_below = self.auditor.options.lower_is_better and self._sign > 0
        return lambda item: Item(item.truth, item.output <= place if selects_below else item.output > place)

    def _swept(self, names: tuple[str, ...]) -> list[Series]:
        return [
            Series(RATES[name].after(self._decide(at)), (0,)) for at in range(len(self._thresholds)) for name in names
        ]

    def sweep(self, groups: Partition, table: Measured) -> tuple[Threshold, ...]:
        sample, alpha, has_truth = self._by_threshold, self.auditor.options.alpha, self.auditor.has_truth
        series = self._swept(SWEPT_RATES)
        across = [(place, place) for place in range(len(series))]
        summary = summarize(sample, series, Strata(groups), across=across).of_slices(groups.complete)
        names = SWEPT_RATES * len(self._thresholds)

        def reason(group: int, place: int) -> Note:
            return note(
                RATES[names[place]].why_undefined if has_truth or place % len(SWEPT_RATES) == 0 else "no_reference"
            )

        rates = ByGroup(table.keys, Own(summary.own, OF_RATES), names, reason, summary.across, table.included, alpha)
        accuracy = summarize(sample, self._swept(("accuracy",)), Strata(sample.whole())).own
        accuracies = Own(accuracy, replace(OF_RATES, why_undefined="no_reference")).estimates(alpha)
        found = thresholds((self._sign * self._thresholds + 0.0).tolist(), rates, accuracies)
        return tuple(found[:: self._sign])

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

    def calibration(self, groups: Partition) -> list[tuple[ScoreBin, ...]]:
        """For each group."""
        sample = self.auditor.sample.where(lambda block: block[TRUTH] >= 0)
        lowest, highest = self._bins

        def place(block: Block) -> Column:
            return passed(block[self._column], highest, ties_pass=False)

        bins = Partition(("",), tuple((str(each),) for each in highest), highest, place)
        cells = crossed(sample.rows, groups, bins)
        outcome = summarize(sample, [Series(RATES["base_rate"], (self.model,))], Strata(cells)).own
        rates = Own(outcome, replace(OF_RATES, why_undefined="no_rows_in_bin")).estimates(self.auditor.options.alpha)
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
