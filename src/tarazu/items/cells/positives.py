"""Which labels count as positive."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tarazu.common.notes import Note, note
from tarazu.common.spelling import NO, YES, column_key, fold, is_number, tidy
from tarazu.errors import InputError
from tarazu.items.checks.classes import looks_like_scores
from tarazu.items.clean import TRUTH
from tarazu.items.layout import Layout
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet
from tarazu.items.vocabulary import Vocabulary, label_of
from tarazu.wording.messages import Message, examples, nearest

_MOST_LISTED = 12


class NamedPositives(NamedTuple):
    """What --positive names: from each label to the user's words for it."""

    everywhere: dict[str, str]
    by_column: dict[str, dict[str, str]]


def named_positives(layout: Layout, reading: Reading) -> NamedPositives:
    named = NamedPositives({}, {})
    for entry in reading.positive:
        columns, value = _column_and_value(entry, layout)
        for labels in [named.by_column.setdefault(column, {}) for column in columns] or [named.everywhere]:
            labels[label_of(value, reading)] = value
    return named


def _column_and_value(entry: str, layout: Layout) -> tuple[list[str], str]:
    """A value may itself hold an equals sign, as <=50K does."""
    titles = {column: {layout.names[column], layout.pred or ""} for column in layout.outputs}
    if TRUTH in layout.names:
        titles[TRUTH] = {layout.names[TRUTH]}
    for place in (place for place, char in enumerate(entry) if char == "=" and place):
        key = column_key(entry[:place])
        if columns := [column for column, each in titles.items() if key in map(column_key, each)]:
            return columns, entry[place + 1 :]
    return [], entry


def _side(label: str) -> bool | None:
    word = fold(tidy(label))
    return word in YES if word in YES | NO else None


def positive_labels(
    rows: RowSet, columns: Sequence[Vocabulary], named: NamedPositives, reading: Reading
) -> list[set[str]]:
    """Each column's positive labels. The reference, if there is one, comes first."""
    reference = columns[0] if columns and columns[0].column == TRUTH else None
    shared = [column for column in columns if column.column not in named.by_column]
    _require_occurrence(named.everywhere, shared, reading)
    found = []
    for column in columns:
        if own := named.by_column.get(column.column):
            _require_occurrence(own, [column], reading)
            found.append(
                _by_side(column, own) if _reads_as_yes_no(column, own, reading) else column.distinct & set(own)
            )
        else:
            found.append(_by_shared_names(rows, column, shared, reference, named.everywhere, reading))
    return found


def _reads_as_yes_no(column: Vocabulary, named: Mapping[str, str], reading: Reading) -> bool:
    return column.is_yes_no and not (named and reading.labels == "exact")


def _by_side(column: Vocabulary, named: Mapping[str, str]) -> set[str]:
    sides = {_side(label) for label in named} - {None} or {True}
    return {label for label in column.distinct if _side(label) in sides}


def _require_occurrence(named: Mapping[str, str], columns: Sequence[Vocabulary], reading: Reading) -> None:
    def has(column: Vocabulary, label: str) -> bool:
        has_synonym = _reads_as_yes_no(column, named, reading) and _side(label) in map(_side, column.distinct)
        return label in column.distinct or has_synonym

    for label, value in named.items():
        if not any(has(column, label) for column in columns):
            known = list(dict.fromkeys(spelling for column in columns for spelling in column.spellings()[:50]))
            values = examples(known, _MOST_LISTED)
            raise InputError("cells.positive_nowhere", value=value, nearest=nearest(value, known), values=values)


def _by_shared_names(
    rows: RowSet,
    column: Vocabulary,
    columns: Sequence[Vocabulary],
    reference: Vocabulary | None,
    named: Mapping[str, str],
    reading: Reading,
) -> set[str]:
    of_classes = [each for each in columns if not _reads_as_yes_no(each, named, reading)]
    is_within = any(column.distinct <= each.distinct for each in of_classes if each is not column)
    if column in of_classes:
        _require_named(rows, column, reference, set(named), is_within, reading)
        return column.distinct & set(named)
    if not is_within:
        return _by_side(column, named)
    # Its 0 and 1 may be a decision, or two of the classes. Another model that names the positive class shows which.
    as_classes = column.distinct & set(named)
    is_shown = any(each is not reference and not each.distinct.isdisjoint(named) for each in of_classes)
    if any(_side(label) is not None for label in named) or is_shown or as_classes == _by_side(column, named):
        return as_classes
    raise InputError("cells.decision_or_classes", column=column.name, values=examples(column.spellings()))


def _require_named(
    rows: RowSet, column: Vocabulary, reference: Vocabulary | None, named: set[str], is_within: bool, reading: Reading
) -> None:
    are_scores = column is not reference and looks_like_scores(rows, column, reference)
    are_probabilities = are_scores and all(not is_number(each) or 0 <= float(each) <= 1 for each in column.distinct)
    if named and not are_probabilities and (is_within or not named.isdisjoint(column.distinct)):
        return
    holds = Message("cells.holds", column=column.name, values=examples(column.spellings(), 6))
    if are_scores:
        raise InputError("cells.need_threshold", holds=holds)
    if named:
        raise InputError("cells.another_positive", holds=holds)
    raise InputError(
        "cells.not_yes_no",
        holds=holds,
        threshold=None if column is reference else Message("cells.or_threshold"),
        each_class=Message("cells.or_each_class") if reading.is_audit else None,
    )


def listing(column: Vocabulary, positive: set[str]) -> Note:
    sides = (column.spellings(positive), column.spellings(column.distinct - positive))
    yes, no = (tuple(side) if len(side) <= _MOST_LISTED else (*side[:_MOST_LISTED], "…") for side in sides)
    return note("positive", column=column.name, positive=yes, negative=no)
