"""How the items were sampled and judged: clusters, runs, folds, tasks and people's scores."""

from collections.abc import Iterator

from tarazu.render.view import Heading, Paragraph, ReportBlock
from tarazu.render.views.shared.measures import in_unit, units
from tarazu.render.views.shared.tables import figures, table, words
from tarazu.results import Comparison, Ranking, Result, Score
from tarazu.results.base import Metric
from tarazu.results.sampling import Clusters, Gold, Runs
from tarazu.wording.text import Text
from tarazu.wording.words import Words

Sampled = Score | Comparison | Ranking


def clusters_line(say: Words, n: int, clusters: Clusters) -> Text:
    size = round(clusters.effective_n, 1 if clusters.effective_n < 10 else None)
    return say("sampling.clusters", n=n, count=clusters.count, effect=round(clusters.design_effect, 2), size=size)


def assumed_range(say: Words, result: Result, metric: Metric) -> Iterator[Text]:
    settings = result.settings
    is_bounded = settings.get("method") in ("bounded", None)  # an audit names no method
    if is_bounded and settings.get("range") and metric.name != "mixed":
        low, high = settings.range
        key = "sampling.observed_range" if settings.get("range_is_observed") else "sampling.range"
        term = f"item_score.{metric.name}"
        is_given = not say.has(term)  # --range is for scores that the user gives, not those that a measure works out
        line = say(key, score=say("sampling.given_score" if is_given else term), low=low, high=high)
        is_open = is_given and settings.get("range_is_observed")
        yield Text.of(line, " ", say("sampling.give_range")) if is_open else line


def runs_and_judge(say: Words, result: Sampled, metric: Metric) -> Iterator[ReportBlock]:
    if result.runs:
        yield from _runs(say, result.runs, metric)
    if result.gold:
        yield from _judge(say, result.gold, metric)


def _runs(say: Words, runs: tuple[Runs, ...], metric: Metric) -> Iterator[ReportBlock]:
    unit = units(metric)
    scores = (Text.joined(say.script["comma"], (say.amount(s, unit.level) for s in each.scores)) for each in runs)
    deviation = in_unit(say, say("sampling.deviation"), unit.gap)
    yield Heading(say("sampling.runs"))
    yield table(
        (say.name(each.name) for each in runs),
        figures(say("sampling.run_count"), (say.number(each.count) for each in runs)),
        figures(deviation, (say.amount(each.deviation, unit.gap) for each in runs)),
        words(say("sampling.each_run", metric=say.metric(metric.name)).capitalized(), scores),
    )


def _judge(say: Words, gold: Gold, metric: Metric) -> Iterator[ReportBlock]:
    unit, models = units(metric), gold.models
    yield Heading(say("sampling.judge"))
    yield table(
        (say.name(each.name) for each in models),
        figures(say("sampling.scored_by_people"), (say.number(each.n) for each in models)),
        figures(say("sampling.judge_alone"), (say.amount(each.judge_alone, unit.level) for each in models)),
        figures(in_unit(say, say("sampling.bias"), unit.change), (say.amount(e.bias, unit.change) for e in models)),
    )
    lines = [say("sampling.random_subset")]
    if metric.unit == "share" and gold.correlation is not None:
        lines.append(say("sampling.correlation", correlation=round(gold.correlation, 2)))
    yield Paragraph(Text.joined(" ", lines))


def _cluster_count(result: Comparison | Ranking) -> int | None:
    """None unless some cluster has several rows."""
    if isinstance(result, Ranking):
        return result.cluster_count if result.cluster_count != result.n else None
    return result.clusters.count if result.clusters and result.clusters.count != result.n else None


def name_of_test(say: Words, result: Comparison | Ranking) -> Text:
    if result.test == "mcnemar":
        return say("test.sign" if result.metric.name == "win-rate" else f"test.{result.settings.method}")
    kinds = {"folds": result.folds, "runs": result.runs, "gold": result.gold, "cr2": _cluster_count(result)}
    student = say(f"test.{next((kind for kind, applies in kinds.items() if applies), 't')}")
    return {"t": student, "delong": say("test.delong"), "bootstrap": say("test.bootstrap")}.get(result.test) or say(
        "test.both", t=student
    )


def for_a_paper(say: Words, result: Comparison | Ranking) -> Text:
    """The method, with its sources, as a methods section would give it."""
    settings = result.settings
    blanks = {"count": result.n, "metric": say.metric(result.metric.name), "alpha": settings.alpha}
    sentences = [say("explain.paper", test=name_of_test(say, result), **blanks)]
    sentences.append(say(f"explain.paper_{settings.method if result.test == 'mcnemar' else result.test}"))
    if result.test in ("t", "sign-flip-and-t"):
        if clusters := _cluster_count(result):
            sentences.append(say("explain.paper_clusters", count=clusters))
        sentences += [say(f"explain.paper_{kind}") for kind in ("runs", "folds", "gold") if getattr(result, kind)]
    if isinstance(result, Ranking) or result.slices or result.tasks:
        sentences.append(say("explain.paper_correction", correction=say(f"correction.{settings.correction}")))
    return Text.joined(" ", sentences)
