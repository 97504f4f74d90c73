"""A result of every kind, with the awkward cases in it. All the data is synthetic."""

import json
import tempfile
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from synthetic import audit_rows, predictions

import tarazu

EXAMPLES = Path(__file__).parents[2] / "examples"
CHATS, LOANS = EXAMPLES / "chats.csv", EXAMPLES / "loans.csv"
HOSTILE = [
    "<script>alert(1)</script>",
    "=cmd|' /C calc'!A0",
    "\x1b[31mred\x07",
    "a|b\n# [x](http://x.test) @team `c`",
    "\u202eevil",
    "{n}",
    "\\input{secret} 100% $x_1$ & ^^5c ~",
]
_DATE = "2025-01-02T03-04-05.678"


class Names(NamedTuple):
    """What the user called things. The values serve as groups, slices, tasks, strata and classes."""

    a: str
    b: str
    c: str
    truth: str
    column: str
    control: str
    values: tuple[str, str, str]


SHORT = Names("old", "new", "large", "outcome", "region", "band", ("North", "South", "East"))
LONG = Names(
    "organisation/Model-3.1-405B-Instruct-Turbo-FP8-2024-07-23-checkpoint-000184000",
    "the candidate fine-tuned on the second quarter's support conversations, with retrieval",
    "مدل بزرگ چندزبانهٔ آموزش‌دیده روی گفت‌وگوهای پشتیبانی مشتریان",
    "whether_the_applicant_repaid_in_full_within_twenty_four_months",
    "self_reported_race_and_ethnicity_of_the_primary_applicant",
    "the department to which the application was first sent",
    ("Native Hawaiian or Other Pacific Islander, not Hispanic or Latino", "W" * 60, "سیستان و بلوچستان و جنوب خراسان"),
)
UNRULY = Names(HOSTILE[0], HOSTILE[6], HOSTILE[2], HOSTILE[1], HOSTILE[4], HOSTILE[5], (*HOSTILE[::3],))


@cache
def scored(names):
    """Right or wrong for three models. B is better overall, and worse on the last value."""
    random, n = np.random.default_rng(1), 900
    part = random.choice(3, n, p=[0.45, 0.4, 0.15])
    luck = random.random(n)
    chances = {names.a: 0.7, names.b: np.where(part == 2, 0.4, 0.88), names.c: 0.72}
    right = {name: (np.where(random.random(n) < 0.7, luck, random.random(n)) < p) * 1 for name, p in chances.items()}
    return pl.DataFrame({**right, names.column: np.array(names.values)[part]})


@cache
def classified(names):
    random, n = np.random.default_rng(2), 600
    truth, values = random.choice(3, n), np.array(names.values)
    group = random.choice(2, n)
    skills = {names.a: 0.75 - 0.35 * group, names.b: np.where(truth == 0, 0.2, 0.95)}
    answers = {name: values[np.where(random.random(n) < p, truth, random.choice(3, n))] for name, p in skills.items()}
    return pl.DataFrame({names.truth: values[truth], **answers, names.column: values[group]})


@cache
def risks(names):
    """A's score means the same in every group, and the groups' base rates differ. B and C are decisions."""
    random, n = np.random.default_rng(3), 3000
    group = random.choice(3, n, p=[0.55, 0.44, 0.01])
    band = np.where(random.random(n) < 0.75, group, random.choice(3, n))
    score = np.clip(np.round(random.normal(4 + 2.0 * (band == 0), 2)), 1, 9)
    values = np.array(names.values)
    return pl.DataFrame(
        {
            names.truth: (random.random(n) < score / 10) * 1,
            names.a: score,
            names.b: (score >= 5) * 1,
            names.c: (score - 1.0 * (group == 0) >= 5) * 1,
            names.column: values[group],
            names.control: values[band],
        }
    )


def _seeds(names):
    random, seeds, items = np.random.default_rng(4), 5, 200
    columns = {"item": np.tile(np.arange(items), seeds), "seed": np.repeat(np.arange(seeds), items)}
    for name, skill in ((names.a, 0.6), (names.b, 0.75)):
        columns[name] = (random.random(seeds * items) < np.repeat(random.normal(skill, 0.02, seeds), items)) * 1
    return pl.DataFrame(columns)


def _judged(names):
    rows = scored(names).with_row_index("row")
    seen, flipped = pl.col("row") % 4 == 0, pl.col("row") % 44 == 0
    people = {
        f"people {side}": pl.when(seen).then(pl.when(flipped).then(0).otherwise(pl.nth(place)))
        for place, side in ((1, "a"), (2, "b"))
    }
    return rows.with_columns(**people).drop("row")


