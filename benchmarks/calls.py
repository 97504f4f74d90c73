"""Jobs timed inside Python. Each side of each job runs in a fresh process: python -m benchmarks.calls JOB SIDE"""

import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jiwer
import numpy as np
import pandas as pd
import polars as pl
from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate, true_positive_rate
from MLstatkit import Delong_test
from mlxtend.evaluate import mcnemar_table, mcnemar_tables
from rapidstats.metrics import confusion_matrix
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest
from scipy.stats import bootstrap, permutation_test
from seqeval.metrics import f1_score as span_f1
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar

from benchmarks import data, measure, suite
from tarazu import audit, compare, power, rank

SCRATCH = tempfile.TemporaryDirectory()
ATTRIBUTES = ["g", "sex", "age"]
macro_f1 = partial(metrics.f1_score, average="macro")


class Job(NamedTuple):
    work: str
    make: Callable
    ours: Callable
    peer: str = ""
    theirs: Callable | None = None
    target: float | None = None  # the least that the peer's time over ours should be


def our_gaps(frame, by=("g",)):
    names = ("demographic_parity", "equal_opportunity", "predictive_equality")
    return [
        getattr(table.gaps, name).value for table in audit(frame, truth="y", pred="a", by=by).tables for name in names
    ]


def fairlearn_gaps(frame, by=("g",), **options):
    rates = {"selection": selection_rate, "tpr": true_positive_rate, "fpr": false_positive_rate}
    y, a = frame["y"].to_numpy(), frame["a"].to_numpy()
    tables = [[column] for column in by] + [by] * (len(by) > 1)
    features = ({column: frame[column].to_numpy() for column in table} for table in tables)
    frames = (MetricFrame(metrics=rates, y_true=y, y_pred=a, sensitive_features=each, **options) for each in features)
    return [gap for each in frames for gap in each.difference()]


def audit_of_scores(frame, **options):
    return audit(frame, truth="y", pred="a", by="g", **options).overall.n


def rapidstats_gaps(frame):
    matrices = [confusion_matrix(rows["y"], rows["a"]) for rows in frame.select("y", "a", "g").partition_by("g")]
    return np.ptp([((m.tp + m.fp) / (m.tp + m.fp + m.fn + m.tn), m.tpr, m.fpr) for m in matrices], axis=0).tolist()


def our_p(frame):
    return compare(frame, truth="y", a="a", b="b").p.value


def crosstab_p(frame):
    return mcnemar(pd.crosstab(frame["a"] == frame["y"], frame["b"] == frame["y"])).pvalue


def our_pairs_apart(frame):
    return sum(map(len, rank(frame, scored=True, correction="none").beats))


def mlxtend_pairs_apart(frame):
    tables = mcnemar_tables(np.ones(len(frame), int), *(column.to_numpy() for column in frame))
    return sum(int(mcnemar(table).pvalue < 0.05) for table in tables.values())


def bootstrap_macro_f1(frame):
    def difference(y, a, b):
        return macro_f1(y, b) - macro_f1(y, a)

    columns = [frame[name].to_numpy() for name in "yab"]
    bootstrap(
        columns, difference, paired=True, vectorized=False, n_resamples=1000, batch=20, method="percentile", rng=0
    )
    return difference(*columns)


def permuted_difference(frame):
    differences = (frame["b"] - frame["a"]).to_numpy()
    return permutation_test([differences], np.mean, permutation_type="samples", rng=0).statistic


def bootstrap_r2(frame):
    def difference(y, a, b):
        return metrics.r2_score(y, b) - metrics.r2_score(y, a)

    columns = [frame[name].to_numpy() for name in "yab"]
    bootstrap(columns, difference, paired=True, rng=0)
    return difference(*columns)


def bootstrap_p95(frame):
    def difference(a, b, axis=None):
        return np.percentile(b, 95, axis) - np.percentile(a, 95, axis)

    columns = [frame[name].to_numpy() for name in "ab"]
    bootstrap(columns, difference, paired=True, n_resamples=400, batch=20, method="percentile", rng=0)
    return difference(*columns)


def forecasts(n):
    y, a, b = np.random.default_rng(0).normal(size=(3, n))
    return pl.DataFrame({"y": y, "a": y + 0.5 * a, "b": y + 0.45 * b})


def delong_difference(frame):
    _, _, a, b, *_ = Delong_test(*(column.to_numpy() for column in frame["y", "a", "b"]), return_ci=False)
    return b - a


def arrays(n):
    return [column.to_numpy() for column in data.rows(n, classes=5).select("y", "a", "b")]


