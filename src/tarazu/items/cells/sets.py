"""--lists set: each cell is a set of labels, a vector of 0 and 1 with a place for each label, or a set of spans."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray

from tarazu.common.limits import MOST_CLASSES
from tarazu.common.notes import Note, note
from tarazu.common.reads import Reads
from tarazu.common.spelling import natural_order
from tarazu.items import engine
from tarazu.items.cells import lists, spans, tags, vectors
from tarazu.items.cells.answers import Answers
from tarazu.items.cells.classes import too_many_classes
from tarazu.items.checks.classes import require_shared_labels
from tarazu.items.checks.sets import require_no_tags, require_readable_lists
from tarazu.items.clean import CLUSTER, COUNT, ITEMS, OTHER, TRUTH, UNLABELLED
from tarazu.items.layout import Layout
from tarazu.items.literals import Cells, has_nested, members
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet, hold
from tarazu.items.vocabulary import Vocabulary, label_of

_ITEM, _SET, _MEMBER, _CLASS = "item_number", "label_set", "member", "own_class"

Member = tuple[str, Hashable]
"""A member of a set: the label of its class and, for a span, its fields."""


class _Sets(NamedTuple):
    """One column's classes, and the set in each of its cells."""

    classes: Vocabulary
    of_cells: Mapping[Any, frozenset[Member]]  # for each that is not missing


def read_sets(rows: RowSet, layout: Layout, reading: Reading) -> Answers:
    """Each distinct set gets a code. The classes are those that the reference or any model has."""
    columns = [TRUTH, *layout.outputs] if TRUTH in rows else layout.outputs
    values = {column: rows.distinct(column) for column in columns}
    if reading.wants_spans and not tags.has_spans(values):
        return tags.read_tags(rows, values, layout, reading)
    if plain_vectors := vectors.read_plain(values):
        return vectors.coded(rows, plain_vectors, layout, reading)
    cells = {column: {raw: members(raw) for raw in values[column]} for column in columns}
    plain = [lists.plain_labels(column, layout.names[column], cells[column], reading) for column in columns]
    listed = [[found for found in own.values() if found is not None] for own in cells.values()]
    if reading.labels != "exact":
        require_readable_lists(plain, listed)
    leading, notes = next((own for own in listed if any(own)), []), []
    if has_nested(leading):
        shape = spans.shape_of([spans.fields_of(member) for found in leading for member in found])
        found = [_of_spans(each, cells[each.column], shape, reading) for each in plain]
        notes = [note("spans", fields=shape.fields, class_field=tuple(filter(None, [shape.class_field])))]
    elif width := vectors.common_width(listed):
        return vectors.coded(rows, [vectors.read(each, cells[each.column], width) for each in plain], layout, reading)
    else:
        found = [_of_labels(each, cells[each.column], reading) for each in plain]
    if reading.labels != "fold":
        require_no_tags(rows, found[0].classes, cells)
    if TRUTH in rows and reading.labels != "exact":
        require_shared_labels(found[0].classes, [each.classes for each in found[1:]])
    return _coded(rows, found, notes, layout, reading)


def _coded(rows: RowSet, found: Sequence[_Sets], notes: list[Note], layout: Layout, reading: Reading) -> Answers:
    sets = {each for column in found for each in column.of_cells.values()}
    codes = {each: code for code, each in enumerate(sets)}
    for vocabulary, of_cells in found:
        mapping = {raw: codes[each] for raw, each in of_cells.items()}
        rows = rows.recode({vocabulary.column: Recoding(vocabulary.column, mapping)})
    worst = dict.fromkeys(layout.outputs, nw.lit(OTHER))
    if reading.reads is Reads.LABELS:
        return Answers(rows, worst, notes)
    names: dict[str, str] = {}
    for vocabulary, _ in (*found[1:], found[0]):  # the reference's spelling has the last word
        names |= dict(zip(sorted(vocabulary.distinct, key=natural_order), vocabulary.spellings(), strict=True))
    if len(names) > MOST_CLASSES:
        raise too_many_classes(found[0].classes.name)
    classes = {label: code for code, label in enumerate(sorted(names, key=natural_order))}
    numbers = {member: number for number, member in enumerate(sorted(frozenset().union(*sets)))}
    triples = [(code, numbers[member], classes[member[0]]) for each, code in codes.items() for member in each]
    in_order = tuple(names[label] for label in classes) or ("",)  # the sums need a class, even if no set has any
    return Answers(rows, worst, notes, classes=in_order, set_members=np.array(triples, int).reshape(-1, 3))


def _of_labels(plain: Vocabulary, cells: Cells, reading: Reading) -> _Sets:
    vocabulary, sets = lists.read_labels(plain, cells, reading)
    as_members: dict[str, Member] = {label: (label, ()) for label in vocabulary.distinct}
    return _Sets(vocabulary, {raw: frozenset(map(as_members.__getitem__, each)) for raw, each in sets.items()})


def _of_spans(plain: Vocabulary, cells: Cells, shape: spans.SpanShape, reading: Reading) -> _Sets:
    """A plain cell is one wrong span."""
    listed = {raw: [*filter(None, map(spans.fields_of, found))] for raw, found in cells.items() if found is not None}
    spans.require_fields((span for found in listed.values() for span in found), shape, plain.name)
    listed |= {raw: [{}] for raw in plain.labels}
    spelt = {spans.class_of(span, shape) for found in listed.values() for span in found}
    classes = {text: label_of(text, reading) for text in spelt}
    sets = {
        raw: frozenset((classes[spans.class_of(span, shape)], spans.identity(span, shape, reading)) for span in found)
        for raw, found in listed.items()
    }
    return _Sets(Vocabulary(plain.column, plain.name, classes), sets)


def a_row_for_each_member(rows: RowSet, set_members: NDArray[np.int_], layout: Layout) -> RowSet:
    """A row for each member that any side has, with its class or else OTHER on each side; or one row, if none has."""
    columns = [TRUTH, *layout.outputs] if TRUTH in rows else layout.outputs
    frame = rows.frame.with_columns(nw.col(columns).cast(nw.Int64))
    if CLUSTER not in rows and COUNT in rows:
        frame = engine.repeated(frame, COUNT)
    frame = hold(engine.numbered(frame, _ITEM)).frame
    in_sets = engine.in_engine_of(frame, pl.DataFrame(set_members, [_SET, _MEMBER, _CLASS], orient="row"))

    sides = nw.concat(
        [
            frame.select(_ITEM, nw.col(column).alias(_SET), side=nw.lit(side, nw.Int16))
            for side, column in enumerate(columns)
        ]
    )
    of_sides = {
        f"{column}_class": nw.when(nw.col("side") == side).then(nw.col(_CLASS)) for side, column in enumerate(columns)
    }
    members = (
        sides.join(in_sets, on=_SET).with_columns(**of_sides).group_by(_ITEM, _MEMBER).agg(nw.col(*of_sides).max())
    )
    frame = frame.join(members, on=_ITEM, how="left")
    for column, own in zip(columns, of_sides, strict=True):
        absent = nw.when(nw.col(column) == UNLABELLED).then(UNLABELLED).otherwise(OTHER)
        frame = frame.with_columns(nw.coalesce(own, absent).alias(column))
    is_first = (nw.col(_MEMBER) == nw.col(_MEMBER).min().over(_ITEM)).fill_null(True)
    frame = frame.with_columns(is_first.cast(nw.Int64).alias(ITEMS)).drop(_MEMBER, *of_sides)
    return hold(frame.drop(_ITEM) if CLUSTER in rows else frame.rename({_ITEM: CLUSTER}))
