"""The bias of an average over tasks. A measure that is no mean is biased in each, and the average keeps that."""

from collections.abc import Hashable

import numpy as np

from tarazu.items.clean import WEIGHT
from tarazu.measures.base import ITEMS, Array, Column, ratio
from tarazu.measures.decisions import OfCounts
from tarazu.measures.means import Mean
from tarazu.summarize.rows import Block, Request, Requests, Total, steady, take, times
from tarazu.summarize.totals import Scan, Totals


def jackknife_bias(scan: Scan, totals: Totals) -> Array | None:
    """[slice, series]: Quenouille's (1956) estimate in each part, mixed as the parts' values are."""
    measure = scan.measure
    if scan.strata.shape[1] == 1 or scan.strata.are_controls or measure.is_unbiased:
        return None
    if isinstance(measure, OfCounts):  # its slopes are the jackknife's already
        slopes = measure.slopes(totals.sums, totals.item_weight)
        by_part = -sum((slopes[term] * totals.sums[term]).reshape(*totals.value.shape, -1).sum(-1) for term in slopes)
    elif isinstance(measure, Mean):
        by_part = _rises_without_each_item(scan, totals) * ratio(totals.rows - 1, totals.rows, 0)
    else:
        return None
    return scan.mean_over_runs(totals.mean_over_parts(np.nan_to_num(by_part)))


def _rises_without_each_item(scan: Scan, totals: Totals) -> Array:
    """[slice, part, run]: their sum, over the items without which the value is still defined."""

    def ask(block: Block) -> Requests:
        cells, weight = scan.strata.cells(block), block.get(WEIGHT, 1)

        def in_its_cell(by_run: Array, run_index: int) -> Column:
            return take(by_run[..., run_index].ravel(), cells.code)

        requests: dict[Hashable, Request] = {}
        for run_index, terms in enumerate(scan.terms(block)):
            item = {**terms, ITEMS: 1}
            others = {name: in_its_cell(totals.sums[name], run_index) - times(item[name], weight) for name in item}
            rise = scan.measure.value(others) - in_its_cell(totals.value, run_index)
            requests[run_index] = Total(np.where(np.isnan(rise), 0, rise), cells)
        return requests

    found = scan.sample.rows.sums(ask)
    return steady(np.stack(list(found.values()), axis=-1)).reshape(totals.value.shape)
