"""JSON Lines and JSON arrays of records. Every value is read as text, so a column may change type midway."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from tarazu.common.spelling import as_text, column_key
from tarazu.common.table import Table
from tarazu.errors import InputError, quoted
from tarazu.read import logs
from tarazu.read.memory import lazy_table
from tarazu.read.request import Request
from tarazu.read.text import chunks, head_of, not_text

_JSON_START = re.compile(r'(?:\s*(?://|#|```).*)*\s*(?:\{\s*["}\']|\[\s*[{\]])')


def read_json(path: Path, name: str, head: str, request: Request) -> Table | None:
    """A table or an evaluation log; None if the text is not JSON."""
    if not _JSON_START.match(head[:2000]):
        return None
    try:
        records = json_records(path, name)
        first = next(records, None)
        if first is None:
            raise InputError(f"{quoted(name, 200)} has no records.")
        if log := logs.read_records(first, records, name, request):
            return log
        if first and all(isinstance(value, dict | list) for value in first.values()):
            raise InputError(
                f"{quoted(name, 200)} is JSON, but not an evaluation log or a list of records such as "
                '[{"id": 1, "pred": "a"}, …]. From pandas, write it with orient="records".'
            )
        keys = _keys_of_first_lines(head)
        if request.lenient or not keys or _has_later_key(path, keys, request.wanted):
            path, keys = _rewrite(chain([first], records), request)
    except UnicodeError as error:
        raise not_text(name) from error
    with path.open("rb") as file:  # a path would be taken for a glob
        return lazy_table(name, pl.scan_ndjson(file, schema=dict.fromkeys(keys, pl.String)))


def _keys_of_first_lines(head: str) -> list[str]:
    """Nothing, unless those lines are records."""
    with suppress(ValueError, TypeError):
        return list({key: None for line in head.split("\n") if line.strip() for key in {**json.loads(line)}})
    return []


def _has_later_key(path: Path, keys: list[str], wanted: tuple[str, ...]) -> bool:
    """Whether a wanted key, which the first lines lack, turns up further down."""
    found = set(map(column_key, keys))
    absent = [json.dumps(name, ensure_ascii=False) for name in wanted if column_key(name) not in found]
    return bool(absent) and any(f"{name}:".encode() in chunk for chunk in chunks(path) for name in absent)


def json_records(path: Path, name: str) -> Iterator[dict[str, Any]]:
    """The lines of JSON Lines, the records of an array, or a document alone."""
    is_document = re.match(r"\s*(\[|\{\s*[\r\n])", head_of(path))
    with path.open(encoding="utf-8-sig") as text:
        for number, line in enumerate([text.read()] if is_document else text, 1):
            if not line.strip():
                continue
            try:
                parsed = json.loads(line)
            except json.JSONDecodeError as error:
                raise InputError(
                    f"Line {error.lineno if is_document else number:,} of {quoted(name, 200)} is not valid JSON "
                    f"({error.msg.lower()}): {quoted(line[max(0, error.pos - 30) :].strip())}.\n"
                    "The file may be truncated. Mend or remove that line."
                ) from error
            except RecursionError as error:
                raise InputError(
                    f"{quoted(name, 200)} is JSON that nests too deeply to be a table or a log."
                ) from error
            for record in parsed if is_document and isinstance(parsed, list) else [parsed]:
                if not isinstance(record, dict):
                    raise InputError(f"{quoted(name, 200)} holds {quoted(record)} where a record {{…}} should be.")
                yield record


def _rewrite(records: Iterable[dict[str, Any]], request: Request) -> tuple[Path, list[str]]:
    """Strict JSON Lines, and the keys of every record."""
    copy = request.scratch_file()
    keys: dict[str, None] = {}
    with copy.open("w", encoding="utf-8") as out:
        for record in records:
            keys |= dict.fromkeys(record)
            print(json.dumps({key: _cell(value) for key, value in record.items()}), file=out)
    return copy, list(keys)


def _cell(value: Any) -> str | None:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, bool | list | dict) else as_text(value) or None
