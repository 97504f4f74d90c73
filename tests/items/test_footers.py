"""Rows of totals never become items, and ordinary rows that look like them do."""

import csv
import json
import random
import re
import statistics

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from reading import read

import tarazu
from tarazu import InputError
from tarazu.items.checks import footers

MARKS = "id,a,b\nq1,1,1\nq2,0,1\nq3,0,0\n"
LABELS = "id,y,a,b\nq1,x,x,x\nq2,y,x,y\nq3,z,z,x\n"
SCORES = "id,a,b\nq1,0.91,0.42\nq2,0.35,0.77\nq3,0.6,0.1\n"

CERTAIN = {
    "totals and rates": MARKS + "Total,1,2\nAccuracy,0.33,0.67\n",
    "percentages": MARKS + "Accuracy (%),33.3,66.7\n",
    "percent signs": MARKS + "\nOVERALL:,33%,67%\n",
    "fractions": MARKS + "Total correct,1/3,2/3\n",
    "persian": MARKS + "جمع كل,۱,۲\nمیانگین,۰٫۳۳,۰٫۶۷\n",
    "decimal commas": MARKS.replace(",", ";") + "Average;0,33;0,67\n",
    "a mean and a deviation": SCORES + "mean,0.62,0.43\nstd,0.28,0.34\n",
    "a mean with its deviation": SCORES + "Mean,0.62 ± 0.28,0.43 ± 0.34\n",
    "label on the right": "a,b,id\n1,1,q1\n0,1,q2\n0,0,q3\n1,2,Total\n",
    "a running number": "n,id,a\n1,q1,0.91\n2,q2,0.35\n3,q3,0.6\n4,Mean,0.62\n",
    "true and false": "id,a\nq1,TRUE\nq2,TRUE\nq3,FALSE\nTotal,2\n",
}
DOUBTFUL = {
    "rates under labels": LABELS + "Accuracy,,0.667,0.667\n",
    "counts under labels": LABELS + "Total correct,3,2,2\n",
    "several, with a weaker word first": MARKS + "Correct,1,2\nTotal,3,3\n",
    "out of date": MARKS + "Total,5,6\n",
    "a weighted mean": SCORES + "Overall,0.63,0.44\n",
    "no label": MARKS + ",0.33,0.67\n",
    "means with no label": SCORES + ",0.62,0.43\n",
    "an unknown label": MARKS + MARKS[7:].replace("q", "r") * 3 + "Yhteensä,4,8\n",
    "means under an unknown label": SCORES + "Keskiarvo,0.62,0.43\n",
    "a sign under numbers": "id,a\n7,0.91\n3,0.35\n9,0.6\nΣ,1.86\n",
    "formulas without values": MARKS + "Total,,\n",
    "subtotals": MARKS + "Total,1,2\nq4,1,1\nq5,1,1\nq6,1,0\nTotal,3,2\n",
    "subtotals of repeated ids": "id,a\nq1,1\nq2,1\nq3,0\nTotal,2\nq1,1\nq2,1\nq3,1\nTotal,3\n",
    "a total for each model": "model,id,a\nA,q1,1\nA,q2,1\nA,q3,0\nA,Total,2\nB,q1,1\nB,q2,1\nB,q3,0\nB,Total,2\n",
    "thousands": 'id,a\nq1,900\nq2,800\nq3,$700\nTotal,"$2,400.50"\n',
    "sums that are also marks": "id,a,b\nq1,1,0\nq2,0,1\nTotal,1,1\n",
    "repeated": MARKS + "Total,1,2\n" + MARKS[7:] + "Total,1,2\n",
}
ORDINARY = {
    "an id": MARKS + "total,1,0\n",
    "a word under numbered ids": SCORES + "extra,0.15,0.88\n",
    "a word among numeric answers": "id,y,a\n1,100,100\n2,200,200\n3,150,refused\n",
    "ids with such words": "id,a\nmerge,0.6\nchunk,0.8\nsum_digits,0.7\nmoving average,0.7\ntotal_count,0.7\n",
    "the measure's name": "metric,a\naccuracy,0.5\naccuracy,0.7\naccuracy,0.6\n",
    "the last of two measures": "metric,a\nf1,0.5\nf1,0.7\naccuracy,0.6\naccuracy,0.9\n",
    "a numbered id": MARKS + "sum_12,0.5,0\n",
    "a class": "id,y,a\n1,date,date\n2,tax,date\n3,total,total\n",
    "a class with a far id": "id,y,a,b\n1,date,date,date\n2,tax,date,tax\n900,total,total,tax\n",
    "a rating": "rating,a\ngood,1\nbad,0\naverage,0.5\ngood,1\naverage,0.5\nbad,1\ngood,0.5\n",
    "amounts on receipts": "field,y,a\nshop,Acme,Acme\ntotal,12.50,12.5\nshop,Bolt,Volt\ntotal,80,30\n",
    "a question": MARKS + "What is the sum of the angles?,1,0.5\n",
    "a name": "who,a\nAnn,3\nBo,4\nMax,4\n",
    "an empty first cell": MARKS + ",1,0\n",
    "an empty first cell among scores": SCORES + ",0.61,0.9\n",
    "partial credit": "id,a,b\nq1,1,0\nq2,0,1\nq3,0.5,0.5\n",
    "a new class": "y,a,b\n0,0,0\n1,1,1\n1,1,1\n2,2,2\n",
}


