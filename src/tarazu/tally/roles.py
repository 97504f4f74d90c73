"""From tables of any shape to one row for each item: wide, a file for each model, long form, logs, a side table."""

from collections.abc import Mapping
from typing import NamedTuple

from tarazu.common.table import Inputs, Table
from tarazu.errors import examples, quoted
from tarazu.options import AuditOptions, DecisionOptions, RankOptions, RowOptions, ScoreOptions, refuse
from tarazu.tally import engine, models
from tarazu.tally.columns import Role, take
from tarazu.tally.hints import cluster_hints
from tarazu.tally.items import CLUSTER, ID, TRUTH, WEIGHT, Items, group, output
from tarazu.tally.pairing import Part, join_side, pair
from tarazu.tally.sources import FINGERPRINT, OUTPUT, model_sources


class _Unpaired(NamedTuple):
    parts: list[Part]
    names: dict[str, str]
    others: dict[str, str]


def assemble(inputs: Inputs, options: RowOptions, keep_others: bool = False) -> Items:
    first, side = inputs.tables[0], inputs.side
    logs = [table.log for table in inputs.tables if table.log]
    id_name = str(options.id) if options.id is not None else "id" if logs else None
    is_wide = len(inputs.tables) == 1 and not logs and getattr(options, "model_column", None) is None
    _require_fitting_options(inputs, options, is_wide, id_name)

    attributes = _attribute_roles(options)
    outputs = _output_roles(first, attributes, options) if is_wide else {}
    ids = {ID: Role(id_name, "--id")} if id_name else {}
    side_roles = {alias: role for alias, role in (attributes | outputs).items() if _is_beside(role, inputs)}
    roles = {alias: role for alias, role in (attributes | outputs | ids).items() if alias not in side_roles}
    if is_wide:
        frame, names, others = take(first, roles, "x" if keep_others else None)
        parts = [Part(first.name, frame)]
    else:
        parts, names, others = _each_model(inputs, roles, options, keep_others)

    frame, repeated, count = parts[0].frame, False, len(outputs or parts)
    if id_name:
        described = {alias: quoted(role.column) for alias, role in attributes.items()}
        described[FINGERPRINT] = "the input or target"
        may_repeat = isinstance(options, ScoreOptions) and bool(options.repeats or any(log.has_repeats for log in logs))
        frame, repeated = pair(parts, count, described, id_name, may_repeat, options)
    if side:
        beside = take(side, side_roles | ids, "s" if keep_others else None)
        frame = join_side(frame, Part(side.name, beside.frame), options)
        names, others = beside.names | names, others | beside.others

    implied_lower = any(str(options.pred or log.scores[0]) in log.lower_is_better for log in logs)
    return Items(
        frame,
        [names[alias] for alias in outputs] or [part.name for part in parts],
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
            *(() if CLUSTER in attributes else cluster_hints(inputs, names.values(), id_name)),
        ],
    )


def _require_fitting_options(inputs: Inputs, options: RowOptions, is_wide: bool, id_name: str | None) -> None:
    logs = sum(table.log is not None for table in inputs.tables)
    refuse(0 < logs < len(inputs.tables), "Evaluation logs cannot be paired with other tables. Give logs alone.")
    refuse(logs and options.truth is not None, "A log holds scores, so it takes no --truth.")
    refuse(
        isinstance(options, ScoreOptions) and options.truth is None and not options.scored and not logs,
        "Name the reference column with --truth or, if the values are already right/wrong or scores, add --scored.",
    )
    refuse(
        id_name is None and (not is_wide or inputs.side or getattr(options, "repeats", None)),
        f"Rows pair by id, never by position: name it with --id. "
        f"The columns: {examples(inputs.tables[0].columns, 12)}.",
    )
    refuse(
        is_wide and getattr(options, "same", ()),
        "--same checks files or long rows against each other, and this is one table.",
    )


def _is_beside(role: Role, inputs: Inputs) -> bool:
    """The side table gives only what the main ones lack."""
    lacking = all(table.find(role.column) is None for table in inputs.tables)
    return lacking and inputs.side is not None and inputs.side.find(role.column) is not None


def _each_model(inputs: Inputs, roles: dict[str, Role], options: RowOptions, keep_others: bool) -> _Unpaired:
    sources = model_sources(inputs, roles, options, keep_others)
    names = {alias: role.column for alias, role in roles.items()}
    others: dict[str, str] = {}
    parts = []
    for place, source in enumerate(sources):
        renamed = {OUTPUT: output(place)} | {alias: f"{alias}_{place}" for alias in source.others}
        parts.append(Part(source.name, source.frame.rename(renamed)))
        names[output(place)] = source.name if len(sources) > 1 else source.output_name
        others |= {renamed[alias]: f"{name} ({source.name})" for alias, name in source.others.items()}
    return _Unpaired(parts, names, others)


def _attribute_roles(options: RowOptions) -> dict[str, Role]:
    single = {TRUTH: options.truth, CLUSTER: options.cluster, WEIGHT: getattr(options, "weight", None)}
    roles = {alias: Role(str(column), f"--{alias}") for alias, column in single.items() if column is not None}
    by = [str(column) for column in getattr(options, "by", ())]
    refuse(len(set(by)) < len(by), "--by names the same column twice.")
    roles |= {group(place): Role(column, "--by") for place, column in enumerate(by)}
    return roles | {f"same{at}": Role(str(column), "--same") for at, column in enumerate(getattr(options, "same", ()))}


def _output_roles(table: Table, roles: Mapping[str, Role], options: RowOptions) -> dict[str, Role]:
    """The models' columns in a wide table."""
    if isinstance(options, RankOptions):
        refuse(options.pred is not None, "--pred needs a file for each model, or --model-column. Here, use --model.")
        named = [role.column for role in roles.values()] + ([] if options.id is None else [str(options.id)])
        taken = frozenset(place for column in named if (place := table.find(column)) is not None)
        chosen = [Role(table.columns[at], "--model") for at in models.ranked(list(table.columns), options, taken)]
    elif isinstance(options, AuditOptions) and options.a is None:
        refuse(
            options.pred is None, f"Name the model's column with --pred. The columns: {examples(table.columns, 12)}."
        )
        chosen = [Role(str(options.pred), "--pred")]
    else:
        assert isinstance(options, DecisionOptions)
        refuse(
            options.a is None or options.b is None or options.pred is not None,
            "In one table, name the two models' columns with -a and -b; --pred is for a file for each model, or for "
            f"--model-column.\nThe columns: {examples(table.columns, 12)}.",
        )
        chosen = [Role(str(options.a), "-a"), Role(str(options.b), "-b")]
    return {output(place): role for place, role in enumerate(chosen)}
