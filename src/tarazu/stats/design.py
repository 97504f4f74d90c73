"""What clustered or weighted rows are worth in independent ones (after Korn and Graubard 1998)."""

from typing import NamedTuple

import numpy as np

from tarazu.stats import Bools, Floats

FEW_CLUSTERS = 6


class Clustering(NamedTuple):
    """How the rows behind each mean fall into clusters."""

    number: Floats
    concentration: Floats  # Σh², where h is a cluster's share of the weight
    df: Floats
    variance: Floats  # CR3, of the mean


class Design(NamedTuple):
    """An effective sample size, and the degrees of freedom of the level shift (infinite for none)."""

    size: Floats
    df: Floats


def bell_mccaffrey_df(count: Floats, concentration: Floats, lever: Floats, lever_squared: Floats) -> Floats:
    """Degrees of freedom of a clustered mean, from Σh², Σa and Σa², where a = h²/(1 − h)."""
    with np.errstate(divide="ignore", invalid="ignore"):
        df: Floats = 1 / (concentration + np.maximum(lever * lever - lever_squared, 0))
    return df.clip(1, np.maximum(count - 1, 1))


def weighted_size(kish: Floats, row_variance: Floats, variance: Floats) -> Floats:
    """Kish's size, lowered where the heavy rows are also the unusual ones. `variance` is that of the mean."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where((row_variance > 0) & (variance > 0), np.minimum(kish, row_variance / variance), kish)


def mean_ratio_size(weights: Floats, items: Floats) -> float:
    """Kish's size of a weighted mean of ratios, each over its own number of items."""
    counted = weights > 0
    return float(weights.sum() ** 2 / (weights[counted] ** 2 / items[counted]).sum()) if counted.any() else np.nan


def rate_design(rate: Floats, rows: Floats, kish: Floats, unclustered: Floats, clusters: Clustering | None) -> Design:
    """The effective size of a rate. Half a row of the worst case steadies it where the rate is near 0 or 1."""
    if clusters is None:
        return Design(unclustered, np.full_like(rate, np.inf))
    copies = kish * clusters.concentration
    effect = (kish * kish * clusters.variance + copies / 2) / (kish * rate * (1 - rate) + 0.5)
    return _clustered(rows, kish, unclustered, clusters, effect, clusters.number >= FEW_CLUSTERS)


def paired_design(
    row_variance: Floats, rows: Floats, kish: Floats, unclustered: Floats, clusters: Clustering | None
) -> Design:
    """The effective size of a mean of paired differences."""
    if clusters is None:
        return Design(unclustered, np.full_like(row_variance, np.inf))
    with np.errstate(divide="ignore", invalid="ignore"):
        effect = clusters.variance * kish / row_variance
    return _clustered(rows, kish, unclustered, clusters, effect, (clusters.number >= FEW_CLUSTERS) & (row_variance > 0))


def _clustered(
    rows: Floats, kish: Floats, unclustered: Floats, clusters: Clustering, effect: Floats, estimable: Bools
) -> Design:
    """Where the design effect cannot be estimated, a cluster's rows count as copies of one row."""
    alone = clusters.number == rows
    with np.errstate(divide="ignore", invalid="ignore"):
        size = np.where(estimable, kish / np.maximum(effect, 1), np.minimum(kish, 1 / clusters.concentration))
    return Design(np.where(alone, unclustered, size), np.where(estimable & ~alone, clusters.df, np.inf))
