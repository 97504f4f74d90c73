"""Outputs that are numbers: scores, estimates of a quantity, and scores for a yes/no reference."""

import narwhals as nw

from tarazu.common.reads import Reads
from tarazu.errors import InputError
from tarazu.items.cells import decisions, thresholds
from tarazu.items.cells.answers import Answers
from tarazu.items.cells.numbers import NumberReader
from tarazu.items.checks import direction
from tarazu.items.checks.scores import require_no_failure_code, require_no_id_among_models
from tarazu.items.clean import TRUTH, decision, gold, output
from tarazu.items.layout import Layout
from tarazu.items.roles import Reading
from tarazu.items.rows import Extremes, RowSet
from tarazu.wording.messages import Message


def read_outputs(rows: RowSet, layout: Layout, numbers: NumberReader) -> tuple[RowSet, Extremes]:
    advice = Message("cells.ignore_it") if layout.are_models_guessed else None
    rows = numbers.read(rows, layout.outputs, advice)
    extremes = rows.extremes(layout.outputs)
    if numbers.reading.range is not None:
        _require_within(rows, extremes, numbers.reading.range, "cells.outside_range", layout)
    if layout.are_models_guessed:
        require_no_id_among_models(layout)
    return rows, extremes


def _require_within(rows: RowSet, extremes: Extremes, bounds: tuple[float, float], code: str, layout: Layout) -> None:
    for column, (least, most) in extremes.items():
        low, high = (thresholds.as_stored(bound, rows.schema[column]) for bound in bounds)
        if least < low or most > high:
            value = least if least < low else most
            raise InputError(code, column=layout.names[column], value=value, low=bounds[0], high=bounds[1])


def _as_floats(rows: RowSet, columns: list[str]) -> RowSet:
    return rows.with_columns(
        {each: nw.col(each).cast(nw.Float64) for each in columns if rows.schema[each] != nw.Float64}
    )


def read_scores(rows: RowSet, layout: Layout, numbers: NumberReader) -> Answers:
    reading, outputs = numbers.reading, layout.outputs
    rows, extremes = read_outputs(rows, layout, numbers)
    if reading.threshold is not None:
        selected, notes = thresholds.decisions(rows, layout, reading)
        return Answers(rows.with_columns(selected), dict.fromkeys(outputs, nw.lit(0, nw.Int8)), notes, is_binary=True)
    numbers.require_summable(extremes)
    ends = {end for both in extremes.values() for end in both}
    if ends == {-1, 1} and reading.range is None and not reading.keeps_signs and _has_only(rows, outputs, -1, 1):
        rows, ends = rows.with_columns({column: nw.col(column).clip(0, 1) for column in outputs}), {0, 1}
    elif layout.are_models_guessed and reading.range is None:
        _require_within(rows, extremes, (0, 1), "cells.no_model_outside", layout)
    require_no_failure_code(rows, extremes, layout, reading)
    worst = _worst(ends, reading)
    is_binary = ends <= {0, 1} and _has_only(rows, outputs, 0, 1) and reading.range in (None, (0, 1))
    rows, gold_ends = _read_gold(rows, layout, numbers, is_binary)
    if is_binary and all(0 <= end <= 1 for end in gold_ends):
        floats = [column for column in outputs if not rows.schema[column].is_integer()]
        rows = rows.with_columns({column: nw.col(column).cast(nw.Int8) for column in floats})
        return Answers(rows, dict.fromkeys(outputs, nw.lit(int(reading.lower_is_better), nw.Int8)), is_binary=True)
    if reading.reads is Reads.RUNS:
        raise InputError("cells.runs_not_binary")
    return Answers(_as_floats(rows, outputs), None if worst is None else dict.fromkeys(outputs, nw.lit(worst)))


