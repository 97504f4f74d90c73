"""From a plan, in TOML or as a dict, to its rules. The whole plan is checked before any data is read."""

import json
import math
import os
import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeGuard

from tarazu import api, measures
from tarazu.common.files import PathLike, files_at
from tarazu.errors import InputError, OptionError, TarazuError
from tarazu.options.conflicts import refuse, require_compatible
from tarazu.options.declared import DECLARED, Options
from tarazu.options.values import (
    METRICS,
    NAME,
    NUMBER,
    PATH,
    SOURCE,
    SWITCH,
    ValueType,
    choice,
    from_to,
    several,
    whole_number,
)
from tarazu.results.audit import GAP_RATES
from tarazu.verbs.inputs import tables_in
from tarazu.wording.messages import Message, Verbatim, examples, nearest

PLAN_SCHEMA = 1
_GAPS = (*GAP_RATES, "score")
_SHARE = from_to(0, 1)
_Keys = Mapping[str, ValueType[Any]]


def _gap_limits(of_score: ValueType[float]) -> ValueType[dict[str, float]]:
    def read(given: Any) -> dict[str, float]:
        _refuse_unknown(dict(given), _GAPS)
        return {name: (of_score if name == "score" else _SHARE).read(limit) for name, limit in given.items()}

    properties = dict.fromkeys(GAP_RATES, _SHARE.schema) | {"score": of_score.schema}
    return ValueType(
        read, Message("plans.gap_limits"), {"type": "object", "properties": properties, "additionalProperties": False}
    )


def _score_limits(given: Any) -> dict[str, float]:
    limits = dict(given)
    return dict(zip(METRICS.read(list(limits)), map(NUMBER.read, limits.values()), strict=True))


_SCORE_LIMITS = ValueType(
    _score_limits,
    Message("plans.score_limits"),
    {"type": "object", "additionalProperties": NUMBER.schema},
)
_CRITERIA: dict[str, dict[str, ValueType[Any]]] = {
    "score": {"min": _SCORE_LIMITS, "max": _SCORE_LIMITS, "every_slice": SWITCH},
    "compare": {"require": choice("better", "not-worse", "equivalent"), "every_slice": SWITCH},
    "audit": {"max_gap": _gap_limits(from_to(0, math.inf)), "min_ratio": _gap_limits(_SHARE)},
}
_NOT_IN_PLANS = {"score": ("lang",), "compare": ("lang", "flips"), "audit": ("lang", "a", "b")}


def _rule_keys(verb: str) -> dict[str, ValueType[Any]]:
    shared = {
        name: DECLARED[name].kind for name in api.options_of(getattr(api, verb)) if name not in _NOT_IN_PLANS[verb]
    }
    return {"name": NAME, "data": several(PATH), **_CRITERIA[verb], **shared, "with": PATH}


PLAN_KEYS = {"schema": whole_number(1, PLAN_SCHEMA), "alpha": DECLARED["alpha"].kind, "sample": NAME}
RULE_KEYS = {verb: _rule_keys(verb) for verb in _CRITERIA}


@dataclass(frozen=True)
class PlannedRule:
    verb: str
    name: str
    keywords: dict[str, Any]
    criteria: dict[str, Any]
    paths: tuple[str, ...]  # as the plan writes them


@dataclass(frozen=True)
class PlanFile:
    content: bytes
    alpha: float
    sample: str | None
    rules: list[PlannedRule]


def read_plan(path: Path) -> PlanFile:
    try:
        content = path.read_bytes()
        document = tomllib.loads(content.decode("utf-8-sig"))
    except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise InputError("plans.unreadable", path=path, cause=str(error)) from error
    return _plan(document, content, path.parent, RULE_KEYS)


def plan_of(given: Mapping[str, Any]) -> PlanFile:
    """Its rules may hold tables and functions, and its paths start from the working folder."""
    document = {key: [value] if isinstance(value, Mapping) else value for key, value in given.items()}
    with_tables = {verb: keys | {"data": SOURCE, "with": SOURCE} for verb, keys in RULE_KEYS.items()}
    content = json.dumps(_outline(document)).encode()
    return _plan({"schema": PLAN_SCHEMA} | document, content, Path(), with_tables)


def _outline(value: Any) -> Any:
    """For the hash of a dict: a function stands as its name, and a table or an array as its type."""
    if isinstance(value, Mapping):
        return {str(_outline(key)): None if key in ("data", "with") else _outline(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_outline, value))
    return value if isinstance(value, str | int | float) else getattr(value, "__qualname__", type(value).__name__)


def _plan(document: dict[str, Any], content: bytes, folder: Path, keys: Mapping[str, _Keys]) -> PlanFile:
    _refuse_unknown(document, [*PLAN_KEYS, *RULE_KEYS])
    top = _checked_keys({key: value for key, value in document.items() if key in PLAN_KEYS}, PLAN_KEYS)
    refuse("schema" not in top, "plans.no_schema", schema=PLAN_SCHEMA)
    alpha, rules = top.get("alpha", DECLARED["alpha"].default), []
    for verb in (key for key in document if key in RULE_KEYS):
        entries = document[verb]
        are_tables = isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)
        refuse(not are_tables, "plans.brackets", verb=Verbatim(verb))
        rules += [
            _read_rule(verb, place, {"alpha": alpha} | entry, folder, keys[verb])
            for place, entry in enumerate(entries, 1)
        ]
    refuse(not rules, "plans.no_rule")
    return PlanFile(content, alpha, top.get("sample"), rules)


