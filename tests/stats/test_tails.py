"""Tail probabilities past the point where they underflow, against closed forms."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from tarazu.stats.tails import log_chi2_sf, log_t_cdf


@pytest.mark.parametrize("statistic", [3.0, 900.0, 5000.0, 1e6])
@pytest.mark.parametrize("df", [2, 6, 40])
def test_the_chi_squared_tail_is_a_poisson_sum(statistic, df):
    half = statistic / 2
    want = -half + np.logaddexp.reduce([k * math.log(half) - math.lgamma(k + 1) for k in range(df // 2)])
    assert log_chi2_sf(statistic, df) == approx(want, rel=1e-10)


def test_the_t_tail_is_scipys_and_is_normal_without_a_limit_on_df():
    t, df = np.array([-30, -2, 0.5, -2]), np.array([3, 10.5, 7, np.inf])
    assert log_t_cdf(t, df) == approx(stats.t.logcdf(t, df))
