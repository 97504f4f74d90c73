"""Synthetic inputs. The same arguments always give the same rows."""

import numpy as np
import polars as pl
from scipy.special import expit

GROUPS = ["White", "Black", "Hispanic", "Asian", "Native American", "Other"]
INTENTS = ["billing", "delivery", "refund", "account", "complaint"]
SKILLS = {"a": 1.0, "b": 1.01}


def rows(n, classes=2, groups=6, seed=0):
    """A reference, two models, three attributes and an id."""
    rng = np.random.default_rng(seed)
    y = rng.integers(0, classes, n)
    a, b = (np.where(rng.random(n) < skill, y, rng.integers(0, classes, n)) for skill in (0.6, 0.62))
    names = pl.Series(GROUPS if groups == 6 else [f"group {number}" for number in range(groups)])
    attributes = {
        "g": names[rng.integers(0, groups, n)],
        "sex": pl.Series(["Female", "Male"])[rng.integers(0, 2, n)],
        "age": pl.Series(["under 25", "25 to 45", "over 45"])[rng.integers(0, 3, n)],
    }
    return pl.DataFrame({"id": np.arange(n), "y": y, "a": a, "b": b, **attributes})


def with_text_labels(frame):
    names = ["no", "yes"] if frame["y"].max() < 2 else INTENTS
    return frame.with_columns(pl.col("y", "a", "b").replace_strict(dict(enumerate(names))))


def free_text(n, opening="the answer is"):
    """Nearly as many distinct answers as rows, some of them in capitals."""
    frame = rows(n, classes=10 * n).select(pl.format(opening + " {}", name).alias(name) for name in "yab")
    return frame.with_columns(a=pl.when(pl.int_range(n) % 10 == 0).then(pl.col("a").str.to_uppercase()).otherwise("a"))


def persian_text(n):
    """The answers of `free_text` in Persian. Model A types some with Arabic letters, and B has Persian digits."""
    is_arabic = pl.int_range(n) % 10 == 0
    return free_text(n, "پاسخ یکی این است").with_columns(
        a=pl.when(is_arabic).then(pl.col("a").str.replace_many(["ی", "ک"], ["ي", "ك"])).otherwise("a"),
        b=pl.col("b").str.replace_many(list("0123456789"), list("۰۱۲۳۴۵۶۷۸۹")),
    )


def probabilities(n):
    """Two models' chances that the reference is 1."""
    frame, rng = rows(n), np.random.default_rng(1)
    signal = frame["y"].to_numpy() - 0.5
    return frame.with_columns(**{name: expit(skill * signal + rng.normal(size=n)) for name, skill in SKILLS.items()})


def amounts(n):
    """A real-valued reference and two models' estimates of it."""
    rng = np.random.default_rng(1)
    y = rng.normal(50, 10, n)
    return rows(n).with_columns(y=y, **{name: y + rng.normal(0, 3 / skill, n) for name, skill in SKILLS.items()})


def transcripts(n):
    """Utterances of 3 to 20 words, of which each model mishears about a tenth."""
    rng = np.random.default_rng(0)
    words = pl.Series(["".join(rng.choice(list("abcdefghij"), rng.integers(2, 9))) for _ in range(5000)])
    utterance = np.repeat(np.arange(n), rng.integers(3, 21, n))
    said = rng.integers(0, len(words), len(utterance))
    heard = {name: np.where(rng.random(len(said)) < 0.1 / skill, said // 2, said) for name, skill in SKILLS.items()}
    spoken = pl.DataFrame({"id": utterance, "y": words[said]} | {name: words[codes] for name, codes in heard.items()})
    return spoken.group_by("id", maintain_order=True).agg(pl.all().str.join(" "))


def clustered(n, clusters, classes=2):
    return rows(n, classes).with_columns(c=pl.col("id").hash() % clusters)


def board(n, models):
    rng = np.random.default_rng(0)
    ease = rng.random(n)
    return pl.DataFrame({f"m{at}": 1 * (ease + rng.random(n) < 0.8 + 0.4 * at / models) for at in range(models)})


def write_csv(path, n, piece=5_000_000):
    with path.open("wb") as file:
        for start in range(0, n, piece):
            rows(min(piece, n - start), seed=start).write_csv(file, include_header=not start)
    return path


def tags(n):
    """Sentences of 5 to 25 tokens with BIO tags, of which each model gets about a twentieth wrong."""
    rng = np.random.default_rng(0)
    names = pl.Series(["O"] * 24 + [f"{place}-{kind}" for place in "BI" for kind in ("PER", "LOC", "ORG")])
    sentence = np.repeat(np.arange(n), rng.integers(5, 26, n))
    right, other = rng.integers(0, len(names), (2, len(sentence)))
    given = {name: np.where(rng.random(len(right)) < 0.15 / skill, other, right) for name, skill in SKILLS.items()}
    tokens = pl.DataFrame({"id": sentence, "y": names[right]} | {name: names[codes] for name, codes in given.items()})
    return tokens.group_by("id", maintain_order=True).agg(pl.all())
