"""Designs for outputs that are more than a label: ratings, spans, translations and class probabilities."""

from collections.abc import Iterator
from functools import partial
from string import ascii_letters

import numpy as np
from scipy import special

from calibration.paired import synthetic
from calibration.pools import Layout, Luck, Pool
from calibration.reference import MEASURES, Reference, Resampled, Table, _mean, _of_sums
from calibration.study import Design
from calibration.synthetic import Kind

SLOTS, MOST_WORDS, CLASSES = 4, 24, 4
ABSENT, RIGHT, WRONG = range(3)
"""What a model puts at a slot, or at a word's place."""


def ratings(centre: float, noise: float) -> Kind:
    """From 1 to 5."""

    def kind(luck: Luck, lead: float) -> Pool:
        merit, (a, b) = centre + luck.of_rows(), luck.of_models(0.5)
        truth, a, b = (np.round(merit + noise * each).clip(1, 5) for each in (0, a, b * np.exp(-lead)))
        return luck.pool(truth=truth, a=a, b=b)

    return kind


def _errs(luck: Luck, lead: float, rate: float, places: int) -> list[np.ndarray]:
    """[row, place] for each model. The models' mistakes are alike, and a row's come together."""
    a, b = luck.of_models(0.7)
    shared = luck.rng.random((luck.rows, places))
    return [
        np.where(luck.rng.random(shared.shape) < 0.7, shared, luck.rng.random(shared.shape))
        < special.expit(special.logit(rate) - each)[:, None]
        for each in (a, b + lead)
    ]


def spans(density: float, error_rate: float) -> Kind:
    def kind(luck: Luck, lead: float) -> Pool:
        truth = (luck.rng.random((luck.rows, SLOTS)) < density).astype(int)
        mistake = np.where(luck.rng.random(truth.shape) < np.where(truth, 0.5, density / 2), WRONG, ABSENT)
        a, b = (np.where(errs, mistake, truth) for errs in _errs(luck, lead, error_rate, SLOTS))
        return luck.pool(truth=truth, a=a, b=b)

    return kind


def translations(error_rate: float, length_ratio: float) -> Kind:
    """At a `length_ratio` of 1, BLEU's brevity penalty sets in on half of the samples."""

    def kind(luck: Luck, lead: float) -> Pool:
        length, places = np.ceil(9 * np.exp(0.35 * luck.of_rows())).clip(1, MOST_WORDS)[:, None], np.arange(MOST_WORDS)
        a, b = (
            np.where(errs | (places >= length), WRONG, RIGHT)
            * (places < np.round(length * (length_ratio + 0.1 * wordiness[:, None])))
            for errs, wordiness in zip(_errs(luck, lead, error_rate, MOST_WORDS), luck.of_models(0.5), strict=True)
        )
        return luck.pool(truth=(places < length).astype(np.int8), a=a.astype(np.int8), b=b.astype(np.int8))

    return kind


def class_probabilities(decay: float, skill: float) -> Kind:
    """Class k has a share in proportion to k^−decay. Both models are calibrated."""

    def kind(luck: Luck, lead: float) -> Pool:
        shares = special.softmax(-decay * np.log(np.arange(1, CLASSES + 1)))
        truth = np.searchsorted(np.cumsum(shares)[:-1], special.ndtr(luck.of_rows()))
        noises = np.stack([luck.of_models(0.7) for _ in shares], axis=-1)
        a, b = (
            special.softmax(apart * (apart * np.eye(CLASSES)[truth] + noise) + np.log(shares), axis=1)
            for apart, noise in zip((skill, skill + lead), noises, strict=True)
        )
        return luck.pool(truth=truth, a=a, b=b)

    return kind


def _as_texts(words: np.ndarray):
    """`words` are [what stands there, place]."""

    def shown(table: Table) -> Table:
        places = np.arange(words.shape[1])
        return table | {name: list(map(" ".join, words[table[name], places].tolist())) for name in ("truth", "a", "b")}

    return shown


def _kappa(sums: np.ndarray) -> np.ndarray:
    table = sums.reshape(5, 5, -1) / sums.sum(axis=0)
    costs = np.subtract.outer(range(5), range(5))[..., None] ** 2
    by_chance = table.sum(axis=1, keepdims=True) * table.sum(axis=0, keepdims=True)
    return 1 - (costs * table).sum(axis=(0, 1)) / (costs * by_chance).sum(axis=(0, 1))


