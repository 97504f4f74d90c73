"""In a table of votes, the two columns that say which model stood on each side."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import narwhals as nw

from tarazu.common.limits import MOST_MODELS
from tarazu.common.spelling import column_key, is_number
from tarazu.common.table import Frame, InputTable
from tarazu.errors import OptionError
from tarazu.items.checks import votes
from tarazu.items.layout import IS_SWAPPED, VoteSides
from tarazu.items.meetings import PLACES, ColumnPair, overlap, share_names
from tarazu.items.names import name_key
from tarazu.items.recoding import Recoding, recoded_frame
from tarazu.items.roles import Roles
from tarazu.items.rows import RowSet
from tarazu.items.survey import low_cardinality_columns

_MARKS = (("a", "b"), ("0", "1"), ("1", "2"), ("left", "right"), ("first", "second"), ("اول", "دوم"), ("الف", "ب"))


def find_sides(table: InputTable, roles: Roles, may_stop: bool) -> VoteSides:
    """Sides without columns if the table has none."""
    if roles.winner is None:
        return VoteSides()
    winner = table.columns[table.locate(roles.winner, "winner")].strip()
    if roles.models.a is None or roles.models.b is None:
        raise OptionError("roles.winner_needs_names")
    models = roles.models.a, roles.models.b
    rows, columns = low_cardinality_columns(table, map(str.strip, table.columns), MOST_MODELS)
    if rows is None:
        return VoteSides()
    a, b = map(name_key, models)
    are_places = {a, b} <= PLACES
    if not are_places and winner in (mentioning := _mentioning(rows, columns, models)).values():
        columns = mentioning  # votes by name are right whatever the other columns hold
    columns = {alias: name for alias, name in columns.items() if not rows.has_more_values(alias, MOST_MODELS)}
    spelt = {alias: {name_key(raw): raw for raw in rows.distinct(alias)} for alias in columns}
    holders = {alias for alias in columns if a in spelt[alias] or b in spelt[alias]}
    if are_places:  # the models' names are then unknown
        holders |= {
            alias for both in combinations(columns, 2) if share_names(*map(spelt.__getitem__, both)) for alias in both
        }
    pairs = [each for each in _pairs(rows, columns, holders) if each.may_be_sides]
    if best := _likeliest(pairs, winner, a, b):
        return best.sides
    if not may_stop:
        return VoteSides()
    by_name = {columns[alias]: values for alias, values in spelt.items()}
    for pair in pairs:
        if (are_places or pair.stem is not None) and winner not in pair.sides.columns:
            votes.require_fixed_sides(pair, by_name, models)
    return VoteSides(order_column=votes.order_column({name: by_name[name] for name in by_name if name != winner}, a, b))


def _mentioning(rows: RowSet, columns: Mapping[str, str], models: Sequence[str]) -> dict[str, str]:
    """In one pass, the columns that may hold one of the names. Only their ASCII letters need no folding to tell."""
    letters = [re.sub("[^a-z]", "", name.lower()) for name in models]
    texts = (nw.col(alias).str.to_lowercase().str.replace_all("[^a-z]", "") for alias in columns)
    counts = rows.count([text.is_in(letters) for text in texts]) if all(letters) else [0] * len(columns)
    return {alias: name for (alias, name), count in zip(columns.items(), counts, strict=True) if count}


def _likeliest(pairs: Sequence[ColumnPair], winner: str, a: str, b: str) -> ColumnPair | None:
    """The pair of columns that is likeliest to be the sides, among those in which the two models meet."""

    def serves(pair: ColumnPair) -> bool:
        if is_number(a) and is_number(b) and not pair.is_named_for_models:
            return False  # any two columns of numbers may hold them by chance
        # With a winner and a loser, sides are needed only to leave out other models' rows.
        return winner not in pair.sides.columns or bool(set.union(*pair.models) - {a, b, "", "tie"})

    def merit(pair: ColumnPair) -> tuple[float, ...]:
        return pair.stem is not None, winner not in pair.sides.columns, overlap(*pair.models), pair.votes(a, b)

    return max((pair for pair in pairs if pair.votes(a, b) and serves(pair)), key=merit, default=None)


def _pairs(rows: RowSet, columns: Mapping[str, str], holders: set[str]) -> Iterator[ColumnPair]:
    """Of the columns that both hold one of the models' names, or are named as two sides are."""
    for one, other in combinations(columns, 2):
        if _marked(columns[other], columns[one]):
            one, other = other, one
        stem, marks = _marked(columns[one], columns[other]) or (None, ())
        if stem is not None or {one, other} <= holders:
            meetings: Counter[tuple[str, str]] = Counter()
            for (first, second), count in rows.combinations([one, other]).items():
                if first is not None and second is not None:
                    meetings[name_key(first), name_key(second)] += count
            yield ColumnPair(VoteSides((columns[one], columns[other]), marks), stem, meetings)


def _marked(first: str, second: str) -> tuple[str, tuple[str, ...]] | None:
    """What is left of two names such as model_a and model_b without their marks, and the marks."""
    one, other = column_key(first), column_key(second)
    for marks in _MARKS:
        for match in re.finditer(marks[0], one):
            before, after = one[: match.start()], one[match.end() :]
            if other == before + marks[1] + after:
                return (before + after).strip(".-"), marks
    return None


def with_orders(frame: Frame, columns: Sequence[str], models: tuple[str, str]) -> Frame:
    """In place of the two columns, IS_SWAPPED: 0 where A came first and B second, 1 for the reverse, and else null."""
    rows, places = RowSet(frame), {name_key(name): place for place, name in enumerate(models)}
    recodings = {
        column: Recoding(
            column, {raw: places[name_key(raw)] for raw in rows.distinct(column) if name_key(raw) in places}
        )
        for column in columns
    }
    first, second = map(nw.col, columns)
    return (
        recoded_frame(frame, recodings)
        .with_columns(nw.when(first != second).then(first).alias(IS_SWAPPED))
        .drop(columns)
    )
