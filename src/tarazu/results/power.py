"""The result of `power`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

from tarazu.results.base import ACCURACY, Metric, Result


@dataclass(frozen=True, slots=True)
class PowerPoint:
    n: int
    power: float


@dataclass(frozen=True, kw_only=True, repr=False)
class Power(Result):
    """What a comparison of a given size can detect."""

    kind: ClassVar[str] = "power"

    n: int
    power: float
    difference: float
    disagreement: float | None  # None for a measure that is not right or wrong
    design_effect: float
    cluster_count: int | None
    _curve: Callable[[], tuple[PowerPoint, ...]] = field(compare=False)
    metric: Metric = ACCURACY

    @cached_property
    def curve(self) -> tuple[PowerPoint, ...]:
        """The power for the same difference at sizes around `n`."""
        return self._curve()
