"""Rows of totals and means, which would pass for items.

The two ends of a table show whether any row is suspect. Only then is the whole table added up, to see whether that
row's figures are the sums or means of the others.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from functools import cached_property

import polars as pl

from tarazu.common.notes import Note, note
from tarazu.common.spelling import NO_NUMBER, tidy
from tarazu.errors import InputError
from tarazu.read.summaries import Figure, Summary, figure, summaries

Row = tuple[str, ...]  # without spaces around the cells

_SURE = frozenset(
    {"total", "totals", "subtotal", "sum", "average", "averages", "avg", "mean", "means", "overall", "accuracy", "acc"}
    | {"percent", "percentage", "جمع", "جمعکل", "مجموع", "میانگین", "متوسط", "معدل", "دقت", "درصد"}
)
_POSSIBLE = frozenset(
    {"all", "count", "n", "correct", "right", "wrong", "errors", "passed", "failed", "rate", "score", "result", "%"}
    | {"summary", "median", "min", "max", "std", "stdev", "sd", "deviation", "variance", "precision", "recall", "f1"}
    | {"کل", "تعداد", "درست", "صحیح", "غلط", "نتیجه", "میانه", "انحراف", "کمینه", "بیشینه"}
)
_WORD = re.compile(r"[^\W_]+|%")
_DIGIT = re.compile(r"\d")
_ASIDE = re.compile(r"\(.*\)")
_LONGEST_LABEL, _MOST_WORDS = 40, 4
_LAST_ROWS, _MOST_UNLABELLED, _MOST_LABELLED = 10, 3, 30
_ENOUGH_ROWS = 10  # among fewer, an ordinary row is often the sum or the mean of the others by chance


class _Sign(Enum):
    """What draws attention to a row."""

    SURE_LABEL = auto()  # such as Total
    POSSIBLE_LABEL = auto()  # such as Max or correct, near the end
    NO_LABEL = auto()  # at the end, a blank, a word or a figure unlike anything above it


class _Column:
    """The cells of the ordinary rows at hand."""

    def __init__(self, cells: Iterable[str]) -> None:
        self.cells = set(cells)

    @cached_property
    def numbers(self) -> set[float]:
        return {each.value for each in map(figure, self.cells) if each}

    def is_word_among_ids(self, cell: str) -> bool:
        """In any language, under numbers or ids such as q17."""
        is_word = bool(cell) and cell not in NO_NUMBER and not _DIGIT.search(cell)
        return is_word and all(map(_DIGIT.search, self.cells))

    def is_odd(self, cell: Figure) -> bool:
        """Whether the number could hardly be one more of them."""
        if not self.numbers:
            return bool(self.cells - NO_NUMBER - {""})
        if cell.value > 1 and cell.value >= 2 * max(map(abs, self.numbers)):
            return True
        return not cell.value.is_integer() and all(number.is_integer() for number in self.numbers)

    def counts_on_to(self, cell: Figure) -> bool:
        """Whether the column numbers the rows, and this is the next."""
        return len(self.numbers) > 2 and self.numbers == {cell.value - 1 - back for back in range(len(self.numbers))}


def without_footers(
    frame: pl.LazyFrame,
    ends: Sequence[Row],
    name: str,
    keep: Callable[[pl.LazyFrame], pl.LazyFrame] = pl.LazyFrame.lazy,
) -> tuple[pl.LazyFrame, tuple[Note, ...]]:
    """`frame` is all text. `ends` are its first and last rows, or all of them, without blank ones.

    `keep` makes the frame cheap to scan again, if it has to be added up.
    """
    signs = _labelled(ends)
    signs |= dict.fromkeys(_unlabelled([row for row in ends if row not in signs]), _Sign.NO_LABEL)
    columns = _columns(row for row in ends if row not in signs) if signs else []
    suspects = [row for row, sign in signs.items() if columns and _is_suspect(row, sign, columns, len(ends))]
    if not suspects:
        return frame, ()
    frame = keep(frame)
    places = sorted({place for row in suspects for place in _figures(row, columns)})
    sums = summaries(frame.filter(~_is_any_of(signs)), places)
    flagged = {row for row in suspects if _may_sum_up(row, signs[row], columns, sums)}
    if not flagged:
        return frame, ()
    start = next(place for place, row in enumerate(ends) if row in flagged)
    footers = ends[start:]  # whatever follows a mean, such as a deviation, goes with it
    is_apart = all(row in signs for row in footers) and not (start and ends[start - 1] in signs)
    if not is_apart or not any(signs[row] is _Sign.SURE_LABEL and _sums_up(row, columns, sums) for row in flagged):
        raise InputError("files.footer", name=name, row=_shown(footers[0]))
    dropped = note("footers_dropped", file=name, count=len(footers), rows=tuple(map(_shown, footers)))
    return frame.filter(~_is_any_of(footers)), (dropped,)


def _columns(rows: Iterable[Row]) -> list[_Column]:
    return [_Column(cells) for cells in zip(*rows, strict=True)]


def _shown(row: Row) -> str:
    return " | ".join([cell for cell in row if cell][:6])


def _is_any_of(rows: Iterable[Row]) -> pl.Expr:
    return pl.any_horizontal(
        pl.all_horizontal(pl.nth(place).fill_null("").str.strip_chars() == cell for place, cell in enumerate(row))
        for row in rows
    )


def _words(cell: str) -> set[str]:
    """Those of a short label, and none of a sentence, a number or an id such as sum_12."""
    if len(cell) > _LONGEST_LABEL or cell[:1].isdigit():
        return set()
    words = _WORD.findall(" ".join(map(tidy, _ASIDE.sub("", cell).casefold().split())))
    return set(words) if len(words) <= _MOST_WORDS and not any(map(str.isdigit, words)) else set()


def _labelled(ends: Sequence[Row]) -> dict[Row, _Sign]:
    rows = list(dict.fromkeys(ends))
    signs: dict[Row, _Sign] = {}
    for place, cells in enumerate(zip(*rows, strict=True)):
        counts = Counter(cells)
        for row in ends[-_LAST_ROWS:]:
            if counts[row[place]] == 1 and _words(row[place]) & _POSSIBLE:
                signs.setdefault(row, _Sign.POSSIBLE_LABEL)
        for label in [cell for cell in counts if _words(cell) & _SURE][-_MOST_LABELLED:]:
            if counts[label] == 1 or _marks_subtotals(label, place, rows):
                signs |= {row: _Sign.SURE_LABEL for row in rows if row[place] == label}
    return {row: signs[row] for row in [row for row in rows if row in signs][-_MOST_LABELLED:]}


def _marks_subtotals(label: str, place: int, rows: Sequence[Row]) -> bool:
    """A word that recurs is a class, unless it stands among ids, or beside varying figures under zeros and ones."""
    others = [row for row in rows if row[place] != label]
    if len({row[place] for row in others}) == len(others) > 2:
        return True
    own = _columns(row for row in rows if row[place] == label)
    return any(
        above.cells == {"0", "1"} and len(below.numbers - {0, 1}) > 1
        for above, below in zip(_columns(others), own, strict=False)
    )


def _unlabelled(rows: Sequence[Row]) -> Sequence[Row]:
    for count in range(min(_MOST_UNLABELLED, len(rows) - 2), 0, -1):
        last = rows[-count:]
        columns = _columns(rows[:-count])
        if all(_stands_out(row, columns, len(rows) - count) for row in last):
            return last
    return []


def _stands_out(row: Row, columns: list[_Column], rows_above: int) -> bool:
    cells = list(zip(row, columns, strict=True))
    has_blank = any(not cell and "" not in column.cells for cell, column in cells)
    has_label = columns[0].is_word_among_ids(row[0])  # further along, such a word is a model's answer
    if (has_blank or has_label) and all(map(figure, filter(None, row[1:] if has_label else row))):
        return True
    if rows_above < _ENOUGH_ROWS:
        return False
    # A column of many different cells may hold anything.
    marks = [(figure(cell), column) for cell, column in cells if 2 * len(column.cells) <= min(rows_above, 200)]
    return any(cell and column.is_odd(cell) for cell, column in marks)


def _figures(row: Row, columns: list[_Column]) -> dict[int, Figure]:
    found = {place: figure(cell) for place, cell in enumerate(row)}
    return {place: cell for place, cell in found.items() if cell and not columns[place].counts_on_to(cell)}


def _is_suspect(row: Row, sign: _Sign, columns: list[_Column], rows_seen: int) -> bool:
    figures = _figures(row, columns)
    if not figures:
        return sign is _Sign.SURE_LABEL and sum(map(bool, row)) == 1 < len(row)  # formulas that were never worked out
    words = [(cell, columns[place]) for place, cell in enumerate(row) if cell and not figure(cell)]
    if sum(cell in column.cells or row.count(cell) > 1 for cell, column in words) > len(figures):
        return False  # it has the labels of an item
    is_usual = [cell.value in columns[place].numbers and not cell.is_precise for place, cell in figures.items()]
    if rows_seen < 10 * _ENOUGH_ROWS:
        return True
    return not all(is_usual) if sign is _Sign.SURE_LABEL else not any(is_usual)


def _sums_up(row: Row, columns: list[_Column], sums: dict[int, Summary]) -> bool:
    """Every figure is accounted for, and that is no chance."""
    figures = _figures(row, columns).items()
    return all(sums[place].explains(cell) for place, cell in figures) and any(
        columns[place].is_odd(cell) or (cell.is_precise and cell.value not in columns[place].numbers)
        for place, cell in figures
    )


def _may_sum_up(row: Row, sign: _Sign, columns: list[_Column], sums: dict[int, Summary]) -> bool:
    if _sums_up(row, columns, sums):
        return True
    if sign is not _Sign.SURE_LABEL:
        return False
    figures = _figures(row, columns).items()
    if any(columns[place].is_odd(cell) for place, cell in figures):
        return True
    return all(
        sums[place].is_total_or_mean(cell) or (cell.is_precise and sums[place].is_near_total_or_mean(cell))
        for place, cell in figures
    )
