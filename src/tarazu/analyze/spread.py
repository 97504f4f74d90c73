"""How far estimates could be off, given how their rows were sampled."""

import numpy as np

from tarazu.measures.base import UNSEEN
from tarazu.results.sampling import Clusters
from tarazu.stats import Bools, Floats
from tarazu.stats.design import FEW_CLUSTERS, Clustering, Design, Sampling, bell_mccaffrey_df, inflation
from tarazu.stats.score_interval import Spread
from tarazu.summarize.summary import Moments

EXACT_METHODS = ("exact", "mid-p", "score")
"""For shares. The other methods work from a `Spread`."""
PLAIN_METHODS = ("t", "delong")
"""Textbook tests, which have no sign flip and allow for no unseen items."""


def sampling_of(moments: Moments) -> Sampling:
    sums, clustering = moments.clusters, None
    if sums is not None:
        df = bell_mccaffrey_df(sums.number, sums.concentration, sums.lever, sums.lever_squared)
        clustering = Clustering(sums.number, sums.concentration, df, sums.cr3)
    return Sampling(moments.rows, moments.kish, moments.variance, clustering)


def spread_of(moments: Moments, method: str) -> Spread:
    if method == "delong":
        return _bare(moments.variance, np.full_like(moments.variance, np.inf))
    spread = _student(moments) if method == "t" else _guarded(moments)
    if moments.bias is not None:
        spread = spread._replace(bias=np.abs(moments.bias))
    if moments.between_runs is None or moments.runs_df is None:
        return spread
    variance = spread.variance + moments.between_runs
    skew = np.where(variance > 0, spread.skew * spread.variance / variance, 0)
    return spread._replace(variance=variance, skew=skew, df=np.minimum(spread.df, moments.runs_df))


def _bare(variance: Floats, df: Floats) -> Spread:
    nothing = np.zeros_like(variance)
    return Spread(variance, nothing, nothing, nothing, df, nothing)


def _independent(moments: Moments) -> tuple[Floats, Floats]:
    """The unbiased variance and its degrees of freedom, if the rows were independent."""
    df = np.maximum(moments.kish - 1, 1)
    return moments.variance * (df + 1) / df, df


def _student(moments: Moments) -> Spread:
    """The plain t; with clusters, on the CR2 variance."""
    variance, df = _independent(moments)
    clustering = sampling_of(moments).clusters
    if moments.clusters is None or clustering is None:
        return _bare(variance, df)
    are_alone, cr2 = clustering.number == moments.rows, np.where(clustering.number > 1, moments.clusters.cr2, 0)
    return _bare(np.where(are_alone, variance, cr2), np.where(are_alone, df, clustering.df))


def _guarded(moments: Moments) -> Spread:
    """Where a cluster's rows count as copies, they also go unseen together."""
    variance, df = _independent(moments)
    skew, effect = _skew(moments.third_moment, moments.variance), design_effect(moments)
    clustering = sampling_of(moments).clusters
    if moments.clusters is not None and clustering is not None:
        are_alone = clustering.number == moments.rows
        skew = np.where(are_alone, skew, _skew(moments.clusters.third_moment, moments.clusters.cr3))
        df = np.where(are_alone, df, clustering.df)
    together = np.where(_are_copies(moments), effect, 1) / UNSEEN
    return Spread(variance * effect, skew, together * moments.down, together * moments.up, df, np.zeros_like(df))


def _skew(third_moment: Floats, variance: Floats) -> Floats:
    return np.where(variance > 0, third_moment / variance, 0)


def _are_copies(moments: Moments) -> Bools | bool:
    if moments.clusters is None:
        return False
    are_all_alike: Bools = (moments.variance == 0) & (moments.value != 0)
    return are_all_alike | (moments.clusters.number < FEW_CLUSTERS)


def design_effect(moments: Moments) -> Floats:
    """How many times clusters multiply the variance. Where nothing shows that, a cluster's rows count as copies."""
    clusters = moments.clusters
    if clusters is None:
        return np.ones_like(moments.value)
    as_copies = np.maximum(moments.kish * clusters.concentration, 1)
    effect = np.where(_are_copies(moments), as_copies, inflation(clusters.cr3, _independent(moments)[0]))
    return np.where(clusters.number == moments.rows, 1, effect)


def design_of(moments: Moments, spread: Spread) -> Design:
    return Design(moments.kish / design_effect(moments), spread.df)


def described(moments: Moments, design: Design) -> Clusters | None:
    """The clusters behind the first of the estimates."""
    if moments.clusters is None:
        return None
    rows, size, df = (float(each.flat[0]) for each in (moments.rows, *design))
    if not size > 0:  # the estimate is undefined
        rows = size = max(rows, 1)
    return Clusters(int(moments.clusters.number.flat[0]), rows / size, df if np.isfinite(df) else None, size)
