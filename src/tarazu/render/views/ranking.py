"""The report of a ranking: the board, and on a page the grid of pairs."""

from collections.abc import Iterator

from tarazu.render.view import Block, Finding, Grid, Heading, Paragraph
from tarazu.render.views import common
from tarazu.render.views.common import figures, intervals, table, with_interval, words
from tarazu.render.views.comparison import units
from tarazu.results import Ranking
from tarazu.wording.text import Text
from tarazu.wording.words import Words

_LARGEST_GRID = 60


def ranking_blocks(result: Ranking, say: Words) -> Iterator[Block]:
    models, count = result.models, len(result.models)
    first = tuple(model.name for model in models if model.tied_for_first)
    if len(first) == count:
        yield Finding(say("rank.all_tied", count=count, n=result.n), "unsure")
    else:
        yield Finding(say("rank.first", count=len(first), models=count, names=first), "plain")

    unit, _, metric = units(result, binary=models[0].score.exact is not None)
    ranks = (
        f"{each.rank_low}–{each.rank_high}" if each.rank_low < each.rank_high else str(each.rank_low) for each in models
    )
    yield Heading(say("rank.board"))
    yield table(
        words(say("rank.model"), (say.name(model.name) for model in models)),
        figures(say("rank.rank"), map(say.figures, ranks)),
        intervals(say, with_interval(say, say(metric), result).capitalized(), [model.score for model in models], unit),
        words(say("rank.tied"), (say("common.yes") if model.tied_for_first else Text() for model in models)),
        styles=["strong" if model.tied_for_first else "plain" for model in models],
    )

    yield Heading(say("compare.evidence"))
    lines = [
        say("rank.clusters", n=result.n, count=result.cluster_count)
        if result.cluster_count
        else say("rank.items", count=result.n),
        say(
            "rank.pairs",
            apart=sum(map(len, result.beats)),
            count=count * (count - 1) // 2,
            test=say(f"test.{result.settings.method}"),
            alpha=result.settings.alpha,
            correction=say(f"correction.{result.settings.correction}"),
        ),
    ]
    if omnibus := result.omnibus:
        lines.append(say("rank.omnibus", statistic=round(omnibus.statistic, 1), df=omnibus.df, p=say.p(omnibus.p)))
    yield Paragraph(Text.joined(" ", lines))
    shown = [(say.number(place), say.name(model.name)) for place, model in enumerate(models[:_LARGEST_GRID], 1)]
    yield Grid(say("rank.grid"), say("rank.legend", count=len(shown)), shown, result.beats[:_LARGEST_GRID])
    assumptions = [
        say("rank.meaning"),
        say("rank.unadjusted"),
        common.independence(say, result.n, result.cluster_count),
        say("common.lower_is_better" if result.settings.lower_is_better else "common.higher_is_better"),
    ]
    yield from common.closing(say, result, assumptions)
