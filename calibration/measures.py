"""Synthetic designs for each measure: one model's interval, and the difference of two."""

from collections.abc import Iterator
from functools import partial

from calibration import synthetic as kinds
from calibration.paired import synthetic
from calibration.pools import Layout
from calibration.study import TIMID, Design

tuned = partial(synthetic, tuned=True)
UNSEEN_FAILURES = {"beyond_reach": ("verdict",)}
"""The means are equal only through failures that a sample often lacks, which `robust` answers for."""


def accuracy() -> Iterator[Design]:
    yield synthetic("accuracy", "50% right", kinds.right_or_wrong(0.5), Layout(20), **TIMID)
    for share, rows in ((0.8, 100), (0.97, 200), (0.9, 1000)):
        yield synthetic("accuracy", f"{share:.0%} right", kinds.right_or_wrong(share), Layout(rows))
    yield tuned("accuracy", "weights", kinds.weighted(kinds.right_or_wrong(0.8), 1), Layout(300))
    yield synthetic("accuracy", "telling weights", kinds.weighted(kinds.right_or_wrong(0.7), 0.7, 3), Layout(500))
    heavy = kinds.weighted(kinds.right_or_wrong(0.9), 0.5, 8)
    yield synthetic("accuracy", "A's mistakes weigh 8 times as much", heavy, Layout(400))


def clusters() -> Iterator[Design]:
    usual, rare = kinds.right_or_wrong(0.75), kinds.right_or_wrong(0.95, 0.9)
    for layout in (Layout(4, 50, 0.1), Layout(6, 30, 0.2), Layout(12, 20, 0.4), Layout(30, 10, 0.3, 1)):
        yield tuned("accuracy", "75% right", usual, layout, **TIMID)
    yield tuned("accuracy", "75% right", usual, Layout(30, 10))
    yield tuned("accuracy", "95% right", rare, Layout(30, 20, 0.3))
    for layout in (Layout(5, 40, 0.2), Layout(10, 30, 0.1), Layout(20, 15, 0.2, 0.7)):
        yield synthetic("accuracy", "75% right", usual, layout, **TIMID)
    yield synthetic("accuracy", "75% right", usual, Layout(50, 2, 0.5))
    yield synthetic("accuracy", "75% right", usual, Layout(100, 5, 0.3, 1))
    yield synthetic("accuracy", "95% right", rare, Layout(80, 8, 0.4, 0.5))
    yield synthetic("accuracy", "weights", kinds.weighted(usual, 0.7), Layout(60, 8, 0.3))


def scores() -> Iterator[Design]:
    yield tuned("mean", "graded", kinds.graded(0.5), Layout(30), **TIMID)
    yield tuned("mean", "graded, near 1", kinds.graded(2), Layout(200), **TIMID)
    yield tuned("mean", "graded", kinds.graded(0.5), Layout(30, 10, 0.3, 1), **TIMID)
    yield tuned("unbounded mean", "durations", kinds.durations(1), Layout(100), **TIMID)
    yield tuned("pass@3", "8 runs", kinds.attempts(), Layout(50))
    yield synthetic("mean", "graded", kinds.graded(1), Layout(100))
    yield synthetic("mean", "graded, close models", kinds.graded(0.5, 0.95), Layout(500))
    yield synthetic("mean", "graded", kinds.graded(1), Layout(15, 20, 0.2))
    yield synthetic("mean", "graded, weights", kinds.weighted(kinds.graded(0.5), 0.8, 3), Layout(400))
    yield synthetic("unbounded mean", "ratings from 1 to 5", kinds.ratings(), Layout(80))
    yield synthetic("unbounded mean", "durations", kinds.durations(0.6), Layout(60, 5, 0.3))
    yield synthetic("pass@3", "8 runs", kinds.attempts(), Layout(160), draws=1000)
    yield synthetic("pass^3", "8 runs", kinds.attempts(), Layout(100), draws=1000)


