"""What an audit measures in each table of groups."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product

import numpy as np

from tarazu.analyze import baselines
from tarazu.analyze.audit import GroupEstimates, MeasuredTable
from tarazu.analyze.changes import PAIRED_RATES
from tarazu.analyze.groups import Places
from tarazu.analyze.one import Treatment
from tarazu.analyze.rates import rates_by_group, scores_by_group, series_of
from tarazu.common.reads import Reads
from tarazu.items.clean import COUNT, TRUTH, Items
from tarazu.measures.base import Array, Item, Measure
from tarazu.measures.decisions import RATES, Rate, against_the_rest
from tarazu.options.declared import Options
from tarazu.results.base import Metric
from tarazu.summarize.counts import decision_table
from tarazu.summarize.rows import Block, Pairs
from tarazu.summarize.sample import Sample, Series, item_of
from tarazu.summarize.scan import summarize
from tarazu.summarize.strata import Partition, Strata
from tarazu.summarize.summary import Summary
from tarazu.verbs.measuring import treatment_of


@dataclass(frozen=True)
class Scoring:
    """An audit's measure, on the rows that have a reference."""

    sample: Sample
    measure: Measure
    metric: Metric
    options: Options

    def summary(self, strata: Strata) -> Summary:
        sample, series = self.sample, self.sample.series(self.measure)
        across = _all_with_all(range(len(series))) if strata.slices.by else []
        if strata.are_controls and not self.measure.is_unbiased:  # a small group's thinner strata would bias it more
            sample, strata = sample.reweighted(strata), Strata(strata.slices)
        return summarize(sample, series, strata, Pairs.among(len(series)), self.options.range, across)

    @cached_property
    def overall(self) -> Summary:
        return self.summary(Strata(self.sample.whole()))

    @cached_property
    def treatment(self) -> Treatment:
        return treatment_of(self.measure, self.metric, self.sample.items, self.options, self.overall.scores)


def _all_with_all(series: Sequence[int]) -> list[tuple[int, int]]:
    return [(first, second) for first, second in product(series, repeat=2) if first <= second]


@dataclass(frozen=True)
class Auditor:
    sample: Sample
    options: Options
    has_decisions: bool
    scoring: Scoring | None = None
    positive_class: int | None = None  # in an audit of each class

    @property
    def items(self) -> Items:
        return self.sample.items

    @property
    def models(self) -> range:
        return range(len(self.items.models))

    @property
    def has_truth(self) -> bool:
        return self.sample.rows.has(TRUTH)

    def _decide(self) -> Callable[[Item], Item] | None:
        return None if self.positive_class is None else partial(against_the_rest, self.positive_class)

    def rate(self, name: str) -> Rate:
        decide = self._decide()
        return RATES[name].after(decide) if decide else RATES[name]

    def rate_summary(self, strata: Strata) -> Summary:
        series = [Series(self.rate(name), (model,)) for model in self.models for name in RATES]
        across = [(place, place) for place in range(len(series))]
        if len(self.models) == 1:
            return summarize(self.sample, series, strata, across=across)
        in_a, in_b = ([series_of(name, model) for name in PAIRED_RATES] for model in self.models)
        pairs = Pairs(np.array(in_a), np.array(in_b))
        return summarize(self.sample, series, strata, pairs, across=[*across, *zip(in_a, in_b, strict=True)])

    def _counts(self, groups: Partition, model: int) -> Array:
        decide = self._decide() or (lambda item: item)

        def decided(block: Block) -> Item:
            return decide(item_of(block, model, Reads.DECISIONS))

        return decision_table(self.sample, groups, decided)

    def measured(self, groups: Partition, named: dict[str, str]) -> MeasuredTable:
        """`named` has the baseline that was named for each column. A table without columns is of all rows."""
        kept, strata = groups.complete, Strata(groups)
        keys, sizes = [groups.keys[place] for place in kept.tolist()], groups.sizes[kept]
        inclusion = baselines.Inclusion(self.options.min_size, self.options.min_share)
        included = inclusion.among(sizes, self.items.ledger.used) if groups.by else np.arange(1)
        counts = [self._counts(groups, model)[kept] for model in self.models] if self.has_decisions else []
        rates = self.rate_summary(strata).of_slices(kept) if self.has_decisions else None
        scores = None
        if self.scoring:
            scores = self.scoring.summary(strata).of_slices(kept) if groups.by else self.scoring.overall
        are_two = len(self.models) == 2
        return MeasuredTable(
            by=groups.by,
            keys=keys,
            sizes=sizes,
            left_out=self._left_out(groups)[kept],
            missing_group=int(groups.sizes.sum() - sizes.sum()),
            included=included,
            baseline=baselines.baseline(groups.by, keys, sizes, named) if groups.by else None,
            is_baseline_named=any(column in named for column in groups.by),
            counts=counts,
            figures=self.figures(rates, scores, keys, counts, included),
            rate_changes=rates.pairs if rates and are_two else None,
            score_changes=scores.pairs if scores and are_two else None,
        )

    def figures(
        self,
        rates: Summary | None,
        scores: Summary | None,
        keys: Sequence[tuple[str, ...]],
        counts: Sequence[Array],
        included: Places,
        is_controlled: bool = False,
    ) -> GroupEstimates:
        alpha, of_scores = self.options.alpha, None
        if scores and self.scoring:
            of_scores = scores_by_group(scores, keys, self.scoring.treatment, included, alpha, is_controlled)
        return GroupEstimates(
            rates_by_group(rates, keys, counts, self.has_truth, included, alpha) if rates else None, of_scores
        )

    def _left_out(self, groups: Partition) -> Array:
        dropped = self.items.dropped
        if not dropped:
            return np.zeros(len(groups.keys), int)
        places = np.broadcast_to(groups.place(dropped), len(dropped[COUNT]))
        return np.bincount(places, dropped[COUNT], len(groups.keys))
