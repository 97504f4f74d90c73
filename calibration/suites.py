"""Synthetic designs with tasks, training seeds, folds and judges."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
from scipy import special

from calibration.paired import compare_each, judged
from calibration.rivals import RESAMPLES, percentile, permuted, student
from calibration.study import TIMID, Answer, Design, Trial


def _design(name: str, trial: Callable[..., Trial], lead: float, draws: int, **marks) -> Design:
    return Design(name, partial(trial, 0.0), partial(trial, lead), draws, **marks)


def _welch(estimate: float, variances, dfs) -> Answer:
    variances = np.array(variances) + 1e-300
    return student(estimate, variances.sum(), 1 / np.sum((variances / variances.sum()) ** 2 / dfs))


def _luck(rng: np.random.Generator, *shape: int, alike: float = 0.7) -> np.ndarray:
    """[model, …]: standard normal, and correlated between the two models."""
    return np.sqrt(alike) * rng.standard_normal(shape) + np.sqrt(1 - alike) * rng.standard_normal((2, *shape))


def _suite(sizes: list[int], is_graded: bool, lead: float, rng: np.random.Generator, draws: int) -> Trial:
    """Tasks count equally. B leads on some and trails on others, even where the totals are equal."""
    task, count = np.repeat(np.arange(len(sizes)), sizes), len(sizes)
    usual = np.linspace(0.4, 0.85, count)
    means = np.array([usual, usual + lead + 0.05 * np.cos(2 * np.pi * np.arange(count) / count)])
    centres, luck = special.ndtri(means)[:, None, task], _luck(rng, draws, len(task))
    a, b = special.ndtr(luck + np.sqrt(2) * centres) if is_graded else (luck < centres).astype(int)
    weight = 1 / np.take(sizes, task) / count
    signs = np.vstack([np.ones(len(task)), rng.choice([-1, 1], (RESAMPLES, len(task)))])
    times = np.hstack([rng.multinomial(size, np.full(size, 1 / size), RESAMPLES) for size in sizes]).astype(float)

    def of_rivals(d: np.ndarray) -> dict[str, Answer]:
        variances = [d[task == each].var(ddof=1) / size / count**2 for each, size in enumerate(sizes)]
        return {
            "bootstrap": percentile(times @ (weight * d)),
            "permutation": permuted(signs @ (weight * d)),
            "t": _welch(weight @ d, variances, np.array(sizes) - 1),
        }

    results = compare_each(
        [{"a": x, "b": y, "task": task} for x, y in zip(a, b, strict=True)], scored=True, range=(0, 1)
    )
    return judged(results, *means.mean(axis=1), [of_rivals(d) for d in b - a])


def _errors(count: int, size: int, tails: float, lead: float, rng: np.random.Generator, draws: int) -> Trial:
    """Without a lead, the RMSEs are equal in every task. B's errors have heavier tails, which bias its RMSE more."""
    task, errors = np.repeat(np.arange(count), size), _luck(rng, draws, count * size)
    errors[1] *= np.exp(tails * rng.standard_normal(errors[1].shape) - tails**2 - lead)
    tables = [{"truth": 0.0 * task, "a": a, "b": b, "task": task} for a, b in zip(*errors, strict=True)]
    return judged(compare_each(tables, metric="rmse"), 1, np.exp(-lead), ())


def _weighted(count: int, size: int, lead: float, rng: np.random.Generator, draws: int) -> Trial:
    """Graded items with log-normal weights, so that one item often holds most of its task."""
    task, means = np.repeat(np.arange(count), size), np.array([0.6, 0.6 + lead])
    a, b = special.ndtr(_luck(rng, draws, len(task)) + np.sqrt(2) * special.ndtri(means)[:, None, None])
    tables = [
        {"a": x, "b": y, "task": task, "weight": rng.lognormal(0, 1.2, len(x))} for x, y in zip(a, b, strict=True)
    ]
    return judged(compare_each(tables, scored=True, range=(0, 1)), *means, ())


