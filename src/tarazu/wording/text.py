"""Text in which the user's words are marked apart from ours."""

from collections.abc import Iterable
from typing import Literal, NamedTuple


class Span(NamedTuple):
    """A name is the user's text. A number or code reads left to right in every language. An aside is of less weight."""

    kind: Literal["words", "name", "number", "aside", "code", "undefined"]
    text: str


class Text(tuple[Span, ...]):
    __slots__ = ()

    @classmethod
    def of(cls, *parts: "Text | str") -> "Text":
        return cls(span for part in parts for span in ([Span("words", part)] if isinstance(part, str) else part))

    @classmethod
    def joined(cls, separator: str, parts: Iterable["Text"]) -> "Text":
        return cls.of(*[each for part in parts for each in (separator, part)][1:])

    def capitalized(self) -> "Text":
        if not self or self[0].kind != "words":
            return self
        return Text([Span("words", self[0].text[:1].upper() + self[0].text[1:]), *self[1:]])
