"""Labels that are not the classes they are taken for: scores, shifted codes, padding, quantities or row numbers."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence

import narwhals as nw

from tarazu.common.spelling import NO, YES, as_text, exact, is_number
from tarazu.errors import InputError
from tarazu.items import names
from tarazu.items.clean import TRUTH
from tarazu.items.layout import Layout
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet
from tarazu.items.vocabulary import Vocabulary
from tarazu.wording.messages import Message, examples

FRACTION = r"^[+-]?[0-9]*[.,][0-9]+%?$"
_MOSTLY = 0.75
"""Scores are fractions on at least this share of rows. Wrong answers to sums are so on fewer."""
_FRACTION = re.compile(FRACTION)
_WHOLE = re.compile(r"-?[0-9]{1,15}")
_PADDING = frozenset({-1, -9, -99, -100, -999, -9999, 99, 255, 999, 9999})
_FEW_GRADES = 20


def _is_fraction(label: str) -> bool:
    return _FRACTION.fullmatch(label) is not None


def _is_quantity(label: str) -> bool:
    return is_number(label) or _is_fraction(label)


def looks_like_scores(rows: RowSet, column: Vocabulary, reference: Vocabulary | None) -> bool:
    """Numbers that cannot be the reference's classes."""
    known = reference.distinct if reference else set()
    strange = column.distinct - known - YES - NO
    fractions = set(filter(_is_fraction, strange))
    if (reference is None or reference.is_yes_no) and all(map(_is_quantity, strange)):
        return len(strange) > 2 or bool(fractions)
    if len(fractions) <= 2 or any(map(_is_fraction, known)):
        return False
    counts = _label_counts(rows, column)
    return sum(counts[label] for label in fractions) >= _MOSTLY * counts.total()


def _label_counts(rows: RowSet, column: Vocabulary) -> Counter[str]:
    counts: Counter[str] = Counter()
    for (raw,), count in rows.combinations([column.column]).items():
        if raw in column.labels:
            counts[column.labels[raw]] += count
    return counts


def require_comparable(
    rows: RowSet,
    reference: Vocabulary,
    predictions: Sequence[Vocabulary],
    classes: Mapping[str, Collection[str]],
    layout: Layout,
    reading: Reading,
    has_decimal_commas: bool = False,
) -> None:
    """`classes` are the labels that name a class, for each model's column."""
    if layout.is_log:
        return
    if reading.labels is None:
        require_no_quantities(reference, predictions, has_decimal_commas)
    for column in predictions if layout.are_models_guessed else ():
        require_plainly_a_model(rows, column, reference)
    if reading.labels != "exact":
        for column in predictions:
            _require_same_kind(rows, column, reference, predictions, classes[column.column])
        require_no_padding(reference, predictions)


def _require_same_kind(
    rows: RowSet, column: Vocabulary, reference: Vocabulary, predictions: Sequence[Vocabulary], classes: Collection[str]
) -> None:
    are_scores = looks_like_scores(rows, column, reference)
    has_several = reference.is_yes_no or len(reference.distinct) > 1
    if are_scores or (has_several and column.distinct and column.distinct.isdisjoint(classes)):
        raise _another_kind(column, reference, predictions, are_scores)
    if _is_shifted(rows, column, reference):
        raise InputError(
            "cells.shifted_codes", unlike=_unlike(column, reference), first=_respelling(reference, predictions)
        )


def require_shared_labels(reference: Vocabulary, predictions: Sequence[Vocabulary]) -> None:
    for column in predictions:
        if column.distinct and reference.distinct and column.distinct.isdisjoint(reference.distinct):
            raise _another_kind(column, reference, predictions, are_scores=False)


def _another_kind(
    column: Vocabulary, reference: Vocabulary, predictions: Sequence[Vocabulary], are_scores: bool
) -> InputError:
    code = "cells.scores_as_classes" if are_scores else "cells.other_names"
    return InputError(code, unlike=_unlike(column, reference), first=_respelling(reference, predictions))


def _respelling(reference: Vocabulary, predictions: Sequence[Vocabulary]) -> Message | None:
    """Advice to unify two spellings first, where --labels exact would otherwise make right answers wrong."""

    def meaning(label: str) -> str:
        return "1" if reference.is_yes_no and label in YES else "0" if reference.is_yes_no and label in NO else label

    spelt = {meaning(label): exact(as_text(raw)) for raw, label in reference.labels.items()}
    for column in (reference, *predictions):
        texts = ((exact(as_text(raw)), spelt.get(meaning(label))) for raw, label in column.labels.items())
        if twins := min(((text, own) for text, own in texts if own not in (None, text)), default=None):
            return Message("cells.respell_first", one=twins[0], other=twins[1])
    return None


def _unlike(column: Vocabulary, reference: Vocabulary) -> Message:
    values, classes = examples(column.spellings()), examples(reference.spellings())
    return Message("cells.unlike", column=column.name, values=values, reference=reference.name, classes=classes)


def _integers(column: Vocabulary) -> set[int]:
    return {int(label) for label in column.distinct if _WHOLE.fullmatch(label)}


