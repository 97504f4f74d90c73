"""Where a model was trained several times, the training varies as well as the items."""

from dataclasses import replace

import numpy as np

from tarazu.analyze.estimates import finite
from tarazu.analyze.spread import design_effect
from tarazu.items.clean import ModelOutputs
from tarazu.results.sampling import Runs
from tarazu.stats import Floats
from tarazu.summarize.rows import Pairs
from tarazu.summarize.summary import Moments, Summary


def with_runs(summary: Summary, each_run: Moments, models: tuple[ModelOutputs, ...], pairs: Pairs) -> Summary:
    """Add the variance between runs, less the part of it that the items' variance already holds.

    `each_run` has an estimate for each run. The runs have Welch's (1947) degrees of freedom. Those are divided by the
    runs' share of the variance, and not by its square as Welch would, since a few runs often understate that share.
    """
    of_means, from_items = np.zeros((2, *summary.marginal.value.shape))
    counts = np.array([len(model.run_indexes) for model in models])
    for place, model in enumerate(models):
        runs = each_run.at(np.s_[:, list(model.run_indexes)])
        of_means[:, place] = runs.value.var(axis=1, ddof=1) / counts[place]
        from_items[:, place] = (runs.variance.mean(axis=1) - summary.marginal.variance[:, place]) / (counts[place] - 1)
    of_runs = np.maximum(of_means, from_items)
    parts = of_runs - from_items, of_runs, of_runs**2 / (counts - 1)

    def widened(moments: Moments, between: Floats, of_runs: Floats, wobble: Floats) -> Moments:
        df = np.where(wobble > 0, of_runs * np.maximum(moments.variance + between, of_runs) / wobble, np.inf)
        return replace(moments, between_runs=between, runs_df=df)

    of_pairs = (each[:, pairs.first] + each[:, pairs.second] for each in parts)
    return replace(summary, marginal=widened(summary.marginal, *parts), pairs=widened(summary.pairs, *of_pairs))


def described_runs(each_run: Moments, models: tuple[ModelOutputs, ...]) -> tuple[Runs, ...]:
    def runs(model: ModelOutputs) -> Runs:
        scores = each_run.value[0, list(model.run_indexes)]
        return Runs(model.name, len(scores), tuple(map(finite, scores.tolist())), finite(float(scores.std(ddof=1))))

    return tuple(map(runs, models))


def with_folds(summary: Summary, folds: int, pairs: Pairs) -> Summary:
    """The corrected variance of Nadeau and Bengio (2003), but no less than that of the items.

    The parts of `summary` are the test sets, and `folds` of them make one cross-validation.
    """

    def widened(moments: Moments, by_fold: Floats) -> Moments:
        is_there = ~np.isnan(by_fold)
        tests = is_there.sum(axis=1)
        squares = np.where(is_there, by_fold - moments.value[:, None], 0) ** 2
        variance = squares.sum(axis=1) / np.maximum(tests - 1, 1) * (1 / tests + 1 / (folds - 1))
        between = np.maximum(variance - moments.variance * design_effect(moments), 0)
        return replace(moments, between_runs=between, runs_df=np.maximum(tests - 1.0, 1))

    differences = summary.by_part[..., pairs.second] - summary.by_part[..., pairs.first]
    return replace(
        summary, marginal=widened(summary.marginal, summary.by_part), pairs=widened(summary.pairs, differences)
    )
