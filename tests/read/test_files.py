"""Every way to save one small table gives the same counts, or a message that names the fault."""

import csv
import gzip
import io
import json
import pickle
import sys
from types import SimpleNamespace

import pandas as pd
import polars as pl
import pytest

import tarazu
from tarazu import InputError

# Both right once, only A right twice, only B right three times, both wrong once.
ROWS = [("cat", "cat", "cat"), *[("dog", "dog", "cat")] * 2, *[("cat", "dog", "cat")] * 3, ("dog", "cat", "cat")]
COUNTS = (1, 2, 3, 1)
TABLE = [("truth", "old", "new"), *ROWS]
CSV = "".join(",".join(row) + "\n" for row in TABLE)
RECORDS = [dict(zip(TABLE[0], row, strict=True)) for row in ROWS]
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)


def counts(data, **options):
    table = tarazu.compare(data, **{"truth": "truth", "a": "old", "b": "new", **options}).table
    return table.both_right, table.only_a_right, table.only_b_right, table.both_wrong


def selected(data, **options):
    groups = tarazu.audit(data, pred="score", by="group", **options).tables[0].groups
    return {group.key[0]: group.rates.selection_rate.value for group in groups}


SAME = {
    "plain": CSV,
    "semicolons": CSV.replace(",", ";"),
    "tabs": CSV.replace(",", "\t"),
    "bars": CSV.replace(",", "|"),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "no last line end": CSV[:-1],
    "bom": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "utf-16, big-endian": ("\ufeff" + CSV).encode("utf-16-be"),
    "utf-32": CSV.encode("utf-32"),
    "gzip": gzip.compress(CSV.encode()),
    "titles": "Results, March\nExported by the team\n\n" + CSV,
    "sep line": "sep=;\n" + CSV.replace(",", ";"),
    "blank rows": CSV.replace("\n", "\n\n,,\n  \n"),
    "spaces": CSV.replace(",", " , "),
    "header case": CSV.replace("truth,old,new", " TRUTH,Old,N_ew"),
    "trailing separator": CSV.replace("\n", ",\n"),
    "quoted": "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in TABLE),
    "quoted and lined up": "".join(",".join(f'"{cell}"'.ljust(9) for cell in row) + "\n" for row in TABLE),
    "line break in a cell": CSV.replace("\n", ',"one\n""two"", three"\n'),
    "stray quotation marks": CSV.replace("\n", ',5" disk\n'),
    "tsv without quoting": CSV.replace(",", "\t").replace("cat\n", 'cat\t"Hi" I said\n').replace("new", "new\ttext"),
    "markdown": "".join(f"| {' | '.join(row)} |\n" for row in [TABLE[0], ("---", ":--", "--:"), *ROWS]),
    "json lines": JSONL,
    "json lines, bom and blanks": "\ufeff" + JSONL.replace("\n", "\r\n\r\n"),
    "json lines, gzip": gzip.compress(JSONL.encode()),
    "json array": json.dumps(RECORDS, indent=2),
    "json records one after another": "".join(json.dumps(record, indent=2) for record in RECORDS),
    "json records under a key": json.dumps({"run": {"tags": [{"name": "march"}], "results": RECORDS}}),
    "json keyed by id": json.dumps({f"q{place}": record for place, record in enumerate(RECORDS)}),
    **{
        f"pandas json, {orient}": pd.DataFrame(RECORDS).to_json(orient=orient)
        for orient in ("columns", "index", "split", "table")
    },
    "json lists by column": json.dumps(pd.DataFrame(RECORDS).to_dict("list")),
    "twin columns": "".join(",".join([*row, row[1]]) + "\n" for row in TABLE),
    "keys that logs use": JSONL.replace("{", '{"results": [], "doc_id": 1, "metrics": {"ms": 3}, '),
}


@pytest.mark.parametrize("name", SAME)
def test_the_content_decides_and_the_counts_are_the_same(write, name):
    assert counts(write("data [1].txt", SAME[name])) == COUNTS


