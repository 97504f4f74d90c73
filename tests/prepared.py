"""Clean items as plain lists, for tests that look at this stage alone."""

from collections.abc import Mapping
from dataclasses import fields, replace

import polars as pl

from tarazu.common.reads import Reads
from tarazu.items import engine
from tarazu.items.prepare import prepare
from tarazu.items.roles import Models, Reading, Roles
from tarazu.read import read_and_count
from tarazu.read.request import Request, Source


def prepared(*tables, reads="LABELS", count="two", side=None, **options):
    """The items, with `rows` as a Polars table in which a tally is spelt out."""
    if count == "two" and len(tables) == 1 and "pred" not in options:
        options = {"a": "a", "b": "b"} | options

    def own(kind):
        return {each.name: options.pop(each.name) for each in fields(kind) if each.name in options}

    roles, reading = Roles(Models(count, **own(Models)), **own(Roles)), Reading(Reads[reads], **own(Reading))
    assert not options

    def spelt_out(inputs):
        items = prepare(inputs, roles, reading)
        rows = pl.DataFrame(items.rows) if isinstance(items.rows, Mapping) else engine.collect(items.rows)
        assert not sum(rows.null_count().row(0))
        if "count" in rows.columns:
            rows = rows.with_columns(count=pl.int_ranges("count")).explode("count").drop("count")
        return replace(items, rows=rows.cast({pl.Boolean: pl.Int8}))

    return read_and_count(Source(tables, side=side), Request(()), spelt_out)


def rows_of(items, *columns):
    return sorted(items.rows.select(columns).rows())


def notes_of(items):
    return {note.code: dict(note.details) for note in items.notes}
