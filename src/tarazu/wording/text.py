"""Text in which the user's words are marked apart from ours."""

from collections.abc import Iterable
from typing import Literal, NamedTuple


class Span(NamedTuple):
    """A name is the user's text. A number or code reads left to right in every language. An aside is shown dimmed."""

    kind: Literal["words", "name", "number", "aside", "code", "undefined"]
    text: str


class Text(tuple[Span, ...]):
    __slots__ = ()

    @classmethod
    def of(cls, *parts: "Text | str") -> "Text":
        spans: list[Span] = []
        for part in parts:
            if isinstance(part, Text):
                spans += part
            elif part:
                spans.append(Span("words", part))
        return cls(spans)

    @classmethod
    def joined(cls, separator: "Text | str", parts: Iterable["Text"]) -> "Text":
        """Empty parts are left out."""
        pieces: list[Text | str] = []
        for part in filter(None, parts):
            pieces += [separator, part] if pieces else [part]
        return cls.of(*pieces)

    def capitalized(self) -> "Text":
        if not self or self[0].kind != "words":
            return self
        first, *rest = self
        return Text([Span("words", first.text[:1].upper() + first.text[1:]), *rest])

    def plain(self) -> str:
        return "".join(span.text for span in self)
