"""Plain counts of rows that reports show beside the estimates. Weights play no part in them."""

from collections.abc import Callable

import numpy as np

from tarazu.items.clean import OTHER
from tarazu.measures.base import Array, Column, Item
from tarazu.measures.means import SCORE, Share
from tarazu.summarize.rows import Block, Slots, Total, as_place
from tarazu.summarize.sample import Sample, item_of
from tarazu.summarize.strata import Partition
from tarazu.summarize.summary import Summary


def _counted(sample: Sample, place: Callable[[Block], Column], shape: tuple[int, ...]) -> Array:
    size = int(np.prod(shape))
    counts = sample.rows.sums(lambda block: {"rows": Total(1, Slots(place(block), size))})["rows"]
    return counts.astype(np.int64).reshape(shape)


def paired_table(sample: Sample, share: Share) -> Array:
    """[A's score, B's score]"""

    def place(block: Block) -> Column:
        a, b = (as_place(sample.terms(block, share, run_index)[SCORE]) for run_index in (0, 1))
        return 2 * a + b

    return _counted(sample, place, (2, 2))


def paired_table_of(summary: Summary) -> Array:
    """The same with no further pass, from the summary of two unweighted shares in one slice and part."""
    assert summary.pairs.disagreement is not None
    (a, b), items = summary.sums[SCORE].ravel(), summary.marginal.rows[0, 0]
    both = (a + b - np.round(summary.pairs.disagreement.item() * items)) / 2
    return np.array([[items - a - b + both, b - both], [a - both, both]]).astype(np.int64)


def decision_table(sample: Sample, groups: Partition, decided: Callable[[Block], Item]) -> Array:
    """[group, truth (no, yes, unlabelled), decision]"""

    def place(block: Block) -> Column:
        item = decided(block)
        truth = np.where(item.truth >= 0, as_place(item.truth), 2)
        return (groups.place(block) * 3 + truth) * 2 + as_place(item.output)

    return _counted(sample, place, (len(groups.keys), 3, 2))


def confusions(sample: Sample, run_index: int) -> Array:
    """[class, answer], where the first of each is for no class."""
    size = len(sample.items.classes) + 1

    def place(block: Block) -> Column:
        item = item_of(block, run_index)
        return (as_place(item.truth) - OTHER) * size + as_place(item.output) - OTHER

    return _counted(sample, place, (size, size))
