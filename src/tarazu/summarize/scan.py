"""From rows to a summary, for any measure."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from tarazu.measures.base import Array, ratio
from tarazu.measures.means import SCORE, Share, counted
from tarazu.measures.resampled import Resampled
from tarazu.summarize.bias import jackknife_bias
from tarazu.summarize.bootstrap import summarize_by_resampling
from tarazu.summarize.influence import Influence, Powers, Residuals
from tarazu.summarize.rows import Pairs
from tarazu.summarize.sample import Sample, Series
from tarazu.summarize.strata import Strata
from tarazu.summarize.summary import Moments, Summary, UndefinedParts
from tarazu.summarize.swaps import contributions_of
from tarazu.summarize.totals import Scan, Totals, fractions, total

NO_PAIRS = Pairs.among(0)
_ROUNDING = 1e-12  # of a difference such as 0.1 + 0.2 − 0.3, beside the values themselves


@np.errstate(all="ignore")  # an undefined value is NaN
def summarize(
    sample: Sample,
    series: Sequence[Series],
    strata: Strata,
    pairs: Pairs = NO_PAIRS,
    scores: tuple[float, float] | None = None,
    across: Iterable[tuple[int, int]] = (),
    of_groups: bool = False,
) -> Summary:
    """Each series and each of the pairs, in each slice. `scores` is the range of an item's score, if it is known.

    `across` are pairs of series whose covariance between slices is wanted, where clusters span slices.
    """
    scan = Scan(sample.with_rank_terms(series[0].measure, strata.cells), series, pairs, strata, scores, of_groups)
    if isinstance(scan.measure, Resampled):
        return summarize_by_resampling(scan, scan.measure, across)
    totals = total(scan)
    unseen = _unseen_moves(scan, totals)
    own = replace(_marginal(scan, totals, unseen), bias=jackknife_bias(scan, totals))
    paired = _paired(scan, totals, own, unseen)
    shared: dict[tuple[int, int], Array] = {}
    if _counts_say_it_all(scan):
        own = replace(own, variance=own.value * (1 - own.value) / own.rows)
        if paired.disagreement is not None:
            paired = _with_powers(paired, _of_disagreements(paired.value, paired.disagreement, paired.rows))
    else:
        influence = Influence(scan, totals)
        own, paired = map(_with_powers, (own, paired), influence.powers())
        if sample.is_clustered:
            own_clusters, pair_clusters, shared = Residuals(influence).sums(across)
            own, paired = replace(own, clusters=own_clusters), replace(paired, clusters=pair_clusters)
        size = np.abs(own.value)
        paired = _without_rounding(paired, np.maximum(size[:, pairs.first], size[:, pairs.second]))
        own = _without_rounding(own, size)
        if len(pairs.first) and not strata.are_controls:
            paired = replace(paired, contributions=contributions_of(scan, totals, paired))
    return Summary(own, paired, totals.sums, totals.value, totals.scores, shared)


def _counts_say_it_all(scan: Scan) -> bool:
    """The moments of shares of independent, unweighted rows follow from their counts, with no second pass."""
    is_plain = not (scan.sample.is_weighted or scan.sample.is_clustered or scan.strata.parts)
    paired = (scan.series[place].measure for place in set(scan.pairs.first.tolist()))
    return scan.are_shares and is_plain and all(isinstance(each, Share) and each.counts_same_items for each in paired)


def _of_disagreements(lead: Array, disagreement: Array, rows: Array) -> Powers:
    variance, third_moment = (disagreement - lead**2) / rows, (lead - 3 * lead * disagreement + 2 * lead**3) / rows**2
    return Powers(variance, third_moment, np.zeros_like(third_moment))


def _with_powers(moments: Moments, powers: Powers) -> Moments:
    return replace(
        moments, variance=powers.variance, third_moment=powers.third_moment, fourth_moment=powers.fourth_moment
    )


def _unseen_moves(scan: Scan, totals: Totals) -> Array:
    """[down or up, slice, series, range]: how far a few unseen items could move a value, given each range of scores."""
    shares = totals.shares

    def in_the_worst_part(moves: Array) -> Array:
        return scan.mean_over_runs(np.where(shares > 0, shares * moves, 0).max(axis=1))

    by_range = (scan.measure.unseen(totals.sums, totals.item_weight, each) for each in totals.score_ranges)
    return np.array([[in_the_worst_part(each) for each in moves] for moves in by_range]).transpose(1, 2, 3, 0)


def _marginal(scan: Scan, totals: Totals, unseen: Array) -> Moments:
    kish = 1 / totals.mean_over_parts(totals.shares * ratio(totals.item_weight, counted(totals.sums)))
    down, up = unseen.max(axis=-1)
    down_alone, up_alone = unseen.diagonal(axis1=-2, axis2=-1) if unseen.shape[-1] > 1 else (None, None)
    value = scan.mean_over_runs(totals.mean_over_parts(totals.value))
    return Moments(
        value=value,
        rows=scan.mean_over_runs(np.where(totals.shares == 0, 0, totals.rows).sum(axis=1)),
        kish=_whole_if_near(scan.mean_over_runs(kish)),
        variance=np.zeros_like(value),
        third_moment=np.zeros_like(value),
        fourth_moment=np.zeros_like(value),
        down=down,
        up=up,
        down_alone=down_alone,
        up_alone=up_alone,
        exact=fractions(scan, totals),
        unexplained=_unexplained(totals) if scan.are_shares and scan.strata.are_controls else None,
        undefined_in=_undefined_parts(scan, totals, value),
    )


def _undefined_parts(scan: Scan, totals: Totals, value: Array) -> Array | None:
    """[slice, series]: the parts that leave an average undefined."""
    parts = scan.strata.parts
    if parts is None or scan.strata.are_controls or not np.isnan(value).any():
        return None
    by_part = scan.mean_over_runs(totals.value)
    is_lacking = np.isnan(by_part) & (scan.mean_over_runs(totals.shares) > 0)
    found = np.full(value.shape, None, object)
    for at, series in np.argwhere(is_lacking.any(axis=1) & ~np.isnan(by_part).all(axis=1)).tolist():
        names = (parts.keys[part][0] for part in np.flatnonzero(is_lacking[at, :, series]).tolist())
        found[at, series] = UndefinedParts(parts.by[0], tuple(names))
    return found


def _unexplained(totals: Totals) -> Array:
    """Of a share's variance among the rows of all slices together, the part that lies within the parts."""
    hits, weight, rows = (each.sum(axis=0) for each in (totals.sums[SCORE], counted(totals.sums), totals.rows))
    rate = ratio(hits, weight)
    within, overall = totals.mean_over_parts(rate * (1 - rate) * ratio(rows, rows - 1, 1)), totals.mean_over_parts(rate)
    return np.minimum(ratio(within, overall * (1 - overall), 1), 1)


