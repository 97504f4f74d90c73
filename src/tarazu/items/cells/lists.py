"""Cells that hold lists, and a reference that lists answers of which any is right."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal

import narwhals as nw

from tarazu.common.reads import Reads
from tarazu.common.spelling import NO_NUMBER, as_text, fold, is_yes_no, tidy
from tarazu.errors import InputError, OptionError
from tarazu.items.cells import labels
from tarazu.items.cells.answers import Answers
from tarazu.items.checks.classes import require_shared_labels
from tarazu.items.clean import OTHER, TRUTH
from tarazu.items.layout import Layout
from tarazu.items.literals import Cells, has_nested, members
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet
from tarazu.items.vocabulary import Vocabulary, label_of
from tarazu.wording.messages import Message


def lists_in(rows: RowSet, column: str) -> dict[str, list[Any]]:
    return {raw: found for raw in rows.starting_with(column, "[") if (found := members(raw)) is not None}


def are_most(rows: RowSet, column: str, lists: Mapping[str, object]) -> bool:
    marked = rows.recode({"is_list": Recoding(column, dict.fromkeys(lists, 1))})
    count, given = marked.count([nw.col("is_list") == 1, nw.col(column).str.strip_chars() != ""])
    return 2 * count > given


def vector_width(lists: Collection[list[Any]]) -> int | None:
    """The one length of lists that hold only 0 and 1, or other words for no and yes."""
    widths = set(map(len, lists))
    if len(widths) != 1 or min(widths) < 2 or has_nested(lists):
        return None
    words = {fold(tidy(as_text(each))) for each in set().union(*lists)}
    return min(widths) if is_yes_no(words) else None


def kind_of_lists(rows: RowSet, layout: Layout, reading: Reading) -> Literal["set", "any"] | None:
    """What lists in the cells mean, if there are any. A few among free-text answers are text."""
    if reading.lists is not None or TRUTH not in rows:
        return reading.lists
    lists = {column: lists_in(rows, column) for column in (TRUTH, *layout.outputs)}
    mostly = [column for column, found in lists.items() if found and are_most(rows, column, found)]
    if models := [column for column in mostly if column != TRUTH]:
        if reading.labels == "exact":
            return None
        as_text = Message("cells.or_as_text") if reading.reads is Reads.LABELS else None
        raise InputError("cells.lists", column=layout.names[models[0]], example=min(lists[models[0]]), as_text=as_text)
    if mostly and vector_width(lists[TRUTH].values()):
        raise InputError("cells.vectors_against_labels", column=layout.names[TRUTH], example=min(lists[TRUTH]))
    lists_words = any(isinstance(each, str) for found in lists[TRUTH].values() for each in found)
    return "any" if mostly or (lists_words and not any(lists[column] for column in layout.outputs)) else None


def plain_labels(column: str, name: str, cells: Cells, reading: Reading) -> Vocabulary:
    """Of the cells that are no lists."""
    return labels.read_vocabulary(column, name, [raw for raw in cells if cells[raw] is None], reading, NO_NUMBER)


def read_labels(plain: Vocabulary, cells: Cells, reading: Reading) -> tuple[Vocabulary, dict[Any, frozenset[str]]]:
    """The labels that a column holds, and those of each cell that is not missing. A plain cell is a list of one."""
    listed = {as_text(each) for found in cells.values() for each in found or ()}
    spelt = {text: label for text in listed if (label := label_of(text, reading))}

    def labels_in(found: Iterable[Any]) -> frozenset[str]:
        return frozenset(spelt[text] for text in map(as_text, found) if text in spelt)

    sets = {raw: frozenset([label]) for raw, label in plain.labels.items()}
    sets |= {raw: labels_in(found) for raw, found in cells.items() if found is not None}
    return Vocabulary(plain.column, plain.name, plain.labels | spelt), sets


def read_any(rows: RowSet, layout: Layout, reading: Reading) -> Answers:
    """The reference becomes 0, and an answer 0 where it is one of the reference's."""
    if reading.reads is not Reads.LABELS or TRUTH not in rows:
        raise OptionError("roles.any_needs_accuracy")
    cells = {raw: members(raw) for raw in rows.distinct(TRUTH)}
    reference, accepted = read_labels(plain_labels(TRUTH, layout.names[TRUTH], cells, reading), cells, reading)
    truths = [frozenset[str](), *filter(None, set(accepted.values()))]
    places = {each: place for place, each in enumerate(truths)}
    rows = rows.recode({TRUTH: Recoding(TRUTH, {raw: places[each] for raw, each in accepted.items() if each})})
    predictions = [
        labels.read_predictions(column, layout.names[column], rows.distinct(column), reference, reading)
        for column in layout.outputs
    ]
    if reading.labels != "exact":
        require_shared_labels(reference, predictions)
    for answers in predictions:
        column, said = answers.column, list(answers.distinct)
        rows = rows.recode({column: answers.recoding({label: code for code, label in enumerate(said)}, OTHER)})
        pair = nw.col(TRUTH).fill_null(0).cast(nw.Int64) * len(said) + nw.col(column)
        rows = rows.with_columns({column: pair})
        pairs = {each: divmod(each, len(said)) for each in rows.distinct(column)}
        codes = {each: 0 if said[answer] in truths[truth] else OTHER for each, (truth, answer) in pairs.items()}
        rows = rows.recode({column: Recoding(column, codes)})
    return Answers(rows.with_columns({TRUTH: nw.col(TRUTH) * 0}), dict.fromkeys(layout.outputs, nw.lit(OTHER)))
