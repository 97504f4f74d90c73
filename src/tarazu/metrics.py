"""Fairlearn's gap and ratio functions and statsmodels' `mcnemar`, under their names and signatures.

Where a rate has an empty denominator, these give NaN and a warning. Fairlearn takes such a rate to be 0.
"""

import math
import warnings
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from tarazu import api
from tarazu.errors import InputError
from tarazu.options.values import choice
from tarazu.results import Audit, Estimate
from tarazu.results.audit import GAP_RATES
from tarazu.stats.tails import log_chi2_sf

_Method = Literal["between_groups", "to_overall"]
_Aggregate = Literal["worst_case", "mean"]


class UndefinedMetricWarning(UserWarning):
    """A metric is NaN because a rate has no denominator, or there are too few groups."""


class McNemarResult(NamedTuple):
    statistic: float
    pvalue: float


def demographic_parity_difference(
    y_true: Any, y_pred: Any, *, sensitive_features: Any, method: _Method = "between_groups", sample_weight: Any = None
) -> float:
    """The largest selection rate minus the smallest. `y_true` is not used.

    >>> demographic_parity_difference([1, 0, 1, 0], [1, 1, 1, 0], sensitive_features=["a", "a", "b", "b"])
    0.5
    """
    return _disparity("demographic_parity", False, None, y_pred, sensitive_features, method, sample_weight)


def demographic_parity_ratio(
    y_true: Any, y_pred: Any, *, sensitive_features: Any, method: _Method = "between_groups", sample_weight: Any = None
) -> float:
    """The smallest selection rate over the largest. `y_true` is not used.

    >>> demographic_parity_ratio([1, 0, 1, 0], [1, 1, 1, 0], sensitive_features=["a", "a", "b", "b"])
    0.5
    """
    return _disparity("demographic_parity", True, None, y_pred, sensitive_features, method, sample_weight)


def equal_opportunity_difference(
    y_true: Any, y_pred: Any, *, sensitive_features: Any, method: _Method = "between_groups", sample_weight: Any = None
) -> float:
    """The largest true positive rate minus the smallest.

    >>> equal_opportunity_difference([1, 0, 1, 0], [1, 1, 1, 0], sensitive_features=["a", "a", "b", "b"])
    0.0
    """
    return _disparity("equal_opportunity", False, y_true, y_pred, sensitive_features, method, sample_weight)


def equal_opportunity_ratio(
    y_true: Any, y_pred: Any, *, sensitive_features: Any, method: _Method = "between_groups", sample_weight: Any = None
) -> float:
    """The smallest true positive rate over the largest.

    >>> equal_opportunity_ratio([1, 0, 1, 0], [1, 1, 1, 0], sensitive_features=["a", "a", "b", "b"])
    1.0
    """
    return _disparity("equal_opportunity", True, y_true, y_pred, sensitive_features, method, sample_weight)


def equalized_odds_difference(
    y_true: Any,
    y_pred: Any,
    *,
    sensitive_features: Any,
    method: _Method = "between_groups",
    sample_weight: Any = None,
    agg: _Aggregate = "worst_case",
) -> float:
    """The larger, or the mean, of the gaps in true and false positive rates.

    >>> equalized_odds_difference([1, 0, 1, 0], [1, 1, 1, 0], sensitive_features=["a", "a", "b", "b"])
    1.0
    """
    return _disparity("equalized_odds", False, y_true, y_pred, sensitive_features, method, sample_weight, agg)


def equalized_odds_ratio(
    y_true: Any,
    y_pred: Any,
    *,
    sensitive_features: Any,
    method: _Method = "between_groups",
    sample_weight: Any = None,
    agg: _Aggregate = "worst_case",
) -> float:
    """The smaller, or the mean, of the ratios of true and false positive rates.

    >>> equalized_odds_ratio([1, 0, 1, 0], [1, 1, 1, 0], sensitive_features=["a", "a", "b", "b"])
    0.0
    """
    return _disparity("equalized_odds", True, y_true, y_pred, sensitive_features, method, sample_weight, agg)


def _disparity(
    gap: str, as_ratio: bool, truth: Any, pred: Any, features: Any, method: str, weight: Any, agg: str = "worst_case"
) -> float:
    choice("between_groups", "to_overall").checked("method", method)
    choice("worst_case", "mean").checked("agg", agg)
    by = features if isinstance(features, Mapping) or hasattr(features, "__array__") else np.array(features, object)
    result = api.audit(
        truth=_by_position(truth),
        pred=_by_position(pred),
        by=_by_position(by),
        weight=_by_position(weight),
        cluster="none",
        positive=_positive(pred, truth),
    )
    assert isinstance(result, Audit)
    if missing := result.tables[-1].missing_group:
        raise InputError("analysis.missing_features", count=missing)
    values = []
    for rate in GAP_RATES[gap]:
        name = next(name for name, rates in GAP_RATES.items() if rates == (rate,))
        between: Estimate = getattr(result.tables[-1].ratios if as_ratio else result.tables[-1].gaps, name)
        if between.undefined:
            warnings.warn(f"{gap} is undefined: {between.undefined.message}.", UndefinedMetricWarning, stacklevel=3)
            return math.nan
        values.append(between.value or 0.0 if method == "between_groups" else _to_overall(result, rate, as_ratio))
    if agg == "mean":
        return sum(values) / len(values)
    return min(values) if as_ratio else max(values)


def _by_position(values: Any) -> Any:
    """Fairlearn ignores pandas' indexes, so a series pairs by position here too."""
    if isinstance(values, Mapping):
        return {name: _by_position(column) for name, column in values.items()}
    return values.reset_index(drop=True) if hasattr(values, "reset_index") else values


def _positive(*columns: Any) -> tuple[int, ...]:
    """Fairlearn takes 1 as positive. Naming it keeps the audit from stopping at decisions that look inverted."""
    arrays = (np.asarray(each) for each in columns if each is not None)
    return (
        (1,)
        if any(each.dtype.kind in "biuf" and (each == 1).any() and np.isin(each, (-1, 0, 1)).all() for each in arrays)
        else ()
    )


def _to_overall(result: Audit, rate: str, as_ratio: bool) -> float:
    overall: float = getattr(result.overall.rates, rate).value
    own: list[float] = [getattr(group.rates, rate).value for group in result.tables[-1].groups]
    if as_ratio:
        return min(min(each, overall) / max(each, overall) for each in own)
    return max(abs(each - overall) for each in own)


def mcnemar(table: Any, exact: bool = True, correction: bool = True) -> McNemarResult:
    """McNemar's test on a 2×2 table: exact, or χ² with or without the continuity correction.

    >>> mcnemar([[10, 1], [7, 2]]).pvalue
    0.0703125
    """
    cells = np.asarray(table)
    if cells.shape != (2, 2):
        raise InputError("analysis.not_two_by_two", shape=str(cells.shape))
    result = api.compare_counts(*cells.ravel().tolist())
    b, c = float(cells[0, 1]), float(cells[1, 0])
    if exact:
        return McNemarResult(min(b, c), result.p.value)
    if not b + c:
        warnings.warn("The χ² statistic is undefined: the models never disagree.", UndefinedMetricWarning, stacklevel=2)
        return McNemarResult(math.nan, math.nan)
    statistic = (abs(b - c) - correction) ** 2 / (b + c)
    return McNemarResult(statistic, math.exp(log_chi2_sf(statistic, 1)))
