"""Synthetic outputs of two models. Each kind takes some luck, and B's `lead` on the scale of that luck."""

from collections.abc import Callable

import numpy as np
from scipy import special

from calibration.pools import Luck, Pool

Kind = Callable[[Luck, float], Pool]
MOST_WORDS = 40
RUNS = 8


def _scores(score: Callable[[np.ndarray], np.ndarray], alike: float) -> Kind:
    def kind(luck: Luck, lead: float) -> Pool:
        a, b = luck.of_models(alike)
        return luck.pool(a=score(a), b=score(b + lead))

    return kind


def right_or_wrong(accuracy: float, alike: float = 0.7) -> Kind:
    return _scores(lambda luck: (luck > -special.ndtri(accuracy)).astype(int), alike)


def graded(centre: float, alike: float = 0.7) -> Kind:
    """Scores from 0 to 1, which crowd toward 1 as `centre` grows."""
    return _scores(lambda luck: special.ndtr(luck + centre), alike)


def ratings(alike: float = 0.7) -> Kind:
    return _scores(lambda luck: np.round(luck + 3.8).clip(1, 5), alike)


def durations(spread: float, alike: float = 0.7) -> Kind:
    """Log-normal, with no upper bound."""
    return _scores(lambda luck: 10 * np.exp(-spread * luck), alike)


def failing(share: float, noise: float, whole_clusters: bool = False) -> Kind:
    """B is a little better on most items, and scores 0 on a few. Without a lead, the means are equal."""

    def kind(luck: Luck, lead: float) -> Pool:
        a, b = (0.75 + noise * np.tanh(each) for each in luck.of_models(0.5))
        fate = luck.of_clusters() if whole_clusters else luck.of_rows()
        b = np.where(fate < np.quantile(fate, share), 0, b)
        return luck.pool(a=a - 0.1 * lead, b=b * a.mean() / b.mean())

    return kind


def _detectors(output: Callable[[np.ndarray], np.ndarray], prevalence: float, skill: float, alike: float) -> Kind:
    """`output` turns a model's calibrated log-odds into what it gives."""

    def kind(luck: Luck, lead: float) -> Pool:
        truth = (luck.of_rows() < special.ndtri(prevalence)).astype(int)
        a, b = (
            output(apart * (apart * (truth - 0.5) + noise) + special.logit(prevalence))
            for apart, noise in zip((skill, skill + lead), luck.of_models(alike), strict=True)
        )
        return luck.pool(truth=truth, a=a, b=b)

    return kind


def probabilities(prevalence: float, skill: float = 1.2, alike: float = 0.7) -> Kind:
    return _detectors(special.expit, prevalence, skill, alike)


def crashing(share: float) -> Kind:
    """Two good and close models, but B gives a share of the items the lowest score."""

    def kind(luck: Luck, lead: float) -> Pool:
        pool = probabilities(0.4, 3, 0.95)(luck, 0)
        return pool.with_columns(b=np.where(luck.rng.random(luck.rows) < share * lead, 1e-9, pool.columns["b"]))

    return kind


def decisions(prevalence: float, skill: float = 1.5, alike: float = 0.7) -> Kind:
    return _detectors(lambda odds: (odds > special.logit(prevalence) / 2).astype(int), prevalence, skill, alike)


def classes(count: int, decay: float, alike: float = 0.7) -> Kind:
    """Class k has a share in proportion to k^−decay, and the rarer classes are harder."""

    def kind(luck: Luck, lead: float) -> Pool:
        shares = np.arange(1.0, count + 1) ** -decay
        shares /= shares.sum()
        truth = np.searchsorted(np.cumsum(shares)[:-1], special.ndtr(luck.of_rows()))
        guess = luck.rng.choice(count, luck.rows, p=shares)
        mistake = np.where(guess == truth, (truth + 1) % count, guess)
        a, b = (each + 0.9 - 0.7 * truth / count for each in luck.of_models(alike))
        return luck.pool(truth=truth, a=np.where(a > 0, truth, mistake), b=np.where(b + lead > 0, truth, mistake))

    return kind


def forecasts(tails: float, alike: float = 0.7) -> Kind:
    """Errors are normal, times a log-normal scale of each item whose spread is `tails`."""

    def kind(luck: Luck, lead: float) -> Pool:
        truth, scale = 50 + 10 * luck.of_rows(), np.exp(tails * luck.of_rows())
        a, b = luck.of_models(alike)
        return luck.pool(truth=truth, a=truth + scale * a, b=truth + scale * b * np.exp(-lead))

    return kind


def transcripts(error_rate: float, alike: float = 0.7) -> Kind:
    """The reference's length, and each model's number of edits."""

    def kind(luck: Luck, lead: float) -> Pool:
        length = np.ceil(7 * np.exp(0.6 * luck.of_rows())).clip(1, MOST_WORDS).astype(int)
        a, b = luck.of_models(alike)
        chances = luck.rng.random((luck.rows, MOST_WORDS)) + (np.arange(MOST_WORDS) >= length[:, None])
        a, b = (
            (chances < special.expit(special.logit(error_rate) - each)[:, None]).sum(axis=1) for each in (a, b + lead)
        )
        return luck.pool(truth=length, a=a, b=b)

    return kind


def dropping(share: float) -> Kind:
    """Two close models with few errors, but B loses a share of the utterances altogether."""

    def kind(luck: Luck, lead: float) -> Pool:
        pool = transcripts(0.01, 0.95)(luck, 0)
        is_lost = luck.rng.random(luck.rows) < share * lead
        return pool.with_columns(b=np.where(is_lost, pool.columns["truth"], pool.columns["b"]))

    return kind


def attempts(alike: float = 0.7) -> Kind:
    """How many of each item's runs pass."""

    def kind(luck: Luck, lead: float) -> Pool:
        a, b = luck.of_models(alike)
        chances = luck.rng.random((2, luck.rows, RUNS))
        a, b = (chances < special.ndtr(1.5 * np.array([a, b + lead]))[..., None]).sum(axis=2)
        return luck.pool(a=a, b=b)

    return kind


def weighted(kind: Kind, spread: float, telling: float = 1) -> Kind:
    """Log-normal weights, and `telling` times as much on the rows on which A scores low."""

    def with_weights(luck: Luck, lead: float) -> Pool:
        pool = kind(luck, lead)
        is_low = pool.columns["a"] < pool.columns["a"].mean()
        return pool.with_columns(weight=luck.rng.lognormal(0, spread, luck.rows) * np.where(is_low, telling, 1))

    return with_weights
