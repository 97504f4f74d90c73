"""Clean items as plain lists, for tests that look at this stage alone."""

import random
from collections import Counter
from collections.abc import Mapping
from dataclasses import fields, replace
from functools import partial

import polars as pl

from tarazu.common import spelling
from tarazu.common.reads import Reads
from tarazu.items import engine
from tarazu.items.cells import folding
from tarazu.items.prepare import pair, read_items
from tarazu.items.roles import Models, Reading, Roles
from tarazu.items.vocabulary import label_of
from tarazu.read import Reader
from tarazu.read.request import ReadRequest, Source


def prepared(*tables, reads="LABELS", count="two", side=None, **options):
    """The items, with `rows` as a Polars table in which a tally is spelt out."""
    if count == "two" and len(tables) == 1 and "pred" not in options:
        options = {"a": "a", "b": "b"} | options

    def own(kind):
        return {each.name: options.pop(each.name) for each in fields(kind) if each.name in options}

    roles, reading = Roles(Models(count, **own(Models)), **own(Roles)), Reading(Reads[reads], **own(Reading))
    assert not options

    def spelt_out(inputs):
        items = read_items(pair(inputs, roles, reading), reading)
        rows = pl.DataFrame(items.rows) if isinstance(items.rows, Mapping) else engine.collect(items.rows)
        assert not sum(rows.null_count().row(0))
        if "count" in rows.columns:
            rows = rows.with_columns(count=pl.int_ranges("count")).explode("count").drop("count")
        return replace(items, rows=rows.cast({pl.Boolean: pl.Int8}))

    with Reader(Source(tables, side=side), ReadRequest(())) as reader:
        return reader.read(spelt_out)


def rows_of(items, *columns):
    return sorted(items.rows.select(columns).rows())


def notes_of(items):
    return {note.code: dict(note.details) for note in items.notes}


def outcome(*tables, **options):
    """All that the stage promises of these inputs, in a form that can be compared."""
    items = prepared(*tables, **options)
    rows = items.rows
    if options.get("reads", "LABELS") == "LABELS":
        rows = rows.with_columns(pl.col("^output.$") == pl.col("truth")).drop("truth")
    if "cluster" in rows.columns:  # by their rows, since names may differ
        rows = rows.with_columns(cluster=pl.struct(pl.exclude("cluster")).n_unique().over("cluster"))
    return {
        "rows": Counter(rows.select(sorted(rows.columns)).fill_nan(None).rows()),
        "notes": {(note.code, note.details.get("model", note.details.get("column"))): note for note in items.notes},
        "dropped": items.dropped and {name: list(values) for name, values in items.dropped.items()},
        **{name: getattr(items, name) for name in ("models", "ledger", "groupings", "classes", "is_binary", "cluster")},
    }


def messy_table(seed, size=150):
    """Synthetic cells, written as carelessly as people write them."""
    draw = random.Random(seed)
    answers = ["cat", "Cat ", "dog", "مي\u200cشود", "می شود", "3.0", "۳", "NA", "eh", None]
    pools = {
        "pet": ["cat", "dog", "میشود", "3", None],
        "pet_a": answers,
        "pet_b": answers,
        "ok": ["yes", "No", "1", "0", "NA"],
        "ok_a": ["True", "false", "n", "", "pass"],
        "ok_b": ["1", "0", "1.0"],
        "score": ["0.25", "0.5", "75%", "۰٫۹", " 1", "NaN", None],
        "rating": [0.125, 0.5, 0.875, float("nan")],
        "sex": ["F", "F", "F", "f", "M", "NA", None],
        "age": [18, 25, 44, 45, None],
        "w": ["1", "2.5", "0"],
        "visit": ["v1", " v1", "v2", "v۳", "v3"],
        "tags": ['["a", "b"]', "['B', 'a']", "[]", "c"],
        "tags_a": ['["a"]', "['b' 'a']", "c", None],
    }
    return pl.DataFrame({name: draw.choices(pool, k=size) for name, pool in pools.items()})


_PETS = {"truth": "pet", "a": "pet_a", "b": "pet_b"}
_SCORES = {"a": "score", "b": "rating"}
_AUDIT = {
    "count": "one or two",
    "is_audit": True,
    "truth": "ok",
    "missing": "drop",
    "reads": "DECISIONS",
    "positive": ("yes",),
}
MESSY_CALLS = {
    "labels": {**_PETS, "missing": "wrong", "by": ("sex",), "where": {"age": ("25", "44.0", "")}},
    "classes": {**_PETS, "missing": "drop", "reads": "CLASSES", "na": ("eh",), "cluster": "visit"},
    "exact": {**_PETS, "missing": "drop", "labels": "exact"},
    "one class": {**_PETS, "missing": "wrong", "reads": "DECISIONS", "positive": ("cat",)},
    "yes or no": {"truth": "ok", "a": "ok_a", "b": "ok_b", "missing": "wrong", "reads": "DECISIONS"},
    "texts": {**_PETS, "reads": "TEXTS"},
    "scores": {**_SCORES, "missing": "wrong", "reads": "SCORES", "weight": "w"},
    "marks": {"a": "ok_a", "b": "ok_b", "missing": "drop", "reads": "SCORES"},
    "ranks": {**_SCORES, "truth": "ok", "missing": "drop", "reads": "RANKS", "threshold": 0.5, "positive": ("yes",)},
    "numbers": {**_SCORES, "truth": "age", "missing": "drop", "reads": "NUMBERS"},
    "threshold": {**_AUDIT, "pred": "score", "threshold": 0.5, "by": ("sex", "age"), "bins": {"age": (25, 45)}},
    "median": {**_AUDIT, "pred": "rating", "threshold": "median", "by": ("sex",), "control": ("age",)},
    "any": {"truth": "tags", "a": "pet_a", "b": "tags_a", "lists": "any", "labels": "exact", "missing": "wrong"},
    "sets": {"truth": "tags", "pred": "tags_a", "count": "one", "lists": "set", "reads": "CLASSES", "missing": "wrong"},
}


def hard_texts(seed, count):
    pieces = [
        *"aAzZ019.,+-eE  \t\nßΣςİéبپيیكء۱٢٫٬−Ａ",
        "\u200c",
        "\u00a0",
        "\u0301",
        "\u064e",
        "\u0654",
        "\u200f",
        "\u3000",
    ]
    draw = random.Random(seed)
    pools = (pieces, "0015.-+e ", "بيی  \u200c1")
    return ["".join(draw.choices(draw.choice(pools), k=draw.randint(0, 7))) for _ in range(count)]


FOLDINGS = {
    "labels": (folding.with_labels, lambda text: label_of(text, Reading(Reads.LABELS))),
    "fold": (
        partial(folding.with_labels, drops_period=True),
        lambda text: label_of(text, Reading(Reads.LABELS, "fold")),
    ),
    "exact": (folding.with_exact_labels, spelling.exact),
    "words": (partial(folding.with_words, is_exact=False), spelling.words),
    "exact words": (partial(folding.with_words, is_exact=True), lambda text: " ".join(spelling.exact(text).split())),
}
"""Each folding in the engine, and in Python."""
