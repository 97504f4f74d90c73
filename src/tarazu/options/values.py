"""The types of value that an option may take: how each is checked, shown in help, and described in a schema."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Generic, Literal, TypeAlias, TypeVar, get_args

from tarazu.common.spelling import as_text
from tarazu.errors import OptionError
from tarazu.wording.messages import Message, Option, examples, nearest

T = TypeVar("T")
Cutoff: TypeAlias = float | Literal["median"]

_PERSIAN_PUNCTUATION = str.maketrans({"٫": ".", "،": ",", "−": "-", "٬": None})  # float() reads the digits themselves


@dataclass(frozen=True)
class ValueType(Generic[T]):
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


def _require(condition: bool, value: T) -> T:
    if not condition:
        raise ValueError(value)
    return value


def with_ascii_punctuation(text: str) -> str:
    return text.translate(_PERSIAN_PUNCTUATION)


def as_number(value: Any) -> float:
    return float(
        with_ascii_punctuation(value) if isinstance(value, str) else _require(not isinstance(value, bool), value)
    )


def _finite(value: Any) -> float:
    number = as_number(value)
    return _require(math.isfinite(number), number)


def between(low: float, high: float) -> ValueType[float]:
    def read(value: Any) -> float:
        return _require(low < _finite(value) < high, _finite(value))

    schema = {"type": "number", "exclusiveMinimum": low}
    if math.isinf(high):
        return ValueType(read, Message("options.number_above", low=low), schema, "X")
    return ValueType(
        read, Message("options.number_between", low=low, high=high), schema | {"exclusiveMaximum": high}, "X"
    )


def from_to(least: float, most: float = math.inf) -> ValueType[float]:
    return _within(_finite, least, most, Message("options.number"), "number", "X")


def whole_number(least: int, most: float = math.inf) -> ValueType[int]:
    def read(value: Any) -> int:
        return int(_require(_finite(value).is_integer(), _finite(value)))

    return _within(read, least, most, Message("options.whole_number"), "integer", "N")


def _within(
    read: Callable[[Any], T], least: float, most: float, noun: Message, json_type: str, metavar: str
) -> ValueType[T]:
    def read_within(value: Any) -> T:
        return _require(least <= _finite(value) <= most, read(value))

    schema = {"type": json_type, "minimum": least}
    if math.isinf(most):
        return ValueType(read_within, Message("options.from", noun=noun, least=least), schema, metavar)
    expected = Message("options.from_to", noun=noun, least=least, most=most)
    return ValueType(read_within, expected, schema | {"maximum": most}, metavar)


def choice(*choices: str) -> ValueType[str]:
    return ValueType(
        lambda value: _require(isinstance(value, str) and value in choices, value),
        Message("options.one_of", choices=examples(choices, len(choices))),
        {"enum": list(choices)},
        "|".join(choices) if len(choices) < 4 else "NAME",
    )


def one_of(literal: object) -> ValueType[Any]:
    """The choices of a `Literal` type."""
    return choice(*get_args(literal))


def _as_iterable(value: Any) -> Iterable[Any]:
    return value if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def several(kind: ValueType[T]) -> ValueType[tuple[T, ...]]:
    schema = {"anyOf": [kind.schema, {"type": "array", "items": kind.schema}]}
    expected = Message("options.or_a_list", one=kind.expected)
    return ValueType(
        lambda value: tuple(map(kind.read, _as_iterable(value))), expected, schema, kind.metavar, repeatable=True
    )


def _text(value: Any) -> str:
    return as_text(_require(isinstance(value, str) or not isinstance(value, Iterable), value))


def _metrics(value: Any) -> tuple[str, ...]:
    """A function or a `Measure` goes by a name that carries it. Functions of one name are numbered."""
    from tarazu.measures import Measure, supplied  # which loads NumPy

    names: list[str] = []
    for each in _as_iterable(value):
        if isinstance(each, Measure) or callable(each):
            name = supplied(each)
            names.append(supplied(each, f"{name} {len(names) + 1}") if name in names else name)
        else:
            names.append(each if isinstance(each, str) else _text(each))
    return tuple(names)


def _column(value: Any) -> Any:
    return value if isinstance(value, Iterable) or hasattr(value, "columns") else as_text(value)


def _columns(value: Any) -> tuple[Any, ...]:
    """Columns by name or as arrays. `verbs.arrays` decides whether a flat list is names or one column's values."""
    return tuple(value) if isinstance(value, list | tuple | set) else (_column(value),)


