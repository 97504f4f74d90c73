"""Inspect: a log for each model and task, with a sample for each item and epoch."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tarazu.common.log import INPUT, OUTPUT, Scoring
from tarazu.common.notes import note
from tarazu.errors import InputError
from tarazu.read.documents import JsonObject
from tarazu.read.logs.inspect_totals import with_total
from tarazu.read.logs.run import Run, RunOrigin, RunScores, ScoreChoice
from tarazu.read.logs.samples import count, fingerprint, keys_of, number, scalars, without_outages

_GRADES = {"C": 1.0, "I": 0.0, "P": 0.5, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_OF_TRIES = {"pass_at": "pass@", "pass_k": "pass^"}


class _Key(NamedTuple):
    """A scorer, and one of its values if it returns several."""

    scorer: str
    part: str | None = None

    @property
    def name(self) -> str:
        return self.scorer if self.part is None else f"{self.scorer}.{self.part}"


class _Sample(NamedTuple):
    id: str
    fingerprint: str | None
    values: dict[_Key, Any]
    is_invalid: bool
    details: JsonObject


def is_log(record: JsonObject) -> bool:
    return isinstance(record.get("eval"), dict) and "model" in record["eval"]


def read_run(header: JsonObject, logged: Iterable[JsonObject], path: Path) -> Run:
    spec, status, results = header["eval"], str(header.get("status", "started")), header.get("results") or {}
    model, samples = str(spec["model"]), [_sample(sample) for sample in logged]
    held = len(samples)
    is_finished = status == "success"
    if is_finished:
        ran = count(results.get("total_samples")) - len((results.get("early_stopping") or {}).get("early_stops") or ())
    else:
        ran = count(results.get("completed_samples"))
        samples += _never_reached(spec, samples)
    return Run(
        "Inspect",
        model,
        str(spec.get("task") or "task"),
        _origin(spec, path, is_finished),
        [sample.id for sample in samples],
        [sample.fingerprint for sample in samples],
        list(_offers(header, samples, path)),
        keys_of(sample.details for sample in samples),
        lambda: [sample.details for sample in samples],
        held,
        ran,
        notes=() if is_finished else (note("unfinished_log", model=model, status=status),),
    )


def _origin(spec: JsonObject, path: Path, is_finished: bool) -> RunOrigin:
    return RunOrigin(
        path,
        batch=str(spec.get("eval_set_id") or spec.get("run_id")),
        variant=", ".join(f"{name}={value}" for name, value in sorted((spec.get("task_args") or {}).items())),
        attempt_of=str(spec.get("task_id") or ""),
        started=str(spec.get("created")),
        is_finished=is_finished,
        is_in_set=bool(spec.get("eval_set_id")),
    )


def _never_reached(spec: JsonObject, samples: list[_Sample]) -> list[_Sample]:
    """The planned samples that a run did not reach. They count as missing, even if every model lacks them."""
    reached = {sample.id for sample in samples}
    planned = map(str, (spec.get("dataset") or {}).get("sample_ids") or ())
    return [_Sample(each, None, {}, False, {}) for each in planned if each not in reached]


def _sample(sample: JsonObject) -> _Sample:
    attachments = sample.get("attachments") or {}
    asked, choices = _words(sample.get("input"), attachments), _words(sample.get("choices"), attachments)
    output = sample.get("output") or {}
    replies = [choice.get("message") for choice in output.get("choices") or ()]
    details = {
        INPUT: "\n".join([*asked[-1:], *choices]),
        OUTPUT: "\n".join(_words(output.get("completion") or replies[:1], attachments)),
        "epoch": sample.get("epoch", 1),
        **scalars("metadata", sample.get("metadata")),
    }
    values: dict[_Key, Any] = {}
    for scorer, score in (sample.get("scores") or {}).items():
        values |= _parts(scorer, score.get("value"))
    item = fingerprint([asked, choices, _words(sample.get("target"), attachments)])
    return _Sample(str(sample["id"]), item, values, bool(sample.get("invalidation")), details)


def _words(content: Any, attachments: JsonObject) -> list[str]:
    """The texts alone, since messages carry ids that change from run to run."""
    if isinstance(content, list):
        return [word for part in content for word in _words(part, attachments)]
    if isinstance(content, dict):
        return _words(content.get("content") or content.get("text"), attachments)
    return [attachments.get(content.removeprefix("attachment://"), content)] if isinstance(content, str) else []


def _parts(scorer: str, value: Any) -> dict[_Key, Any]:
    if isinstance(value, dict):
        return {_Key(scorer, part): each for part, each in value.items()}
    return {_Key(scorer): value}


def _grade(value: Any) -> float | None:
    if not isinstance(value, str):
        return number(value)
    with suppress(ValueError):
        return number(float(value))
    return _GRADES.get(value, _WORDS.get(value.lower()))


def _as_counted(value: Any) -> float | None:
    """Inspect counts a text that is no grade as 0."""
    grade = _grade(value)
    return 0.0 if grade is None and isinstance(value, str) else grade


def _offers(header: JsonObject, samples: list[_Sample], path: Path) -> Iterator[ScoreChoice]:
    """Each score under its first reducer and, as SCORE/REDUCER, under each of several."""
    results = header.get("results") or {}
    headline = results.get("headline") or {}
    declared = (header["eval"].get("config") or {}).get("epochs_reducer") or ["mean"]
    keys = {key: None for sample in samples for key, value in sample.values.items() if _grade(value) is not None}
    for key in sorted(keys, key=lambda key: not _is_about(key, headline.get("scorer"), headline.get("score"))):
        entries = [each for each in results.get("scores") or () if _is_about(key, each.get("scorer"), each["name"])]
        reported = [entry.get("reducer") or "mean" for entry in entries]
        reducers = sorted(dict.fromkeys(reported or declared), key=lambda reducer: reducer != headline.get("reducer"))
        read = partial(_scores, header, samples, path, key, entries)
        yield ScoreChoice(key.name, partial(read, reducers[0]))
        for reducer in reducers if len(reducers) > 1 else ():
            yield ScoreChoice(f"{key.name}/{reducer}", partial(read, reducer), is_main=False)


def _is_about(key: _Key, scorer: str | None, name: str | None) -> bool:
    return (scorer or name, name) == (key.scorer, key.part or key.scorer)


def _of(entries: list[JsonObject], reducer: str) -> list[JsonObject]:
    """A log leaves the mean unnamed unless it was asked for."""
    named = [entry for entry in entries if entry.get("reducer") == reducer]
    return named or [entry for entry in entries if not entry.get("reducer") and reducer == "mean"]


def _scores(
    header: JsonObject, samples: list[_Sample], path: Path, key: _Key, entries: list[JsonObject], reducer: str
) -> RunScores | dict[str, RunScores]:
    scores = _of_samples(header, samples, path, key, reducer)
    fields = [samples[place].details for place in scores.samples]
    ids = [samples[place].id for place in scores.samples]
    return with_total(scores, _of(entries, reducer), ids, fields, header["eval"])


def _of_samples(header: JsonObject, samples: list[_Sample], path: Path, key: _Key, reducer: str) -> RunScores:
    outages = [sample.is_invalid or _grade(sample.values.get(key)) is None for sample in samples]
    if reducer == "mean":
        values, counted = without_outages([_as_counted(sample.values.get(key)) for sample in samples], outages)
        has_no_reducer = (header["eval"].get("config") or {}).get("epochs_reducer") == []
        return RunScores(Scoring(key.name), range(len(samples)), values, counted=counted, pools_repeats=has_no_reducer)
    reduced = _reduced(header, key, reducer)
    if not reduced:
        raise InputError("logs.no_reductions", name=path, reducer=reducer)
    places = {sample.id: place for place, sample in enumerate(samples)}
    spoilt = {sample.id for sample, is_outage in zip(samples, outages, strict=True) if is_outage}
    values, counted = without_outages([reduced.get(item) for item in places], [item in spoilt for item in places])
    scoring = Scoring(key.name, variant=reducer, mean_is=_measure_of(reducer))
    return RunScores(scoring, list(places.values()), values, counted=counted)


def _measure_of(reducer: str) -> str | None:
    kind, _, tries = reducer.rpartition("_")
    return _OF_TRIES[kind] + tries if kind in _OF_TRIES and tries.isdecimal() else None


def _reduced(header: JsonObject, key: _Key, reducer: str) -> dict[str, float | None]:
    reductions = header.get("reductions") or (header.get("results") or {}).get("sample_reductions") or ()
    return {
        str(sample["sample_id"]): _grade(_parts(key.scorer, sample.get("value")).get(key))
        for reduction in reductions
        if (reduction["scorer"], reduction.get("reducer")) == (key.scorer, reducer)
        for sample in reduction["samples"]
    }
