"""Pieces that several reports share."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tarazu.render.view import Block, Bullets, Cell, Column, Heading, Paragraph, Row, Scale, Table
from tarazu.results import Estimate, Result
from tarazu.wording.text import Text
from tarazu.wording.words import Unit, Words


class Series(NamedTuple):
    """A column of a table, with its cells."""

    column: Column
    cells: Sequence[Text | Cell]


def table(*series: Series | None, styles: Sequence[str] | None = None, legend: Text | None = None) -> Table:
    """Columns with nothing in them are left out."""
    kept = [each for at, each in enumerate(series) if each and (not at or any(each.cells))]
    rows = list(zip(*(each.cells for each in kept), strict=True))
    return Table([each.column for each in kept], list(map(Row, rows, styles or ["plain"] * len(rows))), legend)


def words(title: Text, cells: Iterable[Text]) -> Series:
    return Series(Column(title, is_text=True), list(cells))


def figures(title: Text, cells: Iterable[Text]) -> Series:
    return Series(Column(title), list(cells))


def intervals(
    say: Words,
    title: Text,
    estimates: Sequence[Estimate | None],
    unit: Unit,
    drawn: bool = True,
    include: Sequence[float] = (),
    line: float | None = None,
    band: tuple[float, float] | None = None,
) -> Series:
    """Estimates with their intervals, drawn on an axis that shows them all, and `include` too."""
    given = [each for each in estimates if each]
    like = max(given, key=_width, default=None)
    cells = [Cell(say.estimate(each, unit, like), each) if each else Text() for each in estimates]
    shown = [*include, *([] if line is None else [line]), *(band or ())]
    ends = [end for each in given for end in (each.value, each.low, each.high) if end is not None]
    return Series(
        Column(title, axis(say, [*shown, *ends], unit)._replace(line=line, band=band) if drawn else None), cells
    )


def _width(estimate: Estimate) -> float:
    return 0 if estimate.low is None or estimate.high is None else estimate.high - estimate.low


def axis(say: Words, values: Iterable[float], unit: Unit) -> Scale:
    """Round ends, and a few round ticks."""
    finite = [value for value in values if math.isfinite(value)] or [0.0, 1.0]
    low, high = min(finite), max(finite)
    span = high - low or abs(high) or 1
    magnitude = 10 ** math.floor(math.log10(span / 4))
    step = next(size * magnitude for size in (1, 2, 2.5, 5, 10) if size * magnitude * 4 >= span * (1 - 1e-9))
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    factor = 100 if unit in ("share", "points", "gap") else 1
    ticks = tuple(
        (at * step, say.percent(at * step) if unit == "share" else say.number(round(at * step * factor, 12)))
        for at in range(first, last + 1)
    )
    return Scale(first * step, last * step, ticks)


def level(say: Words, result: Result) -> Text:
    return say.figures(f"{100 * (1 - result.settings.alpha):.12g}%")


def with_interval(say: Words, title: Text, result: Result) -> Text:
    return say("common.with_interval", title=title, level=level(say, result))


def undefined_reasons(say: Words, named: Iterable[tuple[Text, Estimate]]) -> Bullets:
    """One line for each reason, with all that it makes undefined."""
    reasons: dict[Text, dict[Text, None]] = {}
    for name, estimate in named:
        if estimate.undefined:
            reasons.setdefault(say.note(estimate.undefined), {})[name] = None
    return Bullets([say("common.undefined_because", what=say.listed(names), why=why) for why, names in reasons.items()])


def closing(say: Words, result: Result, assumptions: Iterable[Text]) -> Iterator[Block]:
    """What was assumed, and what was left out."""
    yield Heading(say("common.method"))
    yield Bullets(list(assumptions))
    if result.rows or result.notes:
        yield Heading(say("common.data"))
    if rows := result.rows:
        reasons = [say(f"left_out.{reason}", count=count) for reason, count in rows.left_out.items()]
        key = "common.ledger" if reasons else "common.ledger_whole"
        yield Paragraph(say(key, read=rows.read, used=rows.used, left_out=Text.joined(" + ", reasons)))
    yield Bullets([say.note(note) for note in result.notes if note.code != "cluster_hint"])


def independence(say: Words, n: int, clusters: int | None) -> Text:
    if clusters in (None, n):
        return say("common.independent")
    return say("common.clustered")
