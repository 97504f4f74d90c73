"""--lists set: each cell is a set of labels, a vector of 0 and 1 with a place for each label, or a set of spans."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

import narwhals as nw
import polars as pl

from tarazu.common.limits import MOST_CLASSES
from tarazu.common.notes import Note, note
from tarazu.common.reads import Reads
from tarazu.common.spelling import YES, as_text, fold, natural_order, tidy
from tarazu.errors import InputError
from tarazu.items import engine
from tarazu.items.cells import lists, spans
from tarazu.items.cells.answers import Answers
from tarazu.items.cells.classes import too_many_classes
from tarazu.items.checks.classes import require_shared_labels
from tarazu.items.checks.sets import require_no_tags, require_readable_lists
from tarazu.items.clean import CLUSTER, COUNT, ITEMS, OTHER, TRUTH, UNLABELLED
from tarazu.items.layout import Layout
from tarazu.items.literals import Cells, has_nested
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading
from tarazu.items.rows import Rows, hold
from tarazu.items.vocabulary import Vocabulary, label_of

_ITEM, _SET, _MEMBER, _CLASS = "item_number", "label_set", "member", "own_class"

Member = tuple[str, Hashable]
"""Its class's label, and what tells it from others of that class."""


class _Sets(NamedTuple):
    """Of one column."""

    classes: Vocabulary
    of_cells: Mapping[Any, frozenset[Member]]  # for each that is not missing


def read_sets(rows: Rows, layout: Layout, reading: Reading) -> Answers:
    """Each distinct set gets a code. The classes are those that the reference or any model has."""
    columns = [TRUTH, *layout.outputs] if TRUTH in rows else layout.outputs
    found, notes = _read(rows, columns, layout, reading)
    first, *rest = (each.classes for each in found)
    if TRUTH in rows and reading.labels != "exact":
        require_shared_labels(first, rest)
    sets = {each for column in found for each in column.of_cells.values()}
    codes = {each: code for code, each in enumerate(sets)}
    rows = rows.recode(
        {
            column: Recoding(column, {raw: codes[each] for raw, each in own.of_cells.items()})
            for column, own in zip(columns, found, strict=True)
        }
    )
    worst = dict.fromkeys(layout.outputs, nw.lit(OTHER))
    if reading.reads is Reads.LABELS:
        return Answers(rows, worst, notes)
    names: dict[str, str] = {}
    for vocabulary in (*rest, first):  # the reference's spelling has the last word
        names |= dict(zip(sorted(vocabulary.distinct, key=natural_order), vocabulary.spellings(), strict=True))
    if len(names) > MOST_CLASSES:
        raise too_many_classes(first.name)
    classes = {label: code for code, label in enumerate(sorted(names, key=natural_order))}
    members = {member: code for code, member in enumerate(sorted(frozenset().union(*sets)))}
    label_sets = [{members[member]: classes[member[0]] for member in each} for each in sets]
    in_order = tuple(names[label] for label in classes) or ("",)  # the sums need a class, even if no set has any
    return Answers(rows, worst, notes, classes=in_order, label_sets=label_sets)


def _read(rows: Rows, columns: Sequence[str], layout: Layout, reading: Reading) -> tuple[list[_Sets], list[Note]]:
    cells = [lists.cells_of(rows, column) for column in columns]
    plain = [
        lists.plain_labels(each, layout.names[each], own, reading) for each, own in zip(columns, cells, strict=True)
    ]
    listed = [[found for found in own.values() if found is not None] for own in cells]
    if reading.labels != "exact":
        require_readable_lists(plain, listed)
    leading = next((own for own in listed if any(own)), [])
    sides, notes = list(zip(plain, cells, strict=True)), []
    if has_nested(leading):
        shape = spans.shape_of([spans.fields_of(member) for found in leading for member in found])
        found = [_of_spans(*each, shape, reading) for each in sides]
        notes = [note("spans", fields=shape.fields, class_field=tuple(filter(None, [shape.class_field])))]
    elif width := _width_of_vectors(listed):
        return [_of_vectors(*each, width) for each in sides], [note("vectors", count=width)]
    else:
        found = [_of_labels(*each, reading) for each in sides]
    if reading.labels != "fold":
        require_no_tags(rows, found[0].classes, dict(zip(columns, cells, strict=True)))
    return found, notes


