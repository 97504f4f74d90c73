"""Spark SQL that behaves as NumPy arrays do, so that a measure's terms are written once.

It is put together as text, because each operation on a PySpark column costs several calls to the JVM. Every value is
a double, and a condition is 1 or 0. No text of the user's ever enters it.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from tarazu.measures.base import Array

_LONGEST_INLINE = 160


class Step(NamedTuple):
    """A column that is worked out before those of any higher level."""

    level: int
    name: str
    sql: str


def formula(template: str, *operands: Any, is_step: bool = False) -> "Expression":
    """A long formula becomes a step, so that using it twice does not double the query."""
    parts = [each if isinstance(each, Expression) else _constant(each) for each in operands]
    sql = template.format(*(part.sql for part in parts))
    steps = frozenset[Step]().union(*(part.steps for part in parts))
    if len(sql) <= _LONGEST_INLINE and not is_step:
        return Expression(sql, steps)
    name = "step_" + hashlib.blake2b(sql.encode(), digest_size=8).hexdigest()
    level = max((step.level + 1 for step in steps), default=0)
    return Expression(name, steps | {Step(level, name, sql)})


def with_steps(frame: Any, expressions: Iterable["Expression"]) -> Any:
    """The frame with every column that the expressions need."""
    levels = defaultdict(list)
    for step in sorted({step for each in expressions for step in each.steps}):
        levels[step.level].append(f"{step.sql} as {step.name}")
    for columns in levels.values():
        frame = frame.selectExpr("*", *columns)
    return frame


def _constant(value: Any) -> "Expression":
    number = float(value)
    return Expression(f"({number!r}D)" if np.isfinite(number) else f"double('{json.dumps(number)}')")


def _array(values: Array) -> str:
    """One string, which Spark parses far sooner than a list of literals."""
    return f"from_json('{json.dumps(values.astype(float).tolist())}', 'array<double>')"


def _of(template: str) -> Callable[..., "Expression"]:
    return lambda *operands: formula(template, *operands)


_DIVIDED = "coalesce(try_divide({0}, {1}), {0} * double('Infinity'))"  # Spark refuses to divide by zero
_UFUNCS = {
    "add": _of("({} + {})"),
    "subtract": _of("({} - {})"),
    "multiply": _of("({} * {})"),
    "divide": _of(_DIVIDED),
    "maximum": _of("greatest({}, {})"),
    "minimum": _of("least({}, {})"),
    "absolute": _of("abs({})"),
    "sqrt": _of("sqrt({})"),
    "log": _of("ln({})"),
    "exp": _of("exp({})"),
    "isnan": _of("double(isnan({}))"),
}


class Expression:
    def __init__(self, sql: str, steps: frozenset[Step] = frozenset()) -> None:
        self.sql, self.steps = sql, steps

    __add__ = __radd__ = _UFUNCS["add"]
    __mul__ = __rmul__ = __and__ = _UFUNCS["multiply"]
    __or__ = _UFUNCS["maximum"]
    __sub__, __rsub__ = _UFUNCS["subtract"], _of("({1} - {0})")
    __truediv__, __rtruediv__ = _UFUNCS["divide"], _of(_DIVIDED.format("{1}", "{0}"))
    __pow__, __neg__, __invert__ = _of("pow({}, {})"), _of("(- {})"), _of("(1 - {})")
    __lt__, __le__ = _of("double({} < {})"), _of("double({} <= {})")
    __gt__, __ge__ = _of("double({} > {})"), _of("double({} >= {})")
    __eq__, __ne__ = _of("double({} = {})"), _of("double({} != {})")  # type: ignore[assignment]

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any) -> "Expression":
        return _UFUNCS[ufunc.__name__](*operands)

    def __array_function__(self, function: Any, types: Any, operands: Any, keywords: Any) -> Any:
        if function is np.real:
            return self
        return formula("if({} != 0, {}, {})", *operands) if function is np.where else NotImplemented

    def take_from(self, table: Array) -> "Expression":
        return formula(_array(table) + "[int({})]", self)

    def passed(self, cuts: Array, ties_pass: bool) -> "Expression":
        passes = ">=" if ties_pass else ">"
        return formula(f"double(size(filter({_array(cuts)}, cut -> {{}} {passes} cut)))", self)