def _is_shifted(rows: RowSet, column: Vocabulary, reference: Vocabulary) -> bool:
    """Codes from 1 against codes from 0: the model's range is off by one, and it is more often right if shifted."""
    if column.distinct <= reference.distinct:
        return False
    classes, answers = _integers(reference), _integers(column)
    if len(classes) < max(2, len(reference.distinct)):
        return False
    for shift, beyond, unreached in ((1, min(classes) - 1, max(classes)), (-1, max(classes) + 1, min(classes))):
        if beyond not in answers or unreached in answers:
            continue
        by_shift: Counter[int] = Counter()
        for (truth, answer), count in rows.combinations([TRUTH, column.column]).items():
            if truth in reference.labels and _WHOLE.fullmatch(column.labels.get(answer, "")):
                by_shift[int(reference.labels[truth]) - int(column.labels[answer])] += count
        if by_shift[shift] > by_shift[0] and all(min(classes) <= each + shift <= max(classes) for each in answers):
            return True
    return False


def require_no_padding(reference: Vocabulary, predictions: Sequence[Vocabulary], named: Sequence[str] = ()) -> None:
    """Among class codes, −100 or the like marks rows that have no label."""
    codes = _integers(reference)
    predicted = {code for column in predictions for code in _integers(column)}
    suspects = {code for code in codes & _PADDING if code not in predicted and str(code) not in named}
    if not predictions:
        suspects.discard(-1)  # nothing shows that it is no class
    rest = reference.distinct - set(map(str, suspects))
    if not suspects or len(rest) < 2:
        return
    others = codes - suspects
    if len(others) == len(rest) and min(others) >= 0 and max(others) <= 2 * len(others):
        suspects = {code for code in suspects if code < 0 or code > 2 * max(others)}
    elif not rest <= YES | NO:
        return
    if suspects:
        raise InputError(
            "cells.padding", column=reference.name, value=str(min(suspects)), first=_respelling(reference, predictions)
        )


def require_no_quantities(reference: Vocabulary, predictions: Sequence[Vocabulary], has_decimal_commas: bool) -> None:
    """Stop at a reference of mostly fractions that has too many to be grades, or lacks several that a model gives."""
    fractions = {
        label for label in reference.distinct if _is_fraction(label) and (has_decimal_commas or "," not in label)
    }
    if len(fractions) < 3 or 2 * len(fractions) <= len(reference.distinct):
        return
    if not all(map(is_number, reference.distinct - fractions)):
        return
    strange = (sum(map(_is_fraction, column.distinct - reference.distinct)) for column in predictions)
    if len(reference.distinct) > _FEW_GRADES or any(count > 2 for count in strange):
        raise _quantities(reference)


def _quantities(reference: Vocabulary) -> InputError:
    return InputError("cells.quantities", column=reference.name, values=examples(reference.spellings()))


def require_plainly_a_model(rows: RowSet, column: Vocabulary, reference: Vocabulary) -> None:
    """For a column that is ranked only because it has no other role."""
    classes = YES | NO if reference.is_yes_no else reference.distinct
    are_numbers = all(map(is_number, column.distinct))
    counts_rows = are_numbers and (
        len(column.distinct) > 2 * len(reference.distinct) + 1 or names.suggests_id(column.name)
    )
    if column.distinct.isdisjoint(classes) or counts_rows or looks_like_scores(rows, column, reference):
        raise InputError("cells.not_a_model", column=column.name, values=examples(column.spellings()))


def require_comparable_texts(
    rows: RowSet,
    reference: Vocabulary,
    predictions: Sequence[Vocabulary],
    folded: Callable[[str], str],
    layout: Layout,
    reading: Reading,
) -> None:
    """The same for free text, whose vocabularies hold only a few values. `folded` names each column's labels."""
    truth = nw.col(folded(TRUTH))
    is_numeric = all(map(_is_quantity, reference.distinct))
    if reading.labels is None and is_numeric:
        distinct = RowSet(rows.frame.select(truth).drop_nulls().unique())
        if 2 * distinct.count([truth.str.contains(r"^-?[0-9]+\.[0-9]+$")])[0] > distinct.size():
            raise _quantities(reference)
    for column in predictions:
        label = nw.col(folded(column.column))
        given, right, fractions = rows.count([~label.is_null(), label == truth, label.str.contains(FRACTION)])
        are_scores = fractions >= _MOSTLY * given and not rows.count([truth.str.contains(FRACTION)])[0]
        if given and (are_scores or not (right or _shares_a_label(rows, label, truth))):
            if layout.are_models_guessed:
                raise InputError("cells.not_a_model", column=column.name, values=examples(column.spellings()))
            raise _another_kind(column, reference, predictions, are_scores)


def _shares_a_label(rows: RowSet, answer: nw.Expr, truth: nw.Expr) -> bool:
    theirs, ours = (rows.frame.select(label=each) for each in (answer, truth))
    return RowSet(theirs.join(ours, on="label", how="semi")).size() > 0
