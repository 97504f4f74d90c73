"""What clustered or weighted rows are worth in independent ones (after Korn and Graubard 1998)."""

from typing import NamedTuple

import numpy as np

from tarazu.stats import Bools, Floats

FEW_CLUSTERS = 3
"""With fewer, nothing shows how alike a cluster's rows are, and they count as copies of one row."""
_ROUNDING = 1e-8


class Clustering(NamedTuple):
    """How the rows behind each estimate fall into clusters."""

    number: Floats
    concentration: Floats  # Σh², where h is a cluster's share of the weight
    df: Floats
    variance: Floats  # CR3, of the estimate


class Sampling(NamedTuple):
    rows: Floats
    kish: Floats  # (Σw)²/Σw²
    variance: Floats  # of the estimate, if the rows were independent
    clusters: Clustering | None

    def in_units_of(self, span: Floats) -> "Sampling":
        clusters = self.clusters and self.clusters._replace(variance=self.clusters.variance / span**2)
        return self._replace(variance=self.variance / span**2, clusters=clusters)


class Design(NamedTuple):
    """An effective sample size, and the degrees of freedom by which exact limits are widened (infinite for none)."""

    size: Floats
    df: Floats


def bell_mccaffrey_df(count: Floats, concentration: Floats, lever: Floats, lever_squared: Floats) -> Floats:
    """Degrees of freedom of a clustered mean (Bell and McCaffrey 2002), from Σh², Σa and Σa², where a = h²/(1 − h)."""
    df: Floats = 1 / (concentration + np.maximum(lever * lever - lever_squared, 0))
    return df.clip(1, np.maximum(count - 1, 1))


def inflation(variance: Floats, plain: Floats) -> Floats:
    """How many times a plain variance another is: at least 1, and 1 where there is no variance to go by."""
    times = variance / plain
    return np.where((plain > 0) & (times > 1 + _ROUNDING), times, 1.0)


def rate_design(rate: Floats, sampling: Sampling, least_effect: Floats | None = None) -> Design:
    """The effective size of a rate.

    Rows are worth no more than their number, unless a `least_effect` under 1 is given: a standardised rate, for one,
    varies only within its strata.
    """
    _, kish, variance, clusters = sampling
    row_variance = rate * (1 - rate)

    def steadied(variance: Floats, copies: Floats | float) -> Floats:
        """The design effect. Half a row of the worst case steadies it where the rate is near 0 or 1."""
        return (kish * kish * variance + copies / 2) / (kish * row_variance + 0.5)

    least: Floats | float = 1
    if least_effect is None:
        alone = _unclustered(row_variance, sampling)
    else:
        least = np.maximum(least_effect, steadied(variance, 1))
        alone = Design(kish / least, np.full_like(kish, np.inf))
    if clusters is None:
        return alone
    effect = np.maximum(steadied(clusters.variance, kish * clusters.concentration), least)
    return _clustered(alone, sampling, clusters, effect, clusters.number >= FEW_CLUSTERS)


def paired_design(lead: Floats, disagreement: Floats, sampling: Sampling) -> Design:
    """The effective size of a difference of two shares. Without a disagreement, it is what a single one would give."""
    row_variance, clusters = np.maximum(disagreement - lead * lead, 0), sampling.clusters
    alone = _unclustered(row_variance, sampling)
    if clusters is None:
        return alone
    effect = inflation(clusters.variance, row_variance / sampling.kish)
    differ_alike = (row_variance <= _ROUNDING) & (disagreement > 0.5)  # on every item
    return _clustered(alone, sampling, clusters, effect, (clusters.number >= FEW_CLUSTERS) & ~differ_alike)


def _unclustered(row_variance: Floats, sampling: Sampling) -> Design:
    """Kish's size, lowered where the heavy rows are also the unusual ones."""
    size = sampling.kish / inflation(sampling.variance, row_variance / sampling.kish)
    return Design(size, np.full_like(size, np.inf))


def _clustered(alone: Design, sampling: Sampling, clusters: Clustering, effect: Floats, is_estimable: Bools) -> Design:
    are_alone = clusters.number == sampling.rows
    as_copies = np.minimum(sampling.kish, 1 / clusters.concentration)
    size = np.where(is_estimable, sampling.kish / effect, as_copies)
    return Design(
        np.where(are_alone, alone.size, size),
        np.where(is_estimable & ~are_alone, clusters.df, np.inf),
    )
