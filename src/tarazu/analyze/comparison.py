"""Is B better than A?"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from tarazu.analyze.class_metrics import class_tests
from tarazu.analyze.estimates import estimate, finite, p_value, rows, undefined
from tarazu.analyze.paired import Discordant, Evidence, model_scores, pair_tests, resolve_method
from tarazu.common.notes import Note, Record, note
from tarazu.counts import ClassSums, Ledger, Scores, ScoreSums
from tarazu.options import PairOptions, refuse
from tarazu.results.base import Estimate
from tarazu.results.comparison import Comparison, Margin, Model, PairedTable, Slice
from tarazu.results.sampling import Clusters
from tarazu.stats.design import FEW_CLUSTERS
from tarazu.stats.mcnemar import odds_ratio_limits
from tarazu.stats.multiplicity import adjust


def compare(scores: Scores, options: PairOptions) -> Comparison:
    method, metric = resolve_method(options.method, scores), getattr(options, "metric", "accuracy")

    refuse(
        scores.binary and (options.margin or 0) >= 1,
        f"--margin is a share, so {options.margin} would allow any difference. One point is 0.01.",
    )

    def weigh(sums: ScoreSums, classes: Sequence[ClassSums]) -> tuple[Evidence, list[Estimate]]:
        if classes:
            tests, own = class_tests(classes, sums, metric, options.alpha)
            return Evidence(tests, options.alpha, options.alternative, False, 1), own
        bound = 1 if scores.binary else np.inf
        pairs = pair_tests(sums, method, scores.binary)
        evidence = Evidence(pairs, options.alpha, options.alternative, scores.lower_is_better, bound)
        return evidence, model_scores(sums, scores.binary, options.alpha)

    evidence, (a, b) = weigh(scores.overall, scores.classes[:1])
    slices: tuple[Slice, ...] = ()
    if scores.slices:
        slices = _slices(scores, *weigh(scores.slices, scores.classes[1:]), getattr(options, "correction", "holm"))
    return conclude(
        evidence,
        (Model(scores.models[0], a), Model(scores.models[1], b)),
        int(scores.overall.n[0]),
        _table(scores) if scores.binary else None,
        _clusters(scores, evidence),
        options.settings(method=method, lower_is_better=scores.lower_is_better),
        scores.ledger,
        scores.notes,
        slices,
    )


def conclude(
    evidence: Evidence,
    models: tuple[Model, Model],
    n: int,
    table: PairedTable | None,
    clusters: Clusters | None,
    settings: Record,
    ledger: Ledger | None,
    notes: tuple[Note, ...] = (),
    slices: tuple[Slice, ...] = (),
) -> Comparison:
    (difference,), (p,), (verdict,) = evidence.differences(), evidence.p_values(), evidence.verdicts(evidence.log_p)
    margin = settings.get("margin") and _margin(difference, settings.margin, evidence.lower_is_better)
    detectable = evidence.detectable
    return Comparison(
        settings=settings,
        rows=rows(ledger),
        notes=(*notes, *_remarks(evidence, difference, n, clusters, margin)),
        n=n,
        a=models[0],
        b=models[1],
        table=table,
        difference=difference,
        odds_ratio=_odds_ratio(evidence),
        p=p,
        verdict=verdict,
        clusters=clusters,
        margin=margin,
        slices=slices,
        _detectable=detectable if verdict == "inconclusive" else None,
    )


def _table(scores: Scores) -> PairedTable:
    sums = scores.overall
    n, a, disagreements, lead = (int(each.flat[0]) for each in (sums.n, sums.total, sums.squared, sums.difference))
    only_a = (disagreements - lead) // 2
    cells = a - only_a, only_a, disagreements - only_a, n - a - disagreements + only_a
    return PairedTable(*(cells[::-1] if scores.lower_is_better else cells))


def _clusters(scores: Scores, evidence: Evidence) -> Clusters | None:
    sums, tests = scores.overall, evidence.tests
    if sums.pair_spread is None:
        return None
    # Methods that need no effective size report the one that the exact method would use.
    sized = tests if isinstance(tests, Discordant) else pair_tests(sums, "exact", scores.binary)
    assert isinstance(sized, Discordant)
    df = tests.design.df if isinstance(tests, Discordant) else tests.df
    size = float(sized.design.size[0])
    return Clusters(int(sums.pair_spread.number.flat[0]), float(sums.n[0]) / size, finite(float(df[0])), size)


def _odds_ratio(evidence: Evidence) -> Estimate | None:
    tests = evidence.tests
    if not isinstance(tests, Discordant):
        return None
    order = -1 if evidence.lower_is_better else 1
    only_b, only_a = (float(each[0]) for each in (tests.up, tests.down)[::order])
    if not only_a + only_b:
        return undefined(note("no_disagreements"))
    b, c = tests.effective[::order]
    _, low, high = (float(each[0]) for each in odds_ratio_limits(b, c, evidence.tail, tests.design.df))
    low, high = 0 if evidence.alternative == "a-better" else low, np.inf if evidence.alternative == "b-better" else high
    if not only_a:
        return Estimate(None, None, finite(low), None, note("a_never_alone_right"))
    return estimate(Fraction(int(only_b), int(only_a)) if tests.are_counts else only_b / only_a, low, high)


def _margin(difference: Estimate, margin: float, lower_is_better: bool) -> Margin:
    low = -np.inf if difference.low is None else difference.low
    high = np.inf if difference.high is None else difference.high
    worst, best = (-high, -low) if lower_is_better else (low, high)
    return Margin(margin, not_worse=worst > -margin, equivalent=worst > -margin and best < margin, worse=best < -margin)


def _slices(scores: Scores, evidence: Evidence, own: list[Estimate], correction: str) -> tuple[Slice, ...]:
    assert scores.slices is not None
    adjusted = adjust(evidence.log_p, correction)
    columns = (
        scores.keys,
        map(int, scores.slices.n),
        own[::2],
        own[1::2],
        evidence.differences(),
        evidence.p_values(),
        map(p_value, adjusted.tolist()),
        evidence.verdicts(adjusted),
    )
    return tuple(map(Slice, *columns))


def _remarks(
    evidence: Evidence, difference: Estimate, n: int, clusters: Clusters | None, margin: Margin | None
) -> Iterator[Note]:
    if difference.value is not None and difference.low is None and difference.high is None:
        yield note("no_interval")
    if clusters is None or clusters.count == n:
        return
    if isinstance(evidence.tests, Discordant) and clusters.df is None:
        yield note("few_clusters" if clusters.count < FEW_CLUSTERS else "constant_difference", count=clusters.count)
    if margin and margin.not_worse:
        yield note("rare_failures", count=clusters.count, share=min(1.0, 3 / clusters.count))
