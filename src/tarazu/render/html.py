"""One self-contained page. Labels are HTML and only the marks are SVG, so pictures reflow on a phone and in Persian."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from tarazu.errors import inert
from tarazu.render.view import (
    Block,
    Bullets,
    Column,
    Command,
    Curve,
    Finding,
    Folded,
    Grid,
    Heading,
    Paragraph,
    Row,
    Scale,
    Table,
    View,
    cell_of,
)
from tarazu.results import Estimate
from tarazu.wording.text import Text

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
    body = "\n".join([f"<h1>{_inline(view.title)}</h1>", *_blocks(view.blocks, 2)])
    return f'<div class="tarazu" {_language(view)}>\n<style>{style}</style>\n{body}\n</div>'


def _language(view: View) -> str:
    return f'lang="{view.lang}" dir="{"rtl" if view.is_rtl else "ltr"}"'


def _inline(text: Text) -> str:
    def content(kind: str, words: str) -> str:
        if kind not in ("number", "aside"):
            return escape(inert(words))
        return _POWER.sub(r"<sup>\1</sup>", escape(words.replace("-", "−")))

    return "".join(_TAGS[kind].format(content(kind, words)) for kind, words in text)


def _plain(text: Text) -> str:
    return escape(inert("".join(span.text for span in text)))


def _blocks(blocks: Sequence[Block], level: int) -> Iterator[str]:
    for block in blocks:
        match block:
            case Finding(text=text, tone=tone):
                sign = f'<span class="sign" aria-hidden="true">{_SIGNS[tone]}</span>' if tone in _SIGNS else ""
                yield f'<p class="finding {tone}">{sign}<span>{_inline(text)}</span></p>'
            case Heading(text=text):
                yield f"<h{level}>{_inline(text)}</h{level}>"
            case Paragraph(text=text):
                yield f"<p>{_inline(text)}</p>"
            case Bullets(items=items) if items:
                yield f"<ul>{''.join(f'<li>{_inline(item)}</li>' for item in items)}</ul>"
            case Table():
                yield _table(block)
            case Command(title=title, line=line):
                yield f'<h{level}>{_inline(title)}</h{level}><pre dir="ltr">{escape(inert(line))}</pre>'
            case Grid():
                yield f"<h{level}>{_inline(block.title)}</h{level}><p>{_inline(block.legend)}</p>{_grid(block)}"
            case Curve():
                yield _curve(block)
            case Folded(title=title, blocks=inner):
                yield f"<details><summary>{_inline(title)}</summary>{''.join(_blocks(inner, level + 1))}</details>"


def _scrolling(table: str, label: Text) -> str:
    return f'<div class="scroll" tabindex="0" role="group" aria-label="{_plain(label)}">{table}</div>'


def _table(table: Table) -> str:
    columns = table.columns
    drawn = sum(column.scale is not None for column in columns)
    head = "".join(
        f'<th scope="col" class="{_kind(at, each)}">{_inline(each.title)}</th>' for at, each in enumerate(columns)
    )
    axes = "".join(
        f'<td class="drawn"><div><span></span>{_axis(column.scale)}</div></td>' if column.scale else "<td></td>"
        for column in columns
    )
    kind = "plain" if not drawn else "pictured single" if drawn == 1 else "pictured"
    foot = f'<tfoot aria-hidden="true"><tr>{axes}</tr></tfoot>' * bool(drawn)
    body = "\n".join(_row(row, columns) for row in table.rows)
    label = Text.joined(", ", (column.title for column in columns if column.title))
    caption = f"<caption>{_inline(table.legend)}</caption>" if table.legend else ""
    whole = f'<table class="{kind}">{caption}<thead><tr>{head}</tr></thead><tbody>\n{body}</tbody>{foot}</table>'
    return _scrolling(whole, label)


def _kind(place: int, column: Column) -> str:
    return "drawn" if column.scale else "text" if not place or column.is_text else "figure"


def _row(row: Row, columns: Sequence[Column]) -> str:
    cells = [f'<th scope="row">{_inline(cell_of(row.cells[0]).text)}</th>']
    for at, (column, (text, estimate, shade)) in enumerate(
        zip(columns[1:], map(cell_of, row.cells[1:]), strict=True), 1
    ):
        content = _inline(text)
        if column.scale and text:
            content = f"<div><span>{content}</span>{_interval(estimate, column.scale) if estimate else ''}</div>"
        style = f' style="--shade:{shade:.2f}"' * bool(shade)
        cells.append(f'<td class="{_kind(at, column)}" data-title="{_plain(column.title)}"{style}>{content}</td>')
    return f'<tr class="{row.style}">{"".join(cells)}</tr>'


def _place(value: float, scale: Scale) -> float:
    return round(100 * min(1, max(0, (value - scale.low) / (scale.high - scale.low))), 2)


def _upright(kind: str, value: float, scale: Scale) -> str:
    return f'<line class="{kind}" x1="{_place(value, scale)}%" x2="{_place(value, scale)}%" y2="100%"/>'


def _interval(estimate: Estimate, scale: Scale) -> str:
    """Its numbers stand beside it, so a screen reader may skip it. An undefined value has a hatched track."""
    if estimate.value is None:
        return '<svg class="track void" aria-hidden="true"></svg>'
    marks = [_upright("tick", at, scale) for at, _ in scale.ticks]
    if scale.band:
        start, end = (_place(each, scale) for each in scale.band)
        marks.append(f'<rect class="band" x="{start}%" width="{end - start:.2f}%" height="100%"/>')
    if scale.line is not None:
        marks.append(_upright("line", scale.line, scale))
    if estimate.low is not None or estimate.high is not None:
        start = 0 if estimate.low is None else _place(estimate.low, scale)
        end = 100 if estimate.high is None else _place(estimate.high, scale)
        marks.append(f'<line class="interval" x1="{start}%" x2="{end}%" y1="50%" y2="50%"/>')
    marks.append(f'<circle cx="{_place(estimate.value, scale)}%" cy="50%" r="4.5"/>')
    return f'<svg class="track" aria-hidden="true">{"".join(marks)}</svg>'


def _axis(scale: Scale, side: str = "left") -> str:
    ticks = "".join(f'<span style="{side}:{_place(at, scale)}%">{_inline(label)}</span>' for at, label in scale.ticks)
    return f'<span class="axis {side}" dir="ltr">{ticks}</span>'


def _grid(grid: Grid) -> str:
    beats = list(map(set, grid.beats))

    def cell(row: int, column: int) -> str:
        kind, sign = ("win", "▲") if column in beats[row] else ("loss", "▽") if row in beats[column] else ("tie", "·")
        return "<td></td>" if row == column else f'<td class="{kind}">{sign}</td>'

    head = "".join(f'<th scope="col">{_inline(place)}</th>' for place, _ in grid.models)
    body = "\n".join(
        f'<tr><th scope="row"><span class="aside">{_inline(place)}</span> {_inline(name)}</th>'
        f"{''.join(cell(row, column) for column in range(len(beats)))}</tr>"
        for row, (place, name) in enumerate(grid.models)
    )
    return _scrolling(
        f'<table class="grid"><thead><tr><td></td>{head}</tr></thead><tbody>{body}</tbody></table>', grid.title
    )


def _curve(curve: Curve) -> str:
    def at(point: tuple[float, float]) -> tuple[float, float]:
        return _place(point[0], curve.across), round(100 - _place(point[1], curve.up), 2)

    rules = "".join(
        f'<line class="tick" x2="100%" y1="{at((0, y))[1]}%" y2="{at((0, y))[1]}%"/>' for y, _ in curve.up.ticks
    )
    x, y = at(curve.marked)
    path = " ".join("{},{}".format(*at(point)) for point in curve.points)
    return (
        f'<figure class="curve" dir="ltr">{_axis(curve.up, "bottom")}'
        f'<svg role="img" aria-label="{_plain(curve.description)}">{rules}'
        f'<svg viewBox="0 0 100 100" preserveAspectRatio="none"><polyline class="interval" points="{path}"/></svg>'
        f'<line class="line" x1="{x}%" x2="{x}%" y1="{y}%" y2="100%"/>'
        f'<line class="line" x2="{x}%" y1="{y}%" y2="{y}%"/>'
        f'<circle cx="{x}%" cy="{y}%" r="6"/></svg>{_axis(curve.across)}'
        f"<figcaption>{_inline(curve.across_title)}</figcaption></figure>"
    )
