"""Synthetic designs for `audit`."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
from scipy import special

import tarazu
from calibration import audits
from calibration import synthetic as kinds
from calibration.audits import Groups
from calibration.pools import Layout, Luck, Pool
from calibration.reference import MEASURES
from calibration.study import ALPHA, TIMID, Answer, Design, Trial, covers, from_estimate

DRAWS = 400


def _selecting(luck: Luck, lead: float) -> Pool:
    """B selects more often than A."""
    truth, (a, b) = (luck.of_rows() < -0.25).astype(int), luck.of_models(0.9)
    return luck.pool(truth=truth, a=(1.5 * truth + a > 1).astype(int), b=(1.5 * truth + b + lead > 1).astype(int))


def _favouring(kind: kinds.Kind, groups: Groups, lead: float, favoured: int = 1) -> Pool:
    """Model A treats the last groups as the kind's B would. Model B treats all alike."""
    pool = groups.tied(kind(Luck(groups.layout), lead))
    is_favoured = pool.columns["group"] >= len(groups.shares) - favoured
    return pool.with_columns(a=np.where(is_favoured, pool.columns["b"], pool.columns["a"]), b=pool.columns["a"])


def _design(what: str, trial: Callable, kind: kinds.Kind, groups: Groups, lead: float, favoured=1, **marks) -> Design:
    trials = (partial(trial, groups, cache(partial(_favouring, kind, groups, lead, each))) for each in (0, favoured))
    return Design(f"{what}; {groups}", *trials, **{"draws": DRAWS} | marks)


def of_rates() -> Iterator[Design]:
    def design(groups: Groups, lead: float, kind=_selecting, what="decisions", **more) -> Design:
        return _design(what, audits.of_rates, kind, groups, lead, **more)

    yield design(Groups((1, 1), Layout(4000)), 0.13, tuned=True, draws=1000)
    yield design(Groups((1, 1), Layout(30, 10, 0.3)), 0.9, tuned=True, **TIMID)
    yield design(Groups((1,) * 6, Layout(900)), 0.4, favoured=3)
    yield design(Groups((200, 100, 30, 10, 5, 2), Layout(347)), 0.7, favoured=5)
    yield design(Groups((1, 1, 1), Layout(40, 12, 0.3, 0.7), span=True), 0.5)
    yield design(Groups((1, 1), Layout(800)), 0.45, kinds.weighted(_selecting, 0.8, True), "decisions, weights")


def of_measures() -> Iterator[Design]:
    def design(metric: str, kind: kinds.Kind, groups: Groups, lead: float, **more) -> Design:
        return _design(metric, partial(audits.of_a_measure, MEASURES[metric]), kind, groups, lead, **more)

    yield design("auc", kinds.probabilities(0.3), Groups((10, 1), Layout(330)), 2, tuned=True)
    yield design("f1", kinds.decisions(0.3), Groups((1, 1, 1), Layout(450)), 1, tuned=True)
    yield design("unbounded mean", kinds.durations(0.8), Groups((20, 10, 1), Layout(155)), 0.7, favoured=2, tuned=True)
    yield design("auc", kinds.probabilities(0.4), Groups((2, 1, 1), Layout(400)), 1, **TIMID)
    yield design("macro-f1", kinds.classes(4, 1), Groups((40, 30, 1), Layout(426)), 0.7, favoured=2, tuned=True)
    yield design("macro-f1", kinds.classes(3, 0.5), Groups((30, 1), Layout(248)), 1)
    yield design("wer", kinds.transcripts(0.12), Groups((1, 1), Layout(40, 8, 0.3)), 0.6)
    yield design("mae", kinds.forecasts(0.3), Groups((3, 2, 1), Layout(480)), 0.35, **TIMID)


def _closing(kind: kinds.Kind, groups: Groups, lead: float) -> Pool:
    """Two models with luck of their own. A has the kind's lead in the last group, and B does not."""
    level, ahead = (groups.tied(kind(Luck(groups.layout), each)) for each in (0, lead))
    is_last = level.columns["group"] == len(groups.shares) - 1
    return level.with_columns(a=np.where(is_last, ahead.columns["b"], level.columns["b"]), b=level.columns["a"])


