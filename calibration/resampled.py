"""Designs for the measures that are resampled: a smooth and a rough function of the user's, and quantiles."""

from collections.abc import Callable, Iterator

import numpy as np

from calibration import synthetic as kinds
from calibration.paired import clear_lead, trial
from calibration.pools import Layout, Luck, Pool
from calibration.reference import Reference, Resampled
from calibration.study import Design

DRAWS = 1000


def r_squared(truth, pred, sample_weight=None):
    weight = np.ones(len(truth)) if sample_weight is None else sample_weight
    spread = truth - weight @ truth / weight.sum()
    return 1 - weight @ (truth - pred) ** 2 / (weight @ spread**2)


def median_error(truth, pred):
    errors = np.sort(np.abs(truth - pred))
    return (errors[(len(errors) - 1) // 2] + errors[len(errors) // 2]) / 2


def _r_squared(pool: Pool, model: str) -> Resampled:
    truth = pool.columns["truth"]
    terms = pool.weight * np.array([np.ones(len(truth)), truth, truth**2, (truth - pool.columns[model]) ** 2])
    by_cluster = np.add.reduceat(terms, pool.starts, axis=1)

    def value(times: np.ndarray) -> np.ndarray:
        size, total, squares, errors = by_cluster @ times.T
        return 1 - errors / (squares - total**2 / size)

    return value


def _quantile(share: float, score: Callable = lambda truth, output: output) -> Callable[[Pool, str], Resampled]:
    def resampled(pool: Pool, model: str) -> Resampled:
        scores = score(pool.columns.get("truth"), pool.columns[model])
        order = np.argsort(scores)

        def value(times: np.ndarray) -> np.ndarray:
            so_far = np.cumsum(times[:, pool.cluster[order]] * pool.weight[order], axis=1)
            return scores[order][np.argmax(so_far >= share * so_far[:, -1:], axis=1)]

        return value

    return resampled


MEASURES = {
    "R² as a function": Reference(_r_squared, {"metric": r_squared}),
    "median error as a function": Reference(_quantile(0.5, lambda y, x: np.abs(y - x)), {"metric": median_error}),
    "median": Reference(_quantile(0.5), {"metric": "median", "scored": True}),
    "p95": Reference(_quantile(0.95), {"metric": "p95", "scored": True}),
}


def _wider_scores(pool: Pool, measure: Reference) -> Pool:
    """B's quantile stays where it is, and its other scores move away from it."""
    return pool.with_columns(b=pool.columns["b"] ** 2 / measure.value(pool, "b"))


def _wider_errors(pool: Pool, measure: Reference) -> Pool:
    truth = pool.columns["truth"]
    return pool.with_columns(b=truth + (pool.columns["b"] - truth) ** 2 / measure.value(pool, "b"))


_UNLIKE = {"median": _wider_scores, "p95": _wider_scores, "median error as a function": _wider_errors}


def _design(metric: str, what: str, kind: kinds.Kind, layout: Layout) -> Design:
    measure, count = MEASURES[metric], layout.count

    def apart() -> Pool:
        return clear_lead(lambda lead: kind(Luck(layout), lead), measure.difference, count)

    trials = trial(measure, lambda: apart().evened(), count), trial(measure, apart, count)
    unlike = _UNLIKE.get(metric)
    if_unlike = unlike and trial(measure, lambda: unlike(kind(Luck(layout), 0).evened(), measure), count)
    return Design(f"{metric}, {what}; {layout}", *trials, DRAWS, unlike=if_unlike)


def designs() -> Iterator[Design]:
    normal, heavy, durations = kinds.forecasts(0), kinds.forecasts(0.5), kinds.durations(0.6)
    yield _design("R² as a function", "normal errors", normal, Layout(100))
    yield _design("R² as a function", "heavy tails", heavy, Layout(40, 6, 0.3))
    yield _design("R² as a function", "weights", kinds.weighted(normal, 0.5), Layout(200))
    yield _design("median error as a function", "heavy tails", heavy, Layout(150))
    yield _design("median error as a function", "normal errors", normal, Layout(40, 6, 0.3))
    yield _design("median", "durations", durations, Layout(60))
    yield _design("median", "durations", durations, Layout(40, 6, 0.3, 0.5))
    yield _design("median", "durations, weights", kinds.weighted(durations, 0.7, True), Layout(200))
    yield _design("p95", "durations", durations, Layout(100))
    yield _design("p95", "durations", durations, Layout(400))
    yield _design("p95", "durations", durations, Layout(60, 6, 0.3))
