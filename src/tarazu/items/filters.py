"""--where. Conditions on columns that every model has apply before pairing, since they may be what makes ids unique."""

from collections.abc import Mapping, Sequence

import narwhals as nw

from tarazu.common.spelling import as_text, fold, shown, tidy
from tarazu.errors import InputError
from tarazu.items import sampling
from tarazu.items.cells.labels import Vocabulary, label_of, require_no_twin_versions
from tarazu.items.cells.numbers import NumberReader
from tarazu.items.clean import COUNT
from tarazu.items.layout import FREQUENCY, Layout
from tarazu.items.roles import Reading
from tarazu.items.rows import Rows
from tarazu.wording.messages import examples, nearest

_IS_KEPT = "is_kept"


def marked(tables: Sequence[Rows], layout: Layout, reading: Reading) -> list[Rows]:
    """Mark the rows that meet the conditions which all the tables can answer, and strike those from the layout."""
    conditions = {column: values for column, values in layout.conditions.items() if all(column in t for t in tables)}
    if not conditions or not tables:
        return list(tables)
    layout.conditions = {column: values for column, values in layout.conditions.items() if column not in conditions}
    tests = _tests(tables, conditions, layout, reading)
    return [rows.with_columns({_IS_KEPT: test}).without(conditions) for rows, test in zip(tables, tests, strict=True)]


def _tests(
    tables: Sequence[Rows], conditions: Mapping[str, Sequence[str]], layout: Layout, reading: Reading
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
                names = sorted({shown(raw) for labels in found for raw in labels})[:1000]
                details = {"nearest": nearest(value, names), "values": examples(names, 12)}
                raise InputError("cells.where_nowhere", column=layout.names[column], value=value, **details)
        wanted = set(map(label, values))
        for place, labels in enumerate(found):
            raws = [raw for raw, each in labels.items() if each in wanted]
            require_no_twin_versions(
                Vocabulary(column, layout.names[column], {raw: labels[raw] for raw in raws}), reading
            )
            matches = nw.col(column).is_in(raws) if raws else nw.col(column) != nw.col(column)
            tests[place] &= matches.fill_null("" in wanted)
    return tests


def kept(rows: Rows) -> Rows:
    return rows.filter(nw.col(_IS_KEPT)).without([_IS_KEPT]) if _IS_KEPT in rows else rows


def keeps_any(rows: Rows) -> bool:
    return _IS_KEPT not in rows or rows.count([nw.col(_IS_KEPT)])[0] > 0


def apply_marks(tables: Sequence[Rows], layout: Layout, reading: Reading, are_runs: bool = False) -> list[Rows]:
    """The marked rows. The layout counts the rest: as many items as any one model lost."""
    if _IS_KEPT not in tables[0]:
        return list(tables)
    layout.filtered += max(_items_lost(rows, layout, reading, are_runs) for rows in tables)
    return [kept(rows) for rows in tables]


def _items_lost(rows: Rows, layout: Layout, reading: Reading, are_runs: bool) -> int:
    lost = _without_a_kept_run(rows, layout.keys) if are_runs else rows.filter(~nw.col(_IS_KEPT))
    if FREQUENCY in lost:
        numbers = NumberReader(reading, layout.names, layout.decimal_commas)
        lost = sampling.with_frequency(lost.having(numbers.split(lost.frame, [FREQUENCY])), numbers)
    return lost.size()


def _without_a_kept_run(rows: Rows, keys: Sequence[str]) -> Rows:
    """One row for each such item."""
    sizes = [nw.col(column).max() for column in (FREQUENCY, COUNT) if column in rows]
    items = rows.with_columns({_IS_KEPT: nw.col(_IS_KEPT).cast(nw.Int8)}).frame.group_by(*keys)
    return rows.having(items.agg(nw.col(_IS_KEPT).max(), *sizes).filter(nw.col(_IS_KEPT) == 0))
