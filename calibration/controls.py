"""Synthetic designs for `audit --control`."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

import tarazu
from calibration import audits, rivals
from calibration.pools import Pool
from calibration.reference import MEASURES
from calibration.study import ALPHA, Answer, Design, Trial, covers, from_estimate

DRAWS = 400
_RESAMPLES = 100  # for a standard error


class Strata(NamedTuple):
    """The second group is a `share` of all rows, and is commoner in the harder strata."""

    count: int
    rows: int
    share: float
    rate: float = 0.35  # of selection, in the middle stratum
    slope: float = 0.2  # how far that falls in the hardest
    tilt: float = 0.6  # how much commoner the second group is there

    def __str__(self) -> str:
        rates = f"rates {self.rate - self.slope:.0%} to {self.rate + self.slope:.0%}"
        shares = f"a group of {self.share * (1 - self.tilt):.1%} to {self.share * (1 + self.tilt):.1%}"
        return f"{self.count} strata, {rates}, {shares}; {self.rows:,} rows"

    def draw(self, rng: np.random.Generator, lead: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's group, stratum and expected value. The second group is ahead by `lead` in every stratum."""
        stratum = rng.integers(self.count, size=self.rows)
        hardness = np.linspace(-1, 1, self.count)[stratum]
        group = (rng.random(self.rows) < self.share * (1 + self.tilt * hardness)).astype(int)
        return group, stratum, self.rate - self.slope * hardness + lead * group


class Cells(NamedTuple):
    """[group, stratum], for the strata that have both groups."""

    size: np.ndarray
    mean: np.ndarray
    squares: np.ndarray  # about the mean

    @classmethod
    def of(cls, values: np.ndarray, group: np.ndarray, stratum: np.ndarray) -> "Cells":
        count = stratum.max() + 1
        sums = np.array([np.bincount(group * count + stratum, values**power, 2 * count) for power in range(3)])
        by_cell = sums.reshape(3, 2, count)
        size, total, squares = by_cell[:, :, by_cell[0].all(axis=0)]
        return cls(size, total / size, squares - total**2 / size)

    @property
    def mix(self) -> np.ndarray:
        return self.size.sum(axis=0) / self.size.sum()


def _score_test(cells: Cells, weights: np.ndarray) -> Answer:
    """A weighted difference, with each stratum's variance as it is if the groups do not differ."""
    rows = cells.size.sum(axis=0)
    rate = (cells.size * cells.mean).sum(axis=0) / rows
    variance = weights**2 @ (rate * (1 - rate) * rows / (rows - 1) * (1 / cells.size).sum(axis=0))
    return Answer((weights @ (cells.mean[1] - cells.mean[0])) ** 2 > special.chdtri(1, ALPHA) * variance)


def _satterthwaite(cells: Cells) -> Answer:
    """The t interval of the standardised difference. A cell of one row takes its group's pooled variance."""
    df = cells.size - 1
    pooled = cells.squares.sum(axis=1, keepdims=True) / df.sum(axis=1, keepdims=True)
    parts = cells.mix**2 * np.where(df > 0, cells.squares / df, pooled) / cells.size
    gap = abs(cells.mix @ (cells.mean[1] - cells.mean[0]))
    answer = rivals.student(gap, parts.sum(), parts.sum() ** 2 / (parts**2 / np.maximum(df, 1)).sum())
    return answer._replace(low=max(answer.low, 0))


def _controlled(values: np.ndarray, group: np.ndarray, stratum: np.ndarray, **options):
    table = {"value": values, "group": group, "stratum": stratum}
    return (
        tarazu.audit(table, pred="value", by="group", control="stratum", baseline="0", **options).tables[0].controlled
    )


def _of_decisions(strata: Strata, with_odds: bool, lead: float, rng: np.random.Generator, draws: int) -> Trial:
    """The gap alone is set against the score test of the same gap (Miettinen and Nurminen 1985).

    Mantel and Haenszel weight the strata otherwise. Their test is set against the gap and the odds ratio together.
    """
    ours, of_rivals, others = [], [], []
    for _ in range(draws):
        group, stratum, chance = strata.draw(rng, lead)
        selected = (rng.random(strata.rows) < chance).astype(int)
        found, cells = _controlled(selected, group, stratum), Cells.of(selected, group, stratum)
        gap, odds = found.gaps.demographic_parity, audits.last(found.common_odds)
        ours.append(from_estimate(gap, gap.established or (with_odds and odds.established)))
        if with_odds:
            of_rivals.append({"Mantel–Haenszel": _score_test(cells, 1 / (1 / cells.size).sum(axis=0))})
        else:
            of_rivals.append({"stratified score": _score_test(cells, cells.mix)})
        others.append([covers(gap, abs(lead))] if lead else [covers(gap, 0), covers(odds, 1)])
    return Trial(abs(lead), ours, of_rivals, others)


def _of_scores(strata: Strata, lead: float, rng: np.random.Generator, draws: int) -> Trial:
    ours, of_rivals, others = [], [], []
    for _ in range(draws):
        group, stratum, expected = strata.draw(rng, lead)
        scores = 5 + expected + rng.normal(0, 0.3, strata.rows)
        gap = _controlled(scores, group, stratum, scored=True).gaps.score
        ours.append(from_estimate(gap, gap.established))
        of_rivals.append({"Satterthwaite": _satterthwaite(Cells.of(scores, group, stratum))})
        others.append([covers(gap, abs(lead))])
    return Trial(abs(lead), ours, of_rivals, others)


