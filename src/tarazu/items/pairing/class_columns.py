"""A column for each class, named by a wildcard such as p_*, as one column of lists. Any layout can then be paired."""

import re
from collections.abc import Mapping
from dataclasses import replace

import narwhals as nw

from tarazu.common.spelling import column_key, natural_order
from tarazu.common.table import Frame, Inputs, InputTable
from tarazu.errors import InputError
from tarazu.items.layout import BETWEEN_CLASSES
from tarazu.items.roles import Roles
from tarazu.wording.messages import examples


def with_class_columns(inputs: Inputs, roles: Roles) -> tuple[Inputs, tuple[str, ...]]:
    """The tables with a further column for each wildcard, and the classes in the order of its lists."""
    named = [roles.pred] if roles.pred is not None or roles.model_column else [roles.models.a, roles.models.b]
    patterns = [name for name in dict.fromkeys(named) if isinstance(name, str) and name.count("*") == 1]
    if not patterns:
        return inputs, ()
    tables, found = [], []
    for table in inputs.tables:
        for pattern in patterns:
            if len(places := _places(table, pattern, roles.truth)) > 1:
                table = _with_lists(table, pattern, list(places.values()))
                found.append(tuple(places))
        tables.append(table)
    for other in found[1:]:
        if list(map(column_key, other)) != list(map(column_key, found[0])):
            raise InputError("cells.other_class_columns", first=examples(found[0], 12), second=examples(other, 12))
    return replace(inputs, tables=tuple(tables)), next(iter(found), ())


def _places(table: InputTable, pattern: str, truth: str | None) -> dict[str, int]:
    """Of each class's column. The class is what the star stands for."""
    if table.log or table.find(pattern) is not None:
        return {}
    shape = re.compile("([^*]+)".join(map(re.escape, pattern.split("*"))), re.IGNORECASE)
    columns = {match[1]: name for name in map(str.strip, table.columns) if (match := shape.fullmatch(name))}
    places = {each: table.find(columns[each]) for each in sorted(columns, key=lambda e: natural_order(column_key(e)))}
    reference = None if truth is None else table.find(truth)
    return {each: place for each, place in places.items() if place is not None and place != reference}


def _with_lists(table: InputTable, name: str, places: list[int]) -> InputTable:
    def scan(wanted: Mapping[str, int]) -> Frame:
        plain = {alias: place for alias, place in wanted.items() if place < len(table.columns)}
        if len(plain) == len(wanted):
            return table.scan(wanted)
        parts = {f"class{len(table.columns)}_{at}": place for at, place in enumerate(places)}
        joined = nw.concat_str(
            (nw.col(each).cast(nw.String).fill_null("") for each in parts), separator=BETWEEN_CLASSES
        )
        lists = {alias: nw.concat_str(nw.lit("["), joined, nw.lit("]")) for alias in wanted if alias not in plain}
        return table.scan(plain | parts).with_columns(**lists).select(*wanted)

    return replace(table, columns=(*table.columns, name), scan=scan, last_rows=lambda count: ())
