"""Where a table starts and ends among the titles, notes and totals that people put around it."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from tarazu.common.spelling import column_key
from tarazu.errors import InputError, quoted

HEAD_ROWS = 60
_TOTALS = {"total", "totals", "grandtotal", "sum", "average", "avg", "mean", "overall", "accuracy"}
_TOTALS |= {"جمع", "جمعکل", "مجموع", "میانگین", "دقت"}


class Header(NamedTuple):
    """A candidate. The best one is the largest."""

    matches: int
    is_table: bool
    regularity: float
    width: int
    row: int


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> Header:
    """The row with the most of the wanted names or, without any, the first that is as wide as the table."""
    filled = {place: sum(bool(cell.strip()) for cell in row) for place, row in enumerate(rows)}
    filled = {place: count for place, count in filled.items() if count}
    if not filled:
        return Header(0, False, 0, 0, 0)
    lengths = Counter(len(rows[place]) for place in filled)
    length = max(lengths, key=lambda each: (lengths[each], each))
    width = max(count for place, count in filled.items() if len(rows[place]) == length)
    # One name may be blank, as that of a pandas index is.
    first = next(place for place, count in filled.items() if count >= max(width - 1, min(width, 2)))
    names = {column_key(name) for name in wanted}

    def matches(place: int) -> int:
        return len(names & {column_key(cell) for cell in rows[place]})

    # Rows further down are data, and may hold a wanted name by chance, unless this one holds none.
    last = first if matches(first) else len(rows)
    best = max((place for place in filled if place <= last), key=lambda place: (matches(place), place == first))
    if best > first and matches(best) < min(2, len(names)):
        best = first
    return Header(matches(best), width > 1, lengths[length] / len(filled), width, best)


def is_blank(frame: pl.LazyFrame) -> pl.Expr:
    return pl.all_horizontal(
        pl.col(name).str.strip_chars().fill_null("") == "" if dtype == pl.String else pl.col(name).is_null()
        for name, dtype in frame.collect_schema().items()
    )


def refuse_totals(last_row: Sequence[str], frame: pl.LazyFrame, name: str) -> None:
    """A last row of totals or means would pass for one more item. It has a word that says so, or no label at all."""
    word = next((cell for cell in last_row if cell.strip()), "")
    is_named = column_key(word).rstrip(":") in _TOTALS
    if not is_named and (not word or last_row[0].strip()):
        return
    cells = frame.select(pl.all().cast(pl.String).str.strip_chars()).collect()
    if is_named and any((column[:-1] == word.strip()).any() for column in cells):
        return  # a class or a metric of that name
    numbers = cells.select(pl.all().str.replace(",", ".").cast(float, strict=False))
    sums = [column for column in numbers if column[-1] and column.count() > 2 and _ends_with_summary(column)]
    # Any score may lie near the mean, so without a word it takes a count or a rate under zeros and ones.
    under_marks = any(each[-1] != 1 and set(each[:-1].drop_nulls().unique()) == {0, 1} for each in sums)
    if sums and (is_named or under_marks):
        raise InputError(
            f"The last row of {quoted(name, 200)} ({quoted(word)}) sums up the others, and is not an item. "
            "Remove that row."
        )


def _ends_with_summary(numbers: pl.Series) -> bool:
    above = numbers[:-1].drop_nulls()
    total = float(above.sum())
    return any(math.isclose(numbers[-1], summary, rel_tol=0.02) for summary in (total, total / len(above)))
