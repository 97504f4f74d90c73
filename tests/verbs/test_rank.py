"""Many models."""

import pickle

import numpy as np
import polars as pl
import pytest
from pytest import approx
from synthetic import limits, reference

import tarazu


def board(seed, numeric, models=5, n=300):
    rng = np.random.default_rng(seed)
    scores = rng.random((n, 1)) + rng.random((n, models)) + np.linspace(0, 0.25, models)
    columns = (scores / 2.25 if numeric else scores > 1).T
    return pl.DataFrame({f"m{at}": column for at, column in enumerate(columns)} | {"c": rng.integers(0, 25, n)})


@pytest.mark.parametrize("correction", ["holm", "bh"])
@pytest.mark.parametrize("case", reference("many"), ids=lambda case: case["name"])
def test_against_r(case, correction):
    result = tarazu.rank(
        {str(at): column for at, column in enumerate(np.array(case["matrix"]).T)}, scored=True, correction=correction
    )
    assert (result.omnibus.statistic, result.omnibus.df, result.omnibus.p.value) == approx(
        (case["q"], case["df"], case["p"])
    )
    pairs = {frozenset((pair.a, pair.b)): pair for pair in result.pairs}
    for want in case["pairs"]:
        pair = pairs[frozenset((str(want["a"]), str(want["b"])))]
        assert (pair.p.value, pair.p_adjusted.value) == approx((want["p_exact"], want[f"p_{correction}"]))


@pytest.mark.parametrize("lower_is_better", [False, True])
@pytest.mark.parametrize("cluster", [None, "c"])
@pytest.mark.parametrize("numeric", [False, True])
def test_every_pair_gets_the_two_model_test(numeric, cluster, lower_is_better):
    data, options = board(0, numeric), {"scored": True, "cluster": cluster, "lower_is_better": lower_is_better}
    result = tarazu.rank(data, model="m*", correction="none", **options)
    for pair in result.pairs:
        alone = tarazu.compare(data, a=pair.a, b=pair.b, **options)
        assert (pair.p.value, *limits(pair.difference)) == approx((alone.p.value, *limits(alone.difference)))
        assert pair.verdict == alone.verdict
    means = [data[model.name].mean() for model in result.models]
    assert means == sorted(means, reverse=not lower_is_better)
    assert (result.omnibus is None) == bool(numeric or cluster)
    for model in result.models:
        decided = [pair for pair in result.pairs if pair.verdict == "a_better"]
        above, below = sum(pair.b == model.name for pair in decided), sum(pair.a == model.name for pair in decided)
        assert (model.rank_low, model.rank_high, model.tied_for_first) == (1 + above, 5 - below, not above)


def test_identical_models_are_all_tied():
    result = tarazu.rank({name: [1, 0, 1, 1] for name in "xyz"}, scored=True)
    assert (result.omnibus.p.value, [(model.rank_low, model.rank_high) for model in result.models]) == (1, [(1, 3)] * 3)


def test_every_shape_gives_the_same_board(tmp_path):
    wide = board(1, numeric=False).drop("c").with_row_index("id")
    want = tarazu.rank(wide, scored=True, id="id")
    long = wide.unpivot(index="id").sample(fraction=1, shuffle=True, seed=0)
    wide.write_csv(tmp_path / "wide.csv")
    for name in wide.columns[1:]:
        wide.select("id", value=name).write_parquet(tmp_path / f"{name}.parquet")
    for got in (
        tarazu.rank(tmp_path / "wide.csv", scored=True, ignore="id"),
        tarazu.rank(long, scored=True, id="id", model_column="variable", pred="value"),
        tarazu.rank(sorted(tmp_path.glob("*.parquet")), scored=True, id="id", pred="value"),
        pickle.loads(pickle.dumps(want)),
    ):
        assert (got.models, got.pairs) == (want.models, want.pairs)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ({"row": [1, 2, 3], "a": [1, 0, 1], "b": [0, 0, 1]}, {"scored": True}),
        ({"row": ["x", "y", "z"], "a": [1, 0, 1], "b": [0, 0, 1]}, {"scored": True}),
        ({"row": range(30), "y": [0, 1, 2] * 10, "a": [0, 1, 1] * 10, "b": [0, 2, 2] * 10}, {"truth": "y"}),
    ],
)
def test_a_column_that_is_no_model_must_be_ignored(data, options):
    with pytest.raises(tarazu.InputError, match=r"(?s)'row'.*ignore="):
        tarazu.rank(data, **options)
    assert {model.name for model in tarazu.rank(data, ignore="row", **options).models} == {"a", "b"}


def test_swe_bench_has_three_systems_tied_for_first(public_data):
    result = tarazu.rank(public_data / "swebench_verified.csv", scored=True, id="instance_id", ignore="repo")
    assert [model.tied_for_first for model in result.models] == [True] * 3 + [False] * 21
    assert sum(pair.verdict != "inconclusive" for pair in result.pairs) == 199
    assert len(str(result).splitlines()) < 60
