"""Ids that repeat because a column divides each item's rows, as one that tells helpfulness from toxicity does."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import narwhals as nw

from tarazu.common.notes import Note, note
from tarazu.common.spelling import fold, is_number, is_yes_no, natural_order, tidy
from tarazu.common.table import InputTable
from tarazu.items import names
from tarazu.items.columns import NamedColumn
from tarazu.items.roles import Roles
from tarazu.items.rows import RowSet, hold
from tarazu.items.survey import low_cardinality_columns
from tarazu.wording.messages import Message, Verbatim, examples

_MOST_VALUES = 200
_EVEN = 0.95
"""The least mean(n)² / mean(n²), where n counts the rows of an item and a value. Repeated runs' answers have less."""


class Divider(NamedTuple):
    column: str
    values: tuple[str, ...]

    def note_of_average(self) -> Note:
        return note("averaged_over", column=self.column, values=self.values, leads=True)


def advice_on_repeats(divider: Divider | None, is_wide: bool, roles: Roles, is_audit: bool) -> Message:
    """With a divider, averaging is offered only if its values are numbers, which may count runs."""
    if divider is None and is_wide and roles.models.count in ("one", "one or two"):
        return Message("pairing.if_stacked" if is_audit else "pairing.if_stacked_or_runs")
    if divider is None:
        return Message("pairing.remove_repeats" if is_audit else "pairing.if_runs")
    column, values = divider
    if roles.model_column is None and roles.pred is not None and names.suggests_model(column):
        remedy = Message("pairing.name_the_models")
    elif not is_audit and roles.task is None and names.suggests_tasks(column):
        remedy = Message("pairing.name_the_tasks")
    else:
        remedy = Message("pairing.keep_one", condition=Verbatim(shlex.quote(f"{column}={values[0]}")))
    if_runs = Message("pairing.if_they_count_runs") if all(map(is_number, values)) else None
    return Message("pairing.divided", column=column, values=examples(values), remedy=remedy, if_runs=if_runs)


def find_divider(tables: Sequence[InputTable], free: Sequence[str], roles: Roles) -> Divider | None:
    """A column that --where holds to one value divides nothing. Logs and votes repeat their items on purpose."""
    if tables[0].log or roles.winner:
        return None
    fixed = [name for name, values in roles.where.items() if len(values) == 1]
    named = [roles.id, roles.model_column, roles.task, roles.run, roles.fold, *fixed]
    keys = {f"key{place}": NamedColumn(name) for place, name in enumerate(named) if name is not None}
    return next(filter(None, (_finest(table, keys, free) for table in tables)), None)


def _finest(table: InputTable, keys: Mapping[str, NamedColumn], free: Sequence[str]) -> Divider | None:
    """The column, of the `free` ones, that most finely divides the rows which have the same `keys`."""
    keys = {alias: column for alias, column in keys.items() if table.find(column.name) is not None}
    rows, candidates = low_cardinality_columns(
        table, (each for each in free if not names.suggests_repeats(each)), _MOST_VALUES, keys
    )
    if rows is None:
        return None
    rows = hold(rows.frame.filter(nw.len().over(*keys) > 1))
    items = RowSet(rows.frame.select(*keys).unique()).size()
    found = []
    for alias, name in candidates.items():
        values = [] if rows.has_more_values(alias, _MOST_VALUES) else sorted(rows.distinct(alias), key=natural_order)
        if len(values) > 1 and not _are_runs_or_marks(values) and _divides(rows, [*keys], alias, items, len(values)):
            found.append(Divider(name, tuple(values)))
    return max(found, key=lambda each: (not is_number(each.values[0]), len(each.values)), default=None)


def _are_runs_or_marks(values: Sequence[str]) -> bool:
    """Such as run_1 and run_2, or pass and fail."""
    stems = {re.sub(r"[\W_]*\d+$", "", value) for value in values}
    return all(map(names.suggests_repeats, stems)) or is_yes_no({fold(tidy(value)) for value in values})


def _divides(rows: RowSet, keys: Sequence[str], column: str, items: int, values: int) -> bool:
    """Whether an item has most of the values, and about as many rows with each."""
    size = nw.col("size").cast(nw.Float64)
    cells = RowSet(rows.frame.group_by(*keys, column).agg(size=nw.len()))
    found = cells.aggregate(cells=nw.len(), mean=size.mean(), square=(size * size).mean())
    return bool(found["cells"] > items * max(1.5, values / 2) and found["mean"] ** 2 >= _EVEN * found["square"])
