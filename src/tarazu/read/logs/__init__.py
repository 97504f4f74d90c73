"""Evaluation logs. Each becomes a long table of model, id and scores, and then takes the path of any other table."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from tarazu.common.table import Table
from tarazu.errors import InputError, quoted
from tarazu.read.logs import inspect_ai, lm_eval, promptfoo
from tarazu.read.logs.inspect_ai import read_archive
from tarazu.read.logs.samples import require_small
from tarazu.read.request import Request

__all__ = ["looks_like_log", "read_archive", "read_records", "require_small"]

Record = dict[str, Any]


def looks_like_log(start: bytes) -> bool:
    return (
        re.search(rb'"(doc_hash|resps|eval|evalId|results)"\s*:\s*["\[{]|"doc_id"[\s\S]*"doc"\s*:\s*\{', start)
        is not None
    )


def read_records(first: Record, rest: Iterator[Record], name: str, request: Request) -> Table | None:
    """The log that a JSON file holds, if it holds one."""
    if lm_eval.is_sample(first):
        return lm_eval.read_run({Path(name): chain([first], rest)}, name, request.filter)
    if inspect_ai.is_log(first):
        return inspect_ai.read_log(first, first.get("samples") or [], name)
    if promptfoo.is_log(first):
        return promptfoo.read_log(first, name)
    if lm_eval.is_summary(first):
        raise InputError(
            f"{quoted(name, 200)} has only lm-eval's totals, and no scores for single items. "
            "Pass the run's folder or its samples file; lm-eval writes those with --log_samples."
        )
    return None
