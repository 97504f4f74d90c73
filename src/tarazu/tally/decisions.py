"""The tally for an audit: each group's rows by reference and decision."""

from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import NamedTuple

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray

from tarazu.common.notes import note
from tarazu.common.table import Frame, Inputs
from tarazu.counts import MEASURES, MOST_CLASSES, UNLABELLED, Decisions, GroupCounts, Key, Ledger, Spread, Sums
from tarazu.errors import InputError, LimitError, quoted
from tarazu.options import AuditOptions
from tarazu.tally import clusters, engine, labels, numbers
from tarazu.tally.engine import COUNT
from tarazu.tally.groups import NO_GROUP
from tarazu.tally.items import CLUSTER, TRUTH, WEIGHT, Items
from tarazu.tally.ledger import missing_error, require_rows
from tarazu.tally.positives import positive_codes
from tarazu.tally.roles import assemble
from tarazu.tally.survey import Survey

_CELL, _SQUARED = "cell", "weight_squared"


def count_decisions(inputs: Inputs, options: AuditOptions) -> list[Decisions]:
    """One tally or, with --each-class, one for each class."""
    items = assemble(inputs, options)
    weighted = WEIGHT in items.names and _read_weights(items, options)
    survey = Survey(items, options)
    reference, predictions = survey.vocabularies()
    classes: Sequence[str | None] = [None]
    if options.each_class:
        codes, classes = _class_codes(reference, predictions[0], items, options)
    else:
        codes, notes = positive_codes(reference, predictions, options)
        items.notes += notes
    survey.read_as(codes)

    rows = survey.rows(each=weighted)
    sums = {COUNT: engine.total(rows)}
    if weighted:
        sums |= {WEIGHT: nw.col(WEIGHT).sum(), _SQUARED: (nw.col(WEIGHT) ** 2).sum()}
    read = [*items.groups, *([TRUTH] if reference else []), *items.outputs]
    cells = engine.collect(engine.aggregate(rows, read, sums) if weighted else rows, streaming=weighted)
    ledger = _account(cells, survey)

    tables = [[], *([column] for column in items.groups)] + [items.groups] * (len(items.groups) > 1)
    layouts = [_layout(cells, by, survey) for by in tables]
    tallies = []
    for code, name in enumerate(classes):
        overall, *by_group = map(_Counter(cells, survey, positive=1 if name is None else code).table, layouts)
        models = tuple(items.models) if name is None else (name,)
        tallies.append(Decisions(models, reference is not None, overall, tuple(by_group), ledger, tuple(items.notes)))
    return tallies


def _read_weights(items: Items, options: AuditOptions) -> bool:
    """Check the weights and scale them. Equal weights are no weights."""
    name, weight = items.names[WEIGHT], nw.col(WEIGHT)
    frame = numbers.read_numbers(items.frame, WEIGHT, name, options)
    summary = frame.select(least=weight.min(), most=weight.max(), missing=weight.null_count(), rows=nw.len())
    least, most, missing, rows = engine.collect(summary).row(0)
    if rows and (missing or least < 0 or not 0 < most < np.inf):
        fault = f"{missing:,} missing" if missing else "negative" if least < 0 else "infinite" if most else "only zero"
        raise InputError(f"{quoted(name)} (--weight) has {fault} weights. Each must be finite, and zero or more.")
    if least == most:
        return False
    # A power of two scales without rounding.
    items.frame = frame.with_columns(weight * 2.0 ** -round(np.log2(most)))
    items.notes.append(note("weighted", column=name))
    return True


def _class_codes(
    reference: labels.Vocabulary | None, predictions: labels.Vocabulary, items: Items, options: AuditOptions
) -> tuple[list[labels.Codes], list[str]]:
    source = reference or predictions
    if len(source.distinct) > MOST_CLASSES:
        raise LimitError(
            f"--each-class takes up to {MOST_CLASSES:,} classes; {quoted(source.name)} has {len(source.distinct):,}."
        )
    known, answers = labels.class_codes(source, [predictions], options)
    if strange := [label for raw, label in predictions.labels.items() if answers[raw] == labels.OTHER]:
        items.notes.append(
            note("no_such_class", model=predictions.name, examples=tuple(predictions.spellings(strange)[:3]))
        )
    names = {code: source.spellings([source.labels[raw]])[0] for raw, code in known.items()}
    order = {code: place for place, code in enumerate(sorted(names))}
    known, answers = ({raw: order.get(code, labels.OTHER) for raw, code in each.items()} for each in (known, answers))
    return [known, answers] if reference else [answers], [names[code] for code in order]


