"""Ids and cluster names: too many to read one by one, so only the untidy ones come to Python."""

import narwhals as nw

from tarazu.common import spelling
from tarazu.common.table import Frame
from tarazu.errors import InputError, quoted
from tarazu.options import RowOptions, listed
from tarazu.tally import engine


def tidy_keys(frame: Frame, column: str, options: RowOptions) -> Frame:
    """The frame with one spelling for each key and nulls for missing ones; the same object if nothing changes."""
    dtype = frame.collect_schema()[column]
    markers = {spelling.key(value) for value in listed(options.na)}
    if dtype.is_integer() and not markers:
        return frame
    text = frame if dtype == nw.String else frame.with_columns(engine.as_text(frame, column).alias(column))
    key = nw.col(column)
    suspect = key.str.contains(spelling.UNTIDY_KEY) | key.is_in(sorted(markers | spelling.NO_NUMBER))
    if engine.collect(text.select(key).filter(suspect).head(1)).is_empty():
        return text
    text = text.with_columns(key.str.strip_chars())
    found = {raw: spelling.key(raw) for raw in engine.collect(text.select(key).filter(suspect).unique())[column]}
    if not spelling.NO_NUMBER.isdisjoint(found.values()) and _are_numbers(text.select(key).filter(~suspect), column):
        markers |= spelling.NO_NUMBER
    changes = {raw: None if not tidy or tidy in markers else tidy for raw, tidy in found.items()}
    if missing := [raw for raw, tidy in changes.items() if tidy is None]:
        text = text.with_columns(nw.when(~key.is_in(missing)).then(key).alias(column))
    if respelt := {raw: tidy for raw, tidy in changes.items() if tidy and tidy != raw}:
        text = engine.with_lookups(
            text, {column: engine.lookup(text, column, respelt, nw.String, keep=True)}, len(respelt)
        )
    return text


def as_integers(frame: Frame, column: str) -> Frame:
    """Held rows, with their text ids as integers if that loses nothing: those join several times faster."""
    if frame.collect_schema()[column] != nw.String:
        return frame
    parsed = engine.try_numbers(frame, {column: "integer"}, whole=True)
    differs = (nw.col("integer").cast(nw.String) != nw.col(column)).fill_null(True)
    if not engine.collect(parsed.select(differs.alias("differs")).filter(nw.col("differs")).head(1)).is_empty():
        return frame
    return engine.hold(parsed.drop(column).rename({"integer": column}))


def _are_numbers(keys: Frame, column: str) -> bool:
    parsed = engine.try_numbers(keys, {column: "number"})
    return engine.collect(parsed.filter(nw.col("number").is_null()).head(1)).is_empty()


def require_keys(frame: Frame, column: str, name: str, role: str) -> None:
    if not engine.collect(frame.select(column).filter(nw.col(column).is_null()).head(1)).is_empty():
        raise InputError(f"Some rows have no {role} in the column {quoted(name)}. Fill it in, or remove those rows.")
