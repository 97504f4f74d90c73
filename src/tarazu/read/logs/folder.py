"""A folder of logs. Each folder of lm-eval's samples files is one run; any other log is a file."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from tarazu.common.table import Table
from tarazu.read import logs
from tarazu.read.logs import lm_eval
from tarazu.read.request import Request

Records = Iterator[dict[str, Any]]


def read_folder(files: list[Path], name: str, request: Request, records_in: Callable[[Path], Records]) -> list[Table]:
    """`records_in` gives a JSON file's lines, the records of its array, or its document alone."""
    runs: dict[Path, dict[Path, Records]] = {}
    tables = []
    for file in files:
        if file.suffix == ".eval":
            tables.append(logs.read_archive(file, str(file)))
        elif file.name.endswith((".json", ".jsonl", ".json.gz", ".jsonl.gz")):
            records = records_in(file)
            first = next(records, {})
            if lm_eval.is_sample(first):
                runs.setdefault(file.parent, {})[file] = chain([first], records)
            elif not lm_eval.is_summary(first):
                tables.append(logs.read_records(first, records, str(file), request))
    tables += [lm_eval.read_run(run, str(at) if len(runs) > 1 else name, request.filter) for at, run in runs.items()]
    return [table for table in tables if table]