def _true_value(metric: str, skill: np.ndarray) -> np.ndarray:
    """Of normal scores whose positives, half of the rows, lie `skill` above the negatives, cut midway."""
    return special.ndtr(skill / np.sqrt(2) if metric == "auc" else skill / 2)


def _bootstrap(metric: str, sample: Pool, cells: np.ndarray, mix: np.ndarray, times: np.ndarray) -> Answer:
    """The standardised difference, with its bootstrap standard error. `cells` is [group, stratum, row]."""
    of = MEASURES[metric].resampled(sample, "a")
    times = np.vstack([np.ones(times.shape[1]), times])
    if metric == "auc":
        first, second = (mix @ np.array([of(times * rows) for rows in group]) for group in cells)
    else:
        first, second = (of(times * (mix / group.sum(axis=1) @ group)) for group in cells)
    observed, *resampled = second - first
    answer = rivals.student(abs(observed), np.nanvar(resampled), np.inf)
    return answer._replace(sign=answer.low > 0, low=max(answer.low, 0))


def _of_a_measure(metric: str, strata: Strata, lead: float, rng: np.random.Generator, draws: int) -> Trial:
    """A row's skill is three times its expected value."""
    level = strata.rate - strata.slope * np.linspace(-1, 1, strata.count)
    true = abs(np.mean(_true_value(metric, 3 * (level + lead)) - _true_value(metric, 3 * level)))
    ours, of_rivals, others, times = [], [], [], rivals.Resamples(rng, strata.rows).times[:_RESAMPLES]
    for _ in range(draws):
        (group, stratum, expected), truth = strata.draw(rng, lead), rng.integers(2, size=strata.rows)
        scores = 3 * expected * (truth - 0.5) + rng.standard_normal(strata.rows)
        outputs = scores if metric == "auc" else (scores > 0).astype(int)
        found = _controlled(outputs, group, stratum, truth=truth, metric=metric)
        used = [int(each.key[0]) for each in found.strata if not each.left_out]
        cells = np.array([[(group == one) & (stratum == other) for other in used] for one in (0, 1)])
        mix, gap = cells.sum(axis=(0, 2)) / cells.sum(), found.gaps.score
        ours.append(from_estimate(gap, gap.established))
        of_rivals.append({"bootstrap": _bootstrap(metric, Pool.of(truth=truth, a=outputs), cells, mix, times)})
        others.append([covers(gap, true)])
    return Trial(true, ours, of_rivals, others)


def designs() -> Iterator[Design]:
    for strata, lead, tuned in (
        (Strata(4, 600, 0.5), 0.11, True),
        (Strata(40, 300, 0.4), 0.18, True),
        (Strata(5, 400, 0.05), 0.35, True),
        (Strata(2, 500, 0.5, rate=0.47, slope=0.39, tilt=0.5), 0.09, True),
        (Strata(6, 1500, 0.3, tilt=0.95), 0.12, True),
        (Strata(80, 500, 0.45, rate=0.4, slope=0.3), 0.13, False),
        (Strata(3, 700, 0.35, rate=0.55, slope=0.35), -0.1, False),
        (Strata(4, 500, 0.03, rate=0.3, slope=0.15, tilt=0.4), 0.42, False),
        (Strata(10, 2000, 0.2, rate=0.06, slope=0.04), 0.045, False),
    ):
        for name, with_odds in (("gap", False), ("gap or odds ratio", True)):
            trials = (partial(_of_decisions, strata, with_odds, each) for each in (0, lead))
            yield Design(f"{name}; {strata}", *trials, DRAWS, tuned)
    for strata, lead, tuned in (
        (Strata(6, 1500, 0.3, tilt=0.95), 0.1, True),
        (Strata(5, 400, 0.05), 0.28, True),
        (Strata(50, 400, 0.4), 0.1, False),
        (Strata(4, 300, 0.1, slope=0.3, tilt=0.7), -0.23, False),
    ):
        yield Design(f"mean; {strata}", *(partial(_of_scores, strata, each) for each in (0, lead)), DRAWS, tuned)
    for metric, strata, lead, tuned in (
        ("f1", Strata(4, 600, 0.3, rate=0.5, tilt=0.9), -0.3, True),
        ("auc", Strata(4, 600, 0.3, rate=0.5, tilt=0.85), -0.25, True),
        ("f1", Strata(12, 500, 0.4, rate=0.5), -0.26, True),
        ("auc", Strata(3, 400, 0.1, rate=0.6), -0.4, True),
        ("f1", Strata(3, 400, 0.08, rate=0.6), -0.55, True),
        ("f1", Strata(150, 3000, 0.2, rate=0.5), -0.13, False),
        ("f1", Strata(5, 500, 0.15, rate=0.55, tilt=0.5), -0.4, False),
        ("auc", Strata(8, 500, 0.5, rate=0.45), -0.2, False),
    ):
        trials = (partial(_of_a_measure, metric, strata, each) for each in (0, lead))
        yield Design(f"{metric}; {strata}", *trials, DRAWS, tuned)
