"""Measures of yes/no decisions, and the rates of an audit."""

from collections.abc import Callable

import numpy as np

from tarazu.common.reads import Reads
from tarazu.measures.base import COUNTED, ITEMS, UNSEEN, Array, Column, Item, Measure, Sums, Terms, Unseen, ratio
from tarazu.measures.means import SCORE, Share


class OfCounts(Measure):
    """A function of counts of right and wrong answers. Small counts bend it, so it is probed an item at a time."""

    is_fraction = True
    right: tuple[str, ...]
    wrong: tuple[str, ...]

    def with_more(self, sums: Sums, term: str, amount: Array) -> Array:
        """The value if one count were larger by `amount`."""
        return self.value({**sums, term: sums[term] + amount})

    def slopes(self, sums: Sums, weight: Array) -> Sums:
        """The jackknife: how far the value falls without one item of each kind."""
        value, items = self.estimate(sums), sums[ITEMS]
        shrink = ratio(items - weight, items, 0)  # puts leaving one out on the scale of a derivative
        slopes = {}
        for term in (*self.right, *self.wrong):
            one = np.minimum(_like(weight, sums[term]), sums[term])
            fall = _like(value, one) - self.with_more(sums, term, -one)
            slopes[term] = np.nan_to_num(ratio(fall, one, 0)) * _like(shrink, one)
        return slopes

    def unseen(self, sums: Sums, weight: Array, scores: tuple[float, float]) -> Unseen:
        value = self.estimate(sums)

        def furthest(terms: tuple[str, ...]) -> Array:
            moves = [self._move(sums, term, UNSEEN * weight, value) for term in terms]
            return np.asarray(np.max(moves, axis=0))

        # One count can move an average only so far, so a tiny sample is no surer than a share of as many items.
        share, (least, most) = ratio(UNSEEN * weight, sums[ITEMS] + UNSEEN * weight), self.range
        down, up = share * (value - least), share * (most - value)
        return Unseen(np.maximum(furthest(self.wrong), down), np.maximum(furthest(self.right), up))

    def _move(self, sums: Sums, term: str, amount: Array, value: Array) -> Array:
        return np.asarray(np.abs(self.with_more(sums, term, amount) - value))


def _like(values: Array, counts: Array) -> Array:
    """Values for each slice and model, made to broadcast over counts that may run over classes too."""
    return values[..., None] if counts.ndim > values.ndim else values


class OfDecisions(OfCounts):
    """A function of the sums tp, fp, fn and tn."""

    reads = Reads.DECISIONS
    right, wrong = ("tp", "tn"), ("fp", "fn")

    def terms(self, item: Item) -> Terms:
        is_positive, is_selected = item.truth == 1, item.output == 1
        return {
            "tp": is_positive & is_selected,
            "fp": ~is_positive & is_selected,
            "fn": is_positive & ~is_selected,
            "tn": ~is_positive & ~is_selected,
        }


class F1(OfDecisions):
    name = "f1"
    hit_weight = 2.0
    why_undefined = "no_positives_at_all"

    def terms(self, item: Item) -> Terms:
        return {**super().terms(item), COUNTED: (item.truth == 1) | (item.output == 1)}

    def value(self, sums: Sums) -> Array:
        return ratio(2 * sums["tp"], 2 * sums["tp"] + sums["fp"] + sums["fn"])


_Predicate = Callable[[Item], Column]


class Rate(Share):
    """The share of some items that meet a condition. A truth that is neither 1 nor 0 is unknown."""

    reads = Reads.DECISIONS

    def __init__(
        self, meets: _Predicate, among: _Predicate, why_undefined: str, counts_same_items: bool = True
    ) -> None:
        self._meets, self._among = meets, among
        self.why_undefined, self.counts_same_items = why_undefined, counts_same_items
        self.method = "exact" if counts_same_items else "jackknife"

    def terms(self, item: Item) -> Terms:
        among = self._among(item)
        return {SCORE: self._meets(item) & among, COUNTED: among}

    def after(self, decide: Callable[[Item], Item]) -> "Rate":
        """The same rate, for items that must first be turned into yes/no decisions."""
        return Rate(
            lambda item: self._meets(decide(item)),
            lambda item: self._among(decide(item)),
            self.why_undefined,
            self.counts_same_items,
        )


def against_the_rest(code: int, item: Item) -> Item:
    return Item(np.where(item.truth >= 0, item.truth == code, item.truth), item.output == code)


def _positive(item: Item) -> Column:
    return item.truth == 1


def _negative(item: Item) -> Column:
    return item.truth == 0


def _labelled(item: Item) -> Column:
    return item.truth >= 0


def _selected(item: Item) -> Column:
    return item.output == 1


def _rejected(item: Item) -> Column:
    return item.output == 0


def _labelled_and_selected(item: Item) -> Column:
    return _labelled(item) & _selected(item)


def _labelled_and_rejected(item: Item) -> Column:
    return _labelled(item) & _rejected(item)


def _decided(item: Item) -> Column:
    return item.output >= 0


def _right(item: Item) -> Column:
    return item.output == item.truth


RATES = {
    "selection_rate": Rate(_selected, _decided, "no_rows"),
    "base_rate": Rate(_positive, _labelled, "no_labels"),
    "tpr": Rate(_selected, _positive, "no_positives"),
    "fpr": Rate(_selected, _negative, "no_negatives"),
    "fnr": Rate(_rejected, _positive, "no_positives"),
    "tnr": Rate(_rejected, _negative, "no_negatives"),
    "ppv": Rate(_positive, _labelled_and_selected, "none_selected", counts_same_items=False),
    "npv": Rate(_negative, _labelled_and_rejected, "all_selected", counts_same_items=False),
    "accuracy": Rate(_right, _labelled, "no_labels"),
}


class Precision(Rate):
    name = "precision"

    def __init__(self) -> None:
        super().__init__(_positive, _selected, "no_predicted_positives", counts_same_items=False)


class Recall(Rate):
    name = "recall"

    def __init__(self) -> None:
        super().__init__(_selected, _positive, "no_positives")
