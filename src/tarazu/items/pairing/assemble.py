"""One row for each item, from a wide table, a file for each model, long form or logs, and a side table."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import narwhals as nw

from tarazu.common.notes import Note, note
from tarazu.common.reads import Reads
from tarazu.common.table import Frame, Inputs, InputTable
from tarazu.errors import InputError, OptionError
from tarazu.items import engine, filters
from tarazu.items.cells.numbers import NumberReader
from tarazu.items.checks.dividers import advice_on_repeats, find_divider
from tarazu.items.checks.rows import require_one_order
from tarazu.items.clean import CLUSTER, FOLD, TASK, TRUTH, ModelOutputs, gold, group, output
from tarazu.items.columns import NamedColumn, Selection, given_gold, locate, select_columns, with_empty_transcripts
from tarazu.items.filters import Conditions
from tarazu.items.layout import FREQUENCY, ID, RUN, WINNER, Layout, rerun_suspect
from tarazu.items.pairing import keys
from tarazu.items.pairing.agreement import merged, right_of
from tarazu.items.pairing.join import JoinInput, join_parts, join_side
from tarazu.items.pairing.parts import OWN_GOLD, OWN_SUSPECT, separate_parts, wide_parts
from tarazu.items.pairing.sides import find_sides
from tarazu.items.pairing.sources import ModelRows, conditions_of, every_model, wanted_models, wide_table
from tarazu.items.pairing.wanted import WantedColumns, wanted_columns
from tarazu.items.roles import Reading, Roles
from tarazu.items.rows import RowSet, hold
from tarazu.wording.messages import Message, examples

_POSITION = "row"


class Assembly(NamedTuple):
    frame: Frame
    layout: Layout
    filtered: int  # the items that --where has left out so far
    notes: list[Note]


def assemble(inputs: Inputs, roles: Roles, reading: Reading) -> Assembly:
    """A wide table without ids is not read here. Any other rows are held, and joined by their keys."""
    wanted, first = wanted_columns(inputs, roles, reading), inputs.tables[0]
    sides = find_sides(first, roles, may_stop=reading.labels != "exact")
    notes = [note("sides", columns=sides.columns, a=roles.models.a, b=roles.models.b)] if sides.columns else []
    if wanted.is_wide:
        sources = [wide_table(first, wanted.main, sides, roles, reading)]
    else:
        sources = every_model(inputs, wanted.main, roles, reading)
    names = _names(wanted, sources, inputs.side, roles)

    item_keys, filtered, length = list[str](), 0, 0
    if ID in names:  # `sources` is rebound, so that ids read as text are freed before the join
        numbers = NumberReader(reading, names, wanted.decimal_commas)
        sources = _with_ids(sources, inputs, wanted, conditions_of(roles, sides), roles, numbers)
        item_keys, length = _keys(sources, roles), sources[0].rows.size() if roles.by_position else 0
        has_runs = roles.by_run or _may_repeat(inputs, reading)
        kept, filtered = filters.apply_marks([each.rows for each in sources], item_keys if has_runs else [], numbers)
        sources = _with_rows(sources, kept)
    arranged = wide_parts(sources[0], roles.by_run) if wanted.is_wide else separate_parts(sources, roles.by_run)

    parts, candidates, has_repeats = arranged.parts, wanted.candidates, False
    if item_keys:
        parts, candidates = _without_false_candidates(parts, candidates, item_keys)
        if _needs_fold_as_key(parts, item_keys):
            item_keys.insert(-1, FOLD)
        if repeated := next(filter(None, (_repeated(part, item_keys, names[ID]) for part in parts)), None):
            divider = find_divider(inputs.tables, wanted.free, roles)
            if not _may_repeat(inputs, reading):
                advice = advice_on_repeats(divider, wanted.is_wide, roles, reading.is_audit)
                raise InputError("pairing.repeated_ids", **repeated, advice=advice)
            has_repeats, notes = True, notes + ([divider.note_of_average()] if divider else [])
    side = _side_columns(inputs.side, wanted, item_keys, names, roles, reading) if inputs.side else None
    golds = _gold_sources(arranged.models, roles) if given_gold(0) in names else {}
    names = names | arranged.names | {column: names[source] for column, source in golds.items()}
    originals = _originals(names, roles) if reading.for_flips else {}
    shown = arranged.shown | (side.others if side else {})
    if reading.for_flips and has_repeats and not first.log:
        shown = {
            output(run_index): names[output(run_index)] for model in arranged.models for run_index in model.run_indexes
        }
    layout = Layout(
        models=arranged.models,
        names=names,
        pred=roles.pred,
        keys=item_keys,
        is_log=first.log is not None,
        has_repeats=has_repeats,
        are_models_guessed=wanted.is_wide and roles.models.count == "many" and not roles.models.chosen,
        candidates=candidates,
        decimal_commas=wanted.decimal_commas
        | arranged.decimal_commas
        | {column for column, source in golds.items() if source in wanted.decimal_commas},
        shown={alias: names[source] for alias, source in originals.items()} | shown,
        sides=sides,
    )

    own = (*item_keys, *layout.outputs, OWN_GOLD, OWN_SUSPECT, rerun_suspect(0), WINNER)
    described = [alias for alias in wanted.main if alias not in own]
    rows = join_parts(parts, described, layout, reading) if item_keys else parts[0].rows
    if inputs.side and side:
        rows = _with_side(rows, inputs.side.name, side, layout, reading, length if roles.by_position else None)
    frame = rows.frame
    if copied := golds | originals:
        frame = frame.with_columns(**{alias: nw.col(source) for alias, source in copied.items()}).drop(
            {*golds.values()}
        )
    return Assembly(frame, layout, filtered, notes)


def _names(
    wanted: WantedColumns, sources: Sequence[ModelRows], side: InputTable | None, roles: Roles
) -> dict[str, str]:
    """Each column's name, as the first table that has it spells it."""
    names = {alias: column.name for alias, column in wanted.main.items()}
    names |= {alias: name for source in reversed(sources) for alias, name in source.names.items()}
    if side:
        names |= {alias: side.columns[locate(side, column)].strip() for alias, column in wanted.side.items()}
    return names | {ID: _POSITION} if roles.by_position else names


