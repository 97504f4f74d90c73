"""Run `audit` on many draws from a pool with groups, beside its rivals."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

import tarazu
from calibration import rivals
from calibration.paired import roles
from calibration.pools import Layout, Pool
from calibration.reference import RATES, Reference
from calibration.study import ALPHA, Answer, Trial, covers, from_estimate

GAPS = {
    "demographic_parity": ("selection_rate",),
    "equalized_odds": ("tpr", "fpr"),
    "equal_opportunity": ("tpr",),
    "predictive_equality": ("fpr",),
    "predictive_parity": ("ppv",),
    "accuracy_parity": ("accuracy",),
}


class Groups(NamedTuple):
    """Each group's share of the rows. Its rows make whole clusters, unless groups of equal shares span them."""

    shares: tuple[float, ...]
    layout: Layout
    span: bool = False

    def __str__(self) -> str:
        shares = ":".join(f"{share:g}" for share in self.shares)
        return f"groups of {shares}{' that span clusters' if self.span else ''}; {self.layout}"

    def tied(self, pool: Pool) -> Pool:
        """Copies of the pool in which the groups take turns, so that every group has just the same rows."""
        if self.span:
            count = len(self.shares)
            group = np.random.default_rng(1).integers(count, size=len(pool.cluster))
            turns = [(group + turn) % count for turn in range(count)]
        else:
            turns = [np.full(len(pool.cluster), group) for group in range(len(self.shares))]
        columns = {name: np.tile(values, len(turns)) for name, values in pool.columns.items()}
        return Pool(columns | {"group": np.concatenate(turns)}, np.tile(pool.sizes, len(turns)))

    def draw(self, pool: Pool, rng: np.random.Generator, draws: int) -> list[Pool]:
        """Groups that do not span clusters have fixed sizes."""
        if self.span:
            return [pool.draw(rng, self.layout.count) for _ in range(draws)]
        of_cluster = pool.columns["group"][pool.starts]
        counts = np.round(np.divide(self.shares, sum(self.shares)) * self.layout.count).astype(int)
        chosen = [rng.choice(np.flatnonzero(of_cluster == group), (draws, count)) for group, count in enumerate(counts)]
        return [pool.take(clusters) for clusters in np.hstack(chosen)]


def by_group(measure: Reference, pool: Pool, model: str, times: np.ndarray | None = None) -> np.ndarray:
    """[group, resample]"""
    times, group = np.ones((1, len(pool.sizes))) if times is None else times, pool.columns["group"]
    parts = (pool.with_columns(weight=pool.weight * (group == each)) for each in range(group.max() + 1))
    return np.array([measure.resampled(part, model)(times) for part in parts])


def _spread(values: np.ndarray) -> np.ndarray:
    return np.fmax.reduce(values) - np.fmin.reduce(values)


def _wald(values: np.ndarray, resampled: np.ndarray, searched: int, clusters: np.ndarray | None) -> Answer:
    """Each pair's difference with its bootstrap standard error, and Bonferroni's correction.

    Given each group's number of `clusters`, it is Welch's t.
    """
    first, second = np.triu_indices(len(values), 1)
    apart, error = np.abs(values[first] - values[second]), np.nanstd(resampled[first] - resampled[second], axis=1)
    df = np.inf
    if clusters is not None:
        variance = np.nanvar(resampled, axis=1) * clusters / (clusters - 1)
        error, of_df = np.sqrt(variance[first] + variance[second]), variance**2 / (clusters - 1)
        df = error**4 / (of_df[first] + of_df[second])

    def lowest(tests: int) -> float:
        return np.fmax.reduce(apart + special.stdtrit(df, ALPHA / 2 / tests) * error, initial=0)

    highest = np.fmax.reduce(apart - special.stdtrit(df, ALPHA / 2) * error, initial=0)
    return Answer(lowest(len(first) * searched) > 0, lowest(len(first)), highest)


def _permuted(measure: Reference, sample: Pool, orders: np.ndarray) -> float:
    """The p of the furthest pair, when whole clusters are dealt out to the groups anew."""
    group, of = sample.columns["group"][sample.starts], measure.resampled(sample, "a")
    sizes = np.bincount(group)
    values = np.array([of((group[orders] == each).astype(float)) for each in range(len(sizes))])
    first, second = np.triu_indices(len(sizes), 1)
    furthest = np.fmax.reduce(
        np.abs(values[first] - values[second]) / np.sqrt(1 / sizes[first] + 1 / sizes[second])[:, None]
    )
    return np.mean(~(furthest < furthest[0] - 1e-12))


