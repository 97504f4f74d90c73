"""Measures that are no function of sums. They see the rows themselves, so their spread comes from resampling."""

from abc import abstractmethod
from typing import NamedTuple, NoReturn

from tarazu.measures.base import UNBOUNDED, Array, Measure, MetricUnit

DRAWS = 400
"""They leave a standard error uncertain by 3.5%, which moves a level of 5% by under 0.1 points."""


class Cells(NamedTuple):
    """One model's rows."""

    truth: Array | None
    output: Array
    weight: Array | None


class Resampled(Measure):
    method = "bootstrap"
    range = UNBOUNDED
    unit: MetricUnit = "number"
    fewest_items = 1  # whose resamples show the spread of a difference

    @abstractmethod
    def values(self, cells: Cells, times: Array, must_exist: bool = False) -> Array:
        """[draw]: the value with each row taken `times[draw, row]` times. NaN where there is none."""

    def decoded(self, column: Array) -> Array:
        """A clean column, as `values` takes it."""
        return column

    def condensed(self, output: Array, count: Array) -> Array:
        """Outputs of fewer kinds that give the same values, for independent rows of one weight."""
        return output

    def _has_no_sums(self, *_: object) -> NoReturn:
        raise NotImplementedError

    terms = value = unseen = _has_no_sums  # type: ignore[assignment]
