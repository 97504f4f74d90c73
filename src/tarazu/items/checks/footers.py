"""Totals and means in a table's last rows, which would pass for items.

A row is a footer if it is labelled as one, or if it is unlike the rows above and holds their sums or means.
With both the label and the sums it is dropped. With one of them the run stops, until --footers says what to do.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from numbers import Number
from typing import NamedTuple

import narwhals as nw
import polars as pl

from tarazu.common.notes import note
from tarazu.common.spelling import NO, YES, as_text, tidy
from tarazu.common.table import MOST_LAST_ROWS, Frame, InputTable
from tarazu.errors import InputError

_Row = tuple[str, ...]

_MOST_FOOTERS, _ENOUGH_ROWS = 10, 10
_SUMMARY_WORDS = frozenset(
    {"total", "totals", "subtotal", "sum", "average", "averages", "avg", "mean", "means", "median", "overall"}
    | {"accuracy", "acc", "percent", "percentage", "جمع", "جمعکل", "مجموع", "میانگین", "متوسط", "معدل", "دقت", "درصد"}
    | {"summe", "gesamt", "mittelwert", "moyenne", "promedio", "totale", "итого", "среднее", "合计", "总计", "平均"}
)
_OTHER_WORDS = frozenset(  # these may stand in a label, or in a row beside a footer, and are too common to mark one
    {"grand", "macro", "micro", "weighted", "all", "count", "n", "correct", "wrong", "errors", "passed", "failed"}
    | {"rate", "score", "result", "min", "max", "std", "stdev", "sd", "precision", "recall", "f1", "کل", "تعداد"}
)
_ASIDE = re.compile(r"\(.*\)|[%٪:*.]")
# A figure may go on, as in 17/20, 0.85 ± 0.02 or 85% (17 of 20).
_FIGURE = re.compile(
    r"[$€£]?([-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d*))(?:[.,](\d+))?(?<=\d)([eE][-+]?\d{1,2})?"
    r" ?[%٪]?(?: ?/ ?\d+| ?±.*| \(.*\))?"
)
_LONGEST_CELL = 40
_MARKS = {**dict.fromkeys(YES, "1"), **dict.fromkeys(NO - {"-1"}, "0")}


class _Cell(NamedTuple):
    kind: str  # blank, word, id, mark (0 or 1), whole or fraction
    number: float | None = None
    rounding: float = 0  # how far the number may be from the one that it shows
    words: frozenset[str] = frozenset()  # if all of them belong in a footer's label

    def shows(self, exact: float) -> bool:
        return self.number is not None and math.isclose(self.number, exact, rel_tol=1e-6, abs_tol=self.rounding)


@lru_cache(1024)
def _cell(text: str) -> _Cell:
    if not text:
        return _Cell("blank")
    if figure := _FIGURE.fullmatch(tidy(text)):
        whole, decimals, exponent = figure.groups("")
        number = float(f"{whole}.{decimals}{exponent}".replace(",", ""))
        kind = "mark" if number in (0, 1) else "whole" if number.is_integer() else "fraction"
        return _Cell(kind, number, 0.51 * 10.0 ** -len(decimals) if (decimals or number >= 10) and not exponent else 0)
    words = frozenset(map(tidy, _ASIDE.sub("", text).strip("_").casefold().split()))
    is_label = words <= _SUMMARY_WORDS | _OTHER_WORDS
    return _Cell("id" if re.search(r"\d", text) else "word", words=words if is_label else frozenset())


def without_footers(table: InputTable, choice: str | None) -> InputTable:
    """`choice` is that of --footers."""
    if choice == "keep" or len(table.columns) < 2 or not _ends_oddly(table):
        return table
    rows = [tuple(map(_text, row)) for row in table.last_rows(MOST_LAST_ROWS)]
    for start in range(max(2, len(rows) - _MOST_FOOTERS), len(rows)):
        above, footers = rows[:start], rows[start:]
        if not all(_label(row, above) is not None or _is_unlike(row, above) for row in reversed(footers)):
            continue
        first, sums = footers[0], _Sums(table, above, footers)
        label = _label(first, above)
        if label is not None and _is_class(first[label], [row[label] for row in (*above, *footers[1:])]):
            continue
        has_both = _has_summary_label(first, above) and sums.are_in(first)
        telling = [first] if label is None else footers
        if not has_both and not any(_is_suspect(row, above, sums) for row in telling):
            continue
        shown = tuple(" | ".join([cell for cell in row if cell][:6]) for row in footers)
        if not (has_both and _is_suspect(first, above, sums)) and choice != "drop":
            raise InputError("files.footer", name=table.name, count=len(footers), row=shown[0])
        labels = {(place, row[place]) for row in footers if (place := _label(row, above)) is not None}
        dropped = note("footers_dropped", file=table.name, count=len(footers), rows=shown, leads=True)
        return replace(_cut(table, sums.rows, labels), notes=(*table.notes, dropped))
    return table


def _text(value: object) -> str:
    if isinstance(value, str | float | Number | None):
        return as_text(value).strip()[:_LONGEST_CELL]
    return "" if type(value).__name__ in ("NAType", "NaTType") else "…"


def _ends_oddly(table: InputTable) -> bool:
    """A quick look, which is all that most tables get."""
    rows = table.last_rows(_MOST_FOOTERS + _ENOUGH_ROWS)
    if len(rows) < 3:
        return False
    last = tuple(map(_text, rows[-1]))
    return any(_cell(text).words for text in last) or _is_unlike(last, rows[: max(2, len(rows) - _MOST_FOOTERS)])


def _label(row: _Row, above: Sequence[_Row]) -> int | None:
    """Where the row has a footer's label: in its first cell, in its only text, or in a column of ids."""
    texts = _texts(row)
    for place in (place for place in texts if _cell(row[place]).words):
        column = [each[place] for each in above]
        has_words = any(_cell(text).kind == "word" and text != row[place] for text in column)
        if (place == 0 or len(texts) == 1 or not has_words) and not _is_class(row[place], column):
            return place
    return None


