"""From arrays of numbers to the values in a result."""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from tarazu.common.notes import Note, note
from tarazu.results.base import Estimate, PValue
from tarazu.stats.rates import Limits
from tarazu.summarize.summary import Moments, UndefinedParts

Number = float | Fraction


def estimate(value: Number, low: float, high: float) -> Estimate:
    if type(value) is Fraction:
        top, bottom = value.as_integer_ratio()  # three times as quick as float()
        return Estimate(top / bottom, value, finite(low), finite(high))
    return Estimate(float(value) + 0.0, None, finite(low), finite(high))


def finite(limit: float) -> float | None:
    return limit + 0.0 if math.isfinite(limit) else None


def undefined(reason: Note) -> Estimate:
    return Estimate(None, None, None, None, reason)


def plain(estimate: Estimate) -> Estimate:
    """Without the fields that a subclass adds."""
    return Estimate(estimate.value, estimate.exact, estimate.low, estimate.high, estimate.undefined)


def numbers(moments: Moments) -> list[Number]:
    """The values in a flat list, as fractions where they have them, and NaN where they are undefined."""
    values: list[Number] = moments.value.ravel().tolist()
    if moments.exact is None:
        return values
    exact = moments.exact.ravel().tolist()
    return [value if math.isnan(value) else fraction for value, fraction in zip(values, exact, strict=True)]


def is_defined(value: Number) -> bool:
    return type(value) is Fraction or not math.isnan(value)


def estimates(values: Iterable[Number], limits: Limits, why_undefined: Note) -> list[Estimate]:
    lows, highs = limits.low.ravel().tolist(), limits.high.ravel().tolist()
    return [
        estimate(value, low, high) if is_defined(value) else undefined(why_undefined)
        for value, low, high in zip(values, lows, highs, strict=True)
    ]


def parts_note(moments: Moments, at: tuple[int, ...], cause: str) -> Note | None:
    """Where some tasks or folds leave an average undefined, a reason that names them."""
    parts: UndefinedParts | None = None if moments.undefined_in is None else moments.undefined_in[at]
    return note("undefined_in_parts", cause=cause, column=parts.column, names=parts.names) if parts else None


def with_parts_named(found: list[Estimate], moments: Moments, cause: str) -> list[Estimate]:
    if moments.undefined_in is None:
        return found
    reasons = (parts_note(moments, at, cause) for at in np.ndindex(moments.value.shape))
    return [undefined(reason) if reason else each for each, reason in zip(found, reasons, strict=True)]


def p_value(log_p: float, exact: Fraction | None = None) -> PValue:
    if exact is not None:
        return PValue(float(exact), exact, math.log10(exact))
    return PValue(math.exp(log_p), None, log_p / math.log(10) + 0.0)
