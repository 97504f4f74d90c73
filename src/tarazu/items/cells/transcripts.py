"""Transcripts, as words with single spaces between them. An empty one is silence, and is not missing."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import narwhals as nw

from tarazu.common.spelling import as_text
from tarazu.errors import InputError, OptionError
from tarazu.items.cells import folding, lists
from tarazu.items.cells.answers import Answers, Remark
from tarazu.items.cells.free_text import as_texts, held
from tarazu.items.clean import TRUTH
from tarazu.items.layout import Layout, present
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading
from tarazu.items.rows import Rows

_ID_PLACES = (
    (r"^[^ ]*[0-9]", r" .*$"),  # first, as Kaldi has it
    (r"\([^()]*[0-9][^()]*\)$", r"^.*\("),  # last, in sclite's brackets
)
"""What a transcript with an id has, and what is left of it besides the id."""
_NO_WORD = r"^[^ ]*[0-9a-zA-Z][_-][^ ]*[0-9]|^[^ ]*[0-9]_|\([^()]*[_-][^()]*\)$"
_SURELY_IDS = 5  # rows


def read_transcripts(rows: Rows, layout: Layout, reading: Reading) -> Answers:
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
        _require_no_ids(rows, layout)
    if not is_exact:
        rows = held(folding.without_punctuation(rows, columns))
    rows = rows.with_columns({"is_silent": nw.col(TRUTH) == ""})
    return Answers(rows, dict.fromkeys(layout.outputs, nw.lit("")), remarks=[Remark("is_silent", "silences", {})])


def _without_lists(rows: Rows, column: str, layout: Layout, reading: Reading) -> Rows:
    """A list of words or of segments, or of records that have one each, is their text."""
    found, name = lists.lists_in(rows, column), layout.names[column]
    if not found:
        return rows
    pieces = {raw: [_piece(member, raw, name) for member in members] for raw, members in found.items()}
    alternatives = [raw for raw, each in pieces.items() if _are_alternatives(each)]
    if reading.labels != "fold" and 2 * len(alternatives) > sum(len(each) > 1 for each in pieces.values()):
        raise InputError("cells.several_transcripts", column=name, example=min(alternatives))
    are_characters = {len(piece) for each in pieces.values() for piece in each} == {1}
    gap = "" if are_characters and any(" " in each for each in pieces.values()) else " "
    rows = rows.recode({"joined": Recoding(column, {raw: gap.join(each) for raw, each in pieces.items()}, str)})
    return rows.with_columns({column: nw.coalesce("joined", column)}).without(["joined"])


def _piece(member: Any, cell: str, column: str) -> str:
    if isinstance(member, dict):
        member = member.get("word", member.get("text", member))
    if lists.is_nested(member):
        raise InputError("cells.nested_transcript", column=column, example=cell)
    return as_text(member)


def _are_alternatives(pieces: Sequence[str]) -> bool:
    """Several references, or a list of the best guesses, share most of their words. Segments do not."""
    if len(pieces) < 2 or " " not in pieces[0].strip():
        return False
    words = [set(piece.casefold().split()) for piece in pieces]
    return all(2 * len(one & other) >= max(len(one), len(other)) for one, other in pairwise(words))


def _require_no_ids(rows: Rows, layout: Layout) -> None:
    """Each would count as a right word or, if only one side has them, as a wrong one."""
    columns = [TRUTH, *layout.outputs]
    tests = [(column, has, rest) for has, rest in _ID_PLACES for column in columns]
    lacking = rows.count([(nw.col(column) != "") & ~nw.col(column).str.contains(has) for column, has, _ in tests])
    for (column, _, rest), count in zip(tests, lacking, strict=True):
        if not count and (example := _with_id(rows, column, rest, layout.outputs if column == TRUTH else ())):
            raise InputError("cells.ids_in_transcripts", column=layout.names[column], example=example)


def _with_id(rows: Rows, column: str, rest: str, others: Sequence[str]) -> str | None:
    """A transcript, if all have distinct ids that another column has too, or that could hardly be words."""

    def ids(each: str) -> Rows:
        return Rows(rows.frame.filter(nw.col(each) != "").select(id=nw.col(each).str.replace_all(rest, "")))

    text, own = nw.col(column), ids(column)
    size, odd, longer = rows.count([text != "", text.str.contains(_NO_WORD), text.str.contains(" ")])
    if size < 2 or own.variety("id") < size:
        return None
    is_shared = any(
        theirs.size() and not Rows(theirs.frame.join(own.frame, on="id", how="anti")).size()
        for theirs in map(ids, others)
    )
    are_no_words = odd == size >= _SURELY_IDS and 2 * longer > size
    return rows.first(column, text != "")[0] if is_shared or are_no_words else None
