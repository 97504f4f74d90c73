"""The report of a ranking: the board, the grid of pairs, and the board of each task or slice."""

from collections.abc import Iterator, Sequence

from tarazu.render.view import Folded, Heading, Paragraph, ReportBlock, Table
from tarazu.render.views.findings import opening
from tarazu.render.views.shared import sampling
from tarazu.render.views.shared.closing import closing, independence
from tarazu.render.views.shared.measures import is_mixed, meaning, units, with_interval
from tarazu.render.views.shared.tables import drawn, figures, grid, span, strong_if, table, undefined_reasons, words
from tarazu.results import Ranking
from tarazu.results.ranking import Board
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def blocks(result: Ranking, say: Words) -> Iterator[ReportBlock]:
    models, explain = result.models, bool(result.settings.get("explain"))
    has_total = not is_mixed(models[0].score)
    yield opening(result.findings, say)
    if has_total:
        yield Heading(say("rank.board"))
        yield _board(result, result, say)._replace(is_main=True)
        yield undefined_reasons(say, ((say.name(model.name), model.score) for model in models))
        yield Heading(say("common.evidence"))
        yield Paragraph(Text.joined(" ", _evidence(result, say)))
        if explain:
            yield Paragraph(sampling.for_a_paper(say, result))
        pairs = grid(say, say("rank.legend"), say("rank.beats"), [say.name(e.name) for e in models], result.beats)
        yield Folded(say("rank.grid"), [pairs], in_text=explain, is_open=True)
    for kind, boards in (("tasks", result.tasks), ("slices", result.slices)):
        if boards:
            yield Heading(say(f"parts.{kind}", by=say.crossed(result.settings.get("by") or ())))
            yield from _boards(boards, result, has_total, say)
    yield from sampling.runs_and_judge(say, result, result.metric)
    yield from closing(say, result, _assumptions(result, has_total, say))


def _leaders(board: Board | Ranking) -> tuple[str, ...]:
    """Where no test could have told models apart, none is said to be first."""
    return () if board.out_of_reach else tuple(model.name for model in board.models if model.tied_for_first)


def _board(board: Board | Ranking, result: Ranking, say: Words) -> Table:
    models, metric, leaders = board.models, board.metric, _leaders(board)
    title = with_interval(say, say.metric(metric.name), result)
    return table(
        (say.name(model.name) for model in models),
        figures(say("rank.rank"), (span(say, model.rank_low, model.rank_high) for model in models)),
        drawn(say, title, [model.score for model in models], units(metric).level),
        words(say("rank.tied"), (say("common.yes") if model.name in leaders else Text() for model in models)),
        styles=strong_if(model.name in leaders for model in models),
    )


def _boards(boards: Sequence[Board], result: Ranking, has_total: bool, say: Words) -> Iterator[ReportBlock]:
    names = [say.name(*board.key) for board in boards]
    each_board = [
        _board(board, result, say)._replace(corner=name, is_main=not has_total)
        for name, board in zip(names, boards, strict=True)
    ]
    if not has_total:
        yield from each_board
        return
    yield table(
        names,
        figures(say("common.items"), (say.number(board.n) for board in boards)),
        words(
            say("rank.tied"),
            (say("rank.untested") if e.out_of_reach else say.listed(map(say.name, _leaders(e))) for e in boards),
        ),
    )
    yield Folded(say("rank.each_board"), each_board, in_text=bool(result.settings.get("explain")))


def _evidence(result: Ranking, say: Words) -> Iterator[Text]:
    settings, count = result.settings, len(result.models)
    if result.cluster_count:
        yield say("rank.clusters", n=result.n, count=result.cluster_count)
    else:
        yield say("rank.items", count=result.n)
    yield say(
        "rank.pairs",
        apart=sum(map(len, result.beats)),
        count=count * (count - 1) // 2,
        test=sampling.name_of_test(say, result),
        alpha=settings.alpha,
        correction=say(f"correction.{settings.correction}"),
    )
    if omnibus := result.omnibus:
        yield say("rank.omnibus", statistic=round(omnibus.statistic, 1), df=omnibus.df, p=say.p(omnibus.p))


def _assumptions(result: Ranking, has_total: bool, say: Words) -> Iterator[Text]:
    metrics = [board.metric for board in result.tasks]
    for metric in dict.fromkeys([result.metric, *metrics] if has_total else metrics):
        yield from meaning(say, metric)
    if not result.out_of_reach:
        yield say("rank.meaning")
    yield say("rank.unadjusted")
    yield independence(say, result.n, result.cluster_count)
    yield from sampling.assumed_range(say, result, result.metric)