def in_rule(name: str, error: TarazuError) -> TarazuError:
    """The error with the rule's name, and with options spelt as a plan's keys even in the shell."""
    return type(error)("plans.in_rule", name=name, cause=error.message.with_keywords())


def _refuse_unknown(given: Mapping[str, Any], known: Collection[str]) -> None:
    for key in given.keys() - known:
        hint = nearest(key, known) or Message("plans.known", keys=examples(known, len(known)))
        raise OptionError("plans.unknown_key", key=key, hint=hint)


def _checked_keys(given: Mapping[str, Any], kinds: _Keys) -> dict[str, Any]:
    _refuse_unknown(given, kinds)
    return {key: kinds[key].checked(key, value) for key, value in given.items()}


def _read_rule(verb: str, place: int, entry: dict[str, Any], folder: Path, keys: _Keys) -> PlannedRule:
    name = str(entry.get("name", f"{verb} {place}"))
    try:
        keywords = _checked_keys({key: value for key, value in entry.items() if key != "name"}, keys)
        criteria = {key: keywords.pop(key) for key in _CRITERIA[verb] if key in keywords}
        data, side = keywords.get("data"), keywords.pop("with", keywords.get("with_"))
        refuse(data is None or (isinstance(data, list | tuple) and not data), "plans.no_data")
        tables = tables_in(data)
        paths = tuple(os.fspath(each) for each in (*tables, side) if _is_path(each))
        for each in paths:
            refuse(not files_at(folder / each), "plans.absent", path=folder / each)
        if all(map(_is_path, tables)) and not isinstance(data, Mapping):
            keywords["data"] = [folder / each for each in tables]
        keywords["with_"] = folder / side if _is_path(side) else side
        if verb == "score":
            keywords["metric"] = tuple(
                {**dict.fromkeys(keywords.get("metric", ())), **criteria.get("min", {}), **criteria.get("max", {})}
            )
        options = Options.checked(verb, keywords)
        require_compatible(options)
        _RULE_CHECKS[verb](options, criteria)
    except TarazuError as error:
        raise in_rule(name, error) from error
    return PlannedRule(verb, name, keywords, criteria, paths)


def _is_path(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike)


def _are_tables(options: Options) -> bool:
    """Whether every path has a table's extension. An evaluation log needs no `truth`, `scored` or `pred`."""
    return all(
        Path(path).suffix.lower() in (".csv", ".tsv", ".parquet", ".xlsx")
        for path in filter(_is_path, tables_in(options.data))
    )


def _require_truth_or_scored(options: Options) -> None:
    refuse(
        _are_tables(options) and options.truth is None and not options.scored and not options.winner,
        "plans.truth_or_scored",
    )


def _check_score_rule(options: Options, criteria: dict[str, Any]) -> None:
    least, most = criteria.get("min", {}), criteria.get("max", {})
    refuse(not least and not most, "plans.no_score_limit")
    for name in least.keys() & most.keys():
        refuse(least[name] > most[name], "plans.min_above_max", metric=name)
    for name, limit in (*least.items(), *most.items()):
        low, high = measures.named(options.metric[options.metric.index(name)]).range  # which may carry a function
        refuse(not low <= limit <= high, "plans.limit_out_of_range", metric=name, limit=limit)
    _require_truth_or_scored(options)


def _check_comparison_rule(options: Options, criteria: dict[str, Any]) -> None:
    require = criteria.get("require")
    refuse(require is None, "plans.no_requirement")
    _require_truth_or_scored(options)
    refuse(require != "better" and options.margin is None, "plans.needs_margin", require=Verbatim(require))
    never_passes = options.alternative == "a-better" or (options.alternative == "b-better" and require == "equivalent")
    refuse(never_passes, "plans.never_passes", alternative=Verbatim(options.alternative), require=Verbatim(require))


def _check_audit_rule(options: Options, criteria: dict[str, Any]) -> None:
    gaps = [gap for limits in criteria.values() for gap in limits]
    refuse(not gaps, "plans.no_gap_limit")
    refuse(len(tables_in(options.data)) > 1, "plans.one_model")
    has_measure = (
        options.metric or options.scored or (options.threshold is None and (options.sweep or options.calibration))
    )
    refuse(_are_tables(options) and options.pred is None, "plans.no_pred")
    refuse("score" in gaps and _are_tables(options) and not has_measure, "plans.score_needs_metric")
    for gap in set(gaps) - {"score", "demographic_parity"}:
        refuse(options.truth is None, "plans.gap_needs_truth", gap=Verbatim(gap))


_RULE_CHECKS: dict[str, Callable[[Options, dict[str, Any]], None]] = {
    "score": _check_score_rule,
    "compare": _check_comparison_rule,
    "audit": _check_audit_rule,
}
