"""F1 and the like for two models, with the padded jackknife."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from tarazu.analyze.estimates import clustering
from tarazu.analyze.paired import Student, estimates
from tarazu.counts import ClassSums, ScoreSums, class_terms
from tarazu.results.base import Estimate
from tarazu.stats import Floats
from tarazu.stats.design import Clustering, bell_mccaffrey_df, mean_ratio_size, rate_design, weighted_size
from tarazu.stats.rates import Limits, clopper_pearson
from tarazu.stats.student import class_pad, one_way_growth

_CROWDED = 3
_EMPTY = {"precision": "no_predicted_positives", "f1": "no_positives_at_all"}


def class_tests(
    slices: Sequence[ClassSums], sums: ScoreSums, metric: str, alpha: float
) -> tuple[Student, list[Estimate]]:
    """The difference in each slice, and each slice's two scores, flattened. Arrays run over [slice, (A, B, B − A)]."""
    is_f1, n = metric.endswith("f1"), sums.n[:, None]
    design_effect = (n / rate_design(sums.total / n, n, n, n, clustering(sums.spread)).size).mean(axis=1)
    exact: list[Fraction | None] = []
    variance, sizes = np.full((2, len(slices), 3), np.nan)
    for place, counts in enumerate(slices):
        weight, top, bottom = np.broadcast_arrays(*class_terms(metric, counts.reference, counts.predicted, counts.hits))
        a, b = (_weighted_mean(weight[model], top[model], bottom[model]) for model in (0, 1))
        exact += [a, b, None if a is None or b is None else b - a]
        variance[place] = counts.jackknife * (1 - 1 / counts.units) if counts.units > 1 else np.nan
        variance[place, 2] += class_pad(weight.mean(axis=0), bottom.mean(axis=0), is_f1, design_effect[place])
        items = bottom - is_f1 * counts.hits  # F1's denominator counts a hit twice
        sizes[place, :2] = [mean_ratio_size(weight[model], items[model]) for model in (0, 1)]
    values = np.array([np.nan if each is None else float(each) for each in exact]).reshape(-1, 3)
    variance[np.isnan(values)] = np.nan

    df, counted, growth = np.maximum(sums.n - 1, 1), None, np.zeros_like(sums.n)
    if clusters := clustering(sums.pair_spread):
        shares = np.array([counts.shares for counts in slices]).swapaxes(0, 1)
        counted = Clustering(shares[0], shares[1], bell_mccaffrey_df(*shares), variance)
        # Where the items that the metric counts crowd into a few of the clusters, those few set the degrees of freedom.
        crowded = (counted.df[:, 2] * _CROWDED < clusters.df[:, 0]) & (clusters.number[:, 0] < sums.n)
        df = np.where(crowded, counted.df[:, 2], clusters.df[:, 0])
        growth = one_way_growth(sums.difference[:, 0], sums.squared[:, 0]) * is_f1 * (clusters.number[:, 0] < sums.n)
        n = np.where(clusters.number == n, counted.number, n)  # single-row clusters, as `rate_design` knows them

    limits = Limits(*(each[:, :2].ravel() for each in _score_limits(values, variance, sizes, n, counted, alpha)))
    scores = [np.nan if each is None else each for place, each in enumerate(exact) if place % 3 < 2]
    return Student(values[:, 2], variance[:, 2], df, tuple(exact[2::3]), growth), estimates(
        scores, limits, _EMPTY.get(metric, "no_positives")
    )


def _score_limits(
    scores: Floats, variance: Floats, sizes: Floats, rows: Floats, clusters: Clustering | None, alpha: float
) -> Limits:
    """A score near 1 is skewed, which a symmetric interval ignores: take it as a rate with the jackknife's variance."""
    size, df = rate_design(scores, rows, sizes, weighted_size(sizes, scores * (1 - scores), variance), clusters)
    _, low, high = clopper_pearson(scores, size, alpha / 2, df)
    return Limits(scores, *(np.where(np.isnan(variance), np.nan, limit) for limit in (low, high)))


def _weighted_mean(weights: Sequence[float], tops: Sequence[float], bottoms: Sequence[float]) -> Fraction | None:
    terms = [
        Fraction(int(w) * int(top), int(bottom)) for w, top, bottom in zip(weights, tops, bottoms, strict=True) if w
    ]
    return sum(terms, Fraction(0)) / int(sum(weights)) if terms else None