def both_scores(metric, rows, make, peer, score, target=2):
    """A comparison by one measure, against a peer's two point values."""

    def ours(frame):
        result = compare(frame, truth="y", a="a", b="b", metric=metric)
        return [result.a.score.value, result.b.score.value]

    def theirs(frame):
        y, a, b = (
            column.to_numpy() if column.dtype.is_numeric() else column.to_list() for column in frame["y", "a", "b"]
        )
        return [float(score(y, a)), float(score(y, b))]

    return Job(f"`compare` by {metric}, {rows}", make, ours, f"{peer}, two values", theirs, target)


def both_translations(metric, scorer):
    def theirs(frame):
        systems = [(name, frame[name].to_list()) for name in "ab"]
        _, results = PairedTest(systems, {metric: scorer(references=[frame["y"].to_list()])}, None, test_type="bs")()
        return [each.score for each in list(results.values())[-1]]

    job = both_scores(metric, "3,000 segments", lambda: data.transcripts(3000), "", None, 1)
    return job._replace(peer="sacrebleu's paired bootstrap", theirs=theirs)


def gap_in(metric, make, score):
    """An audit by one measure, against Fairlearn's point values."""

    def theirs(frame):
        y, a, groups = (column.to_numpy() for column in frame["y", "a", "g"])
        return MetricFrame(metrics=score, y_true=y, y_pred=a, sensitive_features=groups).difference()

    return Job(
        f"`audit` by {metric}, 1M rows in 6 groups",
        make,
        lambda frame: audit(frame, truth="y", pred="a", by="g", metric=metric).tables[0].gaps.score.value,
        "Fairlearn `MetricFrame`, no intervals",
        theirs,
        20,
    )


decisions, probabilities, amounts = (partial(make, 10**6) for make in (data.rows, data.probabilities, data.amounts))
forty_classes, transcripts = partial(data.rows, 10**6, classes=40), partial(data.transcripts, 10**5)