def _of_a_gap(measures: list[Reference], sample: Pool, resamples: rivals.Resamples, span: bool) -> dict[str, Answer]:
    """The groups differ if they do in any of the measures. The limits are those of the gap in the first."""
    values = [by_group(measure, sample, "a")[:, 0] for measure in measures]
    resampled = [by_group(measure, sample, "a", resamples.times) for measure in measures]

    def of_pairs(clusters: np.ndarray | None) -> Answer:
        pairs = [_wald(*each, len(measures), clusters) for each in zip(values, resampled, strict=True)]
        return pairs[0]._replace(sign=any(each.sign for each in pairs))

    answers = {"bootstrap": rivals.percentile(_spread(resampled[0])), "bootstrap of pairs": of_pairs(None)}
    if not span:
        answers["Welch"] = of_pairs(np.bincount(sample.columns["group"][sample.starts]))
        least_p = min(_permuted(measure, sample, resamples.orders) for measure in measures)
        answers["permutation"] = Answer(least_p <= ALPHA / len(measures))
    return answers


def audit(sample: Pool, shown: Callable = dict, **options):
    table = shown(sample.table())
    return tarazu.audit(table, by="group", baseline="0", **roles(table) | options)


def last(groups):
    return max(groups, key=lambda group: int(group.key[0]))


def true_gaps(rates: dict[str, np.ndarray]) -> dict[str, float]:
    return {gap: max(np.ptp(rates[name]) for name in names) for gap, names in GAPS.items()}


def true_rates(pool: Pool, model: str) -> dict[str, np.ndarray]:
    return {name: by_group(rate, pool, model)[:, 0] for name, rate in RATES.items()}


def _samples(groups: Groups, pool: Pool, rng: np.random.Generator, draws: int) -> tuple[list[Pool], rivals.Resamples]:
    samples = groups.draw(pool, rng, draws)
    return samples, rivals.Resamples(rng, len(samples[0].sizes))


def of_rates(groups: Groups, pool: Callable[[], Pool], rng: np.random.Generator, draws: int) -> Trial:
    """The claim is `groups_differ`, and the interval is that of the gap in selection rates."""
    rates, (samples, resamples) = true_rates(pool(), "a"), _samples(groups, pool(), rng, draws)
    gaps = true_gaps(rates)
    ratios = {gap: min(rates[name].min() / rates[name].max() for name in names) for gap, names in GAPS.items()}
    ours, others = [], []
    for result in (audit(sample, pred="a") for sample in samples):
        table = result.tables[0]
        ours.append(from_estimate(table.gaps.demographic_parity, False)._replace(sign=result.groups_differ))
        checks = [(getattr(table.gaps, gap), true) for gap, true in gaps.items()]
        checks += [(getattr(table.ratios, gap), true) for gap, true in ratios.items()]
        for name, true in rates.items():
            own, against = getattr(last(table.groups).rates, name), getattr(last(table.groups).versus_baseline, name)
            checks += [(own, true[-1]), (against.difference, true[-1] - true[0]), (against.ratio, true[-1] / true[0])]
        others.append([covers(*check) for check in checks])
    headline = [RATES[name] for name in ("selection_rate", "tpr", "fpr")]
    of_rivals = [_of_a_gap(headline, each, resamples, groups.span) for each in samples]
    return Trial(gaps["demographic_parity"], ours, of_rivals, others)


def of_a_measure(measure: Reference, groups: Groups, pool: Callable[[], Pool], rng, draws: int) -> Trial:
    true, (samples, resamples) = by_group(measure, pool(), "a")[:, 0], _samples(groups, pool(), rng, draws)
    ours, others = [], []
    for result in (audit(sample, measure.shown, pred="a", **measure.options) for sample in samples):
        table = result.tables[0]
        ours.append(from_estimate(table.gaps.score, result.groups_differ))
        others.append([covers(last(table.groups).score, true[-1]), covers(table.ratios.score, true.min() / true.max())])
    return Trial(np.ptp(true), ours, [_of_a_gap([measure], each, resamples, groups.span) for each in samples], others)


def of_a_change(measure: Reference | None, groups: Groups, pool: Callable[[], Pool], rng, draws: int) -> Trial:
    """Without a measure, the change is in the gap in selection rates, and the other gaps' changes are checked too."""
    (samples, resamples), gap = _samples(groups, pool(), rng, draws), "score" if measure else "demographic_parity"
    if measure:
        before, after = ({gap: np.ptp(by_group(measure, pool(), model))} for model in "ab")
    else:
        before, after = (true_gaps(true_rates(pool(), model)) for model in "ab")
    measure = measure or RATES["selection_rate"]
    ours, of_rivals, others = [], [], []
    for sample in samples:
        changes = audit(sample, measure.shown, a="a", b="b", **measure.options).changes[0].gaps
        ours.append(from_estimate(getattr(changes, gap), not covers(getattr(changes, gap), 0)))
        others.append([covers(getattr(changes, name), after[name] - before[name]) for name in before])
        a, b = (_spread(by_group(measure, sample, model, resamples.times)) for model in "ab")
        of_rivals.append({"bootstrap": rivals.percentile(b - a)})
    return Trial(after[gap] - before[gap], ours, of_rivals, others)
