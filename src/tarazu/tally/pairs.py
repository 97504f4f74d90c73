"""Sums of d, a later column minus an earlier one, for every pair of columns."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import narwhals as nw
import numpy as np
import polars as pl

from tarazu.common.table import Frame
from tarazu.counts import Sums, pairs_of
from tarazu.tally import engine
from tarazu.tally.items import FEW_MODELS

Kind = Literal["bits", "scores", "residuals"]
"""Bits and residuals need the weighted Σd². Scores need Σd², Σd, max |d| and the number of d that are not zero."""

_MOST_SUMS_IN_A_QUERY = 1500
_NOISE = 1e-12
_CACHED_CELLS = 1 << 16


class Sliced(NamedTuple):
    """Rows, and the slices in which to sum them."""

    frame: Frame
    by: Sequence[str]
    keys: Sequence[tuple[int, ...]]
    in_memory: bool


def pair_sums(
    rows: Sliced, columns: Sequence[str], kind: Kind, weight: str | None, others: Mapping[str, nw.Expr]
) -> tuple[Sums, Sums]:
    """The pairs' sums as [sum, slice, pair], and from the same scan the `others` as [slice, sum]."""
    frame, by, keys, in_memory = rows
    in_blocks = len(columns) > FEW_MODELS and engine.is_local(frame)
    sums = dict(others)
    for first, second in () if in_blocks else combinations(columns, 2):
        d = nw.col(second) - nw.col(first)
        square = engine.summable(frame, nw.col(second) != nw.col(first)) if kind == "bits" else d * d
        sums[f"{first}_{second}_squared"] = (square * nw.col(weight) if weight else square).sum()
        if kind == "scores":
            details = d.sum(), d.abs().max(), engine.summable(frame, d.abs() > _NOISE).sum()
            sums |= {f"{first}_{second}_{at}": each for at, each in enumerate(details)}
    found = [np.empty((len(keys), 0))]
    for start in range(0, len(sums), _MOST_SUMS_IN_A_QUERY):
        some = dict(list(sums.items())[start : start + _MOST_SUMS_IN_A_QUERY])
        table = engine.collect(engine.aggregate(frame, by, some), streaming=bool(by) or not in_memory)
        found.append(engine.as_array(table, by, keys, list(some)))
    values = np.concatenate(found, axis=1)
    own, pairs = values[:, : len(others)], values[:, len(others) :]
    if not in_blocks:
        return pairs.reshape(len(keys), -1, 4 if kind == "scores" else 1).transpose(2, 0, 1), own
    # A query with a sum for each of thousands of pairs is slow to plan, so many models go through NumPy in blocks.
    blocks = engine.blocks(frame.select(*columns, *filter(None, [weight])), in_memory)
    matrices = {"bits": _of_bits, "scores": _of_scores, "residuals": _of_residuals}[kind](blocks, len(columns))
    return engine.steady(matrices[:, None, *pairs_of(len(columns))], 13), own


def _of_bits(blocks: Iterable[pl.DataFrame], size: int) -> Sums:
    """Disagreements, 64 items at a time."""
    sums = np.zeros((1, size, size))
    for block in blocks:
        packed = np.array([np.packbits(column.to_numpy().astype(bool, copy=False)) for column in block])
        words = np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64)
        for model in range(size - 1):
            sums[0, model, model + 1 :] += np.bitwise_count(words[model + 1 :] ^ words[model]).sum(
                axis=1, dtype=np.uint32
            )
    return sums


def _of_scores(blocks: Iterable[pl.DataFrame], size: int) -> Sums:
    sums = np.zeros((4, size, size))
    for piece in (piece for block in blocks for piece in block.iter_slices(max(1024, _CACHED_CELLS // size))):
        scores = np.ascontiguousarray(piece.to_numpy().T)
        for model in range(size - 1):
            d = scores[model + 1 :] - scores[model]
            squared, total, largest, differing = sums[:, model, model + 1 :]
            squared += np.einsum("ij,ij->i", d, d)
            total += d.sum(axis=1)
            np.maximum(largest, np.abs(d, out=d).max(axis=1), out=largest)
            differing += (d > _NOISE).sum(axis=1, dtype=np.uint32)
    return sums


def _of_residuals(blocks: Iterable[pl.DataFrame], size: int) -> Sums:
    """From one product XᵀX. A column past the models is the weight."""
    gram = np.zeros((size, size))
    for block in blocks:
        values = block.to_numpy()
        gram += (values[:, :size] * values[:, size:] if block.width > size else values).T @ values[:, :size]
    squares: Sums = np.maximum(np.add.outer(gram.diagonal(), gram.diagonal()) - 2 * gram, 0)
    return squares[None]
