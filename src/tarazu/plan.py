"""Plan files: the level, the method and the limits, fixed before the result is seen."""

import hashlib
import shlex
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tarazu import api
from tarazu.analyze import rules
from tarazu.common.files import files_at
from tarazu.common.notes import Record
from tarazu.errors import InputError, OptionError, TarazuError, nearest, quoted
from tarazu.kinds import NAME, PATH, Kind, choice, number, several
from tarazu.options import AuditOptions, CompareOptions, LevelOptions, Options, PathLike, declared, refuse
from tarazu.results import AuditComparison, Check
from tarazu.results.audit import GAP_RATES
from tarazu.results.base import Origin
from tarazu.results.check import Fingerprint, Plan, Rule

PLAN_SCHEMA = 1
_SHARE = number(0, 1, closed=True)


def _limits(given: Any) -> dict[str, float]:
    _refuse_unknown(dict(given), GAP_RATES)
    return {name: _SHARE.read(limit) for name, limit in given.items()}


_LIMITS = Kind(
    _limits,
    "limits from 0 to 1, such as { equalized_odds = 0.1 }",
    {"type": "object", "propertyNames": {"enum": list(GAP_RATES)}, "additionalProperties": _SHARE.schema},
)


def _keys(options: type[Options], without: tuple[str, ...], **own: Kind) -> dict[str, Kind]:
    shared = {name: each.metadata["kind"] for name, each in declared(options).items() if name not in ("lang", *without)}
    return {"name": NAME, "data": several(PATH), **own, **shared, "with": PATH}


PLAN_KEYS = {
    "schema": number(1, PLAN_SCHEMA, closed=True, whole=True),
    "alpha": declared(LevelOptions)["alpha"].metadata["kind"],
    "sample": NAME,
}
RULE_KEYS = {
    "compare": _keys(CompareOptions, ("flips",), require=choice("better", "not-worse", "equivalent")),
    "audit": _keys(AuditOptions, ("a", "b"), max_gap=_LIMITS, min_ratio=_LIMITS),
}


@dataclass(frozen=True)
class _Rule:
    verb: str
    name: str
    arguments: dict[str, Any]
    demands: dict[str, Any]
    paths: tuple[str, ...]  # as the plan writes them


def check(plan: PathLike, *, lang: str = "en") -> Check:
    """Do the results meet the rules that were written down beforehand? The result is true only if all pass."""
    path, shown = Path(PATH.checked("plan", plan)), Options(lang=lang)  # type: ignore[arg-type]
    try:
        content = path.read_bytes()
        document = tomllib.loads(content.decode("utf-8-sig"))
    except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"The plan {quoted(path, 200)} cannot be read as UTF-8 TOML: {quoted(error, 200)}.") from error
    top = _read({key: value for key, value in document.items() if key not in RULE_KEYS}, PLAN_KEYS, RULE_KEYS)
    refuse("schema" not in top, f"The plan must state its format: start it with schema = {PLAN_SCHEMA}.")
    planned = []
    for verb in (key for key in document if key in RULE_KEYS):
        entries = document[verb]
        refuse(not isinstance(entries, list), f"Write each rule under [[{verb}]], with two pairs of brackets.")
        planned += [_plan_rule(verb, place, entry, top, path.parent) for place, entry in enumerate(entries, 1)]
    refuse(not planned, "The plan has no rule. Add a [[compare]] or an [[audit]].")

    written = dict.fromkeys(each for rule in planned for each in rule.paths)
    inputs = tuple(Fingerprint(each, _sha256(path.parent / each)) for each in written)
    judged = tuple(map(_judge, planned))
    return Check(
        settings=LevelOptions(alpha=top.get("alpha")).settings(),  # type: ignore[arg-type]
        origin=Origin(
            shown.lang,
            f"tarazu check {shlex.quote(str(path))}",
            (str(path), *(str(path.parent / each) for each in written)),
        ),
        outcome=rules.worst(rule.outcome for rule in judged),
        plan=Plan(path.name, hashlib.sha256(content).hexdigest(), top.get("sample"), inputs),
        rules=judged,
    )


