"""A yes/no outcome in each group and stratum."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tarazu.analyze.groups import Places
from tarazu.analyze.marginal import Marginal
from tarazu.analyze.pooled import with_design
from tarazu.analyze.rates import OF_RATES
from tarazu.items.clean import output
from tarazu.measures.base import Column, Measure
from tarazu.measures.means import MarkedShare, MeanScore
from tarazu.stats.stratified import StratifiedRates
from tarazu.summarize.rows import Block, as_place, take
from tarazu.summarize.sample import Sample, Series
from tarazu.summarize.scan import summarize
from tarazu.summarize.strata import Partition, Strata, crossed
from tarazu.summarize.summary import Moments


def outcome_cells(
    sample: Sample, outcome: Callable[[Block], Column], groups: Partition, included: Places, strata: Partition
) -> StratifiedRates:
    """For the `included` of the complete groups, in the complete strata."""

    def means(values: Callable[[Block], Column], measure: Measure, slices: Partition) -> Moments:
        rows = sample.rows.selected(lambda block: {output(0): values(block), "slice": slices.place(block)})
        places = replace(slices, place=lambda block: as_place(block["slice"]))
        return summarize(Sample(sample.items, rows), [Series(measure, (0,))], Strata(places)).marginal

    kept, shape = groups.complete[included], (len(groups.keys), len(strata.keys))
    moments = means(outcome, MarkedShare("outcome"), crossed(sample.rows, groups, strata))
    is_named = np.isin(np.arange(len(strata.keys)), strata.complete)
    size, rate = (np.nan_to_num(each.reshape(shape)[kept]) for each in (moments.kish, moments.value))
    cells = StratifiedRates(size, rate, np.ones(len(kept)), np.full(len(kept), np.inf))
    if sample.is_weighted or sample.is_clustered:
        expected = cells.stratum_rate
        residuals = means(lambda block: outcome(block) - take(expected, strata.place(block)), MeanScore(), groups)
        cells = with_design(
            cells, Marginal(residuals.at((kept, 0)), replace(OF_RATES, method="bounded", is_share=False))
        )
    return cells._replace(size=size * is_named)
