"""From each model's rows, or a wide table's, to the parts that are paired: one for each trained copy."""

from collections.abc import Sequence

import narwhals as nw

from tarazu.common import log
from tarazu.common.limits import MOST_MODELS
from tarazu.common.spelling import natural_order
from tarazu.errors import InputError, LimitError
from tarazu.items.clean import Model, gold, output
from tarazu.items.layout import RUN, Layout, rerun_suspect
from tarazu.items.pairing.columns import Column
from tarazu.items.pairing.join import Part
from tarazu.items.pairing.sources import OUTPUT, Source, split
from tarazu.items.rows import Rows

OWN_GOLD, OWN_SUSPECT = "own_gold", "own_suspect"


def separate_parts(sources: Sequence[Source], by_run: bool, layout: Layout) -> list[Part]:
    """Also gives the layout its models, and their columns' names."""
    parts: list[Part] = []
    models = []
    for source in sources:
        first = len(parts)
        runs = _runs(source.rows, source.name, layout) if by_run else {source.name: source.rows}
        for name, rows in runs.items():
            copy = len(parts)
            own = {OUTPUT: output(copy), OWN_GOLD: gold(copy), OWN_SUSPECT: rerun_suspect(copy)}
            carried = {alias: f"{alias}_{copy}" for alias in source.others}
            parts.append(Part(name, rows.renamed(own | carried), (copy,)))
            layout.names |= {own[alias]: source.names[alias] for alias in own if alias in source.names}
            if source.table.has_decimal_commas:
                layout.decimal_commas |= {output(copy), gold(copy)}
            if len(sources) > 1 or by_run or layout.is_log:
                layout.names[output(copy)] = name
            layout.shown |= {carried[alias]: f"{title} ({name})" for alias, title in source.others.items()}
            if layout.is_log and source.others:
                layout.shown[output(copy)] = f"score ({name})"
        models.append(Model(source.name, tuple(range(first, len(parts)))))
        _require_few(len(parts))
    layout.models = tuple(models)
    _show_one_input(layout, parts)
    return parts


def _show_one_input(layout: Layout, parts: Sequence[Part]) -> None:
    """Logs agree on each item's input."""
    titles = {f"{log.INPUT} ({part.name})" for part in parts}
    inputs = [alias for alias, title in layout.shown.items() if title in titles]
    if inputs and layout.is_log:
        rest = {alias: title for alias, title in layout.shown.items() if alias not in inputs}
        layout.shown = {inputs[0]: log.INPUT} | rest


def wide_parts(source: Source, by_run: bool, layout: Layout) -> list[Part]:
    """With runs, a model's one column becomes a column for each."""
    if not by_run:
        return [Part(source.name, source.rows, tuple(layout.copies))]
    runs = _runs(source.rows.without(source.others), source.name, layout)
    _require_few(len(runs) * len(layout.models))
    columns, layout.shown = layout.outputs, {}
    layout.models = tuple(
        Model(model.name, tuple(range(place * len(runs), (place + 1) * len(runs))))
        for place, model in enumerate(layout.models)
    )
    parts = []
    for place, (name, rows) in enumerate(runs.items()):
        copies = tuple(model.copies[place] for model in layout.models)
        kept = [nw.col(column) for column in rows.schema if column not in columns]
        outputs = [nw.col(column).alias(output(copy)) for column, copy in zip(columns, copies, strict=True)]
        parts.append(Part(name, rows.having(rows.frame.select(*kept, *outputs)), copies))
        run = name.removeprefix(source.name)
        layout.names |= {output(model.copies[place]): model.name + run for model in layout.models}
    if source.table.has_decimal_commas:
        layout.decimal_commas |= set(layout.outputs)
    return parts


def _runs(rows: Rows, name: str, layout: Layout) -> dict[str, Rows]:
    runs = split(rows, RUN, Column(layout.names[RUN], "run"))
    if len(runs) < 2:
        raise InputError("pairing.one_run", name=name, column=layout.names[RUN])
    return {f"{name} / {run}": runs[run] for run in sorted(runs, key=natural_order)}


def _require_few(copies: int) -> None:
    if copies > MOST_MODELS:
        raise LimitError("limits.runs", most=MOST_MODELS)
