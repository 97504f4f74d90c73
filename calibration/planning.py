"""Does a study of the size that `power` asks for have the power that it promises? All data is synthetic."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

import tarazu
from calibration import synthetic as kinds
from calibration.paired import compare_alone, results_of
from calibration.pools import Layout, Luck, Pool
from calibration.reference import MEASURES, Reference
from calibration.study import Answer, Design, Trial


def _achieved(measure: Reference, pool: Callable[[], Pool], count: Callable[[], int], rng, draws: int) -> Trial:
    results = results_of(measure, [pool().draw(rng, count()) for _ in range(draws)])
    return Trial(1, [Answer(each.verdict == "b_better") for each in results])


def _urns(difference: float, disagreement: float, size: int, correlation: float) -> Pool:
    """Each cluster has chances of its own, from a Dirichlet distribution, that only A, only B or both are right."""
    rng, chances = np.random.default_rng(0), np.array([disagreement - difference, disagreement + difference, 0]) / 2
    chances[2] = 1 - disagreement
    own = rng.dirichlet(chances * (1 / correlation - 1), 400_000 // size)
    kind = (rng.random((len(own), size, 1)) > own.cumsum(axis=1)[:, None, :2]).sum(axis=2).ravel()
    return Pool({"a": (kind != 1).astype(int), "b": (kind != 0).astype(int)}, np.full(len(own), size))


def _stated(difference: float, disagreement: float, size: int, correlation: float, tuned: bool) -> Design:
    study = {"difference": difference, "disagreement": disagreement}
    if size > 1:
        study |= {"cluster_size": size, "design_effect": 1 + (size - 1) * correlation}
    count = -(-tarazu.power(**study).n // size)
    pool = cache(partial(_urns, difference, disagreement, size, correlation))
    name = f"disagree {disagreement:g}, differ {difference:g}; {Layout(count, size, correlation)}"
    trial = partial(_achieved, MEASURES["accuracy"], pool, lambda: count)
    return Design(name, None, trial, 2000, tuned, promise=lambda: tarazu.power(**study, n=count * size).power)


def _piloted(metric: str, kind: kinds.Kind, lead: float, layout: Layout, **marks) -> Design:
    """The pilot is large, so that what is measured is the plan and not the pilot's luck."""
    measure, pool = MEASURES[metric], cache(lambda: kind(Luck(layout), lead))

    @cache
    def plan() -> tuple[int, float]:
        pilot = compare_alone(
            measure.shown(pool().draw(np.random.default_rng(0), layout.count).table()), **measure.options
        )
        study, size = {"pilot": pilot, "difference": abs(measure.difference(pool()))}, pool().sizes.mean()
        count = int(np.ceil(tarazu.power(**study).n / size))
        return count, tarazu.power(**study, n=round(count * size)).power

    trial = partial(_achieved, measure, pool, lambda: plan()[0])
    draws = 600 if measure.sees_range else 1500
    return Design(f"{metric}, from a pilot of {layout}", None, trial, draws, promise=lambda: plan()[1], **marks)


def promises() -> Iterator[Design]:
    yield _stated(0.1, 0.2, 1, 0.5, False)
    yield _stated(0.2, 0.3, 20, 0.05, True)
    yield _stated(0.15, 0.3, 20, 0.1, True)
    yield _stated(0.08, 0.25, 5, 0.3, True)
    yield _stated(0.12, 0.2, 50, 0.02, False)
    yield _stated(0.1, 0.25, 10, 0.1, False)
    yield _stated(0.25, 0.5, 30, 0.15, False)
    yield _piloted("mean", kinds.graded(0.5), 0.3, Layout(4000), tuned=True)
    yield _piloted("macro-f1", kinds.classes(5, 1), 0.25, Layout(8000), tuned=True)
    yield _piloted("accuracy", kinds.right_or_wrong(0.75), 0.35, Layout(1000, 15, 0.2, 0.5), tuned=True)
    yield _piloted("auc", kinds.probabilities(0.3), 0.4, Layout(10_000))
    yield _piloted("mean", kinds.graded(0.5), 0.4, Layout(2000, 10, 0.2))
    yield _piloted("wer", kinds.transcripts(0.12), 0.25, Layout(8000), beyond_reach=("promise",))
