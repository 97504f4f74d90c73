"""One model: its scores, and where it does worst."""

from collections.abc import Iterator, Sequence

from tarazu.analyze.estimates import plain
from tarazu.analyze.findings.sampling import scope
from tarazu.results.base import Finding, finding
from tarazu.results.score import NamedScore, Score, ScorePart, ScoreSlice

_MOST_TASKS = 5
_Parts = Sequence[ScoreSlice | ScorePart]


def of_score(result: Score) -> tuple[Finding, ...]:
    first = result.scores[0]
    if first.metric.name == "mixed":
        tasks = (_measured(task.scores[0], result, task.name) for task in result.tasks[:_MOST_TASKS])
        return (
            finding("score.no_total", name=result.name, count=len(result.tasks)),
            *tasks,
            *scope(result, first.metric),
        )
    breakdowns: dict[str, _Parts] = {"tasks": result.tasks, "slices": result.slices, "classes": result.classes}
    return (
        *(_measured(score, result) for score in result.scores),
        *scope(result, first.metric),
        *(each for kind, parts in breakdowns.items() if parts for each in _weakest(kind, parts, result)),
    )


def _measured(score: NamedScore, result: Score, task: str | None = None) -> Finding:
    about = {"name": result.name, "task": task, "metric": score.metric}
    if score.undefined:
        return finding("score.undefined", "unsure", **about, why=score.undefined)
    code = "measured_without_interval" if score.low == score.high else "measured"
    return finding(f"score.{code}", **about, score=plain(score), alpha=result.settings.alpha)


def _weakest(kind: str, parts: _Parts, result: Score) -> Iterator[Finding]:
    """Only as seen: nothing here tests one part against another."""
    metric = parts[0].scores[0].metric
    sign = -1 if metric.lower_is_better else 1
    defined = [
        (sign * score.value, part.key if isinstance(part, ScoreSlice) else (part.name,), part.n, score)
        for part in parts
        for score in part.scores
        if score.metric == metric and score.value is not None
    ]
    if len({each[0] for each in defined}) > 1:
        _, key, count, score = min(defined, key=lambda each: (each[0], sorted(each[1])))
        by = result.settings.get("by") or ()
        yield finding("score.weakest", kind=kind, key=key, by=by, metric=metric, score=plain(score), count=count)
