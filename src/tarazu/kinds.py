"""The kinds of value that an option may take: how each is checked, shown in help, and described in a schema."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tarazu.common.spelling import as_text
from tarazu.errors import OptionError, examples, nearest, quoted


@dataclass(frozen=True)
class Kind:
    """What an option accepts. `read` gives the value in its one canonical form, or raises ValueError."""

    read: Callable[[Any], Any]
    expected: str
    schema: Mapping[str, Any]
    metavar: str | None = None  # None for a switch
    repeatable: bool = False

    def checked(self, name: str, value: Any) -> Any:
        try:
            return self.read(value)
        except OptionError:
            raise
        except (TypeError, ValueError):
            hint = nearest(str(value), self.schema.get("enum", ()))
            raise OptionError(f"{name} must be {self.expected}, not {quoted(value)}.{hint}") from None


def _must(condition: bool, value: Any) -> Any:
    if not condition:
        raise ValueError(value)
    return value


def number(low: float, high: float, *, closed: bool = False, whole: bool = False) -> Kind:
    """A number above `low` and below `high`; with `closed`, the ends too."""

    def read(value: Any) -> float:
        x = float(_must(not isinstance(value, bool), value))
        _must(math.isfinite(x) and (low <= x <= high if closed else low < x < high), x)
        return int(_must(x.is_integer(), x)) if whole else x

    words = ("from {:g}", "up to {:g}") if closed else ("above {:g}", "below {:g}")
    keys = ("minimum", "maximum") if closed else ("exclusiveMinimum", "exclusiveMaximum")
    ends = [(word, name, end) for word, name, end in zip(words, keys, (low, high), strict=True) if math.isfinite(end)]
    expected = f"a {'whole ' * whole}number {' and '.join(word.format(end) for word, _, end in ends)}".strip()
    schema = {"type": "integer" if whole else "number", **{name: end for _, name, end in ends}}
    return Kind(read, expected, schema, "N" if whole else "X")


def choice(*choices: str) -> Kind:
    return Kind(
        lambda value: _must(isinstance(value, str) and value in choices, value),
        f"one of {examples(choices, 9)}",
        {"enum": list(choices)},
        "|".join(choices),
    )


def several(kind: Kind) -> Kind:
    def read(value: Any) -> tuple[Any, ...]:
        return tuple(map(kind.read, value if isinstance(value, Iterable) and not isinstance(value, str) else [value]))

    schema = {"anyOf": [kind.schema, {"type": "array", "items": kind.schema}]}
    return Kind(read, f"{kind.expected}, or a list of them", schema, kind.metavar, repeatable=True)


def _text(value: Any) -> str:
    return as_text(_must(isinstance(value, str) or not isinstance(value, Iterable), value))


def _column(value: Any) -> Any:
    return value if isinstance(value, Iterable) else as_text(value)


def _columns(value: Any) -> tuple[Any, ...]:
    """Names, or values. A flat list may be either; the reader, which knows whether there is a table, decides."""
    return tuple(value) if isinstance(value, list | tuple | set) else (_column(value),)


def _baseline(value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        return tuple(f"{column}={as_text(group)}" for column, group in value.items())
    return tuple(VALUES.read(value))


_TEXT_SCHEMA = {"type": ["string", "number", "boolean"]}
_ANY_NUMBER = number(-math.inf, math.inf)
SWITCH = Kind(lambda value: bool(_must(value in (True, False), value)), "true or false", {"type": "boolean"})
NAME = Kind(_text, "a name", {"type": "string"}, "NAME")
PATH = Kind(os.fspath, "a path", {"type": "string"}, "FILE")
SOURCE = Kind(lambda value: value, "a path or a table", {"type": "string"}, "FILE")
VALUES = several(Kind(_text, "a value", _TEXT_SCHEMA, "VALUE"))
COLUMN = Kind(_column, "a column", {"type": "string"}, "COL")
COLUMNS = Kind(_columns, "columns", several(COLUMN).schema, "COL", repeatable=True)
THRESHOLD = Kind(
    lambda value: value if value == "median" else _ANY_NUMBER.read(value),
    "a number or 'median'",
    {"anyOf": [{"type": "number"}, {"const": "median"}]},
    "X|median",
)
BASELINE = Kind(_baseline, "COLUMN=GROUP", {"anyOf": [VALUES.schema, {"type": "object"}]}, "COL=GROUP", True)
