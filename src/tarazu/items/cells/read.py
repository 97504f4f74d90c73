"""The reference and the outputs, as the kind of value that the measure asks for."""

from dataclasses import replace

from tarazu.common.limits import MOST_CLASSES
from tarazu.common.reads import Reads
from tarazu.common.table import Frame
from tarazu.errors import OptionError
from tarazu.items.cells import (
    chances,
    classes,
    decisions,
    free_text,
    given,
    labels,
    lists,
    scores,
    sets,
    thresholds,
    transcripts,
    translations,
    winner,
)
from tarazu.items.cells.answers import Answers
from tarazu.items.cells.numbers import NumberReader
from tarazu.items.cells.vocabularies import MANY_VALUES, read_vocabularies
from tarazu.items.clean import TRUTH
from tarazu.items.layout import WINNER, Layout
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet

_OF_LABELS = (Reads.LABELS, Reads.CLASSES, Reads.DECISIONS)
_OF_SCORES = (Reads.SCORES, Reads.RUNS)
_OF_A_CLASS = (Reads.RANKS, Reads.PROBABILITIES)


def number_columns(layout: Layout, reading: Reading) -> list[str]:
    """Which of the reference and the outputs hold numbers."""
    may_lack_truth = reading.reads in _OF_SCORES or (reading.is_audit and reading.reads in (*_OF_LABELS, *_OF_A_CLASS))
    if TRUTH not in layout.names and not may_lack_truth:
        raise OptionError("roles.need_truth")
    if WINNER in layout.names or reading.reads in (Reads.TEXTS, Reads.TRANSLATIONS):
        return []
    if reading.reads is Reads.CELLS or (reading.reads in _OF_LABELS and reading.threshold is None):
        return []
    return [TRUTH, *layout.outputs] if reading.reads is Reads.NUMBERS else layout.outputs


def always_numbers(layout: Layout, reading: Reading) -> list[str]:
    """Those that every measure of the call reads as numbers, so that their text need not be kept."""
    others = [number_columns(layout, replace(reading, reads=reads)) for reads in reading.also_reads]
    return [column for column in number_columns(layout, reading) if all(column in each for each in others)]


def binarized(frame: Frame, layout: Layout, reading: Reading) -> Frame:
    """Where only their side of a threshold matters, scores need not be kept."""
    are_decided = (
        reading.all_reads <= {*_OF_LABELS, *_OF_SCORES} and reading.range is None and WINNER not in layout.names
    )
    if not are_decided or reading.threshold is None or reading.threshold == "median":
        return frame
    return thresholds.binarized(frame, layout.outputs, float(reading.threshold))


def refuse_early(first: RowSet, layout: Layout, reading: Reading) -> None:
    """Stop if the first rows already have too many classes, or give an audit scores in place of decisions."""
    if reading.positive or reading.threshold is not None or reading.lists or chances.shapes_of(first, layout):
        return
    if reading.reads is Reads.DECISIONS and reading.is_audit:
        if any(first.has_more_values(column, MOST_CLASSES) for column in layout.outputs):
            decisions.read_decisions(first.without([TRUTH]), layout, reading)
    elif reading.reads is Reads.CLASSES and TRUTH in first and not first.starting_with(TRUTH, "["):
        reference = labels.read_vocabulary(TRUTH, layout.names[TRUTH], first.distinct(TRUTH), reading)
        if len(reference.distinct) > MOST_CLASSES:
            raise classes.too_many_classes(reference.name)


def read_answers(rows: RowSet, layout: Layout, numbers: NumberReader) -> Answers:
    reading = numbers.reading
    if WINNER in rows:
        return winner.read_winners(rows, layout, reading)
    found = chances.find(rows, layout, numbers)
    if found is None:
        return _read_cells(rows, layout, numbers)
    plain = chances.as_one_column(found, layout, reading)
    if plain is None:
        return chances.for_each_class(found, layout, reading)
    answers = _read_cells(plain, layout, numbers)
    return replace(answers, notes=found.notes + answers.notes)


def _read_cells(rows: RowSet, layout: Layout, numbers: NumberReader) -> Answers:
    reading = numbers.reading
    if reading.reads in _OF_SCORES:
        return scores.read_scores(rows.without([TRUTH]) if TRUTH in rows else rows, layout, numbers)
    if reading.reads in _OF_A_CLASS:
        return scores.read_scores_of_a_class(rows, layout, numbers)
    if reading.reads is Reads.CELLS:
        return given.read_given(rows, layout, reading)
    if reading.reads is Reads.NUMBERS:
        return scores.read_quantities(rows, layout, numbers)
    if reading.reads is Reads.TEXTS:
        return transcripts.read_transcripts(rows, layout, reading)
    if reading.reads is Reads.TRANSLATIONS:
        return translations.read_translations(rows, layout, reading)
    are_decisions = reading.reads is Reads.DECISIONS or reading.positive or reading.threshold is not None
    return _read_decisions(rows, layout, numbers) if are_decisions else _read_labels(rows, layout, numbers)


def _read_decisions(rows: RowSet, layout: Layout, numbers: NumberReader) -> Answers:
    reading = numbers.reading
    if reading.lists is not None:
        raise OptionError("roles.lists_are_no_decisions")
    if reading.threshold is not None:
        rows, _ = scores.read_outputs(rows, layout, numbers)
    answers = decisions.read_decisions(rows, layout, reading)
    return replace(answers, classes=()) if reading.reads is Reads.DECISIONS else answers


def _read_labels(rows: RowSet, layout: Layout, numbers: NumberReader) -> Answers:
    reading = numbers.reading
    if meaning := lists.kind_of_lists(rows, layout, reading):
        return lists.read_any(rows, layout, reading) if meaning == "any" else sets.read_sets(rows, layout, reading)
    for column in [TRUTH] if TRUTH in rows else layout.outputs:
        if rows.has_more_values(column, MANY_VALUES):
            if reading.reads is Reads.CLASSES or column != TRUTH:
                raise classes.too_many_classes(layout.names[column])
            return free_text.read_free_text(rows, layout, reading)
    found = read_vocabularies(rows, layout.outputs, layout, reading)
    return classes.read_classes(found, layout, reading, TRUTH in numbers.decimal_commas)
