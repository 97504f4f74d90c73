"""`tarazu.metrics` against the functions that it stands in for."""

import inspect
import math

import fairlearn.metrics
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.stats import contingency_tables
from synthetic import predictions

import tarazu
from tarazu import metrics

NAMES = [
    f"{gap}_{kind}"
    for gap in ("demographic_parity", "equal_opportunity", "equalized_odds")
    for kind in ("difference", "ratio")
]


def parameters(function):
    return [(each.name, each.kind, each.default) for each in inspect.signature(function).parameters.values()]


@pytest.mark.parametrize("name", NAMES)
def test_equal_to_fairlearn_wherever_every_rate_is_defined(name):
    ours, theirs = getattr(metrics, name), getattr(fairlearn.metrics, name)
    assert parameters(ours) == parameters(theirs)
    for seed in range(8):
        data = predictions(seed, n=300)
        both = pd.DataFrame({"g": data["g"], "h": data["c"] % 2})
        options = {
            "sensitive_features": [data["g"], list(data["g"]), both, both.to_numpy()][seed % 4],
            "sample_weight": data["w"] if seed % 3 else None,
            "method": "to_overall" if seed % 2 else "between_groups",
            **({"agg": "mean"} if "odds" in name and seed > 4 else {}),
        }
        assert ours(data["y"], data["a"], **options) == approx(theirs(data["y"], data["a"], **options))


def test_a_group_without_positives_gives_nan_where_fairlearn_gives_one():
    y, groups = [1, 0, 0, 0], ["a", "a", "b", "b"]
    assert fairlearn.metrics.equalized_odds_difference(y, y, sensitive_features=groups) == 1
    with pytest.warns(metrics.UndefinedMetricWarning, match="no true positive rate for b"):
        assert math.isnan(metrics.equalized_odds_difference(y, y, sensitive_features=groups))


def test_text_labels_are_read_or_refused_and_never_give_zero():
    groups = ["a", "a", "b", "b"]
    assert metrics.demographic_parity_difference(None, ["yes", "yes", "no", "yes"], sensitive_features=groups) == 0.5
    with pytest.raises(tarazu.InputError):
        metrics.demographic_parity_difference(None, ["hire", "hire", "reject", "hire"], sensitive_features=groups)
    with pytest.raises(tarazu.InputError, match="missing in 1 row"):
        metrics.demographic_parity_difference(None, [1, 0, 1], sensitive_features=["a", "b", None])


@pytest.mark.parametrize(("exact", "correction"), [(True, True), (False, True), (False, False)])
def test_mcnemar_equals_statsmodels(exact, correction):
    assert parameters(metrics.mcnemar) == parameters(contingency_tables.mcnemar)
    for table in np.random.default_rng(0).integers(1, 30, (40, 2, 2)):
        want = contingency_tables.mcnemar(table, exact, correction)
        assert metrics.mcnemar(table, exact, correction) == approx((want.statistic, want.pvalue))


@pytest.mark.parametrize("name", NAMES)
def test_series_pair_by_position_as_in_fairlearn(name):
    """As in a scorer for cross-validation, whose predictions are a new series beside a fold's own index."""
    data = pd.DataFrame(predictions(0)).sample(frac=0.5, random_state=0)
    arguments = data["y"], pd.Series(data["a"].to_numpy())
    options = {"sensitive_features": data["g"], "sample_weight": data["w"]}
    want = getattr(fairlearn.metrics, name)(*(each.to_numpy() for each in arguments), **options)
    assert getattr(metrics, name)(*arguments, **options) == approx(want)


def test_a_model_that_is_mostly_wrong_still_gets_fairlearns_value():
    data = predictions(1, n=2000)
    given = {"y_true": data["y"], "y_pred": 1 - data["a"], "sensitive_features": data["g"]}
    assert metrics.equalized_odds_difference(**given) == approx(fairlearn.metrics.equalized_odds_difference(**given))
