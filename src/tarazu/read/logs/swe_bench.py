"""SWE-bench: the report of an evaluation run, which lists the instances' ids by outcome."""

from pathlib import Path

from tarazu.common.log import Scoring
from tarazu.common.notes import note
from tarazu.read.documents import JsonObject
from tarazu.read.logs.run import Run, RunOrigin, RunScores, ScoreChoice
from tarazu.read.logs.samples import count, stem, without_outages

_JUDGED = ("resolved_ids", "unresolved_ids", "empty_patch_ids", "error_ids")  # a patch that does not apply is an error
_UNJUDGED = ("infra_failure_ids", "incomplete_ids")  # the first are also among the unresolved or the errors


def is_report(record: JsonObject) -> bool:
    return all(isinstance(record.get(key), list) for key in ("resolved_ids", "unresolved_ids"))


def is_leaderboard_entry(record: JsonObject) -> bool:
    """Such an entry lists the resolved instances but not the failed ones, so it cannot be scored."""
    return all(isinstance(record.get(key), list) for key in ("resolved", "no_generation"))


def read_run(report: JsonObject, path: Path) -> Run:
    resolved, unjudged = _ids(report, "resolved_ids"), _ids(report, *_UNJUDGED)
    ids = sorted(_ids(report, *_JUDGED) | unjudged)
    values, counted = without_outages([float(each in resolved) for each in ids], [each in unjudged for each in ids])
    errors = len(_ids(report, "error_ids") - unjudged)
    ran = count(report.get("total_instances"))
    total = report["resolved_instances"] / ran if ran and "resolved_instances" in report else None
    scores = RunScores(Scoring("resolved"), range(len(ids)), values, total, counted)
    return Run(
        "SWE-bench",
        stem(path),
        "SWE-bench",
        RunOrigin(path),
        ids,
        [None] * len(ids),
        [ScoreChoice("resolved", lambda: scores)] if ids else [],
        ["repository"],
        lambda: [{"repository": each.rpartition("-")[0]} for each in ids],
        held=len(ids),
        ran=ran,
        notes=(note("errors_unresolved", model=stem(path), count=errors),) if errors else (),
    )


def _ids(report: JsonObject, *outcomes: str) -> set[str]:
    return {str(each) for outcome in outcomes for each in report.get(outcome) or ()}
