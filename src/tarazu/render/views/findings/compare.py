"""Which of two models is better, by how much, and where."""

from collections.abc import Iterator

from tarazu.common.notes import Record
from tarazu.render.views.findings import entry
from tarazu.render.views.shared.measures import confidence_at, has_interval, limits, units
from tarazu.results import Finding
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def sentences(finding: Finding, say: Words) -> Iterator[Text]:
    found = finding.details
    match finding.code:
        case "inconclusive" if found.metric.name == "mixed":
            others = [say("compare.other_tasks", count=found.undecided)] if found.undecided else []
            yield Text.joined(" ", [say("compare.by_task", **found), *others])
        case "b_better" | "a_better" | "inconclusive":
            yield _verdict(finding, say)
            yield from _size(finding, say)
        case "worse_in_parts" | "better_in_parts":
            key = "compare.but_worse_in_parts" if found.qualifies else f"compare.{finding.code}"
            yield say(key, b=found.b, parts=Text.joined(say("common.and"), _by_kind(found, say)))
        case "not_robust":
            failure = say("compare.failure" if found.worst is None else "compare.failure_with_scores", **found)
            yield entry(finding, say, failure=failure)
        case "judge_alone":
            scores = {name: say.amount(found[name], units(found.metric).level) for name in ("score_a", "score_b")}
            yield entry(finding, say, **scores)
        case _ if "margin" in found:
            unit = units(found.metric).gap
            yield entry(finding, say, margin=say.with_unit(say.setting(found.margin, unit), unit))
            if found.is_cautious:
                yield say("compare.margin_is_cautious")
            if found.has_worse_parts:
                yield say("compare.margin_is_overall")
        case _:
            yield entry(finding, say)


def _verdict(finding: Finding, say: Words) -> Text:
    found, metric = finding.details, say.metric(finding.details.metric.name)
    for name, score in ((found.a, found.score_a), (found.b, found.score_b)):
        if score.undefined:
            return say("compare.undefined", metric=metric, name=name, why=score.undefined)
    if finding.code == "inconclusive":
        a, b = (found.b, found.a) if found.alternative == "a-better" else (found.a, found.b)
        key = "compare.inconclusive" if found.alternative == "two-sided" else "compare.inconclusive_one_sided"
        return say(key, a=a, b=b, count=found["count"])
    unit = units(found.metric).level
    score_a, score_b = (say.amount(score.value, unit, found.difference) for score in (found.score_a, found.score_b))
    how = f"advantage.{found.metric.name}" if finding.code == "b_better" else f"drawback.{found.metric.name}"
    manner = say("compare.with", how=say(how)) if say.has(how) else Text()
    return entry(
        finding, say, manner=manner, scores=say("compare.scores", metric=metric, score_a=score_a, score_b=score_b)
    )


def _size(finding: Finding, say: Words) -> Iterator[Text]:
    found = finding.details
    difference, unit = found.difference, units(found.metric).change
    if difference.value is not None and has_interval(difference):
        yield say(
            "compare.size_unsure" if finding.code == "inconclusive" else "compare.size",
            a=found.a,
            b=found.b,
            metric=say.metric(found.metric.name),
            size=say.size(difference.value, unit, difference),
            limits=limits(say, difference, unit),
            level=confidence_at(say, found.alpha),
            allowing=say("compare.allowing") if found.is_cautious else Text(),
            caveat=_caveat(finding, say),
        )


def _caveat(finding: Finding, say: Words) -> Text:
    found = finding.details
    if found.alternative == "two-sided":
        return say("compare.not_shown_equal")
    return say("compare.not_asked", name=found.b if found.alternative == "a-better" else found.a)


def _by_kind(found: Record, say: Words) -> Iterator[Text]:
    def with_size(part: Record) -> Text:
        size = say.size(part.difference.value, units(part.metric).change, part.difference)
        return say("compare.part", name=say.name(*part.key), size=size)

    for kind in ("tasks", "slices", "classes"):
        if names := [with_size(part) for part in found.parts if part.kind == kind]:
            yield say(f"compare.in_{kind}", names=say.listed(names), by=say.crossed(found.by), count=len(names))
