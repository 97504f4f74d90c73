"""Agreement with the reference, beyond what chance would give."""

import numpy as np

from tarazu.measures.base import Array, Sums, ratio
from tarazu.measures.classes import OfClasses


class _Agreement(OfClasses):
    range = (-1, 1)
    unit = "number"
    why_undefined = "one_class_only"

    def of_class(self, tp: Array, fp: Array, fn: Array) -> Sums:
        actual, predicted = tp + fn, tp + fp
        return {
            "right": tp,
            "actual": actual,
            "predicted": predicted,
            "by_chance": actual * predicted,
            "actual_squared": actual * actual,
            "predicted_squared": predicted * predicted,
        }


def _beyond_chance(sums: Sums) -> Array:
    """n² × (the share that is right − the share that chance would get right)."""
    return np.asarray(sums["right"] * (sums["actual"] + sums["predicted"]) / 2 - sums["by_chance"])


class MatthewsCorrelation(_Agreement):
    """For any number of classes (Gorodkin 2004)."""

    name = "mcc"
    is_fraction = False

    def value(self, sums: Sums) -> Array:
        actual_spread = sums["actual"] ** 2 - sums["actual_squared"]
        predicted_spread = sums["predicted"] ** 2 - sums["predicted_squared"]
        return ratio(_beyond_chance(sums), np.sqrt(np.maximum(actual_spread * predicted_spread, 0)))


class CohensKappa(_Agreement):
    """Cohen (1960), unweighted."""

    name = "kappa"

    def value(self, sums: Sums) -> Array:
        return ratio(_beyond_chance(sums), sums["actual"] * sums["predicted"] - sums["by_chance"])
