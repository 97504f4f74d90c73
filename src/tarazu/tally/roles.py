"""From tables of any shape to one row for each item: wide, a file for each model, long form, logs, a side table."""

from collections.abc import Mapping
from typing import NamedTuple

import narwhals as nw

from tarazu.counts import MOST_MODELS
from tarazu.errors import InputError, OptionError, examples, quoted
from tarazu.options import AuditOptions, DecisionOptions, RankOptions, RowOptions, ScoreOptions, refuse
from tarazu.spelling import column_key, shown
from tarazu.table import Frame, Inputs, Table
from tarazu.tally import engine, models
from tarazu.tally.hints import cluster_hints
from tarazu.tally.items import CLUSTER, ID, TRUTH, WEIGHT, Items, group, output
from tarazu.tally.pairing import Part, join_side, pair

_MODEL, _OUTPUT, _FINGERPRINT = "model", "output", "same_input"


class _Role(NamedTuple):
    column: str
    flag: str


class _Source(NamedTuple):
    """One model's rows, with the output under a name that awaits the model's place."""

    name: str
    table: Table
    frame: Frame
    output_name: str
    others: dict[str, str]


def assemble(inputs: Inputs, options: RowOptions, keep_others: bool = False) -> Items:
    tables, first = inputs.tables, inputs.tables[0]
    logs = [table.log for table in tables if table.log]
    refuse(0 < len(logs) < len(tables), "Evaluation logs cannot be paired with other tables. Give logs alone.")
    refuse(logs and options.truth is not None, "A log holds scores, so it takes no --truth.")
    if isinstance(options, ScoreOptions):
        refuse(
            options.truth is None and not options.scored and not logs,
            "Name the reference column with --truth or, if the values are already right/wrong or scores, add --scored.",
        )
    id_name = str(options.id) if options.id is not None else "id" if logs else None
    roles = _attribute_roles(options)
    is_wide = len(tables) == 1 and not logs and getattr(options, "model_column", None) is None
    refuse(
        id_name is None and (not is_wide or inputs.side or getattr(options, "repeats", None)),
        f"Rows pair by id, never by position: name it with --id. The columns: {examples(first.columns, 12)}.",
    )
    if is_wide:
        refuse(
            getattr(options, "same", ()), "--same checks files or long rows against each other, and this is one table."
        )
        outputs = _output_roles(first, roles, options)
        roles |= outputs
    side_roles = {
        alias: role
        for alias, role in roles.items()
        if inputs.side
        and inputs.side.find(role.column) is not None
        and all(t.find(role.column) is None for t in tables)
    }
    main_roles = {alias: role for alias, role in roles.items() if alias not in side_roles}
    if id_name:
        main_roles[ID] = _Role(id_name, "--id")

    if is_wide:
        frame, names, others = _scan(first, main_roles, "x" if keep_others else None)
        parts, model_names = [Part(first.name, frame)], None
    else:
        sources = _sources(inputs, main_roles, options, keep_others)
        names = {alias: role.column for alias, role in main_roles.items()}
        parts, others, model_names = [], {}, [source.name for source in sources]
        for place, source in enumerate(sources):
            renamed = {_OUTPUT: output(place)} | {alias: f"{alias}_{place}" for alias in source.others}
            parts.append(Part(source.name, source.frame.rename(renamed)))
            names[output(place)] = source.name if len(sources) > 1 else source.output_name
            others |= {renamed[alias]: f"{name} ({source.name})" for alias, name in source.others.items()}

    count = sum(output(place) in roles for place in range(len(roles))) if is_wide else len(parts)
    frame, repeated = parts[0].frame, False
    if id_name:
        attributes = {alias: quoted(role.column) for alias, role in roles.items() if not alias.startswith("m")}
        attributes[_FINGERPRINT] = "the input or target"
        may_repeat = isinstance(options, ScoreOptions) and bool(options.repeats or any(log.has_repeats for log in logs))
        frame, repeated = pair(parts, count, attributes, id_name, may_repeat, options)
    if inputs.side:
        side, side_names, side_others = _scan(
            inputs.side, side_roles | {ID: main_roles[ID]}, "s" if keep_others else None
        )
        frame = join_side(frame, Part(inputs.side.name, side), options)
        names, others = side_names | names, others | side_others

    implied_lower = any(str(options.pred or log.scores[0]) in log.lower_is_better for log in logs)
    return Items(
        frame,
        model_names or [names[output(place)] for place in range(count)],
        names,
        [group(place) for place in range(len(getattr(options, "by", ())))],
        in_memory=first.in_memory or (id_name is not None and engine.is_local(frame)),
        scored=isinstance(options, ScoreOptions) and options.truth is None,
        lower_is_better=options.lower_is_better or implied_lower,
        repeated=repeated,
        guessed=is_wide and isinstance(options, RankOptions) and not options.model,
        others=others,
        notes=[
            *(remark for log in logs for remark in log.notes),
            *(() if CLUSTER in roles else cluster_hints(inputs, names.values(), id_name)),
        ],
    )


