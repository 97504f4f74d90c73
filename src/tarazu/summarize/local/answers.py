"""Each kind of request, answered for one block."""

import numpy as np

from tarazu.items.clean import CLUSTER, COUNT
from tarazu.measures.base import Array, Column
from tarazu.summarize.local.pairs import FEW_PAIRS, many_pair_powers
from tarazu.summarize.rows import Across, Block, Largest, PairPowers, Request, Slots, Total, times

_DENSE = 10  # cells of a matrix for each one that is filled


def answer(request: Request, block: Block) -> Array:
    count, length = block.get(COUNT, 1), len(next(iter(block.values())))
    match request:
        case Total(values, slots):
            return total(times(values, count), slots, length)
        case Largest(values, where):
            return np.array(np.asarray(values if where is True else values[where], float).max(initial=-np.inf))
        case PairPowers():
            return _pair_powers(request._replace(weight=times(request.weight, count)), length)
        case Across():
            return _across(request, block[CLUSTER])


def total(values: Column, slots: Slots, length: int) -> Array:
    """`values` may be one number for every row."""
    is_column = isinstance(values, np.ndarray)
    if isinstance(slots.code, np.ndarray):
        if is_column:
            return np.bincount(slots.code, values, slots.size)
        return np.bincount(slots.code, minlength=slots.size) * float(values)
    sums = np.zeros(slots.size)
    if not is_column:
        sums[slots.code] = values * length
    else:
        sums[slots.code] = np.count_nonzero(values) if values.dtype == bool else values.sum(dtype=float)
    return sums


def _pair_powers(request: PairPowers, length: int) -> Array:
    columns, pairs, powers, slots, weight = request
    if len(pairs.first) > FEW_PAIRS:
        return many_pair_powers(request, length)
    sums = np.zeros((len(powers), slots.size, len(pairs.first)))
    for pair, (first, second) in enumerate(zip(*pairs, strict=True)):
        if columns[first].dtype.kind == "b":
            raised = dict.fromkeys(powers, columns[first] != columns[second])
        else:
            difference = columns[second] - columns[first]
            square = difference * difference
            raised = {power: times(square, {2: 1, 3: difference, 4: square}[power]) for power in powers}
        for place, power in enumerate(powers):
            sums[place, :, pair] = total(times(raised[power], weight), slots, length)
    return sums


def _across(request: Across, cluster: Array) -> Array:
    """A block of clusters' sums has them in order, and each one whole."""
    left, right, (slot, size) = request
    row = cluster - cluster[0] if len(cluster) else cluster
    rows = int(row.max(initial=0)) + 1
    if rows * size <= _DENSE * len(row):
        matrices = np.zeros((1 if left is right else 2, rows * size))
        matrices[0, row * size + slot], matrices[-1, row * size + slot] = left, right
        sums: Array = matrices[0].reshape(rows, size).T @ matrices[-1].reshape(rows, size)
        return sums
    from scipy.sparse import csr_array

    starts = np.searchsorted(row, np.arange(rows + 1))
    lefts, rights = (csr_array((values, slot, starts), (rows, size)) for values in (left, right))
    return np.asarray((lefts.T @ rights).toarray())
