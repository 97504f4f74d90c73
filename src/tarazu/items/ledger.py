"""Accounting for every item: used, or left out for a stated reason."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import narwhals as nw
import numpy as np

from tarazu.common.notes import Note, note
from tarazu.common.reads import Reads
from tarazu.errors import InputError
from tarazu.items.cells.answers import Answers, counted_notes
from tarazu.items.clean import COUNT, TRUTH, UNLABELLED, Arrays, Ledger
from tarazu.items.layout import ID, Layout
from tarazu.items.pairing.keys import first_keys
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet
from tarazu.wording.messages import Message, examples

_MOST_MODELS_LISTED = 4


class CompleteRows(NamedTuple):
    rows: RowSet
    ledger: Ledger
    notes: list[Note]
    dropped: Arrays | None


def handle_missing(
    answers: Answers, groups: Sequence[str], filtered: int, layout: Layout, reading: Reading
) -> CompleteRows:
    """Leave out or fill in what is missing, as the user chose, and count the pending notes on what is left."""
    rows, notes, dropped = answers.rows, [], None
    left_out = {"filtered": filtered}
    incomplete = rows.with_nulls([TRUTH, *layout.outputs] if TRUTH in rows else layout.outputs)
    if TRUTH in incomplete:
        rows, left_out["missing_reference"] = _without_reference(rows, reading)
    lacking = _lacking(rows, [column for column in incomplete if column != TRUTH], layout)
    if lacking:
        _require_a_choice(rows, lacking, answers, layout, reading)
        code = "missing_drop" if reading.missing == "drop" else "missing_wrong"
        notes = [note(code, model=layout.model_of(run_index), count=count) for run_index, count in lacking.items()]
    if lacking and reading.missing == "drop":
        lacks = nw.any_horizontal(
            *(nw.col(layout.outputs[run_index]).is_null() for run_index in lacking), ignore_nulls=True
        )
        left_out["missing_prediction"] = rows.count([lacks])[0]
        dropped = _by_group(rows.filter(lacks), groups) if reading.is_audit else None
        rows = rows.filter(~lacks)
    elif lacking and answers.worst:
        rows = rows.with_columns({column: nw.coalesce(column, worst) for column, worst in answers.worst.items()})

    notes += counted_notes(answers.pending, rows)
    ledger = Ledger(rows.size(), {reason: count for reason, count in left_out.items() if count})
    require_items(ledger)
    return CompleteRows(rows, ledger, notes, dropped)


def require_items(ledger: Ledger) -> None:
    if ledger.used:
        return
    reasons = [Message(_REASONS[reason], count=count) for reason, count in ledger.left_out.items() if count]
    raise InputError("cells.nothing_left", reasons=examples(reasons)) if reasons else InputError("cells.no_rows")


_REASONS = {
    "filtered": "cells.left_by_filter",
    "missing_reference": "cells.left_without_reference",
    "missing_prediction": "cells.left_without_prediction",
}


def _without_reference(rows: RowSet, reading: Reading) -> tuple[RowSet, int]:
    truth = nw.col(TRUTH)
    if reading.is_audit and reading.reads not in (Reads.CELLS, Reads.NUMBERS, Reads.TEXTS, Reads.TRANSLATIONS):
        return rows.with_columns({TRUTH: truth.fill_null(UNLABELLED)}), 0
    return rows.filter(~truth.is_null()), rows.count([truth.is_null()])[0]


def _lacking(rows: RowSet, columns: Sequence[str], layout: Layout) -> dict[int, int]:
    """How many items each run has no output for."""
    counts = rows.count([nw.col(column).is_null() for column in columns])
    return {layout.outputs.index(column): count for column, count in zip(columns, counts, strict=True) if count}


def _require_a_choice(
    rows: RowSet, lacking: Mapping[int, int], answers: Answers, layout: Layout, reading: Reading
) -> None:
    may_be_wrong = answers.worst is not None and not reading.is_audit
    if reading.missing == "drop" or (reading.missing == "wrong" and may_be_wrong):
        return
    lines = []
    for run_index, count in list(lacking.items())[:_MOST_MODELS_LISTED]:
        where = None
        if layout.keys:
            ids = first_keys(rows.filter(nw.col(layout.outputs[run_index]).is_null()), layout.keys, 4)
            where = Message("cells.at_ids", column=layout.names[ID], ids=examples(ids, 3))
        lines.append(Message("cells.no_output", model=layout.model_of(run_index), count=count, where=where))
    if len(lacking) > _MOST_MODELS_LISTED:
        lines.append(Message("cells.more_lack_outputs", count=len(lacking) - _MOST_MODELS_LISTED))
    if may_be_wrong:
        raise InputError("cells.missing_wrong_or_drop", lines=lines)
    if reading.is_audit:
        raise InputError("cells.missing_in_audit", lines=lines)
    takes_a_range = reading.reads is Reads.SCORES
    raise InputError("cells.missing_without_worst" if takes_a_range else "cells.missing_never_wrong", lines=lines)


def _by_group(rows: RowSet, groups: Sequence[str]) -> Arrays:
    counts = dict(sorted(rows.combinations(groups).items())) if groups else {(): rows.size()}
    codes = {column: np.array([key[place] for key in counts]) for place, column in enumerate(groups)}
    return codes | {COUNT: np.array(list(counts.values()))}
