"""Running a plan's rules."""

import hashlib
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tarazu import api
from tarazu.analyze.findings.check import of_check
from tarazu.analyze.rules.audits import audit_rule
from tarazu.analyze.rules.conditions import worst
from tarazu.analyze.rules.models import comparison_rule, score_rule
from tarazu.common.files import PathLike, files_at
from tarazu.common.notes import Record
from tarazu.errors import InputError, TarazuError
from tarazu.options.declared import DECLARED
from tarazu.options.values import PATH
from tarazu.plans.reading import PlannedRule, in_rule, plan_of, read_plan
from tarazu.results import AuditComparison, Check
from tarazu.results.base import Origin
from tarazu.results.check import Fingerprint, Plan, Rule
from tarazu.wording.catalogue import Language


def check(plan: PathLike | Mapping[str, Any], *, lang: Language = "en") -> Check:
    """Do the results meet the rules that were written down beforehand? The result is true only if all pass.

    `plan` is the path of a TOML file, or a dict of the same shape, whose rules may hold tables and functions.

    >>> import tarazu
    >>> tarazu.check("examples/plan.toml").outcome
    'pass'
    """
    lang = DECLARED["lang"].kind.checked("lang", lang)
    if isinstance(plan, Mapping):
        path, command, document = Path("(dict)"), "tarazu.check(...)", plan_of(plan)
    else:
        path = Path(PATH.checked("plan", plan))
        command, document = f"tarazu check {shlex.quote(str(path))}", read_plan(path)
    written = dict.fromkeys(each for rule in document.rules for each in rule.paths)
    inputs = tuple(Fingerprint(each, _sha256(path.parent / each)) for each in written)
    judged = tuple(map(_judge, document.rules))
    read = (str(path), *(str(path.parent / each) for each in written))
    outcome = worst(rule.outcome for rule in judged)
    return Check(
        settings=Record({"alpha": document.alpha}),
        origin=Origin(lang, command, read),
        findings=tuple(of_check(outcome, judged)),
        outcome=outcome,
        plan=Plan(path.name, hashlib.sha256(document.content).hexdigest(), document.sample, inputs),
        rules=judged,
    )


def _judge(rule: PlannedRule) -> Rule:
    try:
        return _judged(rule)
    except TarazuError as error:
        raise in_rule(rule.name, error) from error


def _judged(rule: PlannedRule) -> Rule:
    name, demands, every_slice = rule.name, rule.criteria, rule.criteria.get("every_slice", False)
    if rule.verb == "score":
        return score_rule(name, api.score(**rule.keywords), demands.get("min", {}), demands.get("max", {}), every_slice)
    if rule.verb == "compare":
        return comparison_rule(name, api.compare(**rule.keywords), demands["require"], every_slice)
    result = api.audit(**rule.keywords)
    if isinstance(result, AuditComparison):
        raise InputError("plans.one_model")
    return audit_rule(name, result, demands.get("max_gap", {}), demands.get("min_ratio", {}))


def _sha256(source: Path) -> str:
    """A file's hash; for a folder or a glob, the hash of its files' hashes in the order of their paths."""
    digests = []
    for file in files_at(source):
        with file.open("rb") as content:
            digests.append(hashlib.file_digest(content, "sha256").hexdigest())
    return digests[0] if source.is_file() else hashlib.sha256("".join(digests).encode()).hexdigest()
