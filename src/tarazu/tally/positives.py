"""Which values count as positive."""

from collections.abc import Sequence

from tarazu.common.notes import Note, note
from tarazu.common.spelling import NO, YES, fold, tidy
from tarazu.errors import InputError, examples, nearest, quoted
from tarazu.options import AuditOptions, DecisionOptions, listed
from tarazu.tally.labels import Codes, Vocabulary, label_of, looks_like_scores, natural_order

_MOST_LISTED = 12


def named_labels(options: DecisionOptions) -> dict[str, str]:
    return {label_of(tidy(value), options): value for value in listed(options.positive)}


def positive_codes(
    reference: Vocabulary | None, predictions: Sequence[Vocabulary], options: DecisionOptions
) -> tuple[list[Codes], list[Note]]:
    """1 or 0 for the values of the reference, if there is one, and then of each model; and notes that list them."""
    columns = [reference, *predictions] if reference else list(predictions)
    named = named_labels(options)
    sides = {fold(label) in YES for label in named if fold(label) in YES | NO}
    classes = [column for column in columns if not column.is_yes_no or (named and options.labels == "exact")]
    for label, value in named.items():
        synonyms = YES if fold(label) in YES else NO if fold(label) in NO else frozenset()
        if not any(label in each.distinct or (each not in classes and synonyms & each.distinct) for each in columns):
            known = [spelling for column in columns for spelling in column.spellings()[:50]]
            raise InputError(
                f"--positive {quoted(value)} occurs nowhere.{nearest(value, known)} "
                f"The values: {examples(dict.fromkeys(known), _MOST_LISTED)}."
            )
    coded, notes = [], []
    for column in columns:
        within = any(column.distinct <= other.distinct for other in classes if other is not column)
        if column in classes or (within and sides):
            _require_named(column, reference, set(named), within, options)
            positive = column.distinct & set(named)
        else:
            positive = {label for label in column.distinct if (fold(label) in YES) in (sides or {True})}
            if within and column is not reference:
                notes.append(note("read_as_yes_no", column=column.name))
        coded.append({raw: int(label in positive) for raw, label in column.labels.items()})
        notes.append(listing(column, coded[-1]))
    return coded, notes


def listing(column: Vocabulary, codes: Codes) -> Note:
    positive, negative = (
        column.spellings(column.labels[raw] for raw, code in codes.items() if code == side) for side in (1, 0)
    )
    return note("positive", column=column.name, positive=_listed(positive), negative=_listed(negative))


def _listed(values: list[str]) -> tuple[str, ...]:
    return tuple(values) if len(values) <= _MOST_LISTED else (*values[:_MOST_LISTED], "…")


def _require_named(
    column: Vocabulary, reference: Vocabulary | None, named: set[str], within: bool, options: DecisionOptions
) -> None:
    scores = column is not reference and looks_like_scores(column, reference)
    probabilities = scores and all(0 <= natural_order(label)[1] <= 1 for label in column.distinct)
    if named and not probabilities and (within or not named.isdisjoint(column.distinct)):
        return
    holds = f"{quoted(column.name)} holds {examples(column.spellings(), 6)}"
    if scores:
        raise InputError(
            f"{holds}, which look like scores. Say which are selected with --threshold X or --threshold median."
        )
    if named:
        raise InputError(
            f"{holds}, and none of those is named as positive. Add its positive value with another --positive."
        )
    ways = ["Name the positive values with --positive", "name values that mean missing with --na"]
    if column is not reference:
        ways.append("turn scores into decisions with --threshold")
    if isinstance(options, AuditOptions):
        ways.append("audit every class with --each-class")
    raise InputError(f"{holds}, which are not yes/no.\n{', '.join(ways[:-1])}, or {ways[-1]}.")
