"""The measures again, written apart from tarazu's, for the true values and for the rivals' resampling."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
from scipy import special

from calibration.pools import Pool
from calibration.synthetic import RUNS

Table = dict[str, np.ndarray]
Resampled = Callable[[np.ndarray], np.ndarray]
"""From [resample, cluster], how many times each cluster is taken, to the measure in each resample."""


@dataclass(frozen=True)
class Reference:
    resampled: Callable[[Pool, str], Resampled]  # of a model's column
    options: dict = field(default_factory=dict)  # that ask tarazu for this measure
    shown: Callable[[Table], Table] = dict  # the pool's columns as a user would have them
    score: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None  # each item's, if the measure is their mean
    sees_range: bool = False  # tarazu takes a range from all the rows of a call, so each draw needs a call of its own

    def value(self, pool: Pool, model: str) -> float:
        return float(self.resampled(pool, model)(np.ones((1, len(pool.sizes))))[0])

    def difference(self, pool: Pool) -> float:
        return self.value(pool, "b") - self.value(pool, "a")


def _of_sums(terms: Callable, value: Callable, **more) -> Reference:
    def resampled(pool: Pool, model: str) -> Resampled:
        by_row = np.array(terms(pool.columns.get("truth"), pool.columns[model]), float) * pool.weight
        by_cluster = np.add.reduceat(by_row, pool.starts, axis=1) if pool.is_clustered else by_row
        return lambda times: value(by_cluster @ times.T)

    return Reference(resampled, **more)


def _ratio(top: Callable, bottom: Callable, **more) -> Reference:
    return _of_sums(lambda y, x: (top(y, x), bottom(y, x)), lambda sums: sums[0] / sums[1], **more)


def _mean(score: Callable, **more) -> Reference:
    return _ratio(score, lambda y, x: np.ones(len(x)), score=score, **more)


def _of_classes(name: str, value: Callable) -> Reference:
    """`value` takes each class's right answers, items and answers."""

    def terms(truth: np.ndarray, output: np.ndarray) -> np.ndarray:
        labels = np.arange(max(truth.max(), output.max()) + 1)[:, None]
        return np.concatenate([(truth == labels) & (output == labels), truth == labels, output == labels])

    return _of_sums(terms, lambda sums: value(*np.split(sums, 3)), options={"metric": name})


