"""A user's function of the reference and the outputs, such as one of scikit-learn's."""

import inspect
import json
import math
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from tarazu.common.reads import Reads
from tarazu.errors import InputError, OptionError
from tarazu.measures.base import Array
from tarazu.measures.resampled import Cells, Resampled


def name_of(function: Callable[..., Any]) -> str:
    if isinstance(function, partial):
        plain = (f"{key}={each}" for key, each in function.keywords.items() if isinstance(each, str | int | float))
        return f"{name_of(function.func)}({', '.join(plain)})".removesuffix("()")
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


class Function(Resampled):
    reads = Reads.CELLS
    why_undefined = "function_undefined"

    def __init__(self, function: Callable[..., Any], name: str) -> None:
        self._function, self.name = function, name

    def decoded(self, column: Array) -> Array:
        """Lists and records travel as JSON. Lists of numbers that have one length make a matrix."""
        if column.dtype != object or not all(cell.startswith(("[", "{")) for cell in column):
            return column
        try:
            cells = list(map(json.loads, column))
        except ValueError:
            return column
        with suppress(ValueError):
            if (matrix := np.array(cells)).dtype.kind in "biuf":
                return matrix
        return np.fromiter(cells, object, len(cells))

    def values(self, cells: Cells, times: Array, must_exist: bool = False) -> Array:
        if cells.weight is not None and not self._takes_weights():
            raise OptionError("own.no_sample_weight", name=self.name)
        places, found = np.arange(len(cells.output)), np.full(len(times), np.nan)
        if must_exist:
            return np.array([self._required(cells, places.repeat(each)) for each in times])
        with warnings.catch_warnings(action="ignore"):  # it would warn of rows that the user never gave
            for draw, each in enumerate(times):
                with suppress(Exception):  # a slice or a resample may lack a class, say
                    found[draw] = self._of_rows(cells, places.repeat(each))
        return np.where(np.isfinite(found), found, np.nan)

    def _of_rows(self, cells: Cells, rows: Array) -> Any:
        assert cells.truth is not None
        weights = {} if cells.weight is None else {"sample_weight": cells.weight[rows]}
        return self._function(cells.truth[rows], cells.output[rows], **weights) if len(rows) else math.nan

    def _required(self, cells: Cells, rows: Array) -> float:
        try:
            result = self._of_rows(cells, rows)
        except Exception as error:
            raise InputError("own.failed", name=self.name, cause=f"{type(error).__name__}: {error}") from error
        with suppress(TypeError, ValueError):
            if np.ndim(result) == 0 and math.isfinite(result):
                return float(result)
        raise InputError("own.no_number", name=self.name, result=str(result))

    def _takes_weights(self) -> bool:
        try:
            inspect.signature(self._function).bind_partial(sample_weight=None)
        except (TypeError, ValueError):
            return False
        return True
