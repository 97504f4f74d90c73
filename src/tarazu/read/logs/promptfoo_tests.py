"""Which of promptfoo's results are of one test, and what that test is called in any file."""

import json
import math
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from tarazu.read.documents import JsonObject
from tarazu.read.logs.samples import fingerprint, numbered

_REDACTED = "[REDACTED]"


class TestIdentity(NamedTuple):
    """Tests that share a label are numbered in this order, so that their order in the file does not matter."""

    label: str
    fingerprint: str
    settings: str
    hidden: str  # the prompt as sent, where it alone shows a redacted variable


def identify(results: list[JsonObject], models: list[str], repeats: int | None) -> tuple[list[str], list[str]]:
    """Each result's id and fingerprint. `repeats` is the run's --repeat, if the file records it."""
    keys = _keys(results, models)
    tests: dict[Hashable, TestIdentity] = {}
    for key, result in zip(keys, results, strict=True):
        if key not in tests:
            tests[key] = _test(result)
    if any("repeatGroupId" in result for result in results):
        repeats = 1
    repeats = repeats or _evident_repeats(list(tests.values()))
    copies: Counter[TestIdentity] = Counter()
    items = {}
    for key, test in tests.items():
        items[key] = (test, copies[test] // repeats)
        copies[test] += 1
    distinct = sorted(set(items.values()))
    ids = dict(zip(distinct, numbered(test.label for test, _ in distinct), strict=True))
    return [ids[items[key]] for key in keys], [tests[key].fingerprint for key in keys]


def _keys(results: list[JsonObject], models: list[str]) -> list[Hashable]:
    """What marks a test within the file. Version 2 has no mark, so its results pair in order."""
    seen: Counter[tuple[str, TestIdentity]] = Counter()
    keys: list[Hashable] = []
    for result, model in zip(results, models, strict=True):
        key = result.get("repeatGroupId") or result.get("testIdx")
        if key is None:
            test = _test(result)
            key = (test, seen[model, test])
            seen[model, test] += 1
        keys.append(key)
    return keys


def _test(result: JsonObject) -> TestIdentity:
    case = result.get("testCase") or {}
    variables = case.get("vars") or result.get("vars")
    label = _json(variables) if variables else str(case.get("description") or "test")
    assertions = sorted(map(_json, case.get("assert") or ()))
    settings = _json([case.get("description"), case.get("options"), case.get("threshold"), case.get("metadata")])
    is_hidden = _REDACTED in label and "testIdx" in result
    hidden = str((result.get("prompt") or {}).get("raw")) if is_hidden else ""
    return TestIdentity(label, fingerprint([label, assertions]), settings, hidden)


def _json(value: object) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def _evident_repeats(tests: list[TestIdentity]) -> int:
    """Older versions leave --repeat unrecorded. It shows when every one of several tests has the same copies."""
    copies = Counter(tests)
    if len(copies) == 1 or any(_REDACTED in test.label for test in copies):
        return 1
    return math.gcd(*copies.values())
