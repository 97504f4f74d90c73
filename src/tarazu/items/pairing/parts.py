"""From each model's rows, or a wide table's, to the parts that are paired: one for each run."""

from collections.abc import Sequence
from itertools import count, takewhile
from typing import NamedTuple

import narwhals as nw

from tarazu.common import log
from tarazu.common.limits import MOST_MODELS
from tarazu.common.spelling import natural_order
from tarazu.errors import InputError, LimitError
from tarazu.items.clean import ModelOutputs, gold, output
from tarazu.items.columns import NamedColumn
from tarazu.items.layout import RUN, rerun_suspect
from tarazu.items.pairing.join import JoinInput
from tarazu.items.pairing.sources import OUTPUT, ModelRows, split
from tarazu.items.rows import RowSet

OWN_GOLD, OWN_SUSPECT = "own_gold", "own_suspect"


class Arrangement(NamedTuple):
    """The parts, and what they add to the layout."""

    parts: list[JoinInput]
    models: tuple[ModelOutputs, ...]
    names: dict[str, str]
    shown: dict[str, str]
    decimal_commas: set[str]


def separate_parts(sources: Sequence[ModelRows], by_run: bool) -> Arrangement:
    """A part for each model or, with runs, for each of its runs."""
    parts: list[JoinInput] = []
    models, names, shown, decimal_commas = [], dict[str, str](), dict[str, str](), set[str]()
    is_log = sources[0].table.log is not None
    for source in sources:
        first = len(parts)
        for name, rows in (_runs(source.rows, source) if by_run else {source.name: source.rows}).items():
            run_index = len(parts)
            own = {OUTPUT: output(run_index), OWN_GOLD: gold(run_index), OWN_SUSPECT: rerun_suspect(run_index)}
            carried = {alias: f"{alias}_{run_index}" for alias in source.others}
            parts.append(JoinInput(name, rows.renamed(own | carried), (run_index,)))
            names |= {own[alias]: source.names[alias] for alias in own if alias in source.names}
            if source.table.has_decimal_commas:
                decimal_commas |= {output(run_index), gold(run_index)}
            if len(sources) > 1 or by_run or is_log:
                names[output(run_index)] = name
            shown |= {carried[alias]: f"{title} ({name})" for alias, title in source.others.items()}
            if is_log and source.others:
                shown[output(run_index)] = f"score ({name})"
        models.append(ModelOutputs(source.name, tuple(range(first, len(parts)))))
        _require_few(len(parts))
    return Arrangement(parts, tuple(models), names, _with_one_input(shown, parts) if is_log else shown, decimal_commas)


def _with_one_input(shown: dict[str, str], parts: Sequence[JoinInput]) -> dict[str, str]:
    """Logs agree on each item's input, so flips show it once."""
    titles = {f"{log.INPUT} ({part.name})" for part in parts}
    inputs = [alias for alias, title in shown.items() if title in titles]
    return dict.fromkeys(inputs[:1], log.INPUT) | {alias: shown[alias] for alias in shown if alias not in inputs}


def wide_parts(source: ModelRows, by_run: bool) -> Arrangement:
    """The table is one part. With runs it is a part for each, and a model's one column becomes a column for each."""
    columns = list(takewhile(source.names.__contains__, map(output, count())))
    runs = _runs(source.rows.without(source.others), source) if by_run else {source.name: source.rows}
    _require_few(len(runs) * len(columns))
    models = tuple(
        ModelOutputs(source.names[column], tuple(range(place * len(runs), (place + 1) * len(runs))))
        for place, column in enumerate(columns)
    )
    parts, names = [], dict[str, str]()
    for place, (name, rows) in enumerate(runs.items()):
        run_indexes = tuple(model.run_indexes[place] for model in models)
        if by_run:
            kept = [nw.col(column) for column in rows.schema if column not in columns]
            outputs = [
                nw.col(column).alias(output(run_index)) for column, run_index in zip(columns, run_indexes, strict=True)
            ]
            rows = rows.having(rows.frame.select(*kept, *outputs))
        parts.append(JoinInput(name, rows, run_indexes))
        names |= {output(model.run_indexes[place]): model.name + name.removeprefix(source.name) for model in models}
    decimal_commas = set(names if source.table.has_decimal_commas else ())
    return Arrangement(parts, models, names, {} if by_run else source.others, decimal_commas)


def _runs(rows: RowSet, source: ModelRows) -> dict[str, RowSet]:
    runs = split(rows, RUN, NamedColumn(source.names[RUN], "run"))
    if len(runs) < 2:
        raise InputError("pairing.one_run", name=source.name, column=source.names[RUN])
    return {f"{source.name} / {run}": runs[run] for run in sorted(runs, key=natural_order)}


def _require_few(run_indexes: int) -> None:
    if run_indexes > MOST_MODELS:
        raise LimitError("limits.runs", most=MOST_MODELS)
