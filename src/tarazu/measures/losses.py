"""Errors of probabilities and of numbers."""

import numpy as np

from tarazu.common.reads import Reads
from tarazu.measures.base import NOT_NEGATIVE, Array, Item, Sums, Terms
from tarazu.measures.means import SCORE, Mean

_LEAST_CHANCE = float(np.finfo(float).eps)  # as in scikit-learn, so that one sure mistake costs 36 and not infinity


class _Loss(Mean):
    lower_is_better = True
    range = scores = NOT_NEGATIVE


class Brier(_Loss):
    name = "brier"
    reads = Reads.PROBABILITIES
    range = scores = (0, 1)

    def terms(self, item: Item) -> Terms:
        return {SCORE: (item.output - item.truth) ** 2}


class LogLoss(_Loss):
    name = "log-loss"
    reads = Reads.PROBABILITIES

    def terms(self, item: Item) -> Terms:
        chance_of_truth = np.where(item.truth == 1, item.output, 1 - item.output)
        return {SCORE: -np.log(np.maximum(chance_of_truth, _LEAST_CHANCE))}


class MeanAbsoluteError(_Loss):
    name = "mae"
    reads = Reads.NUMBERS

    def terms(self, item: Item) -> Terms:
        return {SCORE: np.abs(item.output - item.truth)}


class RootMeanSquaredError(_Loss):
    name = "rmse"
    reads = Reads.NUMBERS

    def terms(self, item: Item) -> Terms:
        return {SCORE: (item.output - item.truth) ** 2}

    def value(self, sums: Sums) -> Array:
        root: Array = np.sqrt(super().value(sums))
        return root
