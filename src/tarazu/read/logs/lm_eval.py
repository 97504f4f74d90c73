"""lm-evaluation-harness: a samples file for each task, with a line for each document and filter."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tarazu.common.log import INPUT, OUTPUT, REFERENCE, SIZE, Scoring
from tarazu.common.reads import BETWEEN_REFERENCES
from tarazu.errors import InputError
from tarazu.read.documents import JsonObject
from tarazu.read.logs.lm_eval_results import Results, is_results
from tarazu.read.logs.lm_eval_texts import answer, question
from tarazu.read.logs.run import Run, RunOrigin, RunScores, ScoreChoice
from tarazu.read.logs.samples import file_beside, fingerprint, number, scalars, stem, well_formed
from tarazu.wording.messages import examples

HARNESS = "lm-eval"
_FILE_NAME = re.compile(r"samples_(?P<task>.+)_(?P<date>\d{4}-\d\d-\d\dT[\d.-]+)")
_NOT_METRICS = frozenset({"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"})
_NOT_APPLICABLE = -1  # RULER's value for a document of another length than the metric's name
_OF_CLASSES = {"mcc": "mcc", "matthews_corrcoef": "mcc", "f1": "f1"}
_OF_TEXTS = ("bleu", "chrf")
_OF_LENGTHS = {
    "word_perplexity": "word-perplexity",
    "byte_perplexity": "byte-perplexity",
    "bits_per_byte": "bits-per-byte",
    "weighted_perplexity": "word-perplexity",
}


class SamplesFile(NamedTuple):
    path: Path
    samples: Iterable[JsonObject]
    again: Callable[[], Iterable[JsonObject]]  # texts are read on demand: keeping them would double the time


class _Metric(NamedTuple):
    """A task's metric under one filter."""

    task: str
    name: str
    filter: str
    values: dict[int, Any]  # by line
    settings: JsonObject

    @property
    def key(self) -> str:
        return f"{self.name},{self.filter}"

    @property
    def has_numbers(self) -> bool:
        return isinstance(next((value for value in self.values.values() if value is not None), None), int | float)


def is_sample(record: JsonObject) -> bool:
    return "doc_id" in record and (
        not {"resps", "filtered_resps", "doc_hash"}.isdisjoint(record)
        or isinstance(record.get("doc"), dict)
        or isinstance(record.get("metrics"), list)
    )


def read_file(file: SamplesFile) -> Run:
    with well_formed(file.path):
        return _run(file, Results(_results_beside(file.path), stem(file.path)))


class Folder:
    """The samples files of one folder, which one command or several wrote."""

    def __init__(self, path: Path) -> None:
        self._name = path.resolve().name
        self._results: dict[str, Results] = {}
        self._tasks: set[str] = set()

    def read(self, file: SamplesFile) -> Run:
        parts = _FILE_NAME.fullmatch(stem(file.path))
        date = parts["date"] if parts else ""
        with well_formed(file.path):
            if date not in self._results:
                self._results[date] = Results(_results_beside(file.path), self._name)
            run = _run(file, self._results[date])
        if run.task in self._tasks:
            raise InputError("logs.several_runs", name=file.path.parent, task=run.task, file=file.path.name)
        self._tasks.add(run.task)
        return run._replace(other_tasks=self._results[date].sizes)


def _results_beside(path: Path) -> JsonObject:
    parts = _FILE_NAME.fullmatch(stem(path))
    candidates = sorted(path.parent.glob(f"*_{parts['date']}.json" if parts else "results*.json"))
    records = (file_beside(path, each.name) for each in candidates if not each.name.startswith("samples_"))
    found: list[JsonObject] = list(filter(is_results, records))
    return found[0] if len(found) == 1 else {}


def _task(path: Path, results: Results) -> str:
    name = stem(path)
    if parts := _FILE_NAME.fullmatch(name):
        return parts["task"]
    endings = (task for task in results.totals if name.endswith(f"_{task}"))  # older versions put the model first
    return max(endings, key=len, default=name.rpartition("__")[2].removeprefix("samples_"))


def _run(file: SamplesFile, results: Results) -> Run:
    task = _task(file.path, results)
    ids, fingerprints = [], []
    fields: JsonObject = {}
    values: dict[tuple[str, str], dict[int, Any]] = defaultdict(dict)
    for line, sample in enumerate(file.samples):
        ids.append(str(sample["doc_id"]))
        fingerprints.append(sample.get("doc_hash") or _fingerprint(sample))
        fields = fields or sample.get("doc") or {}
        filter_name = sample.get("filter", "none")
        for name in sample.get("metrics") or _unlisted_metrics(sample):
            values[name, filter_name][line] = sample.get(name)
    metrics = _by_rank(task, values, results)
    return Run(
        HARNESS,
        results.model,
        task,
        RunOrigin(file.path),
        ids,
        fingerprints,
        [
            ScoreChoice(each.name, partial(_scores, each, ids, results, file.path), each.filter, each.has_numbers)
            for each in metrics
        ],
        [INPUT, OUTPUT, "doc_id", *(f"doc.{key}" for key in _plain_keys(fields))],
        lambda: [_details(sample) for sample in file.again()],
        held=len(set(ids)),
        ran=results.sizes.get(task, 0),
    )


