"""The queries that cleaning needs, on rows in memory, in a scratch file or in Spark."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import narwhals as nw
import polars as pl

from tarazu.common.table import Frame
from tarazu.items import engine
from tarazu.items.clean import COUNT
from tarazu.items.codes import DictionaryEncoded, dictionary_encoded
from tarazu.items.recoding import Recoding, recoded_frame, recoded_series

Extremes = dict[str, tuple[float, float]]
"""The least and greatest number in each column that has one."""

FEW_ROWS = 2048
"""Up to this many values, a Python loop is faster than starting a Polars query."""
_MANY_ROWS = 50_000
_GLANCE = 32  # values


class RowSet:
    """Rows in Spark or in a file. If they have a COUNT, each stands for that many."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame

    @property
    def frame(self) -> Frame:
        return self._frame

    @cached_property
    def schema(self) -> Mapping[str, nw.dtypes.DType]:
        return self.frame.collect_schema()

    def __contains__(self, column: str) -> bool:
        return column in self.schema

    def having(self, frame: Frame) -> "RowSet":
        """A frame's rows, in the same kind of storage: computed at once if these are held, and otherwise lazy."""
        return RowSet(frame)

    def with_columns(self, columns: Mapping[str, nw.Expr]) -> "RowSet":
        return self.having(self.frame.with_columns(**columns)) if columns else self

    def filter(self, condition: nw.Expr) -> "RowSet":
        return self.having(self.frame.filter(condition))

    def select(self, columns: Iterable[str]) -> "RowSet":
        return self.having(self.frame.select(*columns))

    def without(self, columns: Iterable[str]) -> "RowSet":
        unwanted = set(columns)
        return self.select(column for column in self.schema if column not in unwanted)

    def renamed(self, names: Mapping[str, str]) -> "RowSet":
        return self.having(self.frame.rename({old: new for old, new in names.items() if old in self}))

    def aggregate(self, **figures: nw.Expr) -> dict[str, Any]:
        return engine.collect(self.frame.select(**figures)).row(0, named=True)

    def items(self, condition: nw.Expr | None = None) -> nw.Expr:
        """The number of items, or of those that meet a condition."""
        if condition is None:
            return nw.col(COUNT).sum() if COUNT in self else nw.len().cast(nw.Int64)
        met = condition.cast(nw.Int64)
        return (met * nw.col(COUNT) if COUNT in self else met).sum()

    def count(self, conditions: Sequence[nw.Expr]) -> list[int]:
        """How many items meet each condition."""
        if not conditions:
            return []
        found = self.aggregate(**{f"n{place}": self.items(each) for place, each in enumerate(conditions)})
        return [int(count or 0) for count in found.values()]

    def size(self) -> int:
        return int(self.aggregate(n=self.items())["n"] or 0)

    def with_nulls(self, columns: Sequence[str]) -> list[str]:
        counts = self.count([nw.col(column).is_null() for column in columns])
        return [column for column, count in zip(columns, counts, strict=True) if count]

    def without_nulls(self, column: str, code: int) -> "RowSet":
        return self.with_columns({column: nw.col(column).fill_null(code)})

    def first(self, column: str, condition: nw.Expr, most: int = 1) -> list[Any]:
        """The least few values on the rows that meet a condition."""
        values = self.frame.filter(condition).select(column).drop_nulls().unique()
        return engine.collect(values.sort(column).head(most))[column].to_list()

    def distinct(self, column: str, condition: nw.Expr | None = None) -> list[Any]:
        """A column's values, apart from null."""
        frame = self.frame if condition is None else self.frame.filter(condition)
        return engine.collect(frame.select(column).unique())[column].drop_nulls().to_list()

    def first_texts(self, columns: Sequence[str]) -> dict[str, list[str]]:
        """A few of the first values of each column that has text."""
        texts = [column for column in columns if self.schema[column] == nw.String]
        given = self.frame.filter(~nw.coalesce(*texts).is_null()).select(texts) if texts else None
        return {} if given is None else HeldRowSet(engine.collect(given.head(_GLANCE))).first_texts(texts)

    def starting_with(self, column: str, prefix: str) -> list[str]:
        """A column's texts that start so, after any spaces."""
        if self.schema[column] != nw.String:
            return []
        return self.distinct(column, nw.col(column).str.contains(rf"^\s*{re.escape(prefix)}"))

    def n_unique(self, column: str) -> int:
        """How many distinct values a column has, null among them."""
        return int(self.aggregate(n=nw.col(column).n_unique())["n"])

    def may_repeat(self, columns: Sequence[str]) -> bool:
        """False only if a quick look shows that no two rows have the same values."""
        return True

    def has_more_values(self, column: str, than: int) -> bool:
        def among(frame: Frame) -> bool:
            return bool(engine.collect(frame.unique().select(nw.len())).item() > than)

        values = self.frame.select(column)
        shows_early = engine.is_local(values) and among(values.head(4 * than))  # on Spark, a query is dear
        return shows_early or among(values)

    def combinations(self, columns: Sequence[str]) -> dict[tuple[Any, ...], int]:
        """How many items have each combination of values."""
        counted = engine.collect(self.frame.group_by(*columns).agg(n=self.items()))
        return {tuple(values): count for *values, count in counted.iter_rows()}

    def extremes(self, columns: Sequence[str]) -> Extremes:
        found = self.aggregate(
            **{f"{column}_least": nw.col(column).min() for column in columns},
            **{f"{column}_most": nw.col(column).max() for column in columns},
        )
        ends = {column: (found[f"{column}_least"], found[f"{column}_most"]) for column in columns}
        return {column: (float(least), float(most)) for column, (least, most) in ends.items() if least is not None}

    def recode(self, recodings: Mapping[str, Recoding]) -> "RowSet":
        return self.having(recoded_frame(self.frame, recodings)) if recodings else self


