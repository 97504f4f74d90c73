"""promptfoo: results as JSON (version 2 or 3) or JSON Lines, with a row for each test, provider and prompt."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tarazu.common.log import INPUT, OUTPUT, Scoring
from tarazu.read.documents import JsonObject
from tarazu.read.logs.promptfoo_tests import identify
from tarazu.read.logs.run import Run, RunOrigin, RunScores, ScoreChoice
from tarazu.read.logs.samples import count, keys_of, number, scalars, stem, text_of, without_outages

_OUTAGE = 2
_LONGEST_NAME = 60
_EXPENSES = {"latencyMs": "totalLatencyMs", "cost": "cost"}  # each with the name of its sum
_OWN_SCORES = ("success", "score")


class _Column(NamedTuple):
    """One provider with one prompt."""

    results: list[JsonObject]
    ids: list[str]
    metrics: JsonObject  # promptfoo's sums

    @property
    def ran(self) -> int:
        return sum(count(self.metrics.get(key)) for key in ("testPassCount", "testFailCount", "testErrorCount"))

    def mean_of(self, metric: str) -> float | None:
        summed = number(self.metrics.get(metric))
        return summed / self.ran if summed is not None and self.ran else None


def is_result(record: object) -> bool:
    return isinstance(record, dict) and {"provider", "success"} <= record.keys()


def is_line(record: JsonObject) -> bool:
    """Stricter than `is_result`, since an ordinary table may have a provider and a success too."""
    return is_result(record) and isinstance(record["provider"], dict) and {"testIdx", "promptIdx"} <= record.keys()


def is_log(document: JsonObject) -> bool:
    results = _body(document).get("results")
    if not isinstance(results, list) or not results or not is_result(results[0]):
        return False
    return not {"prompt", "vars", "testIdx"}.isdisjoint(results[0])


def _body(document: JsonObject) -> JsonObject:
    inner = document.get("results")
    return inner if isinstance(inner, dict) else document


def read_runs(document: JsonObject, path: Path) -> Iterator[Run]:
    body = _body(document)
    results = sorted(body["results"], key=lambda result: (result.get("testIdx", 0), result.get("promptIdx", 0)))
    models = _models(results)
    options = document.get("runtimeOptions") or (document.get("config") or {}).get("evaluateOptions") or {}
    ids, fingerprints = identify(results, models, options.get("repeat"))
    named: dict[str, set[str]] = {}  # the tests that have each named score
    places: dict[str, list[int]] = {}
    for place, result in enumerate(results):
        places.setdefault(models[place], []).append(place)
        for name in result.get("namedScores") or ():
            named.setdefault(name, set()).add(ids[place])
    expenses = [name for name in _EXPENSES if any(_is_measured(result, name) for result in results)]
    for model, own in places.items():
        column = _Column([results[at] for at in own], [ids[at] for at in own], _metrics(body, results[own[0]]))
        details = list(map(_details, column.results))
        yield Run(
            "promptfoo",
            model,
            "tests",
            RunOrigin(path, variant=stem(path)),
            column.ids,
            [fingerprints[at] for at in own],
            list(_offers(column, named, expenses)),
            keys_of(details),
            details.copy,
            held=len(own),
            ran=column.ran,
        )


def _metrics(body: JsonObject, result: JsonObject) -> JsonObject:
    prompts = body.get("prompts")
    return (prompts[result["promptIdx"]].get("metrics") or {}) if prompts and "promptIdx" in result else {}


def _details(result: JsonObject) -> JsonObject:
    return {
        INPUT: text_of((result.get("prompt") or {}).get("raw")),
        OUTPUT: text_of((result.get("response") or {}).get("output")),
        "testIdx": result.get("testIdx"),
        **scalars("vars", result.get("vars")),
        **scalars("metadata", (result.get("testCase") or {}).get("metadata")),
    }


def _offers(column: _Column, named: dict[str, set[str]], expenses: list[str]) -> Iterator[ScoreChoice]:
    """Where a named score is called what one of promptfoo's own is, neither goes by the bare name."""
    own = [*_OWN_SCORES, *expenses]
    for name in own:
        read = partial(_expense if name in _EXPENSES else _own, column, name)
        yield ScoreChoice(f"test.{name}" if name in named else name, read, is_main=name == "success")
    for name, tests in named.items():
        shown = f"namedScores.{name}" if name in own else name
        yield ScoreChoice(shown, partial(_named, column, name, tests), is_main=False)


