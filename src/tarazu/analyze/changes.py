"""Is B's gap smaller? Two models' audits on the same rows."""

from fractions import Fraction
from typing import Any

import numpy as np

from tarazu.analyze.audit import Standing, audit_model, is_independent, standings
from tarazu.analyze.comparison import conclude
from tarazu.analyze.estimates import estimate, finite, undefined
from tarazu.analyze.gaps import gap_and_ratio
from tarazu.analyze.paired import Discordant, Evidence
from tarazu.analyze.rates import Rates
from tarazu.common.notes import Record, note
from tarazu.counts import CHANGING_RATES, RATES, Decisions, Ledger
from tarazu.options import GroupOptions
from tarazu.results.audit import GAP_RATES, Audit, AuditComparison, ByGap, ChangeTable, Gap, GroupChange, RateChanges
from tarazu.results.base import Estimate
from tarazu.results.comparison import Comparison, Model, PairedTable
from tarazu.results.sampling import Clusters
from tarazu.stats import Floats
from tarazu.stats.design import Design
from tarazu.stats.gap_change import gap_change_limits
from tarazu.stats.rates import Limits, difference_limits

_MOST_PAIRED_GROUPS = 36
_CHANGES = np.arange(len(CHANGING_RATES)) + 2 * len(RATES)
_IN_A = np.array([RATES.index(name) for name in CHANGING_RATES])


def compare_audits(tally: Decisions, options: GroupOptions) -> AuditComparison:
    overall, tables = Rates(tally.overall, tally), standings(tally, options)
    a, b = (audit_model(tally, model, overall, tables, options) for model in (0, 1))
    changes = tuple(
        ChangeTable(
            first.by,
            ByGap(
                *(
                    _gap_change(
                        standing, getattr(first.gaps, name), getattr(second.gaps, name), names, tally, options.alpha
                    )
                    for name, names in GAP_RATES.items()
                )
            ),
            _group_changes(standing, options.alpha),
        )
        for standing, first, second in zip(tables, a.tables, b.tables, strict=True)
    )
    return AuditComparison(
        settings=a.settings,
        rows=a.rows,
        notes=a.notes,
        a=a,
        b=b,
        accuracy=_accuracy(overall, a, b, tally),
        changes=changes,
    )


def _paired_tables(rates: Rates, name: str) -> Floats:
    """[group, A's value, B's value] over the rows of a rate's denominator."""
    no, yes, unlabelled = rates.counts.rows.reshape(-1, 3, 2, 2).swapaxes(0, 1)
    tables: Floats = {
        "selection_rate": no + yes + unlabelled,
        "tpr": yes,
        "fpr": no,
        "accuracy": yes + no[:, ::-1, ::-1],
    }[name]
    return tables


def _gap_change(standing: Standing, a: Gap, b: Gap, names: tuple[str, ...], tally: Decisions, alpha: float) -> Estimate:
    rates, included, _ = standing
    if a.value is None or b.value is None:
        return Estimate(None, None, None, None, a.undefined or b.undefined)
    value: float | Fraction = b.value - a.value if a.exact is None or b.exact is None else b.exact - a.exact
    if is_independent(tally) and len(included) <= _MOST_PAIRED_GROUPS and names[0] in CHANGING_RATES:
        return estimate(
            value, *gap_change_limits(np.array([_paired_tables(rates, name)[included] for name in names]), alpha)
        )
    a, b = (gap_and_ratio(rates, model, included, names, alpha / 2)[0] for model in (0, 1))
    assert a.low is not None and a.high is not None and b.low is not None and b.high is not None
    return estimate(value, b.low - a.high, b.high - a.low)


def _discordant(rates: Rates, at: Any) -> Discordant:
    assert rates.paired_design is not None
    lead, disagreements, n, size, df = (
        each[at] for each in (rates.top, rates.nonzero, rates.bottom, *rates.paired_design)
    )
    up, down = (np.maximum(disagreements + sign * lead, 0) / 2 for sign in (1, -1))
    return Discordant(up, down, n, Design(size, df), are_counts=not rates.counts.weights)


def _group_changes(standing: Standing, alpha: float) -> tuple[GroupChange, ...]:
    rates, _, baseline = standing
    if baseline is None:
        return ()
    groups = np.arange(len(rates.counts.keys))
    lacking = [np.isnan(rates.value[:, _IN_A + model * len(RATES)]) for model in (0, 1)]
    at = np.nonzero(~(lacking[0] | lacking[1]))
    own = Limits(*np.full((3, *lacking[0].shape), np.nan))
    for whole, part in zip(own, _discordant(rates, (at[0], _CHANGES[at[1]])).limits(alpha / 2), strict=True):
        whole[at] = part
    relative = difference_limits(own, own.at(baseline), rates.correlation(_CHANGES, groups[:, None], baseline), bound=2)
    relative.low[baseline] = relative.high[baseline] = 0

    def change(group: int, rate: int, against: int | None) -> Estimate:
        for model in (0, 1):
            if lacking[model][group, rate]:
                return undefined(rates.reason(group, int(_IN_A[rate]) + model * len(RATES)))
        if against is not None and np.isnan(own.value[against, rate]):
            return undefined(note("baseline_undefined"))
        limits, value = own if against is None else relative, rates.number(group, int(_CHANGES[rate]))
        value -= 0 if against is None else rates.number(against, int(_CHANGES[rate]))
        return estimate(value, float(limits.low[group, rate]), float(limits.high[group, rate]))

    return tuple(
        GroupChange(
            key,
            int(rates.rows[group, 0]),
            *(
                RateChanges(*(change(group, rate, against) for rate in range(len(_CHANGES))))
                for against in (None, baseline)
            ),
        )
        for group, key in enumerate(rates.counts.keys)
    )


def _accuracy(overall: Rates, a: Audit, b: Audit, tally: Decisions) -> Comparison | None:
    first, second = (Model(each.name, each.overall.rates.accuracy) for each in (a, b))
    if first.score.value is None or second.score.value is None:
        return None
    measure, alpha = int(_CHANGES[CHANGING_RATES.index("accuracy")]), a.settings.alpha
    tests = _discordant(overall, (slice(None), measure))
    (neither, only_b), (only_a, both) = _paired_tables(overall, "accuracy")[0].astype(int).tolist()
    n, size, clusters = both + only_a + only_b + neither, float(tests.design.size[0]), None
    if tally.overall.spread:
        clusters = Clusters(
            int(tally.overall.spread.number[0, measure]), n / size, finite(float(tests.design.df[0])), size
        )
    unlabelled = {"missing_reference": a.overall.n - n} if a.overall.n > n else {}
    weight = a.settings.weight if tally.overall.weights else None
    return conclude(
        Evidence(tests, alpha, "two-sided", False, 1),
        (first, second),
        n,
        PairedTable(both, only_a, only_b, neither),
        clusters,
        Record({"alpha": alpha, "alternative": "two-sided", "method": "exact", "metric": "accuracy", "weight": weight}),
        tally.ledger and Ledger(n, tally.ledger.left_out | unlabelled),
    )
