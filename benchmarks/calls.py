"""Jobs timed inside Python. Each side of each job runs in a fresh process: python -m benchmarks.calls JOB SIDE"""

import json
import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate, true_positive_rate
from mlxtend.evaluate import mcnemar_table, mcnemar_tables
from rapidstats.metrics import confusion_matrix
from scipy.stats import bootstrap
from sklearn.metrics import f1_score
from statsmodels.stats.contingency_tables import mcnemar

from benchmarks import data, measure
from tarazu import audit, compare, power, rank

ATTRIBUTES = ["g", "sex", "age"]


class Job(NamedTuple):
    work: str
    make: Callable
    ours: Callable
    peer: str = ""
    theirs: Callable | None = None
    target: float | None = None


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
        return f1_score(y, b, average="macro") - f1_score(y, a, average="macro")

    columns = [frame[name].to_numpy() for name in "yab"]
    bootstrap(
        columns, difference, paired=True, vectorized=False, n_resamples=1000, batch=20, method="percentile", rng=0
    )
    return difference(*columns)


def arrays(n):
    return [column.to_numpy() for column in data.rows(n, classes=5).select("y", "a", "b")]


def clustered(n, clusters):
    return data.rows(n).with_columns(c=pl.col("id").hash() % clusters)


JOBS = {
    "audit-fairlearn": Job(
        "`audit`, 1M rows in Polars, 6 text groups",
        lambda: data.rows(10**6),
        our_gaps,
        "Fairlearn `MetricFrame`, 3 rates, no intervals",
        fairlearn_gaps,
        500,
    ),
    "audit-rapidstats": Job(
        "the same",
        lambda: data.rows(10**6),
        our_gaps,
        "rapidstats, no intervals",
        rapidstats_gaps,
        2,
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
        1,
    ),
    "rank": Job(
        "`rank`, 50 models × 100,000 items",
        lambda: data.board(10**5, 50),
        our_pairs_apart,
        "mlxtend and statsmodels, no intervals",
        mlxtend_pairs_apart,
        10,
    ),
    "macro-f1": Job(
        "macro-F1 interval, 100,000 rows",
        lambda: data.rows(10**5, classes=10),
        lambda frame: compare(frame, truth="y", a="a", b="b", metric="macro-f1").difference.value,
        "`scipy.stats.bootstrap` of scikit-learn, 1,000 draws",
        bootstrap_macro_f1,
        100,
    ),
    "clusters": Job(
        "`compare`, 10M rows in 1M clusters",
        lambda: clustered(10**7, 10**6),
        lambda frame: compare(frame, truth="y", a="a", b="b", cluster="c").n,
    ),
    "audit-clusters": Job(
        "`audit`, 10M rows in 1M clusters that span 6 groups",
        lambda: clustered(10**7, 10**6),
        lambda frame: audit(frame, truth="y", pred="a", by="g", cluster="c").overall.n,
    ),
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
