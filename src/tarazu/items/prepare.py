"""The stage's two steps: `pair` once for a call, and then `read_items` for each measure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import narwhals as nw
import polars as pl

from tarazu.common.notes import Note, note
from tarazu.common.reads import Reads
from tarazu.common.table import Frame, Inputs
from tarazu.errors import OptionError
from tarazu.items import clusters, engine, filters, ledger, repeats, sampling
from tarazu.items.cells import groups, read, sets
from tarazu.items.cells.answers import Answers
from tarazu.items.cells.numbers import NumberReader
from tarazu.items.checks.rows import require_one_model, trained_copies
from tarazu.items.clean import (
    CLUSTER,
    COUNT,
    ITEMS,
    SIZE,
    TRUTH,
    WEIGHT,
    Arrays,
    Grouping,
    Items,
    Ledger,
    decision,
    gold,
    group,
    runs,
)
from tarazu.items.layout import FREQUENCY, Layout
from tarazu.items.loading import load
from tarazu.items.pairing.assemble import assemble
from tarazu.items.pairing.class_columns import with_class_columns
from tarazu.items.pairing.sources import conditions_of
from tarazu.items.roles import Reading, Roles
from tarazu.items.rows import HeldRowSet, RowSet


@dataclass(frozen=True)
class PairedRows:
    """A row for each item, or each run of one, with its groups as codes. The reference and outputs are not yet read."""

    rows: RowSet
    layout: Layout
    numbers: NumberReader
    parsed: Sequence[str]  # the reference and outputs that were parsed as numbers while the rows were loaded
    by: Sequence[str]  # the columns of --by
    groupings: Mapping[str, Grouping]
    filtered: int  # the items that --where left out
    notes: Sequence[Note]


def pair(inputs: Inputs, roles: Roles, reading: Reading) -> PairedRows:
    """The one pass over the input. Its rows serve each of `reading.all_reads`."""
    inputs, class_columns = with_class_columns(inputs, roles)
    frame, layout, filtered, on_pairing = assemble(inputs, roles, reading)
    layout = replace(layout, class_columns=class_columns)

    @cache
    def unsplit() -> Frame:
        if layout.keys:  # pairing has held the rows
            return frame
        inputs.keep()
        return assemble(inputs, roles, reading).frame

    numbers = NumberReader(reading, layout.names, layout.decimal_commas, unsplit)
    conditions, parsed = conditions_of(roles, layout.sides), read.always_numbers(layout, reading)
    if Reads.TRANSLATIONS in reading.all_reads and not engine.is_local(frame):
        raise OptionError("cells.no_n_grams_in_spark")
    rows = _load(frame, parsed, inputs, layout, roles, numbers)
    if FREQUENCY in rows:
        rows = sampling.with_frequency(rows, numbers)
    ledger.require_items(Ledger(rows.size(), {"filtered": filtered}))
    if conditions:
        marked = filters.marked([rows], conditions, numbers)
        (rows,), lost = filters.apply_marks(marked, layout.keys if layout.has_repeats else [], numbers)
        filtered += lost
        ledger.require_items(Ledger(rows.size(), {"filtered": filtered}))

    by = [group(place) for place in range(len(roles.by))]
    require_one_model(rows, inputs.tables[0], [each for each in (TRUTH, *by) if each in rows], layout)
    notes = [*_readers_notes(inputs), *on_pairing, *trained_copies(rows, layout)]
    rows, groupings, merged = groups.read_groupings(rows, layout, roles, numbers)
    return PairedRows(rows, layout, numbers, parsed, by, groupings, filtered, notes + merged)


def read_items(paired: PairedRows, reading: Reading) -> Items:
    """One clean row for each item, as one measure reads it, and the account of the rest."""
    rows, layout, numbers = paired.rows, paired.layout, replace(paired.numbers, reading=reading)
    if unparsed := [column for column in read.number_columns(layout, reading) if column not in paired.parsed]:
        rows = rows.having(numbers.split(rows.frame, unparsed))
    answers = read.read_answers(rows, layout, numbers)
    if layout.has_repeats or reading.reads is Reads.RUNS:
        answers = repeats.combine(answers, layout, reading)
    rows, account, missing, dropped = ledger.handle_missing(answers, paired.by, paired.filtered, layout, reading)
    notes = [*paired.notes, *answers.notes, *missing]

    if WEIGHT in rows:
        rows, weighted = sampling.with_weights(rows, numbers)
        notes += weighted
    rows, cluster = clusters.with_cluster(rows, layout, reading)
    if cluster is not None and CLUSTER not in layout.names:
        notes.insert(0, note("cluster_found", column=cluster))
    if answers.set_members is not None:
        rows = sets.a_row_for_each_member(rows, answers.set_members, layout)
    return Items(
        rows=_handed_on(rows, list(paired.groupings), answers, layout, reading),
        models=layout.models,
        ledger=account,
        notes=tuple(notes),
        groupings=paired.groupings,
        classes=answers.classes,
        has_chances=bool(answers.chances),
        is_binary=answers.is_binary,
        has_repeats=layout.has_repeats,
        are_shares=answers.are_shares,
        cluster=cluster,
        truth=layout.names.get(TRUTH),
        dropped=dropped,
        shown=layout.shown,
    )


def _load(
    frame: Frame, parsed: Sequence[str], inputs: Inputs, layout: Layout, roles: Roles, numbers: NumberReader
) -> RowSet:
    reading = numbers.reading
    others = [column for column in (WEIGHT, FREQUENCY, *map(gold, layout.run_indexes)) if column in layout.names]
    frame = numbers.split(frame, [*parsed, *others, *groups.banded(roles)])
    frame = read.binarized(frame, layout, reading)
    needs_each_row = layout.keys or layout.candidates or CLUSTER in layout.names or reading.for_flips

    def look_at_first(first: RowSet) -> None:
        if FREQUENCY not in first and not any(column in first for column in conditions_of(roles, layout.sides)):
            groups.refuse_early(first, layout, roles, reading)
            read.refuse_early(first, layout, reading)

    return load(
        frame,
        in_memory=inputs.tables[0].in_memory or bool(layout.keys),
        may_tally=not needs_each_row and reading.lists != "set",
        scratch_file=inputs.scratch_file,
        look_at_first=look_at_first,
    )


def _readers_notes(inputs: Inputs) -> list[Note]:
    tables = filter(None, (*inputs.tables, inputs.side))
    found = (each for table in tables for each in (*table.notes, *(table.log.notes if table.log else ())))
    return list(dict.fromkeys(found))


def _handed_on(
    rows: RowSet, groupings: list[str], answers: Answers, layout: Layout, reading: Reading
) -> Frame | Arrays:
    """Only the columns that are promised, without a null."""
    optional = [COUNT, WEIGHT, CLUSTER, ITEMS, *map(decision, layout.run_indexes), *answers.chances]
    if not layout.has_repeats:  # the means of repeats are scores
        optional.append(TRUTH)
    if reading.reads is Reads.RUNS:
        optional += map(runs, layout.run_indexes)
    fills = {gold(run_index): float("nan") for run_index in layout.run_indexes if gold(run_index) in layout.names}
    if SIZE in rows and rows.count([~nw.col(SIZE).is_null()])[0]:
        fills[SIZE] = 1.0
    rows = rows.with_columns(
        {column: nw.col(column).cast(nw.Float64).fill_null(fill) for column, fill in fills.items()}
    )
    columns = [*(column for column in optional if column in rows), *layout.outputs, *groupings, *fills]

    if reading.for_flips:
        frame = rows.frame.sort(*layout.keys) if layout.keys else rows.frame
        return frame.select(*dict.fromkeys([*columns, *layout.shown]))
    if not isinstance(rows, HeldRowSet):
        return rows.frame.select(*columns)
    series = [rows.table.get_column(column) for column in columns]
    if any(each.dtype == pl.String for each in series):
        return rows.select(columns).frame
    arrays = {each.name: each.to_numpy() for each in series}
    if answers.is_binary:
        arrays |= {column: arrays[column] != 0 for column in layout.outputs if arrays[column].dtype.kind == "f"}
    return arrays
