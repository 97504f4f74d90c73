"""Cells that hold lists: sets of labels, or a reference that lists answers of which any is right."""

import ast
import json
import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, Literal

import narwhals as nw
import polars as pl

from tarazu.common.limits import MOST_CLASSES
from tarazu.common.reads import Reads
from tarazu.common.spelling import NO_NUMBER, as_text, natural_order
from tarazu.errors import InputError, OptionError
from tarazu.items import engine
from tarazu.items.cells import labels, misreads
from tarazu.items.cells.answers import Answers
from tarazu.items.cells.classes import too_many_classes
from tarazu.items.cells.labels import Vocabulary
from tarazu.items.clean import CLUSTER, COUNT, ITEMS, OTHER, TRUTH, UNLABELLED
from tarazu.items.layout import Layout
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading
from tarazu.items.rows import Rows, hold

_ITEM, _SET, _LABEL = "item_number", "label_set", "one_label"
_MEMBER = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|[-+]?[0-9.][-+.0-9eE]*|True|False|None"""
_NUMPY_MEMBER = re.compile(rf"np\.\w+\(({_MEMBER})\)")
_SEPARATORS = ",،;| "
_PYTHON_LIST = re.compile(rf"[\[({{]\s*(?:(?>{_MEMBER})\s*+,?\s*+)*+[\])}}]")


def members(cell: object) -> list[Any] | None:
    """The members of a flat list as JSON, Python or NumPy writes it, or None for any other cell."""
    text = cell.strip() if isinstance(cell, str) else ""
    if text == "set()":
        return []
    if not text.startswith(("[", "(", "{")):
        return None
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        found = _as_python(_NUMPY_MEMBER.sub(r"\1", text))
    is_flat = isinstance(found, list) and not any(isinstance(each, list | dict) for each in found)
    return [each for each in found if each is not None] if is_flat else None


def _as_python(text: str) -> list[Any] | None:
    """Member by member, since Python would join NumPy's ['a' 'b'] into one."""
    try:
        return list(map(ast.literal_eval, re.findall(_MEMBER, text))) if _PYTHON_LIST.fullmatch(text) else None
    except (ValueError, SyntaxError):
        return None


def meaning(rows: Rows, layout: Layout, reading: Reading) -> Literal["set", "any"] | None:
    """What lists in the cells mean, if there are any. A few among free-text answers are text."""
    if reading.lists is not None or TRUTH not in rows:
        return reading.lists
    lists = {column: _lists_in(rows, column) for column in (TRUTH, *layout.outputs)}
    mostly = [column for column, found in lists.items() if found and _are_most(rows, column, found)]
    if models := [column for column in mostly if column != TRUTH]:
        if reading.labels == "exact":
            return None
        raise InputError("cells.lists", column=layout.names[models[0]], example=min(lists[models[0]]))
    lists_words = any(isinstance(each, str) for found in lists[TRUTH].values() for each in found)
    return "any" if mostly or (lists_words and not any(lists[column] for column in layout.outputs)) else None


def _lists_in(rows: Rows, column: str) -> dict[str, list[Any]]:
    return {raw: found for raw in rows.starting_with(column, "[") if (found := members(raw)) is not None}


def _are_most(rows: Rows, column: str, lists: Mapping[str, object]) -> bool:
    marked = rows.recode({"is_list": Recoding(column, dict.fromkeys(lists, 1))})
    count, given = marked.count([nw.col("is_list") == 1, nw.col(column).str.strip_chars() != ""])
    return 2 * count > given


def _read(rows: Rows, column: str, name: str, reading: Reading) -> tuple[Vocabulary, dict[Any, frozenset[str]]]:
    """The labels that a column holds, and those of each cell that is not missing. A plain cell is a list of one."""
    cells = {raw: members(raw) for raw in rows.distinct(column)}
    plain = labels.read_vocabulary(column, name, [raw for raw in cells if cells[raw] is None], reading, NO_NUMBER)
    listed = {as_text(each) for found in cells.values() for each in found or ()}
    spelt = {text: label for text in listed if (label := labels.label_of(text, reading))}
    sets = {raw: frozenset([label]) for raw, label in plain.labels.items()}
    for raw, found in cells.items():
        if found is not None:
            sets[raw] = frozenset(spelt[text] for text in map(as_text, found) if text in spelt)
    return Vocabulary(column, name, plain.labels | spelt), sets