FAULTS = {
    "too many fields": (CSV + "cat,cat,cat,cat\n", "Line 9 .* 4 fields"),
    "cut short": (CSV + "cat,ca", "Line 9 .* 2 fields"),
    "open quotation mark": (CSV + 'cat,cat,"ca', "Line 9 .* never closed"),
    "quoted tsv cut short": ('"truth"\t"old"\t"new"\n"a"\t"a"\t"a', "never closed"),
    "column twice": (CSV.replace("\n", ",old\n"), "'old' appears twice"),
    "unknown column": (CSV.replace("new", "newer"), "Did you mean 'newer'"),
    "header twice": (CSV + CSV, "appears again"),
    "header only": ("truth,old,new\n", "no rows"),
    "empty": ("\n", "is empty"),
    "unlabelled means": ("id,truth,old,new\na,1,1,1\nb,0,0,1\n,,0.5,1\n", "looks like a total"),
    "not utf-8": ((CSV + "café,cat,cat\n").encode("cp1252"), "not UTF-8, at line 9.*encoding=.*cp1256.*cp1252"),
    "joined to utf-8": ((CSV + "café,cat,cat\n").encode("cp1252") + "café,cat,cat".encode(), "would garble"),
    "cut within a letter": ((CSV + "گربه,cat,cat\ncat,cat,سگ").encode()[:-1], "line 10 is not UTF-8"),
    "json cut short": (JSONL[:-4], "Line 7 .* not valid JSON"),
    "json too deep": ('{"truth": ' + "[" * 100_000, "too deeply"),
    "a pickle": (pickle.dumps(RECORDS), "is not text, Parquet"),
    "gzip cut short": (gzip.compress(CSV.encode())[:-9], "truncated"),
    "parquet cut short": (b"PAR1" + bytes(40), "truncated"),
    "workbook cut short": (b"PK\x03\x04" + bytes(40), "truncated"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named(write, name):
    content, message = FAULTS[name]
    with pytest.raises(InputError, match=message):
        counts(write("data.csv", content))


def test_a_mistyped_path_suggests_its_neighbour(write, run):
    ran = run("compare", write("eval.csv", CSV).with_name("evl.csv"), "--truth", "truth", "-a", "old", "-b", "new")
    assert (ran.status, ran.out) == (2, "")
    assert "'eval.csv'" in ran.err


@pytest.mark.parametrize("content", [CSV.encode(), JSONL.encode(), gzip.compress(CSV.encode())], ids=range(3))
def test_standard_input(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(content)))
    assert counts("-") == COUNTS


@pytest.mark.parametrize(
    ("encoding", "first", "second"),
    [
        ("cp1256", "تهران", "اصفهان"),
        ("cp1252", "São Paulo", "Zürich"),
        ("utf-16-le", "تهران", "Zürich"),
        ("utf-8", "تهران", "Zürich"),
        ("utf-8", "م", "ز"),
        ("utf-8", "ی", "x"),
    ],
)
def test_encodings(write, encoding, first, second):
    path = write("data.csv", "score,group\n" + f"1,{first}\n0,{second}\n" * 5, encoding)
    assert selected(path, encoding=encoding) == {first: 1, second: 0}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_named_encoding_is_only_for_files_that_need_one(write, encoding):
    assert selected(write("data.csv", "score,group\n1,Zürich\n0,x\n", encoding), encoding="cp1256")["Zürich"] == 1


@pytest.mark.parametrize("line", ["1,{}\n", '{{"score": 1, "group": "{}"}}\n'])
def test_another_encoding_far_down_a_utf8_file_stops(write, line):
    start = ("score,group\n" if line[0] == "1" else "") + line.format("Zürich") * 60_000
    with pytest.raises(InputError, match="would garble"):
        selected(write("data.txt", start.encode() + line.format("Zürich").encode("cp1252")))


def test_the_csv_module_keeps_its_limit(write):
    limit = csv.field_size_limit()
    assert counts(write("data.csv", CSV.replace("\n", f',5" {"x" * 200_000}\n'))) == COUNTS
    assert csv.field_size_limit() == limit < 200_000


@pytest.mark.parametrize("shift", ["", " "])
def test_one_long_line_of_persian(write, shift):
    records = [{"text": "سفارش من هنوز نرسیده است و پیگیری کردم. " * 10_000, "score": 1, "group": "تهران"}]
    assert selected(write("data.json", shift + json.dumps(records, ensure_ascii=False))) == {"تهران": 1}


def test_decimal_commas(write):
    path = write("data.csv", "score;group\n0,75;a\n0,125;a\n1;b\n۰٫۹;b\n")
    assert selected(path, threshold=0.5) == {"a": 0.5, "b": 1}


def test_a_mark_that_may_separate_thousands_stops(write):
    with pytest.raises(InputError, match="'1,200' may separate thousands or decimals"):
        selected(write("data.csv", "score;group\n1,200;a\n800;b\n"), threshold=500)


@pytest.mark.parametrize("last", ["average", ""])
def test_an_ordinary_last_row_near_the_mean_is_an_item(write, last):
    path = write("data.csv", f"rating,score,group\naverage,1,a\ngood,3,a\n{last},2,b\n")
    assert selected(path, threshold=2) == {"a": 0.5, "b": 1}


def test_text_stays_text(write):
    assert selected(write("data.csv", "score,group\n1,007\n0,7\n")) == {"007": 1, "7": 0}


def test_json_values_may_change_type(write):
    lines = '{"truth": true, "old": 1, "new": "no"}\n{"truth": 0, "old": 0.0, "new": NaN}\n'
    assert counts(write("data.jsonl", lines), missing="wrong") == (0, 2, 0, 0)


@pytest.mark.parametrize("source", ["", "*/*.parquet"])
def test_parquet_parts_with_partitions_and_differing_types(write, tmp_path, source):
    write("_SUCCESS", "")
    for group, scores in {"a": [1, 0], "b": [1.0, 1.0]}.items():
        pl.DataFrame({"score": scores}).write_parquet(write(f"group={group}/part.parquet", ""))
    assert selected(tmp_path / source) == {"a": 0.5, "b": 1}


def test_an_empty_parquet_part_stops(write, tmp_path):
    pl.DataFrame(RECORDS).write_parquet(tmp_path / "1.parquet")
    assert counts(tmp_path) == COUNTS
    write("2.parquet", "")
    with pytest.raises(InputError, match=r"2\.parquet"):
        counts(tmp_path)


@pytest.mark.parametrize(("top", "left", "title"), [(0, 0, []), (3, 2, []), (2, 1, [["Results"], []])])
def test_a_table_anywhere_on_its_sheet(workbook, top, left, title):
    assert counts(workbook(top, left, Notes=[["Read me"]], Data=[*title, *TABLE])) == COUNTS


def test_two_fitting_sheets_need_a_choice(workbook):
    path = workbook(March=TABLE[:2], April=TABLE)
    assert counts(path, sheet="april") == COUNTS
    with pytest.raises(InputError, match="sheet="):
        counts(path)


def test_a_workbook_keeps_precision_and_names(workbook):
    path = workbook(Data=[("score", "group"), (0.49999999999, "NA"), (0.5, "EU")])
    assert selected(path, threshold=0.5) == {"NA": 0, "EU": 1}


def test_a_twin_column_is_no_further_model(write):
    path = write("data.csv", "".join(",".join([*row, *row[:2]]) + "\n" for row in TABLE))
    assert sorted(model.name for model in tarazu.rank(path, truth="truth").models) == ["new", "old"]
