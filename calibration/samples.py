"""Synthetic samples from populations whose true values are known exactly."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

ENOUGH_CLUSTERS = 30


@dataclass(frozen=True)
class Layout:
    """The sizes of a sample's clusters, and the correlation of two rows in one."""

    name: str
    sizes: tuple[int, ...]
    correlation: float = 0.0

    @cached_property
    def cluster(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @property
    def n(self) -> int:
        return len(self.cluster)

    @property
    def clustered(self) -> bool:
        return self.n > len(self.sizes)

    @property
    def required(self) -> bool:
        return not self.clustered or len(self.sizes) >= ENOUGH_CLUSTERS

    def uniform(self, rng: np.random.Generator, draws: int) -> np.ndarray:
        """[draw, row]. Pólya's urn: a row may repeat an earlier one of its cluster, so each is still uniform."""
        values = rng.random((draws, self.n))
        if not self.correlation:
            return values
        start = np.searchsorted(self.cluster, self.cluster)
        for row in range(self.n):
            earlier = row - start[row]
            pick = rng.random(draws) * (earlier + 1 / self.correlation - 1)
            repeats = np.flatnonzero(pick < earlier)
            values[repeats, row] = values[repeats, start[row] + pick[repeats].astype(int)]
        return values


def rows(n: int) -> Layout:
    return Layout(f"{n:,} rows", (1,) * n)


def even(count: int, size: int, correlation: float) -> Layout:
    return Layout(f"{count} clusters of {size}, ρ {correlation}", (size,) * count, correlation)


def uneven(count: int, median: int, correlation: float) -> Layout:
    """Log-normal sizes, in an order that favours no part of the sample."""
    sizes = np.ceil(median * np.exp(special.ndtri((np.arange(count) + 0.5) / count))).astype(int)
    name = f"{count} clusters of {sizes.min()}–{sizes.max()}, ρ {correlation}"
    return Layout(name, tuple(np.random.default_rng(0).permutation(sizes).tolist()), correlation)


def dominated(count: int, size: int, correlation: float) -> Layout:
    """One cluster holds a third of the rows."""
    giant = (count - 1) * size // 2
    name = f"{count} clusters of {size} but one of {giant}, ρ {correlation}"
    return Layout(name, (giant, *(size,) * (count - 1)), correlation)


def pick(chances: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """The cell in which each uniform number falls."""
    return np.searchsorted(np.cumsum(chances)[:-1], uniform, side="right")


def couple(first: np.ndarray, second: np.ndarray, alike: float) -> np.ndarray:
    """A joint distribution of two models' answers: on a share `alike` of items, they have the same luck."""
    a, b = np.cumsum(first)[:, None], np.cumsum(second)
    together = (np.minimum(a, b) - np.maximum(a - first[:, None], b - second)).clip(0)
    return alike * together + (1 - alike) * np.outer(first, second)


@dataclass(frozen=True)
class Population:
    """Kinds of item: the chance of each, its values in `compare`'s columns, and the two models' true scores."""

    chances: np.ndarray
    columns: dict[str, np.ndarray]
    scores: tuple[float, float]

    def kinds(self, rng: np.random.Generator, layout: Layout, draws: int) -> np.ndarray:
        return pick(self.chances, layout.uniform(rng, draws))

    def sample(self, rng: np.random.Generator, layout: Layout, draws: int) -> dict[str, np.ndarray]:
        kinds = self.kinds(rng, layout, draws)
        return {name: values[kinds] for name, values in self.columns.items()}


def scored(chances, a, b) -> Population:
    chances, a, b = (np.ravel(each) for each in np.broadcast_arrays(chances, a, b))
    chances = chances / chances.sum()
    return Population(chances, {"a": a, "b": b}, (chances @ a, chances @ b))


def right_or_wrong(disagreement: float, difference: float) -> Population:
    """Where the models agree, both are right 85% of the time."""
    only_a, only_b = (disagreement - difference) / 2, (disagreement + difference) / 2
    return scored([0.85 * (1 - disagreement), only_a, only_b, 0.15 * (1 - disagreement)], [1, 1, 0, 0], [1, 0, 1, 0])
