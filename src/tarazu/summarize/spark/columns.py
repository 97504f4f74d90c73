"""Spark columns that behave as NumPy arrays do, so that a measure's terms are written once."""

import json
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from pyspark.sql import Window
from pyspark.sql import functions as sql

from tarazu.measures.base import Array


def native(value: Any) -> Any:
    """Every column is a double, and a condition is 1 or 0: Spark does no arithmetic on booleans."""
    return value.column if isinstance(value, Expression) else sql.lit(float(value))


def _of(function: Callable[..., Any], swapped: bool = False) -> Callable[..., "Expression"]:
    def apply(*operands: Any) -> Expression:
        columns = [native(each) for each in operands]
        return Expression(function(*(columns[::-1] if swapped else columns)).cast("double"))

    return apply


_UFUNCS = {
    "add": _of(operator.add),
    "subtract": _of(operator.sub),
    "multiply": _of(operator.mul),
    "divide": _of(sql.try_divide),
    "maximum": _of(sql.greatest),
    "minimum": _of(sql.least),
    "absolute": _of(sql.abs),
    "sqrt": _of(sql.sqrt),
    "log": _of(sql.ln),
    "exp": _of(sql.exp),
    "isnan": _of(sql.isnan),
}
_WHERE = _of(lambda condition, chosen, otherwise: sql.when(condition != 0, chosen).otherwise(otherwise))


class Expression:
    def __init__(self, column: Any) -> None:
        self.column = column

    __add__ = __radd__ = _UFUNCS["add"]
    __mul__ = __rmul__ = __and__ = _UFUNCS["multiply"]
    __or__ = _UFUNCS["maximum"]
    __sub__, __rsub__ = _UFUNCS["subtract"], _of(operator.sub, swapped=True)
    __truediv__, __rtruediv__ = _UFUNCS["divide"], _of(sql.try_divide, swapped=True)
    __pow__, __neg__ = _of(operator.pow), _of(operator.neg)
    __lt__, __le__, __gt__, __ge__ = _of(operator.lt), _of(operator.le), _of(operator.gt), _of(operator.ge)
    __eq__, __ne__ = _of(operator.eq), _of(operator.ne)  # type: ignore[assignment]
    __invert__ = _of(lambda condition: 1 - condition)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any) -> "Expression":
        return _UFUNCS[ufunc.__name__](*operands)

    def __array_function__(self, function: Any, types: Any, operands: Any, keywords: Any) -> Any:
        return _WHERE(*operands) if function is np.where else NotImplemented

    def take_from(self, table: Array) -> "Expression":
        """The table travels as one string, where a list of literals would take a call to the JVM for each."""
        entries = sql.from_json(sql.lit(json.dumps(table.astype(float).tolist())), "array<double>")
        return Expression(sql.element_at(entries, self.column.cast("int") + 1))

    def passed(self, cuts: Array, ties_pass: bool) -> "Expression":
        passes = operator.ge if ties_pass else operator.gt
        entries = sql.from_json(sql.lit(json.dumps(cuts.astype(float).tolist())), "array<double>")
        return Expression(sql.size(sql.filter(entries, lambda cut: passes(self.column, cut))).cast("double"))


class Ranks:
    """A column of RANKS."""

    def __init__(self, scores: Any, slot: Any, count: Any, weight: Any) -> None:
        self._count, self._weight = count, weight * count
        self._all, self._tied = Window.partitionBy(slot), Window.partitionBy(slot, scores)
        self._so_far = self._all.orderBy(scores).rangeBetween(Window.unboundedPreceding, Window.currentRow)

    def total(self, values: Expression) -> Expression:
        return Expression(sql.sum(native(values) * self._weight).over(self._all))

    def count(self, values: Expression) -> Expression:
        return Expression(sql.sum(native(values) * self._count).over(self._all))

    def below(self, values: Expression, ties: float) -> Expression:
        weighted = sql.sum(native(values) * self._weight)
        return Expression(weighted.over(self._so_far) - (1 - ties) * weighted.over(self._tied))

    def above(self, values: Expression, ties: float) -> Expression:
        return self.total(values) - self.below(values, 1 - ties)


class Texts:
    """A column of TEXTS."""

    def __init__(self, texts: Any) -> None:
        self._texts = texts
        self._words = sql.array_remove(sql.split(texts, " "), "")

    def length(self, unit: str) -> Expression:
        return Expression((sql.size(self._words) if unit == "words" else sql.length(self._texts)).cast("double"))

    def edits(self, other: "Texts", unit: str) -> Expression:
        if unit == "words":
            return Expression(sql.levenshtein(self._spelt(self._words), self._spelt(other._words)).cast("double"))
        return Expression(sql.levenshtein(self._texts, other._texts).cast("double"))

    def _spelt(self, words: Any) -> Any:
        """A character for each word, from its first place among these words. All other words get the same one."""

        def character(word: Any) -> Any:
            place = sql.array_position(self._words, word)
            lead, trail = 0xD800 + sql.shiftright(place, 10), 0xDC00 + place % 1024  # a surrogate pair
            return sql.decode(sql.unhex(sql.concat(sql.hex(lead), sql.hex(trail))), "UTF-16BE")

        return sql.array_join(sql.transform(words, character), "")
