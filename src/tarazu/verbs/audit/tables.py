"""What an audit measures in each table of groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np

from tarazu.analyze import baselines
from tarazu.analyze.audit import GroupEstimates, MeasuredTable
from tarazu.analyze.changes import PAIRED_RATES
from tarazu.analyze.groups import Places
from tarazu.analyze.rates import rates_by_group, scores_by_group, series_of
from tarazu.common.reads import Reads
from tarazu.items.clean import COUNT, ITEMS, TRUTH, UNLABELLED, Items, Ledger, decision, output
from tarazu.measures.base import Array, Item
from tarazu.measures.decisions import RATES, Rate, against_the_rest
from tarazu.options.declared import Options
from tarazu.summarize.counts import decision_table
from tarazu.summarize.rows import Block, Pairs, Slots, Total
from tarazu.summarize.sample import Sample, Series, item_of
from tarazu.summarize.scan import summarize
from tarazu.summarize.strata import Partition, Strata
from tarazu.summarize.summary import Summary
from tarazu.verbs.study import Study

_CODED_TRUTH = (Reads.LABELS, Reads.CLASSES, Reads.DECISIONS, Reads.RANKS, Reads.PROBABILITIES)


def labelled(study: Study) -> Study:
    """On the rows that have a reference. A measure of decisions gets those in place of the scores behind them."""
    sample, items = study.sample, study.items
    if study.measure.reads in (Reads.LABELS, Reads.DECISIONS) and sample.rows.has(decision(0)):
        kept = [name for name in (TRUTH, *items.groupings) if sample.rows.has(name)]

        def decided(block: Block) -> Block:
            return {name: block[name] for name in kept} | {output(at): block[decision(at)] for at in sample.run_indexes}

        sample = replace(sample, rows=sample.rows.selected(decided))
    if study.measure.reads in _CODED_TRUTH and sample.has_unlabelled():
        rows = sample.rows.where(lambda block: block[TRUTH] != UNLABELLED)
        used = int(rows.sums(lambda block: {ITEMS: Total(block.get(ITEMS, 1), Slots(0, 1))})[ITEMS][0])
        ledger = Ledger(used, {**items.ledger.left_out, "missing_reference": items.ledger.used - used})
        sample = replace(sample, rows=rows, items=replace(items, ledger=ledger))
    return replace(study, sample=sample)


@dataclass(frozen=True)
class Auditor:
    """A study of all the rows, by the audit's measure if it `has_score`, to which this adds the rates of decisions."""

    study: Study
    has_score: bool
    has_decisions: bool
    positive_class: int | None = None  # in an audit of each class

    @property
    def sample(self) -> Sample:
        return self.study.sample

    @property
    def options(self) -> Options:
        return self.study.options

    @cached_property
    def scoring(self) -> Study | None:
        return labelled(self.study) if self.has_score else None

    @property
    def across(self) -> list[tuple[int, int]]:
        return list(combinations_with_replacement(self.models, 2))

    @cached_property
    def averages_tasks(self) -> bool:
        return self.study.strata(self.sample.whole()).parts is not None

    @property
    def items(self) -> Items:
        return self.sample.items

    @property
    def models(self) -> range:
        return range(len(self.items.models))

    @property
    def has_truth(self) -> bool:
        return self.sample.rows.has(TRUTH)

    def rate(self, name: str) -> Rate:
        return RATES[name] if self.positive_class is None else RATES[name].after(self._decided)

    def _decided(self, item: Item) -> Item:
        return item if self.positive_class is None else against_the_rest(self.positive_class, item)

    def rate_summary(self, strata: Strata) -> Summary:
        series = [Series(self.rate(name), (model,)) for model in self.models for name in RATES]
        across = [(place, place) for place in range(len(series))]
        if len(self.models) == 1:
            return summarize(self.sample, series, strata, across=across)
        in_a, in_b = ([series_of(name, model) for name in PAIRED_RATES] for model in self.models)
        pairs = Pairs(np.array(in_a), np.array(in_b))
        return summarize(self.sample, series, strata, pairs, across=[*across, *zip(in_a, in_b, strict=True)])

    def _counts(self, groups: Partition, model: int) -> Array:
        return decision_table(self.sample, groups, lambda block: self._decided(item_of(block, model, Reads.DECISIONS)))

    def measured(self, groups: Partition, named: dict[str, str]) -> MeasuredTable:
        """`named` has the baseline that was named for each column. A table without columns is of all rows."""
        kept, strata = groups.complete, self.study.strata(groups)
        keys, sizes = [groups.keys[place] for place in kept.tolist()], groups.sizes[kept]
        least = self.options.min_size, self.options.min_share
        included = baselines.included(sizes, self.items.ledger.used, *least) if groups.by else np.arange(1)
        counts = [self._counts(groups, model)[kept] for model in self.models] if self.has_decisions else []
        rates = self.rate_summary(strata).of_slices(kept) if self.has_decisions else None
        scores = None
        if self.scoring:
            scores = self.scoring.summary(groups, self.across).of_slices(kept) if groups.by else self.scoring.overall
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
            of_scores = scores_by_group(scores, keys, self.scoring.inference, included, alpha, is_controlled)
        return GroupEstimates(
            rates_by_group(rates, keys, counts, self.has_truth, included, alpha, is_controlled) if rates else None,
            of_scores,
        )

    def _left_out(self, groups: Partition) -> Array:
        dropped = self.items.dropped
        if not dropped:
            return np.zeros(len(groups.keys), int)
        places = np.broadcast_to(groups.place(dropped), len(dropped[COUNT]))
        return np.bincount(places, dropped[COUNT], len(groups.keys))
