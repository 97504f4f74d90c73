"""The slices, tasks and classes of a comparison, each as a forest plot."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from tarazu.render.view import Heading, Paragraph, ReportBlock
from tarazu.render.views.shared.measures import answer_name, in_unit, units, with_interval
from tarazu.render.views.shared.tables import drawn, figures, strong_if, table, undefined_reasons, widest, words
from tarazu.results import Comparison
from tarazu.results.base import Metric
from tarazu.results.comparison import Confusion, Part, Slice
from tarazu.wording.text import Text
from tarazu.wording.words import Words


class Piece(NamedTuple):
    name: Text
    metric: Metric
    found: Slice | Part


class Breakdown(NamedTuple):
    kind: Literal["tasks", "slices", "classes"]
    pieces: Sequence[Piece]


def breakdowns(result: Comparison, say: Words) -> list[Breakdown]:
    every = [
        Breakdown("tasks", [Piece(say.name(each.name), each.metric, each) for each in result.tasks]),
        Breakdown("slices", [Piece(say.name(*each.key), result.metric, each) for each in result.slices]),
        Breakdown("classes", [Piece(say.name(each.name), each.metric, each) for each in result.classes]),
    ]
    return [each for each in every if each.pieces]


def part_blocks(result: Comparison, say: Words) -> Iterator[ReportBlock]:
    by = say.crossed(result.settings.get("by") or ())
    correction = say(f"correction.{result.settings.get('correction') or 'holm'}")
    for kind, pieces in breakdowns(result, say):
        yield Heading(say(f"parts.{kind}", by=by))
        for metric in dict.fromkeys(piece.metric for piece in pieces):
            yield _forest([piece for piece in pieces if piece.metric == metric], metric, result, say)
        yield Paragraph(say("compare.corrected", correction=correction, count=len(pieces)))
        yield undefined_reasons(say, ((piece.name, piece.found.difference) for piece in pieces))
    if result.confusions:
        yield from _confusions(result.confusions, say)


def _forest(pieces: Sequence[Piece], metric: Metric, result: Comparison, say: Words) -> ReportBlock:
    unit, found = units(metric), [piece.found for piece in pieces]
    title = with_interval(say, in_unit(say, say("common.b_minus_a"), unit.change), result)
    differences = [each.difference for each in found]
    like = widest(differences)
    return table(
        (piece.name for piece in pieces),
        figures(say("common.items"), (say.number(each.n) for each in found)),
        figures(say("common.a"), (say.amount(each.a.value, unit.level, like) for each in found)),
        figures(say("common.b"), (say.amount(each.b.value, unit.level, like) for each in found)),
        drawn(say, title, differences, unit.change, line=0),
        figures(
            say("common.adjusted_p"), (say.p(e.p_adjusted) if not e.difference.undefined else Text() for e in found)
        ),
        words(say("compare.better"), (say(f"verdict.{each.verdict}") for each in found)),
        corner=say.metric(metric.name).capitalized(),
        styles=strong_if(each.verdict != "inconclusive" for each in found),
        is_main=True,
    )


def _confusions(confusions: Sequence[Confusion], say: Words) -> Iterator[ReportBlock]:
    yield Heading(say("compare.confusions"))
    yield table(
        (say.name(each.truth) for each in confusions),
        words(say("parts.answer"), (answer_name(say, each.answer) for each in confusions)),
        figures(say("common.a"), (say.number(each.a) for each in confusions)),
        figures(say("common.b"), (say.number(each.b) for each in confusions)),
        corner=say("parts.true_class"),
    )
