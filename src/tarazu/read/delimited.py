"""CSV and TSV. Every cell is text."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tarazu.common.table import Table
from tarazu.errors import InputError, quoted
from tarazu.read.layout import HEAD_ROWS, find_header, is_blank, refuse_totals
from tarazu.read.memory import lazy_table
from tarazu.read.regularity import Regularity, regularity
from tarazu.read.request import Request
from tarazu.read.text import CHUNK, not_text

_SEPARATORS = ",;\t|"
_MARKDOWN_RULE = re.compile(r"\s*\|?(\s*:?-{2,}:?\s*(\||$))+\s*")


class _Layout(NamedTuple):
    separator: str
    columns: list[str]
    above: str  # the text before the first row
    quote: str | None = '"'


def read_delimited(path: Path, name: str, head: str, request: Request) -> Table:
    csv.field_size_limit(2**31 - 1)
    layout = _find_layout(head, request.wanted)
    separator, skipped, width = layout.separator, layout.above.count("\n"), len(layout.columns)
    found = Regularity.IRREGULAR
    if layout.above.endswith("\n") and not request.lenient:
        found = regularity(path, skipped, separator, width)
    if found is Regularity.IRREGULAR:
        path, separator, skipped = _rewrite(path, name, layout, request), ",", 0
    frame = pl.scan_csv(
        path,
        has_header=False,
        separator=separator,
        skip_lines=skipped,
        schema={str(place): pl.String for place in range(width)},
        missing_columns="insert",
        raise_if_empty=False,
        glob=False,
    )
    if found is Regularity.MAY_HAVE_BLANK_ROWS:
        frame = frame.filter(~is_blank(frame))
    refuse_totals(_last_row(path, separator), frame, name)
    return lazy_table(name, frame, (column.strip() for column in layout.columns))


def _find_layout(head: str, wanted: tuple[str, ...]) -> _Layout:
    lines = io.StringIO(head, newline="").readlines()
    candidates = []
    for separator in (each for each in _SEPARATORS if each in head + ","):
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows, ends = zip(*((row, reader.line_num) for row in islice(reader, HEAD_ROWS)), strict=True)
        header = find_header(rows, wanted)
        columns, below = rows[header.row], [row for row in rows[header.row + 1 : -1] or rows[-1:] if any(row)]
        if below and all(len(row) == len(columns) + 1 and not row[-1].strip() for row in below):
            columns = [*columns, ""]  # every row but the header ends with a separator
        end = ends[header.row]
        if separator == "|" and _MARKDOWN_RULE.fullmatch("".join(lines[end : end + 1])):
            end += 1
        candidates.append((header[:-1], _Layout(separator, columns, "".join(lines[:end]))))
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _last_row(path: Path, separator: str) -> list[str]:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - CHUNK // 16))
        tail = file.read().decode(errors="replace").rstrip(f"{separator} \r\n")
    return next(csv.reader(tail.splitlines()[-1:], delimiter=separator), [])


def _rewrite(path: Path, name: str, layout: _Layout, request: Request) -> Path:
    """A regular copy of the rows, or an error that names the line at fault."""
    copy = request.scratch_file()
    try:
        with copy.open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows(_rows(path, name, layout))
    except UnicodeError as error:
        raise not_text(name) from error
    except csv.Error:
        # TSV is often written with no quoting at all, and then a text may well start with a quotation mark.
        return _rewrite(path, name, layout._replace(quote=None), request)
    return copy


def _rows(path: Path, name: str, layout: _Layout) -> Iterator[list[str]]:
    width = len(layout.columns)
    with path.open(encoding="utf-8-sig", newline="") as text:
        skipped = len(io.StringIO(text.read(len(layout.above)), newline="").readlines())
        reader = csv.reader(
            text, delimiter=layout.separator, quotechar=layout.quote, skipinitialspace=True, strict=True
        )
        line = skipped + 1
        try:
            for row in reader:
                if "".join(row).strip():
                    if len(row) != width and (len(row) != width - 1 or layout.columns[-1].strip()):
                        raise _ragged(name, line, row, layout)
                    yield row + [""] * (width - len(row))
                line = skipped + reader.line_num + 1
        except csv.Error as error:
            if layout.separator == "\t" and layout.quote and '"' not in layout.above:
                raise
            raise InputError(
                f"Line {line:,} of {quoted(name, 200)} has a quotation mark that is never closed, or text after a "
                "closing one. The file may be truncated; if not, double each quotation mark inside a quoted cell."
            ) from error


def _ragged(name: str, line: int, row: list[str], layout: _Layout) -> InputError:
    cause = (
        f"Too many fields: put quotation marks around each cell that holds {layout.separator!r}, decimal commas too."
        if len(row) > len(layout.columns)
        else "The file may be truncated, or this line may be a note. Complete the line, or remove it."
    )
    return InputError(
        f"Line {line:,} of {quoted(name, 200)} has {len(row)} field{'s' * (len(row) > 1)}, but the header has "
        f"{len(layout.columns)}: {quoted(layout.separator.join(row))}.\n{cause}"
    )
