"""A result as a tidy table: a row for each number, with the measure named by its path in the JSON."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import polars as pl

from tarazu.results import Estimate, PValue, Result, audit, check, comparison, ranking, sampling, score
from tarazu.results.base import Metric, json_fields
from tarazu.results.power import PowerPoint

_PLACES = ("rule", "class", "answer", "task", "model", "against", "run", "by", "group", "stratum", "threshold", "bin")
_COLUMNS = {
    **dict.fromkeys((*_PLACES, "measure"), pl.String),
    **dict.fromkeys(("value", "low", "high"), pl.Float64),
    **dict.fromkeys(("numerator", "denominator", "text", "undefined"), pl.String),
}
_NOT_MEASURES = {"schema", "kind", "settings", "name", "key", "by", "beats", "subject", "advice", "baseline", "result"}
_NOT_MEASURES |= {"truth", "answer", "threshold", "values", "scope", "higher", "lower"}

_TidyRow = dict[str, Any]


class _Place(NamedTuple):
    """What a part of a result is about, and the path that its measures start with."""

    about: Mapping[str, str]
    path: str = ""


def tidy(result: Result) -> pl.DataFrame:
    frame = pl.DataFrame(list(_records(result, "", {})), schema=_COLUMNS)
    return frame.drop(column for column in _PLACES if frame[column].null_count() == len(frame))


def joined(parts: tuple[str, ...]) -> str:
    return " / ".join(part.replace(" / ", r" \/ ") for part in parts)


def _place_among_models(node: object, path: str) -> _Place | None:
    match node:
        case comparison.Model() | ranking.RankedModel():
            return _Place({"model": node.name}, "score" if path.startswith("score.") else "")
        case ranking.Pair():
            return _Place({"model": node.b, "against": node.a})
        case sampling.Runs() | sampling.Judged():
            return _Place({"model": node.name}, path)
        case comparison.Slice() | score.ScoreSlice() | ranking.Board():
            return _Place({"task" if path == "tasks" else "group": joined(node.key)})
        case comparison.Part() | score.ScorePart():
            return _Place({"task" if path.endswith("tasks") else "class": node.name})
    return None


def _place_among_groups(node: object, path: str) -> _Place | None:
    match node:
        case audit.Audit() if path:
            return _Place({"class" if path == "classes" else "model": node.name})
        case audit.GroupTable() | audit.ChangeTable():
            return _Place({"by": joined(node.by)}, "changes" if path == "changes" else "")
        case audit.Group() | audit.GroupChange() | audit.GroupRates() | audit.SweepGroup() if node.key:
            return _Place({"group": joined(node.key)}, path.removesuffix("groups").rstrip("."))
        case audit.Stratum():
            return _Place({"stratum": joined(node.key)}, path)
        case audit.Threshold():
            return _Place({"threshold": repr(node.threshold)}, path)
        case audit.Imbalance():
            return _Place({"group": joined(node.higher), "against": joined(node.lower)}, path)
    return None


def _other_place(node: object, path: str) -> _Place | None:
    match node:
        case check.Rule():
            return _Place({"rule": node.name})
        case check.Condition():
            return _Place({"group": node.subject.message})
        case check.Fingerprint():
            return _Place({"group": node.path}, path)
        case PowerPoint():
            return _Place({"group": str(node.n)}, path)
        case comparison.Confusion() | score.Mistake():
            return _Place({"class": node.truth, "answer": node.answer or ""}, path)
    return None


def _records(node: Any, path: str, about: Mapping[str, str]) -> Iterator[_TidyRow]:
    row = {**about, "measure": path}
    match node:
        case Estimate():
            yield from _estimate(node, path, about)
        case PValue():
            yield row | {"value": node.value or None, **_fraction(node.exact)}
            yield row | {"measure": f"{path}.log10", "value": node.log10}
        case Metric():
            yield row | {"text": node.name}
        case str():
            yield row | {"text": node}
        case int() | float():
            yield row | {"value": float(node)}
        case tuple() if path.endswith(("against", "surely_under")):
            yield row | {"text": joined(node)}
        case tuple():
            yield from _sequence(node, path, about)
        case Mapping():
            yield from (each for name, value in node.items() for each in _records(value, f"{path}.{name}", about))
        case _ if node is not None:
            yield from _fields(node, path, about)


def _sequence(nodes: tuple[Any, ...], path: str, about: Mapping[str, str]) -> Iterator[_TidyRow]:
    for number, node in enumerate(nodes, 1):
        if path.endswith(("notes", "findings")):
            yield {**about, "measure": f"{path}.{node.code}", "text": node.message}
        elif path.endswith("runs.scores"):
            yield from _records(node, path, {**about, "run": str(number)})
        elif path.endswith("calibration"):
            yield from _records(node, path, {**about, "bin": str(number)})
        else:
            yield from _records(node, path, about)


def _fields(node: Any, path: str, about: Mapping[str, str]) -> Iterator[_TidyRow]:
    if place := _place_among_models(node, path) or _place_among_groups(node, path) or _other_place(node, path):
        about, path = {**about, **place.about}, place.path
    for name in json_fields(node.__class__):
        if name not in _NOT_MEASURES and not (isinstance(node, ranking.Pair) and name in ("a", "b")):
            yield from _records(getattr(node, name), f"{path}.{name}".lstrip("."), about)
    if isinstance(node, check.Rule):
        yield from _records(node.result, "", about)
    if isinstance(node, audit.GroupTable) and node.controlled:
        for stratum in node.controlled.strata:
            for group, value in zip(node.groups, stratum.values, strict=True):
                where = {**about, "group": joined(group.key), "stratum": joined(stratum.key)}
                yield from _estimate(value, "controlled.strata.values", where)


def _estimate(node: Estimate, path: str, about: Mapping[str, str]) -> Iterator[_TidyRow]:
    if isinstance(node, score.NamedScore):
        path = f"{path}.{node.name}"
    if isinstance(node, audit.CommonOdds):
        about = {**about, "group": joined(node.key)}
        yield from _records(node.strata_disagree, f"{path}.strata_disagree", about)
    if isinstance(node, audit.PairGap) and node.higher and node.lower:
        about = {**about, "group": joined(node.higher), "against": joined(node.lower)}
        about |= {"stratum": joined(node.stratum)} if node.stratum else {}
    reason = node.undefined.message if node.undefined else None
    figures = {"value": node.value, "low": node.low, "high": node.high, **_fraction(node.exact)}
    yield {**about, "measure": path, "undefined": reason, **figures}
    if isinstance(node, audit.Gap):
        yield from _records(node.among_defined, f"{path}.among_defined", about)
    if isinstance(node, audit.Tested) and "ratios" not in path:
        yield from _test(node, path, about)


def _test(node: audit.Tested, path: str, about: Mapping[str, str]) -> Iterator[_TidyRow]:
    yield from _records(node.established, f"{path}.established", about)
    match node:
        case audit.Gap():
            for pair in node.apart:
                groups = {"group": joined(pair.higher), "against": joined(pair.lower)}
                yield from _records(pair.at_least, f"{path}.apart.at_least", {**about, **groups})
        case audit.CalibrationGap():
            yield from _records(node.firmest, f"{path}.firmest", about)
            yield from _records(node.in_range, f"{path}.in_range", about)
        case audit.PairGap():
            figures = zip(("higher", "lower", "lowest_score", "highest_score"), node.values + node.scores, strict=False)
            yield from _records(dict(figures), path, about)


def _fraction(exact: Fraction | None) -> dict[str, str]:
    """Two columns, since a spreadsheet would take 3/25 for a date."""
    return {} if exact is None else {"numerator": str(exact.numerator), "denominator": str(exact.denominator)}
