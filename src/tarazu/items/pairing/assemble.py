"""One row for each item, from a wide table, a file for each model, long form or logs, and a side table."""

from collections.abc import Sequence

import narwhals as nw

from tarazu.common.notes import note
from tarazu.common.reads import Reads
from tarazu.common.table import Frame, Inputs, Table
from tarazu.errors import InputError, OptionError
from tarazu.items import engine, filters
from tarazu.items.clean import CLUSTER, FOLD, TASK, TRUTH, Model, gold, group, output
from tarazu.items.layout import FREQUENCY, ID, IS_SWAPPED, RUN, WINNER, Layout, Sides, condition, rerun_suspect
from tarazu.items.pairing import keys
from tarazu.items.pairing.agreement import merged, other
from tarazu.items.pairing.columns import Column, given_gold, take, with_silences
from tarazu.items.pairing.dividers import Divider, find_divider
from tarazu.items.pairing.join import Part, join_side, pair
from tarazu.items.pairing.parts import OWN_GOLD, OWN_SUSPECT, separate_parts, wide_parts
from tarazu.items.pairing.sides import find_sides, with_orders
from tarazu.items.pairing.sources import Source, every_model, wanted_models
from tarazu.items.pairing.survey import require_one_order
from tarazu.items.pairing.wanted import Wanted, wanted_columns
from tarazu.items.roles import Reading, Roles
from tarazu.items.rows import Rows, hold
from tarazu.wording.messages import Message, examples

_POSITION = "row"


def assemble(inputs: Inputs, roles: Roles, reading: Reading) -> tuple[Frame, Layout]:
    wanted = wanted_columns(inputs, roles, reading)
    layout = Layout(
        models=(),
        names={alias: column.name for alias, column in (wanted.main | wanted.side).items()},
        pred=roles.pred,
        is_log=inputs.tables[0].log is not None,
        are_models_guessed=wanted.is_wide and roles.models.count == "many" and not roles.models.chosen,
        conditions={condition(place): values for place, values in enumerate(roles.where.values())},
        candidates=wanted.candidates,
    )
    for tables, columns in ((inputs.tables, wanted.main), ([inputs.side] if inputs.side else [], wanted.side)):
        if all(table.has_decimal_commas for table in tables):
            layout.decimal_commas |= columns.keys()
    if not wanted.is_wide:
        frame = _paired(every_model(inputs, wanted.main, roles, reading), inputs, wanted, layout, roles, reading).frame
    else:
        table = inputs.tables[0]
        layout.sides = _sides(table, roles, reading)
        sides = {f"side{place}": Column(name) for place, name in enumerate(layout.sides.columns)}
        frame, names, layout.shown = take(table, wanted.main | sides, "other" if reading.for_flips else None)
        frame = with_silences(frame, reading)
        layout.names |= names
        layout.models = _wide_models(layout, len(wanted.outputs), roles)
        if sides:
            frame = _of_one_pair(frame, list(sides), layout)
        if ID in wanted.main or roles.by_position:
            source = Source(table.name, table, hold(frame), names, dict(layout.shown))
            frame = _paired([source], inputs, wanted, layout, roles, reading).frame
    if given_gold(0) in layout.names:
        frame = _with_gold(frame, layout, len(roles.gold))
    return (_with_originals(frame, layout, roles) if reading.for_flips else frame), layout


def _sides(table: Table, roles: Roles, reading: Reading) -> Sides:
    if roles.winner is None or roles.models.a is None or roles.models.b is None:
        return Sides()
    winner = table.columns[table.locate(roles.winner, "winner")].strip()
    return find_sides(table, winner, (roles.models.a, roles.models.b), may_stop=reading.labels != "exact")


def _of_one_pair(frame: Frame, sides: list[str], layout: Layout) -> Frame:
    """Other pairs' votes go as if --where had left them out."""
    a, b = (model.name for model in layout.models)
    is_ours = condition(len(layout.conditions))
    layout.conditions[is_ours], layout.names[is_ours] = ("1",), layout.names[sides[0]]
    layout.notes.append(note("sides", columns=layout.sides.columns, a=a, b=b))
    return with_orders(frame, sides, (a, b)).with_columns((nw.col(IS_SWAPPED) * 0 + 1).alias(is_ours))


def _wide_models(layout: Layout, count: int, roles: Roles) -> tuple[Model, ...]:
    if roles.winner is None:
        return tuple(Model(layout.names[output(copy)], (copy,)) for copy in range(count))
    if roles.models.a is None or roles.models.b is None:
        raise OptionError("roles.winner_needs_names")
    layout.names |= {output(0): roles.models.a, output(1): roles.models.b}
    return Model(roles.models.a, (0,)), Model(roles.models.b, (1,))


