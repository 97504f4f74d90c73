"""Several runs of each item, as one row: their mean, or how many passed."""

from dataclasses import replace

import narwhals as nw

from tarazu.common.notes import note
from tarazu.common.reads import Reads
from tarazu.errors import OptionError
from tarazu.items.cells.answers import Answers, counted_notes
from tarazu.items.clean import TRUTH, gold, output, runs
from tarazu.items.layout import Layout, present, rerun_suspect
from tarazu.items.pairing.join import REPEAT
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet, hold


def _failed(run_index: int) -> str:
    return f"failed{run_index}"


def combine(answers: Answers, layout: Layout, reading: Reading) -> Answers:
    """An item stays missing while any of its runs is, until --missing says what to do.

    Labels become the share of runs that were right.
    """
    if reading.reads not in (Reads.LABELS, Reads.SCORES, Reads.RUNS):
        raise OptionError("roles.repeats_need_scores")
    rows, worst = answers.rows, answers.worst
    if reading.reads is Reads.LABELS:
        rows = rows.with_columns({each: (nw.col(each) == nw.col(TRUTH)).cast(nw.Int8) for each in layout.outputs})
        worst = {column: nw.lit(0) for column in layout.outputs}
    items = _sums(rows, layout, [pending_note.column for pending_note in answers.pending])

    combined: dict[str, nw.Expr] = {}
    for run_index in layout.run_indexes:
        total, failed, made = nw.col(output(run_index)), nw.col(_failed(run_index)), nw.col(runs(run_index))
        if reading.missing == "drop":
            made -= failed
        elif reading.missing == "wrong" and worst is not None:
            total += failed * worst[output(run_index)]
        else:
            total = nw.when(failed == 0).then(total)
        value = total.cast(nw.Int64) if reading.reads is Reads.RUNS else total / made.clip(1)
        combined |= {output(run_index): nw.when(made > 0).then(value), runs(run_index): made.clip(1)}

    labelled = items.filter(~nw.col(TRUTH).is_null()) if TRUTH in items else items
    found = labelled.aggregate(
        runs=nw.max_horizontal(nw.lit(0), *map(runs, layout.run_indexes)).max(),  # Spark needs two or more
        failed=nw.sum_horizontal(*map(_failed, layout.run_indexes)).sum(),
    )
    notes = [] if reading.reads is Reads.RUNS else [note("repeats_averaged", runs=found["runs"])]
    if found["failed"]:
        notes.append(
            note("failed_runs_drop" if reading.missing == "drop" else "failed_runs_wrong", count=found["failed"])
        )
    return replace(
        answers,
        rows=items.with_columns(combined),
        worst=worst,
        notes=answers.notes + counted_notes(answers.pending, answers.rows) + notes,
        pending=[],
        is_binary=False,
        are_shares=reading.reads is Reads.LABELS or (reading.reads is Reads.SCORES and answers.is_binary),
    )


def _sums(rows: RowSet, layout: Layout, unwanted: list[str]) -> RowSet:
    """For each item and model: the sum of the scores, the number of runs, and how many of those have no score."""
    sums: dict[str, nw.Expr] = {}
    for run_index in layout.run_indexes:
        score, made = nw.col(output(run_index)), nw.col(present(run_index)).count().cast(nw.Int64)
        sums |= {output(run_index): score.cast(nw.Float64).sum(), runs(run_index): made}
        sums[_failed(run_index)] = made - score.count().cast(nw.Int64)
        if gold(run_index) in rows:
            sums[gold(run_index)] = nw.col(gold(run_index)).mean()
    sums |= {column: nw.col(column).min() for column in layout.shown if column not in sums}
    of_one_run = {REPEAT, *unwanted, *map(present, layout.run_indexes), *map(rerun_suspect, layout.run_indexes)}
    carried = ("other", "beside")
    described = [each for each in rows.schema if each not in {*sums, *of_one_run} and not each.startswith(carried)]
    items = hold(rows.frame.group_by(*described).agg(**sums))
    return items.with_columns({column: nw.col(column).fill_null(0) for column in layout.outputs})
