"""Many models: which lead, and whether this sample could have told."""

from collections.abc import Iterator, Sequence

from tarazu.analyze.findings.sampling import scope
from tarazu.results.base import Finding, finding
from tarazu.results.ranking import RankedModel, Ranking
from tarazu.stats.multiplicity import next_level
from tarazu.stats.sign_flip import fewest_units

_MOST_TASKS = 5


def leaders(models: Sequence[RankedModel]) -> tuple[str, ...]:
    return tuple(model.name for model in models if model.tied_for_first)


def of_ranking(result: Ranking) -> tuple[Finding, ...]:
    top = result.models[0]
    if result.metric.name == "mixed":
        return tuple(_by_task(result))
    if top.score.undefined:
        return (finding("rank.undefined", "unsure", metric=result.metric, why=top.score.undefined),)
    return (_answer(result), *scope(result, result.metric), *_of_boards(result))


def _answer(result: Ranking) -> Finding:
    top, first = result.models[0], leaders(result.models)
    about = {"name": top.name, "metric": result.metric, "score": top.score, "models": len(result.models)}
    if result.out_of_reach:
        return _out_of_reach(result, about)
    if len(first) == len(result.models):
        return finding("rank.all_tied", "unsure", count=len(first), **about)
    return finding("rank.best" if len(first) == 1 else "rank.tied_for_first", names=first, count=len(first), **about)


def _out_of_reach(result: Ranking, about: dict[str, object]) -> Finding:
    """What would help: more units, or so few models that these units would do."""
    settings, units = result.settings, result.cluster_count or result.n

    def units_for(models: int) -> int:
        return fewest_units(next_level(settings.alpha, settings.correction, models * (models - 1) // 2) / 2)

    most_models = max((count for count in range(2, len(result.models)) if units_for(count) <= units), default=None)
    code = "too_few_clusters" if units < result.n else "too_few_items"
    needed = units_for(len(result.models))
    return finding(f"rank.{code}", "unsure", count=units, needed=needed, most_models=most_models, **about)


def _of_boards(result: Ranking) -> Iterator[Finding]:
    top, boards = result.models[0].name, (*result.tasks, *result.slices)
    if beaten := tuple(board.key for board in boards if leaders(board.models) and top not in leaders(board.models)):
        yield finding("rank.beaten_in", name=top, parts=beaten)
    if too_small := tuple(board.key for board in boards if board.out_of_reach):
        yield finding("compare.parts_out_of_reach", count=len(too_small), parts=too_small)


def _by_task(result: Ranking) -> Iterator[Finding]:
    yield finding("rank.no_total", models=len(result.models), count=len(result.tasks))
    for board in [each for each in result.tasks if not each.out_of_reach][:_MOST_TASKS]:
        first = leaders(board.models)
        yield finding("rank.leads_task", task=board.key[0], names=first, count=len(first))
    yield from (each for each in _of_boards(result) if each.code != "beaten_in")
