"""Two models' audits on the same rows."""

from itertools import permutations

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats
from synthetic import limits, predictions

import tarazu


def brute_force(subsets, groups):
    """The max-min of every contrast's MOVER limits. Each subset holds the rows of one rate's denominator."""
    cells = [(rate, group) for rate in range(len(subsets)) for group in groups]
    alpha = 2 * 0.05 / (2 * len(subsets) * len(groups) * (len(groups) - 1))
    terms = {}
    for rate, group in cells:
        a, b = subsets[rate].filter(g=group).select("a", "b").to_numpy().T
        own = {
            key: (x.mean(), *stats.binomtest(x.sum(), len(x)).proportion_ci(1 - alpha))
            for key, x in (((1, 0), a), ((0, 1), b))
        }
        for key, first in (((-1, 1), a), ((1, 1), 1 - a)):
            paired = tarazu.compare(a=first, b=b, scored=True, alpha=alpha).difference
            own[key] = np.array([paired.value, *limits(paired)]) + (key[0] > 0)
        terms[rate, group] = own | {(-x, -y): (-v, -high, -low) for (x, y), (v, low, high) in own.items()}

    def contrast(i, j, r, s):
        signs = {cell: ((cell == s) - (cell == r), (cell == i) - (cell == j)) for cell in {i, j, r, s}}
        value, low, high = np.array([terms[cell][sign] for cell, sign in signs.items()]).T
        return value.sum() - np.linalg.norm(value - low), value.sum() + np.linalg.norm(high - value)

    pairs = [(i, j) for i, j in permutations(cells, 2) if i[0] == j[0]]
    return np.array([[contrast(*b, *a) for a in pairs] for b in pairs]).min(axis=1).max(axis=0)


@pytest.mark.parametrize("groups", [2, 6])
def test_limits_against_every_contrast(groups):
    data = pl.DataFrame(predictions(groups, n=1500, groups=groups)).with_columns(
        b=pl.when(g="g0").then("y").otherwise("b")
    )
    result = tarazu.audit(data, truth="y", a="a", b="b", by="g")
    gaps, names = result.changes[0].gaps, data["g"].unique().to_list()
    assert limits(gaps.demographic_parity) == approx(brute_force([data], names), abs=1e-5)
    assert limits(gaps.equalized_odds) == approx(brute_force([data.filter(y=1), data.filter(y=0)], names), abs=1e-5)
    before, after = (each.tables[0].gaps.equalized_odds.exact for each in (result.a, result.b))
    assert gaps.equalized_odds.exact == after - before


@pytest.mark.parametrize("options", [{}, {"cluster": "c"}])
def test_the_parts_are_what_each_verb_gives_alone(options):
    data = pl.DataFrame(predictions(1))
    result = tarazu.audit(data, truth="y", a="a", b="b", by="g", **options)
    for name in "ab":
        got, alone = (
            getattr(result, name).tables[0],
            tarazu.audit(data, truth="y", pred=name, by="g", **options).tables[0],
        )
        assert [group.counts for group in got.groups] == [group.counts for group in alone.groups]
        assert limits(got.gaps.predictive_parity) == approx(limits(alone.gaps.predictive_parity))
    alone = tarazu.compare(data, truth="y", a="a", b="b", **options)
    assert (result.accuracy.table, result.accuracy.p.value) == (alone.table, approx(alone.p.value))
    own = tarazu.compare(data.filter(g="g1", y=1), scored=True, a="a", b="b", **options).difference
    assert limits(result.changes[0].groups[1].rates.tpr) == approx(limits(own))


@pytest.mark.parametrize("options", [{"cluster": "c"}, {"weight": "w"}])
def test_with_clusters_or_weights_the_gaps_intervals_are_subtracted(options):
    data = predictions(2)
    a, b = (
        tarazu.audit(data, pred=name, by="g", alpha=0.025, **options).tables[0].gaps.demographic_parity for name in "ab"
    )
    result = tarazu.audit(data, a="a", b="b", by="g", **options)
    assert limits(result.changes[0].gaps.demographic_parity) == approx((b.low - a.high, b.high - a.low))
    assert (result.accuracy, result.changes[0].gaps.equalized_odds.undefined.code) == (None, "no_reference")


def test_a_weighted_accuracy_comparison():
    data = predictions(3)
    accuracy = tarazu.audit(data, truth="y", a="a", b="b", by="g", weight="w").accuracy
    a, b = (np.average(data[name] == data["y"], weights=data["w"]) for name in "ab")
    plain = tarazu.compare(data, truth="y", a="a", b="b").difference
    assert (accuracy.difference.value, accuracy.p.exact) == (approx(b - a), None)
    assert accuracy.difference.high - accuracy.difference.low > 1.2 * (plain.high - plain.low)
