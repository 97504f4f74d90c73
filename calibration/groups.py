"""Synthetic groups with known rates, and samples of them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from calibration.samples import Layout, couple, pick

GAP_RATES = {
    "demographic_parity": ("selection_rate",),
    "equalized_odds": ("tpr", "fpr"),
    "equal_opportunity": ("tpr",),
    "predictive_equality": ("fpr",),
    "predictive_parity": ("ppv",),
    "accuracy_parity": ("accuracy",),
}


@dataclass(frozen=True)
class Weights:
    """Strata: the weight of each, its share of the rows, and how far it moves the log-odds of selection."""

    values: tuple[float, ...] = (1.0,)
    shares: tuple[float, ...] = (1.0,)
    shifts: tuple[float, ...] = (0.0,)


@dataclass(frozen=True)
class Groups:
    """Each group's rows, and how far each model moves its log-odds of selection from those of the rest."""

    member: np.ndarray  # each row's group
    layout: Layout
    a: list[float]
    b: list[float]
    weights: Weights = field(default_factory=Weights)
    opposed: bool = False  # what helps one group in a cluster harms the next

    @cached_property
    def chances(self) -> np.ndarray:
        """[group, A's decision, B's, truth, stratum]. Unmoved, TPR is 73%, FPR is 18%, and 40% are positive."""
        chances = np.empty((len(self.a), 2, 2, 2, len(self.weights.values)))
        for group, truth, stratum in np.ndindex(len(self.a), 2, chances.shape[-1]):
            odds = np.exp(np.array([self.a[group], self.b[group]]) + (-1.5, 1)[truth] + self.weights.shifts[stratum])
            a, b = (np.array([1, each]) / (1 + each) for each in odds)
            chances[group, :, :, truth, stratum] = couple(a, b, 0.7) * (0.6, 0.4)[truth] * self.weights.shares[stratum]
        return chances

    def rates(self, model: int) -> dict[str, np.ndarray]:
        cells = (self.chances @ self.weights.values).sum(axis=2 - model)
        (tn, fn), (fp, tp) = cells.transpose(1, 2, 0) / cells.sum(axis=(1, 2))
        return {
            "selection_rate": tp + fp,
            "tpr": tp / (tp + fn),
            "fpr": fp / (fp + tn),
            "ppv": tp / (tp + fp),
            "accuracy": tp + tn,
        }

    def gaps(self, model: int) -> dict[str, float]:
        rates = self.rates(model)
        return {gap: max(np.ptp(rates[name]) for name in names) for gap, names in GAP_RATES.items()}

    def ratios(self, model: int) -> dict[str, float]:
        rates = self.rates(model)
        return {gap: min(rates[name].min() / rates[name].max() for name in names) for gap, names in GAP_RATES.items()}

    def sample(self, rng: np.random.Generator, draws: int) -> np.ndarray:
        """[draw, (A's decision, B's, truth, stratum), row]"""
        uniform = self.layout.uniform(rng, draws)
        kinds = np.empty(uniform.shape, int)
        for group, chances in enumerate(self.chances):
            own = uniform[:, self.member == group]
            kinds[:, self.member == group] = pick(chances.ravel(), 1 - own if self.opposed and group % 2 else own)
        return np.stack(np.unravel_index(kinds, self.chances.shape[1:]), axis=1)

    def count(self, sample: np.ndarray) -> np.ndarray:
        """One draw's rows in each cell of `chances`."""
        cells = np.ravel_multi_index((self.member, *sample), self.chances.shape)
        return np.bincount(cells, minlength=self.chances.size).reshape(self.chances.shape)
