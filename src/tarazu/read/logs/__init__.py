"""Evaluation logs. Each harness's reader makes runs, one score of each is chosen, and those become a long table."""

import re
from collections.abc import Iterator
from pathlib import Path

from tarazu.common.table import InputTable
from tarazu.errors import InputError
from tarazu.read.documents import JsonObject
from tarazu.read.logs import inspect_archive, swe_bench
from tarazu.read.logs.formats import Reread, runs_in
from tarazu.read.logs.lm_eval_results import is_results
from tarazu.read.logs.samples import require_small
from tarazu.read.logs.table import log_table
from tarazu.read.request import ReadRequest

__all__ = ["looks_like_log", "read_archive", "read_records", "require_small"]


def looks_like_log(start: bytes) -> bool:
    marks = rb'"(doc_hash|resps|eval|evalId|results|testCases?|resolved_ids|stats)"\s*:\s*["\[{]'
    return re.search(marks + rb'|"doc_id"[\s\S]*"doc"\s*:\s*\{', start) is not None


def read_records(
    first: JsonObject, rest: Iterator[JsonObject], again: Reread, name: str, request: ReadRequest
) -> InputTable | None:
    """The log that a JSON file holds, if it holds one."""
    if runs := runs_in(first, rest, again, Path(name).expanduser()):
        return log_table(runs, name, request)
    if is_results(first):
        raise InputError("logs.only_totals", name=name)
    if swe_bench.is_leaderboard_entry(first):
        raise InputError("logs.only_resolved", name=name)
    return None


def read_archive(path: Path, name: str, request: ReadRequest) -> InputTable | None:
    """The log in a zip file, if it is one."""
    run = inspect_archive.read_run(path, name)
    return log_table([run], name, request) if run else None
