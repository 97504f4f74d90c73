"""Members of a set that have several fields: records such as {"start": 0, "end": 2, "label": "PER"}, or triples."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from tarazu.common.spelling import as_text, column_key, is_number
from tarazu.errors import InputError
from tarazu.items.literals import is_nested
from tarazu.items.roles import Reading
from tarazu.items.vocabulary import label_of
from tarazu.wording.messages import examples

_SYNONYMS = {
    "label": ("label", "labels", "entitygroup", "entitytype", "type", "tag", "category", "class", "entity"),
    "start": ("start", "begin", "startchar", "startoffset"),
    "end": ("end", "stop", "endchar", "endoffset"),
}
"""Where a record has several, the first serves."""
_OF_THE_ANNOTATION = frozenset({"score", "confidence", "probability", "prob", "id"})
_IMPLIED_BY_OFFSETS = frozenset({"text", "word", "value", "mention", "entity"})
WITHOUT_CLASS = "span"

Fields = dict[str, Any]


class SpanShape(NamedTuple):
    """The fields on which two spans must agree, and the one that is their class."""

    fields: tuple[str, ...]
    class_field: str | None


@cache
def _common_names(keys: tuple[object, ...]) -> tuple[str, ...]:
    names = [column_key(str(key)) for key in keys]
    for common, synonyms in _SYNONYMS.items():
        if own := next((each for each in synonyms if each in names), None):
            names[names.index(own)] = common
    return tuple(names)


def fields_of(member: Any) -> Fields:
    """A tuple's fields are 1, 2, … Empty ones are left out, since a table gives every record every field."""
    if not isinstance(member, dict):
        member = dict(enumerate(member if is_nested(member) else [member], 1))
    given = {key: value for key, value in member.items() if value is not None}
    return dict(zip(_common_names(tuple(given)), given.values(), strict=True))


def shape_of(spans: Sequence[Fields]) -> SpanShape:
    """From the reference's spans alone. Unless a field is named like a label, the class is the least varied text."""
    names = {name for span in spans for name in span}
    ignored = _OF_THE_ANNOTATION | (_IMPLIED_BY_OFFSETS if {"start", "end"} <= names else frozenset())
    fields = sorted(names - ignored or names)
    if "label" in fields:
        return SpanShape(tuple(fields), "label")
    values = {name: {_text(span.get(name)) for span in spans} for name in reversed(fields) if name not in _SYNONYMS}
    texts = [name for name in values if not all(map(is_number, values[name]))]
    choices = texts or (list(values) if len(fields) > 2 else [])
    return SpanShape(tuple(fields), min(choices, key=lambda name: len(values[name]), default=None))


def require_fields(spans: Iterable[Fields], shape: SpanShape, column: str) -> None:
    own = {name for span in spans for name in span}
    if own and (lacking := [name for name in shape.fields if name not in own]):
        raise InputError("cells.span_fields", column=column, own=examples(sorted(own), 8), lacking=examples(lacking))


def identity(span: Fields, shape: SpanShape, reading: Reading) -> tuple[str, ...]:
    return tuple(label_of(_text(span.get(name)), reading) for name in shape.fields)


def class_of(span: Fields, shape: SpanShape) -> str:
    """As the user spelt it."""
    return _text(span.get(shape.class_field or "")) or WITHOUT_CLASS


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        value = sorted((str(key), each) for key, each in value.items() if each is not None)
    return ", ".join(map(_text, value)) if is_nested(value) else as_text(value)
