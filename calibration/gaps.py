"""Synthetic designs for `audit`."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
from scipy import optimize, special

from calibration import audits
from calibration import synthetic as kinds
from calibration.audits import Groups
from calibration.pools import Layout, Luck, Pool
from calibration.reference import MEASURES, Reference
from calibration.study import TIMID, Design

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


def _in_pairs(toward: float, against: float) -> Pool:
    """Each item is put once as from each group. Only these shares of the pairs are decided differently."""
    pairs = _selecting(Luck(Layout(1)), 0)
    luck = np.random.default_rng(3).permutation(np.linspace(0, 1, len(pairs.sizes)))
    decisions = np.stack([pairs.columns["a"]] * 2, axis=1)
    decisions[luck < toward], decisions[luck > 1 - against] = (0, 1), (1, 0)
    rows = {"truth": np.repeat(pairs.columns["truth"], 2), "a": decisions.ravel(), "group": np.tile([0, 1], len(luck))}
    return Pool(rows, 2 * pairs.sizes)


def of_rates() -> Iterator[Design]:
    def design(groups: Groups, lead: float, kind=_selecting, what="decisions", **more) -> Design:
        return _design(what, audits.of_rates, kind, groups, lead, **more)

    yield design(Groups((1, 1), Layout(4000)), 0.13, tuned=True, draws=1000)
    yield design(Groups((1, 1), Layout(30, 10, 0.3)), 0.9, tuned=True, **TIMID)
    yield design(Groups((1,) * 6, Layout(900)), 0.4, favoured=3)
    yield design(Groups((200, 100, 30, 10, 5, 2), Layout(347)), 0.7, favoured=5)
    yield design(Groups((1, 1, 1), Layout(40, 12, 0.3, 0.7), span=True), 0.5)
    yield design(Groups((1, 1), Layout(60, 12, 0.6), span=True), 0.35)
    yield design(Groups((1, 1), Layout(800)), 0.45, kinds.weighted(_selecting, 0.8, 3), "decisions, weights")
    for pairs, toward, against in ((200, 0.012, 0), (200, 0.055, 0), (500, 0.07, 0.025)):
        groups, shares = Groups((1, 1), Layout(pairs, 2, 1), span=True), ((toward, toward), (toward, against))
        trials = (partial(audits.of_rates, groups, cache(partial(_in_pairs, *each))) for each in shares)
        yield Design(f"decisions; {pairs} pairs, which part {toward:.1%} and {against:.1%} of the time", *trials, DRAWS)


def _offset(measure: Reference, apart: Callable[[], Pool], extreme: Callable[[np.ndarray], np.ndarray]) -> Pool:
    """The last group keeps its lead in most clusters. Just enough of them get extreme outputs to cancel it."""
    pool = apart()
    is_last = pool.columns["group"] == pool.columns["group"].max()
    turn = np.where(is_last, np.random.default_rng(2).random(len(pool.sizes))[pool.cluster], np.inf)
    outputs = extreme(pool.columns.get("truth", pool.columns["a"]))

    def with_share(share: float) -> Pool:
        return pool.with_columns(a=np.where(turn < share, outputs, pool.columns["a"]))

    def lead(share: float) -> float:
        first, *_, last = audits.by_group(measure, with_share(share), "a")[:, 0]
        return last - first

    return with_share(optimize.brentq(lead, 0, 1, xtol=1e-5))


def of_measures() -> Iterator[Design]:
    def design(metric: str, kind: kinds.Kind, groups: Groups, lead: float, extreme=None, **more) -> Design:
        trial = partial(audits.of_a_measure, MEASURES[metric])
        if extreme:
            apart = partial(_favouring, kind, groups, lead)
            more["unlike"] = partial(trial, groups, cache(partial(_offset, MEASURES[metric], apart, extreme)))
        return _design(metric, trial, kind, groups, lead, **more)

    def right(truth: np.ndarray) -> np.ndarray:
        return truth

    def wrong(truth: np.ndarray) -> np.ndarray:
        return 1 - truth

    def always(score: float) -> Callable[[np.ndarray], np.ndarray]:
        return lambda rows: np.full(len(rows), score)

    tuned = partial(design, tuned=True)
    yield tuned("auc", kinds.probabilities(0.4), Groups((2, 1, 1), Layout(400)), 1)
    yield tuned("auc", kinds.probabilities(0.3), Groups((10, 1), Layout(330)), 2, wrong)
    yield tuned("auc", kinds.probabilities(0.4, 2), Groups((15, 1), Layout(400)), -1.5, right)
    yield tuned("f1", kinds.decisions(0.3), Groups((1, 1, 1), Layout(450)), 1)
    yield tuned("f1", kinds.decisions(0.3, 2.5), Groups((20, 1), Layout(420)), -2.2, right)
    yield tuned("macro-f1", kinds.classes(4, 1), Groups((40, 30, 1), Layout(426)), 0.7, favoured=2)
    yield tuned("macro-f1", kinds.classes(3, 0.5), Groups((30, 1), Layout(248)), -1.3, right)
    yield tuned("mae", kinds.forecasts(0.3), Groups((3, 2, 1), Layout(480)), 0.35)
    yield tuned("wer", kinds.transcripts(0.12), Groups((1, 1), Layout(40, 8, 0.3)), 0.6)
    yield tuned("wer", kinds.transcripts(0.1), Groups((3, 2, 1), Layout(60, 10, 0.2)), -0.8, always(0))
    yield tuned("unbounded mean", kinds.durations(0.8), Groups((5, 1), Layout(360)), 0.5, always(100))
    yield tuned("mean", kinds.graded(1), Groups((20, 1), Layout(210)), -1, always(1))
    yield tuned("mean", kinds.graded(0.5), Groups((6, 1), Layout(35, 10, 0.3, 0.7)), -1, always(1))
    yield tuned("mean", kinds.graded(0.5), Groups((1, 1), Layout(40, 12, 0.6), span=True), 0.36)

    yield design("auc", kinds.probabilities(0.25, 1.5), Groups((4, 3, 2, 1), Layout(1000)), -0.9)
    yield design("auc", kinds.probabilities(0.5), Groups((12, 1), Layout(260)), 2.2, wrong)
    yield design("average-precision", kinds.probabilities(0.3), Groups((2, 1), Layout(600)), 0.7)
    yield design("f1", kinds.decisions(0.4), Groups((1, 1), Layout(50, 10, 0.2), span=True), 1)
    yield design("f1", kinds.decisions(0.5, 1), Groups((12, 1), Layout(390)), 2, wrong)
    yield design("f1", kinds.decisions(0.15, 2), Groups((8, 1), Layout(540)), -1.6, right)
    yield design("mcc", kinds.decisions(0.4, 2), Groups((10, 1), Layout(330)), -1.5, right)
    yield design("weighted-f1", kinds.weighted(kinds.classes(5, 1), 0.5), Groups((3, 2), Layout(500)), 0.5)
    yield design("brier", kinds.probabilities(0.4, 2), Groups((12, 1), Layout(260)), -1.5, right)
    yield design("log-loss", kinds.probabilities(0.4), Groups((1, 1, 1), Layout(600)), 0.75)
    yield design("rmse", kinds.forecasts(0.2), Groups((2, 1), Layout(300)), -0.28)
    yield design("mae", kinds.forecasts(0.4), Groups((15, 1), Layout(240)), 1.2, lambda truth: truth + 8)
    yield design("wer", kinds.transcripts(0.15), Groups((2, 1, 1), Layout(80, 6, 0.3)), -0.7)
    yield design("cer", kinds.transcripts(0.06), Groups((1, 1), Layout(200)), -0.65)
    yield design("unbounded mean", kinds.ratings(), Groups((1,) * 5, Layout(300)), 0.55, favoured=2)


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