def _numbers(names):
    random, n = np.random.default_rng(5), 300
    truth = random.normal(250_000, 60_000, n)
    errors = {names.a: truth + random.normal(0, 30_000, n), names.b: truth + random.normal(0, 21_000, n)}
    return pl.DataFrame({names.truth: truth, **errors, names.column: random.choice(names.values, n)})


def _transcripts(names):
    said = ["the cat sat on the mat", "please call me back tomorrow"] * 40
    heard = ["the cat sat on a hat", "please fall me back tomorrow"] * 30 + said[60:]
    return pl.DataFrame({names.truth: said, names.a: heard, names.b: heard[:10] + said[10:]})


def _check(names):
    """A rule of each outcome."""
    compared = {"data": "scored.parquet", "scored": True, "a": names.a, "b": names.b}
    audited = {"data": "risks.parquet", "truth": names.truth, "pred": names.b, "by": [names.column]}
    rules = [
        ("compare", {"name": names.a, **compared, "require": "not-worse", "margin": 0.02, "by": [names.column]}),
        ("compare", {"name": names.b, **compared, "b": names.c, "require": "better"}),
        ("audit", {"name": names.c, **audited, "max_gap.equalized_odds": 0.05, "min_ratio.demographic_parity": 0.8}),
        (
            "score",
            {"name": names.control, "data": "scored.parquet", "scored": True, "pred": names.b, "min.accuracy": 0.7},
        ),
    ]
    lines = ["schema = 1"]
    for verb, keys in rules:
        lines += [f"[[{verb}]]", *(f"{key} = {json.dumps(value)}" for key, value in keys.items())]
    with tempfile.TemporaryDirectory() as folder:
        scored(names).write_parquet(Path(folder, "scored.parquet"))
        risks(names).write_parquet(Path(folder, "risks.parquet"))
        Path(folder, "plan.toml").write_text("\n".join(lines))
        return tarazu.check(Path(folder, "plan.toml"))


def _unlike_tasks(verb, names):
    """Logs of lm-evaluation-harness with a task of accuracy and one of perplexity. B gains on one, and loses."""
    random = np.random.default_rng(6)
    with tempfile.TemporaryDirectory() as folder:
        runs = {name: Path(folder, side) for side, name in (("a", names.a), ("b", names.b))}
        for (name, run), (skill, loss) in zip(runs.items(), ((0.5, 2.0), (0.8, 2.6)), strict=True):
            tasks = {"acc": (random.random(200) < skill) * 1.0, "perplexity": -random.normal(loss, 0.3, 200)}
            totals = {"acc": tasks["acc"].mean(), "perplexity": np.exp(-tasks["perplexity"].mean())}
            run.mkdir()
            for task, metric in (("quiz", "acc"), ("prose", "perplexity")):
                samples = ({"doc_id": at, "metrics": [metric], metric: each} for at, each in enumerate(tasks[metric]))
                lines = (json.dumps({"filter": "none", "doc_hash": "", **sample}) for sample in samples)
                (run / f"samples_{task}_{_DATE}.jsonl").write_text("\n".join(lines))
            results = {"quiz": {"acc,none": totals["acc"]}, "prose": {"perplexity,none": totals["perplexity"]}}
            sizes = {task: {"effective": 200} for task in results}
            summary = {"results": results, "n-samples": sizes, "model_name": name}
            (run / f"results_{_DATE}.json").write_text(json.dumps(summary))
        return verb(runs[names.b] if verb is tarazu.score else list(runs.values()))


def _compare(rows, names, **options):
    return tarazu.compare(rows, a=names.a, b=names.b, **options)


def _audit(names, **options):
    return tarazu.audit(risks(names), **{"truth": names.truth, "by": names.column, **options})