def tasks() -> Iterator[Design]:
    for what, sizes, is_graded, lead, tuned in (
        ("right or wrong; tasks of 10, 50 and 400", [10, 50, 400], False, 0.13, True),
        ("graded; tasks of 15, 40, 100 and 200", [15, 40, 100, 200], True, 0.06, True),
        ("right or wrong; tasks of 30, 100, 150 and 300", [30, 100, 150, 300], False, 0.08, False),
        ("right or wrong; 20 tasks of 8", [8] * 20, False, 0.1, False),
        ("graded; 5 tasks of 60", [60] * 5, True, 0.035, False),
    ):
        marks = TIMID if min(sizes) < max(sizes) / 10 else {}
        yield _design(what, partial(_suite, sizes, is_graded), lead, 1500, tuned=tuned, **marks)
    yield _design("graded, weights; 60 tasks of 4", partial(_weighted, 60, 4), 0.06, 1500)
    for size, tails, lead in ((10, 0, 0.15), (10, 0.3, 0.15), (20, 0.4, 0.12), (50, 0.5, 0.1)):
        yield _design(f"rmse, B's tails {tails:g}; 20 tasks of {size}", partial(_errors, 20, size, tails), lead, 1500)


def _recipes(runs: int, items: int, wobble: tuple, lead: float, rng: np.random.Generator, draws: int) -> Trial:
    """Each run of a recipe is better or worse on all items, by a normal amount whose deviation is its `wobble`."""
    means, spread = np.array([0.75, 0.75 + lead]), np.array(wobble)
    centres = special.ndtri(means) * np.sqrt(1 + spread**2)
    tables, of_rivals = [], []
    for _ in range(draws):
        skill = centres[:, None, None] + spread[:, None, None] * rng.standard_normal((2, runs, 1))
        luck = np.sqrt(0.8) * _luck(rng, 1, items, alike=0.9) + np.sqrt(0.2) * rng.standard_normal((2, runs, items))
        right = (luck < skill).astype(int)
        run, item = np.indices((runs, items)).reshape(2, -1)
        tables.append({"a": right[0].ravel(), "b": right[1].ravel(), "run": run, "item": item})
        d = (right[1] - right[0]).mean(axis=0)
        variances = [d.var(ddof=1) / items, *right.mean(axis=2).var(axis=1, ddof=1) / runs]
        of_rivals.append({
            "t on items": student(d.mean(), variances[0], items - 1),
            "t on runs": _welch(d.mean(), variances[1:], runs - 1),
            "t on both": _welch(d.mean(), variances, np.array([items, runs, runs]) - 1),
        })  # fmt: skip
    return judged(compare_each(tables, scored=True, id="item"), *means, of_rivals)


def seeds() -> Iterator[Design]:
    for runs, items, wobble, lead, tuned in (
        (2, 500, (0.15, 0.15), 0.2, True),
        (3, 500, (0.03, 0.2), 0.15, True),
        (5, 300, (0.1, 0.1), 0.08, True),
        (3, 300, (0, 0), 0.05, True),
        (3, 400, (0.1, 0.1), 0.1, False),
        (5, 400, (0.15, 0.05), 0.08, False),
        (10, 150, (0.05, 0.05), 0.06, False),
    ):
        name = f"{runs} runs a side, which vary by {wobble[0]:g} and {wobble[1]:g}; {items} items"
        marks = {} if any(wobble) else TIMID
        yield _design(name, partial(_recipes, runs, items, wobble), lead, 1000, tuned=tuned, **marks)


def _learner(name: str):
    from sklearn import linear_model, naive_bayes, neighbors, tree

    return {
        "trees": partial(tree.DecisionTreeClassifier, random_state=0),
        "nearest neighbours": partial(neighbors.KNeighborsClassifier, 3, algorithm="brute"),
        "naive Bayes": naive_bayes.GaussianNB,
        "ridge": linear_model.RidgeClassifier,
    }[name]()


def _examples(rng: np.random.Generator, rows: int, signal: float) -> tuple[np.ndarray, np.ndarray]:
    truth = rng.integers(2, size=rows)
    return rng.standard_normal((rows, 5)) + signal * truth[:, None], truth


@cache
def _expected_accuracy(learner: str, rows: int, signal: float) -> float:
    rng = np.random.default_rng(0)
    trained = (_learner(learner).fit(*_examples(rng, rows, signal)) for _ in range(300))
    return float(np.mean([model.score(*_examples(rng, 1000, signal)) for model in trained]))


