"""One table, held in every way that Python offers, gives the same answers."""

import random
from collections import Counter
from datetime import date
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tarazu
from tarazu import InputError

draw = random.Random(1)
ROWS = [
    {
        "id": number,
        "truth": draw.choice([0, 1, 1, None]),
        "old": draw.choice([True, False]),
        "new": draw.choice(["yes", "no", "No"]),
        "score": draw.choice([0.1, 0.5, 0.9, None]),
        "group": draw.choice(["زن", "NA", "b", None]),
        "weight": draw.randint(1, 4),
    }
    for number in range(120)
]


def columns(rows):
    return {name: [row[name] for row in rows] for name in rows[0]}


def saved(method):
    def save(rows, path):
        getattr(pl.DataFrame(rows), method)(path)
        return path

    return save


KINDS = {
    "records": lambda rows, _: rows,
    "lists": lambda rows, _: columns(rows),
    "numpy": lambda rows, _: {name: column.to_numpy() for name, column in pd.DataFrame(rows).items()},
    "pandas": lambda rows, _: pd.DataFrame(rows).set_index("id"),
    "pandas object": lambda rows, _: pd.DataFrame(rows, dtype=object),
    "pandas nullable": lambda rows, _: pd.DataFrame(rows).convert_dtypes(),
    "pandas arrow": lambda rows, _: pd.DataFrame(rows).convert_dtypes(dtype_backend="pyarrow"),
    "pandas categorical": lambda rows, _: pd.DataFrame(rows).astype("category"),
    "polars": lambda rows, _: pl.DataFrame(rows),
    "polars lazy": lambda rows, _: pl.LazyFrame(rows).cast({pl.String: pl.Categorical}),
    "pyarrow": lambda rows, _: pa.Table.from_pylist(rows),
    "duckdb": lambda rows, _: duckdb.from_arrow(pa.Table.from_pylist(rows)),
    "csv": saved("write_csv"),
    "json lines": saved("write_ndjson"),
    "parquet": saved("write_parquet"),
    "xlsx": saved("write_excel"),
}


@pytest.fixture(params=KINDS)
def data(request, tmp_path):
    return KINDS[request.param](ROWS, tmp_path / "data.any")


def test_compare(data):
    result = tarazu.compare(data, truth="truth", a="old", b="new")
    labelled = [row for row in ROWS if row["truth"] is not None]
    expected = Counter((row["old"] == row["truth"], (row["new"] == "yes") == row["truth"]) for row in labelled)
    assert list(result.to_dict()["table"].values()) == [expected[a, b] for a in (True, False) for b in (True, False)]
    assert result.rows.left_out == {"missing_reference": len(ROWS) - len(labelled)}


def test_audit(data):
    options = {"truth": "truth", "pred": "score", "threshold": 0.5, "weight": "weight", "missing": "drop"}
    table = tarazu.audit(data, by="group", **options).tables[0]
    scored = [row for row in ROWS if row["score"] is not None]
    assert table.missing_group == sum(row["group"] is None for row in scored)
    assert {group.key[0] for group in table.groups} == {"زن", "NA", "b"}
    for group in table.groups:
        rows = [row for row in scored if row["group"] == group.key[0]]
        rate = sum(row["weight"] for row in rows if row["score"] >= 0.5) / sum(row["weight"] for row in rows)
        assert group.rates.selection_rate.value == pytest.approx(rate)
        assert group.counts.fn == sum(row["truth"] == 1 and row["score"] < 0.5 for row in rows)


def test_join_with_ids_as_text(data):
    side = pl.DataFrame({"id": [str(row["id"]) for row in ROWS], "gold": [row["old"] for row in ROWS]}).reverse()
    ranking = tarazu.rank(data, with_=side, id="id", truth="gold", model=["old", "new"])
    agreeing = sum(row["old"] == (row["new"] == "yes") for row in ROWS)
    assert [model.score.value for model in ranking.models] == pytest.approx([1, agreeing / len(ROWS)])


@pytest.mark.parametrize(
    "values",
    [
        (1, 0, 0),
        ["1", False, 0.0],
        [np.int64(1), np.int64(0), np.int64(0)],
        [Decimal("1.0"), Decimal(0), Decimal(0)],
        np.array([[1], [0], [0]], np.uint8),
        np.array([b"1", b"0", b"0"]),
        pd.array([True, False, False]),
        pd.Series([1, 0, 0], dtype="Sparse[int]"),
        pd.DataFrame({"one column": [1, 0, 0]}),
        pl.Series(["y", "n", "n"], dtype=pl.Enum(["n", "y", "unused"])),
        pa.chunked_array([[1], [0, 0]]),
    ],
    ids=lambda values: type(values).__name__,
)
def test_arrays(values):
    table = tarazu.compare(truth=[1, 0, 1], a=values, b=[1, 0, 1]).table
    assert (table.both_right, table.only_b_right) == (2, 1)


@pytest.mark.parametrize(
    ("groups", "names"),
    [
        (pd.Categorical(["a", "b", None], categories=["a", "unused", "b"]), ["a", "b"]),
        (pd.cut(pd.Series([5, 20, 99]), [0.5, 9.5, 50.5]), ["(0.5, 9.5]", "(9.5, 50.5]"]),
        (np.array([1, 2, np.nan]), ["1", "2"]),
        (np.array(["2020-01-01", "2020-01-02", "NaT"], "M8[ns]"), ["2020-01-01", "2020-01-02"]),
        ([date(2020, 1, 1), date(2020, 1, 2), None], ["2020-01-01", "2020-01-02"]),
    ],
)
def test_groups_of_any_type(groups, names):
    table = tarazu.audit(pred=[1, 0, 1], by=groups).tables[0]
    assert ([group.key[0] for group in table.groups], table.missing_group) == (names, 1)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([1], "equal lengths"),
        (pd.Series([1, 0], index=[1, 0]), "different indexes"),
        (np.ones((2, 2, 2)), "shape"),
        (pd.DataFrame(np.eye(2)), "2 columns"),
        ({1, 0}, "type .set."),
        ([Decimal(1), Decimal("NaN")], "missing="),
    ],
)
def test_arrays_that_do_not_fit(values, message):
    with pytest.raises(InputError, match=message):
        tarazu.compare(truth=pd.Series([1, 0]), a=[1, 0], b=values)


def test_the_table_is_left_as_it_was():
    frame = pd.DataFrame(ROWS)
    tarazu.compare(frame, truth="truth", a="old", b=[1] * len(ROWS))
    assert frame.equals(pd.DataFrame(ROWS))
