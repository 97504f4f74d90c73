"""The rows that are to be paired: a wide table's, or each model's own from its file, a long table or a log."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import narwhals as nw

from tarazu.common import log
from tarazu.common.limits import MOST_MODELS
from tarazu.common.spelling import natural_order, shown, tidy
from tarazu.common.table import Inputs, InputTable
from tarazu.errors import InputError, LimitError, OptionError
from tarazu.items import engine
from tarazu.items.clean import TASK, output
from tarazu.items.columns import NamedColumn, locate, select_columns, with_empty_transcripts
from tarazu.items.layout import IS_SWAPPED, VoteSides, condition
from tarazu.items.pairing import models
from tarazu.items.pairing.sides import with_orders
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading, Roles
from tarazu.items.rows import HeldRowSet, RowSet, hold
from tarazu.wording.messages import Option, examples

OUTPUT = "output"
_MODEL = "model"


class ModelRows(NamedTuple):
    """A wide table's rows, or one model's. That one's output is in OUTPUT until the models are numbered."""

    name: str
    table: InputTable
    rows: RowSet
    names: dict[str, str]
    others: dict[str, str]


def wide_table(
    table: InputTable, columns: Mapping[str, NamedColumn], sides: VoteSides, roles: Roles, reading: Reading
) -> ModelRows:
    """All the models' rows, not yet read. Among votes, a further condition keeps those between the two models."""
    of_sides = {f"side{place}": NamedColumn(name) for place, name in enumerate(sides.columns)}
    frame, names, others = select_columns(table, {**columns, **of_sides}, "other" if reading.for_flips else None)
    a, b = str(roles.models.a), str(roles.models.b)
    if roles.winner is not None:
        names |= {output(0): a, output(1): b}
    if of_sides:
        is_ours = condition(len(roles.where))
        frame = with_orders(frame, list(of_sides), (a, b)).with_columns((nw.col(IS_SWAPPED) * 0 + 1).alias(is_ours))
        names[is_ours] = sides.columns[0]
    return ModelRows(table.name, table, RowSet(with_empty_transcripts(frame, reading)), names, others)


def conditions_of(roles: Roles, sides: VoteSides) -> dict[str, tuple[str, ...]]:
    """Those of --where, and the one that `wide_table` adds."""
    wanted = [*roles.where.values(), ("1",)] if sides.columns else roles.where.values()
    return {condition(place): values for place, values in enumerate(wanted)}


def every_model(inputs: Inputs, columns: Mapping[str, NamedColumn], roles: Roles, reading: Reading) -> list[ModelRows]:
    tables = inputs.tables
    for column in columns.values():
        if column.option and all(table.find(column.name) is None for table in tables):
            locate(tables[0], column)
    sources = []
    for place, table in enumerate(tables):
        # The reference and the groups need only be in one file.
        own = {
            alias: column
            for alias, column in columns.items()
            if column.option in ("id", "same", "run") or table.find(column.name) is not None
        }
        own[OUTPUT] = output_column(inputs, place, roles)
        found = _models_in(table, own, roles, reading)
        given = inputs.names[place] if inputs.names and len(found) == 1 else None
        sources += [source._replace(name=given or source.name) for source in found]
    if len({engine.is_local(source.rows.frame) for source in sources}) > 1:
        raise InputError("pairing.mixed_engines")
    unique = models.unique_names([source.name for source in sources], [source.table.name for source in sources])
    return [source._replace(name=name) for source, name in zip(sources, unique, strict=True)]


def wanted_models(sources: list[ModelRows], inputs: Inputs, roles: Roles) -> list[ModelRows]:
    wanted, names = roles.models, [source.name for source in sources]
    if not sources:
        raise InputError("cells.no_rows")
    if _has_own_columns(inputs, roles):
        return sources
    is_pair = wanted.count == "two" or (wanted.count == "one or two" and len(sources) > 1 and not wanted.chosen)
    if is_pair and roles.model_column is not None and wanted.a is wanted.b is None and not inputs.tables[0].log:
        raise OptionError("roles.which_is_a", models=examples(names, 12))
    return [sources[place] for place in models.choose(names, [source.table.name for source in sources], wanted)]


def _has_own_columns(inputs: Inputs, roles: Roles) -> bool:
    """Whether -a and -b name a column in each of two files."""
    is_two_files = len(inputs.tables) == 2 and not inputs.tables[0].log and roles.model_column is None
    return is_two_files and roles.pred is None and None not in (roles.models.a, roles.models.b)


def output_column(inputs: Inputs, place: int, roles: Roles) -> NamedColumn:
    table = inputs.tables[place]
    if table.log:
        return NamedColumn(log.SCORE, "pred")
    if _has_own_columns(inputs, roles):
        return NamedColumn(str(roles.models.a), "a") if place == 0 else NamedColumn(str(roles.models.b), "b")
    if roles.pred is None:
        raise OptionError("roles.need_pred", columns=examples(table.columns, 12))
    return NamedColumn(roles.pred, "pred")


def _models_in(table: InputTable, columns: dict[str, NamedColumn], roles: Roles, reading: Reading) -> list[ModelRows]:
    model_column = log.MODEL if table.log else roles.model_column
    if model_column is not None:
        columns = columns | {_MODEL: NamedColumn(model_column, "model_column")}
    frame, names, others = select_columns(table, columns, "other" if reading.for_flips else None)
    frame = with_empty_transcripts(frame, reading)
    if table.log:
        others = {alias: name for alias, name in others.items() if name in (log.INPUT, log.OUTPUT)}
        frame = frame.select(*columns, *others)
        if reading.tasks and TASK in columns:
            frame = frame.filter(nw.col(TASK).is_in(reading.tasks))
    if model_column is None:
        return [ModelRows(models.name_after(table), table, hold(frame), names, others)]
    by_model = split(hold(frame), _MODEL, NamedColumn(names[_MODEL], "model_column"))
    return [ModelRows(name, table, rows, names, others) for name, rows in by_model.items()]


def split(rows: RowSet, alias: str, column: NamedColumn) -> dict[str, RowSet]:
    """The rows for each model or run that a column names: in order of appearance, where rows have an order."""
    if rows.has_more_values(alias, MOST_MODELS):
        raise LimitError("limits.models_in_column", column=column.name, most=MOST_MODELS)
    if not rows.schema[alias].is_numeric():
        rows = rows.with_columns({alias: nw.col(alias).cast(nw.String)})
    if isinstance(rows, HeldRowSet):
        spellings = rows.table[alias].unique(maintain_order=True).to_list()
    else:
        spellings = sorted(rows.distinct(alias), key=lambda raw: natural_order(shown(raw)))
    if rows.with_nulls([alias]) or not all(map(shown, spellings)):
        raise InputError("pairing.unnamed_rows", column=column.name, option=Option(str(column.option)))
    alike: dict[str, list[Any]] = {}
    for raw in spellings:
        alike.setdefault(_model_key(raw), []).append(raw)
    coded = rows.recode(
        {alias: Recoding(alias, {raw: code for code, each in enumerate(alike.values()) for raw in each})}
    )
    names = [min(map(shown, each)) for each in alike.values()]
    if isinstance(coded, HeldRowSet):
        tables = coded.table.partition_by(alias, as_dict=True, include_key=False)
        return {name: HeldRowSet(tables[code,]) for code, name in enumerate(names)}
    return {name: coded.filter(nw.col(alias) == code).without([alias]) for code, name in enumerate(names)}


def _model_key(raw: object) -> str:
    """Versions 1.1 and 1.10 are two models."""
    return tidy(shown(raw)).casefold()
