"""The cluster column: the one that was given, or one that is named like a cluster and has repeats."""

from collections.abc import Sequence

import narwhals as nw

from tarazu.common.spelling import as_text, fold, is_yes_no, tidy
from tarazu.errors import InputError
from tarazu.items import engine, names
from tarazu.items.clean import CLUSTER
from tarazu.items.layout import Layout
from tarazu.items.pairing.keys import require_keys, tidy_keys
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet
from tarazu.wording.messages import examples


def with_cluster(rows: RowSet, layout: Layout, reading: Reading) -> tuple[RowSet, str | None]:
    """The rows with their CLUSTER, if there is one, and the user's name for it."""
    if CLUSTER in rows:
        rows = tidy_keys(rows, CLUSTER, reading.na)
        require_keys(rows, CLUSTER, layout.names[CLUSTER])
        return rows, layout.names[CLUSTER]
    sizes = {}
    for column in layout.candidates:
        rows = tidy_keys(rows, column, reading.na)
        if count := _clusters_in(rows, column, layout.names[column]):
            sizes[column] = count
    if not sizes:
        return rows, None
    coarsest, *finer = sorted(sizes, key=lambda column: (sizes[column], layout.names[column]))
    for column in finer:
        if not _is_nested(rows, column, coarsest):
            raise InputError(
                "cells.crossed_clusters", columns=examples(layout.names[each] for each in (coarsest, column))
            )
    return _with_lone_rows(rows.renamed({coarsest: CLUSTER}), finer), layout.names[coarsest]


def _clusters_in(rows: RowSet, column: str, name: str) -> int:
    """How many clusters a column makes, a row without a value being its own; or 0 if it is no cluster column."""
    is_blank = nw.col(column).is_null()
    sizes = rows.frame.filter(~is_blank).group_by(column).agg(size=rows.items())
    found = RowSet(sizes).aggregate(values=nw.len(), largest=nw.col("size").max())
    if found["values"] < 2 or found["largest"] < 2:
        return 0
    if found["values"] == 2 and names.suggests_speaker(name):  # the two sides of every call
        return 0
    may_be_a_flag = found["values"] == 2 and not names.is_cluster_id(name)  # "is a patient", rather than which
    if may_be_a_flag and is_yes_no({fold(tidy(as_text(raw))) for raw in rows.distinct(column)}):
        return 0
    return int(found["values"]) + rows.count([is_blank])[0]


def _is_nested(rows: RowSet, inner: str, outer: str) -> bool:
    pairs = RowSet(rows.frame.select(inner, outer).drop_nulls().unique())
    found = pairs.aggregate(pairs=nw.len(), inner=nw.col(inner).n_unique())
    return bool(found["pairs"] == found["inner"])


def _with_lone_rows(rows: RowSet, finer: Sequence[str]) -> RowSet:
    """A row without a cluster is grouped by the next finer column that it has, or else is a cluster of its own."""
    if not rows.with_nulls([CLUSTER]):
        return rows
    frame = engine.numbered(rows.frame, "position")
    choices = [
        nw.concat_str(nw.lit(f"{each} "), nw.col(each).cast(nw.String)) for each in (CLUSTER, *finer, "position")
    ]
    return rows.having(frame.with_columns(nw.coalesce(*choices).alias(CLUSTER)).drop("position"))