def _average(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (np.nan_to_num(values) * weights).sum(axis=0) / weights.sum(axis=0)


def _kappa(right: np.ndarray, items: np.ndarray, answers: np.ndarray) -> np.ndarray:
    n, chance = items.sum(axis=0), (items * answers).sum(axis=0)
    return (n * right.sum(axis=0) - chance) / (n * n - chance)


def _mcc(right: np.ndarray, items: np.ndarray, answers: np.ndarray) -> np.ndarray:
    n, chance = items.sum(axis=0), (items * answers).sum(axis=0)
    spreads = (n * n - (items**2).sum(axis=0)) * (n * n - (answers**2).sum(axis=0))
    return (n * right.sum(axis=0) - chance) / np.sqrt(spreads)


def _of_ranks(name: str, value: Callable) -> Reference:
    """`value` takes the positives and the negatives at each distinct score, from the highest down."""

    def resampled(pool: Pool, model: str) -> Resampled:
        order = np.argsort(-pool.columns[model])
        is_new = np.diff(pool.columns[model][order], prepend=np.inf) != 0
        truth, weight = pool.columns["truth"][order, None], pool.weight[order, None]

        def at_each_score(values: np.ndarray) -> np.ndarray:
            return values if is_new.all() else np.add.reduceat(values, np.flatnonzero(is_new))

        def of(times: np.ndarray) -> np.ndarray:
            taken = times.T[pool.cluster[order]]
            return value(at_each_score(taken * (weight * truth)), at_each_score(taken * (weight * (1 - truth))))

        return of

    return Reference(resampled, {"metric": name})


def _auc(positives: np.ndarray, negatives: np.ndarray) -> np.ndarray:
    ahead = positives.cumsum(axis=0)
    return (negatives * (ahead - positives / 2)).sum(axis=0) / (ahead[-1] * negatives.sum(axis=0))


def _average_precision(positives: np.ndarray, negatives: np.ndarray) -> np.ndarray:
    found = positives.cumsum(axis=0)
    return (positives * found / np.maximum(found + negatives.cumsum(axis=0), 1e-300)).sum(axis=0) / found[-1]


def _as_texts(space: str, table: Table) -> Table:
    """A length and a number of edits become texts that are so far apart."""
    written = np.frompyfunc(cache(lambda length, edits: space.join(["x"] * edits + ["w"] * (length - edits))), 2, 1)
    outputs = {model: written(table["truth"], table[model]) for model in "ab" if model in table}
    return table | outputs | {"truth": written(table["truth"], 0)}


def _as_runs(table: Table) -> Table:
    """A number of passes becomes a row for each run."""
    items = len(table["a"])
    rows = {name: np.repeat(values, RUNS) for name, values in (table | {"item": np.arange(items)}).items()}
    return rows | {model: (np.tile(np.arange(RUNS), items) < rows[model]).astype(int) for model in "ab"}


def _error_rate(name: str, space: str) -> Reference:
    shown = partial(_as_texts, space)
    return _ratio(lambda y, x: x, lambda y, x: y, options={"metric": name}, shown=shown, sees_range=True)


def _of_tries(name: str, chance: Callable) -> Reference:
    return _mean(lambda y, x: chance(x), options={"metric": name, "scored": True, "id": "item"}, shown=_as_runs)


def _all_of_three(some: np.ndarray) -> np.ndarray:
    return special.comb(some, 3) / special.comb(RUNS, 3)


MEASURES = {
    "accuracy": _mean(lambda y, x: x, options={"scored": True}),
    "mean": _mean(lambda y, x: x, options={"scored": True, "range": (0, 1)}),
    "unbounded mean": _mean(lambda y, x: x, options={"scored": True}, sees_range=True),
    "precision": _ratio(lambda y, x: y * x, lambda y, x: x, options={"metric": "precision"}),
    "recall": _ratio(lambda y, x: y * x, lambda y, x: y, options={"metric": "recall"}),
    "f1": _ratio(lambda y, x: 2 * y * x, lambda y, x: y + x, options={"metric": "f1"}),
    "balanced-accuracy": _of_classes("balanced-accuracy", lambda tp, items, _: _average(tp / items, items > 0)),
    "macro-f1": _of_classes("macro-f1", lambda tp, items, answers: _average(2 * tp / (items + answers), items > 0)),
    "weighted-f1": _of_classes("weighted-f1", lambda tp, items, answers: _average(2 * tp / (items + answers), items)),
    "micro-f1": _of_classes("micro-f1", lambda tp, items, _: tp.sum(axis=0) / items.sum(axis=0)),
    "mcc": _of_classes("mcc", _mcc),
    "kappa": _of_classes("kappa", _kappa),
    "auc": _of_ranks("auc", _auc),
    "average-precision": _of_ranks("average-precision", _average_precision),
    "brier": _mean(lambda y, x: (x - y) ** 2, options={"metric": "brier"}),
    "log-loss": _mean(lambda y, x: -np.log(np.where(y, x, 1 - x)), options={"metric": "log-loss"}, sees_range=True),
    "mae": _mean(lambda y, x: np.abs(x - y), options={"metric": "mae"}, sees_range=True),
    "rmse": _of_sums(
        lambda y, x: ((x - y) ** 2, np.ones(len(x))),
        lambda sums: np.sqrt(sums[0] / sums[1]),
        options={"metric": "rmse"},
        sees_range=True,
    ),
    "wer": _error_rate("wer", " "),
    "cer": _error_rate("cer", ""),
    "pass@3": _of_tries("pass@3", lambda passes: 1 - _all_of_three(RUNS - passes)),
    "pass^3": _of_tries("pass^3", _all_of_three),
}

RATES = {
    "selection_rate": _mean(lambda y, x: x),
    "tpr": MEASURES["recall"],
    "fpr": _ratio(lambda y, x: (1 - y) * x, lambda y, x: 1 - y),
    "ppv": MEASURES["precision"],
    "accuracy": _mean(lambda y, x: x == y),
}
