"""CSV, TSV, and files with one label on each line. Every cell is text."""

import csv
import io
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from tarazu.common.spelling import NO_NUMBER
from tarazu.common.table import InputTable
from tarazu.items.checks.headers import require_names
from tarazu.read.copies import parsed_table
from tarazu.read.dialect import Dialect, with_header, without_header
from tarazu.read.header import TextRow
from tarazu.read.lines import is_kaldi_text, lines_of, read_kaldi_text
from tarazu.read.memory import lazy_table, without_blank_rows
from tarazu.read.regularity import Regularity, regularity
from tarazu.read.request import ReadRequest
from tarazu.read.rewrite import rewrite
from tarazu.read.text import chunks

_END = 1 << 15  # so many bytes at each end of a file are looked at
_LIMIT_LOCK = threading.Lock()
_NUMBER = re.compile(r"[-+]?[\d.]*(,\d+)?([eE][-+]?\d+)? ?%?")
# With three digits after it, a comma may separate thousands.
_DECIMAL_COMMA = re.compile(r"(\d,(\d{1,2}|\d{4,})|(?<![\d.])0,\d{3}) ?%?$")
_DECIMAL_COMMA_AFTER_SEMICOLON = re.compile(rb'[;\n] *"?-?(?:\d+,(?:\d\d?|\d{4,})|0,\d{3})"? *(?:[;\r\n]|$)')


def read_delimited(path: Path, name: str, head: str, request: ReadRequest) -> InputTable:
    with _long_cells():
        if request.has_header:
            return _read_rows(path, name, head, with_header(head, request.wanted), request)
        dialect = without_header(head, name, request.wanted)
        if request.splits_lines and is_kaldi_text(head, name, has_separator=dialect is not None):
            return read_kaldi_text(path, name)
        return _read_rows(path, name, head, dialect, request) if dialect else lazy_table(name, lines_of(path))


@contextmanager
def _long_cells() -> Iterator[None]:
    """The limit belongs to the whole process, so it is put back, and by one thread at a time."""
    with _LIMIT_LOCK:
        limit = csv.field_size_limit(2**31 - 1)
        try:
            yield
        finally:
            csv.field_size_limit(limit)


def _read_rows(path: Path, name: str, head: str, dialect: Dialect, request: ReadRequest) -> InputTable:
    rows, separator, skipped = path, dialect.separator, dialect.above.count("\n")
    found = Regularity.IRREGULAR
    if _ends_lines_with_feeds(dialect, head) and not request.lenient:
        found = regularity(path, skipped, separator, len(dialect.columns))
    if found is Regularity.IRREGULAR:
        rows, separator, skipped = rewrite(path, name, dialect, request), ",", 0
    frame = pl.scan_csv(
        rows,
        has_header=False,
        separator=separator,
        skip_lines=skipped,
        schema={str(place): pl.String for place in range(len(dialect.columns))},
        missing_columns="insert",
        raise_if_empty=False,
        glob=False,
    )
    if found is Regularity.MAY_HAVE_BLANK_ROWS:
        frame = without_blank_rows(frame)
    ends, last = _ends(rows, skipped, separator, len(dialect.columns))
    if request.has_header:
        require_names(dialect.columns, ends, name)
    has_commas = _has_decimal_commas(ends) or (dialect.separator == ";" and _has_decimal_comma_anywhere(path))
    return parsed_table(
        name, frame, dialect.columns, request, has_decimal_commas=has_commas, last_rows=lambda count: last[-count:]
    )


def _ends_lines_with_feeds(dialect: Dialect, head: str) -> bool:
    return dialect.above.endswith("\n") if dialect.above else "\n" in head


def _ends(path: Path, skipped: int, separator: str, width: int) -> tuple[list[TextRow], list[TextRow]]:
    """The rows at both ends of a regular file, and those of them that run on to its end."""
    with path.open("rb") as file:
        for _ in range(skipped):
            file.readline()
        head = file.read(_END) + file.readline()
        while head.count(b'"') % 2 and (more := file.readline()):
            head += more
        has_middle = path.stat().st_size - _END > file.tell()
        if has_middle:
            file.seek(-_END, io.SEEK_END)
            file.readline()
        tail = file.read()
    while tail.count(b'"') % 2:  # it starts within a quoted cell
        tail = tail.partition(b"\n")[2]
    first, last = (_parsed(text, separator, width) for text in (head, tail))
    return first + last, last if has_middle else first + last


def _parsed(text: bytes, separator: str, width: int) -> list[TextRow]:
    lines = io.StringIO(text.decode("utf-8-sig", errors="replace"), newline="")
    rows = (tuple(map(str.strip, row)) for row in csv.reader(lines, delimiter=separator))
    return [row for row in rows if len(row) == width and any(row)]


def _has_decimal_commas(rows: list[TextRow]) -> bool:
    columns = (set(cells) - NO_NUMBER for cells in zip(*rows, strict=True))
    return any(all(map(_NUMBER.fullmatch, cells)) and any(map(_DECIMAL_COMMA.search, cells)) for cells in columns)


def _has_decimal_comma_anywhere(path: Path) -> bool:
    return any(b"," in chunk and _DECIMAL_COMMA_AFTER_SEMICOLON.search(b"\n" + chunk) for chunk in chunks(path))
