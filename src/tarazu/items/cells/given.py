"""Cells for a user's function, as they were given. A file's text is read only as far as a table's loader would."""

from collections.abc import Iterable
from typing import Any

import narwhals as nw

from tarazu.common import spelling
from tarazu.items import engine
from tarazu.items.cells.answers import Answers
from tarazu.items.clean import TRUTH
from tarazu.items.layout import Layout
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet

_BOOLEANS = {"true": 1.0, "false": 0.0}
_EXACT_INTEGERS = 2**53


def read_given(rows: RowSet, layout: Layout, reading: Reading) -> Answers:
    columns = [TRUTH, *layout.outputs]
    if reading.na:
        named = {each: [v for v in rows.distinct(each) if spelling.as_text(v) in reading.na] for each in columns}
        kept = {
            each: nw.when(~nw.col(each).is_in(values)).then(nw.col(each)) for each, values in named.items() if values
        }
        rows = rows.with_columns(kept)
    texts = [column for column in columns if rows.schema[column] == nw.String]
    found = {column: _numbers(rows.distinct(column), column in layout.decimal_commas) for column in texts}
    kinds = {column: {number is None for number in numbers.values()} for column, numbers in found.items()}
    has_words_among_numbers = {True, False} in kinds.values()  # labels such as 1, 2 and "other" are text everywhere
    # Pairing makes text of a reference whose type differs between tables.
    is_meant_as_text = reading.has_types and not (layout.keys and texts == [TRUTH])
    for column in (each for each in columns if each not in texts or kinds[each] == {False}):
        if has_words_among_numbers and _are_whole(found[column].values() if column in texts else rows.distinct(column)):
            rows = rows.with_columns({column: engine.as_text(column, rows.schema[column])})
        elif column in texts and not is_meant_as_text:
            rows = rows.recode({column: Recoding(column, found[column], float)})
            rows = rows.with_columns({column: nw.col(column).cast(_type_of(found[column]))})
    return Answers(rows, None)


def _are_whole(numbers: Iterable[Any]) -> bool:
    return all(number % 1 == 0 for number in numbers)


def _numbers(texts: list[str], has_decimal_commas: bool) -> dict[str, float | None]:
    """None for a text that is no number. Those that mean a missing number are left out."""

    def number(text: str) -> float | None:
        plain = spelling.tidy(text.replace(",", ".") if has_decimal_commas else text).casefold()
        return float(plain) if spelling.is_number(plain) else _BOOLEANS.get(plain)

    return {text: number(text) for text in texts if text.strip() and text.strip() not in spelling.NO_NUMBER}


def _type_of(numbers: dict[str, float | None]) -> nw.dtypes.DType:
    if all(text.strip().casefold() in _BOOLEANS for text in numbers):
        return nw.Boolean()
    are_whole = all(
        text.strip().lstrip("+-").isdigit() and abs(n or 0) < _EXACT_INTEGERS for text, n in numbers.items()
    )
    return nw.Int64() if are_whole else nw.Float64()