KINDS = {
    "score": lambda n: tarazu.score(
        classified(n), truth=n.truth, pred=n.a, metric=["accuracy", "macro-f1"], by=n.column, each_class=True
    ),
    "score_suite": lambda n: tarazu.score(scored(n), pred=n.b, scored=True, task=n.column),
    "slices": lambda n: _compare(scored(n), n, scored=True, by=n.column, margin=0.01),
    "suite": lambda n: _compare(scored(n), n, scored=True, task=n.column),
    "unlike_tasks": partial(_unlike_tasks, tarazu.compare),
    "unlike_scores": partial(_unlike_tasks, tarazu.score),
    "unlike_boards": partial(_unlike_tasks, tarazu.rank),
    "each_class": lambda n: _compare(classified(n), n, truth=n.truth, each_class=True),
    "seeds": lambda n: _compare(_seeds(n), n, scored=True, id="item", run="seed"),
    "folds": lambda n: _compare(_seeds(n).drop("item"), n, scored=True, fold="seed"),
    "judge": lambda n: _compare(_judged(n), n, scored=True, gold=["people a", "people b"]),
    "winner": lambda n: _compare(pl.DataFrame({"won": [n.a] * 20 + [n.b] * 45 + ["tie"] * 15}), n, winner="won"),
    "rmse": lambda n: _compare(_numbers(n), n, truth=n.truth, metric="rmse", by=n.column),
    "wer": lambda n: _compare(_transcripts(n), n, truth=n.truth, metric="wer"),
    "boards": lambda n: tarazu.rank(scored(n), scored=True, task=n.column),
    "groups": lambda n: _audit(n, pred=n.b, by=[n.column, n.control]),
    "impact": lambda n: _audit(n, pred=n.b, truth=None, impact=True),
    "control": lambda n: _audit(n, pred=n.b, control=n.control),
    "sweep": lambda n: _audit(n, pred=n.a, sweep=True),
    "calibration": lambda n: _audit(n, pred=n.a, threshold=5, metric="auc", calibration=True),
    "amounts": lambda n: tarazu.audit(_numbers(n), pred=n.a, scored=True, by=n.column),
    "two_audits": lambda n: _audit(n, a=n.b, b=n.c),
    "audit_of_classes": lambda n: tarazu.audit(classified(n), truth=n.truth, pred=n.a, by=n.column, each_class=True),
    "rules": _check,
}
"""Each kind of report, for any names."""

_MODELS = {"truth": "intent", "a": "old", "b": "new"}
_WITH_GAPS = {"truth": [1, None, 0, 1, 0, 0], "pred": [1, 1, None, 0, 0, 0], "by": ["A", "a", "B", "B", None, "C"]}

RECIPES = {
    **{kind: partial(make, LONG) for kind, make in KINDS.items()},
    "comparison": lambda: tarazu.compare(
        CHATS, cluster="conversation_id", margin=0.01, by="language", explain=True, **_MODELS
    ),
    "inconclusive": lambda: tarazu.compare_counts(10, 1, 7, 2, explain=True, margin=0.01),
    "identical": lambda: tarazu.compare_counts(12, 0, 0, 8, explain=True, alternative="a-better"),
    "huge": lambda: tarazu.compare_counts(10**9, 400, 590, 10**8, explain=True, method="mid-p"),
    "underflow": lambda: tarazu.compare_counts(0, 0, 20_000, 0, explain=True, method="score"),
    "macro_f1": lambda: tarazu.compare(CHATS, metric="macro-f1", explain=True, **_MODELS),
    "loss": lambda: tarazu.compare(
        a=[310.5, 280, 4e3], b=[300, 285.5, 3e3], scored=True, lower_is_better=True, explain=True
    ),
    "audit": lambda: tarazu.audit(
        LOANS,
        truth="repaid",
        pred="score",
        threshold=0.5,
        by=["region", "sex"],
        impact=True,
        explain=True,
        min_size=15,
        baseline="region=South",
    ),
    "undefined": lambda: tarazu.audit(impact=True, explain=True, missing="drop", **_WITH_GAPS),
    "one_group": lambda: tarazu.audit(pred=[0, 0], by=["A", "A"], impact=True, explain=True),
    "no_group": lambda: tarazu.audit(a=[0, 1], b=[1, 1], by=[None, None], impact=True, explain=True),
    "weighted": lambda: tarazu.audit(
        predictions(0), truth="y", pred="a", by="g", weight="w", cluster="c", impact=True, explain=True
    ),
    "classes": lambda: tarazu.audit(CHATS, truth="intent", pred="old", by="language", each_class=True),
    "change": lambda: tarazu.audit(LOANS, truth="repaid", a="approved", b="approved_new", by="region"),
    "ranking": lambda: tarazu.rank(CHATS, truth="intent", id="id", cluster="conversation_id", ignore="language"),
    "power": lambda: tarazu.power(difference=0.02, disagreement=0.1, design_effect=1.5, cluster_size=10),
    "check": lambda: tarazu.check(EXAMPLES / "plan.toml"),
    "fine_sweep": lambda: tarazu.audit(LOANS, truth="repaid", pred="score", by="region", sweep=True, calibration=True),
    "crowd": lambda: tarazu.rank(
        {f"model {at}": [1] * (5 * at) + [0] * (350 - 5 * at) for at in range(70)}, scored=True
    ),
    "hostile_groups": lambda: tarazu.audit(impact=True, **audit_rows(**dict.fromkeys(HOSTILE, (3, 2, 1, 4)))),
    "hostile_models": lambda: tarazu.rank({name: [1, 0, 1] for name in [*HOSTILE, "long" * 40]}, scored=True),
}


@cache
def result(name):
    return RECIPES[name]()