def _plain_keys(doc: object) -> list[str]:
    items = doc.items() if isinstance(doc, dict) else ()
    return [key for key, value in items if not isinstance(value, list | dict)]


def _fingerprint(sample: JsonObject) -> str | None:
    return fingerprint(sample["doc"]) if "doc" in sample else None


def _unlisted_metrics(sample: JsonObject) -> list[str]:
    return [key for key, value in sample.items() if key not in _NOT_METRICS and isinstance(value, int | float | list)]


def _details(sample: JsonObject) -> JsonObject:
    texts = {INPUT: question(sample), OUTPUT: answer(sample)}
    return {**texts, "doc_id": sample["doc_id"], **scalars("doc", sample.get("doc"))}


def _by_rank(task: str, values: Mapping[tuple[str, str], dict[int, Any]], results: Results) -> list[_Metric]:
    """Those that a group totals come first, and then the task's own order holds."""
    settings = results.metrics(task)
    places = {name: place for place, name in enumerate(settings)}
    metrics = []
    for (name, filter_name), by_line in values.items():
        applicable = (
            {at: each for at, each in by_line.items() if each != _NOT_APPLICABLE} if name.isdigit() else by_line
        )
        if applicable:
            metrics.append(_Metric(task, name, filter_name, applicable, settings.get(name, {})))

    def rank(metric: _Metric) -> tuple[bool, int]:
        is_totalled = any(task in group.values for group in results.groups(metric.key))
        return not is_totalled, places.get(metric.name, len(places))

    return sorted(metrics, key=rank)


def _scores(metric: _Metric, ids: Sequence[str], results: Results, path: Path) -> RunScores:
    lines = range(len(ids)) if len(metric.values) == len(ids) else list(metric.values)
    if len({ids[line] for line in lines}) < len(lines):
        repeated = (item for item, count in Counter(ids[line] for line in lines).items() if count > 1)
        raise InputError("logs.unnamed_filters", name=path, ids=examples(repeated))
    measure = _measure(metric)
    if measure is None:
        raise InputError("logs.not_of_items", name=path, score=metric.name)
    logged = metric.values.values()
    values: Sequence[float | str | None]
    beside: Mapping[str, Sequence[float | str | None]]
    if measure in _OF_TEXTS:
        references, values = ([BETWEEN_REFERENCES.join(_texts(pair[side])) for pair in logged] for side in (0, 1))
        beside = {REFERENCE: references}
    elif measure in _OF_CLASSES.values():
        values, beside = [number(pair[1]) for pair in logged], {REFERENCE: [number(pair[0]) for pair in logged]}
    elif measure in _OF_LENGTHS.values():
        values, beside = [number(pair[0]) for pair in logged], {SIZE: [number(pair[1]) for pair in logged]}
    else:
        values, beside = list(map(number, logged)), {}
    is_lower = metric.settings.get("higher_is_better") is False or measure in ("perplexity", *_OF_LENGTHS.values())
    scoring = Scoring(metric.name, measure, is_lower, None if metric.filter == "none" else metric.filter)
    total = results.total(metric.task, metric.key)
    return RunScores(scoring, lines, values, total, beside=beside, groups=results.groups(metric.key))


def _measure(metric: _Metric) -> str | None:
    """What the names suggest. A custom aggregate under a familiar name is caught by the check of the total."""
    aggregation = str(metric.settings.get("aggregation") or metric.name)
    if metric.has_numbers:
        return {"perplexity": "perplexity", "median": None}.get(aggregation, "mean")
    pairs = metric.values.values()
    if of_texts := [name for name in (aggregation, metric.name) if name in _OF_TEXTS]:
        return of_texts[0] if all(map(_is_translation, pairs)) else None
    if not all(isinstance(pair, list) and len(pair) == 2 and None not in map(number, pair) for pair in pairs):
        return None
    known = _OF_CLASSES | _OF_LENGTHS
    measure = known.get(metric.name) or known.get(aggregation)
    is_binary = all(each in (0, 1) for pair in pairs for each in pair)
    return None if measure == "f1" and not is_binary else measure


def _texts(logged: object) -> list[str]:
    """One or several. Anything else gives none."""
    texts: list[Any] = logged if isinstance(logged, list) else [logged]
    return texts if all(isinstance(each, str) for each in texts) else []


def _is_translation(pair: object) -> bool:
    """Its references, and then its one output."""
    return isinstance(pair, list) and len(pair) == 2 and bool(_texts(pair[0])) and len(_texts(pair[1])) == 1
