"""The sentences of reports in one language, and its formats for numbers.

Results are worded with this module, so it knows their notes, estimates and p-values only as protocols.
"""

import math
import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, Literal, Protocol

from tarazu.wording.catalogue import entries, report_sections
from tarazu.wording.text import Span, Text

Unit = Literal["share", "points", "gap", "ratio", "score", "change"]
"""How a number is shown: a share as 12.5%, points as +12.5, a gap as 12.5, a ratio as 0.80, a score as 3.14 and a
change as +3.14."""

IN_HUNDREDTHS = ("share", "points", "gap")
_SIGNED = ("points", "change")
_THRESHOLDS = {"share": (0, 100), "ratio": (0, 0.8, 1)}
_PLACEHOLDER_OR_CODE = re.compile(r"(\{\w+\}|`[^`]+`)")
_MOST_NAMES = 8
_LONGEST_FRACTION = 11
_MOST_DIGITS = 15  # on either side of the point. With more, a number is written with its power of ten


class _Note(Protocol):
    @property
    def code(self) -> str: ...
    @property
    def details(self) -> Mapping[str, Any]: ...


class _Estimate(Protocol):
    @property
    def value(self) -> float | None: ...
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...


class _PValue(Protocol):
    @property
    def value(self) -> float: ...
    @property
    def log10(self) -> float: ...


def in_english(note: _Note) -> str:
    return Words("en").note(note).plain()


class Words:
    def __init__(self, lang: str, is_of_a_plan: bool = False) -> None:
        self._is_of_a_plan = is_of_a_plan
        self.lang, self._shared = lang, report_sections(lang)
        self.script: dict[str, Any] = self._shared["script"]
        self._numerals = str.maketrans("0123456789.,%;/", self.script["numerals"])

    def __call__(self, key: str, /, **values: Any) -> Text:
        """An entry with its placeholders filled. An entry of two forms has the singular first, chosen by `count`."""
        section, _, name = key.partition(".")
        template = self._section(section)[name]
        if isinstance(template, list):
            singular, plural = template
            template = singular if values["count"] == 1 else plural
        return Text.of(*(self._filled(piece, values) for piece in _PLACEHOLDER_OR_CODE.split(template)))

    def as_in_plans(self) -> "Words":
        """With each option spelt as a plan's key."""
        return Words(self.lang, is_of_a_plan=True)

    def has(self, key: str) -> bool:
        section, _, name = key.partition(".")
        return name in self._section(section)

    def _section(self, name: str) -> dict[str, Any]:
        """A section that one kind of report needs is a file under reports/, which only that report reads."""
        return self._shared.get(name) or entries(self.lang, f"reports/{name}")

    def _filled(self, piece: str, values: dict[str, Any]) -> Text | str:
        if piece.startswith("{"):
            return self._value(values[piece.strip("{}")])
        if self._is_of_a_plan and piece.startswith("`--"):
            key, _, value = piece.strip("`-").partition(" ")
            return self.code(key.replace("-", "_") + (f' = "{value}"' if value else ""))
        if piece.startswith("`"):
            return self.code(piece.strip("`"))
        return piece

    def _value(self, value: Any) -> Text:
        if isinstance(value, Text):
            return value
        if hasattr(value, "details"):
            return self.note(value)
        if isinstance(value, tuple):
            return self.listed(self.name(*each) if isinstance(each, tuple) else self._value(each) for each in value)
        return self.name(value) if isinstance(value, str) else self.number(value)

    def note(self, note: _Note) -> Text:
        return self(f"note.{note.code}", **{name: self._detail(name, value) for name, value in note.details.items()})

    def _detail(self, name: str, value: Any) -> Any:
        """Some details of a note are not the user's words, but keys of the catalogue or figures."""
        ways = {
            "rate": lambda: self(f"rate.{value}"),
            "gap": lambda: self(f"gap.{value}"),
            "cause": lambda: self(f"note.{value}"),
            "metric": lambda: self.metric(value),
            "by": lambda: self.crossed(value),
            "any_of": lambda: Text.joined(self("common.or"), map(self.name, value)),
            "share": lambda: self.percent(value),
            "estimate": lambda: self.estimate(value, "score"),
            "allowed": lambda: self.between(*(None if end is None else self.number(end) for end in value)),
        }
        return ways[name]() if name in ways else value

    def metric(self, name: str) -> Text:
        """One such as pass@5 has the same name in every language."""
        return self(f"metric.{name}") if self.has(f"metric.{name}") else self.name(name)

    def glossed(self, key: str) -> Text:
        """A term, with the English one beside it if that differs."""
        term, english = self(key), Words("en")(key).plain()
        return term if term.plain() == english else Text.of(term, " (", self.name(english), ")")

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
        return Text([Span(kind, text.translate(self._numerals))])

    def number(self, value: float) -> Text:
        is_whole = abs(value) < 1e15 and value == int(value)
        return self.figures(f"{int(value):,}" if is_whole else f"{value:,.6g}")

    def percent(self, share: float) -> Text:
        return self.figures(f"{100 * share:.4g}%")

    def fraction(self, exact: Fraction | None) -> Text:
        return self.figures(str(exact)) if exact is not None and len(str(exact)) <= _LONGEST_FRACTION else Text()

    def between(self, least: Text | None, most: Text | None) -> Text:
        if least and most:
            return self("common.between", least=least, most=most)
        return self("common.at_least", least=least) if least else self("common.at_most", most=most)

    def undefined(self) -> Text:
        return Text([Span("undefined", self("common.undefined").plain())])

    def p(self, p: _PValue) -> Text:
        if p.log10 >= -4:
            return self.figures(f"{p.value:.3g}")
        exponent = math.floor(p.log10 + 0.002)  # so that 9.96 becomes 1.0 of the next power
        return self.figures(f"{10 ** (p.log10 - exponent):.1f}{self.script['power_of_ten']}{exponent}")

    def amount(self, value: float | None, unit: Unit, of: _Estimate | None = None) -> Text:
        """One number, with as many decimals as the interval of `of` calls for."""
        if value is None:
            return self.undefined()
        return self._rounded(value, unit, _decimals(of, unit) if of else _decimals_without_interval(value, unit))

    def _rounded(self, value: float, unit: Unit, digits: int) -> Text:
        figures = _fixed_point(value, unit, digits)
        return self.figures(f"{figures}%" if unit == "share" else figures)

    def with_unit(self, figures: Text, unit: Unit) -> Text:
        """In a sentence, a difference of shares is called points."""
        if unit not in ("points", "gap"):
            return figures
        is_one = figures in (self.number(1), self.number(-1))
        return self("common.one_point" if is_one else "common.points", amount=figures)

    def size(self, value: float | None, unit: Unit, of: _Estimate | None = None) -> Text:
        return self.with_unit(self.amount(value, unit, of), unit)

    def setting(self, value: float, unit: Unit) -> Text:
        """A margin or a limit, without trailing zeros."""
        if unit == "share":
            return self.percent(value)
        return self.number(float(f"{100 * value if unit in IN_HUNDREDTHS else value:.4g}"))

    def estimate(self, estimate: _Estimate, unit: Unit, like: _Estimate | None = None) -> Text:
        """A value and its interval. `like` sets the decimals, so that all cells of a column have as many."""
        digits = _decimals(like or estimate, unit)
        value = self.undefined() if estimate.value is None else self._rounded(estimate.value, unit, digits)
        if estimate.low == estimate.high:
            return value
        low = "-∞" if estimate.low is None else _fixed_point(estimate.low, unit, digits)
        high = "∞" if estimate.high is None else _fixed_point(estimate.high, unit, digits)
        return Text.of(value, " ", self.figures(f"[{low}; {high}]", "aside"))