def _paired(
    sources: list[Source], inputs: Inputs, wanted: Wanted, layout: Layout, roles: Roles, reading: Reading
) -> Rows:
    """Each step's sources replace the last's, so that ids read as text are freed before the join."""
    layout.names |= {alias: name for source in reversed(sources) for alias, name in source.names.items()}
    sources = _with_rows(sources, filters.marked([source.rows for source in sources], layout, reading))
    if not wanted.is_wide:
        sources = wanted_models([each for each in sources if filters.keeps_any(each.rows)] or sources, inputs, roles)
    by_run = roles.run is not None and roles.fold is None
    tables = [_with_keys(source.rows, layout, roles, reading) for source in sources]
    if roles.by_position:
        tables = _numbered(sources, tables, by_run, layout)
        if reading.labels != "exact":
            require_one_order([*inputs.tables, *filter(None, [inputs.side])])
    layout.keys = _keys(tables, roles)
    length = tables[0].size() if roles.by_position else 0
    kept = filters.apply_marks(tables, layout, reading, are_runs=by_run or _may_repeat(inputs, reading))
    sources = _with_rows(sources, kept)

    parts = wide_parts(sources[0], by_run, layout) if wanted.is_wide else separate_parts(sources, by_run, layout)
    parts = _without_false_candidates(parts, layout)
    if FOLD in parts[0].rows and _needs_fold_as_key(parts, layout):
        layout.keys.insert(-1, FOLD)
    layout.has_repeats = _has_repeats(parts, inputs, wanted, layout, roles, reading)
    own = (*layout.keys, *layout.outputs, OWN_GOLD, OWN_SUSPECT, rerun_suspect(0), WINNER)
    rows = pair(parts, [alias for alias in wanted.main if alias not in own], layout, reading)
    if inputs.side is None:
        return rows
    return _with_side(rows, inputs.side, wanted, layout, reading, length if roles.by_position else None)


def _with_rows(sources: Sequence[Source], tables: Sequence[Rows]) -> list[Source]:
    return [source._replace(rows=rows) for source, rows in zip(sources, tables, strict=True)]


def _with_keys(rows: Rows, layout: Layout, roles: Roles, reading: Reading) -> Rows:
    """Rows that --where leaves out need no id."""
    for column in (ID, TASK, FOLD, RUN):
        if column in rows and (column != RUN or roles.fold is not None):
            rows = _tidied(rows, column, reading)
            keys.require_keys(filters.kept(rows), column, layout.names[column])
    return rows


def _tidied(rows: Rows, column: str, reading: Reading) -> Rows:
    if reading.na:
        return keys.as_integers(keys.tidy_keys(rows, column, reading.na), column)
    return keys.tidy_keys(keys.as_integers(rows, column), column, ())


def _numbered(sources: Sequence[Source], tables: Sequence[Rows], by_run: bool, layout: Layout) -> list[Rows]:
    """Positions as ids."""
    if not engine.is_local(tables[0].frame):
        raise OptionError("pairing.no_positions_in_spark")
    _require_one_length({source.name: rows.size() for source, rows in zip(sources, tables, strict=True)})
    layout.names[ID] = _POSITION
    numbered = [rows.having(engine.numbered(rows.without([ID]).frame, ID)) for rows in tables]
    if by_run:
        return [rows.with_columns({ID: nw.col(ID).rank("ordinal").over(RUN)}) for rows in numbered]
    return numbered


def _require_one_length(lengths: dict[str, int]) -> None:
    if len(set(lengths.values())) > 1:
        lines = [Message("pairing.length", name=name, count=count) for name, count in lengths.items()]
        raise InputError("pairing.lengths_differ", lengths=lines[:10])


def _keys(tables: Sequence[Rows], roles: Roles) -> list[str]:
    """Ids are per task, and in repeated cross-validation per run."""
    if roles.by_position:
        return [ID]
    within = [TASK, RUN] if roles.fold is not None else [TASK]
    return [*(column for column in within if all(column in rows for rows in tables)), ID]


def _needs_fold_as_key(parts: Sequence[Part], layout: Layout) -> bool:
    """Where each item lies in one fold, the models must agree on which. Elsewhere ids are per fold."""
    in_all = all(FOLD in part.rows for part in parts)
    return in_all and any(keys.repeated_keys(part.rows, layout.keys) for part in parts)


def _may_repeat(inputs: Inputs, reading: Reading) -> bool:
    in_logs = any(table.log and table.log.has_repeats for table in inputs.tables)
    return in_logs or reading.repeats is not None or reading.reads is Reads.RUNS


def _has_repeats(
    parts: Sequence[Part], inputs: Inputs, wanted: Wanted, layout: Layout, roles: Roles, reading: Reading
) -> bool:
    """Whether some item has several rows for one model, which is an error unless they are to be averaged."""
    for part in parts:
        if twice := keys.repeated_keys(part.rows, layout.keys):
            divider = None if layout.is_log or roles.winner else _divider(inputs, wanted, roles)
            if not _may_repeat(inputs, reading):
                advice = _advice_on_repeats(divider, wanted, roles, reading)
                raise InputError(
                    "pairing.repeated_ids", name=part.name, column=layout.names[ID], ids=examples(twice), advice=advice
                )
            layout.notes += [divider.remark()] if divider else []
            return True
    return False


