"""Labels as classes: right where they are the reference's."""

from collections.abc import Mapping, Sequence

import narwhals as nw

from tarazu.common.limits import MOST_CLASSES
from tarazu.common.notes import Note, note
from tarazu.common.reads import Reads
from tarazu.common.spelling import NO, YES, as_text, exact, is_number, natural_order
from tarazu.errors import LimitError
from tarazu.items.cells.answers import Answers, PendingNote, folding_note
from tarazu.items.cells.vocabularies import Vocabularies
from tarazu.items.checks import direction
from tarazu.items.checks.classes import require_comparable, require_no_quantities
from tarazu.items.clean import OTHER, TRUTH
from tarazu.items.layout import Layout
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet
from tarazu.items.vocabulary import Vocabulary

Codes = Mapping[str, int]


def read_classes(found: Vocabularies, layout: Layout, reading: Reading, has_decimal_commas: bool) -> Answers:
    rows, reference, predictions = found
    source = reference or _together(predictions)
    if reading.reads is Reads.CLASSES and len(source.distinct) > MOST_CLASSES:
        if reference and reading.labels is None:
            require_no_quantities(reference, predictions, has_decimal_commas)
        raise too_many_classes(source.name)
    is_yes_no = source.is_yes_no and reading.labels != "exact"
    order = {label: code for code, label in enumerate(sorted(source.distinct, key=natural_order))}
    tables = {column.column: yes_no_codes(column, source) if is_yes_no else order for column in found.columns}
    if reference:
        require_comparable(rows, reference, predictions, tables, layout, reading, has_decimal_commas)

    folded: list[PendingNote] = []
    if reference and not is_yes_no and reading.labels != "exact":
        rows, folded = _with_folding_marked(rows, reference, predictions, order)
    rows = rows.recode({column.column: column.recoding(tables[column.column], OTHER) for column in found.columns})
    if reference and is_yes_no:
        names = {each.column: each.name for each in predictions if direction.says_minus_one(each, reference)}
        direction.require_of_decisions(rows, names, reading, minus_ones=names)
    strange = strange_answers(predictions, tables) if len(source.distinct) <= MOST_CLASSES else {}
    notes: list[Note] = []
    if reading.is_audit and reading.reads is Reads.CLASSES:
        notes = [note("no_such_class", **details) for details in strange.values()]
        rows, pending = with_strays_marked(rows, strange, select_nothing=True)
    else:
        rows, pending = with_strays_marked(rows, strange)
    classes: Sequence[str] = ()
    if reading.reads is Reads.CLASSES:
        classes = two_classes(source, source.distinct & YES) if is_yes_no else source.spellings()
    return Answers(rows, dict.fromkeys(layout.outputs, nw.lit(OTHER)), notes, pending + folded, tuple(classes))


def too_many_classes(name: str) -> LimitError:
    return LimitError("limits.classes", column=name, most=MOST_CLASSES)


def _together(predictions: Sequence[Vocabulary]) -> Vocabulary:
    """Without a reference, the classes are whatever some model says."""
    labels = {raw: label for column in predictions for raw, label in column.labels.items()}
    return Vocabulary(predictions[0].column, predictions[0].name, labels)


def yes_no_codes(column: Vocabulary, reference: Vocabulary) -> dict[str, int]:
    codes = dict.fromkeys(YES, 1) | dict.fromkeys(NO, 0)
    if {"0", "-1"} <= column.distinct:  # a third answer, such as an abstention
        del codes["0" if "-1" in reference.distinct else "-1"]
    return codes


def two_classes(column: Vocabulary, positive: set[str]) -> tuple[str, str]:
    """The names of the negative class and the positive one."""
    no, yes = (" / ".join(column.spellings(side)[:3]) for side in (column.distinct - positive, positive))
    return no or "0", yes or "1"


def strange_answers(predictions: Sequence[Vocabulary], tables: Mapping[str, Codes]) -> dict[str, dict[str, object]]:
    """For each model that gives answers outside the reference's classes, the details of a note."""
    return {
        column.column: {"model": column.name, "examples": tuple(column.spellings(strange)[:3])}
        for column in predictions
        if (strange := column.distinct - tables[column.column].keys())
    }


def with_strays_marked(
    rows: RowSet, strange: Mapping[str, Mapping[str, object]], select_nothing: bool = False
) -> tuple[RowSet, list[PendingNote]]:
    rows = rows.with_columns({f"{column}_is_stray": nw.col(column) == OTHER for column in strange})
    return rows, [stray_note(column, details, select_nothing) for column, details in strange.items()]


def stray_note(column: str, details: Mapping[str, object], select_nothing: bool) -> PendingNote:
    """Strays that count as not selected are listed by another note, so this one is only for when they are most."""
    code = "strays_select_nothing" if select_nothing else "other_answers"
    return PendingNote(f"{column}_is_stray", code, details, leads_if_most=True, only_if_most=select_nothing)


def _with_folding_marked(
    rows: RowSet, reference: Vocabulary, predictions: Sequence[Vocabulary], classes: Codes
) -> tuple[RowSet, list[PendingNote]]:
    """Mark the answers that are right, but not as the reference spells them. A number has no spelling."""
    spellings: dict[str, int] = {}

    def spelt(column: Vocabulary) -> dict[object, int]:
        words = {raw: label for raw, label in column.labels.items() if label in classes and not is_number(label)}
        return {raw: spellings.setdefault(exact(as_text(raw)), len(spellings)) for raw in words}

    own, pending = spelt(reference), []
    has_twins = len(spellings) > len({reference.labels[raw] for raw in own})
    for column in predictions:
        theirs = spelt(column)
        if not has_twins and set(theirs.values()) <= set(own.values()):
            continue
        pending_note = folding_note(column.column, column.name)
        recodings = {
            "class": reference.recoding(classes, OTHER),
            "answer": column.recoding(classes, OTHER),
            "class_spelling": Recoding(TRUTH, own),
            "answer_spelling": Recoding(column.column, theirs),
        }
        is_folded = (nw.col("class") == nw.col("answer")) & (nw.col("class_spelling") != nw.col("answer_spelling"))
        rows = rows.recode(recodings).with_columns({pending_note.column: is_folded}).without(recodings)
        pending.append(pending_note)
    return rows, pending