def _own(column: _Column, name: str) -> RunScores:
    logged = [number(result.get(name)) or 0.0 for result in column.results]
    outages = [_is_outage(result) or number(result.get(name)) is None for result in column.results]
    values, counted = without_outages(logged, outages)
    total = column.mean_of("testPassCount" if name == "success" else "score")
    return RunScores(Scoring(name), range(len(values)), values, total, counted, pools_repeats=True)


def _expense(column: _Column, name: str) -> RunScores:
    logged = [number(result.get(name)) or 0.0 for result in column.results]
    values, counted = without_outages(logged, [not _is_measured(result, name) for result in column.results])
    scoring, total = Scoring(name, lower_is_better=True), column.mean_of(_EXPENSES[name])
    return RunScores(scoring, range(len(values)), values, total, counted, pools_repeats=True)


def _is_measured(result: JsonObject, name: str) -> bool:
    """A failed call, a reply from the cache and a model with no known price would all look quick or cheap."""
    response, value = result.get("response") or {}, number(result.get(name))
    if value is None or (_is_outage(result) and "output" not in response):
        return False
    if response.get("cached"):
        return bool(response.get(name))  # some providers keep the first call's
    return name != "cost" or value > 0 or name in response


def _named(column: _Column, name: str, tests: set[str]) -> RunScores:
    samples = [place for place, test in enumerate(column.ids) if test in tests]
    results = [column.results[place] for place in samples]
    logged = [number((result.get("namedScores") or {}).get(name)) for result in results]
    values, counted = without_outages(logged, list(map(_is_outage, results)))
    summed = (column.metrics.get("namedScores") or {}).get(name)
    weight = (column.metrics.get("namedScoreWeights") or {}).get(name)
    total = summed / weight if summed is not None and weight else None
    return RunScores(Scoring(name), samples, values, total, counted, pools_repeats=True)


def _is_outage(result: JsonObject) -> bool:
    """A failed assertion sets `error` too, but it has been graded."""
    grading = result.get("gradingResult")
    if grading and _grader_failed(grading):
        return True
    if "failureReason" in result:
        return bool(result["failureReason"] == _OUTAGE)
    return bool(result.get("error")) and not grading and "output" not in (result.get("response") or {})


def _grader_failed(grading: Any) -> bool:
    parts = filter(None, grading.get("componentResults") or ())
    return bool((grading.get("metadata") or {}).get("graderError")) or any(map(_grader_failed, parts))


def _models(results: list[JsonObject]) -> list[str]:
    """Each provider and prompt, named by whichever of the two varies."""
    columns = [(_provider(result), _prompt(result), result.get("promptIdx")) for result in results]
    distinct = list(dict.fromkeys(columns))
    providers_vary = len({provider for provider, _, _ in distinct}) > 1
    prompts_vary = len({prompt for _, prompt, _ in distinct}) > 1

    def name_of(provider: str, prompt: str) -> str:
        if providers_vary and prompts_vary:
            return f"{_one_line(provider)} | {_one_line(prompt)}"
        return _one_line(prompt if prompts_vary else provider)

    names = {(provider, prompt, index): name_of(provider, prompt) for provider, prompt, index in distinct}
    uses = Counter(names.values())
    names = {each: name if uses[name] == 1 else f"{name} #{at + 1}" for at, (each, name) in enumerate(names.items())}
    return [names[each] for each in columns]


def _provider(result: JsonObject) -> str:
    provider = result["provider"]
    return str(provider.get("label") or provider.get("id") if isinstance(provider, dict) else provider)


def _prompt(result: JsonObject) -> str:
    prompt = result.get("prompt") or {}
    return str(prompt.get("label") or prompt.get("display"))


def _one_line(label: str) -> str:
    """A prompt without a label goes by its whole text."""
    line = " ".join(label.split())
    return line if len(line) <= _LONGEST_NAME else f"{line[: _LONGEST_NAME - 1]}…"