def cells(text):
    def typed(cell):
        return float(cell) if cell.replace(".", "").isascii() and cell.replace(".", "").isdigit() else cell

    return [
        [typed(cell) for cell in row] for row in csv.reader(text.splitlines(), delimiter=";" if ";" in text else ",")
    ]


@pytest.fixture(params=["csv", "workbook", "json lines", "parquet", "pandas", "polars", "lazy", "arrow", "records"])
def saved(request, write, workbook):
    def saved(text):
        header, *rows = filter(None, cells(text))
        records = [dict(zip(header, row, strict=True)) for row in rows]
        texts = pl.DataFrame([[str(cell) for cell in row] for row in rows], header, orient="row")
        texts.write_parquet(parquet := write("data.parquet", ""))
        return {
            "csv": lambda: write("data.csv", text),
            "workbook": lambda: workbook(Data=cells(text)),
            "json lines": lambda: write("data.jsonl", "\n".join(map(json.dumps, records))),
            "parquet": lambda: parquet,
            "pandas": lambda: pd.DataFrame(records),
            "polars": lambda: texts,
            "lazy": texts.lazy,
            "arrow": lambda: pa.table(texts),
            "records": lambda: records,
        }[request.param]()

    return saved


@pytest.mark.parametrize("name", CERTAIN)
def test_a_certain_footer_is_dropped_with_a_note(saved, name):
    found = read(saved(CERTAIN[name]))
    assert len(found.rows) == 3
    assert "not" in found.notes[0].message
    assert len(read(saved(CERTAIN[name]), footers="keep").rows) > 3


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_doubtful_footer_stops_and_the_advice_leaves_just_the_items(saved, name):
    source, lines = saved(DOUBTFUL[name]), DOUBTFUL[name].splitlines()[1:]
    with pytest.raises(InputError, match='footers="drop"'):
        read(source)
    assert len(read(source, footers="drop").rows) == sum(bool(re.match(r"([AB],)?[qr]?\d", line)) for line in lines)
    assert len(read(source, footers="keep").rows) == len(lines)


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_row_is_an_item(saved, name):
    header, *rows = ORDINARY[name].splitlines()
    for table in (rows, rows * 2, rows * 40):
        found = read(saved("\n".join([header, *table])), footers="drop")
        assert (len(found.rows), found.notes) == (len(table), ())


@pytest.mark.parametrize("index", [None, pd.Index(["p", "q", "r"], name="question")])
def test_a_total_in_the_index_of_a_pandas_frame(index):
    frame = pd.DataFrame({"a": [40, 70, 55], "b": [50, 65, 80]}, index=index)
    frame.loc["Total"] = frame.sum()
    assert tarazu.compare(frame, scored=True, a="a", b="b").a.score.value == 55


def test_dropping_touches_only_the_files_that_have_a_footer(write):
    files = [write("old.csv", "id,ok\nq1,1\nq2,0\nq3,1\nTotal,9\n"), write("new.csv", "id,ok\nq1,1\nq2,1\nq3,1\n")]
    assert tarazu.compare(files, id="id", pred="ok", scored=True, footers="drop").n == 3


@pytest.mark.parametrize("size", [12, 300, 20_000])
@pytest.mark.parametrize("summary", [sum, statistics.fmean])
def test_the_footer_of_a_random_table(write, size, summary):
    rng = random.Random(size)
    marks, scores = [rng.randint(0, 1) for _ in range(size)], [round(rng.random(), 3) for _ in range(size)]
    rows = [f'"q{place}\nx",{mark},{score}' for place, (mark, score) in enumerate(zip(marks, scores, strict=True))]
    text = "\n".join(["id,a,b", *rows, f"Overall,{summary(marks):.3f},{summary(scores):.3f}"])
    assert [int(mark) for (mark,) in read(write("data.csv", text), "a").rows] == marks


@pytest.mark.parametrize("last", [",1,0", "q,1,1", "q9,1,0.5"])
def test_an_ordinary_last_row_costs_no_pass_over_a_long_file(write, monkeypatch, last):
    monkeypatch.delattr(footers._Sums, "rows")
    rows = "".join(f"q{place},{place % 2},{place % 3 // 2}\n" for place in range(20_000))
    assert len(read(write("data.csv", f"id,a,b\n{rows}{last}\n")).rows) == 20_001


def test_clean_tables_whose_ids_have_a_footers_words_are_left_alone():
    rng = random.Random(0)
    names = [f"{one}_{other}" for one in ("sum", "total", "max", "moving", "word") for other in ("average", "count")]
    draws = [lambda: rng.randint(0, 1), lambda: rng.randint(1, 5), lambda: round(rng.uniform(0.6, 0.9), 2)]
    for draw in draws * 100:
        table = {"id": rng.sample(names, 10), **{model: [draw() for _ in names] for model in "ab"}}
        assert len(read(table).rows) == 10


def test_a_column_that_python_cannot_hold_is_not_looked_at():
    frame = pl.DataFrame({"ok": [1, 0, 1, 1], "day": pl.Series([2**30] * 4).cast(pl.Date)})
    for data in (frame, frame.lazy(), frame.to_arrow().append_column("x", pa.array([1] * 4, pa.decimal256(50)))):
        assert tarazu.score(data, scored=True, pred="ok").n == 4
