"""Numbers. The engine parses the plain ones, and Python reads the distinct texts that are left."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import narwhals as nw

from tarazu.common.spelling import NO, NO_NUMBER, YES, fold, tidy
from tarazu.common.table import Frame
from tarazu.errors import InputError
from tarazu.items import engine
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading
from tarazu.items.rows import Extremes, RowSet
from tarazu.items.vocabulary import na_words
from tarazu.wording.messages import Message, examples

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[,. '])\d{3}(?:(?P=mark)\d{3})*(?:(?!(?P=mark))(?P<point>[.,])\d+)?")
_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+(?:e[+-]?\d+)?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_SMALLEST, _LARGEST = 1e-100, 1e100
"""Past these, squares and cubes underflow or overflow."""


def leftover(column: str) -> str:
    """The column that holds the text where `column` has no plain number."""
    return f"{column}_text"


class _Written(NamedTuple):
    """A number without its percent sign, and with a point for its decimal mark unless it is `unsure`."""

    digits: str
    mark: str | None = None  # the decimal mark that it shows the column to use
    is_unsure: bool = False  # as 1,200 and 1.200 are


@dataclass(frozen=True)
class NumberReader:
    reading: Reading
    names: Mapping[str, str]
    decimal_commas: Collection[str] = ()  # the columns from tables that have them
    unsplit: Callable[[], Frame] | None = None  # gives the rows as they were before `split`

    def split(self, frame: Frame, columns: Sequence[str]) -> Frame:
        """Parse the plain numbers in the engine. The cells that it cannot parse stay beside, as text, for `read`."""
        if not columns:
            return frame
        schema = frame.collect_schema()
        if texts := [each for each in columns if not schema[each].is_numeric() and schema[each] != nw.Boolean]:
            frame = self._parsed(frame, texts)
        if flags := [column for column in columns if schema[column] == nw.Boolean]:
            frame = frame.with_columns(nw.col(flags).cast(nw.Int8))
        if na := [number for word in na_words(self.reading) if (number := _plain(word)) is not None]:
            is_na = {column: nw.col(column).cast(nw.Float64).is_in(na) for column in columns}
            frame = frame.with_columns(nw.when(~is_na[column]).then(nw.col(column)).alias(column) for column in columns)
        return frame

    def _parsed(self, frame: Frame, columns: Sequence[str]) -> Frame:
        frame = frame.with_columns(nw.col(column).cast(nw.String).alias(leftover(column)) for column in columns)
        # Where decimals have commas, a comma is plain and a point needs a second look.
        for column in (column for column in columns if column in self.decimal_commas):
            cell = nw.col(leftover(column))
            with_point = cell.str.replace_all(",", ".", literal=True)
            frame = frame.with_columns(nw.when(~cell.str.contains(".", literal=True)).then(with_point).alias(column))
        plain = {column: column if column in self.decimal_commas else leftover(column) for column in columns}
        frame = engine.with_numbers(frame, plain)
        return frame.with_columns(
            *(nw.when(nw.col(each).is_null()).then(nw.col(leftover(each))).alias(leftover(each)) for each in columns),
            nw.col(columns).fill_nan(None),
        )

    def read(self, rows: RowSet, columns: Sequence[str], advice: Message | None = None) -> RowSet:
        """Finish columns that were `split`: Python reads each distinct text that the engine could not."""
        texts = [column for column in columns if leftover(column) in rows]
        if not texts:
            return rows
        has_leftovers = rows.count([~nw.col(leftover(column)).is_null() for column in texts])
        recodings = {
            leftover(column): Recoding(leftover(column), self._numbers(rows, column, advice), float)
            for column, count in zip(texts, has_leftovers, strict=True)
            if count
        }
        filled = {column: nw.coalesce(column, leftover(column)) for column in texts if leftover(column) in recodings}
        return rows.recode(recodings).with_columns(filled).without(map(leftover, texts))

    def _numbers(self, rows: RowSet, column: str, advice: Message | None) -> dict[str, float]:
        unwanted = na_words(self.reading)
        texts = {raw: tidy(raw) for raw in rows.distinct(leftover(column))}
        texts = {
            raw: text for raw, text in texts.items() if text and text not in NO_NUMBER and fold(text) not in unwanted
        }
        written = {raw: _written(text.rstrip("%٪").lstrip("%٪").strip()) for raw, text in texts.items()}
        if strange := sorted(raw for raw, each in written.items() if each is None):
            advice = advice or Message("cells.correct_or_na")
            raise InputError("cells.not_numbers", column=self.names[column], values=examples(strange), advice=advice)
        known = {raw: each for raw, each in written.items() if each is not None}
        mark = self._decimal_mark(column, known)
        numbers = {}
        for raw, each in known.items():
            digits = each.digits
            if each.is_unsure:
                digits = digits.replace(",", ".") if mark in digits else digits.replace(",", "").replace(".", "")
            is_percent = "%" in raw or "٪" in raw
            numbers[raw] = float(Decimal(digits).scaleb(-2) if is_percent else digits)
        return {raw: number for raw, number in numbers.items() if number == number}

    def _decimal_mark(self, column: str, written: Mapping[str, _Written]) -> str:
        """A point or a comma, as the column's other cells and the file's other columns show. Stop if they do not."""
        marks = {each.mark for each in written.values() if each.mark}
        unsure = sorted(each.digits for each in written.values() if each.is_unsure)
        doubtful = []
        if column in self.decimal_commas:
            doubtful = self._taken_as_plain(column, ",") if "." in marks else []
            marks.add(",")
        elif "," in marks:
            doubtful = self._taken_as_plain(column, ".") or [each for each in unsure if "." in each]
        elif not any("," in each for each in unsure):
            return "."
        if len(marks) != 1:
            doubtful += unsure
        if doubtful:
            raise InputError("cells.thousands_or_decimals", column=self.names[column], example=doubtful[0])
        return min(marks)

    def _taken_as_plain(self, column: str, mark: str) -> list[str]:
        """A cell such as 1.200, whose mark the engine took for the decimal one."""
        if self.unsplit is None:
            return []
        cells = RowSet(self.unsplit().select(nw.col(column).cast(nw.String)))
        return cells.first(column, nw.col(column).str.contains(f"^[+-]?[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}$"))

    def require_finite(self, extremes: Extremes) -> None:
        for column, (least, most) in extremes.items():
            if max(-least, most) > _LARGEST:
                raise InputError("cells.infinite", column=self.names[column])

    def require_summable(self, extremes: Extremes) -> None:
        """For numbers that are added up together. Tiny ones do no harm beside larger ones."""
        self.require_finite(extremes)
        sizes = {column: max(-least, most) for column, (least, most) in extremes.items()}
        if 0 < max(sizes.values(), default=0) < _SMALLEST:
            raise InputError("cells.tiny", column=self.names[max(sizes, key=sizes.__getitem__)])


def _plain(text: str) -> float | None:
    try:
        return None if "_" in text else float(text)
    except ValueError:
        return None


def _written(text: str) -> _Written | None:
    word = text.casefold()
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        return _Written(text, is_unsure=True)
    if _plain(text) is not None:
        return _Written(text, "." if "." in text else None)
    if word.isalpha() and (word in YES or word in NO):
        return _Written("1" if word in YES else "0")
    if grouped := _GROUPED.fullmatch(text):
        mark = grouped["point"] or {",": ".", ".": ","}.get(grouped["mark"])
        return _Written(text.replace(grouped["mark"], "").replace(",", "."), mark)
    return _Written(text.replace(",", "."), ",") if _DECIMAL_COMMA.fullmatch(word) else None
