"""DeepEval: a test run, with each test case's verdict and its metrics' scores."""

from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from tarazu.common.log import INPUT, OUTPUT, Scoring
from tarazu.read.logs.run import Offer, Origin, Record, Run, Scores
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


def is_log(record: Record) -> bool:
    run = _test_run(record)
    has_cases = any(isinstance(run.get(kind), list) for kind in _KINDS)
    return has_cases and not {"metricsScores", "testPassed", "conversationalTestCases"}.isdisjoint(run)


def _test_run(record: Record) -> Record:
    inner = record.get("testRunData")
    return inner if isinstance(inner, dict) else record


def read_run(record: Record, path: Path) -> Run:
    """A case is known by its input, since its name is only its place in a run that may be concurrent."""
    run = _test_run(record)
    cases = sorted((case for kind in _KINDS for case in run.get(kind) or ()), key=_order)
    details = [
        {
            INPUT: _input(case),
            OUTPUT: text_of(case.get("actualOutput")),
            "name": case.get("name"),
            **scalars("metadata", case.get("metadata") or case.get("additionalMetadata")),
        }
        for case in cases
    ]
    names = {name: None for case in cases for name in _metrics(case)}
    offers = [Offer(name, partial(_metric_scores, run, cases, name), is_main=False) for name in names]
    return Run(
        "DeepEval",
        stem(path),
        "tests",
        Origin(path),
        numbered(map(_input, cases)),
        list(map(_fingerprint, cases)),
        [Offer("success", partial(_verdicts, run, cases)), *offers] if names else [],
        keys_of(details),
        details.copy,
        held=len(cases),
        ran=_judged(run),
    )


def _judged(run: Record) -> int:
    return count(run.get("testPassed")) + count(run.get("testFailed"))


def _input(case: Record) -> str:
    return str(case.get("input") or case.get("scenario") or case["name"])


def _fingerprint(case: Record) -> str:
    return fingerprint([_input(case), case.get("expectedOutput") or case.get("expectedOutcome")])


def _order(case: Record) -> tuple[Any, ...]:
    return _input(case), _fingerprint(case), sorted(_metrics(case)), case.get("order") or 0


def _metrics(case: Record) -> dict[str, Record]:
    """Older versions use the second of each pair of names."""
    metrics = case.get("metricsData") or case.get("metricsMetadata") or ()
    return {metric.get("name") or metric["metric"]: metric for metric in metrics}


def _verdicts(run: Record, cases: list[Record]) -> Scores:
    outages = [any(metric.get("error") for metric in _metrics(case).values()) for case in cases]
    values, counted = without_outages([number(case.get("success")) for case in cases], outages)
    judged = _judged(run)
    total = run["testPassed"] / judged if judged else None
    return Scores(Scoring("success"), range(len(cases)), values, total, counted)


def _metric_scores(run: Record, cases: list[Record], name: str) -> Scores:
    metrics = {place: _metrics(case)[name] for place, case in enumerate(cases) if name in _metrics(case)}
    logged = [number(metric.get("score")) for metric in metrics.values()]
    values, counted = without_outages(logged, [bool(metric.get("error")) for metric in metrics.values()])
    reported = [score for each in run.get("metricsScores") or () if each["metric"] == name for score in each["scores"]]
    scoring = Scoring(name, lower_is_better=any(map(_has_ceiling, metrics.values())))
    return Scores(scoring, list(metrics), values, fmean(reported) if reported else None, counted)


def _has_ceiling(metric: Record) -> bool:
    """Whether the verdict shows that the threshold is the most a case may score, as it can be for toxicity."""
    score, threshold = number(metric.get("score")), number(metric.get("threshold"))
    if score is None or threshold is None or metric.get("error") or metric.get("success") is None:
        return False
    return score < threshold if metric["success"] else score > threshold
