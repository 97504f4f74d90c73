"""Does a model treat groups differently?"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from tarazu.analyze.estimates import estimate, rows, undefined
from tarazu.analyze.gaps import Groups, gap_and_ratio, gaps_and_ratios
from tarazu.analyze.impact import impacts
from tarazu.analyze.rates import Rates
from tarazu.common.notes import Note, note
from tarazu.common.spelling import column_key, fold, tidy
from tarazu.counts import RATES, UNLABELLED, Decisions, GroupCounts
from tarazu.errors import InputError, OptionError, examples, nearest, quoted
from tarazu.options import GroupOptions
from tarazu.results.audit import (
    GAP_RATES,
    HEADLINE_GAPS,
    Audit,
    AuditByClass,
    ByRate,
    Contrast,
    Counts,
    Gap,
    Group,
    GroupTable,
    Impact,
)
from tarazu.results.base import Estimate
from tarazu.stats.design import FEW_CLUSTERS
from tarazu.stats.rates import Limits, difference_limits, ratio_limits

_ZERO_BASELINE = undefined(note("zero_baseline"))


class Standing(NamedTuple):
    """A table's rates, the groups that count toward its gaps, and its baseline."""

    rates: Rates
    included: Groups
    baseline: int | None


def standings(tally: Decisions, options: GroupOptions) -> list[Standing]:
    named = _named_baselines(tally, options)
    total = int(tally.overall.rows.sum())
    least = max(options.min_size, -(-Fraction(str(options.min_share)) * total // 1))
    found = []
    for counts in tally.tables:
        sizes = counts.rows.sum(axis=1)
        matches = [
            sum(named.get(column) == name for column, name in zip(counts.by, key, strict=True)) for key in counts.keys
        ]
        baseline = max(range(len(sizes)), key=lambda group: (matches[group], sizes[group]), default=None)
        found.append(Standing(Rates(counts, tally), np.flatnonzero(sizes >= least), baseline))
    return found


def _named_baselines(tally: Decisions, options: GroupOptions) -> dict[str, str]:
    tables = {counts.by[0]: [key[0] for key in counts.keys] for counts in tally.tables if len(counts.by) == 1}
    named = {}
    for text in options.baseline:
        start, _, end = text.partition("=")
        column = next((each for each in tables if end and column_key(each) == column_key(start)), None)
        if column is None and len(tables) > 1:
            raise OptionError(
                f"--baseline {quoted(text)} must be COLUMN=GROUP, where the column is one of {examples(tables)}."
            )
        column, name = (column, end) if column else (next(iter(tables)), text)
        groups = tables[column]
        alike = [group for group in groups if fold(tidy(group)) == fold(tidy(name))]
        if not alike:
            raise InputError(
                f"The baseline {quoted(name)} does not occur in {quoted(column)}.{nearest(name, groups)}\n"
                f"Give --baseline one of its groups: {examples(groups, 20)}."
            )
        named[column] = name if name in alike else alike[0]
    return named


def cluster_count(tally: Decisions) -> int | None:
    return tally.overall.spread and int(tally.overall.spread.number[0, 0])


def is_independent(tally: Decisions) -> bool:
    """Whether the rows are unweighted, and each in a cluster of its own if in any."""
    return not tally.overall.weights and cluster_count(tally) in (None, tally.overall.rows.sum())


def audit(tally: Decisions, options: GroupOptions, classes: int = 1) -> Audit:
    return audit_model(tally, 0, Rates(tally.overall, tally), standings(tally, options), options, classes)


def audit_classes(tallies: list[Decisions], options: GroupOptions) -> AuditByClass:
    classes = tuple(audit(tally, options, len(tallies)) for tally in tallies)
    return AuditByClass(settings=classes[0].settings, rows=classes[0].rows, notes=classes[0].notes, classes=classes)


def audit_model(
    tally: Decisions, model: int, overall: Rates, tables: list[Standing], options: GroupOptions, classes: int = 1
) -> Audit:
    found = tuple(_table(standing, model, is_independent(tally), options) for standing in tables)
    searched = len(tables) * classes

    def holds(standing: Standing, name: str) -> bool:
        rates, included, _ = standing
        return searched == 1 or _is_clear(
            gap_and_ratio(rates, model, included, GAP_RATES[name], options.alpha / searched)[0]
        )

    return Audit(
        settings=options.settings(),
        rows=rows(tally.ledger),
        notes=(*tally.notes, *_remarks(tally, options)),
        name=tally.models[model],
        cluster_count=cluster_count(tally),
        overall=_groups(Standing(overall, np.arange(1), None), model, options.alpha)[0],
        groups_differ=any(
            _is_clear(getattr(table.gaps, name)) and holds(standing, name)
            for standing, table in zip(tables, found, strict=True)
            for name in HEADLINE_GAPS
        ),
        tables=found,
    )


def _is_clear(gap: Gap) -> bool:
    return bool((gap.among_defined or gap).low)


def _table(standing: Standing, model: int, independent: bool, options: GroupOptions) -> GroupTable:
    rates, included, baseline = standing
    impact = impacts(rates, model, included, independent, options.alpha) if options.impact else None
    return GroupTable(
        rates.counts.by,
        None if baseline is None else rates.counts.keys[baseline],
        _groups(standing, model, options.alpha, impact),
        rates.counts.missing_group,
        *gaps_and_ratios(rates, model, included, options.alpha),
    )


def _groups(standing: Standing, model: int, alpha: float, impact: list[Impact] | None = None) -> tuple[Group, ...]:
    rates, included, baseline = standing
    counts, first = rates.counts, rates.of(model).start
    limits = rates.limits(np.s_[:, rates.of(model)], alpha / 2)
    own = [
        [
            estimate(rates.number(group, measure), low, high)
            if value == value
            else undefined(rates.reason(group, measure))
            for measure, (value, low, high) in enumerate(row, first)
        ]
        for group, row in enumerate(np.stack(limits, axis=-1).tolist())
    ]
    contrasts = None if baseline is None else _contrasts(rates, model, limits, own, baseline)
    kept = set(included.tolist())
    return tuple(
        Group(
            key,
            int(counts.rows[group].sum()),
            _counts(cells, counts, group),
            ByRate(*own[group]),
            contrasts[group] if contrasts else None,
            impact[group] if impact else None,
            set_aside=group not in kept,
        )
        for group, (key, cells) in enumerate(zip(counts.keys, rates.cells(model).astype(int).tolist(), strict=True))
    )


def _counts(cells: list[list[int]], counts: GroupCounts, group: int) -> Counts:
    (tn, fp), (fn, tp), unlabelled = cells[0], cells[1], cells[UNLABELLED]
    return Counts(tp, fp, fn, tn, sum(unlabelled), tp + fp + unlabelled[1], int(counts.left_out[group]))


def _contrasts(
    rates: Rates, model: int, limits: Limits, own: list[list[Estimate]], baseline: int
) -> list[ByRate[Contrast]]:
    measures = np.arange(len(RATES)) + rates.of(model).start
    correlation = rates.correlation(measures, np.arange(len(own))[:, None], baseline)
    differences, ratios = (each(limits, limits.at(baseline), correlation) for each in (difference_limits, ratio_limits))
    bounds = np.stack([*differences[1:], *ratios[1:]], axis=-1)
    bounds[baseline] = 0, 0, 1, 1
    no_baseline = undefined(note("baseline_undefined"))

    def contrast(rate: Estimate, base: Estimate, bounds: list[float]) -> Contrast:
        if rate.value is None or base.value is None:
            return Contrast(*[rate if rate.value is None else no_baseline] * 2)
        mine, theirs = (
            (rate.value, base.value) if rate.exact is None or base.exact is None else (rate.exact, base.exact)
        )
        ratio = estimate(mine / theirs, bounds[2], bounds[3]) if base.value else _ZERO_BASELINE
        return Contrast(estimate(mine - theirs, bounds[0], bounds[1]), ratio)

    return [ByRate(*map(contrast, row, own[baseline], each)) for row, each in zip(own, bounds.tolist(), strict=True)]


def _remarks(tally: Decisions, options: GroupOptions) -> Iterator[Note]:
    unlabelled = int(tally.overall.rows.reshape(3, -1)[UNLABELLED].sum())
    if tally.has_truth and unlabelled:
        yield note("unlabelled", count=unlabelled)
    if options.impact and not is_independent(tally):
        yield note("no_impact_tests")
    few = [
        key
        for counts in tally.tables
        if counts.spread
        for key, clusters, size in zip(counts.keys, counts.spread.number[:, 0], counts.rows.sum(axis=1), strict=True)
        if clusters < min(FEW_CLUSTERS, size)
    ]
    if few:
        yield note("groups_in_few_clusters", groups=tuple(few))
