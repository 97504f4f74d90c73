"""A result as a tidy table: a row for each number, with the measure named by its path in the JSON."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

import polars as pl

from tarazu.results import Audit, Estimate, PValue, Result
from tarazu.results.audit import ChangeTable, Gap, Group, GroupChange, GroupTable
from tarazu.results.base import json_fields
from tarazu.results.check import Condition, Fingerprint, Rule
from tarazu.results.comparison import Model, Slice
from tarazu.results.power import PowerPoint
from tarazu.results.ranking import Pair, RankedModel

_PLACE = ("rule", "class", "model", "against", "by", "group")
_COLUMNS = {
    **dict.fromkeys((*_PLACE, "measure"), pl.String),
    **dict.fromkeys(("value", "low", "high"), pl.Float64),
    **dict.fromkeys(("numerator", "denominator", "text", "undefined"), pl.String),
}
_NOT_MEASURES = {"schema", "kind", "settings", "name", "key", "by", "beats", "subject", "advice", "baseline", "result"}
_SECTIONS = {ChangeTable: "changes", GroupChange: "changes", PowerPoint: "curve", Fingerprint: "plan.inputs"}


def tidy(result: Result) -> pl.DataFrame:
    frame = pl.DataFrame(list(_records(result, "", {})), schema=_COLUMNS)
    return frame.drop(column for column in _PLACE if frame[column].null_count() == len(frame))


def _joined(parts: tuple[str, ...]) -> str:
    return " / ".join(part.replace(" / ", r" \/ ") for part in parts)


def _place_of(node: object, path: str) -> Mapping[str, str] | None:
    """What a part of a result is about, if it narrows that."""
    match node:
        case Rule(name=name):
            return {"rule": name}
        case Audit(name=name) if path:
            return {"class" if path == "classes" else "model": name}
        case Model(name=name) | RankedModel(name=name):
            return {"model": name}
        case Pair(a=a, b=b):
            return {"model": b, "against": a}
        case GroupTable(by=by) | ChangeTable(by=by):
            return {"by": _joined(by)}
        case Group(key=key) | GroupChange(key=key) | Slice(key=key) if key:
            return {"group": _joined(key)}
        case Condition(subject=subject):
            return {"group": subject.message}
        case Fingerprint(path=file):
            return {"group": file}
        case PowerPoint(n=n):
            return {"group": str(n)}
    return None


def _records(node: Any, path: str, place: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    row = {**place, "measure": path}
    if isinstance(node, Estimate):
        reason = node.undefined and node.undefined.message
        yield row | {"value": node.value, "low": node.low, "high": node.high, "undefined": reason, **_parts(node.exact)}
        if isinstance(node, Gap):
            yield from _records(node.among_defined, f"{path}.among_defined", place)
    elif isinstance(node, PValue):
        yield row | {"value": node.value or None, **_parts(node.exact)}
        yield row | {"measure": f"{path}.log10", "value": node.log10}
    elif isinstance(node, str | int | float):
        yield row | ({"text": node} if isinstance(node, str) else {"value": float(node)})
    elif path.endswith("notes"):
        yield from (row | {"measure": f"{path}.{note.code}", "text": note.message} for note in node)
    elif isinstance(node, tuple):
        for each in node:
            yield from _records(each, path, place)
    elif isinstance(node, Mapping):
        for name, value in node.items():
            yield from _records(value, f"{path}.{name}", place)
    elif node is not None:
        if (narrower := _place_of(node, path)) is not None:
            place = {**place, **narrower}
            path = _SECTIONS.get(type(node), "")
        for name in json_fields(node.__class__):
            is_name = name in _NOT_MEASURES or (isinstance(node, Pair) and name in ("a", "b"))
            if not is_name:
                yield from _records(getattr(node, name), f"{path}.{name}".lstrip("."), place)
        if isinstance(node, Rule):
            yield from _records(node.result, "", place)


def _parts(exact: Fraction | None) -> dict[str, str]:
    """Two columns, since a spreadsheet would take 3/25 for a date."""
    return {} if exact is None else {"numerator": str(exact.numerator), "denominator": str(exact.denominator)}
