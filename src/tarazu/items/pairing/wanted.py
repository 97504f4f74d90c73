"""Which columns to take from the main tables, and which from the side table."""

from collections.abc import Sequence
from typing import NamedTuple

from tarazu.common import log
from tarazu.common.reads import Reads
from tarazu.common.table import Inputs, InputTable
from tarazu.errors import InputError, OptionError
from tarazu.items import names
from tarazu.items.clean import FOLD, SIZE, TASK, TRUTH, output
from tarazu.items.columns import NamedColumn, cluster_candidates, given_gold, item_columns, unclaimed
from tarazu.items.layout import FINGERPRINT, ID, model_suspect, rerun_suspect
from tarazu.items.pairing import models
from tarazu.items.pairing.parts import OWN_GOLD, OWN_SUSPECT
from tarazu.items.pairing.sources import output_column
from tarazu.items.roles import Reading, Roles
from tarazu.wording.messages import examples

_WITHOUT_REFERENCE = {Reads.SCORES, Reads.RUNS}


class WantedColumns(NamedTuple):
    main: dict[str, NamedColumn]
    side: dict[str, NamedColumn]
    candidates: list[str]
    is_wide: bool
    free: list[str]  # the names of the main tables' columns without a role
    decimal_commas: set[str]  # the columns from tables that write numbers with them


def wanted_columns(inputs: Inputs, roles: Roles, reading: Reading) -> WantedColumns:
    first = inputs.tables[0]
    is_wide = len(inputs.tables) == 1 and not first.log and roles.model_column is None
    columns = item_columns(roles) | _log_columns(inputs, roles, reading)
    if roles.id is not None:
        columns[ID] = NamedColumn(roles.id, "id")
    elif FOLD in columns and not is_wide and not first.log and not roles.by_position:
        columns[ID] = columns[FOLD]  # a row for each model and fold
    _require_a_way_to_pair(inputs, roles, reading, is_wide, has_id=ID in columns)

    if not is_wide:
        outputs = [output_column(inputs, place, roles) for place in range(len(inputs.tables))]
    elif roles.winner is None:
        taken = {first.find(column.name) for column in columns.values()}
        outputs = models.wide_outputs(first, roles, {place for place in taken if place is not None})
    else:
        outputs = []
    claimed = [*columns.values(), *outputs, NamedColumn(roles.model_column or "")]
    free = unclaimed(filter(None, (*inputs.tables, inputs.side)), claimed)
    candidates = cluster_candidates(free, roles, of_transcripts=Reads.TEXTS in reading.all_reads)
    columns |= candidates
    if is_wide:
        columns |= {output(place): column for place, column in enumerate(outputs)}

    side = {alias: column for alias, column in columns.items() if alias != ID and _is_beside(column, inputs)}
    if TRUTH in columns and _is_an_output(columns[TRUTH], inputs.tables, outputs):
        side[TRUTH] = _reference_beside(columns[TRUTH], inputs.side)
    main = {alias: column for alias, column in columns.items() if alias not in side}
    if not is_wide and len(roles.gold) == 1 and given_gold(0) in main:
        main[OWN_GOLD] = main.pop(given_gold(0))
    free = unclaimed(inputs.tables, claimed)
    main |= _suspects(free, roles, reading, is_wide)
    decimal_commas = set(main if all(table.has_decimal_commas for table in inputs.tables) else ())
    decimal_commas |= set(side if inputs.side and inputs.side.has_decimal_commas else ())
    return WantedColumns(main, side, list(candidates), is_wide, free, decimal_commas)


def _log_columns(inputs: Inputs, roles: Roles, reading: Reading) -> dict[str, NamedColumn]:
    logs = [table for table in inputs.tables if table.log]
    if not logs:
        return {}
    if len(logs) < len(inputs.tables):
        raise OptionError("roles.logs_with_tables")
    columns = {ID: NamedColumn(log.ID, "id")}
    optional = {TASK: log.TASK, FINGERPRINT: log.FINGERPRINT, SIZE: log.SIZE}
    columns |= {
        alias: NamedColumn(name) for alias, name in optional.items() if any(name in each.columns for each in logs)
    }
    if roles.task is not None:
        columns[TASK] = NamedColumn(roles.task, "task")
    if reading.all_reads - _WITHOUT_REFERENCE and not (reading.is_audit and log.REFERENCE not in logs[0].columns):
        columns[TRUTH] = NamedColumn(log.REFERENCE, "truth")
    return columns


def _require_a_way_to_pair(inputs: Inputs, roles: Roles, reading: Reading, is_wide: bool, has_id: bool) -> None:
    columns = examples(inputs.tables[0].columns, 12)
    if not has_id and (reading.repeats or Reads.RUNS in reading.all_reads or (roles.by_run and not roles.by_position)):
        raise OptionError("roles.runs_need_id", columns=columns)
    if not has_id and not roles.by_position and (inputs.side or not is_wide):
        raise OptionError("roles.need_id", columns=columns)
    if is_wide and roles.same and not inputs.side and not roles.by_run:
        raise OptionError("roles.same_in_one_table")
    if roles.winner is not None and not is_wide:
        raise OptionError("roles.winner_in_one_table")


def _is_beside(column: NamedColumn, inputs: Inputs) -> bool:
    """The side table gives only what the main ones lack."""
    if inputs.side is None or inputs.side.find(column.name) is None:
        return False
    return all(table.find(column.name) is None for table in inputs.tables)


def _is_an_output(reference: NamedColumn, tables: Sequence[InputTable], outputs: Sequence[NamedColumn]) -> bool:
    pairs = zip(tables, outputs, strict=True) if len(tables) > 1 else ((tables[0], each) for each in outputs)
    return any(
        (place := table.find(reference.name)) is not None and place == table.find(column.name)
        for table, column in pairs
    )


def _reference_beside(reference: NamedColumn, side: InputTable | None) -> NamedColumn:
    if side is None or side.find(reference.name) is None:
        raise InputError("roles.own_reference", column=reference.name)
    return reference


def _suspects(free: Sequence[str], roles: Roles, reading: Reading, is_wide: bool) -> dict[str, NamedColumn]:
    """Columns without a role whose names suggest that the rows are not what they are taken for."""
    suspects = {}
    if is_wide and roles.models.count in ("one", "one or two") and roles.id is None:
        suspects = {
            model_suspect(place): NamedColumn(name) for place, name in enumerate(filter(names.suggests_model, free))
        }
    folds = list(filter(names.suggests_folds, free)) if roles.models.count != "one" else []
    reruns = [*folds, *filter(names.suggests_runs, free)]
    if reruns and not reading.is_audit and roles.run is None and roles.fold is None:
        suspects[rerun_suspect(0) if is_wide else OWN_SUSPECT] = NamedColumn(reruns[0])
    return suspects
