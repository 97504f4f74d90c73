"""Small samples of public tables of scores. Each draw takes two of a table's models at random.

Speakers are real clusters. In the other tables, a cluster is a run of neighbouring rows.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from calibration import public, rivals
from calibration.paired import CLEAR, DRAWS, compare_each, results_of
from calibration.pools import Pool
from calibration.reference import MEASURES
from calibration.study import Answer, Design, Trial, from_estimate

_ITEMS, _CLUSTERS, _FAILURES = (20, 30, 50, 100, 300), (4, 8, 12, 20, 30), (0.01, 0.02, 0.03)
_RUN = 8  # rows
_COPIES, _MOST_LEAN = 40, 0.95  # of each unit, in a pool that leans toward B


class Table(NamedTuple):
    name: str
    title: str
    range: tuple[float, float] | None  # of a score; None where the cells count word edits

    @property
    def measure(self):
        return MEASURES["mean" if self.range else "wer"]

    def results(self, samples: list[Pool]) -> list:
        if self.range:
            return compare_each([sample.table() for sample in samples], scored=True, range=self.range)
        return results_of(self.measure, samples)


TABLES = (
    Table("mqm_ted_ende", "MQM", (-25, 0)),
    Table("alpaca_win_chances", "AlpacaEval", (0, 1)),
    Table("asr_indian_edits", "Indian English speech", None),
    Table("asr_malay_edits", "Malay speech", None),
)


@cache
def pairs_of(table: Table, is_clustered: bool) -> list[Pool]:
    rows = public.read(table.name)
    cluster = rows["speaker"] if "speaker" in rows else np.arange(len(rows)) // _RUN
    beside = {"truth": rows["words"]} if "words" in rows else {}
    models = [name for name in rows.columns[1:] if name not in ("speaker", "words")]
    return [
        Pool.of(cluster if is_clustered else None, a=rows[a], b=rows[b], **beside) for a, b in combinations(models, 2)
    ]


def _tilted(pool: Pool, count: int) -> Pool:
    """Each unit goes to B with its better side up so often that `count` units make the lead just clear."""
    gain = np.add.reduceat(pool.columns["b"] - pool.columns["a"], pool.starts)
    lean = min(CLEAR * np.sqrt(np.mean(gain**2) / (count + CLEAR**2)) / np.abs(gain).mean(), _MOST_LEAN)
    ahead = round(_COPIES * (1 + lean) / 2)
    as_it_is = np.where(gain > 0, ahead, _COPIES - ahead)
    return pool.evened().take(np.repeat(np.arange(2 * len(gain)), np.append(as_it_is, _COPIES - as_it_is)))


def _verdicts(table: Table, count: int, is_clustered: bool, changed: Callable[[Pool], Pool], rng, draws: int) -> Trial:
    """The rival is the paired t on the scores, or on the edits; with clusters, CR2."""
    pools = [changed(pool) for pool in pairs_of(table, is_clustered)]
    truths, chosen = np.array([table.measure.difference(pool) for pool in pools]), rng.integers(len(pools), size=draws)
    samples = [pools[at].draw(rng, count) for at in chosen]
    results = table.results(samples)
    return Trial(
        truths[chosen],
        [from_estimate(each.difference, each.verdict != "inconclusive") for each in results],
        [{"t": Answer(rivals.cr2(each.columns["b"] - each.columns["a"], each).sign)} for each in samples],
        cautious=[from_estimate(each.cautious, each.robust) for each in results],
    )


def _samplings() -> Iterator[tuple[Table, int, bool, str]]:
    for table in TABLES if public.FOLDER.is_dir() else ():
        yield from ((table, count, False, f"{table.title}; {count} items") for count in _ITEMS)
        yield from ((table, count, True, f"{table.title}; {count} clusters") for count in _CLUSTERS)


def _marks(table: Table, count: int) -> dict:
    return {
        "draws": DRAWS if table.range else 1000,
        "most_rejections": 0.05,
        "least_power": 0.9 if count >= 12 else 0,  # a few clusters can be swapped in too few ways
        "beyond_reach": ("level",) if table.title == "Malay speech" else (),  # one model's loops go unseen
    }


def verdicts() -> Iterator[Design]:
    """The models are swapped at random, and then in B's favour."""
    for table, count, is_clustered, name in _samplings():
        changes = Pool.evened, partial(_tilted, count=count)
        trials = (partial(_verdicts, table, count, is_clustered, changed) for changed in changes)
        yield Design(name, *trials, **_marks(table, count))


def as_published() -> Iterator[Design]:
    """The models' own differences. Most are too small for any test to find often."""
    for table, count, is_clustered, name in _samplings():
        if count in (20, 100) and not is_clustered:
            trial = partial(_verdicts, table, count, is_clustered, lambda pool: pool)
            yield Design(name, None, trial, **_marks(table, count) | {"least_power": 0.8})


def _as_scores(table: Table, pool: Pool) -> Pool:
    """A transcript scores the share of its words that need no edit."""
    if table.range:
        return pool
    return Pool({model: np.maximum(1 - pool.columns[model] / pool.columns["truth"], 0) for model in "ab"}, pool.sizes)


def _gate(table: Table, count: int, is_clustered: bool, rng, draws: int) -> Trial:
    """B equals A but for a few items with the worst score, and the margin is just what those cost. No pass is right."""
    worst, best = table.range or (0, 1)
    pools = [_as_scores(table, pool).evened() for pool in pairs_of(table, is_clustered)]
    tables, margins = [], []
    for at, share in zip(rng.integers(len(pools), size=draws), rng.choice(_FAILURES, draws), strict=True):
        sample = pools[at].draw(rng, count).table()
        tables.append(sample | {"b": np.where(rng.random(len(sample["b"])) < share, worst, sample["b"])})
        margins.append(share * (pools[at].columns["b"].mean() - worst))
    results = compare_each(tables, scored=True, range=(worst, best))
    return Trial(0, [Answer(each.cautious.low > -margin) for each, margin in zip(results, margins, strict=True)])


def gates() -> Iterator[Design]:
    for table, count, is_clustered, name in _samplings():
        yield Design(name, partial(_gate, table, count, is_clustered), None, DRAWS, most_rejections=0.04)