def _whole_if_near(sizes: Array) -> Array:
    """So that rows which count alike are worth exactly their number."""
    whole = np.round(sizes)
    return np.where(np.abs(sizes - whole) <= _ROUNDING * sizes, whole, sizes)


def _paired(scan: Scan, totals: Totals, own: Moments, unseen: Array) -> Moments:
    first, second = scan.pairs
    a, b = (own.at(np.s_[:, places]) for places in (first, second))
    if unseen.shape[-1] > 2:  # a pair allows for its two series' ranges, and for no third one's
        of_a, of_b = (np.maximum(unseen[..., each, first], unseen[..., each, second]) for each in (first, second))
        a, b = replace(a, down=of_a[0], up=of_a[1]), replace(b, down=of_b[0], up=of_b[1])
    disagreement = None
    if totals.disagreeing is not None:
        by_part = ratio(totals.disagreeing, counted(totals.sums)[..., first])
        disagreement = totals.mean_over_parts(by_part, totals.shares[..., first])
    undefined_in = None
    if a.undefined_in is not None and b.undefined_in is not None:
        undefined_in = np.where(np.isnan(a.value), a.undefined_in, b.undefined_in)
    is_few = len(first) <= len(scan.series)  # a large ranking takes its fractions only if its pairs are read
    return Moments(
        value=b.value - a.value,
        rows=np.minimum(a.rows, b.rows),
        kish=np.minimum(a.kish, b.kish),
        variance=a.variance,
        third_moment=a.third_moment,
        fourth_moment=a.fourth_moment,
        down=b.down + a.up,
        up=b.up + a.down,
        exact=b.exact - a.exact if is_few and a.exact is not None and b.exact is not None else None,
        disagreement=disagreement,
        bias=None if a.bias is None or b.bias is None else b.bias - a.bias,
        undefined_in=undefined_in,
    )


def _without_rounding(moments: Moments, size: Array) -> Moments:
    """Beside values of this size, what is only rounding becomes 0, so that the rules for no spread at all apply."""
    noise = _ROUNDING * size
    is_noise = moments.variance * moments.rows <= noise**2
    cleared = replace(
        moments,
        value=np.where(np.abs(moments.value) <= noise, 0.0, moments.value),
        variance=np.where(is_noise, 0.0, moments.variance),
    )
    if moments.clusters is None:
        return cleared
    is_noise |= moments.clusters.cr3 * moments.clusters.number <= noise**2
    cr3, cr2 = (np.where(is_noise, 0.0, each) for each in (moments.clusters.cr3, moments.clusters.cr2))
    return replace(cleared, clusters=moments.clusters._replace(cr3=cr3, cr2=cr2))
