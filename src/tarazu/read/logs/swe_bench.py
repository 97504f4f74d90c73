"""SWE-bench: the report of an evaluation run, which lists the instances' ids by outcome."""

from pathlib import Path

from tarazu.common.log import Scoring
from tarazu.read.logs.run import Offer, Origin, Record, Run, Scores
from tarazu.read.logs.samples import count, stem, without_outages

_JUDGED = ("resolved_ids", "unresolved_ids", "empty_patch_ids")
_UNJUDGED = ("error_ids", "incomplete_ids")  # the tests could not be run, or nothing was submitted


def is_report(record: Record) -> bool:
    return all(isinstance(record.get(key), list) for key in ("resolved_ids", "unresolved_ids"))


def is_leaderboard_entry(record: Record) -> bool:
    """These name the resolved instances, and not the others."""
    return all(isinstance(record.get(key), list) for key in ("resolved", "no_generation"))


def read_run(report: Record, path: Path) -> Run:
    resolved = set(map(str, report["resolved_ids"]))
    judged = {str(each) for key in _JUDGED for each in report.get(key) or ()}
    ids = sorted(judged.union(str(each) for key in _UNJUDGED for each in report.get(key) or ()))
    values, counted = without_outages([float(each in resolved) for each in ids], [each not in judged for each in ids])
    ran = count(report.get("total_instances"))
    total = report["resolved_instances"] / ran if ran and "resolved_instances" in report else None
    scores = Scores(Scoring("resolved"), range(len(ids)), values, total, counted)
    return Run(
        "SWE-bench",
        stem(path),
        "SWE-bench",
        Origin(path),
        ids,
        [None] * len(ids),
        [Offer("resolved", lambda: scores)] if ids else [],
        ["repository"],
        lambda: [{"repository": each.rpartition("-")[0]} for each in ids],
        held=len(ids),
        ran=ran,
    )