def failures() -> Iterator[Design]:
    def design(share: float, noise: float, layout: Layout, **marks) -> Design:
        what = f"B scores 0 on {share:.0%} of {'clusters' if layout.size > 1 else 'items'}, noise {noise:g}"
        return synthetic(
            "mean", what, kinds.failing(share, noise, layout.size > 1), layout, lopsided=True, **UNSEEN_FAILURES | marks
        )

    yield design(0.02, 0, Layout(60), tuned=True)
    yield design(0.05, 0.1, Layout(100), tuned=True)
    yield design(0.1, 0.1, Layout(30, 10), tuned=True)
    yield design(0.01, 0.03, Layout(300))
    yield design(0.1, 0.05, Layout(40))
    yield design(0.03, 0.15, Layout(200))
    yield design(0.1, 0.1, Layout(100, 5))
    yield design(0.03, 0.1, Layout(30, 20), beyond_reach=("level", "verdict"))
    marks = {"lopsided": True, "draws": 500, "beyond_reach": ("power",)}
    yield synthetic("auc", "B ranks 3% of items last", kinds.crashing(0.03), Layout(150), **marks)
    yield synthetic("wer", "B loses 3% of utterances", kinds.dropping(0.03), Layout(60), **marks)


def labels() -> Iterator[Design]:
    yield tuned("f1", "10% positive", kinds.decisions(0.1), Layout(200))
    yield tuned("precision", "10% positive", kinds.decisions(0.1), Layout(300))
    yield tuned("mcc", "30% positive", kinds.decisions(0.3), Layout(60))
    yield tuned("f1", "20% positive", kinds.decisions(0.2), Layout(30, 10, 0.3, 1), **TIMID)
    yield tuned("macro-f1", "5 classes", kinds.classes(5, 1.5), Layout(150))
    yield tuned("macro-f1", "30 classes", kinds.classes(30, 1.3), Layout(600), draws=1000)
    yield tuned("balanced-accuracy", "10 classes", kinds.classes(10, 1.5), Layout(300))
    yield synthetic("f1", "30% positive", kinds.decisions(0.3), Layout(300))
    yield synthetic("precision", "25% positive", kinds.decisions(0.25), Layout(60, 8, 0.2))
    yield synthetic("recall", "20% positive", kinds.decisions(0.2), Layout(50, 10, 0.3))
    yield synthetic("mcc", "8% positive", kinds.decisions(0.08), Layout(600))
    yield synthetic("kappa", "4 classes", kinds.classes(4, 1), Layout(120))
    yield synthetic("macro-f1", "12 classes", kinds.classes(12, 1), Layout(80, 8, 0.2), draws=1000)
    yield synthetic("macro-f1", "3 classes, weights", kinds.weighted(kinds.classes(3, 1), 0.7), Layout(400))
    yield synthetic("weighted-f1", "8 classes", kinds.classes(8, 1.2), Layout(250))
    yield synthetic("micro-f1", "8 classes", kinds.classes(8, 1.2), Layout(200))
    yield synthetic("balanced-accuracy", "15% positive", kinds.decisions(0.15), Layout(400))


def rankings() -> Iterator[Design]:
    yield tuned("auc", "12% positive", kinds.probabilities(0.12), Layout(100), draws=1000, **TIMID)
    yield tuned("auc", "near 1", kinds.probabilities(0.4, 2.6), Layout(200), draws=1000)
    yield tuned("average-precision", "15% positive", kinds.probabilities(0.15), Layout(150), draws=1000)
    yield synthetic("auc", "30% positive", kinds.probabilities(0.3), Layout(250), draws=1000)
    yield synthetic("auc", "40% positive", kinds.probabilities(0.4), Layout(40, 6, 0.3), draws=1000)
    yield synthetic("average-precision", "25% positive", kinds.probabilities(0.25), Layout(300), draws=1000)


def losses() -> Iterator[Design]:
    yield tuned("brier", "20% positive", kinds.probabilities(0.2), Layout(150))
    yield tuned("log-loss", "20% positive", kinds.probabilities(0.2, 2), Layout(150), **TIMID)
    yield tuned("rmse", "heavy tails", kinds.forecasts(0.5), Layout(100), **TIMID)
    yield tuned("wer", "5% wrong", kinds.transcripts(0.05), Layout(60), **TIMID)
    yield synthetic("brier", "40% positive", kinds.probabilities(0.4), Layout(50, 8, 0.2))
    yield synthetic("log-loss", "35% positive", kinds.probabilities(0.35), Layout(400))
    yield synthetic("mae", "heavy tails", kinds.forecasts(0.5), Layout(200))
    yield synthetic("rmse", "normal errors", kinds.forecasts(0), Layout(150))
    yield synthetic("wer", "12% wrong", kinds.transcripts(0.12), Layout(40, 10, 0.3))
    yield synthetic("cer", "8% wrong", kinds.transcripts(0.08), Layout(300))
