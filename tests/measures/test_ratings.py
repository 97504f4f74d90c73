"""Quadratic kappa, against scikit-learn."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

import tarazu

KAPPA = {"truth": "y", "metric": "quadratic-kappa"}


def ratings(seed, n=200):
    rng = np.random.default_rng(seed)
    y = rng.integers(1, 6, n)
    models = {name: (y + rng.integers(-reach, reach + 1, n)).clip(1, 5) for name, reach in (("a", 3), ("b", 1))}
    return pl.DataFrame(
        {"y": y, **models, "w": rng.random(n) + 0.1, "g": rng.integers(2, size=n), "c": np.arange(n) // 4}
    )


def theirs(rows, model, weight=None):
    return cohen_kappa_score(rows["y"], rows[model], labels=range(1, 6), weights="quadratic", sample_weight=weight)


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_weights_clusters_and_slices(seed):
    rows = ratings(seed)
    result = tarazu.compare(rows, a="a", b="b", **KAPPA, weight="w", cluster="c", by="g")
    assert (result.a.score.value, result.verdict) == (pytest.approx(theirs(rows, "a", rows["w"])), "b_better")
    for each in result.slices:
        own = rows.filter(g=int(each.key[0]))
        assert each.b.value == pytest.approx(theirs(own, "b", own["w"]))


def test_a_step_that_nobody_used_keeps_its_place():
    rows = ratings(0).filter(pl.col("y") != 2, pl.col("a") != 2)
    assert tarazu.score(rows, pred="a", **KAPPA).scores[0].value == pytest.approx(theirs(rows, "a"))


def test_one_rating_throughout_has_no_value():
    assert tarazu.score({"y": [0.7] * 9, "a": [0.7] * 9}, pred="a", **KAPPA).scores[0].value is None


def test_a_flawless_sample_leaves_room_for_mistakes():
    score = tarazu.score({"y": [1, 2, 3] * 5, "a": [1, 2, 3] * 5}, pred="a", **KAPPA).scores[0]
    assert score.value == 1
    assert score.low < 0.9


def test_a_nearer_rating_is_a_fix(tmp_path):
    tarazu.compare({"y": [1, 5, 3], "a": [3, 5, 3], "b": [2, 4, 3]}, a="a", b="b", **KAPPA, flips=tmp_path / "f.csv")
    assert pl.read_csv(tmp_path / "f.csv")["flip"].to_list() == ["fixed", "broke"]
