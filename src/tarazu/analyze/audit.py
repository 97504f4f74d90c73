"""Does a model treat groups differently? One table of groups, for one model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tarazu.analyze.estimates import estimate, is_defined, undefined
from tarazu.analyze.gaps import TINY, gaps_and_ratios
from tarazu.analyze.groups import ByGroup, Places
from tarazu.analyze.rates import NEGATIVE_ROW, POSITIVE_ROW, UNLABELLED_ROW, series_of
from tarazu.common.notes import Key, note
from tarazu.measures.base import Array
from tarazu.results.audit import (
    GAP_RATES,
    HEADLINE_GAPS,
    RATES,
    SCORE,
    ByGap,
    ByRate,
    Contrast,
    Counts,
    Gap,
    Group,
    GroupRates,
    Impact,
    ScoreBin,
)
from tarazu.results.base import Estimate

_WIDE = 0.3  # an interval of a share that is too wide to judge a group by
_NO_DECISIONS = note("no_decisions")
_NO_BASELINE, _ZERO_BASELINE = undefined(note("baseline_undefined")), undefined(note("zero_baseline"))


class GroupEstimates(NamedTuple):
    """An audit has rates if there are decisions, and scores if it was given a measure."""

    rates: ByGroup | None
    scores: ByGroup | None

    def rates_of(self, group: int, model: int) -> ByRate[Estimate]:
        if self.rates is None:
            return ByRate(*[undefined(_NO_DECISIONS)] * len(RATES))
        first = series_of(RATES[0], model)
        return ByRate(*self.rates.estimates[group][first : first + len(RATES)])

    def score_of(self, group: int, model: int) -> Estimate | None:
        return self.scores.estimates[group][model] if self.scores else None


@dataclass(frozen=True)
class MeasuredTable:
    """A table's groups, for one model or two. Arrays run over the groups."""

    by: Key
    keys: Sequence[Key]
    sizes: Array
    left_out: Array  # rows without a prediction
    missing_group: int
    included: Places
    baseline: int | None
    is_baseline_named: bool
    counts: Sequence[Array]  # for each model with decisions: [group, truth, decision]
    figures: GroupEstimates

    @property
    def included_keys(self) -> list[Key]:
        return [self.keys[group] for group in self.included.tolist()]


def groups(
    table: MeasuredTable,
    model: int,
    are_too_small: Sequence[bool] = (),
    impacts: Sequence[Impact] = (),
    calibration: Sequence[tuple[ScoreBin, ...]] = (),
) -> tuple[Group, ...]:
    rates = table.figures.rates
    contrasts = _contrasts(rates, model, table.baseline) if rates and table.baseline is not None else None
    kept = set(table.included.tolist())
    cells = table.counts[model].tolist() if table.counts else [[[0, 0]] * 3] * len(table.keys)
    return tuple(
        Group(
            key,
            int(table.sizes[group]),
            _counts(cells[group], int(table.left_out[group])),
            table.figures.rates_of(group, model),
            versus_baseline=contrasts[group] if contrasts else None,
            impact=impacts[group] if impacts else None,
            set_aside=group not in kept,
            score=table.figures.score_of(group, model),
            calibration=calibration[group] if calibration else (),
            too_small=bool(are_too_small) and are_too_small[group],
        )
        for group, key in enumerate(table.keys)
    )


def group_rates(table: MeasuredTable, figures: GroupEstimates, model: int) -> tuple[GroupRates, ...]:
    return tuple(
        GroupRates(key, int(table.sizes[group]), figures.rates_of(group, model), figures.score_of(group, model))
        for group, key in enumerate(table.keys)
    )


def _counts(cells: list[list[int]], left_out: int) -> Counts:
    (tn, fp), (fn, tp), unlabelled = cells[NEGATIVE_ROW], cells[POSITIVE_ROW], cells[UNLABELLED_ROW]
    return Counts(tp, fp, fn, tn, sum(unlabelled), sum(selected for _, selected in cells), left_out)


def _contrasts(rates: ByGroup, model: int, baseline: int) -> list[ByRate[Contrast]]:
    series = [series_of(rate, model) for rate in RATES]
    bounds = np.transpose(rates.against(series, baseline))  # [group, series, limit]
    bounds[baseline] = 0, 0, 1, 1

    def contrast(group: int, rate: int, limits: list[float]) -> Contrast:
        mine, theirs = rates.values[group][rate], rates.values[baseline][rate]
        if not is_defined(mine):
            return Contrast(rates.estimates[group][rate], rates.estimates[group][rate])
        if not is_defined(theirs):
            return Contrast(_NO_BASELINE, _NO_BASELINE)
        low, high, least_ratio, most_ratio = limits
        ratio = estimate(mine / theirs, least_ratio, most_ratio) if theirs else _ZERO_BASELINE
        return Contrast(estimate(mine - theirs, low, high), ratio)

    return [ByRate(*map(contrast, [group] * len(series), series, row)) for group, row in enumerate(bounds.tolist())]


def gaps(figures: GroupEstimates, model: int, shares: Mapping[str, float]) -> tuple[ByGap[Gap], ByGap[Gap], Gap | None]:
    """The gaps, their ratios, and the gap in the base rate."""
    lacking = Gap(None, None, None, None, _NO_DECISIONS)
    found, base_rate = [(lacking, lacking)] * len(GAP_RATES), None
    if figures.rates:
        asked = [[series_of(rate, model) for rate in rates] for rates in (*GAP_RATES.values(), ["base_rate"])]
        *found, (base_rate, _) = gaps_and_ratios(figures.rates, asked, shares)
    if figures.scores:
        found += gaps_and_ratios(figures.scores, [[model]], shares)
    return ByGap(*(gap for gap, _ in found)), ByGap(*(ratio for _, ratio in found)), base_rate


def groups_differ(gaps: ByGap[Gap]) -> bool:
    if gaps.score is not None:
        return gaps.score.established
    return any(gaps[name].established for name in HEADLINE_GAPS)


def too_small(table: MeasuredTable, gaps: ByGap[Gap], model: int) -> list[bool]:
    """Whether each group's own figure could be almost anything, or it is tiny and widens a gap or is set aside."""
    rates, scores = table.figures
    tiny = {key for name in (*HEADLINE_GAPS, SCORE) if gaps[name] for key in gaps[name].as_measured.widened_by}
    is_aside = ~np.isin(np.arange(len(table.keys)), table.included)
    is_small = (table.sizes == 0) | (is_aside & (table.sizes < TINY))
    shown, series = (rates, series_of("selection_rate", model)) if rates else (scores, model)
    if shown and shown.marginal.inference.metric.unit == "share":
        is_small |= shown.limits.high[:, series] - shown.limits.low[:, series] > _WIDE
    return [small or key in tiny for key, small in zip(table.keys, is_small.tolist(), strict=True)]
