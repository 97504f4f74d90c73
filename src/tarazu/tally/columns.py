"""A table's columns, taken under the names of their roles."""

from collections.abc import Mapping
from typing import NamedTuple

import narwhals as nw

from tarazu.common.table import Frame, Table
from tarazu.errors import InputError, quoted

_KEPT_FOR_FLIPS = ("-a", "-b", "--pred", "--model")  # flips show the answers as they were written


class Role(NamedTuple):
    column: str
    flag: str


class Columns(NamedTuple):
    frame: Frame
    names: dict[str, str]  # the user's name for each role's column
    others: dict[str, str]  # and for each column that is only carried along


def take(table: Table, roles: Mapping[str, Role], others_prefix: str | None) -> Columns:
    """Given a prefix, the columns without a role come too, and a copy of each output."""
    places = {alias: table.locate(*role) for alias, role in roles.items()}
    names = {alias: table.columns[place].strip() for alias, place in places.items()}
    used = {places[alias] for alias, role in roles.items() if role.flag not in _KEPT_FOR_FLIPS}
    rest = {
        f"{others_prefix}{place}": place
        for place, name in enumerate(table.columns)
        if others_prefix and name and place not in used
    }
    frame = table.scan(places | rest)
    schema = frame.collect_schema()
    for alias in places:
        dtype, text = schema[alias], nw.col(alias).cast(nw.String)
        if dtype.is_nested() or dtype == nw.Object:
            raise InputError(f"The column {quoted(names[alias])} holds lists or objects. Give one value for each item.")
        if dtype == nw.Datetime:  # as a CSV file would spell it
            frame = frame.with_columns(text.str.replace_all(r"( 00:00:00)?(\.0+)?$", ""))
        elif dtype.is_decimal() or not (
            dtype.is_numeric() or dtype in (nw.String, nw.Boolean, nw.Categorical, nw.Enum)
        ):
            frame = frame.with_columns(text)
    return Columns(frame, names, {alias: table.columns[place] for alias, place in rest.items()})