def _divider(inputs: Inputs, wanted: Wanted, roles: Roles) -> Divider | None:
    """A column that --where holds to one value divides nothing."""
    fixed = [name for name, values in roles.where.items() if len(values) == 1]
    named = [roles.id, roles.model_column, roles.task, roles.run, roles.fold, *fixed]
    alike = {f"key{place}": Column(name) for place, name in enumerate(named) if name is not None}
    return next(filter(None, (find_divider(table, alike, wanted.free) for table in inputs.tables)), None)


def _advice_on_repeats(divider: Divider | None, wanted: Wanted, roles: Roles, reading: Reading) -> Message:
    if divider:
        takes_tasks = not reading.is_audit and roles.task is None
        return divider.advice(takes_tasks, takes_models=roles.model_column is None and roles.pred is not None)
    if wanted.is_wide and roles.models.count in ("one", "one or two"):
        return Message("pairing.if_stacked" if reading.is_audit else "pairing.if_stacked_or_runs")
    return Message("pairing.remove_repeats" if reading.is_audit else "pairing.if_runs")


def _without_false_candidates(parts: Sequence[Part], layout: Layout) -> list[Part]:
    """A session for each call, or for each model's whole run, is no cluster, and the models need not agree on it."""
    false = []
    for column in layout.candidates:
        holders = [part.rows for part in parts if column in part.rows]
        if holders and not any(_spans_items(rows, column, layout.keys) for rows in holders):
            false.append(column)
    layout.candidates = [column for column in layout.candidates if column not in false]
    return [part._replace(rows=part.rows.without(false)) for part in parts] if false else list(parts)


def _spans_items(rows: Rows, column: str, keys: Sequence[str]) -> bool:
    """Whether one model's rows, not yet paired, have several values of which one covers several items."""
    items = rows.frame.select(column, *keys).drop_nulls().unique()
    found = Rows(items).aggregate(values=nw.col(column).n_unique(), rows=nw.len())
    return bool(found["values"] > 1 and (found["rows"] > found["values"] or FREQUENCY in rows))


def _with_side(rows: Rows, table: Table, wanted: Wanted, layout: Layout, reading: Reading, length: int | None) -> Rows:
    """Given the main tables' `length`, rows pair by position."""
    on = [key for key in layout.keys if key == ID or table.find(layout.names[key]) is not None]
    same = {alias: column for alias, column in wanted.main.items() if column.option == "same"}
    checked = {other(alias): column for alias, column in same.items() if table.find(column.name) is not None}
    key_columns = {key: wanted.main.get(key) or Column(layout.names[key], key) for key in on} if length is None else {}
    if not wanted.side and not checked and not key_columns:
        return rows
    taken = take(table, wanted.side | checked | key_columns, "beside" if reading.for_flips else None)
    side = hold(with_silences(taken.frame, reading))
    if length is not None:
        _require_one_length({layout.models[0].name: length, table.name: side.size()})
        side = side.having(engine.numbered(side.frame, ID))
    for key in key_columns:
        side = _tidied(side, key, reading)
    layout.names |= {alias: taken.names[alias] for alias in wanted.side}
    layout.shown |= taken.others
    rows = join_side(rows, side, table.name, on)
    for alias in same:
        if other(alias) in checked:
            texts = {each: engine.as_text(each, rows.schema[each]) for each in (alias, other(alias))}
            rows = merged(rows.with_columns(texts), alias, layout, reading)
    return rows


def _with_gold(frame: Frame, layout: Layout, given: int) -> Frame:
    if given != len(layout.models):
        raise OptionError("roles.gold_for_each", given=given, models=len(layout.models))
    sources = {gold(copy): given_gold(place) for place, model in enumerate(layout.models) for copy in model.copies}
    layout.names |= {column: layout.names[source] for column, source in sources.items()}
    layout.decimal_commas |= {column for column, source in sources.items() if source in layout.decimal_commas}
    return frame.with_columns(**{column: nw.col(source) for column, source in sources.items()}).drop(
        {*sources.values()}
    )


def _with_originals(frame: Frame, layout: Layout, roles: Roles) -> Frame:
    """For flips, keep a copy of the columns that reading turns into codes."""
    described = (ID, TASK, TRUTH, CLUSTER, *(group(place) for place in range(len(roles.by))))
    by_title = {layout.names[column]: column for column in described if column in layout.names}
    originals = {f"{column}_original": title for title, column in by_title.items()}
    if layout.has_repeats and not layout.is_log:
        layout.shown = {column: layout.names[column] for column in layout.outputs}
    layout.shown = originals | layout.shown
    return frame.with_columns(nw.col(column).alias(f"{column}_original") for column in by_title.values())
