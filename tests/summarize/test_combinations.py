"""Measures, designs and routes taken together. All data is synthetic."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from synthetic import limits, predictions

import tarazu
from tarazu import InputError, OptionError
from tarazu.items import codes, loading, rows
from tarazu.stats.rates import clopper_pearson
from tarazu.summarize.local import blocks, cluster_patterns, clusters, patterns

TWO = {"truth": "y", "a": "a", "b": "b"}
CALLS = {
    "slices": (tarazu.compare, TWO | {"by": "g", "each_class": True}),
    "suite": (tarazu.compare, TWO | {"task": "g", "metric": "mcc", "frequency": "n"}),
    "folds": (tarazu.rank, {"truth": "y", "model": ["a", "b"], "fold": "half", "metric": "macro-f1"}),
    "filter": (tarazu.score, {"truth": "y", "pred": "a", "metric": "f1", "where": {"g": "g1"}}),
    "audit": (tarazu.audit, TWO | {"by": "g", "control": "half"}),
}


def leaves(value, path=""):
    if isinstance(value, dict | list):
        named = value.items() if isinstance(value, dict) else enumerate(value)
        return {at: leaf for name, each in named for at, leaf in leaves(each, f"{path}/{name}").items()}
    return {path: value}


def figures(result):
    found = leaves(result.to_dict())
    return {at: approx(leaf, rel=1e-6, abs=1e-9) if isinstance(leaf, float) else leaf for at, leaf in found.items()}


def clustered_rows(count=500):
    place = pl.int_range(pl.len())
    return pl.DataFrame(predictions(5, n=1200, clusters=count)).with_columns(n=place % 3, half=place % 2)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("count", [1, 500])
def test_clusters_summed_by_their_patterns(call, count, monkeypatch):
    (verb, given), data, found = CALLS[call], clustered_rows(count), []

    def watched(*arguments):
        found.append(cluster_patterns.cluster_patterns(*arguments))
        return found[-1]

    want = figures(verb(data, cluster="c", **given))
    monkeypatch.setattr(patterns, "_WORTH_IT", 1)
    monkeypatch.setattr(cluster_patterns, "_WORTH_IT", 1)
    monkeypatch.setattr(cluster_patterns, "_SMALL_PRODUCT", 1)
    monkeypatch.setattr(clusters, "_SPARE", 1000)
    monkeypatch.setattr(clusters, "cluster_patterns", watched)
    assert leaves(verb(data, cluster="c", **given).to_dict()) == want
    assert any(found) if count > 1 else found


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("cluster", [None, "c"])
def test_rows_spilt_and_read_in_blocks(call, cluster, tmp_path, monkeypatch):
    (verb, given), path = CALLS[call], tmp_path / "rows.csv"
    clustered_rows().write_csv(path)
    want = figures(verb(path, cluster=cluster, **given))
    monkeypatch.setattr(loading, "_FIRST_ROWS", 2)
    monkeypatch.setattr(loading, "MOST_HELD_CELLS", 0)
    monkeypatch.setattr(blocks, "_LEAST_ROWS", 97)
    monkeypatch.setattr(blocks, "_MOST_CELLS", 1)
    monkeypatch.setattr(clusters, "_BLOCK", 16)
    assert leaves(verb(path, cluster=cluster, **given).to_dict()) == want


@pytest.mark.parametrize("odd", [None, "", "g9", " G1"])
def test_text_held_as_codes_keeps_a_value_that_the_sample_missed(odd, monkeypatch):
    words = pl.col("y", "a", "b").replace_strict({0: "cat", 1: "dog"})
    data = clustered_rows().with_columns(words)
    data[1, "g"], data[3, "a"] = odd, "bird"
    given = TWO | {"by": "g", "cluster": "c", "metric": "macro-f1"}
    want = figures(tarazu.compare(data, **given))
    monkeypatch.setattr(rows, "FEW_ROWS", 16)
    monkeypatch.setattr(codes, "_SAMPLE", 16)
    monkeypatch.setattr(codes, "_LEAST_TEXTS", 100)
    assert leaves(tarazu.compare(data, **given).to_dict()) == want


@pytest.mark.parametrize("dtype", [np.int8, np.int16])
def test_cluster_ids_that_span_a_narrow_type(dtype):
    data, most = predictions(6, n=20_000), np.iinfo(dtype).max
    ids = np.random.default_rng(6).integers(-most, most, 20_000)
    narrow, wide = (tarazu.compare(data | {"c": each}, cluster="c", **TWO) for each in (ids.astype(dtype), ids))
    assert narrow.clusters.count == len(set(ids))
    assert limits(narrow.difference) == approx(limits(wide.difference))


@pytest.mark.parametrize("given", [{"repeats": "mean"}, {"metric": "pass@2"}, {"run": "seed"}])
def test_filtered_items_with_several_runs_count_by_their_frequency(given):
    items = pl.DataFrame({"id": [1, 2, 3, 4], "n": [5, 7, 11, 0], "split": ["test", "test", "dev", "dev"]})
    data = items.join(pl.DataFrame({"seed": [1, 2], "ok": [0, 1]}), how="cross")
    result = tarazu.score(data, scored=True, pred="ok", id="id", frequency="n", where={"split": "test"}, **given)
    assert (result.rows.read, result.rows.used) == (23, 12)


@pytest.mark.parametrize("metric", ["mae", "rmse"])
@pytest.mark.parametrize("unit", [1e-90, 1e-18, 1e90])
def test_the_unit_of_a_quantity_changes_nothing(metric, unit):
    data = pl.DataFrame(np.random.default_rng(7).normal(size=(100, 3)), ["y", "a", "b"])
    plain, scaled = (tarazu.compare(each, metric=metric, **TWO) for each in (data, data * unit))
    assert [limit / unit for limit in limits(scaled.difference)] == approx(limits(plain.difference))


def test_scores_whose_squares_would_vanish():
    tiny = [1e-200, 3e-200, 2e-200]
    with pytest.raises(InputError, match="too close to zero"):
        tarazu.compare(a=tiny, b=tiny[::-1], scored=True)
    assert tarazu.compare(a=tiny, b=[0.5, 0.2, 0.2], scored=True).difference.value == approx(0.3)
    assert tarazu.score(truth=[0, 1, 1], pred=tiny, metric="auc").scores[0].value == 1


def test_a_strict_level_on_three_clusters_has_limits():
    tail, three = np.array([0.000625]), np.array([1.88235294])
    found = clopper_pearson(np.array([4 / 15]), np.array([5.79317121]), tail, three)
    assert (found.low[0], found.high[0]) == approx((0, 1))


def test_a_pilot_whose_models_never_differ():
    labels = [0, 1, 2] * 20
    with pytest.raises(InputError, match="no noise"):
        tarazu.power(pilot=tarazu.compare(truth=labels, a=labels, b=labels, metric="macro-f1"), n=500)


def test_advice_on_a_missing_output_can_be_followed():
    given = {"truth": [0, 1, 1], "pred": [0.2, None, 0.9], "missing": "wrong"}
    with pytest.raises(InputError, match="no worst output"):
        tarazu.score(metric="mae", **given)
    with pytest.raises(OptionError, match="An audit cannot"):
        tarazu.audit(metric="brier", by=["x", "x", "y"], **given)


def judged_marks():
    data = predictions(8)
    return data["a"], np.where(np.arange(400) % 2, data["y"], np.nan)


def test_people_and_their_judge_both_mark_wrong_as_minus_one():
    judge, people = judged_marks()
    signed = tarazu.score(pred=2 * judge - 1, gold=[2 * people - 1], scored=True)
    assert signed.scores == tarazu.score(pred=judge, gold=[people], scored=True).scores


def test_people_who_score_on_another_scale():
    judge, people = judged_marks()
    given = {"pred": judge, "gold": [4 * people + 1], "scored": True}
    assert tarazu.score(**given).scores[0].metric.unit == "number"
    with pytest.raises(InputError, match="range"):
        tarazu.score(range=(0, 1), **given)


def test_a_task_that_people_did_not_score():
    judge, people = judged_marks()
    people[-2:] = np.nan
    result = tarazu.score(pred=judge, gold=[people], scored=True, task=np.arange(400) >= 398)
    assert "people scored none of the items" in result.scores[0].undefined.message


@pytest.mark.parametrize("score", [0.1, 0.3, 0.7])
def test_rounding_is_no_spread(score):
    """Where every score is the same, a cluster's rows count as copies."""
    result = tarazu.score(pred=np.full(70, score), cluster=np.arange(70) // 7, scored=True)
    assert result.clusters.design_effect == approx(7)


def test_a_weighted_auc_stays_within_its_range():
    for seed in range(20):
        weight = np.random.default_rng(seed).random(12)
        for scores in (np.arange(12), -np.arange(12)):
            (auc,) = tarazu.score(truth=np.arange(12) < 5, pred=scores, weight=weight, metric="auc").scores
            assert 0 <= auc.low <= auc.value <= auc.high <= 1
