"""The table within a file that is one JSON object. The names that the user asked for tell its shapes apart."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tarazu.common.spelling import column_key
from tarazu.errors import InputError
from tarazu.wording.messages import examples

JsonObject = dict[str, Any]

_DEEPEST = 3


class Shape(NamedTuple):
    """One way to see the object as a table."""

    records: list[JsonObject]
    under: str | None = None  # the key that holds the records
    is_keyed: bool = False  # each of the object's keys is a row


def shape_of(document: JsonObject, name: str, wanted: Sequence[str]) -> Shape:
    shapes = [*_by_rows(document), *_lists_of_records(document), *_by_columns(document), _keyed(document)]
    shapes.append(Shape([document]))
    fits = [_fit(shape, wanted) for shape in shapes]
    most = max(fits)
    best = [shape for shape, fit in zip(shapes, fits, strict=True) if fit == most]
    keys = [shape.under for shape in best if shape.under is not None]
    if not most:
        # Nothing fits, so this only chooses the columns that a message will list. Tables are longer than wide.
        return max(best, key=lambda shape: (shape.under is not None, len(shape.records)))
    if len(keys) > 1:
        raise InputError("files.several_lists", name=name, keys=examples(keys))
    if not keys and not best[0].is_keyed and any(shape.is_keyed for shape in best):
        raise InputError("files.rows_or_columns", name=name)
    return best[0]


def _fit(shape: Shape, wanted: Sequence[str]) -> int:
    """How many of the wanted columns it has. `key` does not count, since several shapes have one."""
    names = set(map(column_key, {key for record in shape.records for key in record}))
    return sum(name in names or name.partition(".")[0] in names for name in set(map(column_key, wanted)) - {"key"})


def _by_rows(document: JsonObject) -> Iterator[Shape]:
    """pandas' orient="split"."""
    columns, rows = document.get("columns"), document.get("data")
    if not isinstance(columns, list) or not isinstance(rows, list):
        return
    if all(isinstance(row, list) and len(row) == len(columns) for row in rows):
        yield Shape([dict(zip(map(str, columns), row, strict=True)) for row in rows])


def _lists_of_records(document: JsonObject, above: tuple[str, ...] = ()) -> Iterator[Shape]:
    for key, value in document.items():
        if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
            yield Shape(value, under=".".join([*above, key]))
        elif isinstance(value, dict) and len(above) < _DEEPEST:
            yield from _lists_of_records(value, (*above, key))


def _by_columns(document: JsonObject) -> Iterator[Shape]:
    """A list for each column, or as pandas writes by default, an object from each row's key to its cell."""
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if len({len(column) for column in lists.values()}) == 1:
        yield Shape([dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)])
    objects = {key: value for key, value in document.items() if isinstance(value, dict)}
    rows: dict[str, JsonObject] = {}
    for column, cells in objects.items():
        for key, cell in cells.items():
            rows.setdefault(key, {"key": key})[column] = cell
    if rows:
        yield Shape(list(rows.values()))


def _keyed(document: JsonObject) -> Shape:
    records = [
        {"key": key, **value} if isinstance(value, dict) else {"key": key, "value": value}
        for key, value in document.items()
    ]
    return Shape(records, is_keyed=True)
