"""In a table of votes, the two columns that say which model stood on each side."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import narwhals as nw

from tarazu.common.limits import MOST_MODELS
from tarazu.common.spelling import column_key, is_number, natural_order
from tarazu.common.table import Frame, Table
from tarazu.errors import InputError, OptionError
from tarazu.items import names
from tarazu.items.layout import IS_SWAPPED, Sides
from tarazu.items.names import name_key
from tarazu.items.pairing.survey import columns_of_names
from tarazu.items.recoding import Recoding, recoded_frame
from tarazu.items.roles import Roles
from tarazu.items.rows import Rows
from tarazu.wording.messages import examples, nearest

_MARKS = (("a", "b"), ("0", "1"), ("1", "2"), ("left", "right"), ("first", "second"), ("اول", "دوم"), ("الف", "ب"))
_PLACES = {"a", "b", "1", "2", "0", "left", "right", "first", "second", "modela", "modelb", "model1", "model2"}
_RARELY = 0.05  # of the rows, on which a model meets itself


class _Pair(NamedTuple):
    """Two columns, and how many rows have each two values."""

    sides: Sides
    stem: str | None  # what their names share, if they differ only by a mark such as a and b
    meetings: Counter[tuple[str, str]]

    @property
    def models(self) -> tuple[set[str], set[str]]:
        return {one for one, _ in self.meetings}, {other for _, other in self.meetings}

    @property
    def is_named_for_models(self) -> bool:
        return self.stem is not None and (not self.stem or names.suggests_model(self.stem))

    @property
    def may_be_sides(self) -> bool:
        """Two judges' verdicts hold the models' names too, but those often agree."""
        alike = sum(count for (one, other), count in self.meetings.items() if one == other)
        return self.is_named_for_models or alike <= _RARELY * self.meetings.total()

    def votes(self, a: str, b: str) -> int:
        return self.meetings[a, b] + self.meetings[b, a]


def find_sides(table: Table, roles: Roles, may_stop: bool) -> Sides:
    """Sides without columns if the table has none."""
    if roles.winner is None:
        return Sides()
    winner = table.columns[table.locate(roles.winner, "winner")].strip()
    if roles.models.a is None or roles.models.b is None:
        raise OptionError("roles.winner_needs_names")
    models = roles.models.a, roles.models.b
    rows, columns = columns_of_names(table, map(str.strip, table.columns), MOST_MODELS)
    if rows is None:
        return Sides()
    a, b = map(name_key, models)
    are_places = {a, b} <= _PLACES
    if not are_places and winner in (mentioning := _mentioning(rows, columns, models)).values():
        columns = mentioning  # votes by name are right whatever the other columns hold
    columns = {alias: name for alias, name in columns.items() if not rows.has_more_values(alias, MOST_MODELS)}
    spelt = {alias: {name_key(raw): raw for raw in rows.distinct(alias)} for alias in columns}
    holders = {alias for alias in columns if a in spelt[alias] or b in spelt[alias]}
    if are_places:  # the models' names are then unknown
        holders |= {
            alias for both in combinations(columns, 2) if _share_names(*map(spelt.__getitem__, both)) for alias in both
        }
    pairs = [each for each in _pairs(rows, columns, holders) if each.may_be_sides]
    if best := _likeliest(pairs, winner, a, b):
        return best.sides
    if not may_stop:
        return Sides()
    by_name = {columns[alias]: values for alias, values in spelt.items()}
    for pair in pairs:
        is_suspect = are_places or pair.stem is not None
        if is_suspect and winner not in pair.sides.columns and _are_shuffled_or_many(pair):
            raise _never_met(pair, by_name, models)
    doubts = (name for name, values in by_name.items() if name != winner and _may_tell_order(name, values, a, b))
    return Sides(order_column=next(doubts, None))


def _mentioning(rows: Rows, columns: Mapping[str, str], models: Sequence[str]) -> dict[str, str]:
    """In one pass, the columns that may hold one of the names. Only their ASCII letters need no folding to tell."""
    letters = [re.sub("[^a-z]", "", name.lower()) for name in models]
    texts = (nw.col(alias).str.to_lowercase().str.replace_all("[^a-z]", "") for alias in columns)
    counts = rows.count([text.is_in(letters) for text in texts]) if all(letters) else [0] * len(columns)
    return {alias: name for (alias, name), count in zip(columns.items(), counts, strict=True) if count}


def _likeliest(pairs: Sequence[_Pair], winner: str, a: str, b: str) -> _Pair | None:
    """Of the pairs in which the two models meet."""

    def serves(pair: _Pair) -> bool:
        if is_number(a) and is_number(b) and not pair.is_named_for_models:
            return False  # any two columns of numbers may hold them by chance
        # With a winner and a loser, sides are needed only to leave out other models' rows.
        return winner not in pair.sides.columns or bool(set.union(*pair.models) - {a, b, "", "tie"})

    def merit(pair: _Pair) -> tuple[float, ...]:
        return pair.stem is not None, winner not in pair.sides.columns, _overlap(*pair.models), pair.votes(a, b)

    return max((pair for pair in pairs if pair.votes(a, b) and serves(pair)), key=merit, default=None)


def _never_met(pair: _Pair, spelt: Mapping[str, Mapping[str, str]], models: tuple[str, str]) -> InputError:
    known = sorted({raw for column in pair.sides.columns for raw in spelt[column].values()}, key=natural_order)
    unknown = next((name for name in models if name_key(name) not in set.union(*pair.models)), "")
    details = {
        "columns": examples(pair.sides.columns),
        "nearest": nearest(unknown, known),
        "models": examples(known, 12),
    }
    return InputError("cells.never_met", a=models[0], b=models[1], **details)


def _pairs(rows: Rows, columns: Mapping[str, str], holders: set[str]) -> Iterator[_Pair]:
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
            yield _Pair(Sides((columns[one], columns[other]), marks), stem, meetings)


def _marked(first: str, second: str) -> tuple[str, tuple[str, ...]] | None:
    """What is left of two names such as model_a and model_b without their marks, and the marks."""
    one, other = column_key(first), column_key(second)
    for marks in _MARKS:
        for match in re.finditer(marks[0], one):
            before, after = one[: match.start()], one[match.end() :]
            if other == before + marks[1] + after:
                return (before + after).strip(".-"), marks
    return None


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other)


def _are_shuffled_or_many(pair: _Pair) -> bool:
    """As against ratings or answers, or the one model that always stood on each side."""
    one, other = pair.models
    if pair.is_named_for_models and pair.stem:
        return len(one) > 1 or len(other) > 1
    return _share_names(one, other)


def _share_names(one: Collection[str], other: Collection[str]) -> bool:
    shared = set(one) & set(other)
    return len(shared) > 1 and _overlap(set(one), set(other)) > 0.5 and not all(map(is_number, shared))


def _may_tell_order(name: str, values: Mapping[str, str], a: str, b: str) -> bool:
    """Such as `swapped`, or a column that says which model came first."""
    words = [model for model in (a, b) if model not in _PLACES and not is_number(model)]
    mention = re.compile("|".join(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])" for word in words) or "(?!)")
    names_models = all(value in words or mention.search(raw.casefold()) for value, raw in values.items() if value)
    return len(values.keys() - {""}) > 1 and (names_models or names.suggests_order(name))


def with_orders(frame: Frame, columns: Sequence[str], models: tuple[str, str]) -> Frame:
    """In place of the two columns, IS_SWAPPED: 0 where A came first and B second, 1 for the reverse, and else null."""
    rows, places = Rows(frame), {name_key(name): place for place, name in enumerate(models)}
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
