"""Jobs timed as whole processes: the command against the script that a user would otherwise write."""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import data, measure

TARAZU = str(Path(sys.executable).with_name("tarazu"))
COMPARE = ["compare", "--truth", "y", "-a", "a", "-b", "b"]
AUDIT = ["audit", "--truth", "y", "--pred", "a", "--by", "g"]

_GROUP_BY = """
counts = pd.read_csv(sys.argv[1], usecols=["y", "a", "g"]).groupby(["g", "y", "a"]).size().unstack(["y", "a"])
rates = (counts[0, 1] + counts[1, 1]) / counts.sum(axis=1)
print(rates.max() - rates.min())
"""
_MCNEMAR = """
from statsmodels.stats.contingency_tables import mcnemar
table = pd.crosstab(rows["a"] == rows["y"], rows["b"] == rows["y"])
print([int(table.iloc[0, 1]), float(mcnemar(table).pvalue)])
"""
_READ = "rows = pd.read_csv(sys.argv[1])"
_FOLD = ".apply(lambda column: column.str.strip().str.lower())"
_MERGE = """
old, new = map(pd.read_csv, sys.argv[1:])
rows = old.merge(new, on=["id", "y"], how="outer", validate="one_to_one").rename(columns={"p_x": "a", "p_y": "b"})
"""


def _gap(result):
    return result["tables"][0]["gaps"]["demographic_parity"]["value"]


def _paired(result):
    return [result["table"]["only_b_right"], result["p"]["value"]]


class Script(NamedTuple):
    work: str
    write: Callable
    words: list
    answer: Callable
    peer: str
    source: str
    target: float

    def sides(self, folder):
        paths = [str(path) for path in self.write(folder)]
        ours = measure.process(
            [TARAZU, *self.words, *paths, "--format", "json"], lambda out: self.answer(json.loads(out))
        )
        return ours, measure.process([sys.executable, "-c", f"import sys, pandas as pd\n{self.source}", *paths])


def timed(words, make, folder):
    """A command on one synthetic file."""
    return measure.process([TARAZU, *words, *_written(folder, rows=make())], read=bytes)


def _written(folder, **frames):
    for name, frame in frames.items():
        frame.write_csv(folder / f"{name}.csv")
        yield folder / f"{name}.csv"


def _two_files(folder, n):
    rows = data.with_text_labels(data.rows(n, classes=5))
    shuffled = rows.select("id", "y", p="b").sample(fraction=1, shuffle=True, seed=0)
    return _written(folder, old=rows.select("id", "y", p="a"), new=shuffled)


def _join(size, n):
    words = ["compare", "--id", "id", "--truth", "y", "--pred", "p"]
    return Script(
        f"`tarazu compare`, two {size}-row CSV files paired by id",
        lambda folder: _two_files(folder, n),
        words,
        _paired,
        "pandas `merge` and statsmodels",
        _MERGE + _MCNEMAR,
        2,
    )


SCRIPTS = {
    "csv": Script(
        "`tarazu audit`, 10M-row CSV",
        lambda folder: [data.write_csv(folder / "rows.csv", 10**7)],
        AUDIT,
        _gap,
        "pandas `read_csv(usecols)` and `groupby`",
        _GROUP_BY,
        2,
    ),
    "start-up": Script(
        "`tarazu compare`, 20-row CSV",
        lambda folder: _written(folder, rows=data.rows(20, classes=5)),
        COMPARE,
        _paired,
        "pandas and statsmodels",
        _READ + _MCNEMAR,
        4,
    ),
    "free-text": Script(
        "`tarazu compare`, 1M free-text answers",
        lambda folder: _written(folder, rows=data.free_text(10**6)),
        COMPARE,
        _paired,
        "pandas `strip` and `lower`, and statsmodels",
        _READ + _FOLD + _MCNEMAR,
        2,
    ),
    "join": _join("1M", 10**6),
    "large-join": _join("10M", 10**7),
}

_three_million = partial(data.clustered, 3 * 10**6, 3 * 10**5, classes=10)
# Commands that are measured against each other.
COMMANDS = {
    "ascii": partial(timed, COMPARE, lambda: data.free_text(10**6)),
    "persian": partial(timed, COMPARE, lambda: data.persian_text(10**6)),
    "plain": partial(timed, COMPARE, _three_million),
    "elaborate": partial(timed, [*COMPARE, "--metric", "macro-f1", "--cluster", "c", "--by", "g"], _three_million),
}