def _is_class(label: str, column: Sequence[str]) -> bool:
    """A word that recurs in its column is a class, unless it stands among ids, where it marks subtotals."""
    others = [text for text in column if text != label]
    words = [text for text in others if _cell(text).kind == "word"]
    return label in column and (len(set(others)) < 3 or len(set(words)) < len(words))


def _texts(row: _Row) -> list[int]:
    return [place for place, text in enumerate(row) if text and _cell(text).number is None]


def _has_summary_label(row: _Row, above: Sequence[_Row]) -> bool:
    place = _label(row, above)
    return place is not None and bool(_cell(row[place]).words & _SUMMARY_WORDS)


def _is_unlike(row: _Row, above: Sequence[Sequence[object]]) -> bool:
    """Some cell differs in one way from all those above it."""
    return any(
        all(differs(_cell(text), _cell(_text(each[place]))) for each in above)
        for place, text in enumerate(row)
        for differs in (_is_of_another_kind, _is_far_larger, _has_more_decimals)
    )


def _is_of_another_kind(cell: _Cell, other: _Cell) -> bool:
    return cell.kind != other.kind


def _is_far_larger(cell: _Cell, other: _Cell) -> bool:
    return (cell.number or 0) >= 2 * max(1, other.number or 0)


def _has_more_decimals(cell: _Cell, other: _Cell) -> bool:
    return cell.kind == "fraction" and cell.rounding < (other.rounding or 1)


def _figures(row: _Row, above: Sequence[_Row]) -> dict[int, _Cell]:
    """The row's numbers by column, apart from one that continues a count of the rows."""
    figures = {}
    for place, cell in enumerate(map(_cell, row)):
        before = [_cell(each[place]).number for each in above[-3:]]
        if cell.number is not None and before != [cell.number - back for back in range(len(before), 0, -1)]:
            figures[place] = cell
    return figures


def _is_suspect(row: _Row, above: Sequence[_Row], sums: "_Sums") -> bool:
    items = [each for each in above if _label(each, ()) is None]
    figures = _figures(row, above)
    is_new = any(all(cell.number != _cell(each[at]).number for each in items) for at, cell in figures.items())
    if _has_summary_label(row, above):  # an item may be called total, and then has an item's marks
        return is_new or any(cell.kind == "fraction" for cell in figures.values()) or sum(map(bool, row)) == 1
    has_item_text = any(_cell(row[at]).kind == _cell(each[at]).kind for at in _texts(row) for each in items)
    # Among few rows of numbers, one is often the sum or the mean of the others.
    may_be_chance = len(above) < _ENOUGH_ROWS and _cell(row[0]).number is not None
    is_apart = _label(row, above) is not None or not (has_item_text or may_be_chance)
    return is_apart and is_new and sums.are_in(row)


class _Sums:
    """The sums of all the rows above the footers. They take a pass over the table, made only if needed."""

    def __init__(self, table: InputTable, above: Sequence[_Row], footers: Sequence[_Row]) -> None:
        self._table, self._above, self._footers = table, above, footers

    @cached_property
    def rows(self) -> int:
        self._table.keep()
        return int(self._table.scan({"cell": 0}).select(nw.len()).collect().item()) - len(self._footers)

    def are_in(self, row: _Row) -> bool:
        """Whether each of its figures is a column's sum, or its mean, which may be in percent."""
        figures = _figures(row, self._above)
        if not figures:
            return False
        rows = self.rows
        frame = self._table.scan({str(place): place for place in figures}).to_native().head(rows)
        texts = pl.all().cast(pl.String).str.strip_chars().str.to_lowercase().replace(_MARKS)
        numbers = texts.str.strip_suffix("%").str.replace(",", ".").cast(pl.Float64, strict=False).fill_nan(None)
        sums = frame.select(numbers.sum(), numbers.count().name.prefix("count ")).collect(engine="streaming").row(0)
        return all(
            count and any(cell.shows(exact) for exact in (total, total / count, 100 * total / count))
            for cell, total, count in zip(figures.values(), sums, sums[len(figures) :], strict=False)
        )


def _cut(table: InputTable, rows: int, labels: set[tuple[int, str]]) -> InputTable:
    """Its first rows, without the subtotals among them, which have a footer's label in the same place."""

    def scan(places: Mapping[str, int]) -> Frame:
        frame = table.scan({**places, **{f"label {place}": place for place, _ in labels}}).head(rows)
        for place, label in labels:
            frame = frame.filter(nw.col(f"label {place}").cast(nw.String).str.strip_chars().fill_null("") != label)
        return frame.select(*places)

    return replace(table, scan=scan)
