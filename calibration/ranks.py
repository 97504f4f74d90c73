"""Synthetic designs for `rank`. Its ranges must hold for all models at once."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import tarazu
from calibration.pools import Layout, Luck
from calibration.study import Answer, Design, Trial


def _trial(models: int, step: float, layout: Layout, rng: np.random.Generator, draws: int) -> Trial:
    """The better half of the models is ahead by `step`. Power is the chance that one given such pair is told apart."""
    luck, accuracy = Luck(layout), 0.7 + step * (np.arange(models) >= models / 2)
    shared = luck.of_rows()
    skill = [shared + luck.of_rows() for _ in accuracy]
    pool = luck.pool(
        **{f"m{at}": (each < np.quantile(each, accuracy[at])).astype(int) for at, each in enumerate(skill)}
    )
    better = accuracy[:, None] > accuracy
    # Tied models could stand in any order, so a range must hold every place that the tie spans.
    best, worst = 1 + better.sum(axis=0), models - better.sum(axis=1)
    answers, held = [], []
    for _ in range(draws):
        table = pool.draw(rng, layout.count).table()
        ranking = tarazu.rank(table, scored=True, cluster="cluster" if "cluster" in table else None)
        order = [int(model.name[1:]) for model in ranking.models]
        low, high = np.array([(model.rank_low, model.rank_high) for model in ranking.models]).T
        claims = {(order[winner], order[loser]) for winner, each in enumerate(ranking.beats) for loser in each}
        answers.append(Answer((models - 1, 0) in claims if step else bool(claims)))
        held.append([(low <= best[order]).all() and (worst[order] <= high).all()])
    return Trial(step, answers, others=held)


def ranges() -> Iterator[Design]:
    for models, step, layout in ((4, 0.1, Layout(400)), (12, 0.14, Layout(300)), (6, 0.15, Layout(30, 10, 0.2, 0.7))):
        trials = (partial(_trial, models, each, layout) for each in (0, step))
        yield Design(f"{models} models; {layout}", *trials, 400)
