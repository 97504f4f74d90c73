"""How the items were sampled and judged: clusters, runs, folds, tasks and people's scores."""

from collections.abc import Iterator

from tarazu.render.view import Block, Heading, Paragraph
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


def scope(say: Words, result: Sampled) -> Iterator[Text]:
    """For an opening: what the answer is about, where that is more than a plain mean of these items."""
    if result.runs:
        yield say("sampling.about_recipe", count=min(each.count for each in result.runs))
    if not isinstance(result, Score) and result.folds:
        yield say("sampling.about_method", count=result.folds)
    if result.gold:
        metric = result.scores[0].metric if isinstance(result, Score) else result.metric
        yield Text.of(say("sampling.about_people", count=result.gold.n), " ", _likeness(say, result.gold, metric))


def _likeness(say: Words, gold: Gold, metric: Metric) -> Text:
    """Ratings can follow each other closely and yet never be equal, so only right/wrong marks are said to match."""
    if metric.unit == "share" or gold.correlation is None:
        return say("sampling.agreement", agreement=say.amount(gold.agreement, "share"))
    return say("sampling.correlation", correlation=round(gold.correlation, 2))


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


def averaging(say: Words, result: Sampled) -> Text:
    by_items = result.settings.get("average") == "items"
    return say("sampling.items_count_equally" if by_items else "sampling.tasks_count_equally", count=len(result.tasks))


def runs_and_judge(say: Words, result: Sampled, metric: Metric) -> Iterator[Block]:
    if result.runs:
        yield from _runs(say, result.runs, metric)
    if result.gold:
        yield from _judge(say, result.gold, metric)


def _runs(say: Words, runs: tuple[Runs, ...], metric: Metric) -> Iterator[Block]:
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


def _judge(say: Words, gold: Gold, metric: Metric) -> Iterator[Block]:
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


def name_of_test(say: Words, result: Comparison | Ranking, is_plain: bool) -> Text:
    """Only a test of independent, unweighted counts is called exact."""
    method = result.settings.method
    if result.folds:
        return say("test.folds")
    if result.runs:
        return say("test.runs")
    if result.gold:
        return say("test.gold")
    if method not in ("exact", "mid-p", "score"):
        return say(f"test.{method}")
    if result.metric.name == "win-rate":
        return say("test.sign" if is_plain else "test.adjusted_sign")
    return say(f"test.{method}" if is_plain else "test.adjusted")
