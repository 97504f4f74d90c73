"""promptfoo: one results file (version 2 or 3) with a row for each test case, provider and prompt."""

import json
from collections import Counter
from typing import Any

from tarazu.common.log import Log
from tarazu.common.table import Table
from tarazu.read.logs.samples import fingerprint, log_table, scalars, well_formed

Record = dict[str, Any]
_OUTAGE = 2
_LONGEST_NAME = 60


def _results(document: Record) -> Any:
    results = document.get("results")
    return results.get("results") if isinstance(results, dict) else results


def is_log(document: Record) -> bool:
    results = _results(document)
    first = results[0] if isinstance(results, list) and results else None
    return isinstance(first, dict) and {"provider", "success"} <= first.keys()


@well_formed("promptfoo")
def read_log(document: Record, name: str) -> Table:
    results = sorted(_results(document), key=lambda result: (result.get("testIdx", 0), result.get("promptIdx", 0)))
    rows: list[Record] = []
    for result, model, item in zip(results, _models(results), _items(results), strict=True):
        scores = {"success": result.get("success"), "score": result.get("score"), **(result.get("namedScores") or {})}
        rows.append(
            {
                "model": model,
                "id": item,
                "testIdx": result.get("testIdx"),
                **scalars("vars", result.get("vars")),
                **scalars("metadata", (result.get("testCase") or {}).get("metadata")),
                **(dict.fromkeys(scores) if _is_outage(result) else scores),
            }
        )
    has_repeats = len({(row["model"], row["id"]) for row in rows}) < len(rows)
    return log_table(rows, name, Log("promptfoo", ("success",), has_repeats=has_repeats))


def _is_outage(result: Record) -> bool:
    """A failed assertion sets `error` too, but it has been graded."""
    if "failureReason" in result:
        return bool(result["failureReason"] == _OUTAGE)
    return (
        bool(result.get("error")) and not result.get("gradingResult") and "output" not in (result.get("response") or {})
    )


def _models(results: list[Record]) -> list[str]:
    """Each provider and prompt, named by whichever of the two varies."""
    columns = []
    for result in results:
        provider, prompt = result["provider"], result.get("prompt") or {}
        provider_name = (provider.get("label") or provider.get("id")) if isinstance(provider, dict) else provider
        columns.append((provider_name, prompt.get("label") or prompt.get("display"), result.get("promptIdx")))
    distinct = list(dict.fromkeys(columns))
    varying = [part for part in (0, 1) if len({column[part] for column in distinct}) > 1] or [0]
    names = {column: " | ".join(_one_line(column[part]) for part in varying) for column in distinct}
    uses = Counter(names.values())
    names = {each: name if uses[name] == 1 else f"{name} #{at + 1}" for at, (each, name) in enumerate(names.items())}
    return [names[each] for each in columns]


def _one_line(label: object) -> str:
    """A prompt without a label goes by its whole text."""
    line = " ".join(str(label).split())
    return line if len(line) <= _LONGEST_NAME else f"{line[: _LONGEST_NAME - 1]}…"


def _items(results: list[Record]) -> list[str]:
    """A test case is known by its variables, since --repeat gives each repeat a testIdx of its own."""
    cases: dict[str, dict[str, int]] = {}
    items = []
    for result in results:
        case = result.get("testCase")
        variables = (case or {}).get("vars") or result.get("vars")
        label = json.dumps(variables, sort_keys=True, ensure_ascii=False) if variables else "test"
        # Cases that share their variables may still ask for different things.
        identity = [case.get("assert"), case.get("description")] if case and variables else result.get("testIdx")
        twins = cases.setdefault(label, {})
        number = twins.setdefault(fingerprint(identity), len(twins))
        items.append(f"{label} #{number}" if number or not variables else label)
    return items
