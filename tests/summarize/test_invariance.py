"""The order of rows, columns and files, the size of a table, and the route that it takes change no answer."""

import random
from collections import Counter
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from prepared import MESSY_CALLS, messy_table, outcome, prepared

from tarazu import InputError, compare
from tarazu.items import loading, recoding, rows

every_call = pytest.mark.parametrize("call", MESSY_CALLS)
SEEDS = range(3)


@every_call
def test_the_order_of_rows_and_columns(call):
    for seed in SEEDS:
        data = messy_table(seed)
        shuffled = data.sample(fraction=1, shuffle=True, seed=seed).select(reversed(data.columns))
        assert outcome(shuffled, **MESSY_CALLS[call]) == outcome(data, **MESSY_CALLS[call])


@every_call
def test_a_table_repeated_is_read_the_same(call, tmp_path):
    data, times = messy_table(0), 40
    pl.concat([data] * times).write_csv(tmp_path / "long.csv")
    once, often = outcome(data, **MESSY_CALLS[call]), outcome(tmp_path / "long.csv", **MESSY_CALLS[call])
    assert often["rows"] == Counter({row: times * count for row, count in once["rows"].items()})
    assert (often["groupings"], often["classes"]) == (once["groupings"], once["classes"])
    beyond_chance = {("runs_backwards", "score")}  # which takes more rows to show
    assert often["notes"].keys() - beyond_chance == once["notes"].keys()


@every_call
@pytest.mark.parametrize("route", ["held", "scratch file", "tally"])
def test_every_route(call, route, tmp_path, monkeypatch):
    data = messy_table(1)
    if route == "tally":
        data = pl.concat([data[:30]] * 10).sort("pet", "pet_a", "pet_b", "score", "rating", "ok", "w")
    data.write_parquet(tmp_path / "data.parquet")
    want = outcome(data, **MESSY_CALLS[call])
    monkeypatch.setattr(rows, "FEW_ROWS", 4)
    monkeypatch.setattr(recoding, "_LONG_MAPPING", 2)
    monkeypatch.setattr(loading, "_FIRST_ROWS", 20 if route == "tally" else 2)
    monkeypatch.setattr(loading, "MOST_HELD_CELLS", 0 if route == "scratch file" else 10**6)
    assert outcome(data if route == "held" else tmp_path / "data.parquet", **MESSY_CALLS[call]) == want


@pytest.mark.parametrize("seed", range(8))
def test_the_order_of_files_whose_ids_partly_overlap(seed, write):
    draw, files = random.Random(seed), []
    for name in "wxyz":
        ids = draw.sample(range(5), draw.choice([1, 4, 4, 5]))
        lines = [f"{item},{draw.choice(['Red', 'red']) if item % 2 else 'blue'},{draw.random()}\n" for item in ids]
        files.append(write(f"{name}.csv", "id,g,p\n" + "".join(lines)))

    def ranked(order):
        try:
            items = prepared(*order, count="many", id="id", pred="p", by=("g",), reads="SCORES", missing="wrong")
        except InputError as error:
            return error.message.code
        scores = {model.name: sorted(items.rows[f"output{model.run_indexes[0]}"]) for model in items.models}
        return scores, items.ledger, items.groupings

    assert all(ranked(order) == ranked(files) for order in list(permutations(files))[::5])


@every_call
def test_a_frequency_is_that_many_rows(call):
    data = messy_table(2).with_columns(n=pl.int_range(pl.len()) % 4)
    spelt_out = data.filter(pl.col("n") > 0).with_columns(n=pl.int_ranges("n")).explode("n")
    assert outcome(data, frequency="n", **MESSY_CALLS[call]) == outcome(spelt_out, **MESSY_CALLS[call])


@pytest.mark.parametrize("threads", [1, 3])
def test_the_number_of_cores_changes_no_digit(threads, monkeypatch):
    rng = np.random.default_rng(0)
    columns = {name: rng.lognormal(size=300_000) for name in ("truth", "a", "b", "weight")}
    usual = compare(**columns, metric="rmse").to_dict()
    monkeypatch.setattr(pl, "thread_pool_size", lambda: threads)
    assert compare(**columns, metric="rmse").to_dict() == usual
