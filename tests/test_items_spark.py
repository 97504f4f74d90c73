"""Spark tables give the same clean items as tables in memory."""

import polars as pl
import pytest
from prepared import FOLDINGS, MESSY_CALLS, hard_texts, messy_table, outcome

from tarazu.items import engine
from tarazu.items.rows import Rows

pytestmark = pytest.mark.spark


@pytest.fixture
def remote(spark):
    return lambda table: spark.createDataFrame(pl.DataFrame(table).to_arrow()).repartition(2)


@pytest.mark.parametrize("call", MESSY_CALLS)
def test_messy_cells(remote, call):
    data = messy_table(0)
    assert outcome(remote(data), **MESSY_CALLS[call]) == outcome(data, **MESSY_CALLS[call])


@pytest.mark.parametrize("folding", FOLDINGS)
def test_spark_folds_as_python_does(remote, folding):
    in_engine, in_python = FOLDINGS[folding]
    rows = Rows(engine.from_native(remote({"text": hard_texts(0, 3000)})))
    folded = engine.collect(in_engine(rows, "text", "folded").frame.select("text", "folded"))
    assert [(text, each) for text, each in folded.rows() if each != in_python(text)] == []


LONG = pl.DataFrame(
    [
        {
            "m": model,
            "t": task,
            "seed": seed,
            "id": f" {item}",
            "p": (item + seed + len(model)) % 2,
            "user_id": item // 2,
        }
        for model in ("A", "Bb")
        for task in "xy"
        for seed in (1, 2)
        for item in range(5)
    ]
)
TEXTS = pl.DataFrame({"i": range(11_000)}).select(
    y=pl.format("پاسخ درست {}", "i"), a=pl.format("پاسخدرست {} ", pl.col("i") // 2 * 2), b=pl.lit("پاسخ درست ۷")
)
LISTS = pl.DataFrame({"y": [["x", "y"], ["z"], None], "a": ["y", "x", "x"], "b": ["X", "z", "z"]})
PAIRED = {"model_column": "m", "id": "id", "pred": "p", "a": "A", "b": "Bb", "task": "t", "reads": "SCORES"}


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (LONG[1:], PAIRED | {"run": "seed", "missing": "wrong"}),
        (LONG, PAIRED | {"repeats": "mean"}),
        (LONG, PAIRED | {"reads": "RUNS", "where": {"t": ("x",)}}),
        (pl.concat([LONG] * 10), {"a": "p", "b": "p", "reads": "SCORES", "by": ("t",), "find_cluster": False}),
        (TEXTS, {"truth": "y"}),
        (LISTS, {"truth": "y"}),
    ],
    ids=["runs", "repeats", "tries", "tally", "free text", "lists"],
)
def test_other_shapes(remote, data, options):
    assert outcome(remote(data), **options) == outcome(data, **options)
