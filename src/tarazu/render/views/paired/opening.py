"""The opening of a comparison: which model is better, by how much, and where it is worse all the same."""

from collections import Counter
from collections.abc import Iterator

from tarazu.render.view import Opening, Tone
from tarazu.render.views.paired.parts import breakdowns
from tarazu.render.views.shared.measures import confidence, has_interval, is_mixed, limits, units
from tarazu.render.views.shared.sampling import averaging, scope
from tarazu.results import Comparison
from tarazu.results.base import Verdict
from tarazu.results.comparison import Margin
from tarazu.wording.text import Text
from tarazu.wording.words import Words

_TONES: dict[Verdict, Tone] = {"b_better": "good", "a_better": "bad", "inconclusive": "unsure"}


def opening(result: Comparison, say: Words) -> Opening:
    worse, better = (list(_parts_with(verdict, result, say)) for verdict in ("a_better", "b_better"))
    if is_mixed(result.difference):
        return _without_total(result, worse, better, say)
    headline, tone = verdict_line(result, say), _TONES[result.verdict]
    details = list(_size(result, say))
    if result.margin and not result.difference.undefined:
        in_practice = _margin(result, result.margin, say)
        details.append(Text.of(in_practice, " ", say("compare.margin_is_overall")) if worse else in_practice)
    backing = len(details)
    details += [*scope(say, result), *_by_judge_alone(result, say)]
    if result.tasks:
        details.append(averaging(say, result))
    if worse and result.verdict == "a_better":
        details.append(say("compare.worse_for", b=result.b.name, parts=_together(worse, say)))
    elif worse:
        headline = Text.of(headline, " ", say("compare.but_worse_for", b=result.b.name, parts=_together(worse, say)))
        tone = "unsure" if result.verdict == "b_better" else "bad"
    if better and result.verdict != "b_better":
        details.append(say("compare.better_for", b=result.b.name, parts=_together(better, say)))
    could_show_a_loss = result.verdict != "a_better" and result.settings.alternative != "b-better"
    if not worse and could_show_a_loss and breakdowns(result, say):
        details.append(say("compare.no_part_worse", b=result.b.name))
    return Opening(headline, tone, details, backing)


def verdict_line(result: Comparison, say: Words) -> Text:
    a, b, metric = result.a, result.b, say.metric(result.metric.name)
    for model in (a, b):
        if model.score.undefined:
            return say("compare.undefined", metric=metric, name=model.name, why=model.score.undefined)
    if result.verdict == "inconclusive":
        return _inconclusive(result, say)
    unit = units(result.metric).level
    score_a, score_b = (say.amount(model.score.value, unit, result.difference) for model in (a, b))
    scores = say("compare.scores", metric=metric, score_a=score_a, score_b=score_b)
    name = result.metric.name
    how = f"advantage.{name}" if result.verdict == "b_better" else f"drawback.{name}"
    manner = say("compare.with", how=say(how)) if say.has(how) else Text()
    return say(f"compare.{result.verdict}", a=a.name, b=b.name, manner=manner, scores=scores)


def _inconclusive(result: Comparison, say: Words) -> Text:
    a, b = result.a.name, result.b.name
    match result.settings.alternative:
        case "a-better":
            return say("compare.inconclusive_one_sided", a=b, b=a, count=result.n)
        case "b-better":
            return say("compare.inconclusive_one_sided", a=a, b=b, count=result.n)
    return say("compare.inconclusive", a=a, b=b, count=result.n)


def _size(result: Comparison, say: Words) -> Iterator[Text]:
    difference, unit = result.difference, units(result.metric).change
    if difference.value is None or not has_interval(difference):
        return
    yield say(
        "compare.size_unsure" if result.verdict == "inconclusive" else "compare.size",
        a=result.a.name,
        b=result.b.name,
        metric=say.metric(result.metric.name),
        size=say.size(difference.value, unit, difference),
        limits=limits(say, difference, unit),
        level=confidence(say, result),
    )


def _by_judge_alone(result: Comparison, say: Words) -> Iterator[Text]:
    if result.gold:
        unit = units(result.metric).level
        score_a, score_b = (say.amount(model.judge_alone, unit, result.difference) for model in result.gold.models)
        yield say("compare.judge_alone", a=result.a.name, b=result.b.name, score_a=score_a, score_b=score_b)


def _margin(result: Comparison, margin: Margin, say: Words) -> Text:
    if margin.equivalent:
        key = "compare.equivalent"
    elif margin.not_worse:
        key = "compare.not_worse"
    elif margin.worse:
        key = "compare.worse"
    elif result.settings.alternative == "a-better":
        key = "compare.cannot_tell_one_sided"
    else:
        key = "compare.cannot_tell"
    unit = units(result.metric).gap
    return say(key, a=result.a.name, b=result.b.name, margin=say.with_unit(say.setting(margin.value, unit), unit))


def _parts_with(verdict: Verdict, result: Comparison, say: Words) -> Iterator[Text]:
    """For tasks, slices and classes in turn: those that have the verdict, the surest first."""
    by = say.crossed(result.settings.get("by") or ())
    for kind, pieces in breakdowns(result, say):
        shown = sorted((e for e in pieces if e.found.verdict == verdict), key=lambda piece: piece.found.p.log10)
        names = [
            say("compare.part", name=name, size=say.size(part.difference.value, units(metric).change, part.difference))
            for name, metric, part in shown
        ]
        if names:
            yield say(f"compare.in_{kind}", names=say.listed(names), by=by, count=len(names))


def _together(parts: list[Text], say: Words) -> Text:
    return Text.joined(say("common.and"), parts)


def _without_total(result: Comparison, worse: list[Text], better: list[Text], say: Words) -> Opening:
    verdicts = Counter(task.verdict for task in result.tasks)
    headline = say(
        "compare.by_task",
        a=result.a.name,
        b=result.b.name,
        count=len(result.tasks),
        better=verdicts["b_better"],
        worse=verdicts["a_better"],
    )
    if verdicts["inconclusive"]:
        headline = Text.of(headline, " ", say("compare.other_tasks", count=verdicts["inconclusive"]))
    details = [
        say(key, b=result.b.name, parts=_together(parts, say))
        for key, parts in (("compare.worse_for", worse), ("compare.better_for", better))
        if parts
    ]
    tone: Tone = "unsure"
    if worse and not better:
        tone = "bad"
    elif better and not worse:
        tone = "good"
    return Opening(headline, tone, [*details, say("sampling.no_total"), *scope(say, result)], len(details))
