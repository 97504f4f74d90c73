"""A report's main picture as a file of its own: panels one below another, with no script and no link."""

from collections.abc import Iterator
from html import escape

from tarazu.render import marks
from tarazu.render.lines import inline, wrapped
from tarazu.render.view import Chart, Opening, Scale, Table, View
from tarazu.wording.text import Span, Text

_WIDTH, _MARGIN, _LINE = 760, 16, 18
_NAMES_END, _PLOT_START, _PLOT_END, _FIGURES_START = 236, 260, 560, 584
_CHART_START, _CHART_END, _CHART_HEIGHT = 76, 720, 240
_KEY_WIDTH = 32
_COLOURS = ("#1f5fae", "#c2500f", "#17693f", "#8e3fa8", "#85580a", "#0b7c8a", "#b3245d", "#566074")
_STYLE = (
    "text{font:12px system-ui,'Segoe UI',Vazirmatn,'Noto Sans','Noto Sans Arabic',sans-serif;fill:#1b2230}"
    ".title{font-weight:600}.soft{fill:#566074}.tick{stroke:#dde2ea}.line{stroke:#1b2230;stroke-dasharray:3 2}"
    ".band{fill:#d9eadf;stroke:#17693f;stroke-dasharray:1 2}circle{fill:#1f5fae}"
    ".interval{stroke:#1f5fae;stroke-width:2.5;stroke-linecap:round}.path{stroke-width:2}"
    ".whisker{stroke-width:1.5;stroke-dasharray:none;opacity:.4}"
) + "".join(
    f".series-{place}{{stroke:{colour}}}.series-{place} circle{{fill:{colour};stroke:none}}"
    for place, colour in enumerate(_COLOURS)
)
_NOT_IN_XML = str.maketrans({"\ufffe": r"\ufffe", "\uffff": r"\uffff"})


def picture(view: View) -> str:
    """A report that has nothing to draw gives its headline, which says why."""
    canvas = _Canvas(view.is_rtl)
    headline = next(block.headline for block in view.blocks if isinstance(block, Opening))
    for block in view.blocks:
        if isinstance(block, Table) and block.is_main:
            canvas.forest(block)
        elif isinstance(block, Chart) and block.is_main:
            canvas.chart(block)
    if not canvas.parts:
        canvas.caption(headline, "title")
    height = canvas.top + _MARGIN
    title = " ".join(canvas.lines(headline, _WIDTH))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" xml:lang="{view.lang}" role="img" width="{_WIDTH}" '
        f'height="{height}" viewBox="0 0 {_WIDTH} {height}">\n<title>{title}</title>\n'
        f'<style>{_STYLE}</style>\n<rect width="100%" height="100%" fill="#fff"/>\n'
        + "\n".join(canvas.parts)
        + "\n</svg>\n"
    )


def _character_width(text: str) -> float:
    """A generous average, since only the viewer knows the font."""
    wide = sum(1 for char in text if char.isupper() or char in "mw@%")
    return 7.5 + 5 * wide / max(1, len(text))


def _with_true_minus(text: Text) -> Iterator[Span]:
    for span in text:
        yield Span(span.kind, span.text.replace("-", "−")) if span.kind in ("number", "aside") else span


class _Canvas:
    """`top` is where the next thing goes."""

    def __init__(self, is_rtl: bool) -> None:
        self.is_rtl, self.top = is_rtl, _MARGIN
        self.parts: list[str] = []

    def lines(self, text: Text, room: int) -> list[str]:
        content = inline(Text(_with_true_minus(text)), self.is_rtl).translate(_NOT_IN_XML)
        lines = map(escape, wrapped(content, int(room / _character_width(content))))
        return [f"\u202b{line}\u202c" if self.is_rtl else line for line in lines]

    def write(self, lines: list[str], x: float, top: float, anchor: str = "start", kind: str = "plain") -> None:
        for number, line in enumerate(lines):
            baseline = top + _LINE * number + 13
            self.parts.append(f'<text class="{kind}" x="{x:g}" y="{baseline:g}" text-anchor="{anchor}">{line}</text>')

    def caption(self, text: Text, kind: str) -> None:
        lines = self.lines(text, _WIDTH - 2 * _MARGIN)
        self.write(lines, _WIDTH / 2, self.top, "middle", kind)
        self.top += _LINE * len(lines) + 6

    def box(self, content: str, start: int, end: int, height: int) -> None:
        place = f'x="{start}" y="{self.top}" width="{end - start}" height="{height}"'
        self.parts.append(f'<svg {place} overflow="visible">{content}</svg>')

    def axis(self, scale: Scale, start: int, end: int) -> None:
        for at, label in scale.ticks:
            x = start + scale.position(at) * (end - start)
            self.write(self.lines(label, _WIDTH), x, self.top + 2, "middle", "soft")
        self.top += _LINE + 6

    def forest(self, table: Table) -> None:
        for place, column in enumerate(table.columns):
            if not column.scale:
                continue
            self.caption(Text.joined(": ", [table.corner, column.title]), "title")
            for row in table.rows:
                cell = row.cells[place]
                name = self.lines(row.name, _NAMES_END - _MARGIN)
                figures = self.lines(cell.text, _WIDTH - _FIGURES_START)
                height = _LINE * max(len(name), len(figures)) + 6
                self.write(name, _NAMES_END, self.top + (height - _LINE * len(name)) / 2, "end")
                self.write(figures, _FIGURES_START, self.top + (height - _LINE * len(figures)) / 2)
                drawing = marks.dot_and_interval(cell.drawn, column.scale) if cell.drawn else ""
                self.box(marks.backdrop(column.scale) + drawing, _PLOT_START, _PLOT_END, height)
                self.top += height
            self.axis(column.scale, _PLOT_START, _PLOT_END)
        if table.legend:
            self.caption(table.legend, "soft")
        self.top += 8

    def chart(self, chart: Chart) -> None:
        self.caption(chart.title, "title")
        self.top += 6
        self.box(marks.curves(chart), _CHART_START, _CHART_END, _CHART_HEIGHT)
        for at, label in chart.up.ticks:
            middle = self.top + (1 - chart.up.position(at)) * _CHART_HEIGHT
            self.write(self.lines(label, _WIDTH), _CHART_START - 8, middle - _LINE / 2, "end", "soft")
        self.top += _CHART_HEIGHT + 4
        self.axis(chart.across, _CHART_START, _CHART_END)
        self.caption(chart.across_title, "soft")
        for place, curve in enumerate(chart.curves):
            if curve.name:
                start = _CHART_START + _KEY_WIDTH + 8
                name = self.lines(curve.name, _CHART_END - start)
                self.box(marks.key(place), _CHART_START, _CHART_START + _KEY_WIDTH, _LINE)
                self.write(name, start, self.top)
                self.top += _LINE * len(name)
        self.top += 14
