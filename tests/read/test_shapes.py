"""Tables in other shapes than a plain CSV file with one header."""

import csv
import io
import json
import random

import numpy as np
import pandas as pd
import polars as pl
import pytest
from reading import read

import tarazu
from tarazu import InputError, OptionError

NESTED = [
    {"id": 1, "response": {"choices": [{"text": "é"}, {"text": "b"}], "p.top": 0.123456789012}, "tags": ["x", "y"]},
    {"id": 2, "response": {"choices": [], "p.top": None}, "tags": []},
]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture(params=["json lines", "json array", "parquet", "polars", "pandas", "records", "csv"])
def nested(request, write):
    pl.DataFrame(NESTED).write_parquet(parquet := write("data.parquet", ""))
    flat = pd.DataFrame(NESTED).map(json.dumps)
    return {
        "json lines": write("data.jsonl", lines(NESTED)),
        "json array": write("data.json", json.dumps(NESTED)),
        "parquet": parquet,
        "polars": pl.DataFrame(NESTED),
        "pandas": pd.DataFrame(NESTED),
        "records": NESTED,
        "csv": write("data.csv", flat.to_csv(index=False)),
    }[request.param]


def test_dotted_paths(nested):
    first, second = read(nested, "Response.choices.0.text", "response.choices.-1.text", "response.p.top", "tags.1").rows
    assert list(map(str, first)) == ["é", "b", "0.123456789012", "y"]
    assert second == (None,) * 4


def test_an_unknown_path_lists_the_known_ones(nested):
    with pytest.raises(InputError, match=r"Its columns: .*'response\.choices\.0\.text'"):
        read(nested, "response.choices.0.txt")


def test_a_path_that_the_first_records_lack(write):
    path = write("data.jsonl", lines([{"id": "x" * 100}] * 3000 + [{"out": {"label": "late", "p": float("nan")}}]))
    assert read(path, "out.label").rows[-2:] == [(None,), ("late",)]


def test_a_key_with_a_dot_is_itself(write):
    assert read(write("data.jsonl", lines([{"gpt-3.5": 1, "gpt-3": {"5": 0}}] * 2)), "gpt-3.5").rows == [("1",)] * 2


def test_lists_stay_lists(nested):
    cells = [cell for (cell,) in read(nested, "tags").rows]
    assert [json.loads(cell) if isinstance(cell, str) else cell for cell in cells] == [["x", "y"], []]


def test_an_object_keyed_by_id(write):
    path = write("data.json", '{"q1": "Paris", "q2": 1066,\n "q3": ["a", "b"]}')
    assert read(path, "key", "value").rows == [("q1", "Paris"), ("q2", "1066"), ("q3", '["a", "b"]')]


def test_keys_pair_with_the_ids_of_another_file(write):
    gold = write("gold.csv", "qid,y\nq2,b\nq1,a\n1,c\n")
    options = {"with_": gold, "id": "qid", "pred": "value", "truth": "y"}
    old, new = write("old.json", '{"q1": "a", "q2": "b"}'), write("new.json", '{"q2": "b", "q1": "b"}')
    table = tarazu.compare([old, new], **options).table
    assert (table.both_right, table.only_a_right) == (1, 1)
    with pytest.raises(InputError, match="no column 'qid'"):
        tarazu.compare([old, write("rows.json", '{"0": "a", "1": "c"}')], **options)


def test_one_record_is_one_row(write):
    path = write("data.jsonl", lines([{"y": "a", "p": "b", "turns": [{"p": 1}, {"p": 2}]}]))
    assert read(path, "y", "p").rows == [("a", "b")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"dev": [{"a": 1}], "test": [{"a": 0}]}', "'dev', 'test'"),
        ('{"a": {"a": 1, "b": 0}, "b": {"a": 1, "b": 1}}', "rows or its columns"),
        ('{"q1": {"a": 1}, "q2": {"a": 1}, "q1": {"a": 0}}', "'q1' appears twice"),
        ("[]", "no records"),
        ("{}", "no records"),
    ],
)
def test_json_that_is_not_one_table(write, content, message):
    with pytest.raises(InputError, match=message):
        read(write("data.json", content), "a")


