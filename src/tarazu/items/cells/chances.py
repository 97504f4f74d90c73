"""Class probabilities: a list in each cell, with a number for each class."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import narwhals as nw

from tarazu.common.limits import MOST_CLASSES
from tarazu.common.notes import Note, note
from tarazu.common.reads import Reads
from tarazu.common.spelling import NO, YES, column_key, is_number, is_yes_no
from tarazu.errors import InputError, OptionError
from tarazu.items.cells import labels, positives
from tarazu.items.cells.answers import Answers
from tarazu.items.cells.classes import too_many_classes
from tarazu.items.cells.numbers import NumberReader, leftover
from tarazu.items.clean import TRUTH, chance
from tarazu.items.layout import BETWEEN_CLASSES, Layout
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet
from tarazu.items.vocabulary import Vocabulary, label_of
from tarazu.wording.messages import examples

_OF_LABELS = (Reads.LABELS, Reads.CLASSES, Reads.DECISIONS)
_OF_SCORES = (Reads.RANKS, Reads.PROBABILITIES)
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_NUMBERS = re.compile(rf"\s*\[\s*{_NUMBER}(?:[,\s]+{_NUMBER})+\s*\]\s*")
_ROUNDING, _MOST_ROUNDING = 0.005, 0.05  # of one probability, and of a row's sum


class Chances(NamedTuple):
    """Rows with a column of numbers for each run and class, in place of those runs' lists."""

    rows: RowSet
    columns: Mapping[str, list[str]]  # for each output that had lists
    classes: Sequence[str]  # as the reference spells them
    reference: Vocabulary | None
    notes: list[Note]


def find(rows: RowSet, layout: Layout, numbers: NumberReader) -> Chances | None:
    """None unless some model's outputs are class probabilities."""
    reading = numbers.reading
    if layout.is_log or reading.lists or reading.reads not in (*_OF_LABELS, *_OF_SCORES):
        if layout.class_columns:
            raise OptionError("cells.no_class_columns_here")
        return None
    shapes = shapes_of(rows, layout)
    if not shapes or (TRUTH in rows and rows.starting_with(TRUTH, "[")):
        return None
    is_named, width = next(iter(shapes.values()))
    if reading.labels == "exact" and reading.reads is Reads.LABELS and not is_named:
        return None  # lists are then compared as text
    if len(set(shapes.values())) > 1:
        raise InputError("cells.unlike_chances", columns=examples(layout.names[each] for each in shapes))
    if width > MOST_CLASSES:
        raise too_many_classes(layout.names[next(iter(shapes))])
    reference = None
    if TRUTH in rows:
        reference = labels.read_reference(TRUTH, layout.names[TRUTH], rows.distinct(TRUTH), reading)
    classes = _by_name(layout.class_columns, reference, reading) if is_named else _by_place(width, reference)
    columns = {each: [chance(layout.outputs.index(each), at) for at in range(width)] for each in shapes}
    for output, own in columns.items():
        rows = _parsed(rows, output, own, is_named, numbers)
    is_assumed = not all(map(is_number, classes))  # a model may well keep its names in another order
    notes = [] if is_named else [note("order_of_classes", classes=tuple(classes), leads=is_assumed)]
    return Chances(rows, columns, classes, reference, notes)


def shapes_of(rows: RowSet, layout: Layout) -> dict[str, tuple[bool, int]]:
    """For each output whose first cells are class probabilities: whether those came from columns, and their number."""
    sources = {_source(rows, each): each for each in layout.outputs}
    shapes = {}
    for source, cells in rows.first_texts(list(sources)).items():
        lists = [cell for cell in cells if cell.lstrip().startswith("[") and _NUMBERS.fullmatch(cell)]
        if layout.class_columns and any(cell.startswith("[") and BETWEEN_CLASSES in cell for cell in cells):
            shapes[sources[source]] = True, len(layout.class_columns)
        elif 2 * len(lists) > len(cells) and any("." in cell for cell in lists):
            shapes[sources[source]] = False, len(re.findall(_NUMBER, lists[0]))
    return shapes


def _source(rows: RowSet, output: str) -> str:
    return leftover(output) if leftover(output) in rows else output


def _parsed(rows: RowSet, output: str, columns: list[str], is_named: bool, numbers: NumberReader) -> RowSet:
    """If one of a row's numbers is missing, all are."""
    source, name = _source(rows, output), numbers.names[output]
    inside = nw.col(source).str.strip_chars("[] \r\n\t")
    pieces = inside.str.split(BETWEEN_CLASSES) if is_named else inside.str.replace_all(r"[,\s]+", ",").str.split(",")
    rows = rows.with_columns({"pieces": pieces})
    is_whole = nw.col("pieces").list.len() == len(columns)
    is_ragged = (~is_whole & nw.col(source).str.contains(r"\d")) | (
        nw.col(source).is_null() & ~nw.col(output).is_null()
    )
    if rows.count([is_ragged])[0]:
        raise InputError("cells.ragged_chances", column=name, width=len(columns))
    whole = nw.when(is_whole).then(nw.col("pieces"))
    frame = rows.frame.with_columns(**{each: whole.list.get(at) for at, each in enumerate(columns)})
    has_commas = is_named and output in numbers.decimal_commas
    numbers = NumberReader(numbers.reading, dict.fromkeys(columns, name), columns if has_commas else ())
    rows = numbers.read(rows.having(numbers.split(frame.drop(*{"pieces", source, output}), columns)), columns)
    extremes = rows.extremes(columns)
    numbers.require_finite(extremes)
    total = sum(map(nw.col, columns[1:]), nw.col(columns[0]))
    if rows.with_nulls(columns):
        rows = rows.with_columns({each: nw.when(~total.is_null()).then(nw.col(each)) for each in columns})
    if numbers.reading.reads is Reads.PROBABILITIES:
        is_off = (total - 1).abs() > min(_ROUNDING * len(columns), _MOST_ROUNDING) + 1e-9
        if rows.count([is_off])[0] or not all(0 <= end <= 1 for both in extremes.values() for end in both):
            raise InputError("cells.not_class_probabilities", column=name)
    return rows


