"""JSON Schemas for results and plan files, derived from the types and the options. To write them:

python -m tarazu.schemas FOLDER
"""

import collections.abc
import json
import sys
import types
import typing
from dataclasses import MISSING, fields, is_dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from tarazu import results
from tarazu.common.notes import Record
from tarazu.plans.reading import PLAN_KEYS, RULE_KEYS
from tarazu.results.base import SCHEMA, Finding, json_fields

Schema = dict[str, Any]
_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_PLAIN: dict[Any, Schema] = {
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    float: {"type": "number"},
    str: {"type": "string"},
    type(None): {"type": "null"},
    Fraction: {"type": "string", "pattern": "^-?[0-9]+(/[0-9]+)?$"},
    Record: {"type": "object"},
}


def result_schema() -> Schema:
    """Later releases may add fields to schema 1, so unknown ones are allowed."""
    definitions: dict[str, Schema] = {}
    public = (getattr(results, name) for name in sorted(results.__all__))
    kinds = [_schema(kind, definitions) for kind in public if results.Result in kind.__bases__]
    return {"$schema": _DIALECT, "title": "tarazu result", "oneOf": kinds, "$defs": dict(sorted(definitions.items()))}


def _schema(hint: Any, definitions: dict[str, Schema]) -> Schema:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint in _PLAIN:
        return _PLAIN[hint]
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (typing.Union, types.UnionType):
        return {"anyOf": [_schema(each, definitions) for each in arguments]}
    if origin is tuple:
        return {"type": "array", "items": _schema(arguments[0], definitions)}
    if origin is collections.abc.Callable:  # a field that is computed when first read
        return _schema(arguments[1], definitions)
    kind = origin or hint
    assert isinstance(kind, type) and is_dataclass(kind)
    name = "Of".join(each.__name__ for each in (kind, *arguments))
    if name not in definitions:
        definitions[name] = {}  # a gap refers to itself
        definitions[name] = _object(kind, arguments, definitions)
    return {"$ref": f"#/$defs/{name}"}


def _object(kind: type, arguments: tuple[Any, ...], definitions: dict[str, Schema]) -> Schema:
    hints = typing.get_type_hints(kind)
    stored = {each.name.lstrip("_"): hints[each.name] for each in fields(kind)}
    properties = {}
    for name in json_fields(kind):
        hint = stored.get(name, str)
        if name in ("schema", "kind"):
            properties[name] = {"const": SCHEMA if name == "schema" else getattr(kind, name)}
        else:
            worded = hint is Finding and f"_{name}" in hints
            if arguments:
                hint = hint[arguments] if get_args(hint) else arguments[0]
            properties[name] = _schema(str if worded else hint, definitions)
    # A field with a default may be newer than a stored result.
    optional = {each.name for each in fields(kind) if each.default is not MISSING}
    return {
        "type": "object",
        "properties": properties,
        "required": [each for each in properties if each not in optional],
    }


def plan_schema() -> Schema:
    required: dict[str, Schema] = {
        "score": {"required": ["data"], "anyOf": [{"required": ["min"]}, {"required": ["max"]}]},
        "compare": {"required": ["data", "require"]},
        "audit": {
            "required": ["data", "by"],
            "anyOf": [{"required": ["max_gap"]}, {"required": ["min_ratio"]}],
        },
    }
    rules = {verb: {"type": "array", "items": _table(keys) | required[verb]} for verb, keys in RULE_KEYS.items()}
    plan = _table(PLAN_KEYS)
    plan["properties"] |= rules
    has_rule = [{"required": [verb]} for verb in rules]
    return {"$schema": _DIALECT, "title": "tarazu plan", **plan, "required": ["schema"], "anyOf": has_rule}


def _table(keys: dict[str, Any]) -> Schema:
    properties = {name: kind.schema for name, kind in keys.items()}
    return {"type": "object", "properties": properties, "additionalProperties": False}


if __name__ == "__main__":
    for title, schema in (("result", result_schema()), ("plan", plan_schema())):
        Path(sys.argv[1], f"{title}.schema.json").write_text(json.dumps(schema, indent=1) + "\n", encoding="utf-8")
