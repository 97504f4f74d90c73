"""Labels and thresholded scores as decisions: 1 for positive, and 0 for negative."""

import narwhals as nw

from tarazu.common.limits import MOST_CLASSES
from tarazu.common.notes import Note
from tarazu.common.spelling import NO, YES
from tarazu.items.cells import classes, positives, thresholds
from tarazu.items.cells.answers import Answers, PendingNote
from tarazu.items.cells.vocabularies import Vocabularies, read_vocabularies
from tarazu.items.checks import direction
from tarazu.items.checks.classes import require_comparable, require_no_padding, require_plainly_a_model
from tarazu.items.clean import OTHER, TRUTH
from tarazu.items.layout import Layout
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet


def read_decisions(rows: RowSet, layout: Layout, reading: Reading) -> Answers:
    """With a threshold, the outputs are already numbers."""
    notes: list[Note] = []
    if reading.threshold is not None:
        selected, notes = thresholds.decisions(rows, layout, reading)
        rows = rows.with_columns(selected)
    found = read_vocabularies(rows, layout.outputs if reading.threshold is None else [], layout, reading)
    named = positives.named_positives(layout, reading)
    if is_yes_no := _asks_a_yes_no_question(found, named, reading):
        rows, positive, pending = _answers_to_a_yes_no_question(found, named, layout, reading)
    else:
        found, pending = _with_strays_marked(found, named, rows)
        rows, positive = _one_against_the_rest(found, named, layout, reading)
    notes += [positives.listing(column, each) for column, each in zip(found.columns, positive, strict=False)]

    if found.reference and not reading.positive and not layout.is_log:
        minus_ones = [each.column for each in found.predictions if direction.says_minus_one(each, found.reference)]
        direction.require_of_decisions(rows, {each: layout.names[each] for each in layout.outputs}, reading, minus_ones)
    wrong = 1 - nw.col(TRUTH)
    if is_yes_no and pending:
        rows = rows.with_columns(
            {each: nw.when(nw.col(each) == OTHER).then(wrong).otherwise(nw.col(each)) for each in layout.outputs}
        )
    names = classes.two_classes(found.columns[0], positive[0]) if found.columns else ("0", "1")
    return Answers(rows, dict.fromkeys(layout.outputs, wrong), notes, pending, names)


def read_reference_alone(rows: RowSet, layout: Layout, reading: Reading) -> tuple[RowSet, list[Note]]:
    """The reference, if there is one, as 1 and 0."""
    found = read_vocabularies(rows, [], layout, reading)
    rows, positive = _one_against_the_rest(found, positives.named_positives(layout, reading), layout, reading)
    return rows, [positives.listing(column, each) for column, each in zip(found.columns, positive, strict=True)]


def _asks_a_yes_no_question(found: Vocabularies, named: positives.NamedPositives, reading: Reading) -> bool:
    """If so, an answer that is neither yes nor no is wrong. Never in an audit, which must know who was selected."""
    if reading.is_audit or not found.predictions or not found.reference or not found.reference.is_yes_no:
        return False
    labels = set(named.everywhere)
    return reading.labels != "exact" and not named.by_column and (labels <= YES or labels <= NO)


def _answers_to_a_yes_no_question(
    found: Vocabularies, named: positives.NamedPositives, layout: Layout, reading: Reading
) -> tuple[RowSet, list[set[str]], list[PendingNote]]:
    assert found.reference is not None
    tables = {column.column: classes.yes_no_codes(column, found.reference) for column in found.columns}
    require_comparable(found.rows, found.reference, found.predictions, tables, layout, reading)
    if not NO.isdisjoint(named.everywhere):
        tables = {column: {label: 1 - code for label, code in codes.items()} for column, codes in tables.items()}
    rows = found.rows.recode({column.column: column.recoding(tables[column.column], OTHER) for column in found.columns})
    rows, pending = classes.with_strays_marked(rows, classes.strange_answers(found.predictions, tables))
    return rows, [{label for label in found.reference.distinct if tables[TRUTH][label]}], pending


def _with_strays_marked(
    found: Vocabularies, named: positives.NamedPositives, unread: RowSet
) -> tuple[Vocabularies, list[PendingNote]]:
    """Mark the answers that are none of the reference's classes, for the models that use its names."""
    if found.reference is None:
        return found, []
    known = dict.fromkeys([*found.reference.distinct, *YES, *NO], 0)
    own_words = named.everywhere.keys() - known.keys()
    models = [
        each for each in found.predictions if each.column not in named.by_column and not each.distinct & own_words
    ]
    strange = classes.strange_answers(models, {each.column: known for each in models})
    if not strange or unread.has_more_values(TRUTH, MOST_CLASSES):
        return found, []
    rows = found.rows.recode(
        {f"{each.column}_is_stray": each.recoding(known, 1) for each in models if each.column in strange}
    )
    pending = [classes.stray_note(column, details, select_nothing=True) for column, details in strange.items()]
    return found._replace(rows=rows.with_columns({each.column: nw.col(each.column) == 1 for each in pending})), pending


def _one_against_the_rest(
    found: Vocabularies, named: positives.NamedPositives, layout: Layout, reading: Reading
) -> tuple[RowSet, list[set[str]]]:
    rows, reference, predictions = found
    if reference and reading.labels != "exact":
        require_no_padding(reference, predictions, [*named.everywhere, *named.by_column.get(TRUTH, ())])
        for column in predictions if layout.are_models_guessed and not named.by_column else ():
            require_plainly_a_model(rows, column, reference)
    positive = positives.positive_labels(rows, found.columns, named, reading)
    recodings = {
        column.column: column.recoding(dict.fromkeys(labels, 1), 0)
        for column, labels in zip(found.columns, positive, strict=True)
    }
    return rows.recode(recodings), positive
