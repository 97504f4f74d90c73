"""One table in several like files, and transcripts with their ids on each line."""

import gzip

import numpy as np
import pandas as pd
import pytest
from reading import read

import tarazu
from tarazu import InputError

WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "csv.gz": lambda frame, path: frame.to_csv(path, index=False, sep=";"),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, engine="xlsxwriter"),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "npy": lambda frame, path: np.save(path, frame.to_records(index=False)),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_parts_give_what_the_whole_does(tmp_path, kind):
    whole = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (60, 3)), columns=["y", "old", "new"])
    for place, part in enumerate([whole[:7], whole[7:40][["new", "y", "old"]], whole[40:].assign(extra=5)]):
        WRITERS[kind](part, tmp_path / f"part{place}.{kind}")
    result = tarazu.compare(tmp_path / f"part*.{kind}", truth="y", a="old", b="new")
    assert (result.n, result.a.score.value) == (60, pytest.approx((whole.y == whole.old).mean()))
    assert result.table.both_right == ((whole.y == whole.old) & (whole.y == whole.new)).sum()


def test_each_part_has_its_own_title_spelling_and_footer(write, tmp_path):
    write("1.csv", "March\n\nid,ok\nq1,1\nq2,1\nq3,0\nTotal,2\n")
    write("2.csv", "ID;OK\nq4;0\n")
    write("3.csv", "id,ok\n")
    found = read(tmp_path / "*.csv", "id", "ok")
    assert found.rows == [("q1", "1"), ("q2", "1"), ("q3", "0"), ("q4", "0")]
    assert [note.code for note in found.notes] == ["files_joined", "footers_dropped"]


def test_parts_of_bare_values_and_an_empty_list(write, tmp_path):
    for name, content in {"a.json": "[1, 2]", "b.json": "[]", "c.json.gz": gzip.compress(b"[3]")}.items():
        write(name, content)
    assert read(tmp_path / "*.json*").rows == [("1",), ("2",), ("3",)]


@pytest.mark.parametrize(("content", "message"), [("y,guess\n1,1\n", "not parts of one table"), ("", "is empty")])
def test_a_part_that_does_not_belong_stops(write, tmp_path, content, message):
    write("1.csv", "y,p\n1,1\n")
    write("2.csv", content)
    with pytest.raises(InputError, match=message):
        tarazu.score(tmp_path / "*.csv", truth="y", pred="p")


KALDI = {
    "spaces": "u1 well, yes\n\nu2  no,  thanks\nu3\n",
    "tabs": "u1\twell, yes\nu2\tno,  thanks\nu3\n",
    "windows": "\ufeffu1 well, yes\r\nu2 no,  thanks\r\nu3 \r\n",
}


@pytest.mark.parametrize("name", KALDI)
def test_kaldi_text(write, name):
    rows = read(write("text", KALDI[name]), "1", "2", has_header=False, splits_lines=True).rows
    assert rows == [("u1", "well, yes"), ("u2", "no,  thanks"), ("u3", None)]


def test_kaldi_text_with_a_comma_on_every_line(write):
    files = write("ref", "u1 a, b c\nu2 d, e\n"), write("hyp", "u2 d, e\nu1 a, b\n")
    options = {"no_header": True, "id": "1", "truth": "2", "pred": "2", "metric": "wer"}
    assert tarazu.score(files[1], with_=files[0], **options).scores[0].value == 1 / 5


def test_whole_lines_stay_whole_beside_a_file_with_columns(write):
    key, labels = write("key.txt", "q1\tnew york\nq2\tnew delhi\n"), write("labels.txt", "new york\nnew york\n")
    result = tarazu.score(labels, with_=key, no_header=True, by_position=True, pred="1", truth="2")
    assert result.scores[0].value == 0.5


@pytest.mark.parametrize("name", ["hyp.trn", "hypo.word"])
def test_sclite_transcripts(write, name):
    path = write(name, ";; a comment\nyes, (uh) no (a_1)\r\n\n (a_2)\nhello\t(a_3 -512)\n")
    assert read(path, "id", "text").rows == [("a_1", "yes, (uh) no"), ("a_2", None), ("a_3", "hello")]
    with pytest.raises(InputError, match=r"Line 2 .* id"):
        read(write("cut.trn", "yes (a_1)\nno\n"), "text")
    with pytest.raises(InputError, match=r"Line 1 .* alternatives"):
        read(write(name, "{ um / @ } yes (a_1)\n"), "text")


@pytest.mark.parametrize("content", ["text,time (s)\nhello,3 (slow)\n", "Results (March)\ntext,n\nhello,3\n"])
def test_a_header_or_title_that_ends_in_parentheses_is_no_transcript(write, content):
    assert read(write("data.csv", content), "text").rows == [("hello",)]


def test_the_report_opens_with_joined_files_and_dropped_footers(tmp_path):
    (tmp_path / "part1.csv").write_text("id,ok\na,1\nb,0\nc,1\n")
    (tmp_path / "part2.csv").write_text("id,ok\nd,1\ne,1\nf,1\nTotal,3\n")
    found = tarazu.score(tmp_path / "part*.csv", pred="ok", scored=True)
    assert [note.code for note in found.notes if note.details.get("leads")] == ["files_joined", "footers_dropped"]