def _with_ids(
    sources: list[ModelRows],
    inputs: Inputs,
    wanted: WantedColumns,
    conditions: Conditions,
    roles: Roles,
    numbers: NumberReader,
) -> list[ModelRows]:
    """The wanted models' rows, held, marked by --where, and with tidy ids."""
    reading = numbers.reading
    tables = [hold(source.rows.frame) if wanted.is_wide else source.rows for source in sources]
    sources = _with_rows(sources, filters.marked(tables, conditions, numbers))
    if not wanted.is_wide:
        sources = wanted_models([each for each in sources if filters.keeps_any(each.rows)] or sources, inputs, roles)
    tables = [_with_keys(source, roles, reading) for source in sources]
    if roles.by_position:
        tables = _numbered(sources, tables, roles.by_run)
        if reading.labels != "exact":
            require_one_order([*inputs.tables, *filter(None, [inputs.side])])
    return _with_rows(sources, tables)


def _with_rows(sources: Sequence[ModelRows], tables: Sequence[RowSet]) -> list[ModelRows]:
    return [source._replace(rows=rows) for source, rows in zip(sources, tables, strict=True)]


def _with_keys(source: ModelRows, roles: Roles, reading: Reading) -> RowSet:
    """Rows that --where leaves out need no id."""
    rows = source.rows
    for column in (ID, TASK, FOLD, RUN):
        if column in rows and (column != RUN or roles.fold is not None):
            rows = _tidied(rows, column, reading)
            keys.require_keys(filters.kept(rows), column, source.names[column])
    return rows


def _tidied(rows: RowSet, column: str, reading: Reading) -> RowSet:
    if reading.na:
        return keys.as_integers(keys.tidy_keys(rows, column, reading.na), column)
    return keys.tidy_keys(keys.as_integers(rows, column), column, ())


def _numbered(sources: Sequence[ModelRows], tables: Sequence[RowSet], by_run: bool) -> list[RowSet]:
    """Positions as ids."""
    if not engine.is_local(tables[0].frame):
        raise OptionError("pairing.no_positions_in_spark")
    _require_one_length({source.name: rows.size() for source, rows in zip(sources, tables, strict=True)})
    numbered = [rows.having(engine.numbered(rows.without([ID]).frame, ID)) for rows in tables]
    if by_run:
        return [rows.with_columns({ID: nw.col(ID).rank("ordinal").over(RUN)}) for rows in numbered]
    return numbered


def _require_one_length(lengths: dict[str, int]) -> None:
    if len(set(lengths.values())) > 1:
        lines = [Message("pairing.length", name=name, count=count) for name, count in lengths.items()]
        raise InputError("pairing.lengths_differ", lengths=lines[:10])


