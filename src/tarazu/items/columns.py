"""Which of the user's columns play which role, and taking them from a table under the roles' names."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import narwhals as nw

from tarazu.common.reads import Reads
from tarazu.common.spelling import column_key
from tarazu.common.table import Frame, InputTable
from tarazu.errors import InputError, OptionError
from tarazu.items import engine, names
from tarazu.items.clean import CLUSTER, FOLD, TASK, TRUTH, WEIGHT, control, group
from tarazu.items.layout import FREQUENCY, RUN, WINNER, candidate, condition
from tarazu.items.roles import Reading, Roles
from tarazu.wording.messages import Option

OUTPUT_OPTIONS = ("a", "b", "pred", "model", "winner")
_MAY_HOLD_LISTS = (*OUTPUT_OPTIONS, "truth", "same")
_UNCLAIMING = ("same", "where")  # a column with one of these roles may still be the cluster


class NamedColumn(NamedTuple):
    name: str
    option: str | None = None  # that named it, if the user did


class Selection(NamedTuple):
    frame: Frame
    names: dict[str, str]  # the table's own name for each role's column
    others: dict[str, str]  # and for each column that is only carried along


def given_gold(place: int) -> str:
    return f"people{place}"


def item_columns(roles: Roles) -> dict[str, NamedColumn]:
    """The columns that describe an item, rather than one model's answer to it."""
    for option, columns in (("by", roles.by), ("control", roles.control)):
        if len(set(columns)) < len(columns):
            raise OptionError("roles.column_twice", option=Option(option))
    single = {
        TRUTH: roles.truth,
        CLUSTER: roles.cluster,
        WEIGHT: roles.weight,
        FREQUENCY: roles.frequency,
        TASK: roles.task,
        RUN: roles.run,
        FOLD: roles.fold,
        WINNER: roles.winner,
    }
    return {
        **{alias: NamedColumn(name, alias) for alias, name in single.items() if name is not None},
        **{group(place): NamedColumn(name, "by") for place, name in enumerate(roles.by)},
        **{control(place): NamedColumn(name, "control") for place, name in enumerate(roles.control)},
        **{f"same{place}": NamedColumn(name, "same") for place, name in enumerate(roles.same)},
        **{condition(place): NamedColumn(name, "where") for place, name in enumerate(roles.where)},
        **{given_gold(place): NamedColumn(name, "gold") for place, name in enumerate(roles.gold)},
    }


def unclaimed(tables: Iterable[InputTable], columns: Iterable[NamedColumn]) -> list[str]:
    """The names of the columns without a role, each once, in an order that is not the tables'."""
    claimed = {column_key(column.name) for column in columns if column.option not in _UNCLAIMING}
    by_key = {column_key(name): name.strip() for table in tables for name in table.columns}
    return [by_key[key] for key in sorted(by_key) if key not in claimed]


def cluster_candidates(free: Sequence[str], roles: Roles, of_transcripts: bool) -> dict[str, NamedColumn]:
    """Outside transcripts, a speaker is more often a part in a conversation than a person."""
    if roles.cluster is not None or not roles.find_cluster:
        return {}
    found = list(filter(names.suggests_cluster, free))
    if of_transcripts and not found:
        found = list(filter(names.suggests_speaker, free))
    return {candidate(place): NamedColumn(name) for place, name in enumerate(found)}


def locate(table: InputTable, column: NamedColumn) -> int:
    return table.locate(column.name, column.option or "pred")


def select_columns(
    table: InputTable, columns: Mapping[str, NamedColumn], others_prefix: str | None = None
) -> Selection:
    """Given a prefix, the columns without a role come too, and a copy of each output as it was written."""
    places = {alias: locate(table, column) for alias, column in columns.items()}
    others = {}
    if others_prefix:
        described = ("id", "truth", "cluster", "by", "task", "model_column")
        used = {places[alias] for alias, column in columns.items() if column.option in described}
        others = {f"{others_prefix}{at}": at for at, name in enumerate(table.columns) if name and at not in used}
    frame = table.scan(places | others)
    schema = frame.collect_schema()
    for alias, column in columns.items():
        frame = _with_plain_values(frame, alias, schema[alias], column)
    return Selection(
        frame,
        {alias: table.columns[place].strip() for alias, place in places.items()},
        {alias: table.columns[place] for alias, place in others.items()},
    )


def with_empty_transcripts(frame: Frame, reading: Reading) -> Frame:
    """An empty reference transcript is filled before pairing, after which a null means that no table has the item."""
    if Reads.TEXTS not in reading.all_reads or TRUTH not in (schema := frame.collect_schema()):
        return frame
    return frame.with_columns(engine.as_text(TRUTH, schema[TRUTH]).fill_null(""))


def _with_plain_values(frame: Frame, alias: str, dtype: nw.dtypes.DType, column: NamedColumn) -> Frame:
    """A column as numbers, booleans or text, with null for NaN."""
    values = nw.col(alias)
    if dtype.is_integer() or dtype in (nw.String, nw.Boolean, nw.Categorical, nw.Enum):
        return frame
    if dtype.is_float():
        return frame.with_columns(values.fill_nan(None))
    if dtype in (nw.List, nw.Array) and column.option in _MAY_HOLD_LISTS:
        return engine.lists_as_json(frame, alias)
    if dtype.is_nested() or dtype == nw.Object:
        if column.option is None:  # it was only suspected of a role
            return frame.with_columns(nw.lit(None, nw.String).alias(alias))
        raise InputError("roles.nested", column=column.name)
    if dtype == nw.Datetime:  # as a CSV file would spell it
        text = values.cast(nw.String).str.replace_all(r"(\.\d*[1-9])0+$", "$1")  # Spark writes no such zeros
        return frame.with_columns(text.str.replace_all(r"( 00:00:00)?(\.0+)?$", ""))
    return frame.with_columns(values.cast(nw.String))