class HeldRowSet(RowSet):
    """Rows in this process. The commonest questions are answered without starting a query."""

    def __init__(self, table: pl.DataFrame) -> None:
        self.table = table
        self._codes: dict[str, DictionaryEncoded | None] = {}

    def _coded(self, column: str) -> DictionaryEncoded | None:
        if column not in self._codes:
            self._codes[column] = dictionary_encoded(self.table.get_column(column))
        return self._codes[column]

    @cached_property
    def frame(self) -> Frame:
        return engine.from_native(self.table.lazy())

    def __contains__(self, column: str) -> bool:
        return column in self.table.columns

    def having(self, frame: Frame) -> "HeldRowSet":
        return HeldRowSet(engine.collect(frame, streaming=self._is_worth_streaming))

    @property
    def _is_worth_streaming(self) -> bool:
        """Streaming shares the work on long columns of text between the cores."""
        return len(self.table) > _MANY_ROWS and pl.String in self.table.dtypes

    def select(self, columns: Iterable[str]) -> "HeldRowSet":
        return HeldRowSet(pl.DataFrame([self.table.get_column(column) for column in columns]))

    def size(self) -> int:
        return int(self.table[COUNT].sum()) if COUNT in self else len(self.table)

    def with_nulls(self, columns: Sequence[str]) -> list[str]:
        return [column for column in columns if self.table.get_column(column).has_nulls()]

    def without_nulls(self, column: str, code: int) -> RowSet:
        return super().without_nulls(column, code) if self.with_nulls([column]) else self

    def distinct(self, column: str, condition: nw.Expr | None = None) -> list[Any]:
        if condition is not None:
            return super().distinct(column, condition)
        values = self.table.get_column(column)
        if len(values) <= FEW_ROWS:
            return [value for value in dict.fromkeys(values.to_list()) if value is not None]
        codes = self._coded(column)
        return list(codes.values) if codes else values.unique().drop_nulls().to_list()

    def first_texts(self, columns: Sequence[str]) -> dict[str, list[str]]:
        texts = (each for each in map(self.table.get_column, columns) if each.dtype == pl.String)
        return {each.name: (each.drop_nulls() if each.has_nulls() else each).head(_GLANCE).to_list() for each in texts}

    def starting_with(self, column: str, prefix: str) -> list[str]:
        if self.table.get_column(column).dtype != pl.String:
            return []
        if len(self.table) > FEW_ROWS and not self._coded(column):
            return super().starting_with(column, prefix)
        return [text for text in self.distinct(column) if text.lstrip().startswith(prefix)]

    def n_unique(self, column: str) -> int:
        return self.table.get_column(column).hash().n_unique()  # 64 bits tell texts apart, and sort faster

    def may_repeat(self, columns: Sequence[str]) -> bool:
        keys = self.table.select(columns)
        is_number = keys.width == 1 and keys.dtypes[0].is_integer()  # those are often in order already
        return (keys.to_series() if is_number else keys.hash_rows()).n_unique() < len(keys)

    def has_more_values(self, column: str, than: int) -> bool:
        values = self.table.get_column(column)
        if len(values) <= than or values.dtype == pl.Boolean:
            return False
        if codes := self._coded(column):
            return len(codes.values) + values.has_nulls() > than
        if values.dtype.is_integer() and values.head(FEW_ROWS).n_unique() < FEW_ROWS // 4:
            return False  # almost surely; and if not, reading them all is only slower
        return values.head(4 * than).n_unique() > than or values.n_unique() > than

    def combinations(self, columns: Sequence[str]) -> dict[tuple[Any, ...], int]:
        if len(self.table) > FEW_ROWS:
            return super().combinations(columns)
        counts = self.table[COUNT].to_list() if COUNT in self else [1] * len(self.table)
        found: dict[tuple[Any, ...], int] = {}
        for values, count in zip(
            zip(*(self.table[each].to_list() for each in columns), strict=True), counts, strict=True
        ):
            found[values] = found.get(values, 0) + count
        return found

    def extremes(self, columns: Sequence[str]) -> Extremes:
        ends: dict[str, Any] = {column: (self.table[column].min(), self.table[column].max()) for column in columns}
        return {column: (float(least), float(most)) for column, (least, most) in ends.items() if least is not None}

    def recode(self, recodings: Mapping[str, Recoding]) -> "HeldRowSet":
        columns = {column.name: column for column in self.table.get_columns()}
        sources = columns | {name: codes.column for name, codes in self._codes.items() if codes}
        recoded = {
            target: recoded_series(sources[each.source], each, len(self.table) <= FEW_ROWS).alias(target)
            for target, each in recodings.items()
        }
        return HeldRowSet(pl.DataFrame(list((columns | recoded).values())))


def hold(frame: Frame) -> RowSet:
    """Compute a frame once, and keep it in its engine."""
    if engine.is_local(frame):
        return HeldRowSet(engine.collect(frame))
    return RowSet(engine.from_native(frame.to_native().localCheckpoint()))
