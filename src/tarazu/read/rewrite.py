"""The slow way with a delimited file that the engine cannot be trusted with."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from tarazu.errors import InputError
from tarazu.read.dialect import Dialect
from tarazu.read.request import ReadRequest
from tarazu.read.text import chunks, not_utf8

if TYPE_CHECKING:
    from _csv import Reader


def rewrite(path: Path, name: str, dialect: Dialect, request: ReadRequest) -> Path:
    """A regular copy of the rows, or an error that names the line at fault."""
    copy = request.scratch_file()
    try:
        if dialect.separator == "\t" and _is_unquoted(path, dialect):
            dialect = dialect._replace(quote=None)
        elif _may_be_padded(path, dialect):
            dialect = dialect._replace(is_padded=True)
        with copy.open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows(_rows(path, name, dialect))
    except UnicodeError as error:
        raise not_utf8(path, name) from error
    return copy


def _lines(path: Path, dialect: Dialect) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", newline="") as text:
        text.read(len(dialect.above))
        padding = re.compile(rf'(?<=") +(?={re.escape(dialect.separator)}|[\r\n]|$)')
        yield from (padding.sub("", line) for line in text) if dialect.is_padded else text


def _reader(path: Path, dialect: Dialect) -> "Reader":
    return csv.reader(
        _lines(path, dialect), delimiter=dialect.separator, quotechar=dialect.quote, skipinitialspace=True, strict=True
    )


def _may_be_padded(path: Path, dialect: Dialect) -> bool:
    if not any(b'" ' in chunk for chunk in chunks(path)):
        return False
    try:
        deque(_reader(path, dialect), maxlen=0)
    except csv.Error:
        return True
    return False


def _is_unquoted(path: Path, dialect: Dialect) -> bool:
    """TSV is often written with no quoting at all, and then a text may well start or end with a quotation mark."""
    if '"' in dialect.above:
        return False
    try:
        spans = sum("\t" in cell or "\n" in cell for row in _reader(path, dialect) for cell in row)
    except csv.Error:
        return True
    return spans > 0 and all(_fits(line.split("\t"), dialect) for line in _lines(path, dialect) if line.strip())


def _fits(row: list[str], dialect: Dialect) -> bool:
    width = len(dialect.columns)
    return len(row) == width or (len(row) == width - 1 and not dialect.columns[-1])


def _rows(path: Path, name: str, dialect: Dialect) -> Iterable[list[str]]:
    width = len(dialect.columns)
    skipped = len(io.StringIO(dialect.above, newline="").readlines())
    reader = _reader(path, dialect)
    line = skipped + 1
    try:
        for row in reader:
            if "".join(row).strip():
                if not _fits(row, dialect):
                    raise _ragged(name, line, row, dialect)
                yield row + [""] * (width - len(row))
            elif width == 1:
                yield [""]
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError("files.open_quotation", name=name, line=line) from error


def _ragged(name: str, line: int, row: list[str], dialect: Dialect) -> InputError:
    width, text = len(dialect.columns), dialect.separator.join(row)
    if len(row) > width:
        return InputError(
            "files.long_row", name=name, line=line, count=len(row), width=width, text=text, separator=dialect.separator
        )
    return InputError("files.short_row", name=name, line=line, count=len(row), width=width, text=text)
