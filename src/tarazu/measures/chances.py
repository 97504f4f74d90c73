"""Measures of a probability for each class. `truth` is a class's code, and `output` has a column for each class."""

from functools import reduce
from operator import add

import numpy as np

from tarazu.measures.base import ITEMS, Array, Item, Measure, Sums, Terms, Unseen, ratio
from tarazu.measures.losses import Brier, LogLoss
from tarazu.measures.means import SCORE
from tarazu.measures.ranking import OfRanks

_POOLING = 3  # the order of a norm, as for the averages of labels


def of_classes(measure: Measure, classes: int) -> Measure:
    """The form for so many classes of a measure of one probability."""
    if isinstance(measure, OfRanks):
        return EachAgainstTheRest(measure, classes)
    return BrierOfClasses(classes) if isinstance(measure, Brier) else LogLossOfClasses()


class LogLossOfClasses(LogLoss):
    def terms(self, item: Item) -> Terms:
        of_truth = reduce(add, ((item.truth == code) * chance for code, chance in enumerate(item.output)))
        return super().terms(Item(item.truth * 0 + 1, of_truth))


class BrierOfClasses(Brier):
    """Brier's (1950) own, from 0 to 2. For two classes it is halved, which gives the score of one probability."""

    def __init__(self, classes: int) -> None:
        self.range = self.scores = (0, 1 if classes == 2 else 2)

    def terms(self, item: Item) -> Terms:
        squares = ((chance - (item.truth == code)) ** 2 for code, chance in enumerate(item.output))
        return {SCORE: reduce(add, squares) * (self.range[1] / 2)}


class EachAgainstTheRest(OfRanks):
    """A measure of ranks for each class, averaged over the classes for which it is defined."""

    def __init__(self, of_one: OfRanks, classes: int) -> None:
        self.of_one, self.classes = of_one, classes
        self.name, self.why_undefined = of_one.name, of_one.why_undefined

    def terms(self, item: Item) -> Terms:
        return self.of_one.terms(item)

    def terms_of_class(self, item: Item, code: int) -> Terms:
        """Each class's column is ranked apart."""
        terms = self.terms(Item((item.truth == code) * 1, item.output))
        return {f"{name}{code}": term for name, term in terms.items()}

    def _each(self, sums: Sums) -> list[Sums]:
        return [
            {ITEMS: sums[ITEMS], **{name: sums[f"{name}{code}"] for name in ("credit", "positives")}}
            for code in range(self.classes)
        ]

    def _values(self, sums: Sums) -> tuple[Array, Array]:
        """Each class's, and how much it counts in the average."""
        values = np.array([self.of_one.value(each) for each in self._each(sums)])
        is_defined = ~np.isnan(values)
        return np.nan_to_num(values), ratio(is_defined, is_defined.sum(axis=0))

    def value(self, sums: Sums) -> Array:
        values, shares = self._values(sums)
        return np.asarray((values * shares).sum(axis=0))

    def slopes(self, sums: Sums, weight: Array) -> Sums:
        shares = np.nan_to_num(self._values(sums)[1])
        return {
            f"{name}{code}": slope * shares[code]
            for code, each in enumerate(self._each(sums))
            for name, slope in self.of_one.slopes(each, weight).items()
            if name != ITEMS
        }

    def unseen(self, sums: Sums, weight: Array, scores: tuple[float, float]) -> Unseen:
        """About the largest of the classes' moves, but more where many are rare."""
        moves = np.nan_to_num([self.of_one.unseen(each, weight, scores) for each in self._each(sums)])
        return Unseen(*np.linalg.norm(moves * self._values(sums)[1][:, None], _POOLING, axis=0))
