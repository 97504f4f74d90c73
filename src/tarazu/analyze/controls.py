"""Groups compared within the strata of a control."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tarazu.analyze.allocation import SECOND_LOOK, TABLE
from tarazu.analyze.audit import MeasuredTable
from tarazu.analyze.estimates import finite
from tarazu.analyze.groups import ByGroup
from tarazu.analyze.marginal import Marginal
from tarazu.analyze.rates import series_of
from tarazu.common.notes import Key, note
from tarazu.measures.base import Array, ratio
from tarazu.results.audit import GAP_RATES, SCORE, ByGap, CommonOdds, PairGap, Stratum
from tarazu.stats.common_odds import Tables, mantel_haenszel
from tarazu.stats.rates import difference_lower, ratio_lower

_DIGITS = 10  # so that rounding errors break no tie
_NO_PAIR = PairGap(None, None, None, None, note("no_common_strata"))


class StratumEstimates(NamedTuple):
    """One rate or score of one model, over [group, stratum]."""

    marginal: Marginal
    can_count: Array  # toward a controlled figure


@dataclass(frozen=True)
class Stratified:
    """One model's groups within each stratum. Rows without a stratum form one that is left out."""

    table: MeasuredTable
    keys: Sequence[Key]
    sizes: Array
    cells: Mapping[str, StratumEstimates]  # by rate
    alpha: float
    shares: Mapping[str, float]  # of α, to establish a gap in each rate

    @cached_property
    def _named(self) -> Array:
        return np.flatnonzero(["" not in key for key in self.keys])

    def strata(self) -> tuple[Stratum, ...]:
        rate = SCORE if SCORE in self.cells else "selection_rate"
        estimates, is_left_out = self.cells[rate].marginal.estimates(self.alpha), self._are_left_out([rate])
        return tuple(
            Stratum(key, int(self.sizes[place]), bool(is_left_out[place]), tuple(estimates[place :: len(self.keys)]))
            for place, key in enumerate(self.keys)
        )

    def _rates_of_gaps(self) -> list[Sequence[str]]:
        return [*GAP_RATES.values(), [SCORE]] if SCORE in self.cells else list(GAP_RATES.values())

    def rows_left_out(self) -> ByGap[int]:
        """A stratum with every group may still lack a rate, as where one group has no positives in it."""
        return ByGap(*(int(self.sizes[self._are_left_out(rates)].sum()) for rates in self._rates_of_gaps()))

    def _are_left_out(self, rates: Sequence[str]) -> Array:
        counts = np.isin(np.arange(len(self.keys)), self._named)
        for rate in rates:
            counts &= rate in self.cells and self.cells[rate].can_count[self.table.included].all(axis=0)
        return ~counts

    def widest(self) -> tuple[ByGap[PairGap], ByGap[PairGap]]:
        """For each gap and each ratio, the stratum in which it is surely furthest from equality."""
        found = [[self._widest_in(rate, len(rates)) for rate in rates] for rates in self._rates_of_gaps()]
        gaps = (max((gap for gap, _ in each), key=lambda gap: (gap.established, gap.low or 0)) for each in found)
        ratios = (min((ratio for _, ratio in each), key=lambda ratio: ratio.high or np.inf) for each in found)
        return ByGap(*gaps), ByGap(*ratios)

    def _widest_in(self, rate: str, among: int) -> tuple[PairGap, PairGap]:
        """The limits hold for every pair of groups in every stratum at once."""
        if rate not in self.cells:
            return _NO_PAIR, _NO_PAIR
        included, own = self.table.included, self.cells[rate].marginal
        counts = (~np.isnan(own.moments.value[np.ix_(included, self._named)])).sum(axis=0)
        strata, pairs = self._named[counts > 1], int((counts * (counts - 1)).sum())
        if not pairs:
            return _NO_PAIR, _NO_PAIR
        own, tail = own.at(np.ix_(included, strata)), self.alpha / pairs
        limits = own.limits(tail / among)
        ends = _furthest_apart(*(each.round(_DIGITS) for each in limits))
        higher, lower = (limits.at((each, np.arange(len(strata)))) for each in ends)

        def pair(place: int, value: Array, low: Array, high: Array) -> PairGap:
            one, other = (self.table.keys[included[each[place]]] for each in ends)
            values = float(higher.value[place]), float(lower.value[place])
            figures = float(value[place]), None, finite(float(low[place])), finite(float(high[place])), None
            return PairGap(*figures, False, rate, one, other, values, self.keys[strata[place]])

        least, most = difference_lower(higher, lower), -difference_lower(lower, higher)
        place, least = int(np.nan_to_num(least, nan=-np.inf).round(_DIGITS).argmax()), np.fmax(least, 0)
        strict = own.at((ends[:, place], place)).limits(SECOND_LOOK * self.shares[rate] * tail)
        gap = pair(place, higher.value - lower.value, least, np.minimum(most, own.inference.widest_difference))
        gap = replace(gap, established=bool(difference_lower(strict.at(0), strict.at(1)) > 0))
        has_ratio = (lower.value >= 0) & (higher.value > 0)
        if not has_ratio.any():
            return gap, _NO_PAIR
        most = np.where(has_ratio, np.fmin(1 / ratio_lower(higher, lower), 1), np.inf)
        return gap, pair(
            int(most.round(_DIGITS).argmin()), lower.value / higher.value, ratio_lower(lower, higher), most
        )

    def common_odds(self, standardised: ByGroup, model: int, is_weighted: bool) -> tuple[CommonOdds, ...]:
        """Weighted rows count for their Kish's size."""
        table, baseline = self.table, self.table.baseline
        if baseline is None:
            return ()
        cells = self.cells["selection_rate"].marginal.at(np.s_[:, self._named])
        size = np.nan_to_num(cells.moments.kish)
        selected = np.nan_to_num(cells.moments.value) * size
        overall = standardised.marginal.at(np.s_[:, series_of("selection_rate", model)])
        effect, df = _design_effect(overall, is_weighted), overall.design.df
        alpha = self.alpha * self.shares[TABLE] / max(len(set(table.included.tolist()) - {baseline}), 1)

        def against_baseline(group: int) -> CommonOdds:
            key, both = table.keys[group], (size[group] > 0) & (size[baseline] > 0)
            if not both.any():
                return CommonOdds(None, None, None, None, note("no_common_strata"), key=key)
            tables = Tables(*(each[side, both] for side in (group, baseline) for each in (selected, size - selected)))
            design_effect, least_df = float(max(effect[group], effect[baseline])), min(df[group], df[baseline])
            odds, low, high = mantel_haenszel(tables, self.alpha / 2, design_effect, least_df)
            if not np.isfinite(odds):
                return CommonOdds(None, None, None, None, note("no_odds"), key=key)
            _, sure_low, sure_high = mantel_haenszel(tables, SECOND_LOOK * alpha / 2, design_effect, least_df)
            established = group in table.included and (sure_low > 1 or sure_high < 1)
            disagree = _changes_sign(cells.at(np.ix_(np.array([group, baseline]), np.flatnonzero(both))), alpha)
            return CommonOdds(odds, None, finite(low), finite(high), None, established, key, disagree)

        return tuple(against_baseline(group) for group in range(len(table.keys)) if group != baseline)


