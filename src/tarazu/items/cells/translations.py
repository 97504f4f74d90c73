"""Translations and summaries, as they were written: BLEU and chrF have their own rules for case and punctuation."""

from collections.abc import Mapping
from typing import Any

import narwhals as nw

from tarazu.common.reads import BETWEEN_REFERENCES
from tarazu.errors import InputError
from tarazu.items.cells import lists
from tarazu.items.cells.answers import Answers, PendingNote
from tarazu.items.cells.free_text import as_texts, held
from tarazu.items.clean import TRUTH
from tarazu.items.layout import Layout, present
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet


def read_translations(rows: RowSet, layout: Layout, reading: Reading) -> Answers:
    """An empty output is a text that matches nothing. An empty reference is missing, unless a harness scored it."""
    rows, pending = as_texts(held(rows), [TRUTH, *layout.outputs]), []
    if not layout.is_log:
        rows = _without_lists(rows, layout, reading)
        rows = _without(rows, TRUTH, ["", *reading.na])
    for run_index, column in enumerate(layout.outputs):
        text = nw.col(column).fill_null("")
        text = nw.when(~nw.col(present(run_index)).is_null()).then(text) if present(run_index) in rows else text
        rows = _without(rows.with_columns({column: text}), column, list(reading.na))
        rows = rows.with_columns({f"{column}_is_empty": nw.col(column).str.strip_chars() == ""})
        pending.append(PendingNote(f"{column}_is_empty", "empty_outputs", {"model": layout.model_of(run_index)}, True))
    return Answers(rows, dict.fromkeys(layout.outputs, nw.lit("")), pending=pending)


def _without(rows: RowSet, column: str, unwanted: list[str]) -> RowSet:
    is_kept = ~nw.col(column).str.strip_chars().is_in(unwanted)
    return rows.with_columns({column: nw.when(is_kept).then(nw.col(column))}) if unwanted else rows


def _without_lists(rows: RowSet, layout: Layout, reading: Reading) -> RowSet:
    """A list of texts is an item's several references, or an output's only text."""
    for column in (TRUTH, *layout.outputs):
        found = lists.lists_in(rows, column)
        found = {raw: each for raw, each in found.items() if all(isinstance(text, str | None) for text in each)}
        if column != TRUTH and not (found and lists.are_most(rows, column, found)):
            continue  # a few are what the model wrote
        if reading.lists != "any" or column != TRUTH:
            _require_whole_texts(found, column, layout)
        joined = {raw: BETWEEN_REFERENCES.join(filter(None, each)) for raw, each in found.items()}
        rows = rows.recode({"joined": Recoding(column, joined, str)})
        rows = rows.with_columns({column: nw.coalesce("joined", column)}).without(["joined"])
    return rows


def _require_whole_texts(found: Mapping[str, list[Any]], column: str, layout: Layout) -> None:
    several = [raw for raw, each in found.items() if len(each) > 1]
    are_words = not any(" " in (text or "").strip() for raw in several for text in found[raw])
    if several and column != TRUTH:
        raise InputError("cells.several_outputs", column=layout.names[column], example=min(several))
    if several and are_words:
        raise InputError("cells.words_or_references", column=layout.names[column], example=min(several))