def read_any(rows: Rows, layout: Layout, reading: Reading) -> Answers:
    """The reference becomes 0, and an answer 0 where it is one of the reference's."""
    if reading.reads is not Reads.LABELS or TRUTH not in rows:
        raise OptionError("roles.any_needs_accuracy")
    reference, accepted = _read(rows, TRUTH, layout.names[TRUTH], reading)
    truths = [frozenset[str](), *filter(None, set(accepted.values()))]
    places = {each: place for place, each in enumerate(truths)}
    rows = rows.recode({TRUTH: Recoding(TRUTH, {raw: places[each] for raw, each in accepted.items() if each})})
    for column in layout.outputs:
        answers = labels.read_predictions(column, layout.names[column], rows.distinct(column), reference, reading)
        if reading.labels != "exact" and answers.distinct and answers.distinct.isdisjoint(reference.distinct):
            raise misreads.another_kind(answers, reference, are_scores=False)
        said = list(answers.distinct)
        rows = rows.recode({column: answers.recoding({label: code for code, label in enumerate(said)}, OTHER)})
        pair = nw.col(TRUTH).fill_null(0).cast(nw.Int64) * len(said) + nw.col(column)
        rows = rows.with_columns({column: pair})
        pairs = {each: divmod(each, len(said)) for each in rows.distinct(column)}
        codes = {each: 0 if said[answer] in truths[truth] else OTHER for each, (truth, answer) in pairs.items()}
        rows = rows.recode({column: Recoding(column, codes)})
    return Answers(rows.with_columns({TRUTH: nw.col(TRUTH) * 0}), dict.fromkeys(layout.outputs, nw.lit(OTHER)))


def read_sets(rows: Rows, layout: Layout, reading: Reading) -> Answers:
    """Each distinct set gets a code. The classes are the labels that the reference or any model has."""
    columns = [TRUTH, *layout.outputs] if TRUTH in rows else layout.outputs
    found = {column: _read(rows, column, layout.names[column], reading) for column in columns}
    first, *rest = (vocabulary for vocabulary, _ in found.values())
    if reading.labels != "exact":
        _require_no_joined_labels([each for each, cells in found.values() if not any(map(members, cells))])
    for other in rest if TRUTH in rows and reading.labels != "exact" else ():
        if other.distinct and first.distinct and other.distinct.isdisjoint(first.distinct):
            raise misreads.another_kind(other, first, are_scores=False)
    sets = sorted({each for _, cells in found.values() for each in cells.values()}, key=sorted)
    codes = {each: code for code, each in enumerate(sets)}
    rows = rows.recode(
        {
            column: Recoding(column, {raw: codes[each] for raw, each in cells.items()})
            for column, (_, cells) in found.items()
        }
    )
    worst = dict.fromkeys(layout.outputs, nw.lit(OTHER))
    if reading.reads is Reads.LABELS:
        return Answers(rows, worst)
    names: dict[str, str] = {}
    for vocabulary in (*rest, first):  # the reference's spelling has the last word
        names |= dict(zip(sorted(vocabulary.distinct, key=natural_order), vocabulary.spellings(), strict=True))
    if len(names) > MOST_CLASSES:
        raise too_many_classes(first.name)
    classes = {label: code for code, label in enumerate(sorted(names, key=natural_order))}
    label_sets = [frozenset(classes[label] for label in each) for each in sets]
    return Answers(rows, worst, classes=tuple(names[label] for label in classes), label_sets=label_sets)


def _require_no_joined_labels(vocabularies: Sequence[Vocabulary]) -> None:
    """A cell such as joy,love would pass for one more class, unrelated to joy and to love."""
    spelt = {text.strip(): each.name for each in vocabularies for text in each.spellings()}
    for text, separator in product(sorted(spelt), _SEPARATORS):
        if separator in text and all(part.strip() in spelt for part in text.split(separator)):
            raise InputError("cells.joined_labels", column=spelt[text], example=text)


def a_row_for_each_label(rows: Rows, label_sets: Sequence[frozenset[int]], layout: Layout) -> Rows:
    """A row for each label that any side has, with OTHER on the sides that lack it; or one row, if none has any."""
    columns = [TRUTH, *layout.outputs] if TRUTH in rows else layout.outputs
    frame = rows.frame.with_columns(nw.col(columns).cast(nw.Int64))
    if CLUSTER not in rows and COUNT in rows:
        frame = engine.repeated(frame, COUNT)
    frame = hold(engine.numbered(frame, _ITEM)).frame
    pairs = [(code, label) for code, each in enumerate(label_sets) for label in each]
    in_sets = engine.in_engine_of(frame, pl.DataFrame(pairs, {_SET: pl.Int64, _LABEL: pl.Int64}, orient="row"))

    sides = nw.concat([frame.select(_ITEM, nw.col(column).alias(_SET)) for column in columns])
    labelled = sides.join(in_sets, on=_SET).select(_ITEM, _LABEL).unique()
    firsts = labelled.group_by(_ITEM).agg(first_label=nw.col(_LABEL).min())
    frame = frame.join(firsts, on=_ITEM, how="left").join(labelled, on=_ITEM, how="left")
    for column in columns:
        own = in_sets.select(_LABEL, nw.col(_SET).alias(column), own_label=nw.col(_LABEL))
        absent = nw.when(nw.col(column) == UNLABELLED).then(UNLABELLED).otherwise(OTHER)
        frame = frame.join(own, on=[column, _LABEL], how="left")
        frame = frame.with_columns(nw.coalesce("own_label", absent).alias(column)).drop("own_label")
    is_first = (nw.col(_LABEL) == nw.col("first_label")).fill_null(True)
    frame = frame.with_columns(is_first.cast(nw.Int64).alias(ITEMS)).drop(_LABEL, "first_label")
    return hold(frame.drop(_ITEM) if CLUSTER in rows else frame.rename({_ITEM: CLUSTER}))
