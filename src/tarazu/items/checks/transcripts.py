"""Transcripts that hold more than the words: their ids, or several versions of themselves."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import narwhals as nw

from tarazu.errors import InputError
from tarazu.items.clean import TRUTH
from tarazu.items.layout import Layout
from tarazu.items.rows import RowSet

_ID_PLACES = (
    (r"^[^ ]*[0-9]", r" .*$"),  # first, as Kaldi has it
    (r"\([^()]*[0-9][^()]*\)$", r"^.*\("),  # last, in sclite's brackets
)
"""What a transcript with an id has, and what is left of it besides the id."""
_NO_WORD = r"^[^ ]*[0-9a-zA-Z][_-][^ ]*[0-9]|^[^ ]*[0-9]_|\([^()]*[_-][^()]*\)$"
_SURELY_IDS = 5  # rows


def require_one_version(lists: Mapping[str, Sequence[str]], name: str) -> None:
    """`lists` has the texts in each cell that is a list."""
    alternatives = [raw for raw, each in lists.items() if _are_alternatives(each)]
    if 2 * len(alternatives) > sum(len(each) > 1 for each in lists.values()):
        raise InputError("cells.several_transcripts", column=name, example=min(alternatives))


def _are_alternatives(pieces: Sequence[str]) -> bool:
    """Several references, or a list of the best guesses, share most of their words. Segments do not."""
    if len(pieces) < 2 or " " not in pieces[0].strip():
        return False
    words = [set(piece.casefold().split()) for piece in pieces]
    return all(2 * len(one & other) >= max(len(one), len(other)) for one, other in pairwise(words))


def require_no_ids(rows: RowSet, layout: Layout) -> None:
    """Each would count as a right word or, if only one side has them, as a wrong one."""
    columns = [TRUTH, *layout.outputs]
    tests = [(column, has, rest) for has, rest in _ID_PLACES for column in columns]
    lacking = rows.count([(nw.col(column) != "") & ~nw.col(column).str.contains(has) for column, has, _ in tests])
    for (column, _, rest), count in zip(tests, lacking, strict=True):
        if not count and (example := _with_id(rows, column, rest, layout.outputs if column == TRUTH else ())):
            raise InputError("cells.ids_in_transcripts", column=layout.names[column], example=example)


def _with_id(rows: RowSet, column: str, rest: str, others: Sequence[str]) -> str | None:
    """A transcript, if all have distinct ids that another column has too, or that could hardly be words."""

    def ids(each: str) -> RowSet:
        return RowSet(rows.frame.filter(nw.col(each) != "").select(id=nw.col(each).str.replace_all(rest, "")))

    text, own = nw.col(column), ids(column)
    size, odd, longer = rows.count([text != "", text.str.contains(_NO_WORD), text.str.contains(" ")])
    if size < 2 or own.n_unique("id") < size:
        return None
    is_shared = any(
        theirs.size() and not RowSet(theirs.frame.join(own.frame, on="id", how="anti")).size()
        for theirs in map(ids, others)
    )
    are_no_words = odd == size >= _SURELY_IDS and 2 * longer > size
    return rows.first(column, text != "")[0] if is_shared or are_no_words else None
