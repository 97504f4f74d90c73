"""A language's catalogue, and its way with numbers."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from tarazu.wording.catalogue import report_sections
from tarazu.wording.text import Span, Text

if TYPE_CHECKING:
    from tarazu.common.notes import Note
    from tarazu.results import Estimate, PValue

Unit = Literal["share", "points", "gap", "ratio", "score", "change"]
"""A share is a percentage. Points and gaps are differences of shares, and a change is one of scores."""

_PIECE = re.compile(r"\{(\w+)\}|`([^`]+)`")
_MOST_NAMES = 8
_LONGEST_FRACTION = 11


def in_english(note: Note) -> str:
    return "".join(span.text for span in Words("en").note(note))


class Words:
    def __init__(self, lang: str) -> None:
        self.lang, self._catalogue = lang, report_sections(lang)
        self.script: dict[str, Any] = self._catalogue["script"]
        self._digits = str.maketrans("0123456789.,%;", self.script["numerals"])

    def __call__(self, key: str, /, **values: Any) -> Text:
        """An entry with its blanks filled. An entry of two forms has the singular first, chosen by `count`."""
        section, _, name = key.partition(".")
        template = self._catalogue[section][name]
        if isinstance(template, list):
            template = template[values["count"] != 1]
        pieces = _PIECE.split(template)
        parts: list[Text | str] = []
        for literal, blank, code in zip(pieces[::3], [*pieces[1::3], None], [*pieces[2::3], None], strict=True):
            parts += [literal] if literal else []
            parts += [self._value(values[blank])] if blank else [self.code(code)] if code else []
        return Text.of(*parts)

    def _value(self, value: Any) -> Text:
        if isinstance(value, Text):
            return value
        if hasattr(value, "details"):
            return self.note(value)
        if isinstance(value, tuple):
            return self.listed(self.name(*each) if isinstance(each, tuple) else self.name(each) for each in value)
        return self.name(value) if isinstance(value, str) else self.number(value)

    def note(self, note: Note) -> Text:
        values = dict(note.details)
        for name, section in (("rate", "rate"), ("gap", "gap"), ("cause", "note")):
            if name in values:
                values[name] = self(f"{section}.{values[name]}")
        if "by" in values:
            values["by"] = self.crossed(values["by"])
        if "share" in values:
            values["share"] = self.percent(values["share"])
        if "estimate" in values:
            values["estimate"], values["allowed"] = (
                self.estimate(values["estimate"], "score"),
                self.range(*values["allowed"]),
            )
        return self(f"note.{note.code}", **values)

    def name(self, *parts: str) -> Text:
        """A user's name for something, or an intersection of several."""
        return Text.joined(" / ", (Text([Span("name", part)]) if part else self("common.blank") for part in parts))

    def crossed(self, columns: Iterable[str]) -> Text:
        return Text.joined(" × ", map(self.name, columns))

    def listed(self, items: Iterable[Text]) -> Text:
        shown = list(items)
        if len(shown) > _MOST_NAMES + 1:
            shown[_MOST_NAMES:] = [self("common.more", count=len(shown) - _MOST_NAMES)]
        return Text.joined(self.script["comma"], shown) if shown else self("common.nothing")

    @staticmethod
    def code(text: str) -> Text:
        return Text([Span("code", text)])

    def figures(self, text: str, kind: Literal["number", "aside"] = "number") -> Text:
        """Digits and signs in the language's numerals. A semicolon stands for the comma between two numbers."""
        return Text([Span(kind, text.translate(self._digits))])

    def number(self, value: float) -> Text:
        return self.figures(_general(value))

    def percent(self, share: float) -> Text:
        return self.figures(f"{100 * share:.4g}%")

    def fraction(self, exact: Fraction | None) -> Text:
        return self.figures(str(exact)) if exact is not None and len(str(exact)) <= _LONGEST_FRACTION else Text()

    def range(self, least: float | None, most: float | None) -> Text:
        if least is not None and most is not None:
            return self("common.between", least=least, most=most)
        return self("common.at_most", most=most) if least is None else self("common.at_least", least=least)

    def undefined(self) -> Text:
        return Text([Span("undefined", self._catalogue["common"]["undefined"])])

    def p(self, p: PValue) -> Text:
        if p.log10 >= -4:
            return self.figures(f"{p.value:.3g}")
        exponent = math.floor(p.log10 + 0.002)
        return self.figures(f"{10 ** (p.log10 - exponent):.1f}{self.script['power_of_ten']}{exponent}")

    def amount(self, value: float | None, unit: Unit, of: Estimate | None = None) -> Text:
        """One number, with the digits that the estimate it belongs to deserves."""
        if value is None:
            return self.undefined()
        return self.figures(_fixed(value, unit, _digits(of, unit)) + "%" * (unit == "share"))

    def estimate(self, estimate: Estimate, unit: Unit, like: Estimate | None = None) -> Text:
        """A value and its interval. `like` sets the digits, so that a column's agree."""
        value = self.amount(estimate.value, unit, like or estimate)
        if estimate.low == estimate.high:
            return value
        digits = _digits(like or estimate, unit)
        low = "-∞" if estimate.low is None else _fixed(estimate.low, unit, digits)
        high = "∞" if estimate.high is None else _fixed(estimate.high, unit, digits)
        return Text.of(value, " ", self.figures(f"[{low}; {high}]", "aside"))


def _general(value: float) -> str:
    return f"{int(value):,}" if value == int(value) and abs(value) < 1e15 else f"{value:,.6g}"


def _digits(estimate: Estimate | None, unit: Unit) -> int:
    """Enough to show an interval's width to a figure or two."""
    factor, least = (100, 1) if unit in ("share", "points", "gap") else (1, 2 if unit == "ratio" else 0)
    if estimate is None or estimate.value is None:
        return least if least else 3
    ends = [abs(end - estimate.value) for end in (estimate.low, estimate.high) if end is not None and abs(end) != 1]
    reach = factor * max(ends, default=0) or abs(estimate.value) * factor / 10 or 1
    return min(12, max(least, math.ceil(-math.log10(reach)) + (not least)))


def _fixed(value: float, unit: Unit, digits: int) -> str:
    """Never rounded onto 0, 100% or a ratio of 1 or 4/5, from which it differs."""
    landmarks = {"share": (0, 100), "ratio": (0, 0.8, 1)}.get(unit, (0,))
    value = 100 * value if unit in ("share", "points", "gap") else value
    digits = next((more for more in range(digits, digits + 4) if round(value, more) not in landmarks), digits)
    return f"{value + 0.0:{'+' if value and unit in ('points', 'change') else ''},.{digits}f}"
