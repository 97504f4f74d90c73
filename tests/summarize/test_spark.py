"""Every measure and design on real Spark executors, against the answers on this machine."""

from datetime import datetime
from functools import partial

import numpy as np
import polars as pl
import pytest
from peers import counted_tail
from synthetic import predictions

import tarazu

pytestmark = pytest.mark.spark
ROWS = 3000
MOST_FETCHED = 200
"""Far fewer than there are items, clusters or texts."""


def _transcripts(rng):
    words = ["کتاب", "كتاب", "می‌روم", "یک", "۱۲", "Cat", "cat", "😀", "it's"]
    said = [rng.choice(words, rng.integers(0, 7)).tolist() for _ in range(ROWS)]

    def heard(errors):
        kept = ([word for word in each if rng.random() > errors] for each in said)
        return [" ".join([*each, *rng.choice([*words, "دیگر"], rng.poisson(errors))]) for each in kept]

    return {"said": list(map(" ".join, said)), "heard_a": heard(0.3), "heard_b": heard(0.2)}


def _wide():
    rng = np.random.default_rng(0)
    columns = predictions(0, n=ROWS, classes=3, clusters=700)
    ok = columns["y"] == 0
    columns |= {name: (rng.random(ROWS) + skill * ok) / (1 + skill) for name, skill in (("s", 0.3), ("t", 0.5))}
    columns |= {name: rng.random(ROWS) for name in "uv"}
    columns |= {"ok": ok, "id": np.arange(ROWS), "n": rng.integers(0, 4, ROWS), "age": rng.integers(18, 70, ROWS)}
    columns |= {
        name: [rng.choice(list("wxyz"), rng.integers(3), False).tolist() for _ in ok]
        for name in ("tags", "tags_a", "tags_b")
    }
    columns |= {name: rng.choice(["O", "B-x", "I-x", "B-y"], (ROWS, 3)).tolist() for name in ("bio", "bio_a", "bio_b")}
    chances = rng.dirichlet([1, 1, 1], ROWS)
    columns |= {"chances": chances.tolist(), **{f"p_{code}": each for code, each in enumerate(chances.T)}}
    number = pl.col("id")
    return pl.DataFrame(columns | _transcripts(rng)).with_columns(
        pl.col("y").replace_strict({0: "Refund", 1: "billing", 2: None}).alias("the.label"),
        messy=pl.col("a").replace_strict({0: " refund", 1: "Billing", 2: "NA"}),
        tidy=pl.col("b").replace_strict({0: "refund", 1: "billing", 2: "other"}),
        chat=pl.format("c{}{}", "c", pl.when(number % 2 == 0).then(pl.lit(" ")).otherwise(pl.lit(""))),
        text_score=pl.when(number == 5).then(pl.lit("۰٫۹")).otherwise(pl.col("s").cast(pl.String)),
        nan_score=pl.when(number < 9).then(float("nan")).otherwise("s"),
        tied=pl.col("t").round(1).cast(pl.Float32),
        right=pl.col("a") == pl.col("y"),
        also_right=pl.col("b") == pl.col("y"),
        lucky=pl.col("u") < 0.7,
        people=pl.when(number % 5 == 0).then((pl.col("s") + pl.col("u")) / 2),
        part=number % 3,
        best=pl.col("a").replace_strict({0: "old", 1: "new", 2: "tie"}),
    )


