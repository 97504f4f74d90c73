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
from tarazu.kinds import choice
from tarazu.results import Audit, Estimate
from tarazu.results.audit import GAP_RATES
from tarazu.stats.tails import log_chi2_sf

Method = Literal["between_groups", "to_overall"]
Aggregate = Literal["worst_case", "mean"]


class UndefinedMetricWarning(UserWarning):
    """A metric is NaN because a rate has no denominator, or there are too few groups."""


class McNemarResult(NamedTuple):
    statistic: float
    pvalue: float


def demographic_parity_difference(
    y_true: Any, y_pred: Any, *, sensitive_features: Any, method: Method = "between_groups", sample_weight: Any = None
) -> float:
    """The largest selection rate minus the smallest. `y_true` is not used."""
    return _measure("demographic_parity", False, None, y_pred, sensitive_features, method, sample_weight)


def demographic_parity_ratio(
    y_true: Any, y_pred: Any, *, sensitive_features: Any, method: Method = "between_groups", sample_weight: Any = None
) -> float:
    """The smallest selection rate over the largest. `y_true` is not used."""
    return _measure("demographic_parity", True, None, y_pred, sensitive_features, method, sample_weight)


def equal_opportunity_difference(
    y_true: Any, y_pred: Any, *, sensitive_features: Any, method: Method = "between_groups", sample_weight: Any = None
) -> float:
    """The largest true positive rate minus the smallest."""
    return _measure("equal_opportunity", False, y_true, y_pred, sensitive_features, method, sample_weight)


def equal_opportunity_ratio(
    y_true: Any, y_pred: Any, *, sensitive_features: Any, method: Method = "between_groups", sample_weight: Any = None
) -> float:
    """The smallest true positive rate over the largest."""
    return _measure("equal_opportunity", True, y_true, y_pred, sensitive_features, method, sample_weight)


def equalized_odds_difference(
    y_true: Any,
    y_pred: Any,
    *,
    sensitive_features: Any,
    method: Method = "between_groups",
    sample_weight: Any = None,
    agg: Aggregate = "worst_case",
) -> float:
    """The larger, or the mean, of the gaps in true and false positive rates."""
    return _measure("equalized_odds", False, y_true, y_pred, sensitive_features, method, sample_weight, agg)


def equalized_odds_ratio(
    y_true: Any,
    y_pred: Any,
    *,
    sensitive_features: Any,
    method: Method = "between_groups",
    sample_weight: Any = None,
    agg: Aggregate = "worst_case",
) -> float:
    """The smaller, or the mean, of the ratios of true and false positive rates."""
    return _measure("equalized_odds", True, y_true, y_pred, sensitive_features, method, sample_weight, agg)


def _measure(
    gap: str, as_ratio: bool, truth: Any, pred: Any, features: Any, method: str, weight: Any, agg: str = "worst_case"
) -> float:
    choice("between_groups", "to_overall").checked("method", method)
    choice("worst_case", "mean").checked("agg", agg)
    by = features if isinstance(features, Mapping) or hasattr(features, "__array__") else np.array(features, object)
    result = api.audit(truth=truth, pred=pred, by=by, weight=weight)
    assert isinstance(result, Audit)
    table = result.tables[-1]
    if table.missing_group:
        raise InputError(
            f"sensitive_features is missing in {table.missing_group:,} rows. tarazu.audit accounts for those."
        )
    values = []
    for rate in GAP_RATES[gap]:
        name = next(name for name, rates in GAP_RATES.items() if rates == (rate,))
        between: Estimate = getattr(table.ratios if as_ratio else table.gaps, name)
        if between.undefined:
            warnings.warn(f"{gap} is undefined: {between.undefined.message}.", UndefinedMetricWarning, stacklevel=3)
            return math.nan
        overall = getattr(result.overall.rates, rate).value
        own = [getattr(group.rates, rate).value for group in table.groups]
        if method == "between_groups":
            values.append(between.value or 0.0)
        elif as_ratio:
            values.append(min(min(each, overall) / max(each, overall) for each in own))
        else:
            values.append(max(abs(each - overall) for each in own))
    return sum(values) / len(values) if agg == "mean" else min(values) if as_ratio else max(values)


def mcnemar(table: Any, exact: bool = True, correction: bool = True) -> McNemarResult:
    """McNemar's test on a 2×2 table: exact, or χ² with or without the continuity correction."""
    cells = np.asarray(table)
    if cells.shape != (2, 2):
        raise InputError(f"McNemar's test takes a 2×2 table, not one of shape {cells.shape}.")
    result = api.compare_counts(*cells.ravel().tolist())
    b, c = float(cells[0, 1]), float(cells[1, 0])
    if exact:
        return McNemarResult(min(b, c), result.p.value)
    if not b + c:
        warnings.warn("The χ² statistic is undefined: the models never disagree.", UndefinedMetricWarning, stacklevel=2)
        return McNemarResult(math.nan, math.nan)
    statistic = (abs(b - c) - correction) ** 2 / (b + c)
    return McNemarResult(statistic, math.exp(log_chi2_sf(statistic, 1)))
