"""Spark tables, on real executors, against the embedded engine's answers."""

import os
import sys
from functools import partial

import numpy as np
import polars as pl
import pytest
from synthetic import predictions

import tarazu
from tarazu.items import engine

pytestmark = pytest.mark.spark
ROWS = 3000


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    session = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture(scope="module")
def tables(spark, tmp_path_factory):
    """The same tables in Polars and in Spark."""
    rng = np.random.default_rng(0)
    wide = pl.DataFrame(predictions(0, n=ROWS, classes=3, clusters=700)).with_row_index("id")
    wide = wide.with_columns(
        pl.col("id").cast(pl.Int64), s=rng.random(ROWS), t=rng.random(ROWS) ** 0.9, u=rng.random(ROWS)
    )
    wide = wide.with_columns(
        pl.col("y").replace_strict({0: "Refund", 1: "billing", 2: None}).alias("the.label"),
        messy=pl.col("a").replace_strict({0: " refund", 1: "Billing", 2: "NA"}),
        tidy=pl.col("b").replace_strict({0: "refund", 1: "billing", 2: "other"}),
        chat=pl.format("{}{}", "c", pl.when(pl.col("id") % 2 == 0).then(pl.lit(" ")).otherwise(pl.lit(""))),
        text_score=pl.when(pl.col("id") == 5).then(pl.lit("۰٫۹")).otherwise(pl.col("s").cast(pl.String)),
        nan_score=pl.when(pl.col("id") < 9).then(float("nan")).otherwise("s"),
        right=pl.col("a") == pl.col("y"),
        also_right=pl.col("b") == pl.col("y"),
        lucky=pl.col("u") < 0.7,
    )
    local = {
        "wide": wide,
        "old": wide.select("id", "y", "c", p="a"),
        "new": wide.select(pl.col("id").cast(pl.String), "y", p="b").reverse().head(ROWS - 4),
        "long": wide.select(pl.col("id") // 2, "right", "also_right", "lucky").unpivot(index="id"),
        "side": wide.select("id", "g"),
    }
    folder = tmp_path_factory.mktemp("tables")
    for name, table in local.items():
        table.write_parquet(folder / f"{name}.parquet")
    return local, {name: spark.read.parquet(str(folder / f"{name}.parquet")).repartition(2) for name in local}


CALLS = {
    "labels": lambda t: tarazu.compare(t["wide"], truth="the.label", a="messy", b="tidy", missing="wrong", by="g"),
    "clusters": lambda t: tarazu.compare(t["wide"], truth="y", a="a", b="b", cluster="chat"),
    "numbers": lambda t: tarazu.compare(t["wide"], scored=True, a="text_score", b="t", cluster="c"),
    "macro_f1": lambda t: tarazu.compare(t["wide"], truth="y", a="a", b="b", metric="macro-f1", cluster="c"),
    "join": lambda t: tarazu.compare([t["old"], t["new"]], id="id", truth="y", pred="p", cluster="c", missing="drop"),
    "rank": lambda t: tarazu.rank(t["wide"], scored=True, model=["right", "also_right", "lucky"], cluster="c"),
    "rank_numbers": lambda t: tarazu.rank(t["wide"], scored=True, model=["s", "t", "u"]),
    "repeats": lambda t: tarazu.rank(
        t["long"], scored=True, id="id", model_column="variable", pred="value", repeats="mean"
    ),
    "audit": lambda t: tarazu.audit(
        t["wide"], truth="right", pred="nan_score", threshold=0.5, by=["g", "y"], missing="drop"
    ),
    "median": lambda t: tarazu.audit(t["wide"], pred="s", threshold="median", by="g", impact=True),
    "side_table": lambda t: tarazu.audit(
        t["old"], with_=t["side"], id="id", truth="y", pred="p", by="g", each_class=True
    ),
    "sampling": lambda t: tarazu.audit(
        t["wide"], truth="right", a="lucky", b="also_right", by="g", weight="w", cluster="c"
    ),
}


def flattened(node, number, path=""):
    if not isinstance(node, dict | list):
        return {path: number(node) if isinstance(node, float) else node}
    parts = node.items() if isinstance(node, dict) else enumerate(node)
    return {key: value for name, part in parts for key, value in flattened(part, number, f"{path}.{name}").items()}


@pytest.mark.parametrize("name", CALLS)
def test_spark_gives_the_same_answer_and_returns_only_a_tally(tables, name, monkeypatch):
    local, remote = tables
    want, collect, fetched = CALLS[name](local), engine.collect, []

    def counting_collect(frame, **options):
        table = collect(frame, **options)
        fetched.extend([] if engine.is_local(frame) else [table])
        return table

    monkeypatch.setattr(engine, "collect", counting_collect)
    assert flattened(CALLS[name](remote).to_dict(), float) == flattened(
        want.to_dict(), partial(pytest.approx, rel=1e-7)
    )
    assert 0 < max(map(len, fetched)) < 100


def test_errors_name_the_cause(tables):
    _, remote = tables
    with pytest.raises(tarazu.InputError, match="--missing"):
        tarazu.compare([remote["old"], remote["new"]], id="id", truth="y", pred="p")
    with pytest.raises(tarazu.LimitError, match="'id'"):
        tarazu.audit(remote["wide"], pred="right", by="id")