def _read_gold(rows: RowSet, layout: Layout, numbers: NumberReader, are_marks: bool) -> tuple[RowSet, set[float]]:
    """People's scores, by the rules for the judge's; and the least and greatest in each column."""
    columns = [gold(run_index) for run_index in layout.run_indexes if gold(run_index) in layout.names]
    if not columns:
        return rows, set()
    rows = numbers.read(rows, columns)
    extremes = rows.extremes(columns)
    numbers.require_summable(extremes)
    ends = {end for both in extremes.values() for end in both}
    if numbers.reading.range is not None:
        _require_within(rows, extremes, numbers.reading.range, "cells.outside_range", layout)
    elif are_marks and ends == {-1, 1} and _has_only(rows, columns, -1, 1):
        rows, ends = rows.with_columns({column: nw.col(column).clip(0, 1) for column in columns}), {0, 1}
    require_no_failure_code(rows, extremes, layout, numbers.reading)
    return _as_floats(rows, columns), ends


def _has_only(rows: RowSet, columns: list[str], low: int, high: int) -> bool:
    """For columns that are known to lie between the two."""
    doubtful = [column for column in columns if high - low > 1 or not rows.schema[column].is_integer()]
    return not any(rows.count([(nw.col(column) != low) & (nw.col(column) != high) for column in doubtful]))


def _worst(ends: set[float], reading: Reading) -> float | None:
    if reading.range is not None:
        low, high = reading.range
        return float(high if reading.lower_is_better else low)
    return None if reading.lower_is_better or min(ends, default=0) < 0 else 0.0


def read_quantities(rows: RowSet, layout: Layout, numbers: NumberReader) -> Answers:
    rows, extremes = read_outputs(numbers.read(rows, [TRUTH]), layout, numbers)
    extremes = {**extremes, **rows.extremes([TRUTH])}
    numbers.require_summable(extremes)
    require_no_failure_code(rows, extremes, layout, numbers.reading)
    worst = None
    if numbers.reading.range is not None:
        low, high = map(float, numbers.reading.range)
        farthest = nw.when(nw.col(TRUTH) > (low + high) / 2).then(nw.lit(low)).otherwise(nw.lit(high))
        worst = dict.fromkeys(layout.outputs, farthest)
    return Answers(_as_floats(rows, [TRUTH, *layout.outputs]), worst)


def read_scores_of_a_class(rows: RowSet, layout: Layout, numbers: NumberReader) -> Answers:
    """RANKS and PROBABILITIES."""
    reading = numbers.reading
    rows, extremes = read_outputs(rows, layout, numbers)
    numbers.require_finite(extremes)
    bounds = reading.range
    if reading.reads is Reads.PROBABILITIES:
        bounds = (0, 1)
        _require_within(rows, extremes, bounds, "cells.not_probabilities", layout)
    rows, notes = decisions.read_reference_alone(rows, layout, reading)
    worst = {}
    if reading.threshold is not None:
        selected, rules = thresholds.decisions(rows, layout, reading)
        rows = rows.with_columns({decision(run_index): selected[output(run_index)] for run_index in layout.run_indexes})
        notes += rules
        if TRUTH in rows and not reading.positive:
            direction.require_of_decisions(
                rows,
                {decision(run_index): layout.names[output(run_index)] for run_index in layout.run_indexes},
                reading,
            )
        worst = {decision(run_index): 1 - nw.col(TRUTH) for run_index in layout.run_indexes}
    rows = _as_floats(rows, layout.outputs)
    if reading.reads is Reads.RANKS and reading.lower_is_better:
        rows = rows.with_columns({column: 0 - nw.col(column) for column in layout.outputs})
        bounds = bounds and (-bounds[1], -bounds[0])
    if TRUTH in rows:
        notes += direction.of_scores(rows, layout, reading)
    if bounds is None:
        return Answers(rows, None, notes)
    wrong_end = nw.when(nw.col(TRUTH) == 1).then(nw.lit(float(bounds[0]))).otherwise(nw.lit(float(bounds[1])))
    return Answers(rows, worst | dict.fromkeys(layout.outputs, wrong_end), notes)
