"""The groups in a column: their names, their order, and which spellings were merged."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import narwhals as nw

from tarazu.common.limits import MOST_GROUPS, MOST_STRATA
from tarazu.common.notes import Note, note
from tarazu.common.spelling import NO, NO_NUMBER, YES, as_text, column_key, is_number, natural_order, shown, tidy
from tarazu.errors import InputError, LimitError, OptionError
from tarazu.items.cells import labels
from tarazu.items.cells.numbers import NumberReader
from tarazu.items.cells.thresholds import as_stored
from tarazu.items.cells.vocabularies import MANY_VALUES
from tarazu.items.checks.spellings import require_no_stray_period, require_no_twin_versions
from tarazu.items.clean import FOLD, NO_GROUP, TASK, Grouping, amount, band_names, control, group
from tarazu.items.layout import RUN, Layout
from tarazu.items.names import suggests_id
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading, Roles
from tarazu.items.rows import RowSet
from tarazu.items.vocabulary import Vocabulary
from tarazu.wording.messages import examples

_FEW_AMOUNTS = 50  # distinct ones, up to which each is a stratum
_MOST_ALONE = 0.1  # of the rows
_CODE = re.compile(r"(?i)(?:^|[\W_])(?:zip|(?:zip|post|postal)?code|کد|کدپستی)(?:$|[\W_])")


def _columns(roles: Roles) -> dict[str, str]:
    return {
        **{group(place): name for place, name in enumerate(roles.by)},
        **{control(place): name for place, name in enumerate(roles.control)},
    }


def banded(roles: Roles) -> dict[str, tuple[float, ...]]:
    """The cuts for each column that has them."""
    cuts: dict[str, tuple[float, ...]] = {}
    for name, own in roles.bins.items():
        columns = [column for column, title in _columns(roles).items() if column_key(title) == column_key(name)]
        if not columns:
            raise OptionError("roles.bins_without_by", column=name)
        cuts |= dict.fromkeys(columns, own)
    return cuts


def refuse_early(first: RowSet, layout: Layout, roles: Roles, reading: Reading) -> None:
    """Stop if the first rows already have too many groups, as when an id is given to --by."""
    for column in set(map(group, range(len(roles.by)))) - banded(roles).keys():
        if first.has_more_values(column, MOST_GROUPS):
            _vocabulary(first, column, layout, reading)


def read_groupings(
    rows: RowSet, layout: Layout, roles: Roles, numbers: NumberReader
) -> tuple[RowSet, dict[str, Grouping], list[Note]]:
    groupings, notes, cuts = {}, list[Note](), banded(roles)
    design = [column for column, name in ((TASK, roles.task), (FOLD, roles.fold)) if name is not None]
    controls = {control(place): amount(place) for place in range(len(roles.control))}
    for column in [*_columns(roles), *design]:
        name = layout.names[column]
        numeric = numbers.read(rows, [column]) if column in cuts else None
        if column in controls and (numeric := numeric or _as_amounts(rows, column, name, numbers)):
            rows = numeric = numeric.with_columns(
                {controls[column]: nw.col(column).cast(nw.Float64).fill_null(-math.inf)}
            )
            groupings[controls[column]] = Grouping(name, ())
        if numeric is None:
            most = MOST_STRATA if column in controls else MOST_GROUPS
            rows, names, merged = _in_groups(rows, column, layout, numbers.reading, most)
            groupings[column], notes = Grouping(name, names), notes + merged
        elif column in cuts:
            rows, groupings[column] = _in_bands(numeric, column, cuts[column]), Grouping(name, band_names(cuts[column]))
    for column in design:
        if rows.count([nw.col(column) == NO_GROUP])[0]:
            raise InputError("pairing.no_id", column=layout.names[column])
    if roles.fold is not None and roles.run is not None:
        rows, groupings[FOLD] = _folds_of_each_run(rows, groupings[FOLD], layout, numbers.reading)
    _require_few_together(rows, {column: groupings[column] for column in map(group, range(len(roles.by)))})
    return rows, groupings, notes


def _as_amounts(rows: RowSet, column: str, name: str, numbers: NumberReader) -> RowSet | None:
    """The rows with a control's numbers, if those are to be cut into bands rather than each be a stratum.

    Whole numbers may be codes, whose order means nothing. So they are cut only if many rows share theirs with no other.
    """
    if suggests_id(name) or _CODE.search(name) or not rows.has_more_values(column, _FEW_AMOUNTS):
        return None
    split = rows.having(numbers.split(rows.frame, [column]))
    sizes = RowSet(rows.frame.filter(~nw.col(column).is_null()).group_by(column).agg(size=rows.items()))
    found = sizes.aggregate(
        values=nw.len(), rows=nw.col("size").sum(), alone=(nw.col("size") == 1).cast(nw.Int64).sum()
    )
    is_sparse = found["alone"] > _MOST_ALONE * found["rows"] or found["values"] > MOST_STRATA
    try:
        numeric = numbers.read(split, [column])
    except InputError:
        if is_sparse and 2 * split.count([~nw.col(column).is_null()])[0] > found["rows"]:
            raise  # it is a column of numbers, with some stray words
        return None
    value = nw.col(column).cast(nw.Float64)
    return numeric if is_sparse or numeric.count([value != value.round()])[0] else None


def _vocabulary(rows: RowSet, column: str, layout: Layout, reading: Reading, most: int = MOST_GROUPS) -> Vocabulary:
    name = layout.names[column]
    if not rows.has_more_values(column, max(MANY_VALUES, 2 * most)):
        values = rows.distinct(column)
        texts = {tidy(as_text(raw)) for raw in values} - {""}
        keep = NO_NUMBER if texts & NO_NUMBER and _are_names(texts - NO_NUMBER) else ()
        vocabulary = labels.read_vocabulary(column, name, values, reading, keep=keep)
        if len(vocabulary.distinct) <= most:
            return vocabulary
    raise LimitError("limits.groups", column=name, most=most)


def _are_names(texts: set[str]) -> bool:
    """NA is missing among numbers, or beside both a yes and a no. Beside NO alone it is Namibia."""
    words = {text.casefold() for text in texts}
    is_an_answer = words & YES and words & NO
    return not is_an_answer and not any(map(is_number, words)) and not words & {"true", "false"}


def _in_groups(
    rows: RowSet, column: str, layout: Layout, reading: Reading, most: int = MOST_GROUPS
) -> tuple[RowSet, tuple[str, ...], list[Note]]:
    """A group goes by its commonest spelling."""
    vocabulary = _vocabulary(rows, column, layout, reading, most)
    require_no_stray_period(vocabulary, reading)
    require_no_twin_versions(vocabulary, reading)
    sizes = rows.combinations([column]) if len(vocabulary.distinct) < len(vocabulary.labels) else {}
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for raw, label in vocabulary.labels.items():
        spellings[label][shown(raw)] += sizes.get((raw,), 1)
    order = sorted(spellings, key=natural_order)
    names, notes = [], []
    for label in order:
        name, *rest = sorted(spellings[label], key=lambda each: (-spellings[label][each], each))
        names.append(name)
        if rest:
            notes.append(note("merged_groups", column=vocabulary.name, name=name, spellings=tuple(rest)))
    rows = rows.recode({column: vocabulary.recoding({label: code for code, label in enumerate(order)}, NO_GROUP)})
    return rows.without_nulls(column, NO_GROUP), tuple(names), notes


def _in_bands(rows: RowSet, column: str, cuts: Sequence[float]) -> RowSet:
    value = nw.col(column).cast(nw.Float64)
    passed = nw.sum_horizontal(*((value >= as_stored(cut, rows.schema[column])).cast(nw.Int32) for cut in cuts))
    band = nw.when(value.is_null()).then(nw.lit(NO_GROUP)).otherwise(passed).cast(nw.Int32)
    return rows.with_columns({column: band})


def _folds_of_each_run(rows: RowSet, folds: Grouping, layout: Layout, reading: Reading) -> tuple[RowSet, Grouping]:
    rows, runs, _ = _in_groups(rows, RUN, layout, reading)
    rows = rows.with_columns({FOLD: nw.col(RUN).cast(nw.Int32) * len(folds.names) + nw.col(FOLD).cast(nw.Int32)})
    pairs = sorted(rows.distinct(FOLD))
    if len(pairs) > MOST_GROUPS:
        columns = examples([layout.names[RUN], folds.column])
        raise LimitError("limits.intersections", columns=columns, count=len(pairs), most=MOST_GROUPS)
    names = (f"{runs[run]} / {folds.names[fold]}" for run, fold in (divmod(each, len(folds.names)) for each in pairs))
    rows = rows.recode({FOLD: Recoding(FOLD, {each: code for code, each in enumerate(pairs)})})
    return rows, Grouping(folds.column, tuple(names))


def _require_few_together(rows: RowSet, groupings: Mapping[str, Grouping]) -> None:
    if math.prod(len(grouping.names) for grouping in groupings.values()) > MOST_GROUPS:
        grouped = rows.frame.select(*groupings).filter(*(nw.col(column) != NO_GROUP for column in groupings))
        if (count := RowSet(grouped.unique()).size()) > MOST_GROUPS:
            columns = examples(grouping.column for grouping in groupings.values())
            raise LimitError("limits.intersections", columns=columns, count=count, most=MOST_GROUPS)