def _keys(sources: Sequence[ModelRows], roles: Roles) -> list[str]:
    """Ids are per task, and in repeated cross-validation per run."""
    if roles.by_position:
        return [ID]
    within = [TASK, RUN] if roles.fold is not None else [TASK]
    return [*(column for column in within if all(column in each.rows for each in sources)), ID]


def _needs_fold_as_key(parts: Sequence[JoinInput], item_keys: Sequence[str]) -> bool:
    """Where each item lies in one fold, the models must agree on which. Elsewhere ids are per fold."""
    in_all = all(FOLD in part.rows for part in parts)
    return in_all and any(keys.repeated_keys(part.rows, item_keys) for part in parts)


def _may_repeat(inputs: Inputs, reading: Reading) -> bool:
    in_logs = any(table.log and table.log.has_repeats for table in inputs.tables)
    return in_logs or reading.repeats is not None or Reads.RUNS in reading.all_reads


def _repeated(part: JoinInput, item_keys: Sequence[str], id_name: str) -> dict[str, object]:
    """A message's details, if some item has several rows in the part."""
    twice = keys.repeated_keys(part.rows, item_keys)
    return {"name": part.name, "column": id_name, "ids": examples(twice)} if twice else {}


def _without_false_candidates(
    parts: list[JoinInput], candidates: list[str], item_keys: Sequence[str]
) -> tuple[list[JoinInput], list[str]]:
    """A session for each call, or for each model's whole run, is no cluster, and the models need not agree on it."""
    false = []
    for column in candidates:
        holders = [part.rows for part in parts if column in part.rows]
        if holders and not any(_spans_items(rows, column, item_keys) for rows in holders):
            false.append(column)
    parts = [part._replace(rows=part.rows.without(false)) for part in parts] if false else parts
    return parts, [column for column in candidates if column not in false]


def _spans_items(rows: RowSet, column: str, keys: Sequence[str]) -> bool:
    """Whether one model's rows, not yet paired, have several values of which one covers several items."""
    items = rows.frame.select(column, *keys).drop_nulls().unique()
    found = RowSet(items).aggregate(values=nw.col(column).n_unique(), rows=nw.len())
    return bool(found["values"] > 1 and (found["rows"] > found["values"] or FREQUENCY in rows))


def _side_columns(
    table: InputTable,
    wanted: WantedColumns,
    item_keys: Sequence[str],
    names: Mapping[str, str],
    roles: Roles,
    reading: Reading,
) -> Selection | None:
    """What the side table adds, its keys, and the --same columns that it has. None if it has none of those."""
    columns = dict(wanted.side)
    for alias, column in wanted.main.items():
        if column.option == "same" and table.find(column.name) is not None:
            columns[right_of(alias)] = column
    for key in () if roles.by_position else item_keys:
        if key == ID or table.find(names[key]) is not None:
            columns[key] = wanted.main.get(key) or NamedColumn(names[key], key)
    return select_columns(table, columns, "beside" if reading.for_flips else None) if columns else None


def _with_side(
    rows: RowSet, name: str, taken: Selection, layout: Layout, reading: Reading, length: int | None
) -> RowSet:
    """Given the main tables' `length`, rows pair by position."""
    side, on = hold(with_empty_transcripts(taken.frame, reading)), [key for key in layout.keys if key in taken.names]
    for key in on:
        side = _tidied(side, key, reading)
    if length is not None:
        _require_one_length({layout.models[0].name: length, name: side.size()})
        side = side.having(engine.numbered(side.frame, ID))
    rows = join_side(rows, side, name, on or [ID])
    for alias in layout.names:
        if right_of(alias) in taken.names:
            texts = {each: engine.as_text(each, rows.schema[each]) for each in (alias, right_of(alias))}
            rows = merged(rows.with_columns(texts), alias, layout, reading)
    return rows


def _gold_sources(models: Sequence[ModelOutputs], roles: Roles) -> dict[str, str]:
    """For each output, the --gold column of its model."""
    if len(roles.gold) != len(models):
        raise OptionError("roles.gold_for_each", given=len(roles.gold), models=len(models))
    return {gold(run_index): given_gold(place) for place, model in enumerate(models) for run_index in model.run_indexes}


def _originals(names: Mapping[str, str], roles: Roles) -> dict[str, str]:
    """Flips show cells as they were written, so each column that reading turns into codes gets a duplicate."""
    described = (ID, TASK, TRUTH, CLUSTER, *(group(place) for place in range(len(roles.by))))
    by_title = {names[column]: column for column in described if column in names}
    return {f"{column}_original": column for column in by_title.values()}
