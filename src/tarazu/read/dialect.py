"""How a delimited file is laid out, from its first lines."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

from tarazu.read.header import HEAD_ROWS, Fit, find_header, numbered
from tarazu.read.lines import has_ending

_SEPARATORS = ",;\t|"
_MARKDOWN_RULE = re.compile(r"\s*\|?(\s*:?-{2,}:?\s*(\||$))+\s*")


class Dialect(NamedTuple):
    separator: str
    columns: list[str]
    above: str  # the text before the first row
    quote: str | None = '"'
    is_padded: bool = False  # spaces follow closing quotation marks, to line the columns up


def with_header(head: str, wanted: tuple[str, ...]) -> Dialect:
    lines = io.StringIO(head, newline="").readlines()
    candidates = [_split_by(separator, lines, wanted) for separator in _SEPARATORS if separator in head + ","]
    _, best = max(candidates, key=lambda candidate: candidate[0])
    return best


def _split_by(separator: str, lines: list[str], wanted: tuple[str, ...]) -> tuple[Fit, Dialect]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, last_lines = zip(*((row, reader.line_num) for row in islice(reader, HEAD_ROWS)), strict=True)
    header = find_header(rows, wanted)
    columns = header.names
    below = [row for row in rows[header.row + 1 : -1] or rows[-1:] if any(row)]  # the last may be cut short
    if below and all(len(row) == len(columns) + 1 and not row[-1].strip() for row in below):
        columns = [*columns, ""]  # every row but the header ends with a separator
    end = last_lines[header.row]
    if separator == "|" and _MARKDOWN_RULE.fullmatch("".join(lines[end : end + 1])):
        end += 1
    return header.fit, Dialect(separator, columns, "".join(lines[:end]))


def without_header(head: str, name: str, wanted: tuple[str, ...]) -> Dialect | None:
    """None for one label on each line, in which commas are text."""
    lines = [line for line in io.StringIO(head, newline="") if line.strip()]
    needs_columns = any(each.isdecimal() and int(each) > 1 for each in wanted)
    is_named_csv = has_ending(name, ".csv")
    for separator in "\t;,|":
        quote = None if separator == "\t" else '"'
        widths = [len(row) for row in islice(csv.reader(lines, delimiter=separator, quotechar=quote), 1000)]
        width, count = Counter(widths).most_common(1)[0]
        # Two fields may be one number with a decimal comma.
        is_meant = needs_columns or separator == "\t" or (is_named_csv and (separator != "," or width > 2))
        if width > 1 and is_meant and count >= 0.75 * len(widths):
            return Dialect(separator, numbered(width), "")
    if is_named_csv and all(len(row) == 1 for row in csv.reader(lines)):
        return Dialect(",", numbered(1), "")
    return None
