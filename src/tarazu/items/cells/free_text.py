"""Columns with too many values for Python to read. The engine folds them, and Python sees a few of each kind."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import narwhals as nw

from tarazu.common.spelling import NO, NO_NUMBER, YES, fold, tidy
from tarazu.items import engine
from tarazu.items.cells import folding, labels
from tarazu.items.cells.answers import Answers, PendingNote, folding_note
from tarazu.items.checks.classes import FRACTION, require_comparable_texts
from tarazu.items.checks.headers import require_one_header
from tarazu.items.clean import OTHER, TRUTH
from tarazu.items.layout import Layout
from tarazu.items.roles import Reading
from tarazu.items.rows import HeldRowSet, RowSet, hold
from tarazu.items.vocabulary import Vocabulary

_WITNESSES = 3


def _label(column: str) -> str:
    return f"{column}_label"


def as_texts(rows: RowSet, columns: Iterable[str]) -> RowSet:
    return rows.with_columns(
        {each: engine.as_text(each, rows.schema[each]) for each in columns if rows.schema[each] != nw.String}
    )


def held(rows: RowSet) -> RowSet:
    return rows if isinstance(rows, HeldRowSet) else hold(rows.frame)


def _is_special(column: str, words: Iterable[str], reading: Reading) -> nw.Expr:
    """Whether a value may be missing, a yes or a no, or one of some words."""
    folded = {fold(tidy(word)) for word in ("", *NO_NUMBER, *YES, *NO, *reading.na, *words)}
    return nw.col(_label(column)).is_in(sorted(folded | {word.removesuffix(".") for word in folded}))


def with_wrong_answers_merged(rows: RowSet, column: str, known: Iterable[str], reading: Reading) -> RowSet:
    """Answers that are not `known` are all wrong, so they merge into a few fractions, integers and words."""
    rows = folding.with_labels(as_texts(held(rows), [column]), column, _label(column), reading.labels == "fold")
    value, label = nw.col(column), nw.col(_label(column))
    is_strange = ~_is_special(column, known, reading)
    is_fraction, is_number = label.str.contains(FRACTION), label.str.contains(folding.IS_NUMBER)
    stand_in = value
    for is_of_kind in (is_fraction, is_number & ~is_fraction, ~is_number & ~is_fraction):
        if few := rows.first(column, is_strange & is_of_kind, 2 * _WITNESSES):
            stand_in = nw.when(is_strange & is_of_kind & ~value.is_in(few)).then(nw.lit(few[0])).otherwise(stand_in)
    return rows.with_columns({column: stand_in}).without([_label(column)])


def read_free_text(rows: RowSet, layout: Layout, reading: Reading) -> Answers:
    """The reference becomes 0, and an answer 0 where it is right."""
    columns = [TRUTH, *layout.outputs]
    rows = as_texts(held(rows), columns)
    rows = _with_labels(rows, layout.outputs, partial(folding.with_labels, drops_period=reading.labels == "fold"))
    rows, (reference, *predictions) = _without_missing(held(rows), columns, layout, reading)
    if reading.labels is None:
        _require_one_spelling(rows, reference.name, reading)
    if reading.labels == "exact":
        rows = _with_labels(rows, layout.outputs, folding.with_exact_labels)
    else:
        require_comparable_texts(rows, reference, predictions, _label, layout, reading)

    is_right = {column: (nw.col(_label(column)) == nw.col(_label(TRUTH))).fill_null(False) for column in columns}
    pending: list[PendingNote] = []
    if reading.labels != "exact":
        rows, pending = _with_folding_marked(rows, predictions, is_right)
    codes = {
        column: nw.when(~nw.col(column).is_null()).then(is_right[column].cast(nw.Int8) + OTHER) for column in columns
    }
    rows = rows.with_columns(codes).without(map(_label, columns))
    return Answers(rows, dict.fromkeys(layout.outputs, nw.lit(OTHER)), pending=pending)


def _with_labels(rows: RowSet, outputs: Sequence[str], fold_into: Callable[[RowSet, str, str], RowSet]) -> RowSet:
    """Most answers are the reference to the letter, and need no folding of their own."""
    rows = fold_into(rows, TRUTH, _label(TRUTH))
    for column in outputs:
        if folding.is_known_ascii(rows, column):  # folding all of it is faster than picking out what differs
            rows = fold_into(rows, column, _label(column))
            continue
        is_copy = (nw.col(column) == nw.col(TRUTH)).fill_null(False)
        rows = fold_into(rows.with_columns({"own": nw.when(~is_copy).then(nw.col(column))}), "own", "own_label")
        label = nw.when(is_copy).then(nw.col(_label(TRUTH))).otherwise(nw.col("own_label"))
        rows = rows.with_columns({_label(column): label}).without(["own", "own_label"])
    return rows


def _without_missing(
    rows: RowSet, columns: Sequence[str], layout: Layout, reading: Reading
) -> tuple[RowSet, list[Vocabulary]]:
    """Null for each word that means missing. A few other values suffice to tell if the column is one of numbers."""
    found: list[Vocabulary] = []
    for column in columns:
        is_special = _is_special(column, (layout.names[each] for each in columns), reading)
        is_text = ~nw.col(_label(column)).str.contains(folding.IS_NUMBER)
        values = rows.distinct(column, is_special) + (
            _some(rows, column, ~is_special & is_text) or _some(rows, column, ~is_special)
        )
        if column == TRUTH:
            found.append(labels.read_reference(column, layout.names[column], values, reading))
        else:
            found.append(labels.read_predictions(column, layout.names[column], values, found[0], reading))
        if missing := [raw for raw in values if raw not in found[-1].labels]:
            is_there = ~nw.col(column).is_in(missing)
            rows = rows.with_columns({each: nw.when(is_there).then(nw.col(each)) for each in (column, _label(column))})
    require_one_header(found)
    return rows, found


def _some(rows: RowSet, column: str, condition: nw.Expr) -> list[str]:
    return list(dict.fromkeys(engine.collect(rows.frame.filter(condition).select(column).head(6))[column]))


def _require_one_spelling(rows: RowSet, name: str, reading: Reading) -> None:
    """Check only the references that fold to one label, or to labels that differ by a final period."""
    stems = rows.having(rows.frame.select(TRUTH, stem=nw.col(_label(TRUTH)).str.strip_chars_end(".")))
    if not stems.count([nw.col(TRUTH) != nw.col("stem")])[0] or stems.n_unique("stem") == stems.n_unique(TRUTH):
        return
    spellings = stems.frame.drop_nulls().unique()
    twins = spellings.group_by("stem").agg(nw.len()).filter(nw.col("len") > 1)
    labels.read_reference(TRUTH, name, RowSet(spellings.join(twins, on="stem", how="semi")).distinct(TRUTH), reading)


def _with_folding_marked(
    rows: RowSet, predictions: Sequence[Vocabulary], is_right: dict[str, nw.Expr]
) -> tuple[RowSet, list[PendingNote]]:
    """Mark the answers that are right, but not as the reference spells them. A number has no spelling."""
    pending = [folding_note(column.column, column.name) for column in predictions]
    for column, pending_note in zip(predictions, pending, strict=True):
        pair = [TRUTH, column.column]
        rows = rows.with_columns(
            {pending_note.column: is_right[column.column] & (nw.col(TRUTH) != nw.col(column.column))}
        )
        alike = _spelt_alike(
            rows.select([*pair, _label(TRUTH), pending_note.column]).filter(nw.col(pending_note.column)), pair
        )
        if alike.size():
            rows = rows.having(rows.frame.join(alike.frame.with_columns(alike=nw.lit(1)), on=pair, how="left"))
            rows = rows.with_columns({pending_note.column: nw.col(pending_note.column) & nw.col("alike").is_null()})
            rows = rows.without(["alike"])
    return rows, pending


def _spelt_alike(rows: RowSet, pair: list[str]) -> RowSet:
    """The pairs of a reference and an answer that are numbers, or differ only in outer spaces or Unicode form."""
    for side, column in zip(("one", "other"), pair, strict=True):
        rows = folding.with_exact_labels(rows, column, side)
    is_alike = (nw.col("one") == nw.col("other")) | nw.col(_label(TRUTH)).str.contains(folding.IS_NUMBER)
    return rows.having(rows.frame.filter(is_alike).select(*pair).unique())
