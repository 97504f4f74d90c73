"""Breaking text of either direction into lines, for the formats that have no one to do it for them."""

import re
import unicodedata

from tarazu.wording.messages import inert
from tarazu.wording.text import Span, Text

_GLUE = "\0"  # a space at which no line breaks
_LONGEST_KEPT_WHOLE = 27
_UNCLOSED_ISOLATE = re.compile("([\u2066\u2068])[^\u2069]*$")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


def isolated(span: Span, content: str, is_rtl: bool) -> str:
    """Keep a name or a number in its own order among text of the other direction."""
    if span.kind == "name" and (is_rtl or _RIGHT_TO_LEFT.search(content)):
        return f"\u2068{content}\u2069"
    if is_rtl and span.kind in ("number", "aside", "code"):
        return f"\u2066{content}\u2069"
    return content


def inline(text: Text, is_rtl: bool) -> str:
    """Ready for `wrapped`, which will keep short names and intervals whole."""
    parts = []
    for span in text:
        shown = inert(span.text)
        if span.kind != "words" and len(shown) <= _LONGEST_KEPT_WHOLE:
            shown = shown.replace(" ", _GLUE)
        parts.append(isolated(span, shown, is_rtl))
    return "".join(parts)


def width_of(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_columns, text))


def _columns(char: str) -> int:
    if unicodedata.category(char) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1


def wrapped(text: str, width: int) -> list[str]:
    lines: list[str] = []
    room = -1
    for word in text.split(" "):
        size = width_of(word)
        if size < room:
            lines[-1] += f" {word}"
            room -= size + 1
        else:
            lines += [word] if size <= width else _cut(word, width)
            room = width - width_of(lines[-1])
    for at in range(len(lines) - 1):  # an isolate ends with its line, so one that goes on is opened again
        if unclosed := _UNCLOSED_ISOLATE.search(lines[at]):
            lines[at] += "\u2069"
            lines[at + 1] = unclosed[1] + lines[at + 1]
    return [line.replace(_GLUE, " ") for line in lines]


def _cut(word: str, width: int) -> list[str]:
    """A word that is too long for any line."""
    pieces, used = [""], 0
    for char in word:
        size = _columns(char)
        if used + size > width:
            pieces.append("")
            used = 0
        pieces[-1] += char
        used += size
    return pieces
