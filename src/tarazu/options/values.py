"""The kinds of value that an option may take: how each is checked, shown in help, and described in a schema."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Generic, Literal, TypeAlias, TypeVar, get_args

from tarazu.common.spelling import as_text
from tarazu.errors import OptionError
from tarazu.wording.messages import Message, Option, examples, nearest

T = TypeVar("T")
Threshold: TypeAlias = float | Literal["median"]

_PERSIAN_MARKS = str.maketrans({"٫": ".", "،": ",", "−": "-", "٬": None})  # float() reads the digits themselves


@dataclass(frozen=True)
class Kind(Generic[T]):
    """What an option accepts. `read` gives the value in its one canonical form, or raises ValueError."""

    read: Callable[[Any], T]
    expected: Message
    schema: Mapping[str, Any]
    metavar: str | None = None  # None for a switch
    repeatable: bool = False

    def checked(self, name: str, value: Any) -> T:
        try:
            return self.read(value)
        except OptionError:
            raise
        except (TypeError, ValueError):
            hint = nearest(str(value), self.schema.get("enum", ()))
            raise OptionError(
                "options.bad_value", option=Option(name), expected=self.expected, value=str(value), hint=hint
            ) from None


def _must(condition: bool, value: T) -> T:
    if not condition:
        raise ValueError(value)
    return value


def in_latin_marks(text: str) -> str:
    return text.translate(_PERSIAN_MARKS)


def as_number(value: Any) -> float:
    return float(in_latin_marks(value) if isinstance(value, str) else _must(not isinstance(value, bool), value))


def _finite(value: Any) -> float:
    number = as_number(value)
    return _must(math.isfinite(number), number)


def between(low: float, high: float) -> Kind[float]:
    def read(value: Any) -> float:
        return _must(low < _finite(value) < high, _finite(value))

    schema = {"type": "number", "exclusiveMinimum": low}
    if math.isinf(high):
        return Kind(read, Message("options.number_above", low=low), schema, "X")
    return Kind(read, Message("options.number_between", low=low, high=high), schema | {"exclusiveMaximum": high}, "X")


def from_to(least: float, most: float = math.inf) -> Kind[float]:
    return _within(_finite, least, most, Message("options.number"), "number", "X")


def whole_number(least: int, most: float = math.inf) -> Kind[int]:
    def read(value: Any) -> int:
        return int(_must(_finite(value).is_integer(), _finite(value)))

    return _within(read, least, most, Message("options.whole_number"), "integer", "N")


def _within(
    read: Callable[[Any], T], least: float, most: float, noun: Message, json_type: str, metavar: str
) -> Kind[T]:
    def read_within(value: Any) -> T:
        return _must(least <= _finite(value) <= most, read(value))

    schema = {"type": json_type, "minimum": least}
    if math.isinf(most):
        return Kind(read_within, Message("options.from", noun=noun, least=least), schema, metavar)
    expected = Message("options.from_to", noun=noun, least=least, most=most)
    return Kind(read_within, expected, schema | {"maximum": most}, metavar)


def choice(*choices: str) -> Kind[str]:
    return Kind(
        lambda value: _must(isinstance(value, str) and value in choices, value),
        Message("options.one_of", choices=examples(choices, len(choices))),
        {"enum": list(choices)},
        "|".join(choices) if len(choices) < 4 else "NAME",
    )


def one_of(literal: object) -> Kind[Any]:
    """The choices of a `Literal` type."""
    return choice(*get_args(literal))


def _each(value: Any) -> Iterable[Any]:
    return value if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def several(kind: Kind[T]) -> Kind[tuple[T, ...]]:
    schema = {"anyOf": [kind.schema, {"type": "array", "items": kind.schema}]}
    expected = Message("options.or_a_list", one=kind.expected)
    return Kind(lambda value: tuple(map(kind.read, _each(value))), expected, schema, kind.metavar, repeatable=True)


def _text(value: Any) -> str:
    return as_text(_must(isinstance(value, str) or not isinstance(value, Iterable), value))


def _column(value: Any) -> Any:
    return value if isinstance(value, Iterable) or hasattr(value, "columns") else as_text(value)


def _columns(value: Any) -> tuple[Any, ...]:
    """Names, or values. A flat list may be either, until it is known whether there is a table."""
    return tuple(value) if isinstance(value, list | tuple | set) else (_column(value),)


def _assignments(value: Any) -> tuple[str, ...]:
    """Texts such as COLUMN=VALUE, which Python and plans may also give as a mapping."""
    if isinstance(value, Mapping):
        return tuple(f"{column}={_text(each)}" for column, values in value.items() for each in _each(values))
    return tuple(map(_text, _each(value)))


def _conditions(value: Any) -> tuple[str, ...]:
    return tuple(_must(text.find("=") > 0, text) for text in _assignments(value))


def _ascending(value: Any) -> tuple[float, ...]:
    numbers = tuple(map(_finite, in_latin_marks(value).split(",") if isinstance(value, str) else _each(value)))
    _must(bool(numbers) and all(low < high for low, high in pairwise(numbers)), value)
    return numbers


def _range(value: Any) -> tuple[float, float]:
    low, high = _ascending(value)
    return low, high


def _bins(value: Any) -> tuple[str, ...]:
    given = value.items() if isinstance(value, Mapping) else (text.rsplit("=", 1) for text in _conditions(value))
    return tuple(f"{column}={','.join(map(as_text, _ascending(cuts)))}" for column, cuts in given)


_NUMBERS = {"type": "array", "items": {"type": "number"}}
SWITCH = Kind(lambda value: bool(_must(value in (True, False), value)), Message("options.switch"), {"type": "boolean"})
NUMBER = Kind(_finite, Message("options.number"), {"type": "number"}, "X")
NAME = Kind(_text, Message("options.name"), {"type": "string"}, "NAME")
PATH: Kind[str] = Kind(os.fspath, Message("options.path"), {"type": "string"}, "FILE")
SOURCE: Kind[Any] = Kind(lambda value: value, Message("options.path"), {"type": "string"}, "FILE")
VALUES = several(Kind(_text, Message("options.value"), {"type": ["string", "number", "boolean"]}, "VALUE"))
COLUMN: Kind[str] = Kind(_column, Message("options.name"), {"type": "string"}, "COL")
COLUMNS: Kind[tuple[str, ...]] = Kind(_columns, Message("options.name"), several(COLUMN).schema, "COL", repeatable=True)
THRESHOLD: Kind[Threshold] = Kind(
    lambda value: value if value == "median" else _finite(value),
    Message("options.threshold"),
    {"anyOf": [{"type": "number"}, {"const": "median"}]},
    "X|median",
)
RANGE = Kind(_range, Message("options.range"), {"anyOf": [{"type": "string"}, _NUMBERS]}, "LO,HI")
_MAPPING = {"anyOf": [VALUES.schema, {"type": "object"}]}
POSITIVE = Kind(_assignments, VALUES.expected, _MAPPING, "[COL=]VALUE", repeatable=True)
BASELINE = Kind(_assignments, Message("options.assignment"), _MAPPING, "COL=GROUP", repeatable=True)
CONDITIONS = Kind(_conditions, Message("options.assignment"), _MAPPING, "COL=VALUE", repeatable=True)
BINS = Kind(_bins, Message("options.bins"), _MAPPING, "COL=X,Y", repeatable=True)
