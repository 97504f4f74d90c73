"""Slices, which each get an estimate, and the parts (tasks, folds, a control's strata) that an estimate mixes."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tarazu.common.limits import MOST_CELLS, MOST_GROUPS, MOST_SUMS
from tarazu.common.notes import Key
from tarazu.errors import LimitError
from tarazu.items.clean import ITEMS, NO_GROUP, Grouping, band_names
from tarazu.measures.base import Array, Column
from tarazu.summarize.rows import Block, Engine, Slots, Total, as_place, passed, take
from tarazu.wording.messages import examples


@dataclass(frozen=True)
class Partition:
    """The combinations of some columns' values, in order. A missing value has an empty name."""

    by: Key
    keys: tuple[Key, ...]
    sizes: Array  # in items
    place: Callable[[Block], Column]  # each row's, among the keys

    def slots(self, block: Block) -> Slots:
        return Slots(self.place(block), len(self.keys))

    @cached_property
    def complete(self) -> Array:
        """The places of the keys that lack no value."""
        return np.array([place for place, key in enumerate(self.keys) if "" not in key], np.intp)


def whole(items: int) -> Partition:
    return Partition((), ((),), np.array([items]), lambda block: 0)


def _items_in(block: Block) -> Column:
    return block.get(ITEMS, 1)


def partition(
    rows: Engine,
    groupings: Mapping[str, Grouping],
    items: int,
    also: Block | None = None,
    size: Callable[[Block], Column] = _items_in,
    most: int = MOST_GROUPS,
) -> Partition:
    """The combinations that occur in `rows`, or in `also`. `size` is what a row adds to the size of its part.

    Columns are taken in one at a time, so that no table is larger than the limit squared.
    """
    found = whole(items)
    for column, grouping in groupings.items():
        if (count := len(found.keys) * len(grouping.names)) > MOST_SUMS:
            raise LimitError("summarize.groups", columns=examples((*found.by, grouping.column)), count=count, most=most)
        found = _refined(found, rows, column, grouping, also, size)
        if len(found.complete) > most:
            raise LimitError("summarize.groups", columns=examples(found.by), count=len(found.complete), most=most)
    return found


def _refined(
    coarse: Partition,
    rows: Engine,
    column: str,
    grouping: Grouping,
    also: Block | None,
    size: Callable[[Block], Column],
) -> Partition:
    names, cuts = ("", *grouping.names), np.array([-sys.float_info.max, *grouping.cuts])

    def combined(block: Block) -> Column:
        code = passed(block[column], cuts, ties_pass=True) if grouping.cuts else as_place(block[column]) - NO_GROUP
        return coarse.place(block) * len(names) + code

    sizes = _sizes(rows, combined, len(coarse.keys) * len(names), size)
    occurs = sizes > 0
    if also:
        occurs[combined(also)] = True
    missing_last = sorted(np.flatnonzero(occurs).tolist(), key=lambda at: (at // len(names), not at % len(names), at))
    places = np.zeros(len(sizes), np.intp)
    places[missing_last] = np.arange(len(missing_last))
    keys = tuple((*coarse.keys[at // len(names)], names[at % len(names)]) for at in missing_last)
    return Partition(
        (*coarse.by, grouping.column), keys, sizes[missing_last], lambda block: take(places, combined(block))
    )


def in_quantiles(rows: Engine, column: str, name: str, count: int) -> Grouping:
    """A column of amounts in about so many bands of equal size, with cuts as short as keeps them apart."""
    known = rows.where(lambda block: block[column] >= -sys.float_info.max)
    exact = np.unique(known.quantiles(column, np.arange(1, count) / count)).tolist()
    rounded = (sorted({float(f"{cut:.{digits}g}") for cut in exact}) for digits in range(3, 18))
    cuts = next(each for each in rounded if len(each) == len(exact))
    return Grouping(name, band_names(cuts), tuple(cuts))


def crossed(rows: Engine, first: Partition, second: Partition) -> Partition:
    """Every key of one with every key of the other, whether or not it occurs."""
    count = len(first.keys) * len(second.keys)
    if count > MOST_CELLS:
        raise LimitError("summarize.groups", columns=examples(first.by + second.by), count=count, most=MOST_CELLS)

    def place(block: Block) -> Column:
        return first.place(block) * len(second.keys) + second.place(block)

    keys = tuple(one + other for one in first.keys for other in second.keys)
    return Partition(first.by + second.by, keys, _sizes(rows, place, count, _items_in), place)


def _sizes(rows: Engine, place: Callable[[Block], Column], count: int, size: Callable[[Block], Column]) -> Array:
    sizes = rows.sums(lambda block: {"items": Total(size(block), Slots(place(block), count))})["items"]
    return sizes.astype(np.int64)


Mix = Callable[[Array, Array], Array]
"""From the weight in each [slice, part, run], and whether the measure is defined there, to how much each counts."""


def equally(weight: Array, is_defined: Array) -> Array:
    return np.where(weight > 0, 1.0, 0.0)


def by_size(weight: Array, is_defined: Array) -> Array:
    return weight


def standardised(among: Array, parts: Array) -> Mix:
    """Every slice gets the mix of all rows, over those `parts` in which each of the slices `among` has the measure."""

    def mix(weight: Array, is_defined: Array) -> Array:
        is_usable = is_defined[among].all(axis=0) & np.isin(np.arange(weight.shape[1]), parts)[:, None]
        return np.broadcast_to(weight.sum(axis=0) * is_usable, weight.shape)

    return mix


class Strata(NamedTuple):
    slices: Partition
    parts: Partition | None = None
    mix: Mix = equally
    are_controls: bool = False  # the parts are there to make the slices comparable

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.slices.keys), len(self.parts.keys) if self.parts else 1

    def cells(self, block: Block) -> Slots:
        """A slot for each slice and part."""
        slices = self.slices.slots(block)
        if self.parts is None:
            return slices
        parts = self.parts.slots(block)
        return Slots(slices.code * parts.size + parts.code, slices.size * parts.size)
