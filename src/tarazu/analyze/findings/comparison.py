"""Two models: which is better, how firmly, and where it is worse all the same."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from tarazu.analyze.findings.sampling import scope
from tarazu.analyze.paired import Level
from tarazu.common.notes import Record
from tarazu.results.base import Finding, Metric, Tone, Verdict, finding
from tarazu.results.comparison import Comparison, Margin, Part, Slice
from tarazu.stats.sign_flip import fewest_units

_TONES: dict[Verdict, Tone] = {"b_better": "good", "a_better": "bad", "inconclusive": "unsure"}


def of_comparison(result: Comparison) -> tuple[Finding, ...]:
    """The first has the verdict as its code."""
    worse, better = (_parts_with(verdict, result) for verdict in ("a_better", "b_better"))
    if result.metric.name == "mixed":
        return tuple(_without_a_total(result, worse, better))
    answer, is_a_surprise = _verdict(result), bool(worse) and result.verdict != "a_better"
    if is_a_surprise:
        answer = replace(answer, tone="unsure" if result.verdict == "b_better" else "bad")
    losses = [_in_parts("worse_in_parts", worse, result, qualifies=is_a_surprise)] if worse else []
    return (
        answer,
        *(losses if is_a_surprise else ()),
        *([_margin(result, result.margin, bool(worse))] if result.margin and not result.difference.undefined else ()),
        *_limits_of_the_sample(result),
        *scope(result, result.metric),
        *_by_judge_alone(result),
        *(() if is_a_surprise else losses),
        *([_in_parts("better_in_parts", better, result)] if better and result.verdict != "b_better" else ()),
        *_undecided_parts(result, bool(worse)),
    )


def _names(result: Comparison) -> dict[str, str]:
    return {"a": result.a.name, "b": result.b.name}


def _verdict(result: Comparison) -> Finding:
    """What an inconclusive comparison rules out is for the cautious interval to say."""
    return finding(
        f"compare.{result.verdict}",
        _TONES[result.verdict],
        **_names(result),
        metric=result.metric,
        count=result.n,
        score_a=result.a.score,
        score_b=result.b.score,
        difference=result.cautious if result.verdict == "inconclusive" else result.difference,
        is_cautious=result.verdict == "inconclusive" and result.cautious != result.difference,
        alpha=result.settings.alpha,
        alternative=result.settings.alternative,
    )


def _margin(result: Comparison, margin: Margin, has_worse_parts: bool) -> Finding:
    shown = [name for name in ("equivalent", "not_worse", "worse") if getattr(margin, name)]
    unsure = "margin_undecided_one_sided" if result.settings.alternative == "a-better" else "margin_undecided"
    code = shown[0] if shown else unsure
    details = {"margin": margin.value, "metric": result.metric, "has_worse_parts": has_worse_parts}
    return finding(f"compare.{code}", **_names(result), **details, is_cautious=result.cautious != result.difference)


def _limits_of_the_sample(result: Comparison) -> Iterator[Finding]:
    is_clustered = result.clusters is not None and result.clusters.count < result.n
    if result.out_of_reach and not result.difference.undefined:
        units = result.clusters.count if result.clusters and is_clustered else result.n
        needed = fewest_units(Level(result.settings.alpha, result.settings.alternative).tail)
        yield finding(f"compare.too_few_{'clusters' if is_clustered else 'items'}", count=units, needed=needed)
    if fragility := result.fragility:
        winner, loser = (result.b, result.a) if result.verdict == "b_better" else (result.a, result.b)
        scores = result.settings.get("range") if result.metric.name == "mean" else None
        worst, best = (scores[::-1] if result.metric.lower_is_better else scores) if scores else (None, None)
        yield finding(
            "compare.not_robust",
            winner=winner.name,
            loser=loser.name,
            one_in=max(2, math.floor(1 / fragility.share + 1e-9)),
            worst=worst,
            best=best,
            count=result.n,
            needed=fragility.items_needed,
        )


def _by_judge_alone(result: Comparison) -> Iterator[Finding]:
    if result.gold:
        score_a, score_b = (model.judge_alone for model in result.gold.models)
        yield finding("compare.judge_alone", **_names(result), metric=result.metric, score_a=score_a, score_b=score_b)


def _every_part(result: Comparison) -> Iterator[tuple[str, tuple[str, ...], Metric, Slice | Part]]:
    yield from (("tasks", (each.name,), each.metric, each) for each in result.tasks)
    yield from (("slices", each.key, result.metric, each) for each in result.slices)
    yield from (("classes", (each.name,), each.metric, each) for each in result.classes)


def _parts_with(verdict: Verdict, result: Comparison) -> tuple[Record, ...]:
    """The surest first."""
    decided = (each for each in _every_part(result) if each[-1].verdict == verdict)
    return tuple(
        Record({"kind": kind, "key": key, "metric": metric, "difference": part.difference})
        for kind, key, metric, part in sorted(decided, key=lambda each: (each[-1].p.log10, sorted(each[1])))
    )


def _in_parts(code: str, parts: tuple[Record, ...], result: Comparison, qualifies: bool = False) -> Finding:
    by = result.settings.get("by") or ()
    return finding(f"compare.{code}", b=result.b.name, by=by, parts=parts, qualifies=qualifies)


def _undecided_parts(result: Comparison, has_worse_parts: bool) -> Iterator[Finding]:
    parts = list(_every_part(result))
    too_small = sorted(key for _, key, _, part in parts if part.out_of_reach)
    could_show_a_loss = result.verdict != "a_better" and result.settings.alternative != "b-better"
    if could_show_a_loss and not has_worse_parts and len(too_small) < len(parts):
        yield finding("compare.no_part_worse", b=result.b.name)
    if too_small:
        yield finding("compare.parts_out_of_reach", count=len(too_small), parts=tuple(too_small))


def _without_a_total(result: Comparison, worse: tuple[Record, ...], better: tuple[Record, ...]) -> Iterator[Finding]:
    verdicts = Counter(task.verdict for task in result.tasks)
    tone: Tone = "unsure" if bool(worse) == bool(better) else "bad" if worse else "good"
    counts = {"better": verdicts["b_better"], "worse": verdicts["a_better"], "undecided": verdicts["inconclusive"]}
    yield finding(
        "compare.inconclusive", tone, **_names(result), metric=result.metric, count=len(result.tasks), **counts
    )
    yield from (
        _in_parts(code, parts, result)
        for code, parts in (("worse_in_parts", worse), ("better_in_parts", better))
        if parts
    )
    yield finding("sampling.no_total")
    yield from scope(result, result.metric)
