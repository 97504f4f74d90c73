"""Several models' rows side by side, paired by id, with everything checked that can be."""

from collections.abc import Callable
from typing import NamedTuple

import narwhals as nw

from tarazu.common import spelling
from tarazu.common.table import Frame
from tarazu.errors import InputError, examples, quoted
from tarazu.options import RowOptions
from tarazu.tally import engine
from tarazu.tally.items import CLUSTER, ID, TRUTH, ran
from tarazu.tally.keys import as_integers, require_keys, tidy_keys

_RUN = "run"
_NO = spelling.NO - {"-1"}  # −1 may be a third class


class Part(NamedTuple):
    """Rows with an id, from one table or for one model of a long table."""

    name: str
    frame: Frame


def pair(
    parts: list[Part], models: int, attributes: dict[str, str], id_name: str, may_repeat: bool, options: RowOptions
) -> tuple[Frame, bool]:
    """One row for each id or, if ids repeat, for each id and run; and whether they do.

    `attributes` are the columns that describe the item rather than a model's answer, with the user's names for them.
    """
    frames = _alike([_with_tidy_ids(part.frame, options) for part in parts], ID)
    repeated = False
    for part, frame in zip(parts, frames, strict=True):
        if twice := _repeated_ids(frame, id_name):
            if not may_repeat:
                mend = "Average the runs with --repeats mean," if hasattr(options, "repeats") else "To go on,"
                raise InputError(
                    f"{quoted(part.name, 200)} repeats these values of {quoted(id_name)}: {examples(twice)}.\n"
                    f"{mend} remove the duplicates, or name a column that is unique with --id."
                )
            repeated = True
    if repeated:
        frames = [
            frame.with_columns(
                nw.col(ID).rank("ordinal").over(ID).alias(_RUN),
                *(nw.lit(1).alias(ran(model)) for model in (range(models) if len(parts) == 1 else [place])),
            )
            for place, frame in enumerate(frames)
        ]

    def agree(frame: Frame, column: str) -> Frame:
        _require_agreement(frame, column, attributes[column], _meaning(column, options))
        value = nw.col(column)
        if frame.collect_schema()[column] == nw.String:  # a blank gives way to the other file's value
            value = nw.when(value.str.strip_chars() != "").then(value)
        return frame.with_columns(nw.coalesce(value, f"{column}_right").alias(column)).drop(f"{column}_right")

    def merge(some: list[Frame]) -> Frame:
        """Halving keeps the work for many models at K log K."""
        if len(some) == 1:
            return some[0]
        left, right = merge(some[: len(some) // 2]), merge(some[len(some) // 2 :])
        keys = [ID, _RUN] if repeated else [ID]
        shared = [
            column for column in attributes if column in left.collect_schema() and column in right.collect_schema()
        ]
        for column in shared:
            left, right = _alike([left, right], column)
        joined = left.join(right, on=keys, how="full")
        joined = joined.with_columns(nw.coalesce(key, f"{key}_right") for key in keys)
        joined = engine.hold(joined.drop(f"{key}_right" for key in keys))
        if len(some) == len(frames):
            _require_shared_ids(joined, left, right)
        for column in shared:
            joined = agree(joined, column)
        return joined

    frame = merge(frames)
    for column in attributes if repeated else ():
        if column in frame.collect_schema():
            frame = frame.with_columns(engine.as_text(frame, column).alias(f"{column}_right"))
            frame = agree(frame.with_columns(nw.col(f"{column}_right").min().over(ID).alias(column)), column)
    return frame, repeated


def join_side(frame: Frame, side: Part, options: RowOptions) -> Frame:
    """Add the side table's columns. Its rows for other ids are ignored, whatever they hold."""
    if engine.is_local(frame) != engine.is_local(side.frame):
        raise InputError("Either both the data and --with are Spark tables, or neither is.")
    frame, extra = _alike([frame, _with_tidy_ids(side.frame, options)], ID)
    extra = engine.hold(extra.join(frame.select(ID), on=ID, how="semi").unique())
    if twice := _repeated_ids(extra, ID):
        raise InputError(
            f"{quoted(side.name, 200)} (--with) has differing rows for the ids {examples(twice)}. Keep one."
        )
    if engine.collect(extra.head(1)).is_empty():
        theirs, ours = (examples(engine.collect(each.select(ID).head(3))[ID]) for each in (side.frame, frame))
        raise InputError(
            f"{quoted(side.name, 200)} (--with) has none of the data's ids: it has {theirs}, and the data {ours}."
        )
    return engine.hold(frame.join(extra, on=ID, how="left"))


def _with_tidy_ids(frame: Frame, options: RowOptions) -> Frame:
    return tidy_keys(as_integers(engine.hold(frame), ID), ID, options)


def _require_shared_ids(joined: Frame, left: Frame, right: Frame) -> None:
    """Ids that are written in two ways would otherwise pass for missing outputs."""
    rows = [engine.collect(each.select(nw.len())).item() for each in (joined, left, right)]
    if all(rows) and rows[0] == rows[1] + rows[2]:
        ours, theirs = (examples(engine.collect(each.select(ID).head(3))[ID]) for each in (left, right))
        raise InputError(
            f"The models have no id in common: some are {ours}, and others {theirs}.\n"
            "Check that they ran on the same items, and that the ids are written in the same way."
        )


def _alike(frames: list[Frame], column: str) -> list[Frame]:
    """Give a column one type in every frame. Through text, 3 pairs with "3" and not with "003"."""
    dtypes = {frame.collect_schema()[column] for frame in frames}
    if len(dtypes) == 1 and not dtypes & {nw.Categorical(), nw.Float32(), nw.Float64()}:
        return frames
    return [frame.with_columns(engine.as_text(frame, column).alias(column)) for frame in frames]


def _repeated_ids(frame: Frame, id_name: str) -> list[object]:
    ids = nw.col(ID)
    rows, unique, missing = engine.collect(frame.select(nw.len(), ids.n_unique(), nulls=ids.null_count())).row(0)
    if missing:
        require_keys(frame, ID, id_name, "id")
    if rows == unique:
        return []
    counts = frame.group_by(ID).agg(nw.len().alias("rows")).filter(nw.col("rows") > 1)
    return engine.collect(counts.sort(ID).head(6))[ID].to_list()


def _meaning(column: str, options: RowOptions) -> Callable[[str], str]:
    """How far two spellings of a column's value may differ and still agree."""
    if column == CLUSTER or column.startswith("same") or options.labels == "exact":
        return spelling.key

    def meaning(text: str) -> str:
        label = spelling.fold(spelling.tidy(text))
        return "1" if column == TRUTH and label in spelling.YES else "0" if column == TRUTH and label in _NO else label

    return meaning


def _require_agreement(frame: Frame, column: str, name: str, meaning: Callable[[str], str]) -> None:
    other = f"{column}_right"
    clashes = frame.filter(nw.col(column) != nw.col(other)).group_by(column, other).agg(nw.col(ID).min())
    differing = [
        f"{quoted(item)} ({quoted(left, 30)} against {quoted(right, 30)})"
        for left, right, item in engine.collect(clashes.sort(ID)).iter_rows()
        if len({meaning(spelling.as_text(left)), meaning(spelling.as_text(right))} - {""}) > 1
    ]
    if differing:
        raise InputError(
            f"The same id has different values of {name}: {', '.join(differing[:3])}{', …' * (len(differing) > 3)}.\n"
            "A comparison holds only if every model saw the same items with the same reference. "
            "Check that the ids, and the version of the test set, are the same."
        )
