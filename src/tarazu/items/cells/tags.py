"""A tag for each token, as the spans that the tags mark. The rules are conlleval's: an I may open a span too."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray

from tarazu.common.limits import MOST_CLASSES
from tarazu.common.reads import Reads
from tarazu.common.spelling import NO_NUMBER, as_text, fold, natural_order, tidy
from tarazu.common.table import Frame
from tarazu.errors import InputError
from tarazu.items import engine
from tarazu.items.cells.answers import Answers
from tarazu.items.cells.classes import too_many_classes
from tarazu.items.cells.spans import WITHOUT_CLASS
from tarazu.items.clean import OTHER, TRUTH
from tarazu.items.layout import Layout
from tarazu.items.literals import has_nested, members
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet
from tarazu.items.vocabulary import label_of, na_words

_TAG = re.compile(r"O|(?P<place>[BIESLU])(?:[-_](?P<type>.+))?", re.IGNORECASE)
_OPENING, _CLOSING = frozenset("BSU"), frozenset("ESLU")
_GAPS = ('","', '", "', "', '", "' '")  # between two tags, as JSON, Python and NumPy write them
_FIRST_GAP = f"({'|'.join(_GAPS)})"
_PLAIN_TAG = r"""[^"'\\,\s]+"""
_PLAIN_LIST = "|".join(rf"^\[{gap[0]}{_PLAIN_TAG}(?:{gap}{_PLAIN_TAG})*{gap[0]}\]$" for gap in _GAPS)


class _Tokens(NamedTuple):
    """Those of some cells, end to end."""

    tags: list[str]  # the distinct ones
    tag: NDArray[np.int_]  # each token's, as a place among those
    lengths: NDArray[np.int_]  # of the cells


def has_spans(values: Mapping[str, list[Any]]) -> bool:
    """Whether the first list that has any members has spans, and not tags."""
    first = next(filter(None, (members(raw) for own in values.values() for raw in own)), [])
    return has_nested([first])


def read_tags(rows: RowSet, values: Mapping[str, list[Any]], layout: Layout, reading: Reading) -> Answers:
    """`values` are each column's distinct cells."""
    cells = _given(list(dict.fromkeys(chain(*values.values()))), reading)
    tokens = _tokens(cells)
    matches = [_TAG.fullmatch(tag.strip()) for tag in tokens.tags]
    if None in matches:
        raise _no_tag(tokens, matches.index(None), cells, values, layout)
    spelt = [(each["type"] or WITHOUT_CLASS) if each and each["place"] else None for each in matches]
    names = {label_of(name, reading): name for name in sorted(filter(None, spelt), reverse=True)}
    if len(names) > MOST_CLASSES:
        raise too_many_classes(layout.names[next(iter(values))])
    classes = {label: code for code, label in enumerate(sorted(names, key=natural_order))}
    types = np.array([classes[label_of(name, reading)] if name else OTHER for name in spelt], int)
    spans = _spans(tokens, [(each["place"] or "").upper() for each in matches if each], types)

    places = {raw: place for place, raw in enumerate(cells)}
    rows = rows.recode(
        {each: Recoding(each, {raw: places[raw] for raw in own if raw in places}) for each, own in values.items()}
    )
    if TRUTH in rows:
        _require_one_length(rows, cells, tokens.lengths, layout)
    worst = dict.fromkeys(layout.outputs, nw.lit(OTHER))
    if reading.reads is Reads.LABELS:
        codes = _alike(spans, len(cells))
        return Answers(rows.recode({column: Recoding(column, codes) for column in values}), worst)
    in_order = tuple(names[label] for label in classes) or ("",)
    return Answers(rows, worst, classes=in_order, set_members=spans)


def _given(cells: list[Any], reading: Reading) -> list[Any]:
    unwanted = na_words(reading)

    def is_missing(text: str) -> bool:
        return not text or text in NO_NUMBER or fold(text) in unwanted

    return [raw for raw in cells if (str(raw).startswith("[") and not unwanted) or not is_missing(tidy(as_text(raw)))]


def _tokens(cells: Sequence[Any]) -> _Tokens:
    """Polars splits the plain lists, and Python reads the rest."""
    texts = pl.Series(list(map(str, cells)), dtype=pl.String)
    is_plain = texts.str.contains(_PLAIN_LIST)
    plain = texts.str.slice(2).str.head(-2).str.split(texts.str.extract(_FIRST_GAP).fill_null(" "))
    tokens = pl.DataFrame({"cell": np.arange(len(cells)), "tag": plain}).filter(is_plain).explode("tag")
    rest = [
        (cell, as_text(tag))
        for cell, text in zip((~is_plain).arg_true(), texts.filter(~is_plain), strict=True)
        for tag in _split(text)
    ]
    if rest:
        tokens = pl.concat([tokens, pl.DataFrame(rest, tokens.schema, orient="row")]).sort("cell", maintain_order=True)
    tags = tokens["tag"].unique().sort()
    lengths = np.bincount(tokens["cell"].to_numpy(), minlength=len(cells))
    return _Tokens(tags.to_list(), tokens["tag"].cast(pl.Enum(tags)).to_physical().to_numpy(), lengths)


def _split(cell: str) -> list[Any]:
    listed = members(cell)
    return cell.split() if listed is None else listed


def _spans(tokens: _Tokens, places: Sequence[str], types: NDArray[np.int_]) -> NDArray[np.int_]:
    """Rows of a cell, a number that equal spans share, and a type. `places` and `types` are each distinct tag's."""
    opens, closes = (np.array([each in kind for each in places], bool)[tokens.tag] for kind in (_OPENING, _CLOSING))
    kind, cell = types[tokens.tag], np.repeat(np.arange(len(tokens.lengths)), tokens.lengths)
    is_break = np.ones(len(kind) + 1, bool)  # before each token, and after the last
    is_break[1:-1] = opens[1:] | closes[:-1] | (kind[1:] != kind[:-1]) | (cell[1:] != cell[:-1])
    first, last = (np.flatnonzero(each & (kind != OTHER)) for each in (is_break[:-1], is_break[1:]))
    offset, longest = (np.cumsum(tokens.lengths) - tokens.lengths)[cell[first]], tokens.lengths.max(initial=0)
    number = ((first - offset) * longest + last - offset) * MOST_CLASSES + kind[first]
    return np.column_stack([cell[first], number, kind[first]])


def _alike(spans: NDArray[np.int_], count: int) -> dict[int, int]:
    """For each cell, the first that has the same spans."""
    of_cells: list[list[int]] = [[] for _ in range(count)]
    for cell, number, _ in spans.tolist():
        of_cells[cell].append(number)
    firsts: dict[tuple[int, ...], int] = {}
    return {cell: firsts.setdefault(tuple(own), cell) for cell, own in enumerate(of_cells)}


def _no_tag(
    tokens: _Tokens, tag: int, cells: Sequence[Any], values: Mapping[str, list[Any]], layout: Layout
) -> InputError:
    cell = cells[int(np.searchsorted(np.cumsum(tokens.lengths), np.argmax(tokens.tag == tag), "right"))]
    column = next(column for column, own in values.items() if cell in own)
    return InputError("cells.no_tag", column=layout.names[column], value=tokens.tags[tag])


def _require_one_length(rows: RowSet, cells: Sequence[Any], lengths: NDArray[np.int_], layout: Layout) -> None:
    """One token too many would shift every span after it."""

    def with_length(frame: Frame, column: str, name: str) -> Frame:
        table = pl.DataFrame({column: np.arange(len(cells), dtype=np.int32), name: lengths})
        return frame.join(engine.in_engine_of(frame, table), on=column)

    for column in layout.outputs:
        both = with_length(with_length(rows.frame.select(TRUTH, column), TRUTH, "theirs"), column, "own")
        unequal = engine.collect(both.filter(nw.col("own") != nw.col("theirs")).sort("own", "theirs").head(1))
        for found in unequal.iter_rows(named=True):
            raise InputError(
                "cells.tags_unequal",
                column=layout.names[column],
                example=as_text(cells[found[column]]),
                own=found["own"],
                theirs=found["theirs"],
            )