def test_one_label_on_each_line(write):
    path = write("labels.txt", '\ufeffwell, yes\r\n\r\n"no, he said\r\n0,75\r\n')
    assert read(path, "1", has_header=False).rows == [("well, yes",), (None,), ('"no, he said',), ("0,75",)]
    assert read(write("scores.csv", "0,75\n0,5\n"), "1", has_header=False).rows == [("0,75",), ("0,5",)]


@pytest.mark.parametrize("separator", ",;\t|")
def test_columns_without_a_header(write, separator):
    path = write("data.txt", "\ufeffa,b\nc,d\n".replace(",", separator))
    assert read(path, "2", "1", has_header=False).rows == [("b", "a"), ("d", "c")]


@pytest.mark.parametrize("content", ["1\n0\n1\n", "0\n1\n1\n", "1,0\n0,0\n1,1\n"])
def test_a_forgotten_no_header_loses_no_row(write, content):
    with pytest.raises(InputError, match="no_header"):
        read(write("labels.txt", content), "1")


@pytest.mark.parametrize("header", ["0,1", "1,2"])
def test_numbers_may_name_columns(write, header):
    assert len(read(write("data.csv", f"{header}\n0,1\n1,0\n"), "1").rows) == 2


def test_a_blank_in_a_single_column_keeps_its_place(write):
    assert [cell or None for (cell,) in read(write("data.csv", 'p\na\n\n""\nb\n')).rows] == ["a", None, None, "b"]


@pytest.mark.parametrize(
    ("array", "rows"),
    [
        (np.array([1, 0], ">i4"), [(1,), (0,)]),
        (np.array(["cat", "سگ"]), [("cat",), ("سگ",)]),
        (np.array([[0.25, 0.75], [0.5, 0.5]], "f2"), [(0.25, 0.75), (0.5, 0.5)]),
    ],
)
def test_numpy_files(tmp_path, array, rows):
    np.save(tmp_path / "array.npy", array)
    found = read(tmp_path / "array.npy")
    assert (found.rows, found.columns[0]) == (rows, "1")


def test_a_pickle_is_never_loaded(tmp_path):
    np.save(tmp_path / "array.npy", np.array([{}, 1], object))
    with pytest.raises(InputError, match="Python objects"):
        read(tmp_path / "array.npy")


def test_quotation_marks_in_tsv_never_swallow_rows_or_cells(write):
    rng = random.Random(0)
    texts = ['"so I said', "fine", 'it is 12"', '"Hi" I said', 'a "b" c', '"']
    for _ in range(60):
        rows = [(rng.choice(texts), str(place), rng.choice(texts)) for place in range(rng.choice([2, 5, 80]))]
        path = write("data.tsv", "".join("\t".join(row) + "\n" for row in [("text", "id", "more"), *rows]))
        assert read(path, "text", "id", "more").rows == rows


def test_quoted_tsv_keeps_its_tabs_and_line_breaks(write):
    rows = [("if x:\n\treturn 1", "1"), ('say "a\tb"', "2"), ("plain", "3")]
    csv.writer(text := io.StringIO(), delimiter="\t").writerows([("text", "id"), *rows])
    assert read(write("data.tsv", text.getvalue()), "text", "id").rows == rows


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("p;w\n0,9;1.200\n", True),
        ('p,w\n"0,125",1.200\n', True),
        ("p\tw\n0,9\t1.200\nNA\t3\n", True),
        ("p;w\n" + "1;1.200\n" * 9000 + "0,5;1\n" + "1;1.200\n" * 9000, True),
        ("p;w\n0.9;1.200\n", False),
        ('p,w\n"1,200",1.200\n', False),
        ("tags\tw\n3,10\t1.200\n1,2,3\t1\n", False),
    ],
    ids=range(7),
)
def test_decimal_commas_are_noticed(write, content, expected):
    assert read(write("data.csv", content)).commas is expected


