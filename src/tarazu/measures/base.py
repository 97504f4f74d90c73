"""What a measure is."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tarazu.common.reads import Reads

Column = Any
"""One value for each item: a NumPy array, or a Spark expression that takes the same operators and functions."""
Array = NDArray[Any]
MetricUnit = Literal["share", "number"]
Sums = Mapping[str, Array]
"""Each term's weighted sum, and ITEMS. The arrays hold many slices and models at once, so work on them elementwise."""

ITEMS = "items"
"""The sum of the weights, which is the number of items if there are no weights."""
COUNTED = "counted"
"""A term that is 1 on the items that a measure rests on, if those are not all of them."""
UNSEEN = 4
"""So many items of a kind can be expected, and yet be absent from a sample about one time in fifty."""

_NUDGE, _SMALLEST_SUM = 1e-30, 1e-250


@dataclass(frozen=True)
class Item:
    """The columns that a measure may read, for one model. `Reads` says what `truth` and `output` hold."""

    truth: Column = None
    output: Column = None
    runs: Column = None
    size: Column = None
    gold: Column = None
    is_one_label: bool = False  # of a set of labels


class ByClass(NamedTuple):
    """A term that is summed apart for each class. Its sums get a last axis, on which class −1 comes first."""

    values: Column
    code: Column


Terms = Mapping[str, Column | ByClass]


class Unseen(NamedTuple):
    """How far UNSEEN further items could lower a value, and how far they could raise it."""

    down: Array
    up: Array


class Measure(ABC):
    """Derive from one of the families: `Mean`, `Share`, `OfDecisions`, `OfClasses` or `OfRanks`."""

    name: str
    reads: ClassVar[Reads]
    lower_is_better = False
    range: tuple[float, float] = (0, 1)
    unit: MetricUnit = "share"
    why_undefined = "metric_undefined"  # a note's code
    method = "jackknife"  # the default test of a difference
    is_fraction = False  # the terms are counts, and the value takes no root or logarithm
    hit_weight = 1.0  # its odds are this many times those of a share of the items that it counts
    is_offered = True  # by --metric
    takes_label_sets = False
    takes_floats = False  # in place of the narrow integers and booleans that codes and marks are held in

    @property
    def is_unbiased(self) -> bool:
        """However few the items, as a mean is. Only then can the values of thin strata be averaged."""
        return False

    @property
    def is_linear(self) -> bool:
        """In the terms that differ between models, so that every pair of models has the same slopes."""
        return False

    @abstractmethod
    def terms(self, item: Item) -> Terms: ...

    @abstractmethod
    def value(self, sums: Sums) -> Array:
        """NaN where it is undefined, as `ratio` gives."""

    @abstractmethod
    def unseen(self, sums: Sums, weight: Array, scores: tuple[float, float]) -> Unseen:
        """`weight` is that of one item, and `scores` the range of an item's score, if the measure has those."""

    @classmethod
    def called(cls, name: str) -> Self | None:
        return cls() if name == cls.name else None

    def estimate(self, sums: Sums) -> Array:
        """The value, from the sums of `terms`."""
        return self.value(sums)

    def slopes(self, sums: Sums, weight: Array) -> Sums:
        """How much the value moves for each unit of each sum, by the complex step (Squire and Trapp 1998).

        A nudge in the imaginary direction gives a derivative to full precision, if it is tiny beside the sum.
        """

        def slope(name: str) -> Array:
            size = np.abs(sums[name])
            nudge = _NUDGE * np.where(size > 0, np.maximum(size, _SMALLEST_SUM), 1)
            return np.asarray(np.nan_to_num(self.value({**sums, name: sums[name] + nudge * 1j}).imag) / nudge)

        return {name: slope(name) for name in sums}

    def fractions(self, sums: Sums) -> Array:
        """The value as fractions, or NaN, from whole sums."""
        as_fraction = np.frompyfunc(lambda count: Fraction(int(count)), 1, 1)
        return self.estimate({name: as_fraction(counts) for name, counts in sums.items()})

    def of(self, **columns: Any) -> float:
        """The value for the columns of an `Item` that are at hand as NumPy arrays."""
        terms = self.terms(Item(**columns))
        classes = 2 + max((int(term.code.max()) for term in terms.values() if isinstance(term, ByClass)), default=0)
        sums = {ITEMS: np.array(float(len(columns["output"])))}
        for name, term in terms.items():
            if isinstance(term, ByClass):
                sums[name] = np.bincount(term.code.astype(int) + 1, term.values, classes)
            else:
                sums[name] = np.sum(term, dtype=float)
        return float(self.estimate(sums))


UNBOUNDED = (-math.inf, math.inf)
NOT_NEGATIVE = (0, math.inf)


def ratio(top: Array, bottom: Array, otherwise: float = math.nan) -> Array:
    """top ÷ bottom, and undefined where the bottom is zero."""
    is_empty = np.real(bottom) == 0
    return np.where(is_empty, otherwise, top / np.where(is_empty, 1, bottom))
