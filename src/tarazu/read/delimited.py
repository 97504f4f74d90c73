"""CSV, TSV, and files with one label on each line. Every cell is text."""

import csv
import io
import re
from functools import partial
from pathlib import Path

import polars as pl

from tarazu.common.spelling import NO_NUMBER
from tarazu.common.table import Table
from tarazu.read.copies import copied, parsed_table
from tarazu.read.dialect import Dialect, with_header, without_header
from tarazu.read.footers import Row, without_footers
from tarazu.read.header import require_names
from tarazu.read.memory import lazy_table, without_blank_rows
from tarazu.read.regularity import Regularity, regularity
from tarazu.read.request import Request
from tarazu.read.rewrite import rewrite
from tarazu.read.text import chunks

_END = 1 << 15  # so many bytes at each end of a file are searched for footers
_NUMBER = re.compile(r"[-+]?[\d.]*(,\d+)?([eE][-+]?\d+)? ?%?")
# With three digits after it, a comma may separate thousands.
_DECIMAL_COMMA = re.compile(r"(\d,(\d{1,2}|\d{4,})|(?<![\d.])0,\d{3}) ?%?$")
_DECIMAL_COMMA_AFTER_SEMICOLON = re.compile(rb'[;\n] *"?-?(?:\d+,(?:\d\d?|\d{4,})|0,\d{3})"? *(?:[;\r\n]|$)')


def read_delimited(path: Path, name: str, head: str, request: Request) -> Table:
    csv.field_size_limit(2**31 - 1)
    dialect = with_header(head, request.wanted) if request.has_header else without_header(head, name, request.wanted)
    if dialect is None:
        return _read_lines(path, name)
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
    ends = _ends(rows, skipped, separator, len(dialect.columns))
    if request.has_header:
        require_names(dialect.columns, ends, name)
    frame, notes = without_footers(frame, ends, name, partial(copied, request=request))
    has_commas = _has_decimal_commas(ends) or (dialect.separator == ";" and _has_decimal_comma_anywhere(path))
    return parsed_table(name, frame, dialect.columns, request, notes=notes, has_decimal_commas=has_commas)


def _read_lines(path: Path, name: str) -> Table:
    lines = pl.scan_lines(path, name="1", glob=False).select(pl.col("1").str.strip_prefix("\ufeff"))
    return lazy_table(name, lines.select(pl.col("1").replace("", None)))


def _ends_lines_with_feeds(dialect: Dialect, head: str) -> bool:
    return dialect.above.endswith("\n") if dialect.above else "\n" in head


def _ends(path: Path, skipped: int, separator: str, width: int) -> list[Row]:
    """The first and the last rows of a regular file."""
    with path.open("rb") as file:
        for _ in range(skipped):
            file.readline()
        head = file.read(_END) + file.readline()
        while head.count(b'"') % 2 and (more := file.readline()):
            head += more
        if path.stat().st_size - _END > file.tell():
            file.seek(-_END, io.SEEK_END)
            file.readline()
        tail = file.read()
    while tail.count(b'"') % 2:  # it starts within a quoted cell
        tail = tail.partition(b"\n")[2]
    text = io.StringIO((head + tail).decode("utf-8-sig", errors="replace"), newline="")
    rows = (tuple(map(str.strip, row)) for row in csv.reader(text, delimiter=separator))
    return [row for row in rows if len(row) == width and any(row)]


def _has_decimal_commas(rows: list[Row]) -> bool:
    columns = (set(cells) - NO_NUMBER for cells in zip(*rows, strict=True))
    return any(all(map(_NUMBER.fullmatch, cells)) and any(map(_DECIMAL_COMMA.search, cells)) for cells in columns)


def _has_decimal_comma_anywhere(path: Path) -> bool:
    return any(b"," in chunk and _DECIMAL_COMMA_AFTER_SEMICOLON.search(b"\n" + chunk) for chunk in chunks(path))
