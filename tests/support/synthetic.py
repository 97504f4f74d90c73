"""Synthetic rows for the tests, and the reference values in tests/reference."""

import json
from pathlib import Path

import numpy as np
import polars as pl

CELLS = ("both_right", "only_a_right", "only_b_right", "both_wrong")


def reference(name):
    """Each file says which R call produced its values."""
    return json.loads((Path(__file__).parent.parent / "reference" / f"{name}.json").read_text())["cases"]


def paired_rows(*tables):
    """Right/wrong rows with these paired tables, each table a cluster."""
    rows = [
        (a, b, cluster)
        for cluster, table in enumerate(tables)
        for (a, b), count in zip([(1, 1), (1, 0), (0, 1), (0, 0)], table, strict=True)
        for _ in range(count)
    ]
    return dict(zip(("a", "b", "cluster"), np.array(rows).T, strict=True))


def audit_rows(**groups):
    """Rows with these (tp, fp, fn, tn) in each group."""
    rows = [
        (truth, pred, name)
        for name, counts in groups.items()
        for (truth, pred), count in zip([(1, 1), (0, 1), (1, 0), (0, 0)], counts, strict=True)
        for _ in range(count)
    ]
    return dict(zip(("truth", "pred", "by"), map(list, zip(*rows, strict=True)), strict=True))


def predictions(seed, n=400, classes=2, groups=3, clusters=40):
    """A reference, two imperfect models, groups, clusters and weights."""
    rng = np.random.default_rng(seed)
    y = rng.integers(0, classes, n)
    a, b = (np.where(rng.random(n) < skill, y, rng.integers(0, classes, n)) for skill in (0.5, 0.65))
    g = np.array([f"g{number}" for number in rng.integers(0, groups, n)])
    return {"y": y, "a": a, "b": b, "g": g, "c": rng.integers(0, clusters, n), "w": rng.lognormal(size=n)}


def applicants(seed, n=900, digits=6):
    rng, data = np.random.default_rng(seed), predictions(seed, n)
    score = (0.25 * data["y"] + 0.75 * rng.random(n)).round(digits)
    return pl.DataFrame(data | {"s": score, "dept": rng.integers(0, 5, n)})


def limits(estimate):
    return estimate.low, estimate.high


def leaves(node, path=()):
    if isinstance(node, dict | list):
        for name, part in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(part, (*path, name))
    else:
        yield path, node
