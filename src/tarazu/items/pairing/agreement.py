"""Two tables that both have a column must agree on its value for each item."""

from collections.abc import Callable
from functools import cache

import narwhals as nw

from tarazu.common import spelling
from tarazu.errors import InputError
from tarazu.items import engine
from tarazu.items.clean import CLUSTER, TRUTH
from tarazu.items.layout import FINGERPRINT, ID, Layout
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet
from tarazu.wording.messages import Message, examples

_NO = spelling.NO - {"-1"}  # −1 may be a third class


def right_of(column: str) -> str:
    """The name that a join gives to the right table's column."""
    return f"{column}_right"


def merged(rows: RowSet, column: str, layout: Layout, reading: Reading) -> RowSet:
    """One column for two that agree. A blank gives way, and which table came first makes no difference."""
    sides = [nw.col(column), nw.col(right_of(column))]
    respellings = require_agreement(rows, column, layout, reading)
    if not respellings or rows.schema[column] != nw.String:
        return rows.with_columns({column: nw.coalesce(*sides)}).without([right_of(column)])
    written = (nw.when(side.str.strip_chars() != "").then(side) for side in sides)
    rows = rows.with_columns({column: nw.coalesce(nw.min_horizontal(*written), *sides)}).without([right_of(column)])
    if column != TRUTH:
        return rows
    # Two spellings of one item's reference are one label on every row.
    rows = rows.recode({"respelt": Recoding(column, respellings, str)})
    return rows.with_columns({column: nw.coalesce("respelt", column)}).without(["respelt"])


def require_agreement(rows: RowSet, column: str, layout: Layout, reading: Reading) -> dict[str, str]:
    """Returns the texts in which the two tables differ, each with the least of those that mean the same."""
    unlike = rows.frame.filter(nw.col(column) != nw.col(right_of(column)))
    found = engine.collect(unlike.group_by(column, right_of(column)).agg(nw.col(ID).min()).sort(ID))
    clashes = [
        (spelling.as_text(one), spelling.as_text(another), str(item)) for one, another, item in found.iter_rows()
    ]
    meaning = cache(_meaning(column, layout, reading))
    differing = examples(
        (
            _clash(column, item, one, another)
            for one, another, item in clashes
            if len({meaning(one), meaning(another)} - {""}) > 1
        ),
        most=3,
    )
    if differing.values and column in layout.candidates:
        raise InputError("pairing.found_cluster_differs", column=layout.names[column], clashes=differing)
    if differing.values:
        name = Message("pairing.input_or_target") if column == FINGERPRINT else layout.names[column]
        raise InputError("pairing.values_differ", column=name, clashes=differing)
    least: dict[str, str] = {}
    texts = sorted({text for one, another, _ in clashes for text in (one, another)})
    return {text: least.setdefault(meaning(text), text) for text in texts}


def _clash(column: str, item: str, one: str, another: str) -> Message | str:
    """A fingerprint's hashes would tell the reader nothing."""
    return item if column == FINGERPRINT else Message("pairing.clash", id=item, one=one, other=another)


def _meaning(column: str, layout: Layout, reading: Reading) -> Callable[[str], str]:
    """How far two spellings of a column's value may differ and still agree."""
    if column in (CLUSTER, FINGERPRINT, *layout.candidates) or column.startswith("same"):
        return spelling.key
    if reading.labels == "exact":
        return _exact_but_for_type
    return _reference_label if column == TRUTH else spelling.folded_label


def _exact_but_for_type(text: str) -> str:
    return spelling.key(text) if text.isascii() else spelling.exact(text)


def _reference_label(text: str) -> str:
    label = spelling.folded_label(text)
    if label in spelling.YES:
        return "1"
    return "0" if label in _NO else label
