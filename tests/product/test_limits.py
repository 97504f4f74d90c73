"""Each stated limit, from both sides where that is quick."""

import gzip
import json
import zipfile

import pytest

import tarazu
from tarazu.errors import LimitError


def test_a_thousand_groups():
    assert len(tarazu.audit(pred=[1, 0] * 500, by=list(range(1000))).tables[0].groups) == 1000


@pytest.mark.parametrize("rows", [1001, 20_000])
@pytest.mark.parametrize("words", ["audit --pred a", "compare --scored -a a -b b"])
def test_an_id_is_no_group(run, write, rows, words):
    path = write("data.csv", "a,b,ticket\n" + "".join(f"1,0,t{number}\n" for number in range(rows)))
    verb, *options = words.split()
    ran = run(verb, path, *options, "--by", "ticket")
    assert ran.status == 2
    assert "'ticket' has more than 1,000 groups" in ran.err


def test_intersections_count_as_groups():
    data = {"pred": [1] * 1001, "row": [at // 40 for at in range(1001)], "seat": [at % 40 for at in range(1001)]}
    with pytest.raises(LimitError, match="'row', 'seat' have 1,001 groups"):
        tarazu.audit(data, pred="pred", by=["row", "seat"])


def test_too_many_models():
    names = [f"model {number}" for number in range(1001)]
    with pytest.raises(LimitError, match="1,000 models"):
        tarazu.rank({name: [1, 0] for name in names}, scored=True)
    with pytest.raises(LimitError, match=r"'run'.* 1,000 models"):
        tarazu.rank(
            {"run": names, "id": [1] * 1001, "ok": [1] * 1001}, model_column="run", id="id", pred="ok", scored=True
        )


def test_classes_are_limited_only_for_work_on_each():
    def classes(count):
        intents = [f"class {number}" for number in range(count)]
        return {"intent": intents, "answer": intents, "group": ["a"] * count}

    models = {"truth": "intent", "a": "answer", "b": "answer"}
    assert tarazu.compare(classes(1001), **models).table.both_right == 1001
    assert tarazu.compare(classes(1000), **models, metric="macro-f1").a.score.value == pytest.approx(1)
    with pytest.raises(LimitError, match="1,000 classes, and 'intent'"):
        tarazu.compare(classes(1001), **models, metric="macro-f1")
    with pytest.raises(LimitError, match="1,000 classes, and 'intent'"):
        tarazu.audit(classes(1001), truth="intent", pred="answer", by="group", each_class=True)


def test_counts_go_past_32_bits():
    data = {"a": [1, 0], "b": [1, 1], "n": [2**40, 3]}
    assert tarazu.compare(data, a="a", b="b", scored=True, frequency="n").table.both_right == 2**40
    with pytest.raises(LimitError, match="frequencies"):
        tarazu.compare(data | {"n": [10**15, 1]}, a="a", b="b", scored=True, frequency="n")


def test_rows_that_must_be_kept(write, monkeypatch):
    monkeypatch.setattr("tarazu.items.loading.MOST_KEPT_ROWS", 5000)
    lines = ["p\n", *(f"{number}\n" for number in range(5001))]
    assert tarazu.score(write("within.csv", "".join(lines[:-1])), pred="p", scored=True).n == 5000
    with pytest.raises(LimitError, match="5,000 rows"):
        tarazu.score(write("past.csv", "".join(lines)), pred="p", scored=True)


def test_limits_that_multiply():
    table = {f"model {number}": [1, 0] * 100 for number in range(400)}
    with pytest.raises(LimitError, match="16,040,000 sums"):
        tarazu.rank(table | {"task": range(200)}, scored=True, task="task")
    assert len(tarazu.rank(table | {"task": [0, 0, 1, 1] * 50}, scored=True, task="task").tasks) == 2
    many = {"intent": range(1000), "said": range(1000), "group": [number % 101 for number in range(1000)]}
    with pytest.raises(LimitError, match="1,000 classes in 101 groups"):
        tarazu.audit(many, truth="intent", pred="said", by="group", each_class=True)


def test_a_zipped_log_that_declares_too_much(tmp_path):
    with zipfile.ZipFile(tmp_path / "big.eval", "w") as archive:
        archive.writestr("header.json", json.dumps({"eval": {"model": "m"}}))
        archive.writestr("samples/1.json", "{}")
        archive.getinfo("samples/1.json").file_size = 2**30 + 1
    with pytest.raises(LimitError, match="1 GiB"):
        tarazu.rank(tmp_path / "big.eval")


def test_gzip_is_limited_for_logs_and_not_for_tables(write, monkeypatch):
    monkeypatch.setattr("tarazu.read.logs.samples.LARGEST_EXPANSION", 1000)
    table = write("table.csv.gz", gzip.compress(b"a,b\n" + b"1,0\n" * 500))
    assert tarazu.compare(table, a="a", b="b", scored=True).n == 500
    with pytest.raises(LimitError, match="compressed log"):
        tarazu.rank(write("log.jsonl.gz", gzip.compress(b'{"doc_id": 0, "doc_hash": "h", "acc": 1}\n' * 500)))
