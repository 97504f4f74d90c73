"""Plain text for a terminal or a pipe: no colour, no box drawing, and no line past the width."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from tarazu.render.lines import inline, isolated, width_of, wrapped
from tarazu.render.view import Bullets, Cell, Folded, Grid, Heading, Opening, Paragraph, ReportBlock, Scale, Table, View
from tarazu.results import Estimate
from tarazu.wording.text import Span, Text

_INDENT, _GUTTER = "  ", "  "
_WIDEST_SKETCH = 44


def text(view: View, width: int) -> str:
    lines = _Layout(view.is_rtl, width).blocks(view.blocks)
    mark = "\u200f" if view.is_rtl else ""
    return "".join(f"{mark}{line.rstrip()}\n" if line else "\n" for line in lines)


class _Layout:
    def __init__(self, is_rtl: bool, width: int) -> None:
        self.is_rtl, self.width = is_rtl, width

    def blocks(self, blocks: Sequence[ReportBlock]) -> list[str]:
        """Each block follows a blank line, unless it follows its heading."""
        lines: list[str] = []
        previous = None
        for block in blocks:
            if more := list(self.block(block)):
                if lines and not isinstance(previous, Heading):
                    lines.append("")
                lines += more
                previous = block
        return lines

    def block(self, block: ReportBlock) -> Iterator[str]:
        match block:
            case Opening():
                yield from self.paragraph(block.headline)
                yield from self.bullets(block.details)
            case Heading():
                yield from self.paragraph(block.text)
            case Paragraph():
                yield from self.paragraph(block.text, _INDENT)
            case Bullets():
                yield from self.bullets(block.items)
            case Table():
                yield from self.table(block)
                yield from self.sketches(block)
            case Grid():
                yield from self.table(block.table)
            case Folded(in_text=True):
                yield from self.chapter(block)

    def paragraph(self, text: Text, indent: str = "") -> list[str]:
        return [indent + line for line in wrapped(inline(text, self.is_rtl), self.width - len(indent))]

    def bullets(self, items: Sequence[Text]) -> Iterator[str]:
        hanging = f"{_INDENT}  "
        for item in items:
            first, *rest = self.paragraph(item, hanging)
            yield f"{_INDENT}- {first.removeprefix(hanging)}"
            yield from rest

    def chapter(self, folded: Folded) -> Iterator[str]:
        title, blocks = self.paragraph(folded.title), list(folded.blocks)
        yield from title
        if any(isinstance(block, Heading) for block in blocks):
            yield from ("=" * max(map(width_of, title)), "")
        yield from self.blocks(blocks)

    def table(self, table: Table) -> Iterator[str]:
        """Columns of words wrap to make room. What still does not fit goes on in a second table."""
        rows = [[inline(cell, self.is_rtl) for cell in row] for row in (table.titles(), *table.texts())]
        room = self.width - len(_INDENT)
        columns = [
            _Column(cells, holds_words, room)
            for cells, holds_words in zip(zip(*rows, strict=True), table.holds_words(), strict=True)
        ]
        for number, piece in enumerate(_pieces(columns, room)):
            if number:
                yield ""
            laid_out = [column.laid_out(width) for column, width in zip(piece, _widths(piece, room), strict=True)]
            for row in zip(*laid_out, strict=True):
                blanks = [" " * width_of(lines[0]) for lines in row]
                for line in zip_longest(*row):
                    yield _INDENT + _GUTTER.join(part or blank for part, blank in zip(line, blanks, strict=True))

    def sketches(self, table: Table) -> Iterator[str]:
        for place, column in enumerate(table.columns):
            if column.scale and column.scale.band_name:
                yield ""
                yield from self.sketch(column.scale, [row.cells[place] for row in table.rows])

    def sketch(self, scale: Scale, cells: Sequence[Cell]) -> Iterator[str]:
        """Each interval as [--o--], above the band as ====."""
        assert scale.band and scale.band_name
        ruler = _Ruler(scale, min(_WIDEST_SKETCH, self.width // 2))
        drawings = [(ruler.interval(cell.drawn), cell.text) for cell in cells if cell.drawn]
        for drawing, label in [*drawings, (ruler.band(*scale.band), scale.band_name)]:
            framed = Span("code", f"|{drawing}|")
            start = _INDENT + isolated(framed, framed.text, self.is_rtl) + _GUTTER
            first, *rest = wrapped(inline(label, self.is_rtl), self.width - width_of(start))
            yield start + first
            yield from (" " * width_of(start) + line for line in rest)


class _Column:
    def __init__(self, cells: Sequence[str], holds_words: bool, room: int) -> None:
        self.cells, self.holds_words = cells, holds_words
        title, *body = cells
        unbroken = [word for cell in body for word in cell.split(" ")] if holds_words else body
        self.least = max(2, min(room // 2 - 1, max(map(width_of, [*unbroken, *title.split(" ")]))))
        self.for_body, self.for_title = max(map(width_of, body), default=0), width_of(title)

    def laid_out(self, width: int) -> list[list[str]]:
        """The lines of the title, of a rule and of each cell, all of one width."""
        title, *body = ([self._padded(line, width) for line in wrapped(cell, width)] for cell in self.cells)
        return [title, ["-" * width], *body]

    def _padded(self, line: str, width: int) -> str:
        padding = " " * (width - width_of(line))
        return line + padding if self.holds_words else padding + line


def _least_width(columns: Sequence[_Column]) -> int:
    return sum(column.least for column in columns) + len(_GUTTER) * (len(columns) - 1)


def _pieces(columns: Sequence[_Column], room: int) -> list[list[_Column]]:
    """Each piece starts with the names."""
    names, *others = columns
    pieces = [[names]]
    for column in others:
        if len(pieces[-1]) > 1 and _least_width([*pieces[-1], column]) > room:
            pieces.append([names])
        pieces[-1].append(column)
    return pieces


def _widths(columns: Sequence[_Column], room: int) -> list[int]:
    """Spare room goes to the cells first, and then to the titles."""
    widths, spare = [column.least for column in columns], room - _least_width(columns)
    for wishes in ([column.for_body for column in columns], [column.for_title for column in columns]):
        for place, wish in enumerate(wishes):
            extra = max(0, min(spare, wish - widths[place]))
            widths[place] += extra
            spare -= extra
    return widths


class _Ruler:
    def __init__(self, scale: Scale, width: int) -> None:
        self.scale, self.width = scale, width

    def _place(self, value: float) -> int:
        return round(self.scale.position(value) * (self.width - 1))

    def band(self, low: float, high: float, mark: str = "=") -> str:
        start, end = self._place(low), self._place(high)
        return (" " * start + mark * (end - start + 1)).ljust(self.width)

    def interval(self, estimate: Estimate) -> str:
        if estimate.value is None:
            return " " * self.width
        low = self.scale.low if estimate.low is None else estimate.low
        high = self.scale.high if estimate.high is None else estimate.high
        marks = list(self.band(low, high, "-"))
        for value, mark in ((estimate.low, "["), (estimate.high, "]"), (estimate.value, "o")):
            if value is not None:
                marks[self._place(value)] = mark
        return "".join(marks)
