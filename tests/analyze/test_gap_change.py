"""Two models' audits on the same rows."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats
from synthetic import limits, predictions

import tarazu


def _two_groups(before, after, clusters=200):
    """Synthetic decisions whose gap goes from `before` to `after`. Both groups are in every cluster."""
    rng, row = np.random.default_rng(0), np.arange(10 * clusters)
    luck = rng.normal(size=len(row)) + 0.5 * rng.normal(size=clusters)[row // 10]
    a, b = (stats.norm.cdf(luck + rng.normal(0, 0.3, len(row)), scale=1.16) for _ in "ab")
    return {"a": a < 0.3 + before * (row % 2), "b": b < 0.3 + after * (row % 2), "by": row % 2, "cluster": row // 10}


@pytest.mark.parametrize("is_clustered", [False, True])
def test_a_clear_gap_changes_as_a_paired_contrast_does(is_clustered):
    data = _two_groups(0.3, 0.22)
    d = (data["b"].astype(int) - data["a"]).reshape(200, 5, 2)
    if is_clustered:
        contrasts = d.mean(axis=1) @ [-1, 1]
        # CR3 for the contrast, but for each group's variance being no less than that of independent rows.
        error = stats.sem(contrasts) * np.sqrt(200 / 199)
    else:
        data.pop("cluster")
        error = np.linalg.norm(stats.sem(d.reshape(-1, 2)))
    change = tarazu.audit(**data).changes[0].gaps.demographic_parity
    assert change.value == approx(d.mean(axis=(0, 1)) @ [-1, 1])
    assert change.high - change.value == approx(stats.norm.isf(0.9 * 0.025) * error, rel=0.1 if is_clustered else 1e-6)
    assert change.high < 0


@pytest.mark.parametrize("options", [{}, {"cluster": "c"}, {"weight": "w"}])
@pytest.mark.parametrize("groups", [2, 6])
def test_swapping_the_models_mirrors_every_change(groups, options):
    data = predictions(groups, n=1500, groups=groups)
    forth, back = (tarazu.audit(data, truth="y", a=a, b=b, by="g", **options) for a, b in ("ab", "ba"))
    for gap in ("demographic_parity", "equalized_odds", "predictive_parity", "accuracy_parity"):
        change, mirrored = (getattr(each.changes[0].gaps, gap) for each in (forth, back))
        before, after = (getattr(each.tables[0].gaps, gap).value for each in (forth.a, forth.b))
        assert change.low < change.value == approx(after - before)
        assert limits(mirrored) == approx((-change.high, -change.low))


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
    own = tarazu.compare(data.filter(g="g1", y=1), scored=True, a="a", b="b", **options).cautious
    assert limits(result.changes[0].groups[1].rates.tpr) == approx(limits(own))


def test_without_a_reference_only_selection_can_change():
    result = tarazu.audit(predictions(2), a="a", b="b", by="g")
    assert (result.accuracy, result.changes[0].gaps.equalized_odds.undefined.code) == (None, "no_reference")


def test_a_weighted_accuracy_comparison():
    data = predictions(3)
    accuracy = tarazu.audit(data, truth="y", a="a", b="b", by="g", weight="w").accuracy
    a, b = (np.average(data[name] == data["y"], weights=data["w"]) for name in "ab")
    plain = tarazu.compare(data, truth="y", a="a", b="b").difference
    assert (accuracy.difference.value, accuracy.p.exact) == (approx(b - a), None)
    assert accuracy.cautious.high - accuracy.cautious.low > 1.2 * (plain.high - plain.low)
