"""The figures that people write under a column, and whether a cell holds one of them."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from tarazu.common.spelling import NO, YES, tidy

# A figure may go on, as in 17/20, 0.85 ± 0.02 or 85% (17 of 20).
_FIGURE = re.compile(r"([-+]?[\d.,]*\d(?:[eE][-+]?\d{1,2})?) ?[%٪]?(?: ?/ ?\d+| ?±.*| \(.*\))?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_MOST_COLUMNS_COMPARED = 20
_NEAR = 0.05


class Figure(NamedTuple):
    value: float
    decimals: int  # as written

    @property
    def is_precise(self) -> bool:
        """Enough so that it would hardly equal a sum or a mean by chance."""
        return self.decimals >= 2 or abs(self.value) * 10**self.decimals >= 100

    def shows(self, exact: float) -> bool:
        """Whether it is that number, rounded. A small whole number is taken at its word."""
        if self.decimals == 0 and abs(self.value) < 10:
            return math.isclose(self.value, exact)
        return math.isclose(self.value, exact, abs_tol=0.51 * 10.0**-self.decimals)


def figure(cell: str) -> Figure | None:
    match = _FIGURE.fullmatch(tidy(cell))
    if not match:
        return None
    digits = match[1].replace(",", "" if _THOUSANDS.fullmatch(match[1]) else ".")
    try:
        return Figure(float(digits), min(15, len(digits.partition(".")[2])))
    except ValueError:
        return None


class Summary(NamedTuple):
    """One column, added up."""

    total: float
    mean: float | None
    filled: int
    agreements: list[int]  # with each other column, since a footer under labels counts the right ones

    def is_total_or_mean(self, cell: Figure) -> bool:
        return self.mean is not None and (cell.shows(self.total) or cell.shows(self.mean))

    def is_near_total_or_mean(self, cell: Figure) -> bool:
        """As a weighted mean is, or one that was not brought up to date."""
        targets = () if self.mean is None else (self.total, self.mean, 100 * self.mean)
        return any(math.isclose(cell.value, target, rel_tol=_NEAR) for target in targets)

    def explains(self, cell: Figure) -> bool:
        shares = [agreement / self.filled for agreement in self.agreements if self.filled]
        shares += [] if self.mean is None else [self.mean]
        targets = [self.filled, *self.agreements, *shares, *(100 * share for share in shares)]
        return self.is_total_or_mean(cell) or any(map(cell.shows, targets))


def summaries(frame: pl.LazyFrame, places: Iterable[int]) -> dict[int, Summary]:
    """In one streaming pass over a table of text."""
    compared = range(min(len(frame.collect_schema()), _MOST_COLUMNS_COMPARED))
    sums = {
        place: pl.struct(
            [(_text(place) == _text(other)).sum().alias(str(other)) for other in compared if other != place],
            total=_numbers(place).sum(),
            mean=_numbers(place).mean(),
            filled=(_text(place) != "").sum(),
        ).alias(str(place))
        for place in places
    }
    if not sums:
        return {}
    found = frame.select(sums.values()).collect(engine="streaming").row(0)
    return {
        place: Summary(each.pop("total"), each.pop("mean"), each.pop("filled"), list(each.values()))
        for place, each in zip(sums, found, strict=True)
    }


def _text(place: int) -> pl.Expr:
    return pl.nth(place).str.strip_chars().str.to_lowercase()


def _numbers(place: int) -> pl.Expr:
    marks = {**dict.fromkeys(YES, "1"), **dict.fromkeys(NO - {"-1"}, "0")}
    digits = _text(place).replace(marks).str.strip_suffix("%").str.replace(",", ".", literal=True)
    return digits.cast(pl.Float64, strict=False).fill_nan(None)
