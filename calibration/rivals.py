"""What the usual methods conclude from the same draws. They resample, or sum over, whole clusters."""

from functools import cached_property

import numpy as np
from scipy import special

from calibration.pools import Pool
from calibration.reference import Reference
from calibration.study import ALPHA, Answer, from_limits

RESAMPLES = 399
SETS = 10  # of resamples, which the draws take in turn: making them is most of the cost


class Resamples:
    """[resample, cluster]"""

    def __init__(self, rng: np.random.Generator, count: int) -> None:
        self.times = rng.multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(float)
        swaps = rng.integers(2, size=(RESAMPLES + 1, count)).astype(float)
        swaps[0] = 0
        self.as_a, self.as_b = np.hstack([1 - swaps, swaps]), np.hstack([swaps, 1 - swaps])

    @cached_property
    def orders(self) -> np.ndarray:
        """The clusters as they are, and then shuffled."""
        in_order = np.tile(np.arange(self.times.shape[1]), (RESAMPLES, 1))
        return np.vstack([in_order[0], np.random.default_rng(0).permuted(in_order, axis=1)])


def percentile(resampled: np.ndarray) -> Answer:
    ordered = np.sort(resampled[np.isfinite(resampled)])
    cut = round((len(ordered) + 1) * ALPHA / 2)
    return from_limits(ordered[cut - 1], ordered[-cut]) if cut else Answer(0)


def permuted(statistics: np.ndarray) -> Answer:
    """The first statistic is the observed one."""
    is_rare = np.mean(~(np.abs(statistics) < abs(statistics[0]) - 1e-12)) <= ALPHA
    return Answer(np.sign(statistics[0]) if is_rare else 0)


def student(estimate: float, variance: float, df: float) -> Answer:
    reach = special.stdtrit(df, 1 - ALPHA / 2) * np.sqrt(variance)
    return from_limits(estimate - reach, estimate + reach)


def cr2(values: np.ndarray, sample: Pool) -> Answer:
    """The t interval of a mean on the CR2 variance and Bell and McCaffrey's df. For plain rows, it is the plain t."""
    weight = sample.weight / sample.weight.sum()
    mean, share = weight @ values, np.add.reduceat(weight, sample.starts)
    residual, lever = np.add.reduceat(weight * (values - mean), sample.starts), share**2 / (1 - share)
    return student(mean, np.sum(residual**2 / (1 - share)), 1 / (share @ share + lever.sum() ** 2 - lever @ lever))


def of_a_difference(measure: Reference, sample: Pool, resamples: Resamples) -> dict[str, Answer]:
    a, b = (measure.resampled(sample, model)(resamples.times) for model in "ab")
    either = measure.resampled(sample.evened(), "a")
    answers = {
        "bootstrap": percentile(b - a),
        "permutation": permuted(either(resamples.as_b) - either(resamples.as_a)),
    }
    if measure.score:
        a, b = (measure.score(sample.columns.get("truth"), sample.columns[model]) for model in "ab")
        answers["CR2" if sample.is_clustered else "t"] = cr2(b - a, sample)
    return answers
