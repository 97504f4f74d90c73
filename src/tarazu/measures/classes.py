"""Measures of many classes. Averages run over the classes that the reference has."""

from abc import abstractmethod

import numpy as np

from tarazu.common.reads import Reads
from tarazu.measures.base import COUNTED, ITEMS, Array, ByClass, Item, Sums, Terms, Unseen, ratio
from tarazu.measures.decisions import OfCounts
from tarazu.measures.means import counted


class OfClasses(OfCounts):
    """Each class's counts give some terms, and `value` takes those terms summed over the classes."""

    reads = Reads.CLASSES
    right, wrong = ("tp",), ("fp", "fn")

    @abstractmethod
    def of_class(self, tp: Array, fp: Array, fn: Array) -> Sums:
        """`fp` counts the wrong answers that name the class, and `fn` the class's items that got one."""

    def terms(self, item: Item) -> Terms:
        is_right = item.output == item.truth
        is_known = item.truth >= 0
        names_a_class = item.output >= 0
        terms = {
            "tp": ByClass(is_right & is_known, item.truth),
            "fn": ByClass(~is_right & is_known, item.truth),
            "fp": ByClass(~is_right & names_a_class if item.is_one_label else ~is_right, item.output),
        }
        # A label that only another model gave has a row too, which must not count here.
        return terms | {COUNTED: is_known | names_a_class} if item.is_one_label else terms

    def slopes(self, sums: Sums, weight: Array) -> Sums:
        return super().slopes({**sums, ITEMS: counted(sums)}, weight)

    def unseen(self, sums: Sums, weight: Array, scores: tuple[float, float]) -> Unseen:
        return super().unseen({**sums, ITEMS: counted(sums)}, weight, scores)

    def estimate(self, sums: Sums) -> Array:
        classes = self.of_class(sums["tp"], sums["fp"], sums["fn"])
        return self.value({name: terms.sum(axis=-1) for name, terms in classes.items()})

    def with_more(self, sums: Sums, term: str, amount: Array) -> Array:
        """For each class in turn. Only that class's terms change, so this costs no more than one estimate."""
        counts = {name: sums[name] for name in ("tp", "fp", "fn")}
        before = self.of_class(**counts)
        after = self.of_class(**counts | {term: counts[term] + amount})
        totals = {name: terms.sum(axis=-1, keepdims=True) for name, terms in before.items()}
        return self.value({name: totals[name] - before[name] + after[name] for name in totals})

    def _move(self, sums: Sums, term: str, amount: Array, value: Array) -> Array:
        """In the class of the reference that moves it most."""
        moves = np.abs(self.with_more(sums, term, amount[..., None]) - value[..., None])
        return np.asarray(np.where(_is_in_reference(sums["tp"], sums["fn"]), moves, 0).max(axis=-1))


def _is_in_reference(tp: Array, fn: Array) -> Array:
    return np.where(tp + fn > 0, 1, 0)


def _f1(tp: Array, fp: Array, fn: Array) -> Array:
    return ratio(2 * tp, 2 * tp + fp + fn, otherwise=0)


class _Average(OfClasses):
    why_undefined = "no_positives"

    def value(self, sums: Sums) -> Array:
        return ratio(sums["total"], sums["weight"])


class BalancedAccuracy(_Average):
    name = "balanced-accuracy"

    def of_class(self, tp: Array, fp: Array, fn: Array) -> Sums:
        return {"total": ratio(tp, tp + fn, otherwise=0), "weight": _is_in_reference(tp, fn)}


class MacroF1(_Average):
    name = "macro-f1"
    takes_label_sets = True

    def of_class(self, tp: Array, fp: Array, fn: Array) -> Sums:
        return {"total": _f1(tp, fp, fn), "weight": _is_in_reference(tp, fn)}


class WeightedF1(_Average):
    name = "weighted-f1"
    takes_label_sets = True

    def of_class(self, tp: Array, fp: Array, fn: Array) -> Sums:
        return {"total": (tp + fn) * _f1(tp, fp, fn), "weight": tp + fn}


class MicroF1(_Average):
    name = "micro-f1"
    why_undefined = "no_positives_at_all"
    takes_label_sets = True

    def of_class(self, tp: Array, fp: Array, fn: Array) -> Sums:
        return {"total": 2 * tp, "weight": 2 * tp + fp + fn}