def _tables():
    wide = _wide()
    answers = pl.DataFrame({"i": range(11_000)}).select(
        y=pl.format("پاسخ درست {}", "i"),
        a=pl.format("پاسخدرست {} ", pl.col("i") // 2 * 2),
        b=pl.format("پاسخ درست {}", pl.col("i") // 3 * 3),
    )
    runs = wide.select(pl.col("id") // 3, "right", "also_right", trial="part").unpivot(index=["id", "trial"])
    return {
        "wide": wide,
        "chats": wide.rename({"c": "conversation_id"}),
        "old": wide.select("id", "y", "c", p="a"),
        "new": wide.select(pl.col("id").cast(pl.String), "y", p="b").reverse().head(ROWS - 4),
        "long": runs,
        "side": wide.select("id", "g"),
        "answers": answers,
    }


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A folder for each table, with a file for each executor."""
    folders = {}
    for name, table in _tables().items():
        folders[name] = tmp_path_factory.mktemp(name)
        table.head(1000).write_parquet(folders[name] / "0.parquet")
        table.slice(1000).write_parquet(folders[name] / "1.parquet")
    return folders


@pytest.fixture
def fetched(spark, monkeypatch):
    """The size of each table that reaches the driver."""
    sizes, frames = [], type(spark.range(1))

    def counted(fetch):
        def fetch_and_count(frame):
            table = fetch(frame)
            sizes.append(len(table))
            return table

        return fetch_and_count

    for name in ("collect", "toArrow", "toPandas", "toLocalIterator"):
        monkeypatch.setattr(frames, name, counted(getattr(frames, name)))
    return sizes


LABELS = {"truth": "y", "a": "a", "b": "b"}
SCORES = {"truth": "ok", "a": "s", "b": "tied"}
LONG = {"scored": True, "id": "id", "model_column": "variable", "pred": "value"}
OF_CLASSES = ["balanced-accuracy", "weighted-f1", "mcc", "kappa"]
CALLS = {
    "labels": lambda t: tarazu.compare(t("wide"), truth="the.label", a="messy", b="tidy", missing="wrong", by="g"),
    "classes": lambda t: tarazu.compare(t("chats"), **LABELS, metric="macro-f1", weight="w", each_class=True),
    "class measures": lambda t: tarazu.score(t("wide"), truth="y", pred="a", metric=OF_CLASSES, weight="w"),
    "decisions": lambda t: tarazu.score(
        t("wide"), truth="ok", pred="s", threshold=0.5, metric=["precision", "recall", "f1"], weight="w"
    ),
    "label sets": lambda t: tarazu.compare(
        t("wide"), truth="tags", a="tags_a", b="tags_b", lists="set", metric="micro-f1"
    ),
    "spans": lambda t: tarazu.compare(t("wide"), truth="bio", a="bio_a", b="bio_b", metric="span-f1", each_class=True),
    "auc": lambda t: tarazu.compare(t("wide"), **SCORES, metric="auc", cluster="chat", by="g"),
    "average precision": lambda t: tarazu.compare(
        t("wide"), **SCORES, metric="average-precision", weight="w", frequency="n"
    ),
    "probabilities": lambda t: tarazu.score(
        t("wide"), truth="ok", pred="text_score", metric=["brier", "log-loss"], where={"g": ["g0", "g1"]}
    ),
    "class probabilities": lambda t: tarazu.score(
        t("wide"), truth="y", pred="p_*", metric=["auc", "brier", "log-loss", "accuracy"], weight="w"
    ),
    "lists of probabilities": lambda t: tarazu.score(t("wide"), truth="y", pred="chances", metric="log-loss"),
    "numbers": lambda t: tarazu.score(
        t("wide"), truth="u", pred="v", metric=["mae", "rmse"], by="age", bins={"age": [30, 50]}
    ),
    "ratings": lambda t: tarazu.compare(t("wide"), **LABELS, metric="quadratic-kappa", task="part", weight="w"),
    "wer": lambda t: tarazu.compare(t("wide"), truth="said", a="heard_a", b="heard_b", metric="wer"),
    "cer": lambda t: tarazu.score(t("wide"), truth="said", pred="heard_a", metric="cer"),
    "free text": lambda t: tarazu.compare(t("answers"), **LABELS),
    "tasks": lambda t: tarazu.rank(
        t("wide"), scored=True, model=["s", "t", "u", "v", "w", "tied"], task="part", cluster="c"
    ),
    "folds": lambda t: tarazu.compare(t("wide"), scored=True, a="s", b="t", fold="part"),
    "gold": lambda t: tarazu.score(t("wide"), scored=True, pred="s", gold="people"),
    "winner": lambda t: tarazu.compare(t("wide"), winner="best", a="old", b="new", cluster="c"),
    "repeats": lambda t: tarazu.rank(t("long"), **LONG, repeats="mean"),
    "tries": lambda t: tarazu.score(t("long"), **LONG, where={"variable": "right"}, metric="pass@2"),
    "runs": lambda t: tarazu.compare(t("long"), **LONG, a="right", b="also_right", run="trial"),
    "join": lambda t: tarazu.compare([t("old"), t("new")], id="id", truth="y", pred="p", cluster="c", missing="drop"),
    "side table": lambda t: tarazu.audit(
        t("old"), with_=t("side"), id="id", truth="y", pred="p", by="g", each_class=True
    ),
    "median": lambda t: tarazu.audit(
        t("wide"), pred="nan_score", threshold="median", by="g", control="part", impact=True, missing="drop"
    ),
    "controlled f1": lambda t: tarazu.audit(
        t("wide"), truth="right", pred="lucky", by="g", control="part", metric="f1", weight="w", cluster="c"
    ),
    "two models": lambda t: tarazu.audit(
        t("wide"), truth="right", a="lucky", b="also_right", by="g", weight="w", cluster="c"
    ),
    "amount": lambda t: tarazu.audit(t("wide"), pred="ok", by="g", control="nan_score"),
    "bands": lambda t: tarazu.audit(t("wide"), pred="ok", by="g", control="s", bins={"s": [0.5]}, cluster="c"),
    "sweep": lambda t: tarazu.audit(t("wide"), truth="ok", pred="s", by="g", sweep=True, calibration=True),
}
ALSO_CLASSIC = ["labels", "auc", "wer", "join"]


def flattened(node, number, path=""):
    if not isinstance(node, dict | list):
        return {path: number(node) if isinstance(node, float) else node}
    parts = node.items() if isinstance(node, dict) else enumerate(node)
    return {key: value for name, part in parts for key, value in flattened(part, number, f"{path}.{name}").items()}


@pytest.mark.parametrize(
    ("spark", "name"),
    [*(("connect", name) for name in CALLS), *(("classic", name) for name in ALSO_CLASSIC)],
    indirect=["spark"],
)
def test_spark_gives_the_same_answer_and_returns_only_sums(spark, files, fetched, name, monkeypatch):
    from tarazu.summarize.spark import SparkRows

    def parts_of_a_small_sample(*arguments, collected=SparkRows.collected):
        parts = collected(*arguments)
        fetched.pop()
        return parts

    monkeypatch.setattr(SparkRows, "collected", parts_of_a_small_sample)
    want = CALLS[name](lambda table: pl.read_parquet(files[table])).to_dict()
    got = CALLS[name](lambda table: spark.read.parquet(str(files[table]))).to_dict()
    if name == "wer":
        assert got["notes"].pop()["code"] == "no_word_edits_in_spark"
        want["notes"] = [each for each in want["notes"] if each["code"] != "word_edits"]
    assert flattened(got, float) == flattened(want, partial(pytest.approx, rel=1e-7))
    assert 0 < max(fetched) < MOST_FETCHED


@pytest.mark.parametrize("metric", ["bleu", "chrf"])
def test_n_grams_are_refused_with_the_reason(spark, metric):
    with pytest.raises(tarazu.OptionError, match="counts their n-grams in Python"):
        tarazu.score(spark.sql("select 'a cat' as y, 'a dog' as p"), truth="y", pred="p", metric=metric)


def test_only_the_few_units_that_differ_are_fetched_for_the_sign_flip(spark, fetched):
    table = spark.range(300_000).selectExpr("id / 4 as a", "id / 4 + if(id % 30000 = 0, id / 30000 - 2, 0) as b")
    result = tarazu.compare(table, a="a", b="b", scored=True)
    assert 9 in fetched and max(fetched) < MOST_FETCHED
    assert result.p.value == pytest.approx(2 * counted_tail(np.array([-2, -1, 1, 2, 3, 4, 5, 6, 7])))


def test_flips_fetch_only_the_rows_that_differ(spark, files, fetched, tmp_path):
    table, options = pl.read_parquet(files["wide"]), {**LABELS, "id": "id"}
    tarazu.compare(table, **options, flips=tmp_path / "local.csv")
    tarazu.compare(spark.read.parquet(str(files["wide"])), **options, flips=tmp_path / "spark.csv")
    flips = pl.read_csv(tmp_path / "spark.csv")
    assert flips.equals(pl.read_csv(tmp_path / "local.csv"))
    assert max(fetched) == len(table.filter(pl.col("a") != pl.col("b")))


def test_too_many_flips_are_refused_as_such(spark, tmp_path, monkeypatch):
    monkeypatch.setattr("tarazu.items.engine.MOST_ROWS_TO_DRIVER", 100)
    table = spark.range(1000).selectExpr("id % 2 as y", "0 as a", "1 as b")
    with pytest.raises(tarazu.LimitError, match="differ on 1,000 rows"):
        tarazu.compare(table, **LABELS, flips=tmp_path / "flips.csv")


def test_a_source_is_read_once(spark):
    """This one keeps other rows each time."""
    table = spark.range(20_000).selectExpr("id % 2 as g", "sin(id) as s")
    table = table.filter("double(java_method('java.lang.Math', 'random')) < 0.5")
    result = tarazu.score(table, scored=True, pred="s", by="g")
    assert result.rows.used == sum(each.n for each in result.slices)


def test_errors_name_the_cause(spark, files):
    old, new, wide = (spark.read.parquet(str(files[name])) for name in ("old", "new", "wide"))
    with pytest.raises(tarazu.InputError, match="missing="):
        tarazu.compare([old, new], id="id", truth="y", pred="p")
    with pytest.raises(tarazu.LimitError, match="'id'"):
        tarazu.audit(wide, pred="right", by="id")


def test_a_collation_does_not_change_which_labels_are_equal(spark):
    texts = {
        "y": "concat('Label', id)",
        "p": "concat(if(id % 4 = 0, 'Label', 'LABEL'), id)",
        "g": "if(id < 9, 'a', 'b')",
    }
    table = spark.range(12_000).selectExpr(*(f"{text} collate UTF8_LCASE as {name}" for name, text in texts.items()))
    assert tarazu.score(table, truth="y", pred="p", labels="exact", by="g").scores[0].value == 0.25


def test_clusters_that_are_floats_beyond_any_integer(spark):
    table = spark.range(60).selectExpr("id % 7 / 7 as s", "double(id % 6) * 1e19D as c")
    assert tarazu.score(table, scored=True, pred="s", cluster="c").clusters.count == 6


@pytest.mark.parametrize("session_zone", ["UTC", "Europe/Berlin"])
def test_timestamps_have_the_same_names_on_both_engines(spark, tmp_path, session_zone):
    times = pl.Series(
        [datetime(2024, 10, 27), datetime(2024, 10, 27, 1), datetime(2024, 10, 27, 2, 0, 10, 500_000)] * 2
    )
    zoned = times.dt.replace_time_zone("UTC").dt.convert_time_zone("Europe/Berlin")  # whose clocks then went back
    table = pl.DataFrame({"ok": [1, 0] * 3, "plain": times, "zoned": zoned})
    table.write_parquet(tmp_path / "times.parquet")
    spark.conf.set("spark.sql.session.timeZone", session_zone)
    try:
        for data in (table, table.lazy(), table.to_pandas(), spark.read.parquet(str(tmp_path / "times.parquet"))):
            for column in ("plain", "zoned"):
                names = {each.key[0] for each in tarazu.score(data, scored=True, pred="ok", by=column).slices}
                assert names == {"2024-10-27", "2024-10-27 01:00:00", "2024-10-27 02:00:10.5"}
    finally:
        spark.conf.unset("spark.sql.session.timeZone")