JOBS = {
    "audit-fairlearn": Job(
        "`audit`, 1M rows in Polars, 6 text groups",
        lambda: data.rows(10**6),
        our_gaps,
        "Fairlearn `MetricFrame`, 3 rates, no intervals",
        fairlearn_gaps,
        1000,
    ),
    "audit-rapidstats": Job(
        "the same",
        lambda: data.rows(10**6),
        our_gaps,
        "rapidstats, no intervals",
        rapidstats_gaps,
        3,
    ),
    "audit-small": Job(
        "`audit`, 10,000 rows",
        lambda: data.rows(10**4),
        our_gaps,
        "Fairlearn with `n_boot=100`",
        lambda frame: fairlearn_gaps(frame, n_boot=100, ci_quantiles=[0.025, 0.975], random_state=0),
        1000,
    ),
    "audit-attributes": Job(
        "`audit`, 1M rows by three attributes",
        lambda: data.rows(10**6),
        lambda frame: our_gaps(frame, ATTRIBUTES),
        "Fairlearn, the same four tables, no intervals",
        lambda frame: fairlearn_gaps(frame, ATTRIBUTES),
        500,
    ),
    "compare-numpy": Job(
        "`compare`, 1M integer labels in NumPy",
        lambda: arrays(10**6),
        lambda yab: compare(truth=yab[0], a=yab[1], b=yab[2]).p.value,
        "mlxtend and statsmodels, no interval",
        lambda yab: mcnemar(mcnemar_table(*yab)).pvalue,
        2,
    ),
    "compare-pandas": Job(
        "`compare`, 1,000 rows in pandas",
        lambda: data.rows(1000, classes=5).to_pandas(),
        our_p,
        "`crosstab` and statsmodels, no interval",
        crosstab_p,
        1.5,
    ),
    "rank": Job(
        "`rank`, 50 models × 100,000 items",
        lambda: data.board(10**5, 50),
        our_pairs_apart,
        "mlxtend and statsmodels, no intervals",
        mlxtend_pairs_apart,
        30,
    ),
    "delong": Job(
        "`compare` by auc, 1M rows",
        probabilities,
        lambda frame: compare(frame, truth="y", a="a", b="b", metric="auc").difference.value,
        "MLstatkit's DeLong test",
        delong_difference,
        15,
    ),
    "auc": both_scores("auc", "1M rows", probabilities, "scikit-learn", metrics.roc_auc_score, 2.5),
    "average-precision": both_scores(
        "average-precision", "1M rows", probabilities, "scikit-learn", metrics.average_precision_score
    ),
    "log-loss": both_scores("log-loss", "1M rows", probabilities, "scikit-learn", metrics.log_loss),
    "brier": both_scores("brier", "1M rows", probabilities, "scikit-learn", metrics.brier_score_loss),
    "rmse": both_scores("rmse", "1M rows", amounts, "scikit-learn", metrics.root_mean_squared_error),
    "f1": both_scores("f1", "1M rows", decisions, "scikit-learn", metrics.f1_score),
    "macro-f1": both_scores("macro-f1", "1M rows, 40 classes", forty_classes, "scikit-learn", macro_f1, 4),
    "mcc": both_scores("mcc", "1M rows, 40 classes", forty_classes, "scikit-learn", metrics.matthews_corrcoef),
    "wer": both_scores("wer", "100,000 utterances", transcripts, "jiwer", jiwer.wer, 4),
    "cer": both_scores("cer", "100,000 utterances", transcripts, "jiwer", jiwer.cer, 4),
    "span-f1": both_scores("span-f1", "20,000 sentences", lambda: data.tags(20_000), "seqeval", span_f1, 4),
    "bleu": both_translations("bleu", BLEU),
    "chrf": both_translations("chrf", CHRF),
    "audit-auc": gap_in("auc", probabilities, metrics.roc_auc_score),
    "audit-f1": gap_in("f1", decisions, metrics.f1_score),
    "suite": Job(
        "`compare`, lm-eval logs of 60 tasks and 15,000 items",
        lambda: suite.make(SCRATCH.name),
        suite.ours,
        "`json`, which only parses them",
        suite.theirs,
        0.5,
    ),
    "bootstrap": Job(
        "macro-F1 interval, 100,000 rows",
        lambda: data.rows(10**5, classes=10),
        lambda frame: compare(frame, truth="y", a="a", b="b", metric="macro-f1").difference.value,
        "`scipy.stats.bootstrap` of scikit-learn, 1,000 draws",
        bootstrap_macro_f1,
        100,
    ),
    **{
        f"sign-flip-{n}": Job(
            f"`compare`, {n:,} scores, by the exact sign-flip test",
            partial(data.amounts, n),
            lambda frame: compare(frame, a="a", b="b", scored=True).difference.value,
            "`scipy.stats.permutation_test`, 9,999 draws",
            permuted_difference,
            10,
        )
        for n in (100, 1000)
    },
    "function": Job(
        "`compare` by scikit-learn's `r2_score`, 2,000 rows",
        lambda: forecasts(2000),
        lambda frame: compare(frame, truth="y", a="a", b="b", metric=metrics.r2_score).difference.value,
        "`scipy.stats.bootstrap` at its defaults",
        bootstrap_r2,
        15,
    ),
    "p95": Job(
        "`compare` by p95, 100,000 rows",
        lambda: forecasts(10**5),
        lambda frame: compare(frame, scored=True, a="a", b="b", metric="p95").difference.value,
        "`scipy.stats.bootstrap` of NumPy, 400 draws",
        bootstrap_p95,
        2,
    ),
    "clusters": Job(
        "`compare`, 10M rows in 1M clusters",
        lambda: data.clustered(10**7, 10**6),
        lambda frame: compare(frame, truth="y", a="a", b="b", cluster="c").n,
    ),
    "audit-clusters": Job(
        "`audit`, 10M rows in 1M clusters that span 6 groups",
        lambda: data.clustered(10**7, 10**6),
        lambda frame: audit(frame, truth="y", pred="a", by="g", cluster="c").overall.n,
    ),
    "decisions": Job("`audit`, 1M scores at one threshold", probabilities, partial(audit_of_scores, threshold=0.5)),
    "thresholds": Job("the same, with `sweep`", probabilities, partial(audit_of_scores, threshold=0.5, sweep=True)),
    "groups": Job("`audit`, 1M rows in 1,000 groups", lambda: data.rows(10**6, groups=1000), our_gaps),
    "two-models": Job(
        "`audit` of two models, 1M rows in 100 groups",
        lambda: data.rows(10**6, groups=100),
        lambda frame: audit(frame, truth="y", a="a", b="b", by="g").a.overall.n,
    ),
    "models": Job("`rank`, 500 models × 10,000 items", lambda: data.board(10**4, 500), our_pairs_apart),
    "model-pairs": Job(
        "the same, with all 124,750 pair intervals",
        lambda: data.board(10**4, 500),
        lambda frame: len(rank(frame, scored=True).pairs),
    ),
    "power": Job("`power`, a sample size of 8.7M", lambda: None, lambda _: power(difference=3e-4, disagreement=0.1).n),
    "html": Job(
        "HTML report of an audit by three attributes",
        lambda: audit(data.rows(10**4), truth="y", pred="a", by=ATTRIBUTES),
        lambda result: len(result.render("html")),
    ),
}

if __name__ == "__main__":
    job = JOBS[sys.argv[1]]
    given, side = job.make(), getattr(job, sys.argv[2])
    print(json.dumps(measure.call(lambda: side(given))))
