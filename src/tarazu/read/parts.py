"""One table in several like files."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import narwhals as nw
import polars as pl

from tarazu.common.notes import note
from tarazu.common.spelling import column_key
from tarazu.common.table import Frame, InputTable
from tarazu.errors import InputError
from tarazu.items.checks.footers import without_footers
from tarazu.read.request import ReadRequest

_Key = tuple[str, int]  # a column's name, and how many of that name come before it


def joined(parts: Sequence[InputTable], name: str, request: ReadRequest) -> InputTable:
    """Columns match by name. One that is not in use may be absent from a part, as an optional key is."""
    if not parts:
        raise InputError("files.no_records", name=name)
    _require_alike(parts, request.wanted)
    parts = [without_footers(part, request.footers) for part in parts]
    if len(parts) == 1:
        return parts[0]
    own_places = list(map(_places, parts))
    names: dict[_Key, str] = {}
    for part, own in zip(parts, own_places, strict=True):
        for key, place in own.items():
            names.setdefault(key, part.columns[place])
    keys = list(names)

    def scan(places: Mapping[str, int]) -> Frame:
        frames: list[pl.LazyFrame] = []
        for part, own in zip(parts, own_places, strict=True):
            present = {alias: own[keys[place]] for alias, place in places.items() if keys[place] in own}
            frame = part.scan({"any column": 0, **present}).to_native()
            absent = (pl.lit(None).alias(alias) for alias in places if alias not in present)
            frames.append(frame.with_columns(absent).select(*places))
        return nw.from_native(pl.concat(frames, how="vertical_relaxed"))

    def keep() -> None:
        for part in parts:
            part.keep()

    table = InputTable(
        name,
        tuple(names.values()),
        scan,
        has_decimal_commas=any(part.has_decimal_commas for part in parts),
        notes=(
            note("files_joined", files=tuple(part.name for part in parts), count=len(parts), leads=True),
            *(each for part in parts for each in part.notes),
        ),
        keep=keep,
    )
    are_keyed = all(part.id_place is not None for part in parts)
    return replace(table, id_place=parts[0].id_place) if are_keyed else table


def _places(part: InputTable) -> dict[_Key, int]:
    seen: Counter[str] = Counter()
    places = {}
    for place, name in enumerate(map(column_key, part.columns)):
        places[name, seen[name]] = place
        seen[name] += 1
    return places


def _require_alike(parts: Sequence[InputTable], wanted: Sequence[str]) -> None:
    columns = [set(map(column_key, part.columns)) for part in parts]
    for name in wanted:
        spellings = {column_key(name), column_key(name.partition(".")[0])}
        has_it = [bool(spellings & each) for each in columns]
        if any(has_it) and not all(has_it):
            having, lacking = parts[has_it.index(True)], parts[has_it.index(False)]
            raise InputError("files.unlike_parts", column=name, having=having.name, lacking=lacking.name)