def _attribute_roles(options: RowOptions) -> dict[str, _Role]:
    single = {TRUTH: options.truth, CLUSTER: options.cluster, WEIGHT: getattr(options, "weight", None)}
    roles = {alias: _Role(str(column), f"--{alias}") for alias, column in single.items() if column is not None}
    by = [str(column) for column in getattr(options, "by", ())]
    refuse(len(set(by)) < len(by), "--by names the same column twice.")
    roles |= {group(place): _Role(column, "--by") for place, column in enumerate(by)}
    return roles | {f"same{at}": _Role(str(column), "--same") for at, column in enumerate(getattr(options, "same", ()))}


def _output_roles(table: Table, roles: Mapping[str, _Role], options: RowOptions) -> dict[str, _Role]:
    """The models' columns in a wide table."""
    if isinstance(options, RankOptions):
        refuse(options.pred is not None, "--pred needs a file for each model, or --model-column. Here, use --model.")
        named = [role.column for role in roles.values()] + ([] if options.id is None else [str(options.id)])
        taken = frozenset(place for column in named if (place := table.find(column)) is not None)
        chosen = [_Role(table.columns[at], "--model") for at in models.ranked(list(table.columns), options, taken)]
    elif isinstance(options, AuditOptions) and options.a is None:
        refuse(
            options.pred is None, f"Name the model's column with --pred. The columns: {examples(table.columns, 12)}."
        )
        chosen = [_Role(str(options.pred), "--pred")]
    else:
        assert isinstance(options, DecisionOptions)
        refuse(
            options.a is None or options.b is None or options.pred is not None,
            "In one table, name the two models' columns with -a and -b; --pred is for a file for each model, or for "
            f"--model-column.\nThe columns: {examples(table.columns, 12)}.",
        )
        chosen = [_Role(str(options.a), "-a"), _Role(str(options.b), "-b")]
    return {output(place): role for place, role in enumerate(chosen)}


def _scan(table: Table, roles: Mapping[str, _Role], other: str | None) -> tuple[Frame, dict[str, str], dict[str, str]]:
    """A table's columns by role, with their names; given a prefix, the rest too, and a copy of the output."""
    places = {alias: table.locate(*role) for alias, role in roles.items()}
    names = {alias: table.columns[place].strip() for alias, place in places.items()}
    used = {place for alias, place in places.items() if alias != _OUTPUT and not alias[1:].isdigit()}
    used |= {place for alias, place in places.items() if alias.startswith("g")}
    rest = {f"{other}{at}": at for at, name in enumerate(table.columns) if other and name and at not in used}
    frame = table.scan(places | rest)
    schema = frame.collect_schema()
    for alias in places:
        dtype = schema[alias]
        if dtype.is_nested() or dtype == nw.Object:
            raise InputError(f"The column {quoted(names[alias])} holds lists or objects. Give one value for each item.")
        if dtype.is_decimal() or not (dtype.is_numeric() or dtype in (nw.String, nw.Boolean, nw.Categorical, nw.Enum)):
            frame = frame.with_columns(nw.col(alias).cast(nw.String))
    return frame, names, {alias: table.columns[place] for alias, place in rest.items()}


def _sources(inputs: Inputs, roles: dict[str, _Role], options: RowOptions, keep_others: bool) -> list[_Source]:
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
        own[_OUTPUT] = _Role(str(column), "--pred")
        model_column = "model" if table.log else getattr(options, "model_column", None)
        if model_column is not None:
            own[_MODEL] = _Role(str(model_column), "--model-column")
        if table.log and "fingerprint" in table.columns:
            own[_FINGERPRINT] = _Role("fingerprint", "")
        frame, names, others = _scan(table, own, "x" if keep_others else None)
        by_model = _by_model(frame, names[_MODEL]) if _MODEL in own else {models.name_after(table): frame}
        given = inputs.names[place] if inputs.names and len(by_model) == 1 else None
        sources += [_Source(given or name, table, rows, names[_OUTPUT], others) for name, rows in by_model.items()]
    if len({engine.is_local(source.frame) for source in sources}) > 1:
        raise InputError("Either every table is a Spark table, or none is.")
    paths = [source.table.name for source in sources]
    names_ = models.unique_names([source.name for source in sources], paths)
    refuse(
        isinstance(options, DecisionOptions) and options.a is options.b is None and _MODEL in own and not table.log,
        f"Say which model is A and which is B, with -a and -b. The models: {examples(names_, 12)}.",
    )
    chosen = [0, 1] if own_columns else models.choose(names_, paths, options)
    return [sources[place]._replace(name=names_[place]) for place in chosen]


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
    models.require_few(engine.collect(frame.select(_MODEL).head(8 * MOST_MODELS))[_MODEL].n_unique(), source)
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
        names.setdefault(column_key(shown(raw)), shown(raw))
    codes = {key: code for code, key in enumerate(names)}
    coded = engine.lookup(frame, _MODEL, {raw: codes[column_key(shown(raw))] for raw in spellings}, nw.Int32)
    return dict(
        zip(names.values(), engine.split(frame.with_columns(coded.alias(_MODEL)), _MODEL, len(names)), strict=True)
    )
