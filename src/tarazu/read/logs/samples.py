"""What the log readers share."""

import hashlib
import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import Any

from tarazu.common.log import GroupTotal
from tarazu.errors import InputError, LimitError
from tarazu.read.documents import JsonObject
from tarazu.read.logs.run import RunScores

LARGEST_EXPANSION = 2**30
"""The bytes that one compressed log, or one entry of a zipped log, may expand to."""


def require_small(size: int, name: str, times: int = 1) -> None:
    if size > (limit := times * LARGEST_EXPANSION):
        raise LimitError("logs.too_large", name=name, limit=limit / 2**30)


@contextmanager
def well_formed(path: Path) -> Iterator[None]:
    """Harnesses change their formats, and people edit logs."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, OverflowError) as error:
        raise InputError("logs.malformed", name=path, fault=str(error).strip("'")) from error


def file_beside(path: Path, name: str) -> Any:
    """The JSON that a harness wrote next to a log, or None if it is not there."""
    beside = path.with_name(name)
    if not beside.is_file():
        return None
    try:
        return json.loads(beside.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError("logs.damaged", name=beside) from error


def stem(path: Path) -> str:
    return path.name.removesuffix(".gz").removesuffix(".jsonl").removesuffix(".json")


def fingerprint(value: object) -> str:
    """The hash that lm-evaluation-harness takes of a document, so that logs with and without one agree."""
    return hashlib.sha256(json.dumps(value, indent=2, ensure_ascii=False).encode(errors="replace")).hexdigest()


def number(value: object) -> float | None:
    """None for what is no number, and for NaN, which harnesses write where they have no score."""
    return float(value) if isinstance(value, int | float) and not math.isnan(value) else None


def count(value: object) -> int:
    return int(number(value) or 0)


def text_of(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def scalars(prefix: str, values: object) -> JsonObject:
    """A sample's plain fields, as columns for --by, --cluster and --where."""
    items = values.items() if isinstance(values, Mapping) else ()
    return {f"{prefix}.{key}": value for key, value in items if isinstance(value, str | int | float)}


def keys_of(records: Iterable[JsonObject]) -> list[str]:
    return list({key: None for record in records for key in record})


def without_outages(
    logged: Sequence[float | None], outages: Sequence[bool]
) -> tuple[list[float | None], dict[int, float]]:
    """The values with each outage missing, and what the harness counted for those."""
    values = [None if is_outage else value for value, is_outage in zip(logged, outages, strict=True)]
    return values, {place: value for place, value in enumerate(logged) if outages[place] and value is not None}


def counted_equally(tasks: dict[str, RunScores], model: str, name: str) -> dict[str, RunScores]:
    """Parts of a run as tasks, in a group whose total is the unweighted mean of their totals."""
    totals = {task: scores.total for task, scores in tasks.items() if scores.total is not None}
    groups = (GroupTotal(model, name, fmean(totals.values()), totals, {}),) if totals else ()
    return {task: tasks[task]._replace(groups=groups) for task in sorted(tasks)}


def numbered(labels: Iterable[str]) -> list[str]:
    """Ids from labels that may recur: the second of a kind ends in #1."""
    seen: dict[str, int] = {}
    ids = []
    for label in labels:
        twins = seen.get(label, 0)
        ids.append(f"{label} #{twins}" if twins else label)
        seen[label] = twins + 1
    return ids