def _assignments(value: Any) -> tuple[str, ...]:
    """Texts such as COLUMN=VALUE, which Python and plans may also give as a mapping."""
    if isinstance(value, Mapping):
        return tuple(f"{column}={_text(each)}" for column, values in value.items() for each in _as_iterable(values))
    return tuple(map(_text, _as_iterable(value)))


def _conditions(value: Any) -> tuple[str, ...]:
    return tuple(_require(text.find("=") > 0, text) for text in _assignments(value))


def _ascending(value: Any) -> tuple[float, ...]:
    numbers = tuple(
        map(_finite, with_ascii_punctuation(value).split(",") if isinstance(value, str) else _as_iterable(value))
    )
    _require(bool(numbers) and all(low < high for low, high in pairwise(numbers)), value)
    return numbers


def _range(value: Any) -> tuple[float, float]:
    low, high = _ascending(value)
    return low, high


def _bins(value: Any) -> tuple[str, ...]:
    given = value.items() if isinstance(value, Mapping) else (text.rsplit("=", 1) for text in _conditions(value))
    return tuple(f"{column}={','.join(map(as_text, _ascending(cuts)))}" for column, cuts in given)


_NUMBERS = {"type": "array", "items": {"type": "number"}}
SWITCH = ValueType(
    lambda value: bool(_require(value in (True, False), value)), Message("options.switch"), {"type": "boolean"}
)
NUMBER = ValueType(_finite, Message("options.number"), {"type": "number"}, "X")
NAME = ValueType(_text, Message("options.name"), {"type": "string"}, "NAME")
METRICS = replace(several(NAME), read=_metrics, expected=Message("own.expected"))
PATH: ValueType[str] = ValueType(os.fspath, Message("options.path"), {"type": "string"}, "FILE")
SOURCE: ValueType[Any] = ValueType(lambda value: value, Message("options.path"), {"type": "string"}, "FILE")
VALUES = several(ValueType(_text, Message("options.value"), {"type": ["string", "number", "boolean"]}, "VALUE"))
COLUMN: ValueType[str] = ValueType(_column, Message("options.name"), {"type": "string"}, "COL")
COLUMNS: ValueType[tuple[str, ...]] = ValueType(
    _columns, Message("options.name"), several(COLUMN).schema, "COL", repeatable=True
)
THRESHOLD: ValueType[Cutoff] = ValueType(
    lambda value: value if value == "median" else _finite(value),
    Message("options.threshold"),
    {"anyOf": [{"type": "number"}, {"const": "median"}]},
    "X|median",
)
RANGE = ValueType(_range, Message("options.range"), {"anyOf": [{"type": "string"}, _NUMBERS]}, "LO,HI")
_MAPPING = {"anyOf": [VALUES.schema, {"type": "object"}]}
POSITIVE = ValueType(_assignments, VALUES.expected, _MAPPING, "[COL=]VALUE", repeatable=True)
BASELINE = ValueType(_assignments, Message("options.assignment"), _MAPPING, "COL=GROUP", repeatable=True)
CONDITIONS = ValueType(_conditions, Message("options.assignment"), _MAPPING, "COL=VALUE", repeatable=True)
BINS = ValueType(_bins, Message("options.bins"), _MAPPING, "COL=X,Y", repeatable=True)