def _narrowing(groups: Groups, before: float, after: float) -> Pool:
    """The gap in selection rates between two groups goes from `before` to `after`."""
    luck = Luck(groups.layout)
    a, b = map(special.ndtr, luck.of_models(0.9))
    pool = groups.tied(luck.pool(truth=(a + luck.of_rows() < 0.3).astype(int), a=a, b=b))
    a, b = (pool.columns[model] < 0.3 + gap * pool.columns["group"] for model, gap in (("a", before), ("b", after)))
    return pool.with_columns(a=a.astype(int), b=b.astype(int))


def changes() -> Iterator[Design]:
    def design(what: str, metric: str | None, groups: Groups, pool: Callable[[], Pool], **marks) -> Design:
        """Swapping the models in random clusters leaves both with the same gap."""
        trial, pool = partial(audits.of_a_change, MEASURES.get(metric), groups), cache(pool)
        trials = partial(trial, cache(lambda: pool().evened())), partial(trial, pool)
        return Design(f"{metric or 'decisions'}, a gap {what}; {groups}", *trials, **{"draws": 300} | marks)

    def closing(metric: str | None, kind: kinds.Kind, groups: Groups, lead: float, **marks) -> Design:
        return design("closes", metric, groups, partial(_closing, kind, groups, lead), **marks)

    for groups in (Groups((1, 1), Layout(200, 10, 0.2), span=True), Groups((1, 1), Layout(200, 10, 0.2))):
        yield design("goes from 20 to 12 points", None, groups, partial(_narrowing, groups, 0.2, 0.12), draws=900)
    yield closing(None, _selecting, Groups((1, 1), Layout(200, 10, 0.2), span=True), 0.26, tuned=True)
    yield closing(None, _selecting, Groups((1, 1, 1, 1), Layout(1200)), 0.55, tuned=True)
    yield closing(None, _selecting, Groups((40, 20, 1, 10), Layout(568)), 1.2)
    yield closing(None, _selecting, Groups((1, 1, 1), Layout(60, 12, 0.2)), 0.9)
    yield closing("auc", kinds.probabilities(0.4), Groups((1, 1), Layout(400)), 1)


def _mantel_haenszel(selected: np.ndarray, group: np.ndarray, stratum: np.ndarray) -> Answer:
    """Cochran, Mantel and Haenszel's test, without a continuity correction."""
    rows, chosen, second = (np.bincount(stratum, each) for each in (None, selected, group))
    is_telling = rows > 1
    excess = selected @ group - np.sum((chosen * second / rows)[is_telling])
    variance = chosen * (rows - chosen) * second * (rows - second) / (rows**2 * (rows - 1))
    return Answer(excess**2 > special.chdtri(1, ALPHA) * variance[is_telling].sum())


def _stratified(strata: int, rows: int, share: float, lead: float, rng: np.random.Generator, draws: int) -> Trial:
    """The second group, a `share` of all rows, is commoner in the harder strata, and ahead by `lead` in every one."""
    hardness = np.linspace(-1, 1, strata)
    ours, of_rivals, others = [], [], []
    for _ in range(draws):
        stratum = rng.integers(strata, size=rows)
        group = (rng.random(rows) < share * (1 + 0.6 * hardness[stratum])).astype(int)
        selected = (rng.random(rows) < 0.35 - 0.2 * hardness[stratum] + lead * group).astype(int)
        table = {"selected": selected, "group": group, "stratum": stratum}
        found = tarazu.audit(table, pred="selected", by="group", control="stratum", baseline="0").tables[0].controlled
        gap = found.gaps.demographic_parity
        ours.append(from_estimate(gap, bool(gap.low)))
        of_rivals.append({"Mantel–Haenszel": _mantel_haenszel(selected, group, stratum)})
        others.append([covers(gap, 0), covers(audits.last(found.common_odds), 1)] if not lead else [covers(gap, lead)])
    return Trial(lead, ours, of_rivals, others)


def controlled() -> Iterator[Design]:
    for strata, rows, share, lead, tuned in (
        (4, 600, 0.5, 0.11, True),
        (40, 300, 0.4, 0.18, True),
        (6, 1000, 0.3, 0.1, False),
        (60, 600, 0.5, 0.12, False),
        (5, 400, 0.05, 0.35, False),
    ):
        trials = (partial(_stratified, strata, rows, share, each) for each in (0, lead))
        marks = TIMID if share * rows < 30 else {}
        yield Design(f"{strata} strata, a group of {share:.0%}; {rows:,} rows", *trials, DRAWS, tuned, **marks)
