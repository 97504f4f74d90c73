"""What an engine must be able to do with clean rows. A request describes one row; the engine allows for COUNT."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from tarazu.measures.base import Array, Column, Terms

Block = Mapping[str, Column]
"""Some of the rows, as columns by name."""

SLOT = "slot"


class Slots(NamedTuple):
    """Where each row's values are added: a code from 0 up to `size`. A plain integer sends all rows to one slot."""

    code: Column
    size: int


class Pairs(NamedTuple):
    """Pairs of columns, by their places. A difference is the second minus the first."""

    first: NDArray[np.intp]
    second: NDArray[np.intp]

    @classmethod
    def among(cls, count: int) -> "Pairs":
        places = np.arange(count)
        return cls(*np.nonzero(places[:, None] < places))


class Total(NamedTuple):
    """[slot]: the sum of the values."""

    values: Column
    slots: Slots


class PairPowers(NamedTuple):
    """[power, slot, pair]: the sum of weight × each pair's difference to each power."""

    columns: Sequence[Column]
    pairs: Pairs
    powers: tuple[int, ...]
    slots: Slots
    weight: Column = 1


class Largest(NamedTuple):
    """The largest of the values where a condition holds, over all rows; minus infinity if it never does."""

    values: Column
    where: Column = True


class Across(NamedTuple):
    """[slot, slot]: over clusters, the sum of `left` in one slot times `right` in another. Only for `by_cluster`."""

    left: Column
    right: Column
    slots: Slots


Request = Total | PairPowers | Largest | Across
Requests = Mapping[Hashable, Request]


class Engine(Protocol):
    def has(self, column: str) -> bool: ...

    def sums(self, ask: Callable[[Block], Requests]) -> dict[Hashable, Array]:
        """The answer to each request, in one pass."""

    def where(self, condition: Callable[[Block], Column]) -> "Engine": ...

    def weighted(self, weight: Callable[[Block], Column]) -> "Engine":
        """The same rows with these weights, in place of any that they have."""

    def selected(self, columns: Callable[[Block], Block]) -> "Engine":
        """The same rows with these columns, beside their clusters, counts and weights."""

    def by_cluster(self, slots: Callable[[Block], Slots], values: Callable[[Block], Block]) -> "Engine":
        """A row for each CLUSTER and SLOT, with the sums of the values. These rows stay in the engine."""

    def collected(self, columns: Callable[[Block], Block], is_kept: Callable[[Block], Column]) -> Mapping[str, Array]:
        """These columns, and any COUNT, as arrays. `is_kept` reads them, and must leave few rows."""

    def with_text_terms(self, texts: Sequence[str], terms: Callable[[Block], Terms]) -> "Engine":
        """The rows with these terms in place of their texts, so that edit distances are found only once."""

    def with_rank_terms(
        self, scores: Sequence[str], slots: Callable[[Block], Slots], terms: Callable[[str, Column, Column], Terms]
    ) -> "Engine":
        """The rows and, for each column of scores, `terms(its name, the truth, its ranks within each slot)`."""

    def distinct_scores(self, column: str, most: int) -> Array | None:
        """In ascending order; None if there are more."""

    def quantiles(self, column: str, shares: Array) -> Array:
        """For each share, the least score that at least that share of the rows do not exceed."""


def take(table: Array, place: Column) -> Column:
    """For each row, the table's entry at that row's place."""
    if isinstance(place, int):
        return table[place]
    return table.take(place) if isinstance(place, np.ndarray) else place.take_from(table)


def passed(scores: Column, cuts: Array, ties_pass: bool) -> Column:
    """How many of the ascending cuts each score has passed."""
    if isinstance(scores, np.ndarray):
        return np.searchsorted(cuts, scores, "right" if ties_pass else "left")
    return scores.passed(cuts, ties_pass)


def as_place(codes: Column) -> Column:
    """Codes of any width, ready for arithmetic and for `take`."""
    return codes.astype(np.intp, copy=False) if isinstance(codes, np.ndarray) else codes


def times(values: Column, factor: Column) -> Column:
    """The product, which is free where the factor is a plain 1, as a weight mostly is."""
    return values if isinstance(factor, int) and factor == 1 else values * factor


def steady(sums: Array, digits: int = 10) -> Array:
    """Engines add floats in an order that changes from run to run. Dropping the last digits makes results repeat."""
    scale = 10 ** (digits - 1 - np.floor(np.log10(np.abs(sums))))
    rounded = np.round(sums * scale) / scale
    return np.where(np.isfinite(rounded) & (sums != np.floor(sums)), rounded, sums)
