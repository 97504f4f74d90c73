"""Transcripts, as words with single spaces between them. An empty one is silence, and is not missing."""

from typing import Any

import narwhals as nw

from tarazu.common.spelling import as_text
from tarazu.errors import InputError, OptionError
from tarazu.items.cells import folding, lists
from tarazu.items.cells.answers import Answers, PendingNote
from tarazu.items.cells.free_text import as_texts, held
from tarazu.items.checks.transcripts import require_no_ids, require_one_version
from tarazu.items.clean import TRUTH
from tarazu.items.layout import Layout, present
from tarazu.items.literals import is_nested
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet


def read_transcripts(rows: RowSet, layout: Layout, reading: Reading) -> Answers:
    """Only an item that a table lacks altogether is missing, and what --na names."""
    if reading.lists is not None:
        raise OptionError("roles.lists_in_transcripts")
    columns, is_exact = [TRUTH, *layout.outputs], reading.labels == "exact"
    rows = as_texts(held(rows), columns)
    unwanted = sorted({folding.words_of(word, is_exact) for word in reading.na})
    for column in columns:
        rows = folding.with_words(_without_lists(rows, column, layout, reading), column, "words", is_exact)
        words = nw.col("words")
        if column != TRUTH:  # the reference's empty cells were filled before the tables were paired
            words, mark = words.fill_null(""), present(layout.outputs.index(column))
            words = nw.when(~nw.col(mark).is_null()).then(words) if mark in rows else words
        rows = rows.with_columns({column: nw.when(~words.is_in(unwanted)).then(words) if unwanted else words})
    rows = held(rows.without(["words"]))
    if reading.labels != "fold":
        require_no_ids(rows, layout)
    if not is_exact:
        rows = held(folding.without_punctuation(rows, columns))
    rows = rows.with_columns({"is_silent": nw.col(TRUTH) == ""})
    return Answers(rows, dict.fromkeys(layout.outputs, nw.lit("")), pending=[PendingNote("is_silent", "silences", {})])


def _without_lists(rows: RowSet, column: str, layout: Layout, reading: Reading) -> RowSet:
    """A list of words or of segments, or of records that have one each, is their text."""
    found, name = lists.lists_in(rows, column), layout.names[column]
    if not found:
        return rows
    pieces = {raw: [_piece(member, raw, name) for member in members] for raw, members in found.items()}
    if reading.labels != "fold":
        require_one_version(pieces, name)
    are_characters = {len(piece) for each in pieces.values() for piece in each} == {1}
    gap = "" if are_characters and any(" " in each for each in pieces.values()) else " "
    rows = rows.recode({"joined": Recoding(column, {raw: gap.join(each) for raw, each in pieces.items()}, str)})
    return rows.with_columns({column: nw.coalesce("joined", column)}).without(["joined"])


def _piece(member: Any, cell: str, column: str) -> str:
    if isinstance(member, dict):
        member = member.get("word", member.get("text", member))
    if is_nested(member):
        raise InputError("cells.nested_transcript", column=column, example=cell)
    return as_text(member)
