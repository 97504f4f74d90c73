"""Designs for `rank`. Its ranges must hold for all models at once."""

from collections.abc import Iterator

import numpy as np

import tarazu
from calibration.peers import mcnemar_p
from calibration.samples import Layout, even, rows, uneven
from calibration.study import ALPHA, Design, Shares, coverage, false_rejections, share


def _design(name: str, accuracies: list[float], layout: Layout, draws: int) -> Design:
    truth = np.array(accuracies)
    better = truth[:, None] > truth
    # Tied models could stand in any order, so a range must hold every place that the tie spans.
    best, worst = 1 + better.sum(axis=0), len(truth) - better.sum(axis=1)
    first, second = np.nonzero(np.triu(truth[:, None] == truth, 1))

    def simulate(rng: np.random.Generator, draws: int) -> Shares:
        own, common, alike = (
            layout.uniform(rng, draws * count).reshape(draws, count, -1) for count in (len(truth), 1, 1)
        )
        cluster = {"cluster": layout.cluster} if layout.clustered else {}
        wrong, held, found, peer = [], [], [], []
        for right in (np.where(alike < 0.5, common, own) < truth[:, None]).astype(int):
            columns = {f"m{place}": each for place, each in enumerate(right)}
            ranking = tarazu.rank(columns | cluster, scored=True, cluster="cluster" if cluster else None)
            order = np.array([int(model.name[1:]) for model in ranking.models])
            low, high = np.array([(model.rank_low, model.rank_high) for model in ranking.models]).T
            claims = [
                better[order[winner], order[loser]] for winner, each in enumerate(ranking.beats) for loser in each
            ]
            wrong.append(not all(claims))
            held.append((low <= best[order]).all() and (worst[order] <= high).all())
            found.append(sum(claims))
            peer.append((mcnemar_p(right[first], right[second]) < ALPHA).any())
        shares = {"False rejections": false_rejections(wrong), "Coverage": coverage(held)}
        if better.any():
            shares["Power"] = share(np.array(found) == better.sum())
        if len(first):
            shares["Peer's false rejections"] = share(peer)
        return shares

    return Design(f"{name}; {layout.name}", simulate, draws, layout.required)


def ranges() -> Iterator[Design]:
    yield _design("3 tied", [0.7] * 3, rows(1000), 1000)
    yield _design("12 tied", [0.7] * 12, rows(300), 1000)
    yield _design("5 tied at 97%", [0.97] * 5, rows(100), 1000)
    yield _design("Two tiers of 4", [0.8] * 4 + [0.65] * 4, rows(400), 1000)
    yield _design("4, 10 points apart", [0.9, 0.8, 0.7, 0.6], rows(400), 1000)
    yield _design("5 tied", [0.7] * 5, even(30, 10, 0.3), 500)
    yield _design("Two tiers of 3", [0.85] * 3 + [0.55] * 3, uneven(40, 8, 0.2), 500)
    yield _design("5 tied", [0.7] * 5, even(10, 20, 0.3), 300)
