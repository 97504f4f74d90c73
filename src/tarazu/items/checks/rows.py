"""Rows that are not what they are taken for: stacked models, several trained copies of each, or out of order."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count, takewhile
from typing import Any

import narwhals as nw
import polars as pl

from tarazu.common.limits import MOST_MODELS
from tarazu.common.notes import Note, note
from tarazu.common.spelling import shown
from tarazu.common.table import InputTable
from tarazu.errors import InputError
from tarazu.items import engine, names
from tarazu.items.columns import NamedColumn, select_columns
from tarazu.items.layout import ID, Layout, model_suspect, rerun_suspect
from tarazu.items.rows import RowSet, hold
from tarazu.wording.messages import examples

_MODELS_FOR_EACH_ID = 1.5
"""On average. Two stacked models come near 2 even if each lacks some items."""


def require_one_model(rows: RowSet, table: InputTable, described: Sequence[str], layout: Layout) -> None:
    """Stacked models would be pooled, so that opposite gaps cancel. `described` are the reference and the groups."""
    for column in takewhile(rows.__contains__, map(model_suspect, count())):
        if rows.has_more_values(column, MOST_MODELS):
            continue
        name, models = layout.names[column], sorted({shown(raw) for raw in rows.distinct(column)} - {""})
        if len(models) < 2:
            continue
        by_ids = _are_stacked_by_ids(table, name)
        if _have_the_same_items(rows, column, described) if by_ids is None else by_ids:
            raise InputError("cells.stacked_models", column=name, models=examples(models))


def _are_stacked_by_ids(table: InputTable, model: str) -> bool | None:
    """Whether the finest id column has its values once for each model. None if no column tells the items apart."""
    ids = [name for name in dict.fromkeys(table.columns) if names.suggests_id(name) and name.strip() != model]
    if not ids:
        return None
    table.keep()
    columns = {f"{ID}{place}": NamedColumn(name) for place, name in enumerate(ids)}
    rows = hold(select_columns(table, columns | {"model": NamedColumn(model)}).frame)
    if any(_MODELS_FOR_EACH_ID * rows.n_unique(column) > rows.size() for column in columns):
        return False

    def shape(column: str) -> dict[str, Any]:
        pairs = RowSet(rows.frame.group_by(column, "model").agg(size=nw.len()))
        size = nw.col("size")
        return pairs.aggregate(ids=nw.col(column).n_unique(), pairs=nw.len(), least=size.min(), most=size.max())

    finest = max(map(shape, columns), key=lambda found: (found["ids"], -found["pairs"]))
    if finest["pairs"] < _MODELS_FOR_EACH_ID * finest["ids"]:
        return False
    return True if finest["ids"] > 1 and finest["least"] == finest["most"] else None


def _have_the_same_items(rows: RowSet, model_column: str, described: Sequence[str]) -> bool:
    """Without ids, the sign is that every model has the very same counts of each group and reference."""
    if not described or any(rows.has_more_values(column, MOST_MODELS) for column in described):
        return False
    tallies: dict[Any, Counter[Any]] = defaultdict(Counter)
    for (model, *values), size in rows.combinations([model_column, *described]).items():
        tallies[model][tuple(values)] = size
    first, *rest = tallies.values()
    return len(first) > 1 and all(tally == first for tally in rest)


def trained_copies(rows: RowSet, layout: Layout) -> list[Note]:
    """A note if a column names folds or seeds, and every model has rows under each."""
    columns = [column for run_index in layout.run_indexes if (column := rerun_suspect(run_index)) in layout.names]
    if not columns or len(columns) not in (1, len(layout.run_indexes)) or rows.has_more_values(columns[0], MOST_MODELS):
        return []
    first, *rest = ({shown(raw) for raw in rows.distinct(column)} - {""} for column in columns)
    if len(first) < 2 or any(values != first for values in rest):
        return []
    name = layout.names[columns[0]]
    if not names.suggests_folds(name) and len(first) == rows.size():
        return []  # a seed for each item
    return [note("trained_copies", column=name, option="--fold" if names.suggests_folds(name) else "--run")]


def require_one_order(tables: Sequence[InputTable]) -> None:
    """Stop if tables that are paired by position have the same ids in different orders."""
    first, *rest = tables
    for name in filter(names.suggests_id, first.columns):
        for table in (each for each in rest if each.find(name) is not None):
            ours, theirs = (_ids(each, name) for each in (first, table))
            if not ours.equals(theirs) and ours.is_unique().all() and ours.sort().equals(theirs.sort()):
                raise InputError("pairing.other_order", one=first.name, other=table.name, column=name)


def _ids(table: InputTable, name: str) -> pl.Series:
    table.keep()
    frame = select_columns(table, {"id": NamedColumn(name)}).frame
    return engine.collect(frame.select(engine.as_text("id", frame.collect_schema()["id"]))).to_series()
