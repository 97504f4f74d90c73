"""A population is a pool of rows, real or synthetic. A sample is drawn with replacement, a cluster at a time."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

_POOL_ROWS = 60_000


@dataclass(frozen=True)
class Pool:
    columns: dict[str, np.ndarray]  # a cluster's rows are together
    sizes: np.ndarray  # of the clusters: all 1 for independent rows

    @classmethod
    def of(cls, cluster=None, **columns) -> "Pool":
        columns = {name: np.asarray(values) for name, values in columns.items()}
        if cluster is None:
            return cls(columns, np.ones(len(next(iter(columns.values()))), int))
        _, code, sizes = np.unique(np.asarray(cluster), return_inverse=True, return_counts=True)
        order = np.argsort(code, kind="stable")
        return cls({name: values[order] for name, values in columns.items()}, sizes)

    @cached_property
    def cluster(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.sizes) - self.sizes

    @property
    def is_clustered(self) -> bool:
        return len(self.cluster) > len(self.sizes)

    @property
    def weight(self) -> np.ndarray:
        return self.columns.get("weight", np.ones(len(self.cluster)))

    def draw(self, rng: np.random.Generator, count: int) -> "Pool":
        return self.take(rng.integers(len(self.sizes), size=count))

    def take(self, clusters: np.ndarray) -> "Pool":
        sizes = self.sizes[clusters]
        rows = np.repeat(self.starts[clusters] - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        return Pool({name: values[rows] for name, values in self.columns.items()}, sizes)

    def with_columns(self, **columns: np.ndarray) -> "Pool":
        return replace(self, columns=self.columns | columns)

    def evened(self) -> "Pool":
        """Each cluster as it is, and again with the models swapped. By any measure, the models are then equal."""
        swapped = self.with_columns(a=self.columns["b"], b=self.columns["a"])
        columns = {name: np.concatenate([values, swapped.columns[name]]) for name, values in self.columns.items()}
        return Pool(columns, np.tile(self.sizes, 2))

    def table(self) -> dict[str, np.ndarray]:
        return self.columns | ({"cluster": self.cluster} if self.is_clustered else {})


class Layout(NamedTuple):
    """A sample has `count` clusters, whose sizes are log-normal about `size`."""

    count: int
    size: int = 1
    correlation: float = 0.0  # of two rows' luck in one cluster
    unevenness: float = 0.0  # the standard deviation of the sizes' logarithms

    def __str__(self) -> str:
        if self.size == 1:
            return f"{self.count:,} rows"
        size = f"about {self.size}, uneven" if self.unevenness else self.size
        return f"{self.count} clusters of {size}, ρ {self.correlation:g}"


class Luck:
    """Standard normal numbers for the rows of a synthetic pool. The same layout always has the same luck."""

    def __init__(self, layout: Layout, rows: int = _POOL_ROWS) -> None:
        self.rng, self._correlation = np.random.default_rng(0), layout.correlation
        spread = self.rng.lognormal(0, layout.unevenness, rows // layout.size)
        self.sizes = np.maximum(np.round(layout.size * spread), 1).astype(int)
        self.rows = int(self.sizes.sum())

    def of_clusters(self) -> np.ndarray:
        return np.repeat(self.rng.standard_normal(len(self.sizes)), self.sizes)

    def of_rows(self) -> np.ndarray:
        return _blend(self.of_clusters(), self.rng.standard_normal(self.rows), self._correlation)

    def of_models(self, alike: float) -> tuple[np.ndarray, np.ndarray]:
        shared = self.of_rows()
        return _blend(shared, self.of_rows(), alike), _blend(shared, self.of_rows(), alike)

    def pool(self, **columns: np.ndarray) -> Pool:
        return Pool(columns, self.sizes)


def _blend(shared: np.ndarray, own: np.ndarray, correlation: float) -> np.ndarray:
    return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own
