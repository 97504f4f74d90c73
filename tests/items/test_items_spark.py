"""Spark tables give the same clean items as tables in memory."""

import polars as pl
import pytest
from prepared import FOLDINGS, MESSY_CALLS, hard_texts, messy_table, outcome

from tarazu.items import engine
from tarazu.items.rows import RowSet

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
    rows = RowSet(engine.from_native(remote({"text": hard_texts(0, 3000)})))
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
SPANS = pl.DataFrame({name: [[{"start": 0, "label": name}, {"start": 1, "label": "y"}], []] for name in "yab"})
VECTORS = pl.DataFrame({"y": [[0, 1, 1], [1, 0, 0]], "a": [[0, 1, 0], [0, 0, 0]], "b": [[1, 1, 1], [1, 0, 0]]})
MARKED = pl.DataFrame(
    {
        "y": ["Rock'n’roll, 1,000 or 3.5%!", None, "«سلام»،کارت؟", "你好，世界。"],
        "a": [["well-known", "'tis"], ["x"], [], None],
        "b": ["a (1)", "...", "", "e\u0301's"],
    }
)
VOTES = pl.DataFrame({"left": ["a1", "b1", "c1", "b1"], "right": ["b1", "a1", "a1", "a1"], "w": ["A", "A", "B", "tie"]})
BACKWARDS = pl.DataFrame({"y": [0, 1] * 20, "a": [1.5, -2.0] * 20, "b": [0.0, 1.0] * 20})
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
        (SPANS, {"truth": "y", "lists": "set", "reads": "CLASSES"}),
        (VECTORS, {"truth": "y", "lists": "set", "reads": "CLASSES"}),
        (MARKED, {"truth": "y", "reads": "TEXTS"}),
        (VOTES, {"winner": "w", "a": "a1", "b": "b1", "reads": "SCORES"}),
        (BACKWARDS, {"truth": "y", "reads": "RANKS", "positive": ("1",)}),
        (LONG, PAIRED | {"task": None, "repeats": "mean"}),
    ],
    ids=[
        "runs",
        "repeats",
        "tries",
        "tally",
        "free text",
        "lists",
        "spans",
        "vectors",
        "marks",
        "votes",
        "backwards",
        "divided",
    ],
)
def test_other_shapes(remote, data, options):
    assert outcome(remote(data), **options) == outcome(data, **options)
