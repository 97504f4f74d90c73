"""Each model's own rows, from a file for each model, a long table or a log."""

from typing import NamedTuple

import narwhals as nw

from tarazu.common.spelling import shown, tidy
from tarazu.common.table import Frame, Inputs, Table
from tarazu.counts import MOST_MODELS
from tarazu.errors import InputError, OptionError, examples, quoted
from tarazu.options import DecisionOptions, RowOptions, refuse
from tarazu.tally import engine, models
from tarazu.tally.columns import Role, take

OUTPUT, FINGERPRINT = "output", "same_input"
_MODEL = "model"


class Source(NamedTuple):
    """One model's rows, with the output under a name that awaits the model's place."""

    name: str
    table: Table
    frame: Frame
    output_name: str
    others: dict[str, str]


def model_sources(inputs: Inputs, roles: dict[str, Role], options: RowOptions, keep_others: bool) -> list[Source]:
    """The rows of each model that was asked for."""
    tables = inputs.tables
    for role in roles.values():
        if all(table.find(role.column) is None for table in tables):
            tables[0].locate(*role)
    own_columns = options.pred is None and len(tables) == 2 and not tables[0].log and getattr(options, "b", None)
    sources = []
    for place, table in enumerate(tables):
        # The reference and the groups need only be in one file.
        own = {
            alias: role
            for alias, role in roles.items()
            if role.flag in ("--id", "--same") or table.find(role.column) is not None
        }
        column = getattr(options, "ab"[place]) if own_columns else _output_column(table, options)
        own[OUTPUT] = Role(str(column), "--pred")
        model_column = "model" if table.log else getattr(options, "model_column", None)
        if model_column is not None:
            own[_MODEL] = Role(str(model_column), "--model-column")
        if table.log and "fingerprint" in table.columns:
            own[FINGERPRINT] = Role("fingerprint", "")
        frame, names, others = take(table, own, "x" if keep_others else None)
        by_model = _by_model(frame, names[_MODEL]) if _MODEL in own else {models.name_after(table): frame}
        given = inputs.names[place] if inputs.names and len(by_model) == 1 else None
        sources += [Source(given or name, table, rows, names[OUTPUT], others) for name, rows in by_model.items()]
    if len({engine.is_local(source.frame) for source in sources}) > 1:
        raise InputError("Either every table is a Spark table, or none is.")
    paths = [source.table.name for source in sources]
    unique = models.unique_names([source.name for source in sources], paths)
    refuse(
        isinstance(options, DecisionOptions) and options.a is options.b is None and _MODEL in own and not table.log,
        f"Say which model is A and which is B, with -a and -b. The models: {examples(unique, 12)}.",
    )
    chosen = [0, 1] if own_columns else models.choose(unique, paths, options)
    return [sources[place]._replace(name=unique[place]) for place in chosen]


def _output_column(table: Table, options: RowOptions) -> object:
    if options.pred is not None:
        return options.pred
    if not table.log:
        raise OptionError(
            f"Name the column with each model's output with --pred. The columns: {examples(table.columns, 12)}."
        )
    if len(table.log.scores) > 1:
        raise OptionError(
            f"{quoted(table.name, 200)} has several scores: {examples(table.log.scores, 12)}. Choose one with --pred."
        )
    return table.log.scores[0]


def _by_model(frame: Frame, column: str) -> dict[str, Frame]:
    """A long table's rows for each model, in the order in which the models first appear."""
    source = f"The column {quoted(column)}"
    models.require_few(engine.variety(frame, [_MODEL], 8 * MOST_MODELS)[0], source)
    frame = engine.hold(frame)
    found = engine.collect(
        frame.select(_MODEL) if engine.is_local(frame) else frame.select(_MODEL).unique().sort(_MODEL)
    )
    spellings = found[_MODEL].unique(maintain_order=True)
    models.require_few(len(spellings), source)
    names: dict[str, str] = {}
    for raw in spellings:
        if not shown(raw):
            raise InputError(
                f"Some rows name no model in the column {quoted(column)}. Fill it in, or remove those rows."
            )
        names.setdefault(_model_key(raw), shown(raw))
    codes = {key: code for code, key in enumerate(names)}
    coded = engine.lookup(frame, _MODEL, {raw: codes[_model_key(raw)] for raw in spellings}, nw.Int32)
    return dict(
        zip(names.values(), engine.split(frame.with_columns(coded.alias(_MODEL)), _MODEL, len(names)), strict=True)
    )


def _model_key(raw: object) -> str:
    return tidy(shown(raw)).casefold()
