"""One self-contained page. Labels are HTML and only the marks are SVG, so pictures reflow on a phone and in Persian."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from tarazu.render import marks
from tarazu.render.view import (
    Bullets,
    Cell,
    Chart,
    Command,
    Folded,
    Grid,
    Heading,
    Opening,
    Paragraph,
    ReportBlock,
    Row,
    Scale,
    Table,
    TableColumn,
    View,
)
from tarazu.wording.messages import inert
from tarazu.wording.text import Span, Text

_TAGS = {
    "words": "{}",
    "name": '<bdi class="name">{}</bdi>',
    "number": '<bdi dir="ltr" class="number">{}</bdi>',
    "aside": '<bdi dir="ltr" class="number aside">{}</bdi>',
    "code": '<code dir="ltr">{}</code>',
    "undefined": '<span class="undefined">{}</span>',
}
_POWER = re.compile(r"\^(−?\d+)")
_SIGNS = {"good": "✓", "bad": "✕", "unsure": "?"}
_PAGE_STYLE = (
    "html{color-scheme:light dark}body{margin:0;background:#fff}"
    "@media screen and (prefers-color-scheme:dark){body{background:#14171c}}"
)
_NO_REQUESTS = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_COLUMNS_ON_A_PHONE = 2  # beside the names
_LONGEST_IN_LINE = 20
_MOST_GRID_LABELS = 12


def page(view: View) -> str:
    return (
        f'<!doctype html>\n<html {_language(view)}>\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_NO_REQUESTS}">\n'
        f'<link rel="icon" href="data:,">\n<title>{_plain(view.title)}</title>\n<style>{_PAGE_STYLE}</style>\n</head>\n'
        f"<body>\n<main>\n{fragment(view)}\n</main>\n</body>\n</html>\n"
    )


def fragment(view: View) -> str:
    """Every rule of the style starts at `.tarazu`, so a notebook around it is left alone."""
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    body = f"<h1>{_inline(view.title)}</h1>\n{_blocks(view.blocks, level=2)}"
    return f'<div class="tarazu" {_language(view)}>\n<style>{style}</style>\n{body}\n</div>'


def _language(view: View) -> str:
    return f'lang="{view.lang}" dir="{"rtl" if view.is_rtl else "ltr"}"'


def _inline(text: Text) -> str:
    return "".join(map(_span, text))


def _span(span: Span) -> str:
    """A long name or sum wraps within a box of its own, so that its lines keep their direction and order."""
    tagged = _TAGS[span.kind].format(_content(span))
    is_long = span.kind in ("name", "number") and len(span.text) > _LONGEST_IN_LINE
    return f'<span class="long">{tagged}</span>' if is_long else tagged


def _content(span: Span) -> str:
    if span.kind in ("number", "aside"):
        figures = escape(span.text.replace("-", "−"))
        return _POWER.sub(r"<sup>\1</sup>", figures) if "^" in figures else figures
    return escape(inert(span.text))


def _plain(text: Text) -> str:
    return escape(inert(text.plain()))


def _blocks(blocks: Iterable[ReportBlock], level: int) -> str:
    return "\n".join(part for block in blocks for part in _block(block, level) if part)


def _block(block: ReportBlock, level: int) -> Iterator[str]:
    match block:
        case Opening():
            yield _opening(block)
        case Heading():
            yield f"<h{level}>{_inline(block.text)}</h{level}>"
        case Paragraph():
            yield f"<p>{_inline(block.text)}</p>"
        case Bullets():
            yield _list(block.items)
        case Table():
            yield _table(block)
        case Grid():
            yield f'<p class="legend">{_inline(block.legend)}</p>'
            yield _grid(block)
        case Chart():
            yield _chart(block)
        case Command():
            yield f'<h{level}>{_inline(block.title)}</h{level}><pre dir="ltr">{escape(inert(block.line))}</pre>'
        case Folded():
            yield "<details open>" if block.is_open else "<details>"
            yield f"<summary>{_inline(block.title)}</summary>{_blocks(block.blocks, level + 1)}</details>"


def _list(items: Sequence[Text]) -> str:
    return f"<ul>{''.join(f'<li>{_inline(item)}</li>' for item in items)}</ul>" if items else ""


def _opening(opening: Opening) -> str:
    sign = f'<span class="sign" aria-hidden="true">{_SIGNS[opening.tone]}</span>' if opening.tone in _SIGNS else ""
    headline = f'<p class="headline">{sign}<span>{_inline(opening.headline)}</span></p>'
    return f'<div class="opening {opening.tone}">{headline}{_list(opening.details)}</div>'


def _table(table: Table) -> str:
    columns, frames = table.columns, list(map(_frame, table.columns))
    titles = "".join(f'<th scope="col" class="{_kind(each)}">{_inline(each.title)}</th>' for each in columns)
    parts = [
        f"<caption>{_inline(table.legend)}</caption>" if table.legend else "",
        f'<thead><tr><th scope="col">{_inline(table.corner)}</th>{titles}</tr></thead><tbody>',
        *(_row(row, frames) for row in table.rows),
        "</tbody>",
    ]
    if any(column.scale for column in columns):
        parts.append(f'<tfoot aria-hidden="true"><tr><td></td>{"".join(map(_foot, columns))}</tr></tfoot>')
    body = "\n".join(parts)
    return f'<table class="{_layout(columns)}">{body}</table>'


def _layout(columns: Sequence[TableColumn]) -> str:
    """On a phone, each row of a stacked table becomes a card."""
    pictures = sum(1 for column in columns if column.scale)
    if pictures == 1:
        return "stacked pictured single"
    if pictures:
        return "stacked pictured"
    return "stacked" if len(columns) > _COLUMNS_ON_A_PHONE else "narrow"


def _kind(column: TableColumn) -> str:
    if column.scale:
        return "drawn"
    return "text" if column.is_text else "figure"


class _Frame(NamedTuple):
    """What all the cells of a column share."""

    attributes: str
    scale: Scale | None
    backdrop: str


def _frame(column: TableColumn) -> _Frame:
    attributes = f'class="{_kind(column)}" data-title="{_plain(column.title)}"'
    return _Frame(attributes, column.scale, marks.backdrop(column.scale) if column.scale else "")


def _row(row: Row, frames: Sequence[_Frame]) -> str:
    cells = "".join(map(_cell, row.cells, frames))
    return f'<tr class="{row.style}"><th scope="row">{_inline(row.name)}</th>{cells}</tr>'


def _cell(cell: Cell, frame: _Frame) -> str:
    content = _inline(cell.text)
    if frame.scale and cell.drawn:
        # Its numbers stand beside it, so a screen reader may skip it. An undefined value has a hatched track.
        drawing = marks.dot_and_interval(cell.drawn, frame.scale)
        track = f'class="track">{frame.backdrop}{drawing}' if drawing else 'class="track void">'
        content = f'<div><span>{content}</span><svg aria-hidden="true" {track}</svg></div>'
    shade = f' style="--shade:{cell.shade:.2f}"' if cell.shade else ""
    return f"<td {frame.attributes}{shade}>{content}</td>"


def _foot(column: TableColumn) -> str:
    return f'<td class="drawn"><div><span></span>{_axis(column.scale)}</div></td>' if column.scale else "<td></td>"


def _axis(scale: Scale, side: str = "left") -> str:
    return _labels(((scale.position(at), label) for at, label in scale.ticks), side)


def _labels(placed: Iterable[tuple[float, Text]], side: str) -> str:
    labels = "".join(f'<span style="{side}:{100 * at:.2f}%">{_inline(label)}</span>' for at, label in placed)
    return f'<span class="axis {side}" dir="ltr">{labels}</span>'


def _grid(grid: Grid) -> str:
    count = len(grid.names)
    labelled = range(0, count, math.ceil(count / _MOST_GRID_LABELS))
    head = _labels((((column + 0.5) / count, grid.places[column]) for column in labelled), "left")
    relation = _plain(grid.table.columns[-1].title)
    rows = "\n".join(
        f'<span><span class="aside">{_inline(place)}</span> {_inline(name)}</span>'
        f'<svg role="img" aria-label="{relation}: {_plain(row.cells[-1].text)}">{strip}</svg>'
        for place, name, row, strip in zip(grid.places, grid.names, grid.table.rows, marks.strips(grid), strict=True)
    )
    return f'<div class="grid" style="--count:{count}"><span></span>{head}{rows}</div>'


def _chart(chart: Chart) -> str:
    keys = "".join(
        f'<span><svg aria-hidden="true">{marks.key(place)}</svg>{_inline(curve.name)}</span>'
        for place, curve in enumerate(chart.curves)
        if curve.name
    )
    return (
        f'<figure class="chart"><figcaption>{_inline(chart.title)}</figcaption><div class="plot" dir="ltr">'
        f'{_axis(chart.up, "bottom")}<svg role="img" aria-label="{_plain(chart.title)}">{marks.curves(chart)}</svg>'
        f'{_axis(chart.across)}</div><p class="legend across">{_inline(chart.across_title)}</p>'
        f'<p class="legend keys">{keys}</p></figure>'
    )
