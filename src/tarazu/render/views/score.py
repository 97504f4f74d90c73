"""The report of one model's scores: how good it is, give or take."""

from collections.abc import Iterator, Sequence

from tarazu.render.view import Heading, Paragraph, ReportBlock
from tarazu.render.views.findings import opening
from tarazu.render.views.shared import sampling
from tarazu.render.views.shared.closing import closing, independence
from tarazu.render.views.shared.measures import (
    answer_name,
    confidence,
    is_mixed,
    meaning,
    out_of,
    units,
    with_interval,
)
from tarazu.render.views.shared.tables import drawn, figures, table, undefined_reasons, words
from tarazu.results import Score
from tarazu.results.base import Metric
from tarazu.results.score import NamedScore, ScorePart, ScoreSlice
from tarazu.wording.text import Text
from tarazu.wording.words import Words

_Parts = Sequence[ScoreSlice | ScorePart]


def blocks(result: Score, say: Words) -> Iterator[ReportBlock]:
    yield opening(result.findings, say)
    totals = [score for score in result.scores if not is_mixed(score)]
    for score in totals:
        yield _total(score, result, say)
    yield undefined_reasons(say, ((say.metric(score.name), score) for score in totals))
    if result.clusters and result.clusters.count < result.n:
        yield Paragraph(sampling.clusters_line(say, result.n, result.clusters))
    else:
        yield Paragraph(say("score.items", count=result.n))
    for kind, parts in _breakdowns(result):
        yield Heading(say(f"parts.{kind}", by=say.crossed(result.settings.get("by") or ())))
        for metric in _metrics(parts):
            yield from _forest(_scores_by(metric, parts), metric, result, say)
    if result.confusions:
        yield Heading(say("score.confusions"))
        yield table(
            (say.name(each.truth) for each in result.confusions),
            words(say("parts.answer"), (answer_name(say, each.answer) for each in result.confusions)),
            figures(say("common.items"), (say.number(each.count) for each in result.confusions)),
            corner=say("parts.true_class"),
        )
    yield from sampling.runs_and_judge(say, result, result.scores[0].metric)
    yield from closing(say, result, _assumptions(totals, result, say))


def _breakdowns(result: Score) -> list[tuple[str, _Parts]]:
    every: dict[str, _Parts] = {"tasks": result.tasks, "slices": result.slices, "classes": result.classes}
    return [(kind, parts) for kind, parts in every.items() if parts]


def _metrics(parts: _Parts) -> list[Metric]:
    return list(dict.fromkeys(score.metric for part in parts for score in part.scores))


def _scores_by(metric: Metric, parts: _Parts) -> list[tuple[ScoreSlice | ScorePart, NamedScore]]:
    return [(part, score) for part in parts for score in part.scores if score.metric == metric]


def _name(part: ScoreSlice | ScorePart, say: Words) -> Text:
    return say.name(*part.key) if isinstance(part, ScoreSlice) else say.name(part.name)


def _total(score: NamedScore, result: Score, say: Words) -> ReportBlock:
    title = with_interval(say, say.metric(score.metric.name), result)
    is_averaged = result.tasks or result.runs or result.gold or result.settings.get("weight")
    counts = Text() if is_averaged else out_of(say, score, score.metric, result.n)
    return table(
        [say.name(result.name)],
        drawn(say, title, [score], units(score.metric).level),
        figures(say("common.items"), [counts]),
        styles=["strong"],
        is_main=True,
    )


def _forest(
    scored: Sequence[tuple[ScoreSlice | ScorePart, NamedScore]], metric: Metric, result: Score, say: Words
) -> Iterator[ReportBlock]:
    names, scores = [_name(part, say) for part, _ in scored], [score for _, score in scored]
    yield table(
        names,
        figures(say("common.items"), (say.number(part.n) for part, _ in scored)),
        drawn(say, with_interval(say, say.metric(metric.name), result), scores, units(metric).level),
        is_main=True,
    )
    yield undefined_reasons(say, zip(names, scores, strict=True))


def _assumptions(totals: Sequence[NamedScore], result: Score, say: Words) -> Iterator[Text]:
    for metric in dict.fromkeys([*(score.metric for score in totals), *_metrics([*result.tasks, *result.classes])]):
        yield from meaning(say, metric)
    yield say("score.interval", level=confidence(say, result))
    if _breakdowns(result):
        yield say("score.unadjusted")
    yield independence(say, result.n, result.clusters.count if result.clusters else None)
    yield from sampling.assumed_range(say, result, result.scores[0].metric)
    if result.settings.get("truth"):
        yield say("common.reference_is_right")
