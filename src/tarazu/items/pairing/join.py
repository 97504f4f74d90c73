"""Several models' rows side by side, paired by id, with everything checked that can be."""

from collections.abc import Sequence
from typing import NamedTuple

import narwhals as nw

from tarazu.errors import InputError
from tarazu.items import engine
from tarazu.items.clean import TASK
from tarazu.items.layout import ID, Layout, present
from tarazu.items.pairing.agreement import merged, require_agreement, right_of
from tarazu.items.pairing.keys import first_keys, of_one_type, repeated_keys
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet, hold
from tarazu.wording.messages import examples

REPEAT = "repeat"


class JoinInput(NamedTuple):
    """Rows with an id: a wide table's, or one model's."""

    name: str
    rows: RowSet
    run_indexes: tuple[int, ...]  # whose outputs it holds


def join_parts(parts: Sequence[JoinInput], described: Sequence[str], layout: Layout, reading: Reading) -> RowSet:
    """One row for each item or, if it has repeats, for each item and repeat.

    The `described` columns are about the item rather than a model's answer.
    """
    tables = [
        part.rows.with_columns({present(run_index): nw.lit(1, nw.Int8) for run_index in part.run_indexes})
        for part in parts
    ]
    for column in [*layout.keys, *described] if len(parts) > 1 or layout.has_repeats else ():
        tables = of_one_type(tables, column)
    if TASK in layout.keys and len(parts) > 1:
        _require_same_tasks(parts, tables)
    keys = list(layout.keys)
    if layout.has_repeats:
        tables = [_with_repeats_numbered(rows, layout.keys) for rows in tables]
        keys.append(REPEAT)

    def join(some: Sequence[RowSet]) -> RowSet:
        """Halving keeps the work for many models at K log K."""
        if len(some) == 1:
            return some[0]
        left, right = join(some[: len(some) // 2]), join(some[len(some) // 2 :])
        rows = hold(engine.fully_joined(left.frame, right.frame, keys))
        for column in described:
            if column in left and column in right:
                rows = merged(rows, column, layout, reading)
        return rows

    rows = join(tables)
    if len(parts) > 1:
        _require_shared_ids(rows, parts, layout)
    return _alike_in_each_repeat(rows, described, layout, reading) if layout.has_repeats else rows


def _with_repeats_numbered(rows: RowSet, keys: Sequence[str]) -> RowSet:
    return hold(rows.frame.with_columns(nw.col(ID).rank("ordinal").over(*keys).alias(REPEAT)))


def _alike_in_each_repeat(rows: RowSet, described: Sequence[str], layout: Layout, reading: Reading) -> RowSet:
    for column in described:
        if column in rows:
            text = engine.as_text(column, rows.schema[column])
            rows = rows.with_columns({right_of(column): nw.when(text.str.strip_chars() != "").then(text)})
            rows = rows.with_columns({column: nw.col(right_of(column)).min().over(*layout.keys)})
            require_agreement(rows, column, layout, reading)
            rows = rows.without([right_of(column)])
    return hold(rows.frame)


def _require_same_tasks(parts: Sequence[JoinInput], tables: Sequence[RowSet]) -> None:
    tasks = [set(rows.distinct(TASK)) for rows in tables]
    every = set().union(*tasks)
    for part, own in zip(parts, tasks, strict=True):
        if lacking := every - own:
            raise InputError("pairing.tasks_differ", name=part.name, tasks=examples(sorted(map(str, lacking))))


def _require_shared_ids(rows: RowSet, parts: Sequence[JoinInput], layout: Layout) -> None:
    """Ids that are written in two ways would otherwise pass for missing outputs."""
    marks = [present(part.run_indexes[0]) for part in parts]
    if not rows.with_nulls(marks):
        return
    rows = rows.with_columns({"holders": nw.sum_horizontal(*(nw.col(mark).cast(nw.Int32) for mark in marks))})
    shared = rows.count([(nw.col(mark) == 1) & (nw.col("holders") > 1) for mark in marks])
    for part, mark, count in zip(parts, marks, shared, strict=True):
        if not count and (own := first_keys(part.rows, layout.keys, 3)):
            rest = first_keys(rows.filter(nw.col(mark).is_null()), layout.keys, 3)
            raise InputError("pairing.no_shared_ids", name=part.name, own=examples(own), others=examples(rest))


def join_side(rows: RowSet, side: RowSet, name: str, keys: Sequence[str]) -> RowSet:
    """Add the side table's columns. Its rows for other ids are ignored, whatever they hold."""
    if engine.is_local(rows.frame) != engine.is_local(side.frame):
        raise InputError("pairing.mixed_engines")
    for key in keys:
        rows, side = of_one_type([rows, side], key)
    wanted = hold(side.frame.join(rows.frame.select(*keys), on=list(keys), how="semi"))
    if repeated_keys(wanted, keys):
        wanted = hold(wanted.frame.unique())
        if twice := repeated_keys(wanted, keys):
            raise InputError("pairing.side_differs", name=name, ids=examples(twice))
    if not wanted.size() and rows.size():
        theirs, ours = (examples(first_keys(each, keys, 3)) for each in (side, rows))
        raise InputError("pairing.side_has_no_ids", name=name, theirs=theirs, ours=ours)
    return hold(rows.frame.join(wanted.frame, on=list(keys), how="left"))
