"""--where. Conditions on columns that every model has apply before pairing, since they may be what makes ids unique."""

from collections.abc import Mapping, Sequence

import narwhals as nw

from tarazu.common.spelling import as_text, fold, shown, tidy
from tarazu.errors import InputError
from tarazu.items import sampling
from tarazu.items.cells.numbers import NumberReader
from tarazu.items.checks.spellings import require_no_twin_versions
from tarazu.items.clean import COUNT
from tarazu.items.layout import FREQUENCY
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet
from tarazu.items.vocabulary import Vocabulary, label_of
from tarazu.wording.messages import examples, nearest

Conditions = Mapping[str, Sequence[str]]
"""For each column, the values of which a row must have one."""

_IS_KEPT = "is_kept"


def marked(tables: Sequence[RowSet], conditions: Conditions, numbers: NumberReader) -> list[RowSet]:
    """Mark the rows that meet the conditions. Only those whose column every table has apply, and that column goes."""
    conditions = {column: values for column, values in conditions.items() if all(column in t for t in tables)}
    if not conditions or not tables:
        return list(tables)
    tests = _tests(tables, conditions, numbers.names, numbers.reading)
    return [rows.with_columns({_IS_KEPT: test}).without(conditions) for rows, test in zip(tables, tests, strict=True)]


def _tests(
    tables: Sequence[RowSet], conditions: Conditions, names: Mapping[str, str], reading: Reading
) -> list[nw.Expr]:
    def label(raw: object) -> str:
        """True is true, whether a boolean or a file's text."""
        return fold(tidy(as_text(raw))) if isinstance(raw, bool) else label_of(as_text(raw), reading)

    tests = [nw.lit(True) for _ in tables]
    for column, values in conditions.items():
        found = [{raw: label(raw) for raw in rows.distinct(column)} for rows in tables]
        known = {each for labels in found for each in labels.values()} | {""}
        for value in values:
            if label(value) not in known:
                spelt = sorted({shown(raw) for labels in found for raw in labels})[:1000]
                details = {"nearest": nearest(value, spelt), "values": examples(spelt, 12)}
                raise InputError("cells.where_nowhere", column=names[column], value=value, **details)
        wanted = set(map(label, values))
        for place, labels in enumerate(found):
            raws = [raw for raw, each in labels.items() if each in wanted]
            require_no_twin_versions(Vocabulary(column, names[column], {raw: labels[raw] for raw in raws}), reading)
            matches = nw.col(column).is_in(raws) if raws else nw.col(column) != nw.col(column)
            tests[place] &= matches.fill_null("" in wanted)
    return tests


def kept(rows: RowSet) -> RowSet:
    return rows.filter(nw.col(_IS_KEPT)).without([_IS_KEPT]) if _IS_KEPT in rows else rows


def keeps_any(rows: RowSet) -> bool:
    return _IS_KEPT not in rows or rows.count([nw.col(_IS_KEPT)])[0] > 0


def apply_marks(tables: Sequence[RowSet], item_keys: Sequence[str], numbers: NumberReader) -> tuple[list[RowSet], int]:
    """The marked rows, and the most items that one table lost. Give `item_keys` if an item may have several rows."""
    if _IS_KEPT not in tables[0]:
        return list(tables), 0
    return [kept(rows) for rows in tables], max(_items_lost(rows, item_keys, numbers) for rows in tables)


def _items_lost(rows: RowSet, item_keys: Sequence[str], numbers: NumberReader) -> int:
    lost = _without_a_kept_run(rows, item_keys) if item_keys else rows.filter(~nw.col(_IS_KEPT))
    if FREQUENCY in lost:
        lost = sampling.with_frequency(lost.having(numbers.split(lost.frame, [FREQUENCY])), numbers)
    return lost.size()


def _without_a_kept_run(rows: RowSet, keys: Sequence[str]) -> RowSet:
    """One row for each such item."""
    sizes = [nw.col(column).max() for column in (FREQUENCY, COUNT) if column in rows]
    items = rows.with_columns({_IS_KEPT: nw.col(_IS_KEPT).cast(nw.Int8)}).frame.group_by(*keys)
    return rows.having(items.agg(nw.col(_IS_KEPT).max(), *sizes).filter(nw.col(_IS_KEPT) == 0))