def _decimals_without_interval(value: float, unit: Unit) -> int:
    if unit in IN_HUNDREDTHS:
        return 1
    if unit == "ratio" or not value:
        return 2
    return max(0, 2 - math.floor(math.log10(abs(value))))


def _decimals(estimate: _Estimate, unit: Unit) -> int:
    """Enough decimals to show the interval's half-width to one or two significant figures."""
    value = estimate.value or 0
    # The far end of a one-sided interval is a bound such as 1, and says nothing of precision.
    ends = [end for end in (estimate.low, estimate.high) if end is not None and abs(end) != 1]
    half_width = max((abs(end - value) for end in ends), default=0)
    if not half_width:
        return _decimals_without_interval(value, unit)
    first_figure = math.ceil(-math.log10(half_width))
    if unit in IN_HUNDREDTHS:
        return min(12, max(1, first_figure - 2))
    if unit == "ratio":
        return min(12, max(2, first_figure))
    return max(0, first_figure + 1)


def _fixed_point(value: float, unit: Unit, digits: int) -> str:
    """With more decimals where rounding would give 0, 100%, or a ratio of 1 or 4/5, and the value is not that."""
    thresholds = _THRESHOLDS.get(unit, (0,))
    if unit in IN_HUNDREDTHS:
        value *= 100
    if round(value, digits) in thresholds:
        digits = next((more for more in range(digits, digits + 4) if round(value, more) not in thresholds), digits)
    sign = "+" if value and unit in _SIGNED else ""
    if digits > _MOST_DIGITS or abs(value) >= 10**_MOST_DIGITS:
        return f"{value + 0.0:{sign}.4g}"
    return f"{value + 0.0:{sign},.{digits}f}"