def _key(label: str, are_yes_no: bool) -> str:
    return str(label in YES) if are_yes_no and label in YES | NO else column_key(label)


def _by_name(names: Sequence[str], reference: Vocabulary | None, reading: Reading) -> list[str]:
    """A column may be for a class that the reference lacks."""
    if reference is None:
        return list(names)
    own = [label_of(name, reading) for name in names]
    are_yes_no = reference.is_yes_no and len(names) == 2 and is_yes_no(set(own))
    keys = [_key(label, are_yes_no) for label in own]
    spelt = {_key(label_of(each, reading), are_yes_no): each for each in reference.spellings()}
    lacking = [each for each in reference.spellings() if each not in map(spelt.get, keys)]
    if lacking or len(set(keys)) < len(keys):
        raise InputError("cells.class_without_column", classes=examples(lacking or names), columns=examples(names, 12))
    return [spelt.get(key, name) for key, name in zip(keys, names, strict=True)]


def _by_place(width: int, reference: Vocabulary | None) -> list[str]:
    """The reference gives the places, or else they are in the order of scikit-learn's `classes_`."""
    places = list(map(str, range(width)))
    if reference is None or reference.distinct <= set(places):
        return places
    if len(reference.distinct) != width:
        raise InputError("cells.classes_of_lists", column=reference.name, count=len(reference.distinct), width=width)
    spellings = reference.spellings()
    return spellings if all(map(is_number, reference.distinct)) else sorted(spellings)


def as_one_column(found: Chances, layout: Layout, reading: Reading) -> RowSet | None:
    """What most measures read: the likeliest class, or the chance of the positive one. None if each class counts."""
    if reading.reads not in _OF_SCORES and reading.threshold is None:
        values = {output: _likeliest(own) for output, own in found.columns.items()}
        recodings = {output: Recoding(output, dict(enumerate(found.classes)), str) for output in values}
        rows = found.rows.with_columns(values).recode(recodings)
    elif places := _positive_places(found, layout, reading):
        sums = {output: sum((nw.col(own[at]) for at in places), nw.lit(0.0)) for output, own in found.columns.items()}
        is_capped = reading.reads is Reads.PROBABILITIES  # rounded ones may add up to more
        rows = found.rows.with_columns({each: total.clip(0, 1) if is_capped else total for each, total in sums.items()})
    elif reading.threshold is not None or found.reference is None or len(found.columns) < len(layout.outputs):
        raise OptionError("cells.chances_need_positive", classes=examples(found.classes, 12))
    else:
        return None
    return rows.without(each for own in found.columns.values() for each in own)


def _likeliest(columns: list[str]) -> nw.Expr:
    """The first of those that tie, as in NumPy."""
    best = nw.max_horizontal(*columns)
    return nw.coalesce(*(nw.when(nw.col(each) == best).then(nw.lit(at, nw.Int32)) for at, each in enumerate(columns)))


def _positive_places(found: Chances, layout: Layout, reading: Reading) -> list[int]:
    own, named = [label_of(each, reading) for each in found.classes], positives.named_positives(layout, reading)
    wanted = {*named.everywhere, *named.by_column.get(TRUTH, ())}
    if len(own) == 2 and is_yes_no(set(own)):
        wanted = set(NO if wanted & NO else YES)
    places = [at for at, label in enumerate(own) if label in wanted]
    if wanted and not places:
        raise OptionError("cells.chances_need_positive", classes=examples(found.classes, 12))
    return places


def for_each_class(found: Chances, layout: Layout, reading: Reading) -> Answers:
    """The reference as codes. An output stands for its columns only in being missing or not."""
    assert found.reference is not None
    codes = {label_of(each, reading): code for code, each in enumerate(found.classes)}
    rows = found.rows.recode({TRUTH: found.reference.recoding(codes, 0)})
    every = [each for own in found.columns.values() for each in own]
    if reading.reads is Reads.RANKS and reading.lower_is_better:
        rows = rows.with_columns({each: 0 - nw.col(each) for each in every})
    rows = rows.with_columns({output: nw.col(own[0]) for output, own in found.columns.items()})
    answers = Answers(rows, None, found.notes, classes=tuple(found.classes), chances=every)
    if reading.reads is Reads.RANKS:
        return answers
    mistake = (nw.col(TRUTH) + 1) % len(found.classes)
    sure = {each: (mistake == at).cast(nw.Float64) for own in found.columns.values() for at, each in enumerate(own)}
    return replace(answers, worst=sure | {output: sure[own[0]] for output, own in found.columns.items()})