def _of_labels(plain: Vocabulary, cells: Cells, reading: Reading) -> _Sets:
    vocabulary, sets = lists.read_labels(plain, cells, reading)
    members: dict[str, Member] = {label: (label, ()) for label in vocabulary.distinct}
    return _Sets(vocabulary, {raw: frozenset(map(members.__getitem__, each)) for raw, each in sets.items()})


def _width_of_vectors(listed: Sequence[Sequence[list[Any]]]) -> int | None:
    """[0, 1] may be a set of two codes. It is a vector if a value repeats in some list, or no list is otherwise."""
    widths = [lists.vector_width(own) for own in listed]
    for width, own in zip(widths, listed, strict=True):
        if width and any(len(set(found)) < width for found in own):
            return width
    return widths[0] if len(set(widths)) == 1 else None


def _of_vectors(plain: Vocabulary, cells: Cells, width: int) -> _Sets:
    """The labels are the positions, from 0."""
    vectors = {raw: found for raw, found in cells.items() if found is not None}
    if plain.labels or (vectors and lists.vector_width(vectors.values()) != width):
        unlike = [*plain.labels, *(raw for raw, found in vectors.items() if lists.vector_width([found]) != width)]
        raise InputError(
            "cells.no_vector", column=plain.name, example=min(map(as_text, unlike or vectors)), width=width
        )
    yes = {each for each in set().union(*vectors.values()) if fold(tidy(as_text(each))) in YES}
    places: list[Member] = [(str(place), ()) for place in range(width)]
    sets = {raw: frozenset(compress(places, map(yes.__contains__, found))) for raw, found in vectors.items()}
    return _Sets(Vocabulary(plain.column, plain.name, {label: label for label, _ in places}), sets)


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


def a_row_for_each_member(rows: Rows, label_sets: Sequence[Mapping[int, int]], layout: Layout) -> Rows:
    """A row for each member that any side has, with its class or else OTHER on each side; or one row, if none has."""
    columns = [TRUTH, *layout.outputs] if TRUTH in rows else layout.outputs
    frame = rows.frame.with_columns(nw.col(columns).cast(nw.Int64))
    if CLUSTER not in rows and COUNT in rows:
        frame = engine.repeated(frame, COUNT)
    frame = hold(engine.numbered(frame, _ITEM)).frame
    triples = [(code, *member) for code, each in enumerate(label_sets) for member in each.items()]
    schema = dict.fromkeys((_SET, _MEMBER, _CLASS), pl.Int64)
    in_sets = engine.in_engine_of(frame, pl.DataFrame(triples, schema, orient="row"))

    sides = nw.concat([frame.select(_ITEM, nw.col(column).alias(_SET)) for column in columns])
    members = sides.join(in_sets, on=_SET).select(_ITEM, _MEMBER).unique()
    firsts = members.group_by(_ITEM).agg(first_member=nw.col(_MEMBER).min())
    frame = frame.join(firsts, on=_ITEM, how="left").join(members, on=_ITEM, how="left")
    for column in columns:
        absent = nw.when(nw.col(column) == UNLABELLED).then(UNLABELLED).otherwise(OTHER)
        frame = frame.join(in_sets.rename({_SET: column}), on=[column, _MEMBER], how="left")
        frame = frame.with_columns(nw.coalesce(_CLASS, absent).alias(column)).drop(_CLASS)
    is_first = (nw.col(_MEMBER) == nw.col("first_member")).fill_null(True)
    frame = frame.with_columns(is_first.cast(nw.Int64).alias(ITEMS)).drop(_MEMBER, "first_member")
    return hold(frame.drop(_ITEM) if CLUSTER in rows else frame.rename({_ITEM: CLUSTER}))
