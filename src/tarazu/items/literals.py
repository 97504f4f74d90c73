"""Lists in cells, as JSON, Python or NumPy writes them."""

import ast
import json
import re
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

Cells = Mapping[Any, list[Any] | None]
"""A column's distinct values, each with its members if it is a list."""

_TEXT = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_MEMBER = rf"{_TEXT}|[-+]?[0-9.][-+.0-9eE]*|True|False|None"
_NUMPY_MEMBER = re.compile(rf"np\.\w+\(({_MEMBER})\)")
_FLAT_LIST = re.compile(rf"[\[({{]\s*(?:(?>{_MEMBER})\s*+,?\s*+)*+[\])}}]")
_TEXT_OR_BARE_GAP = re.compile(rf"({_TEXT})|(?<=[\])}}])\s+(?=[\[({{])")


def members(cell: object) -> list[Any] | None:
    """The members of a list as JSON, Python or NumPy writes it, or None for any other cell."""
    text = cell.strip() if isinstance(cell, str) else ""
    if text == "set()":
        return []
    if not text.startswith(("[", "(", "{")):
        return None
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        found = _as_python(_NUMPY_MEMBER.sub(r"\1", text))
    is_whole = isinstance(found, list | tuple | set) and ... not in found  # NumPy cuts a long one short
    return list(found) if is_whole else None


def _as_python(text: str) -> object:
    """NumPy writes no commas, and Python would join its ['a' 'b'] into one."""
    try:
        if _FLAT_LIST.fullmatch(text):
            return list(map(ast.literal_eval, re.findall(_MEMBER, text)))
        return ast.literal_eval(_TEXT_OR_BARE_GAP.sub(lambda match: match[1] or ",", text))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):  # the last two for deep nesting
        return None


def is_nested(member: object) -> bool:
    return isinstance(member, dict | list | tuple | set)


def has_nested(lists: Iterable[list[Any]]) -> bool:
    return not {dict, list, tuple, set}.isdisjoint(map(type, chain.from_iterable(lists)))
