"""Sums over every pair of many columns at once: by counting bits, or from products of matrices."""

from collections.abc import Sequence
from math import comb

import numpy as np

from tarazu.measures.base import Array
from tarazu.summarize.rows import PairPowers

FEW_PAIRS = 10


def many_pair_powers(request: PairPowers, length: int) -> Array:
    columns, pairs, powers, slots, weight = request
    sums = np.zeros((len(powers), slots.size, len(pairs.first)))
    are_marks = not isinstance(weight, np.ndarray) and all(np.result_type(each).kind == "b" for each in columns)
    if are_marks and not isinstance(slots.code, np.ndarray):
        sums[:, slots.code] = _disagreements(columns, length)[pairs]
        return sums
    matrix = np.stack([np.broadcast_to(column, length) for column in columns])
    for slot in np.unique(slots.code).tolist():
        rows = slots.code == slot if isinstance(slots.code, np.ndarray) else slice(None)
        in_slot = matrix[:, rows]
        if are_marks:
            sums[:, slot] = _disagreements(list(in_slot), in_slot.shape[1])[pairs]
        else:
            among = _powers_of_differences(in_slot, np.broadcast_to(weight, length)[rows], powers)
            sums[:, slot] = [each[pairs] for each in among]
    return sums


def _disagreements(marks: Sequence[Array], length: int) -> Array:
    """[earlier column, later column], counted 64 items at a time."""
    words = np.zeros((len(marks), -(-length // 64)), np.uint64)
    for row, column in zip(words.view(np.uint8), marks, strict=True):
        row[: -(-length // 8)] = np.packbits(column)
    counts = np.zeros((len(words), len(words)))
    for first in range(len(words) - 1):
        counts[first, first + 1 :] = np.bitwise_count(words[first + 1 :] ^ words[first]).sum(axis=1, dtype=np.uint32)
    return counts


def _powers_of_differences(matrix: Array, weight: Array, powers: tuple[int, ...]) -> list[Array]:
    """[i, j]: Σ weight·(xⱼ − xᵢ)ᵖ, by the binomial theorem."""
    values = matrix.astype(float)
    values -= values[0].copy()  # what the columns have in common would only cancel, and cost precision
    raised = [np.ones_like(values[:1]), values]
    while len(raised) <= max(powers):
        raised.append(raised[-1] * values)
    found = []
    for power in powers:
        sums = sum(
            (-1) ** first * comb(power, first) * ((raised[first] * weight) @ raised[power - first].T)
            for first in range(power + 1)
        )
        found.append(np.asarray(sums) if power % 2 else np.maximum(sums, 0))
    return found
