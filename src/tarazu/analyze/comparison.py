"""Is B better than A? Overall, and in each slice, task or class."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from fractions import Fraction
from typing import NamedTuple, TypedDict

import numpy as np

from tarazu.analyze.discordant import is_whole
from tarazu.analyze.estimates import estimate, finite, p_value, undefined
from tarazu.analyze.marginal import Inference, Marginal
from tarazu.analyze.paired import Evidence, Level
from tarazu.analyze.spread import described
from tarazu.common.notes import Note, note
from tarazu.errors import OptionError
from tarazu.measures.base import UNSEEN, Array
from tarazu.results.base import Estimate, Metric, PValue, Test, Verdict
from tarazu.results.comparison import Confusion, Fragility, Margin, Model, Noise, PairedTable, Part, Slice
from tarazu.results.sampling import Clusters
from tarazu.stats.design import FEW_CLUSTERS
from tarazu.stats.mcnemar import odds_ratio_limits
from tarazu.stats.multiplicity import adjust, next_level
from tarazu.stats.tails import deviate, rejects
from tarazu.summarize.summary import Moments

_MOST_CONFUSIONS = 10
_LEAST_GROWTH = 1.1  # of a sample that is to settle what this one does not


class Overall(TypedDict):
    """Those of a `Comparison` that rest on all the items together."""

    metric: Metric
    n: int
    a: Model
    b: Model
    table: PairedTable | None
    difference: Estimate
    odds_ratio: Estimate | None
    p: PValue
    verdict: Verdict
    cautious: Estimate
    robust: bool
    fragility: Fragility | None
    out_of_reach: bool
    test: Test
    clusters: Clusters | None
    margin: Margin | None
    noise: Noise | None
    _detectable: Callable[[], float | None] | None


class Paired(NamedTuple):
    """Two models in some slices."""

    marginal: Moments  # [slice, model]
    difference: Moments  # [slice]
    inference: Inference
    keys: Sequence[tuple[str, ...]]
    sizes: Sequence[int]


def compared(paired: Paired, names: Sequence[str], level: Level, margin: float | None, table: Array | None) -> Overall:
    """For all items. `table` counts them by [A's score, B's score]."""
    inference, n = paired.inference, paired.sizes[0]
    if margin and inference.metric.unit == "share" and margin >= inference.widest_difference:
        raise OptionError("analysis.margin_is_a_share", margin=margin)
    evidence = Evidence(paired.difference, inference, level)
    a, b = Marginal(paired.marginal, inference).estimates(level.alpha)
    (difference,), (cautious,) = evidence.differences(), evidence.cautious()
    (p,), (verdict,) = evidence.p_values(), evidence.verdicts(evidence.log_p)
    robust = _is_robust(verdict, cautious)
    return Overall(
        metric=inference.metric,
        n=n,
        a=Model(names[0], a),
        b=Model(names[1], b),
        table=None if table is None else _table(table, inference.metric),
        difference=difference,
        odds_ratio=_odds_ratio(evidence),
        p=p,
        verdict=verdict,
        cautious=cautious,
        robust=robust,
        fragility=None if robust or verdict == "inconclusive" else _fragility(evidence, cautious, n),
        out_of_reach=bool(evidence.out_of_reach(level.alpha, n)[0]),
        test=evidence.test,
        clusters=described(paired.difference, evidence.design),
        margin=_margin(cautious, margin, inference.metric) if margin else None,
        noise=_noise(evidence),
        _detectable=evidence.detectable if verdict == "inconclusive" and not difference.undefined else None,
    )


def without_a_total(names: Sequence[str], n: int) -> Overall:
    """For tasks whose measures have different units."""
    nothing = undefined(note("mixed_measures"))
    return Overall(
        metric=Metric("mixed", "number"),
        n=n,
        a=Model(names[0], nothing),
        b=Model(names[1], nothing),
        table=None,
        difference=nothing,
        odds_ratio=None,
        p=PValue(1.0, None, 0.0),
        verdict="inconclusive",
        cautious=nothing,
        robust=False,
        fragility=None,
        out_of_reach=False,
        test="sign-flip-and-t",
        clusters=None,
        margin=None,
        noise=None,
        _detectable=None,
    )


def _fragility(evidence: Evidence, cautious: Estimate, n: int) -> Fragility:
    """The allowance for unseen items shrinks with the number of items, and a standard error with its root."""
    spread, value, tail = evidence.cautious_spread, float(evidence.moments.value[0]), evidence.level.tail
    skew, unseen_allowance = (float(each[0]) / abs(value) for each in spread.toward(upward=value < 0))
    times_by_allowance = float(deviate(tail)) ** 2 * unseen_allowance
    times_by_variance = float(deviate(tail, spread.df)[0] ** 2 * (spread.variance[0] / value / value + skew))
    if evidence.discordant:
        times_by_variance = (1 - ((cautious.low if value > 0 else cautious.high) or 0) / value) ** 2
    needed = (n + UNSEEN) * max(times_by_allowance, times_by_variance, _LEAST_GROWTH)
    digit = 10 ** max(math.floor(math.log10(needed)) - 1, 0)
    share = 1 / max(unseen_allowance * (float(evidence.moments.kish[0]) + UNSEEN), 1)
    return Fragility(share, math.ceil(needed / digit) * digit)


def _is_robust(verdict: Verdict, cautious: Estimate) -> bool:
    excludes_zero = (cautious.low is not None and cautious.low > 0) or (cautious.high is not None and cautious.high < 0)
    return verdict != "inconclusive" and excludes_zero


def _table(counts: Array, metric: Metric) -> PairedTable:
    right, wrong = (0, 1) if metric.lower_is_better else (1, 0)
    cells = counts.tolist()
    return PairedTable(cells[right][right], cells[right][wrong], cells[wrong][right], cells[wrong][wrong])


def _odds_ratio(evidence: Evidence) -> Estimate | None:
    if (tests := evidence.discordant) is None:
        return None
    only_b, only_a = (tests.down, tests.up) if evidence.inference.metric.lower_is_better else (tests.up, tests.down)
    if not only_a[0] + only_b[0]:
        return undefined(note("no_disagreements"))
    ratio, low, high = (
        float(each[0]) for each in odds_ratio_limits(only_b, only_a, evidence.level.tail, tests.design.df)
    )
    low = 0 if evidence.level.alternative == "a-better" else low
    high = np.inf if evidence.level.alternative == "b-better" else high
    if not only_a[0]:
        return Estimate(None, None, finite(low), None, note("a_never_alone_right"))
    counts = np.concatenate([only_b, only_a]) * (evidence.moments.rows / tests.design.size)
    if evidence.moments.exact is None or not is_whole(counts).all():  # tasks of unlike sizes weight their items
        return estimate(ratio, low, high)
    return estimate(Fraction(*map(round, counts.tolist())), low, high)


def _margin(difference: Estimate, margin: float, metric: Metric) -> Margin:
    low = -np.inf if difference.low is None else difference.low
    high = np.inf if difference.high is None else difference.high
    worst, best = (-high, -low) if metric.lower_is_better else (low, high)
    return Margin(margin, not_worse=worst > -margin, equivalent=worst > -margin and best < margin, worse=best < -margin)


def _noise(evidence: Evidence) -> Noise | None:
    error = float(np.sqrt(evidence.swap_test.spread.variance[0]))
    unseen_allowance = float(evidence.cautious_spread.unseen_down[0] + evidence.cautious_spread.unseen_up[0]) / 2
    return Noise(error, unseen_allowance) if np.isfinite(evidence.moments.value[0] + error + unseen_allowance) else None


def remarks(total: Overall) -> Iterator[Note]:
    difference, n, clusters, margin = total["difference"], total["n"], total["clusters"], total["margin"]
    if difference.value is not None and difference.low is None and difference.high is None:
        yield note("no_interval")
    if clusters is None or clusters.count == n:
        return
    if clusters.count < FEW_CLUSTERS:
        yield note("few_clusters", count=clusters.count)
    if margin and margin.not_worse:
        yield note("rare_failures", count=clusters.count, share=min(1.0, 3 / clusters.count))


def parts(families: Sequence[Paired], level: Level, correction: str) -> list[Part]:
    """Each slice of each family, corrected as one set of tests. A family is the slices that share a measure."""
    evidences = [Evidence(family.difference, family.inference, level) for family in families]
    log_p = np.concatenate([evidence.log_p for evidence in evidences])
    corrected = adjust(log_p, correction)
    adjusted = np.split(corrected, np.cumsum([len(family.keys) for family in families])[:-1])
    open_level = next_level(level.alpha, correction, len(log_p), int(rejects(corrected, level.alpha).sum()))
    shared_tail = level.alpha / 2 / (1 if correction == "none" else len(log_p))
    found: list[Part] = []
    for family, evidence, log_adjusted in zip(families, evidences, adjusted, strict=True):
        own, cautious = Marginal(family.marginal, family.inference).estimates(level.alpha), evidence.cautious()
        verdicts = evidence.verdicts(log_adjusted)
        is_same_interval = level.sides == 2 and shared_tail == level.tail
        columns = (
            (" / ".join(key) for key in family.keys),
            family.sizes,
            own[::2],
            own[1::2],
            evidence.differences(),
            evidence.p_values(),
            map(p_value, log_adjusted.tolist()),
            verdicts,
            cautious if is_same_interval else evidence.estimates(evidence.limits(shared_tail).cautious),
            [family.inference.metric] * len(family.keys),
            cautious,
            map(_is_robust, verdicts, cautious),
            evidence.out_of_reach(open_level, family.sizes).tolist(),
        )
        found += map(Part, *columns)
    return found


def slices(family: Paired, level: Level, correction: str) -> tuple[Slice, ...]:
    shared = [each.name for each in fields(Slice) if each.name != "key"]
    return tuple(
        Slice(key, **{name: getattr(part, name) for name in shared})
        for key, part in zip(family.keys, parts([family], level, correction), strict=True)
    )


def largest_mistakes(amounts: Array, classes: Sequence[str]) -> Iterator[tuple[str, str | None, tuple[int, int]]]:
    """The class, the answer and the place of the largest cells of a table of confusions, off its diagonal."""
    mistakes = np.where(np.eye(len(amounts), dtype=bool), 0, amounts)
    mistakes[0] = 0  # labels that a set should not have had
    for place in np.argsort(-mistakes, axis=None, kind="stable")[:_MOST_CONFUSIONS].tolist():
        truth, answer = divmod(place, len(amounts))
        if mistakes[truth, answer]:
            yield classes[truth - 1], classes[answer - 1] if answer else None, (truth, answer)


def moved_confusions(a: Array, b: Array, classes: Sequence[str]) -> tuple[Confusion, ...]:
    moved = largest_mistakes(np.abs(b - a), classes)
    return tuple(Confusion(truth, answer, int(a[cell]), int(b[cell])) for truth, answer, cell in moved)
