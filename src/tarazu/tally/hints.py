"""Pointing at a column that was probably meant for --cluster."""

import re
from collections.abc import Iterable, Iterator

import narwhals as nw

from tarazu.common.notes import Note, note
from tarazu.common.spelling import column_key, shown
from tarazu.common.table import Frame, Inputs
from tarazu.tally import engine

_UNIT = (
    "conversation|conv|dialog|dialogue|chat|thread|session|customer|client|user|patient"
    "|گفتگو|گفتوگو|مکالمه|نشست|جلسه|مشتری|کاربر"
)
_PREFIX = r"(?:\w+\.)?(?:شناسه\u0654?|شماره\u0654?|کد|id)?"
_CLUSTER_NAME = re.compile(rf"{_PREFIX}[_.-]?(?:{_UNIT})[_.-]?(?:id|uuid|key|no|num|number)?")
_ROWS_TO_LOOK_AT = 50_000


def cluster_hints(inputs: Inputs, used: Iterable[str], id_name: str | None) -> Iterator[Note]:
    taken = set(map(column_key, used))
    for table in filter(None, (inputs.tables[0], inputs.side)):
        for place, name in enumerate(table.columns):
            if _CLUSTER_NAME.fullmatch(key := column_key(name)) and key not in taken:
                places = {"unit": place} | ({"item": table.locate(id_name, "--id")} if id_name else {})
                if _has_repeats(table.scan(places).head(_ROWS_TO_LOOK_AT)):
                    yield note("cluster_hint", column=name)
                    return


def _has_repeats(rows: Frame) -> bool:
    """Counted in the engine, so that Spark's rows stay there."""
    schema = rows.collect_schema()
    if schema["unit"].is_nested() or schema["unit"] == nw.Object:
        return False
    counts = (rows.unique() if "item" in schema else rows).group_by("unit").agg(nw.len())
    return any(map(shown, engine.collect(counts.filter(nw.col("len") > 1).head(5))["unit"]))  # blanks do not count
