"""Where a table starts, below the titles and notes that people put above it, and what its columns are called."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tarazu.common.spelling import column_key
from tarazu.items.checks.headers import FIGURE

TextRow = Sequence[str]

HEAD_ROWS = 60


class Fit(NamedTuple):
    """How well some rows pass for the table. The best is the largest."""

    matches: int  # wanted names in the header
    has_columns: bool
    regularity: float
    width: int


class Header(NamedTuple):
    names: list[str]
    row: int  # the last row before the data
    fit: Fit


def numbered(width: int) -> list[str]:
    return [str(place + 1) for place in range(width)]


def find_header(rows: Sequence[TextRow], wanted: Sequence[str]) -> Header:
    """The row with the most of the wanted names or, without any, the first that is as wide as the table."""
    filled = {place: count for place, row in enumerate(rows) if (count := _filled(row))}
    if not filled:
        return Header([], 0, Fit(0, False, 0, 0))
    lengths = Counter(len(rows[place]) for place in filled)
    length = max(lengths, key=lambda each: (lengths[each], each))
    width = max(count for place, count in filled.items() if len(rows[place]) == length)
    # One name may be blank, as that of a pandas index is.
    first = next(place for place, count in filled.items() if count >= max(width - 1, min(width, 2)))
    keys = {column_key(name) for name in wanted}
    row = _best_row(rows, first, keys)
    names, row = _with_second_row(rows, row, keys)
    return Header(names, row, Fit(_matches(names, keys), width > 1, lengths[length] / len(filled), width))


def _filled(row: TextRow) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _matches(names: TextRow, keys: set[str]) -> int:
    return len(keys & {column_key(name) for name in names})


def _best_row(rows: Sequence[TextRow], first: int, keys: set[str]) -> int:
    # Rows below the first wide one are data, and may hold a wanted name by chance, unless that one holds none.
    last = first if _matches(rows[first], keys) else len(rows) - 1
    best = max(range(last + 1), key=lambda place: (_matches(rows[place], keys), place == first))
    is_chance = best > first and _matches(rows[best], keys) < min(2, len(keys))
    return first if is_chance else best


def _with_second_row(rows: Sequence[TextRow], row: int, keys: set[str]) -> tuple[list[str], int]:
    """A header may have two rows, where a name such as old spans pred and score. Those are old.pred and old.score."""
    best = [name.strip() for name in rows[row]], row
    for lower in (row, row + 1):
        if 0 < lower < len(rows) and _is_two_row_header(rows[lower - 1], rows[lower]):
            names = _joined(rows[lower - 1], rows[lower], keys)
            gain = _matches(names, keys) - _matches(best[0], keys)
            if gain > 0 or (gain == 0 and _completes(rows[lower - 1], rows[lower], lower > row)):
                best = names, lower
    return best


def _is_two_row_header(upper: TextRow, lower: TextRow) -> bool:
    """Some name above spans several below, as a merged cell or written out again."""
    if len(upper) != len(lower) or any(FIGURE.fullmatch(cell.strip()) for cell in lower):
        return False
    return any(
        upper[place - 1].strip() and upper[place].strip() in ("", upper[place - 1].strip()) and lower[place].strip()
        for place in range(1, len(upper))
    )


def _completes(upper: TextRow, lower: TextRow, may_be_data: bool) -> bool:
    """Whether the names repeat below, as they do under each model's name. A row of data needs more to give it away."""
    names = [name for name in lower if name.strip()]
    has_repeats = len(set(names)) < len(names)
    if may_be_data:
        is_merged_down = any(above.strip() and not below.strip() for above, below in zip(upper, lower, strict=True))
        return has_repeats and is_merged_down and not all(name.strip() for name in upper[1:-1])
    return has_repeats and _filled(upper) > 1


def _joined(upper: TextRow, lower: TextRow, keys: set[str]) -> list[str]:
    counts = Counter(name.strip() for name in lower)
    names, span = [], ""
    for above, below in zip(map(str.strip, upper), map(str.strip, lower), strict=True):
        span = above or span
        if not below or not span:
            names.append(below or above)
            continue
        spellings = [f"{span}.{below}", f"{span} {below}", below, above]
        usual = below if counts[below] == 1 else f"{span}.{below}"
        names.append(next((name for name in spellings if column_key(name) in keys), usual))
    return names
