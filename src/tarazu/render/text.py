"""Plain text for a terminal or a pipe: no colour, no box drawing, and no line past the width."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from tarazu.errors import inert
from tarazu.render.view import Block, Bullets, Finding, Folded, Heading, Paragraph, Table, View, cell_of
from tarazu.wording.text import Span, Text

_GLUE = "\0"  # a space at which no line breaks
_INDENT, _GUTTER = 2, 2
_UNCLOSED = re.compile("([\u2066\u2068])[^\u2069]*$")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


def text(view: View, width: int) -> str:
    lines = list(_Layout(view.is_rtl, width).blocks(view.blocks))
    mark = "\u200f" * view.is_rtl
    return "".join(f"{mark * bool(line)}{line.replace(_GLUE, ' ').rstrip()}\n" for line in lines[1:])


def isolated(span: Span, content: str, is_rtl: bool) -> str:
    """Keep a name or a number in its own order among text of the other direction."""
    if span.kind == "name":
        return f"\u2068{content}\u2069" if is_rtl or _RIGHT_TO_LEFT.search(content) else content
    return f"\u2066{content}\u2069" if is_rtl and span.kind in ("number", "aside", "code") else content


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.category(char) in ("Mn", "Me", "Cf") else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )


def _wrapped(text: str, width: int) -> list[str]:
    lines, used = [""], 0
    for word in text.split(" "):
        size = _width(word)
        if used and used + 1 + size > width:
            lines.append("")
            used = 0
        while size > width:  # a name too long for any line
            cut = max(1, len(word) * width // size)
            lines[-1:], word = [word[:cut], ""], word[cut:]
            size = _width(word)
        lines[-1] += " " * bool(used) + word
        used += bool(used) + size
    for at in range(len(lines) - 1):  # an isolate ends with its line, so one that goes on is opened again
        if unclosed := _UNCLOSED.search(lines[at]):
            lines[at : at + 2] = f"{lines[at]}\u2069", unclosed[1] + lines[at + 1]
    return lines


class _Layout:
    def __init__(self, is_rtl: bool, width: int) -> None:
        self.is_rtl, self.width = is_rtl, width

    def inline(self, text: Text) -> str:
        def content(span: Span) -> str:
            shown = inert(span.text)
            keep_whole = span.kind != "words" and len(shown) < 28
            return isolated(span, shown.replace(" ", _GLUE) if keep_whole else shown, self.is_rtl)

        return "".join(map(content, text))

    def blocks(self, blocks: Sequence[Block]) -> Iterator[str]:
        """Each block follows a blank line, unless it follows its heading."""
        previous = None
        for block in blocks:
            if lines := list(self.block(block)):
                yield from [""] * (not isinstance(previous, Heading)) + lines
                previous = block

    def block(self, block: Block) -> Iterator[str]:
        match block:
            case Finding(text=text) | Heading(text=text):
                yield from _wrapped(self.inline(text), self.width)
            case Paragraph(text=text):
                yield from (" " * _INDENT + line for line in _wrapped(self.inline(text), self.width - _INDENT))
            case Bullets(items=items):
                for item in items:
                    lines = _wrapped(self.inline(item), self.width - _INDENT - 2)
                    yield from (" " * _INDENT + ("  " if at else "- ") + line for at, line in enumerate(lines))
            case Table():
                yield from self.table(block)
            case Folded(title=title, blocks=blocks, in_text=True):
                lines = _wrapped(self.inline(title), self.width)
                is_chapter = any(isinstance(each, Heading) for each in blocks)
                yield from lines + ["=" * max(map(_width, lines))] * is_chapter
                yield from list(self.blocks(blocks))[not is_chapter :]

    def table(self, table: Table) -> Iterator[str]:
        """Columns of text wrap to make room. What still does not fit goes on in a second table."""
        rows = [[self.inline(cell_of(cell).text) for cell in row.cells] for row in table.rows]
        titles = [self.inline(column.title) for column in table.columns]
        room = self.width - _INDENT
        wide, narrow = [], []
        for at, (title, column) in enumerate(zip(titles, table.columns, strict=True)):
            cells = [row[at] for row in rows]
            parts = [word for cell in cells for word in cell.split(" ")] if not at or column.is_text else cells
            narrow.append(min(room // 2 - 1, max(map(_width, [*parts, *title.split(" ")]))))
            wide.append(max(map(_width, [*cells, title])))
        pieces = [[0]]
        for at in range(1, len(titles)):
            if len(pieces[-1]) > 1 and sum(narrow[each] + _GUTTER for each in pieces[-1]) + narrow[at] > room:
                pieces.append([0])
            pieces[-1].append(at)
        for number, piece in enumerate(pieces):
            spare, widths = room - sum(narrow[at] + _GUTTER for at in piece) + _GUTTER, {}
            for at in piece:
                widths[at] = narrow[at] + max(0, min(spare, wide[at] - narrow[at]))
                spare -= widths[at] - narrow[at]
            yield from [""] * bool(number)
            for row in [titles, ["-" * widths.get(at, 0) for at in range(len(titles))], *rows]:
                for line in zip_longest(*(_wrapped(row[at], widths[at]) for at in piece), fillvalue=""):
                    padded = (
                        cell + pad if not at or table.columns[at].is_text else pad + cell
                        for at, cell in zip(piece, line, strict=True)
                        for pad in [" " * (widths[at] - _width(cell))]
                    )
                    yield " " * _INDENT + (" " * _GUTTER).join(padded)
