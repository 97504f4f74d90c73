"""Every offered measure gives on Spark what it gives here, or is refused there with the reason."""

import numpy as np
import polars as pl
import pytest

import tarazu
from tarazu import measures
from tarazu.measures.own import Mean, Measure, Reads, Share, ratio

pytestmark = pytest.mark.spark
ROWS = 120
COLUMNS = {
    **{reads: {"truth": "rating", "pred": "guess"} for reads in [Reads.LABELS, Reads.CLASSES, Reads.NUMBERS]},
    **{reads: {"truth": "ok", "pred": "chance"} for reads in [Reads.RANKS, Reads.PROBABILITIES]},
    **{reads: {"truth": "said", "pred": "heard"} for reads in [Reads.TEXTS, Reads.TRANSLATIONS]},
    Reads.DECISIONS: {"truth": "ok", "pred": "passed"},
    Reads.SCORES: {"scored": True, "pred": "chance"},
    Reads.RUNS: {"scored": True, "pred": "passed", "id": "item"},
}
REASONS = {"median": "function of sums", "p95": "function of sums", "bleu": "sacrebleu", "chrf": "sacrebleu"}


class Near(Share):
    reads = Reads.NUMBERS

    def holds(self, item):
        return (np.abs(item.output - item.truth) < 1) | ~(item.truth > 0)


class Pinball(Mean):
    reads = Reads.NUMBERS

    def score(self, item):
        return np.where(item.truth > item.output, 0.9, -0.1) * (item.truth - item.output)


class Excess(Measure):
    reads = Reads.NUMBERS

    def terms(self, item):
        return {"over": np.maximum(item.output - item.truth, 0), "size": np.sqrt(item.truth)}

    def value(self, sums):
        return ratio(sums["over"], sums["size"])


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    rng = np.random.default_rng(0)
    rating, ok = rng.integers(4, size=ROWS), rng.integers(2, size=ROWS)
    chance = (rng.random(ROWS) + ok / 2) / 1.5
    columns = {"rating": rating, "guess": np.where(chance > 0.3, rating, rating[::-1]), "item": np.arange(ROWS) // 4}
    columns |= {"ok": ok, "chance": chance, "passed": chance > 0.5}
    columns |= {name: [" ".join(rng.choice(["the", "cat", "sat"], 6)) for _ in ok] for name in ("said", "heard")}
    columns |= {name: rng.choice(["O", "B-city", "I-city"], (ROWS, 5)).tolist() for name in ("tags", "tagged")}
    pl.DataFrame(columns).write_parquet(found := tmp_path_factory.mktemp("measures") / "rows.parquet")
    return found


NAMES = [name.replace("NN", "95").replace("K", "2") for name in measures.offered()]


@pytest.mark.parametrize("spark", ["connect"], indirect=True)
@pytest.mark.parametrize("metric", [*NAMES, Near, Pinball, Excess])
def test_a_measure_runs_or_is_refused_with_the_reason(spark, path, metric):
    reads = measures.named(metric).reads if isinstance(metric, str) else metric.reads
    options = {"metric": metric, **({"truth": "tags", "pred": "tagged"} if metric == "span-f1" else COLUMNS[reads])}
    (here,), table = tarazu.score(path, **options).scores, spark.read.parquet(str(path))
    if metric in REASONS:
        with pytest.raises(tarazu.TarazuError, match=f"{REASONS[metric]}.*Spark|Spark.*{REASONS[metric]}"):
            tarazu.score(table, **options)
    else:
        (there,) = tarazu.score(table, **options).scores
        assert here.low < here.high
        assert (there.value, there.low, there.high) == pytest.approx((here.value, here.low, here.high), rel=1e-6)


@pytest.mark.parametrize("spark", ["connect"], indirect=True)
def test_a_function_is_refused_with_the_reason(spark, path):
    with pytest.raises(tarazu.OptionError, match="'lambda' is no function of sums"):
        tarazu.score(spark.read.parquet(str(path)), truth="ok", pred="chance", metric=lambda truth, pred: 0)