def _account(cells: pl.DataFrame, survey: Survey) -> Ledger:
    items, counts = survey.items, cells[COUNT].to_numpy()
    absent = np.array([cells[column].is_null().to_numpy() for column in items.outputs])
    lacking, dropped = (absent @ counts).tolist(), int(absent.any(axis=0) @ counts)
    if dropped and survey.options.missing is None:
        raise missing_error(items, lacking, lambda: survey.rows(each=True), "fill them in, or add --missing drop")
    items.notes += [
        note("missing_drop", model=name, count=count)
        for name, count in zip(items.models, lacking, strict=True)
        if count
    ]
    ledger = Ledger(int(counts.sum()) - dropped, {"missing_prediction": dropped} if dropped else {})
    require_rows(*ledger)
    return ledger


class _Layout(NamedTuple):
    """A table's groups, and the group of each row of the cells. One past the last is for rows without a group."""

    by: Sequence[str]
    codes: list[tuple[int, ...]]
    keys: tuple[Key, ...]
    places: NDArray[np.intp]


def _layout(cells: pl.DataFrame, by: Sequence[str], survey: Survey) -> _Layout:
    rows = list(zip(*(cells[column].to_list() for column in by), strict=True)) if by else [()] * len(cells)
    codes = sorted(key for key in set(rows) if NO_GROUP not in key)
    place = {key: index for index, key in enumerate(codes)}
    return _Layout(by, codes, survey.group_names(by, codes), np.array([place.get(key, len(codes)) for key in rows]))


class _Counter:
    """Sums the coded rows into each table, with one class as the positive one."""

    def __init__(self, cells: pl.DataFrame, survey: Survey, positive: int) -> None:
        self.survey, self.items = survey, survey.items
        self.measures = MEASURES[len(self.items.models)]
        self.size = self.measures.value.shape[1]
        self.sums = [cells[name].to_numpy() for name in (COUNT, WEIGHT, _SQUARED) if name in cells.columns]
        self.cell = np.full(len(cells), UNLABELLED)
        if TRUTH in cells.columns:
            truth = cells[TRUTH].to_numpy().astype(float)
            self.cell = np.where(np.isnan(truth), UNLABELLED, truth == positive)
        decisions = np.array([cells[column].to_numpy() for column in self.items.outputs], dtype=float)
        for decision in decisions:
            self.cell = 2 * self.cell + (decision == positive)
        self.cell[np.isnan(decisions).any(axis=0)] = self.size  # one more cell, for rows without a decision
        self.units = self._cluster_cells(positive, WEIGHT in cells.columns) if CLUSTER in self.items.names else None

    def table(self, layout: _Layout) -> GroupCounts:
        shape = (len(layout.codes) + 1, self.size + 1)
        slots = layout.places * shape[1] + self.cell
        counts, *weights = (np.bincount(slots, each, shape[0] * shape[1]).reshape(shape) for each in self.sums)
        return GroupCounts(
            tuple(self.items.names[column] for column in layout.by),
            layout.keys,
            counts[:-1, :-1],
            counts[:-1, -1],
            int(counts[-1, :-1].sum()),
            (engine.steady(weights[0][:-1, :-1], 13), engine.steady(weights[1][:-1, :-1])) if weights else None,
            *(self._spread(self.units, layout.by, layout.codes) if self.units is not None else ()),
        )

    def _cluster_cells(self, positive: int, weighted: bool) -> Frame:
        """A row for each cluster and group, with a column for the weight in each cell."""
        rows, cell = self.survey.rows(each=True), nw.lit(UNLABELLED)
        if TRUTH in self.items.names:
            cell = engine.indicator(nw.col(TRUTH) == positive).fill_null(UNLABELLED)
        for column in self.items.outputs:
            cell = cell * 2 + engine.indicator(nw.col(column) == positive)
        rows = rows.with_columns(cell.alias(_CELL)).filter(~nw.col(_CELL).is_null())
        inside = (engine.summable(rows, nw.col(_CELL) == at) for at in range(self.size))
        sums = {f"{_CELL}{at}": (each * nw.col(WEIGHT) if weighted else each).sum() for at, each in enumerate(inside)}
        return clusters.per_cluster(rows, self.items.groups, sums, self.items, self.survey.options)

    def _spread(self, units: Frame, by: Sequence[str], keys: list[tuple[int, ...]]) -> tuple[Spread, Sums | None]:
        cells = [f"{_CELL}{at}" for at in range(self.size)]
        for column in by:
            units = units.filter(nw.col(column) != NO_GROUP)
        if list(by) != self.items.groups:
            units = clusters.regroup(units, by, cells)
        combinations: dict[str, nw.Expr] = {}

        def combination(factors: Sums) -> str:
            name = "sum" + "".join(str(int(factor) + 1) for factor in factors)
            combinations[name] = reduce(
                add, (nw.col(cell) * float(f) for cell, f in zip(cells, factors, strict=True) if f)
            )
            return name

        means = [(combination(top), combination(bottom)) for top, bottom in zip(*self.measures, strict=True)]
        residuals = clusters.with_residuals(units.select(CLUSTER, *by, **combinations), by, means)
        return clusters.spread(residuals, by, keys, means), clusters.shared(residuals, by, keys, len(means))
