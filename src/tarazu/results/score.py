"""The result of `score`."""

from dataclasses import dataclass
from typing import ClassVar

from tarazu.results.base import ACCURACY, Estimate, Metric, Result
from tarazu.results.sampling import Clusters, Gold, Runs


@dataclass(frozen=True, slots=True)
class NamedScore(Estimate):
    """A measure's estimate, under the measure's name."""

    name: str = ACCURACY.name
    metric: Metric = ACCURACY


@dataclass(frozen=True, slots=True)
class ScoreSlice:
    key: tuple[str, ...]
    n: int
    scores: tuple[NamedScore, ...]


@dataclass(frozen=True, slots=True)
class ScorePart:
    """A task, or a class with its recall."""

    name: str
    n: int
    scores: tuple[NamedScore, ...]


@dataclass(frozen=True, slots=True)
class Mistake:
    """How many items of one class got one wrong answer. An answer that is no class is None."""

    truth: str
    answer: str | None
    count: int


@dataclass(frozen=True, kw_only=True, repr=False)
class Score(Result):
    """How good one model is. `clusters` is for the first measure."""

    kind: ClassVar[str] = "score"

    name: str
    n: int
    scores: tuple[NamedScore, ...]
    clusters: Clusters | None
    slices: tuple[ScoreSlice, ...] = ()
    tasks: tuple[ScorePart, ...] = ()
    classes: tuple[ScorePart, ...] = ()
    confusions: tuple[Mistake, ...] = ()  # the commonest, up to ten
    runs: tuple[Runs, ...] = ()
    gold: Gold | None = None
