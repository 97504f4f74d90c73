"""Synthetic inputs. The same arguments always give the same rows."""

import numpy as np
import polars as pl

GROUPS = ["White", "Black", "Hispanic", "Asian", "Native American", "Other"]
INTENTS = ["billing", "delivery", "refund", "account", "complaint"]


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


def free_text(n):
    """Nearly as many distinct answers as rows, some of them in capitals."""
    frame = rows(n, classes=10 * n).select(pl.format("the answer is {}", name).alias(name) for name in "yab")
    return frame.with_columns(a=pl.when(pl.int_range(n) % 10 == 0).then(pl.col("a").str.to_uppercase()).otherwise("a"))


def board(n, models):
    rng = np.random.default_rng(0)
    ease = rng.random(n)
    return pl.DataFrame({f"m{at}": 1 * (ease + rng.random(n) < 0.8 + 0.4 * at / models) for at in range(models)})


def write_csv(path, n, piece=5_000_000):
    with path.open("wb") as file:
        for start in range(0, n, piece):
            rows(min(piece, n - start), seed=start).write_csv(file, include_header=not start)
    return path
