"""Rows that are not what they are taken for: several models stacked, or several trained copies of each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import narwhals as nw

from tarazu.common.limits import MOST_MODELS
from tarazu.common.notes import Note, note
from tarazu.common.spelling import shown
from tarazu.common.table import Table
from tarazu.errors import InputError
from tarazu.items import names
from tarazu.items.layout import ID, MODEL_SUSPECT, Layout, rerun_suspect
from tarazu.items.pairing.columns import Column, take
from tarazu.items.rows import Rows
from tarazu.wording.messages import examples


def require_one_model(rows: Rows, table: Table, described: Sequence[str], layout: Layout) -> None:
    """Stacked models would be pooled, so that opposite gaps cancel. `described` are the reference and the groups."""
    if rows.has_more_values(MODEL_SUSPECT, MOST_MODELS):
        return
    models = sorted({shown(raw) for raw in rows.distinct(MODEL_SUSPECT)} - {""})
    if len(models) < 2:
        return
    name = layout.names[MODEL_SUSPECT]
    ids = [each for each in dict.fromkeys(table.columns) if names.suggests_id(each) and each.strip() != name]
    if _share_ids(table, name, ids) if ids else _have_the_same_items(rows, described):
        raise InputError("cells.stacked_models", column=name, models=examples(models))


def _share_ids(table: Table, model: str, ids: Sequence[str]) -> bool:
    """Whether the finest of the id columns has most of its values under more than one model."""
    columns = {f"{ID}{place}": Column(name) for place, name in enumerate(ids)}
    frame = take(table, columns | {MODEL_SUSPECT: Column(model)}).frame
    counts = {
        column: Rows(frame.group_by(column).agg(models=nw.col(MODEL_SUSPECT).n_unique())).aggregate(
            ids=nw.len(), shared=(nw.col("models") > 1).cast(nw.Int64).sum()
        )
        for column in columns
    }
    finest = max(counts.values(), key=lambda found: (found["ids"], -found["shared"]))
    return bool(finest["ids"] > 1 and 2 * finest["shared"] > finest["ids"])


def _have_the_same_items(rows: Rows, described: Sequence[str]) -> bool:
    """Without ids, the sign is that every model has the very same counts of each group and reference."""
    if not described or any(rows.has_more_values(column, MOST_MODELS) for column in described):
        return False
    tallies: dict[Any, Counter[Any]] = defaultdict(Counter)
    for (model, *values), count in rows.combinations([MODEL_SUSPECT, *described]).items():
        tallies[model][tuple(values)] = count
    first, *rest = tallies.values()
    return len(first) > 1 and all(tally == first for tally in rest)


def trained_copies(rows: Rows, layout: Layout) -> list[Note]:
    """A note if a column names folds or seeds, and every model has rows under each."""
    columns = [column for copy in layout.copies if (column := rerun_suspect(copy)) in layout.names]
    if not columns or len(columns) not in (1, len(layout.copies)) or rows.has_more_values(columns[0], MOST_MODELS):
        return []
    first, *rest = ({shown(raw) for raw in rows.distinct(column)} - {""} for column in columns)
    if len(first) < 2 or any(values != first for values in rest):
        return []
    name = layout.names[columns[0]]
    if not names.suggests_folds(name) and len(first) == rows.size():
        return []  # a seed for each item
    return [note("trained_copies", column=name, option="--fold" if names.suggests_folds(name) else "--run")]
