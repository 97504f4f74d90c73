"""Adverse impact: each group's selection rate against that of a named baseline, or else against the highest."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from tarazu.analyze.audit import MeasuredTable
from tarazu.analyze.estimates import Number, estimate, is_defined, p_value, undefined
from tarazu.analyze.groups import ByGroup, in_any_order
from tarazu.analyze.rates import series_of
from tarazu.common.notes import note
from tarazu.results.audit import FOUR_FIFTHS, Gap, Impact, Standing
from tarazu.stats.gaps import ratios_to_highest
from tarazu.stats.impact import log_fisher, pooled_z

_ROUNDING = 1e-11  # weighted rates are floats


@dataclass(frozen=True)
class AdverseImpact:
    """Intervals and adjusted p-values allow for every comparison made, and for every pair if the data chose the top."""

    table: MeasuredTable
    rates: ByGroup
    model: int
    rows_count_alike: bool
    are_independent: bool
    parity: Gap

    @property
    def _series(self) -> int:
        return series_of("selection_rate", self.model)

    @cached_property
    def _values(self) -> list[Number]:
        return [row[self._series] for row in self.rates.values]

    @cached_property
    def _compared(self) -> list[int]:
        """The highest rate first, and among equal rates the largest group."""
        table, values = self.table, self._values
        groups = (group for group in table.included.tolist() if is_defined(values[group]))
        return sorted(groups, key=lambda at: (-values[at], -table.sizes[at], in_any_order(table.by, table.keys[at])))

    def of_groups(self) -> list[Impact]:
        baseline = self.table.baseline if self.table.is_baseline_named else None
        found = self._against_highest() if baseline is None else self._against_baseline(baseline)
        return [
            found.get(group)
            or Impact(undefined(note("set_aside") if is_defined(value) else self.rates.reason(group, self._series)))
            for group, value in enumerate(self._values)
        ]

    def _against_highest(self) -> dict[int, Impact]:
        """The true highest rate may be any group's, so a ratio is bounded by whichever group bounds it most tightly."""
        groups, included = self._compared, self.table.included.tolist()
        comparisons = math.comb(len(groups), 2)
        if not comparisons or not self._values[groups[0]]:
            reason = note("all_rates_zero", rate="selection_rate") if comparisons else note("too_few_groups")
            return dict.fromkeys(groups, Impact(undefined(reason)))
        ways = self.rates.ways([self._series], np.array([[self.rates.alpha / 2 / comparisons]]))
        places = np.searchsorted(included, groups)
        lows, highs = (each[0][np.ix_(places, places)] for each in ratios_to_highest(ways))
        # The highest group is the one to name, unless it is too uncertain to show all that others do.
        is_enough = not ((highs.min(axis=1) < FOUR_FIFTHS) & (highs[:, 0] >= FOUR_FIFTHS)).any()
        tightest = [groups[0 if is_enough else int(each.argmin())] for each in highs]
        return {
            group: self._impact(group, groups[0], float(low.min()), float(high.min()), comparisons, other)
            for group, low, high, other in zip(groups, lows, highs, tightest, strict=True)
        }

    def _against_baseline(self, baseline: int) -> dict[int, Impact]:
        groups, rate = self._compared, self._values[baseline]
        comparisons = len(set(groups) - {baseline})
        highest = self._against_highest() if groups and not self._values[groups[0]] <= rate else {}
        if not comparisons or not rate > 0:
            code = "too_few_groups" if not comparisons else "zero_baseline" if rate == 0 else "baseline_undefined"
            return {group: Impact(undefined(note(code)), against_highest=highest.get(group)) for group in groups}
        limits = self.rates.against([self._series], baseline, np.array(self.rates.alpha / 2 / comparisons))
        (lows,), (highs,) = limits.least_ratio.tolist(), limits.most_ratio.tolist()
        lows[baseline] = highs[baseline] = 1
        return {
            group: replace(
                self._impact(group, baseline, lows[group], highs[group], comparisons, baseline),
                is_against_baseline=True,
                against_highest=highest.get(group),
            )
            for group in groups
        }

    def _impact(self, group: int, reference: int, low: float, high: float, comparisons: int, tightest: int) -> Impact:
        table, ratio = self.table, self._values[group] / self._values[reference]
        below = ratio < Fraction(4, 5) if isinstance(ratio, Fraction) else ratio < FOUR_FIFTHS - _ROUNDING
        selected, top_selected = (int(table.counts[self.model][each, :, 1].sum()) for each in (group, reference))
        n, top_n = int(table.sizes[group]), int(table.sizes[reference])
        z = p = adjusted = None
        if self.are_independent:
            log_p = log_fisher(selected, n, top_selected, top_n)
            z, p = pooled_z(selected, n, top_selected, top_n), p_value(log_p)
            adjusted = p_value(min(0.0, log_p + math.log(comparisons)))
        # How many more would be selected at the two groups' pooled rate.
        shortfall = (n * top_selected - selected * top_n) / (n + top_n) if self.rows_count_alike else None
        is_shown = self.parity.established or reference not in self._compared
        standing = _standing(below, low, high, is_shown)
        return Impact(
            *(estimate(ratio, low, high), below, z, p, adjusted, shortfall, standing),
            against=table.keys[reference],
            surely_under=table.keys[tightest] if standing == "under_four_fifths" else None,
        )


def _standing(is_below: bool, low: float, high: float, is_gap_shown: bool) -> Standing:
    """No group is surely under four-fifths of another unless the groups are shown to differ."""
    if is_below and high < FOUR_FIFTHS and is_gap_shown:
        return "under_four_fifths"
    if is_below:
        return "four_fifths_in_doubt" if high < 1 else "under_by_chance"
    return "reaches_four_fifths" if low >= FOUR_FIFTHS else "not_ruled_out"