def _refuse_unknown(given: Mapping[str, Any], known: Mapping[str, Any]) -> None:
    for key in given:
        refuse(
            key not in known, f"Unknown key {quoted(key)}.{nearest(key, known) or ' Known: ' + ', '.join(known) + '.'}"
        )


def _read(
    given: Mapping[str, Any], kinds: Mapping[str, Kind], elsewhere: Mapping[str, Any] = Record({})
) -> dict[str, Any]:
    _refuse_unknown(given, {**kinds, **elsewhere})
    return {key: kinds[key].checked(key, value) for key, value in given.items()}


def _plan_rule(verb: str, place: int, entry: Any, top: Mapping[str, Any], folder: Path) -> _Rule:
    refuse(not isinstance(entry, dict), f"Write each rule under [[{verb}]].")
    name = str(entry.get("name", f"{verb} {place}"))
    try:
        arguments: dict[str, Any] = {"alpha": top.get("alpha")} | _read(entry, RULE_KEYS[verb])
        arguments.pop("name", None)
        demands: dict[str, Any] = {
            key: arguments.pop(key) for key in ("require", "max_gap", "min_ratio") if key in arguments
        }
        refuse(not arguments.get("data"), "It needs data: the path of a file, from the plan's folder.")
        data, side = arguments["data"], arguments.pop("with", None) or arguments.get("with_")
        paths = (*data, *([str(side)] if side else ()))
        for each in paths:
            refuse(not files_at(folder / each), f"{quoted(folder / each, 200)} does not exist.")
        arguments |= {"data": [folder / each for each in data], "with_": side and folder / str(side)}
        if verb == "compare":
            _validate_comparison(CompareOptions(**arguments), demands.get("require"))
        else:
            _validate_audit(AuditOptions(**arguments), [gap for limits in demands.values() for gap in limits])
    except TarazuError as error:
        raise OptionError(f"In the plan's rule {quoted(name)}: {error}") from error
    return _Rule(verb, name, arguments, demands, paths)


def _validate_comparison(options: CompareOptions, require: str | None) -> None:
    refuse(require is None, 'Say what it requires: require = "better", "not-worse" or "equivalent".')
    are_tables = all(path.suffix.lower() in (".csv", ".tsv", ".parquet", ".xlsx") for path in options.data)
    refuse(are_tables and options.truth is None and not options.scored, "Give truth or, for scores, scored = true.")
    refuse(require != "better" and options.margin is None, f'require = "{require}" needs a margin.')
    refuse(
        options.alternative == "a-better" or (options.alternative == "b-better" and require == "equivalent"),
        f'With alternative = "{options.alternative}", require = "{require}" could never pass.',
    )


def _validate_audit(options: AuditOptions, gaps: list[str]) -> None:
    refuse(
        not gaps, "Set a limit, such as max_gap = { equalized_odds = 0.1 } or min_ratio = { demographic_parity = 0.8 }."
    )
    refuse(options.pred is None, "Name the model's column with pred.")
    refuse(len(options.data) > 1, "An audit rule takes one model's data.")
    for gap in gaps:
        refuse(options.truth is None and gap != "demographic_parity", f"{gap} needs the reference: name it with truth.")


def _judge(rule: _Rule) -> Rule:
    try:
        if rule.verb == "compare":
            return rules.comparison_rule(rule.name, api.compare(**rule.arguments), rule.demands["require"])
        result = api.audit(**rule.arguments)
    except TarazuError as error:
        raise type(error)(f"In the plan's rule {quoted(rule.name)}: {error}") from error
    if isinstance(result, AuditComparison):
        raise InputError(f"The data of the rule {quoted(rule.name)} holds two models, and an audit rule takes one.")
    return rules.audit_rule(rule.name, result, rule.demands.get("max_gap", {}), rule.demands.get("min_ratio", {}))


def _sha256(source: Path) -> str:
    """A file's hash; for a folder or a glob, the hash of its files' hashes in the order of their paths."""
    digests = []
    for file in files_at(source):
        with file.open("rb") as content:
            digests.append(hashlib.file_digest(content, "sha256").hexdigest())
    return digests[0] if source.is_file() else hashlib.sha256("".join(digests).encode()).hexdigest()
