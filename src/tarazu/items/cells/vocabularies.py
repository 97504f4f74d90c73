"""The reference's labels and the models', read from their distinct values."""

from typing import Any, NamedTuple

from tarazu.errors import InputError
from tarazu.items.cells import labels
from tarazu.items.cells.free_text import with_wrong_answers_merged
from tarazu.items.checks.headers import require_one_header
from tarazu.items.clean import TRUTH
from tarazu.items.layout import Layout
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet
from tarazu.items.vocabulary import Vocabulary

MANY_VALUES = 10_000
"""Past this, a column is folded in the engine, and Python sees only a few of its values."""


class Vocabularies(NamedTuple):
    rows: RowSet
    reference: Vocabulary | None
    predictions: list[Vocabulary]

    @property
    def columns(self) -> list[Vocabulary]:
        return [self.reference, *self.predictions] if self.reference else self.predictions


def read_vocabularies(rows: RowSet, outputs: list[str], layout: Layout, reading: Reading) -> Vocabularies:
    known = {value.rpartition("=")[2] for value in reading.positive} | set(reading.positive)
    reference = None
    if TRUTH in rows:
        rows, values = _values(rows, TRUTH, known | {layout.names[TRUTH]}, reading)
        reference = labels.read_reference(TRUTH, layout.names[TRUTH], values, reading)
        if not reference.labels:
            raise InputError("cells.empty_reference", column=reference.name)
        known |= reference.distinct
    predictions = []
    for column in outputs:
        rows, values = _values(rows, column, known | {layout.names[column]}, reading)
        predictions.append(labels.read_predictions(column, layout.names[column], values, reference, reading))
    found = Vocabularies(rows, reference, predictions)
    require_one_header(found.columns)
    return found


def _values(rows: RowSet, column: str, known: set[str], reading: Reading) -> tuple[RowSet, list[Any]]:
    if rows.has_more_values(column, MANY_VALUES):
        rows = with_wrong_answers_merged(rows, column, known, reading)
    return rows, rows.distinct(column)
