"""Questions about fixed data, which need no simulation."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

import tarazu
from calibration import public, rivals
from calibration.reference import MEASURES


class Check(NamedTuple):
    question: str
    answer: str
    is_met: bool


def checks() -> Iterator[Check]:
    yield no_cliff()
    yield identical_models()
    if public.FOLDER.is_dir():
        yield swda_pairs()
        yield cruxeval_pairs()


def _width(estimate) -> float:
    return estimate.high - estimate.low


def no_cliff() -> Check:
    """Few clusters cost more the fewer they are, so each further cluster should gain less than the one before."""
    rng, counts = np.random.default_rng(0), range(3, 9)

    def width(count: int) -> float:
        cluster = np.arange(200 * count * 40) // 40
        a, b = rng.random((2, len(cluster))) < 0.8
        result = tarazu.compare(a=a, b=b, scored=True, cluster=cluster, by=cluster // count, correction="none")
        return float(np.mean([_width(each.cautious) for each in result.slices]))

    widths = np.array([width(count) for count in counts])
    gains = widths[:-1] / widths[1:]
    answer = ", ".join(f"{100 * each:.0f}" for each in widths)
    return Check("Mean width in points, with 3 to 8 clusters of 40", answer, (np.diff(gains) < 0.05).all())


def identical_models() -> Check:
    a = np.arange(3800) % 4 > 0
    once_wrong, cluster = a & (np.arange(3800) != 1), np.arange(3800) // 200
    same, nearly = (tarazu.compare(a=a, b=b, scored=True, cluster=cluster).cautious.low for b in (a, once_wrong))
    question = "Lower limit in points for identical models in 19 clusters of 200, and after one mistake"
    return Check(question, f"{100 * same:.2f}, {100 * nearly:.2f}", 2 * same < nearly <= same)


def _decided(ranking) -> int:
    return sum(pair.p.value < 0.05 for pair in ranking.pairs)


def swda_pairs() -> Check:
    table = public.read("swda_dialogue_acts").drop("id", "turn", "speaker")
    ours = _decided(tarazu.rank(table, truth="label", cluster="conversation_id", metric="macro-f1"))
    pairs = list(combinations(table.drop("label", "conversation_id").columns, 2))
    resamples = rivals.Resamples(np.random.default_rng(0), table["conversation_id"].n_unique())
    pools = (
        public.labelled("swda_dialogue_acts", truth="label", a=a, b=b, cluster="conversation_id") for a, b in pairs
    )
    theirs = sum(
        rivals.of_a_difference(MEASURES["macro-f1"], pool, resamples)["permutation"].sign != 0 for pool in pools
    )
    return Check(f"Of SwDA's {len(pairs)} pairs, decided by macro F1", f"{ours}; permutation {theirs}", ours >= 30)


def cruxeval_pairs() -> Check:
    table = public.read("cruxeval_output").drop("example_id")
    ours, theirs = (_decided(tarazu.rank(table, scored=True, method=method)) for method in (None, "t"))
    return Check("Of CRUXEval's 666 pairs, decided", f"{ours}; t {theirs}", ours >= 560)
