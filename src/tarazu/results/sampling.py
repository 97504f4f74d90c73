"""What a result says of how its rows were sampled and judged."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Clusters:
    """`df` is None where no level shift was made."""

    count: int
    design_effect: float
    df: float | None
    effective_n: float


@dataclass(frozen=True, slots=True)
class Runs:
    """One model's score in each of its runs, and their standard deviation."""

    name: str
    count: int
    scores: tuple[float | None, ...]
    deviation: float | None


@dataclass(frozen=True, slots=True)
class Judged:
    """A model's mean by the judge alone, and how far the judge is above people on the items that both scored."""

    name: str
    n: int
    judge_alone: float
    bias: float


@dataclass(frozen=True, slots=True)
class Gold:
    """The judge against people. `n` is the fewest items that they scored for a model, and `agreement` the share of
    their scores that the judge matches."""

    n: int
    agreement: float
    correlation: float | None
    models: tuple[Judged, ...]
