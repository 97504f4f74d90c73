"""JSON and JSON Lines. Every value is read as text, so a column may change type midway; nested ones stay JSON."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from tarazu.common.spelling import as_text, column_key
from tarazu.common.table import InputTable
from tarazu.errors import InputError
from tarazu.read import logs
from tarazu.read.documents import JsonObject, shape_of
from tarazu.read.memory import json_text, lazy_table
from tarazu.read.request import ReadRequest
from tarazu.read.text import chunks, head_of, last_lines, not_utf8

_RECORDS_START = re.compile(r'(?:\s*(?://|#|```).*)*\s*(?:\{\s*["}\']|\[\s*\{)')
_NOT_SPACE = re.compile(r"\S")
_DECODER = json.JSONDecoder()


def read_json(path: Path, name: str, head: str, request: ReadRequest) -> InputTable | None:
    """A table or an evaluation log; None if the text is not JSON."""
    if not _RECORDS_START.match(head[:2000]):
        return _read_array(path, name, request) if holds_bare_values(head) else None
    records = json_records(path, name)
    first = next(records)
    if log := logs.read_records(first, records, lambda: json_records(path, name), name, request):
        return log
    more = list(islice(records, 1))
    if not more and not head.lstrip().startswith("["):
        return _read_object(first, path, name, request)
    keys = _keys_of_first_lines(head)
    if request.lenient or not keys or _has_later_key(path, keys, request.wanted):
        return _rewritten(chain([first], more, records), name, request)
    return _scanned(path, keys, name)


def holds_bare_values(head: str) -> bool:
    return head.lstrip().startswith("[") and not _RECORDS_START.match(head[:2000])


def _read_array(path: Path, name: str, request: ReadRequest) -> InputTable | None:
    """Bare values, or rows of them. As in a file without a header, the columns are 1, 2, …"""
    try:
        values = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        return None
    if not values:
        raise InputError("files.no_records", name=name)
    is_matrix = all(isinstance(value, list) and len(value) == len(values[0]) for value in values)
    rows = values if is_matrix else [[value] for value in values]
    return _rewritten(({str(place): cell for place, cell in enumerate(row, 1)} for row in rows), name, request)


def _read_object(document: JsonObject, path: Path, name: str, request: ReadRequest) -> InputTable:
    if not document:
        raise InputError("files.no_records", name=name)
    shape = shape_of(document, name, request.wanted)
    table = _rewritten(shape.records, name, request)
    if not shape.is_keyed:
        return table
    _require_distinct_keys(path, name)
    # Keys that count from 0 may be pandas' row numbers, and no one's ids.
    are_row_numbers = set(document) == set(map(str, range(len(document))))
    return table if are_row_numbers else replace(table, id_place=table.columns.index("key"))


def _require_distinct_keys(path: Path, name: str) -> None:
    """A parser keeps only the last value of a repeated key."""
    keys = json.loads(path.read_bytes(), object_pairs_hook=lambda pairs: [key for key, _ in pairs])
    key, count = Counter(keys).most_common(1)[0]
    if count > 1:
        raise InputError("files.key_twice", name=name, key=key)


def _keys_of_first_lines(head: str) -> list[str]:
    """Empty unless each of those lines is a record."""
    with suppress(ValueError, TypeError):
        return list({key: None for line in head.split("\n") if line.strip() for key in {**json.loads(line)}})
    return []


def _has_later_key(path: Path, keys: list[str], wanted: tuple[str, ...]) -> bool:
    """Whether a wanted key, which the first lines lack, may turn up further down."""
    found = set(map(column_key, keys))
    absent = [name for name in wanted if not found & {column_key(name), column_key(name.partition(".")[0])}]
    spellings = {
        json.dumps(key, ensure_ascii=escaped).encode().lower()
        for name in absent
        for key in (name, name.partition(".")[0])
        for escaped in (True, False)
    }
    if not spellings:
        return False
    pattern = re.compile(b"(?:" + b"|".join(map(re.escape, spellings)) + rb")\s*:")
    return any(pattern.search(chunk.lower()) for chunk in islice(chunks(path), 1, None))


def json_records(path: Path, name: str) -> Iterator[JsonObject]:
    """The lines of JSON Lines, the records of an array, or a document alone."""
    try:
        for value in _values(path, name):
            for record in value if isinstance(value, list) else [value]:
                if not isinstance(record, dict):
                    raise InputError("files.not_a_record", name=name, value=str(record))
                yield record
    except RecursionError as error:
        raise InputError("files.json_too_deep", name=name) from error
    except UnicodeError as error:
        raise not_utf8(path, name) from error


def _values(path: Path, name: str) -> Iterator[Any]:
    first_line, _, rest = head_of(path).lstrip().partition("\n")
    is_by_line = first_line.rstrip().endswith("}") and rest.lstrip().startswith("{")
    with path.open(encoding="utf-8-sig") as file:
        for above, text in enumerate(file if is_by_line else [file.read()]):
            try:
                yield from _one_after_another(text)
            except json.JSONDecodeError as error:
                line = above + 1 if is_by_line else error.lineno
                near = text[max(0, error.pos - 30) : error.pos + 30].strip()
                raise InputError("files.not_json", name=name, line=line, near=near) from error


def _one_after_another(text: str) -> Iterator[Any]:
    end = 0
    while start := _NOT_SPACE.search(text, end):
        value, end = _DECODER.raw_decode(text, start.start())
        yield value


def _rewritten(records: Iterable[JsonObject], name: str, request: ReadRequest) -> InputTable:
    """The slow way: write the records as strict JSON Lines, and scan that with the keys of every record."""
    copy = request.scratch_file()
    keys: dict[str, None] = {}
    with copy.open("w", encoding="utf-8", errors="replace") as out:  # half of a surrogate pair is no character
        for record in records:
            keys |= dict.fromkeys(record)
            print(json.dumps({key: _cell(value) for key, value in record.items()}, ensure_ascii=False), file=out)
    if not keys:
        raise InputError("files.no_records", name=name)
    return _scanned(copy, list(keys), name)


def _cell(value: Any) -> str | None:
    return json_text(value) if isinstance(value, bool | list | dict) else as_text(value) or None


def _scanned(path: Path, keys: list[str], name: str) -> InputTable:
    schema = dict.fromkeys(keys, pl.String)

    def last_rows(count: int) -> list[tuple[Any, ...]]:
        return pl.read_ndjson(b"\n".join(last_lines(path, count)), schema=schema).rows()

    with path.open("rb") as file:  # a path would be taken for a glob
        return lazy_table(name, pl.scan_ndjson(file, schema=schema), last_rows=last_rows)