def _furthest_apart(value: Array, low: Array, high: Array) -> Array:
    """[higher or lower, stratum]: the group with the highest lower limit, and another with the lowest upper one."""
    is_defined, strata = ~np.isnan(value), np.arange(value.shape[1])
    first = np.where(is_defined, np.nan_to_num(low, nan=-1e300), -np.inf).argmax(axis=0)
    is_defined[first, strata] = False
    ends = np.array([first, np.where(is_defined, np.nan_to_num(high, nan=1e300), np.inf).argmin(axis=0)])
    return np.where(value[ends[0], strata] >= value[ends[1], strata], ends, ends[::-1])


def _changes_sign(pair: Marginal, alpha: float) -> bool:
    """Whether a difference is shown in each direction, in some stratum: Piantadosi and Gail's (1993) range test."""
    limits = pair.limits(alpha / pair.moments.value.shape[1])
    one, other = limits.at(0), limits.at(1)
    return bool((difference_lower(one, other) > 0).any() and (difference_lower(other, one) > 0).any())


def _design_effect(standardised: Marginal, is_weighted: bool) -> Array:
    """How many times weights and clusters multiply the variance within strata."""
    moments = standardised.moments
    if moments.unexplained is None:
        return np.ones_like(moments.value)
    is_plain = not is_weighted and moments.units == moments.rows
    return np.where(is_plain, 1, np.fmax(ratio(moments.kish, standardised.design.size * moments.unexplained), 1))
