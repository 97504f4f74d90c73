"""Scores and weights. The engine parses the plain numbers, and Python reads the distinct texts that are left."""

import re
from collections.abc import Iterable, Sequence

import narwhals as nw

from tarazu.common.spelling import NO, NO_NUMBER, YES, fold, tidy
from tarazu.common.table import Frame
from tarazu.errors import InputError, examples, quoted
from tarazu.options import RowOptions
from tarazu.tally import engine

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[,. '])\d{3}(?:(?P=mark)\d{3})*(?:(?!(?P=mark))(?P<point>[.,])\d+)?")
_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+(?:e[+-]?\d+)?")
_POINT_OR_THOUSANDS = r"^\s*[+-]?[1-9][0-9]{0,2}\.[0-9]{3}\s*$"


def leftover(column: str) -> str:
    """The column that holds the text where `column` has no plain number."""
    return f"{column}_text"


def split_numbers(frame: Frame, columns: Sequence[str], options: RowOptions) -> Frame:
    """Each column as a number or null, and beside each text column its leftovers."""
    schema = frame.collect_schema()
    texts = [column for column in columns if not schema[column].is_numeric() and schema[column] != nw.Boolean]
    if texts:
        frame = frame.with_columns(nw.col(column).cast(nw.String).alias(leftover(column)) for column in texts)
        frame = engine.try_numbers(frame, {leftover(column): column for column in texts})
        frame = frame.with_columns(
            nw.when(nw.col(column).is_null()).then(nw.col(leftover(column))).alias(leftover(column)) for column in texts
        )
    if floats := [column for column in columns if column in texts or schema[column].is_float()]:
        frame = frame.with_columns(nw.col(floats).fill_nan(None))
    if flags := [column for column in columns if schema[column] == nw.Boolean]:
        frame = frame.with_columns(nw.col(flags).cast(nw.Int8))
    if na := [number for word in options.na_words if (number := _plain(word)) is not None]:
        frame = frame.with_columns(
            nw.when(~nw.col(column).cast(nw.Float64).is_in(na)).then(nw.col(column)).alias(column) for column in columns
        )
    return frame


def _plain(text: str) -> float | None:
    try:
        return None if "_" in text else float(text)
    except ValueError:
        return None


def read_leftovers(
    values: Iterable[str | None], raw: Frame, column: str, name: str, options: RowOptions, advice: str = ""
) -> dict[str, float]:
    """The numbers that leftover texts stand for. `raw` is the frame before the split."""
    texts = {value: text for value in values if value and (text := tidy(value)) and text not in NO_NUMBER}
    numbers, unsure, strange, points = {}, {}, [], set()
    for value, text in texts.items():
        word, grouped = fold(text), _GROUPED.fullmatch(text)
        if word in options.na_words:
            continue
        if (number := _plain(text)) is not None:
            numbers[value] = number
        elif word.isalpha() and (word in YES or word in NO):
            numbers[value] = float(word in YES)
        elif grouped and text.count(",") == 1 and grouped["mark"] == "," and not grouped["point"]:
            unsure[value] = text
        elif grouped:
            numbers[value] = float(text.replace(grouped["mark"], "").replace(",", "."))
            points.add(grouped["point"] or {",": ".", ".": ","}.get(grouped["mark"]))
        elif _DECIMAL_COMMA.fullmatch(text.lower()):
            numbers[value] = float(text.replace(",", "."))
            points.add(",")
        else:
            strange.append(value)
    if strange:
        raise InputError(
            f"{quoted(name)} should hold numbers or yes/no words, but has {examples(sorted(strange))}.\n"
            + (advice or "Correct those cells or, if they mean that there is no value, name them with --na.")
        )
    if "," in points:
        cells = raw.select(nw.col(column).cast(nw.String))
        dotted = engine.collect(cells.filter(nw.col(column).str.contains(_POINT_OR_THOUSANDS)).head(1))
        if len(dotted):
            raise _thousands_or_decimals(name, dotted.item())
    if unsure and len(points - {None}) != 1:
        raise _thousands_or_decimals(name, min(unsure))
    return numbers | {value: float(text.replace(",", "." if "," in points else "")) for value, text in unsure.items()}


def _thousands_or_decimals(name: str, example: str) -> InputError:
    return InputError(
        f"In {quoted(name)}, the mark in {quoted(example)} may separate thousands or decimals. "
        "Save the numbers with a decimal point and no thousands separator."
    )


def completed(frame: Frame, column: str, leftovers: dict[str, float]) -> nw.Expr:
    """The column with its leftovers filled in."""
    if not leftovers:
        return nw.col(column)
    return nw.coalesce(nw.col(column).cast(nw.Float64), engine.lookup(frame, leftover(column), leftovers, nw.Float64))


def read_numbers(raw: Frame, column: str, name: str, options: RowOptions) -> Frame:
    """The frame with one column as floats, at the price of a pass of its own."""
    frame = split_numbers(raw, [column], options)
    leftovers = {}
    if leftover(column) in frame.collect_schema():
        values = engine.collect(frame.select(leftover(column)).unique()).to_series()
        leftovers = read_leftovers(values, raw, column, name, options)
    numbers = {column: completed(frame, column, leftovers).cast(nw.Float64)}
    return engine.with_lookups(frame, numbers, len(leftovers)).drop(leftover(column), strict=False)