def _cross_validated(learner: str, rows: int, count: int, lead: float, rng: np.random.Generator, draws: int) -> Trial:
    """One scikit-learn learner on two sets of features, of which B's are better by `lead`."""
    import sklearn

    fold, signals = np.arange(rows) % count, (0.5, 0.5 + lead)

    def right(features: np.ndarray, truth: np.ndarray) -> np.ndarray:
        answers = np.empty(rows, int)
        for is_test in fold == np.arange(count)[:, None]:
            answers[is_test] = _learner(learner).fit(features[~is_test], truth[~is_test]).predict(features[is_test])
        return (answers == truth).astype(int)

    tables, of_rivals = [], []
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        means = [_expected_accuracy(learner, rows - rows // count, signal) for signal in signals]
        for _ in range(draws):
            truth = rng.integers(2, size=rows)
            noise = _luck(rng, rows, 5, alike=0.5)
            a, b = (right(each + signal * truth[:, None], truth) for each, signal in zip(noise, signals, strict=True))
            tables.append({"a": a, "b": b, "fold": fold})
            mean, by_fold = np.mean(b - a), np.bincount(fold, b - a) / np.bincount(fold)
            of_rivals.append({
                "t on items": student(mean, np.var(b - a, ddof=1) / rows, rows - 1),
                "t on folds": student(mean, by_fold.var(ddof=1) / count, count - 1),
                "corrected t": student(mean, by_fold.var(ddof=1) * (1 / count + 1 / (count - 1)), count - 1),
            })  # fmt: skip
    return judged(compare_each(tables, scored=True), *means, of_rivals)


def folds() -> Iterator[Design]:
    for learner, rows, count, lead, tuned in (
        ("trees", 200, 5, 0.55, True),
        ("nearest neighbours", 150, 10, 0.5, False),
        ("naive Bayes", 100, 5, 0.6, False),
        ("ridge", 300, 3, 0.4, False),
    ):
        trial = partial(_cross_validated, learner, rows, count)
        marks = TIMID if count < 5 else {}
        yield _design(f"{learner}; {rows} rows in {count} folds", trial, lead, 300, tuned=tuned, **marks)


def prediction_powered(people: np.ndarray, judge: np.ndarray, elsewhere: np.ndarray) -> Answer:
    """The interval of ppi_py's `ppi_mean_ci`."""
    covariance, everywhere = np.cov(people, judge, ddof=0)[0, 1], np.concatenate([judge, elsewhere])
    trust = np.nan_to_num(covariance / (1 + len(judge) / len(elsewhere)) / everywhere.var(ddof=1)).clip(0, 1)
    imputed, corrections = trust * elsewhere, people - trust * judge
    variance = imputed.var() / len(imputed) + corrections.var() / len(corrections)
    return student(imputed.mean() + corrections.mean(), variance, np.inf)


def _judging(items: int, gold: int, skill: float, is_graded: bool, lead: float, rng, draws: int) -> Trial:
    """The judge's view correlates with people's by `skill`. It is lenient, and more so with A."""
    means, luck = np.array([0.6, 0.6 + lead]), _luck(rng, draws, items, alike=0.4)
    seen = skill * luck + np.sqrt(1 - skill**2) * rng.standard_normal(luck.shape) - np.reshape([0.5, 0.1], (2, 1, 1))
    centres = special.ndtri(means)[:, None, None]
    people, judge = (
        special.ndtr(np.sqrt(2) * centres - each) if is_graded else 1.0 * (each < centres) for each in (luck, seen)
    )
    people[..., gold:] = np.nan
    tables = [
        {"a": judge[0, draw], "b": judge[1, draw], "gold_a": people[0, draw], "gold_b": people[1, draw]}
        for draw in range(draws)
    ]
    of_rivals = [
        {
            "t on people's scores": student(d[:gold].mean(), d[:gold].var(ddof=1) / gold, gold - 1),
            "PPI++": prediction_powered(d[:gold], by_judge[:gold], by_judge[gold:]),
        }
        for d, by_judge in zip(people[1] - people[0], judge[1] - judge[0], strict=True)
    ]
    return judged(compare_each(tables, scored=True, range=(0, 1), gold=["gold_a", "gold_b"]), *means, of_rivals)


def judges() -> Iterator[Design]:
    for items, gold, skill, is_graded, lead, tuned in (
        (2000, 200, 0.95, False, 0.08, True),
        (300, 30, 0.9, False, 0.25, True),
        (200, 20, 0.8, True, 0.17, True),
        (1000, 100, 0.85, False, 0.14, False),
        (500, 60, 0.3, False, 0.2, False),
        (600, 80, 0.9, True, 0.06, False),
    ):
        name = f"{'graded' if is_graded else 'right or wrong'}, judge's skill {skill:g}; {gold} of {items:,} by people"
        marks = TIMID if gold < 30 else {}
        yield _design(name, partial(_judging, items, gold, skill, is_graded), lead, 1500, tuned=tuned, **marks)
