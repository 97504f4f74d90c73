"""DeepEval: a test run, with each test case's verdict and its metrics' scores."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from tarazu.common.log import INPUT, OUTPUT, Scoring
from tarazu.read.documents import JsonObject
from tarazu.read.logs.run import Run, RunOrigin, RunScores, ScoreChoice
from tarazu.read.logs.samples import (
    count,
    fingerprint,
    keys_of,
    number,
    numbered,
    scalars,
    stem,
    text_of,
    without_outages,
)

_KINDS = ("testCases", "conversationalTestCases")
_SPANS = ("agentSpans", "toolSpans", "retrieverSpans", "llmSpans", "baseSpans")
_REPEAT_MARK = re.compile(r"[-\[]\d+-(?P<repeats>\d+)\]$")  # -r 5 names the second run test_x[2-5] or test_x[id-2-5]
_Measured = dict[int, list[JsonObject]]  # one metric's results, by the place of their case


class _Test(NamedTuple):
    """Cases that agree in all of this are repeats. A run does not record -r."""

    input: str
    fingerprint: str
    metrics: tuple[str, ...]
    context: str


def is_log(record: JsonObject) -> bool:
    run = _test_run(record)
    has_cases = any(isinstance(run.get(kind), list) for kind in _KINDS)
    return has_cases and not {"metricsScores", "testPassed", "conversationalTestCases"}.isdisjoint(run)


def _test_run(record: JsonObject) -> JsonObject:
    inner = record.get("testRunData")
    return inner if isinstance(inner, dict) else record


def read_run(record: JsonObject, path: Path) -> Run:
    """A case is known by its input, since its name is only its place in a run that may be concurrent."""
    run = _test_run(record)
    cases = [case for kind in _KINDS for case in run.get(kind) or ()]
    tests = _tests(cases)
    distinct = sorted(set(tests))
    ids = dict(zip(distinct, numbered(test.input for test in distinct), strict=True))
    details = [
        {
            INPUT: test.input,
            OUTPUT: text_of(case.get("actualOutput")),
            "name": case.get("name"),
            **scalars("metadata", case.get("metadata") or case.get("additionalMetadata")),
        }
        for case, test in zip(cases, tests, strict=True)
    ]
    offers = list(_metric_offers(run, cases))
    return Run(
        "DeepEval",
        stem(path),
        "tests",
        RunOrigin(path),
        [ids[test] for test in tests],
        [test.fingerprint for test in tests],
        [ScoreChoice("success", partial(_verdicts, run, cases)), *offers] if offers else [],
        keys_of(details),
        details.copy,
        held=len(cases),
        ran=_judged(run),
    )


def _judged(run: JsonObject) -> int:
    return count(run.get("testPassed")) + count(run.get("testFailed"))


def _tests(cases: list[JsonObject]) -> list[_Test]:
    marks = [_REPEAT_MARK.search(str(case.get("name"))) for case in cases]
    is_repeated = all(marks) and len({mark["repeats"] for mark in marks if mark}) == 1
    tests = []
    for case in cases:
        asked = case.get("input") or case.get("scenario")
        turns = [turn.get("content") for turn in case.get("turns") or () if not asked and turn.get("role") == "user"]
        text = str(asked or (_REPEAT_MARK.sub("", case["name"]) if is_repeated else case["name"]))
        expected = fingerprint([text, case.get("expectedOutput") or case.get("expectedOutcome")])
        names = tuple(sorted(map(_name, _metrics(case))))
        tests.append(_Test(text, expected, names, fingerprint([case.get("context"), turns])))
    return tests


def _metrics(holder: JsonObject) -> list[JsonObject]:
    """The metrics' results of a case or a span. Older versions use the second of each pair of names."""
    return list(holder.get("metricsData") or holder.get("metricsMetadata") or ())


def _name(metric: JsonObject) -> str:
    return str(metric.get("name") or metric["metric"])


def _span_metrics(case: JsonObject) -> list[tuple[str, JsonObject]]:
    """The metrics of a case's spans, each with the name of its span."""
    spans = (span for kind in _SPANS for span in (case.get("trace") or {}).get(kind) or ())
    return [(str(span.get("name")), metric) for span in spans for metric in _metrics(span)]


def _verdicts(run: JsonObject, cases: list[JsonObject]) -> RunScores:
    every_metric = ([*_metrics(case), *(metric for _, metric in _span_metrics(case))] for case in cases)
    outages = [any(metric.get("error") for metric in metrics) for metrics in every_metric]
    values, counted = without_outages([number(case.get("success")) for case in cases], outages)
    judged = _judged(run)
    total = run["testPassed"] / judged if judged else None
    return RunScores(Scoring("success"), range(len(cases)), values, total, counted, pools_repeats=True)


def _metric_offers(run: JsonObject, cases: list[JsonObject]) -> Iterator[ScoreChoice]:
    """A span's metric goes by SPAN/METRIC, and by its bare name too unless the cases have one of that name."""
    of_cases: dict[str, _Measured] = {}
    of_spans: dict[str, _Measured] = {}
    for place, case in enumerate(cases):
        for metric in _metrics(case):
            of_cases.setdefault(_name(metric), {}).setdefault(place, []).append(metric)
        for span, metric in _span_metrics(case):
            for name in (_name(metric), f"{span}/{_name(metric)}"):
                of_spans.setdefault(name, {}).setdefault(place, []).append(metric)
    for name, measured in of_cases.items():
        total = _total(run, name, measured, of_spans.get(name, {}))
        yield ScoreChoice(name, partial(_metric_scores, name, measured, total), is_main=False)
    for name, measured in of_spans.items():
        if name not in of_cases:
            yield ScoreChoice(name, partial(_metric_scores, name, measured, None), is_main=False)


def _total(run: JsonObject, name: str, of_cases: _Measured, of_spans: _Measured) -> float | None:
    """DeepEval lists the spans' scores among the cases'."""
    reported = [score for each in run.get("metricsScores") or () if each["metric"] == name for score in each["scores"]]
    own, others = (_scores(chain(*each.values())) for each in (of_cases, of_spans))
    if not reported or not own or any(len(metrics) > 1 for metrics in of_cases.values()):
        return None
    listed_spans = others if len(reported) == len(own) + len(others) else []
    return (math.fsum(reported) - math.fsum(listed_spans)) / (len(reported) - len(listed_spans))


def _scores(metrics: Iterable[JsonObject]) -> list[float]:
    return [score for metric in metrics if (score := number(metric.get("score"))) is not None]


def _metric_scores(name: str, measured: _Measured, total: float | None) -> RunScores:
    """A case that ran a span several times has the mean of those scores."""
    logged = [fmean(scores) if (scores := _scores(metrics)) else None for metrics in measured.values()]
    outages = [any(metric.get("error") for metric in metrics) for metrics in measured.values()]
    values, counted = without_outages(logged, outages)
    scoring = Scoring(name, lower_is_better=any(map(_has_ceiling, chain(*measured.values()))))
    return RunScores(scoring, list(measured), values, total, counted, pools_repeats=True)


def _has_ceiling(metric: JsonObject) -> bool:
    """Whether the verdict shows that the threshold is the most a case may score, as it can be for toxicity."""
    score, threshold = number(metric.get("score")), number(metric.get("threshold"))
    if score is None or threshold is None or metric.get("error") or metric.get("success") is None:
        return False
    return score < threshold if metric["success"] else score > threshold
