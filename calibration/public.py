"""Designs that resample public data. It may not be redistributed, so they run only if it is beside the checkout."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl

from calibration.paired import from_pool, results_of
from calibration.pools import Pool
from calibration.reference import MEASURES
from calibration.study import TIMID, Answer, Design, Trial

FOLDER = Path(__file__).parent.parent.parent / "shared" / "data"


@cache
def read(name: str) -> pl.DataFrame:
    return pl.read_csv(FOLDER / f"{name}.csv", infer_schema_length=None)


def pool(name: str, **columns: str) -> Pool:
    return Pool.of(**{role: read(name)[column].to_numpy() for role, column in columns.items()})


def labelled(name: str, **columns: str) -> Pool:
    """Labels become numbers."""
    found = pool(name, **columns)
    labels = np.array([found.columns[role] for role in ("truth", "a", "b")], str)
    truth, a, b = np.unique(labels, return_inverse=True)[1].reshape(labels.shape)
    return found.with_columns(truth=truth, a=a, b=b)


def _marked(name: str, **columns: str) -> Pool:
    found = pool(name, **columns)
    return Pool({model: (found.columns[model] == found.columns["truth"]).astype(int) for model in "ab"}, found.sizes)


def designs() -> Iterator[Design]:
    if FOLDER.is_dir():
        yield from _benchmarks()
        yield from _conversations()
        yield from _risks()


def _benchmarks() -> Iterator[Design]:
    for a, b, count, marks in (
        ("sonnet-4-5-20250929", "claude-opus-4-5-20251101", 30, {"tuned": True}),
        ("gpt-5-mini", "gpt-5", 30, {"tuned": True}),
        ("o3-2025-04-16", "claude-sonnet-4-20250514", 30, {}),
        ("gemini-2.5-pro", "minimax-m2", 30, {}),
        ("glm-4.5", "gpt-5.1-codex", 12, TIMID),
    ):
        repositories = partial(pool, "swebench_verified", a=a, b=b, cluster="repo")
        yield from_pool(f"SWE-bench, {a} and {b}; {count} repositories", "accuracy", repositories, count, **marks)
    for a, b, count, tuned in (
        ("gpt-4-0613+cot", "gpt-4-turbo-2024-04-09+cot", 300, True),
        ("codellama-7b", "codellama-13b", 400, False),
    ):
        problems = partial(pool, "cruxeval_output", a=a, b=b)
        yield from_pool(f"CRUXEval, {a} and {b}; {count} problems", "mean", problems, count, tuned=tuned)


def _swapped(a: str, b: str, tuned: bool) -> Design:
    """All of SwDA's conversations, with the two models swapped in a random half."""

    def equal(rng: np.random.Generator, draws: int) -> Trial:
        both = labelled("swda_dialogue_acts", truth="label", cluster="conversation_id", a=a, b=b).evened()
        count = len(both.sizes) // 2
        samples = [both.take(np.arange(count) + count * rng.integers(2, size=count)) for _ in range(draws)]
        results = results_of(MEASURES["macro-f1"], samples)
        return Trial(0, [Answer(each.verdict != "inconclusive") for each in results])

    return Design(f"SwDA, macro-f1, {a} and {b}; swapped in random conversations", equal, None, 1000, tuned)


def _conversations() -> Iterator[Design]:
    acts = {"name": "swda_dialogue_acts", "truth": "label", "cluster": "conversation_id"}
    marked = partial(_marked, **acts, a="cnn", b="lstm_2lyr")
    yield from_pool("SwDA, accuracy, cnn and lstm_2lyr; 12 conversations", "accuracy", marked, 12, draws=1000)
    for metric, a, b, tuned in (
        ("macro-f1", "lstm_2lyr", "cnn_attn", True),
        ("macro-f1", "gru", "text_cnn_attn", False),
        ("mcc", "dcnn", "rcnn", False),
    ):
        acts_of = partial(labelled, **acts, a=a, b=b)
        yield from_pool(
            f"SwDA, {metric}, {a} and {b}; 19 conversations", metric, acts_of, 19, draws=400, tuned=tuned, **TIMID
        )
    for a, b, tuned in (("gru_attn", "text_cnn", True), ("dcnn", "gru_3lyr", False), ("cnn", "lstm_attn", False)):
        yield _swapped(a, b, tuned)
    intents = partial(labelled, "hint3_curekart", truth="label", a="luis", b="haptik")
    for metric in ("weighted-f1", "kappa"):
        yield from_pool(f"HINT3, {metric}, luis and haptik; 400 messages", metric, intents, 400, draws=1000)


def _risks() -> Iterator[Design]:
    scores = partial(pool, "compas", truth="two_year_recid", a="v_decile_score", b="decile_score")
    for metric in ("auc", "average-precision"):
        yield from_pool(f"COMPAS, {metric} of two scores; 500 people", metric, scores, 500, draws=600)
    incomes = partial(pool, "acs_income_4models", truth="PINCP", a="undersampling", b="lightgbm")
    yield from_pool("ACS Income, precision, undersampling and lightgbm; 300 people", "precision", incomes, 300)