def parts(write, *names):
    for name in names:
        pl.DataFrame({"score": [1]}).write_parquet(write(name, ""))


@pytest.mark.parametrize("lenient", [False, True])
def test_partitions_are_text(write, tmp_path, lenient):
    parts(write, "_g=007/part.parquet", "_g=7/part.parquet", "_metadata")
    write("_g=7/.part.parquet.crc", "crc")
    assert read(tmp_path, "_g", lenient=lenient).rows == [("007",), ("7",)]


@pytest.mark.parametrize("hidden", ["_late/part.parquet", ".late/part.parquet", "_part.parquet"])
@pytest.mark.parametrize("others", [[], ["part.parquet"]])
def test_hidden_parquet_data_is_named(write, tmp_path, hidden, others):
    parts(write, hidden, *others)
    with pytest.raises(InputError, match=hidden):
        read(tmp_path)


def test_a_delta_table_stops(write, tmp_path):
    parts(write, "old.parquet", "new.parquet")
    write("_delta_log/0.json", "{}")
    with pytest.raises(InputError, match="Delta"):
        read(tmp_path)


def test_a_text_cell_in_a_workbook_costs_no_precision(workbook):
    cells = [0.49999999999, "timeout", 1e-12, "007", "NA", 3, True]
    found = read(workbook(Data=[["score"], *([cell] for cell in cells)]))
    assert [cell for (cell,) in found.rows] == ["0.49999999999", "timeout", "1e-12", "007", "NA", "3", "true"]


@pytest.mark.parametrize(
    ("header", "wanted"),
    [
        ("id,y,old,,new,\n,,pred,p,pred,p", ["y", "old.pred", "new.pred"]),
        ("id,y,old,,new,\n,,pred,p,pred,p", ["y", "old", "new"]),
        (",,old,old,new,new\nid,y,pred,p,pred,p", ["y", "old pred", "new_pred"]),
        ("id,y,Models,,,\n,,old,p,new,q", ["y", "old", "new"]),
        ("Results,,March,,,\nid,y,old,p,new,p", ["y", "old", "new"]),
    ],
)
def test_a_header_of_two_rows(write, workbook, header, wanted):
    text = header + "\n1,cat,dog,0.5,fox,0.7\n2,dog,dog,0.6,cat,0.1"
    for path in (write("data.csv", text), workbook(Data=[line.split(",") for line in text.split()])):
        assert read(path, *wanted).rows == [("cat", "dog", "fox"), ("dog", "dog", "cat")]


@pytest.mark.parametrize("header", ["y,p,note,", "y,p,,note", "y,p,note,note"])
def test_a_first_row_of_words_is_no_second_header(write, header):
    path = write("data.csv", header + "\ncat,cat,,x\ndog,cat,,y\n".replace(",,", ",x," if header[-1] == "," else ",,"))
    assert len(read(path, "y", "p").rows) == 2


@pytest.mark.parametrize(("encoding", "name"), [("cp1256", "اصفهان"), ("cp1252", "€"), ("utf-16", "北京")])
def test_a_few_foreign_words_in_a_long_file(write, encoding, name):
    names = (["other"] * 20_000 + [name]) * 3
    assert read(write("data.csv", "\n".join(["group", *names]), encoding), encoding=encoding).rows == [
        (each,) for each in names
    ]


def test_an_encoding_is_never_guessed(write):
    path = write("data.csv", "group\nEspañol\n", "cp1252")
    with pytest.raises(InputError, match=r"data\.csv' is not UTF-8"):
        read(path)
    assert read(path, encoding="cp1251").rows == [("Espaсol",)]
    with pytest.raises(InputError, match="not text in the encoding 'utf-8'"):
        read(path, encoding="utf-8")
    with pytest.raises(OptionError, match="'hex' is none"):
        read(path, encoding="hex")
