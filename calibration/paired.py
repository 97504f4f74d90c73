"""Run `compare` on many draws, and measure it."""

from collections.abc import Callable

import numpy as np

import tarazu
from calibration.samples import Layout, Population
from calibration.study import ALPHA, Design, Shares, coverage, covers, false_rejections, share

DRAWS = 2000
_BATCH = 250


def compare_each(sample: dict[str, np.ndarray], layout: Layout, **options) -> list:
    """A result for each draw, in no set order. A draw is a slice of one call, which is far faster than a call each."""
    results = []
    for start in range(0, len(sample["a"]), _BATCH):
        columns = {name: values[start : start + _BATCH].ravel() for name, values in sample.items()}
        draw, row = np.divmod(np.arange(len(columns["a"])), layout.n)
        if layout.clustered:
            columns["cluster"] = draw * len(layout.sizes) + layout.cluster[row]
        results += tarazu.compare(**columns, by=draw, correction="none", scored="truth" not in sample, **options).slices
    return results


def design(
    name: str,
    layout: Layout,
    equal: Population,
    unequal: Population,
    peer: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None,
    missable: bool = False,
    **options,
) -> Design:
    """Models with equal true scores give the false rejections; a better B gives the power and the coverage."""
    assert np.isclose(*equal.scores) and unequal.scores[1] > unequal.scores[0], name

    def simulate(rng: np.random.Generator, draws: int) -> Shares:
        samples = [each.sample(rng, layout, draws) for each in (equal, unequal)]
        same, apart = (compare_each(sample, layout, **options) for sample in samples)
        a, b = unequal.scores
        shares = {
            "False rejections": false_rejections([each.verdict != "inconclusive" for each in same]),
            "Coverage": coverage([covers(each.difference, b - a) for each in apart]),
            "Coverage of each score": coverage([(covers(each.a, a), covers(each.b, b)) for each in apart]),
            "No interval": share([each.difference.low is None for each in apart]),
            "Power": share([each.verdict == "b_better" for each in apart]),
        }
        if peer:
            wrongly, rightly = (peer(sample["a"], sample["b"]) < ALPHA for sample in samples)
            ahead = (samples[1]["b"] - samples[1]["a"]).sum(axis=1) > 0
            shares |= {"Peer's false rejections": share(wrongly), "Peer's power": share(rightly & ahead)}
        return shares

    return Design(f"{name}; {layout.name}", simulate, DRAWS, layout.required and not missable)
