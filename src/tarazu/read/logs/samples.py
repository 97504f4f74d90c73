"""What the log readers share: from samples to a long table."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from tarazu.common.log import Log
from tarazu.common.table import Table
from tarazu.errors import InputError, LimitError, quoted
from tarazu.read.memory import in_memory

LARGEST_EXPANSION = 2**30
"""The bytes that one compressed log, or one entry of a zipped log, may expand to."""


def require_small(size: int, name: str, times: int = 1) -> None:
    if size > (limit := times * LARGEST_EXPANSION):
        raise LimitError(
            f"{quoted(name, 200)} expands to more than {limit / 2**30:g} GiB, the limit for a compressed log. "
            "Export its ids and scores to a table, and pass that."
        )


@contextmanager
def well_formed(harness: str) -> Iterator[None]:
    """Harnesses change their formats, and people edit logs."""
    try:
        yield
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"A log looks like {harness}'s, but a field is absent or of another type: {quoted(error, 200)}. "
            "Export its ids and scores to a table, and pass that."
        ) from error


def fingerprint(value: object) -> str:
    """The hash that lm-evaluation-harness takes of a document, so that logs with and without one agree."""
    return hashlib.sha256(json.dumps(value, indent=2, ensure_ascii=False).encode(errors="replace")).hexdigest()


def scalars(prefix: str, values: object) -> dict[str, Any]:
    """A sample's plain fields, as columns for --by and --cluster."""
    items = values.items() if isinstance(values, Mapping) else ()
    return {f"{prefix}.{key}": value for key, value in items if isinstance(value, str | int | float)}


def log_table(rows: list[dict[str, Any]], name: str, log: Log) -> Table:
    if not rows or not log.scores:
        raise InputError(
            f"The {log.harness} log {quoted(name, 200)} has no scores for its items. Score the run and log its samples."
        )
    table = in_memory(rows, name)
    return Table(name, table.columns, table.scan, in_memory=True, log=log)
