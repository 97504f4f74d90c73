"""F1 and the like for two models, with the padded jackknife."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from tarazu.analyze.estimates import clustering
from tarazu.analyze.paired import Student, estimates
from tarazu.counts import ClassSums, ScoreSums, class_terms
from tarazu.results.base import Estimate
from tarazu.stats.rates import Limits
from tarazu.stats.student import class_pad


def class_tests(
    slices: Sequence[ClassSums], sums: ScoreSums, metric: str, alpha: float
) -> tuple[Student, list[Estimate]]:
    """The difference in each slice, and each slice's two scores, flattened."""
    exact: list[Fraction | None] = []
    variance = np.empty((len(slices), 3))
    for place, counts in enumerate(slices):
        weight, top, bottom = np.broadcast_arrays(*class_terms(metric, counts.reference, counts.predicted, counts.hits))
        a, b = (_weighted_mean(weight[model], top[model], bottom[model]) for model in (0, 1))
        exact += [a, b, None if a is None or b is None else b - a]
        pad = class_pad(weight.mean(axis=0), bottom.mean(axis=0), is_f1=metric.endswith("f1"))
        variance[place] = counts.jackknife * (1 - 1 / counts.units) + pad if counts.units > 1 else np.nan
    values = np.array([np.nan if each is None else float(each) for each in exact]).reshape(-1, 3)
    variance[np.isnan(values)] = np.nan
    clusters = clustering(sums.pair_spread)
    df = clusters.df[:, 0] if clusters else np.maximum(sums.n - 1, 1)

    own = Student(
        values[:, :2].ravel(),
        variance[:, :2].ravel(),
        np.repeat(df, 2),
        tuple(each for place, each in enumerate(exact) if place % 3 < 2),
    )
    limits = Limits(*(each.clip(0, 1) for each in own.limits(alpha / 2)))
    return Student(values[:, 2], variance[:, 2], df, tuple(exact[2::3])), estimates(own.values(), limits)


def _weighted_mean(weights: Sequence[float], tops: Sequence[float], bottoms: Sequence[float]) -> Fraction | None:
    terms = [
        Fraction(int(w) * int(top), int(bottom)) for w, top, bottom in zip(weights, tops, bottoms, strict=True) if w
    ]
    return sum(terms, Fraction(0)) / int(sum(weights)) if terms else None