def _n_grams(truth: np.ndarray, output: np.ndarray, orders: int) -> list[np.ndarray]:
    """For each order: the output's, the reference's, and those that match. No word of a reference repeats."""
    return [
        np.lib.stride_tricks.sliding_window_view(words, order, axis=1).all(axis=2).sum(axis=1)
        for order in range(1, orders + 1)
        for words in (output != ABSENT, truth == RIGHT, output == RIGHT)
    ]


def _bleu(sums: np.ndarray) -> np.ndarray:
    return 100 * np.exp(np.minimum(1 - sums[1] / sums[0], 0) + np.log(sums[2::3] / sums[::3]).mean(axis=0))


def _chrf_counts(truth: np.ndarray, output: np.ndarray) -> np.ndarray:
    counts = np.array(_n_grams(truth, output, 6))
    counts[::3] *= counts[1::3] > 0
    return counts


def _chrf(sums: np.ndarray) -> np.ndarray:
    precision, recall = ((sums[2::3] / each).mean(axis=0) for each in (sums[::3], sums[1::3]))
    return 500 * precision * recall / (4 * precision + recall)


def _each_against_the_rest(pool: Pool, model: str) -> Resampled:
    truth, chances = pool.columns["truth"], pool.columns[model]
    pools = (pool.with_columns(truth=1 * (truth == code), score=chances[:, code]) for code in np.unique(truth))
    areas = [MEASURES["auc"].resampled(each, "score") for each in pools]
    return lambda times: np.nanmean([area(times) for area in areas], axis=0)


_TAGS = np.array([[tag] * SLOTS for tag in ("O", "B-x", "B-y")])
_WORDS = np.array([[""] * MOST_WORDS, list(ascii_letters[:MOST_WORDS]), ["Z"] * MOST_WORDS])
_REFERENCES = {
    "quadratic-kappa": _of_sums(
        lambda y, x: 5 * y + x - 6 == np.arange(25)[:, None],
        _kappa,
        options={"metric": "quadratic-kappa"},
        sees_range=True,
    ),
    "span-f1": _of_sums(
        lambda y, x: (2 * (x == RIGHT).sum(axis=1), y.sum(axis=1) + (x != ABSENT).sum(axis=1)),
        lambda sums: sums[0] / sums[1],
        options={"metric": "span-f1"},
        shown=_as_texts(_TAGS),
    ),
    "bleu": _of_sums(lambda y, x: _n_grams(y, x, 4), _bleu, options={"metric": "bleu"}, shown=_as_texts(_WORDS)),
    "chrf": _of_sums(_chrf_counts, _chrf, options={"metric": "chrf"}, shown=_as_texts(_WORDS)),
    "auc of classes": Reference(_each_against_the_rest, {"metric": "auc"}),
    "brier of classes": _mean(lambda y, x: ((x - np.eye(CLASSES)[y]) ** 2).sum(axis=1), options={"metric": "brier"}),
    "log-loss of classes": _mean(
        lambda y, x: -np.log(x[np.arange(len(y)), y]), options={"metric": "log-loss"}, sees_range=True
    ),
}


def designs() -> Iterator[Design]:
    design = partial(synthetic, among=_REFERENCES)
    yield design("quadratic-kappa", "centred ratings", ratings(3, 0.8), Layout(100))
    yield design("quadratic-kappa", "mostly 4 and 5", ratings(4.3, 0.5), Layout(200))
    yield design("quadratic-kappa", "centred ratings", ratings(3, 0.8), Layout(50, 6, 0.3))
    yield design("span-f1", "15% wrong", spans(0.4, 0.15), Layout(150), draws=1000)
    yield design("span-f1", "few spans", spans(0.1, 0.2), Layout(400), draws=1000)
    yield design("span-f1", "8% wrong", spans(0.4, 0.08), Layout(50, 6, 0.3), draws=1000)
    yield design("bleu", "as long as the reference", translations(0.3, 1), Layout(100), draws=600)
    yield design("bleu", "short outputs", translations(0.4, 0.9), Layout(40, 4, 0.3), draws=600)
    yield design("chrf", "30% wrong", translations(0.3, 1), Layout(100), draws=600)
    yield design("auc of classes", "uneven", class_probabilities(1, 1.2), Layout(250), draws=600)
    yield design("auc of classes", "even", class_probabilities(0, 1.2), Layout(50, 5, 0.2), draws=600)
    yield design("brier of classes", "uneven", class_probabilities(1, 1.5), Layout(200), draws=1000)
    yield design("log-loss of classes", "uneven", class_probabilities(1, 1.2), Layout(300))
