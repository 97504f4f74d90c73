"""Every option, with its type, its check and its default. A verb takes those that its signature in `api` names."""

# ruff: noqa: RUF009  (`_option` returns a dataclass field)

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar, overload

from tarazu.common.log import Average
from tarazu.common.notes import Record
from tarazu.options import values
from tarazu.options.values import (
    COLUMN,
    COLUMNS,
    NAME,
    SOURCE,
    SWITCH,
    VALUES,
    Cutoff,
    ValueType,
    between,
    from_to,
    one_of,
    several,
    whole_number,
)
from tarazu.wording.catalogue import Language
from tarazu.wording.messages import spell_as_switches

Alternative: TypeAlias = Literal["two-sided", "b-better", "a-better"]
Correction: TypeAlias = Literal["holm", "bh", "none"]
Footers: TypeAlias = Literal["drop", "keep"]
Labels: TypeAlias = Literal["exact", "fold"]
Lists: TypeAlias = Literal["set", "any"]
Method: TypeAlias = Literal["exact", "mid-p", "score", "bounded", "t", "jackknife", "delong", "bootstrap"]
Missing: TypeAlias = Literal["drop", "wrong"]
Repeats: TypeAlias = Literal["mean"]

HelpSection: TypeAlias = Literal["main", "shape", "cells", "sampling", "question", "output"]
T = TypeVar("T")


class Declaration(NamedTuple):
    section: HelpSection
    kind: ValueType[Any]
    default: Any
    is_setting: bool  # it shapes the answer, as against saying where the data is or how to show the result

    def checked(self, name: str, value: object) -> Any:
        return self.default if value is None or value is self.default else self.kind.checked(name, value)


@overload
def _option(section: HelpSection, kind: ValueType[T], *, is_setting: bool = True) -> T | None: ...
@overload
def _option(section: HelpSection, kind: ValueType[T], default: T, *, is_setting: bool = True) -> T: ...
def _option(section: HelpSection, kind: ValueType[Any], default: Any = None, *, is_setting: bool = True) -> Any:
    return field(default=default, metadata={"declaration": Declaration(section, kind, default, is_setting)})


@dataclass(frozen=True, eq=False, repr=False)
class Options:
    """A call's options, checked. One that the verb does not take has its default.

    A column's option may hold its values in place of a name, until `verbs.arrays` has moved them into the data.
    """

    verb: str
    keywords: tuple[str, ...]  # the options that the verb takes, which its result lists as settings
    data: Any = None

    truth: str | None = _option("main", COLUMN)
    scored: bool = _option("main", SWITCH, False)
    a: str | None = _option("main", COLUMN)
    b: str | None = _option("main", COLUMN)
    pred: str | None = _option("main", COLUMN)
    metric: tuple[str, ...] = _option("main", values.METRICS, ())
    by: tuple[str, ...] = _option("main", COLUMNS, ())
    difference: float | None = _option("main", values.NUMBER)
    disagreement: float | None = _option("main", from_to(0, 1))
    n: int | None = _option("main", whole_number(1, 10**10))
    power: float | None = _option("main", between(0, 1))
    pilot: Any = _option("main", SOURCE, is_setting=False)

    id: str | None = _option("shape", COLUMN)
    by_position: bool = _option("shape", SWITCH, False)
    model_column: str | None = _option("shape", COLUMN)
    model: tuple[str, ...] = _option("shape", several(NAME), ())
    ignore: tuple[str, ...] = _option("shape", several(NAME), ())
    with_: Any = _option("shape", SOURCE, is_setting=False)
    same: tuple[str, ...] = _option("shape", COLUMNS, ())
    where: tuple[str, ...] = _option("shape", values.CONDITIONS, ())
    winner: str | None = _option("shape", COLUMN)
    tie: tuple[str, ...] = _option("shape", VALUES, ())
    sheet: str | None = _option("shape", NAME, is_setting=False)
    no_header: bool = _option("shape", SWITCH, False, is_setting=False)
    encoding: str | None = _option("shape", NAME, is_setting=False)
    footers: Footers | None = _option("shape", one_of(Footers), is_setting=False)
    filter: str | None = _option("shape", NAME)

    positive: tuple[str, ...] = _option("cells", values.POSITIVE, ())
    threshold: Cutoff | None = _option("cells", values.THRESHOLD)
    lower_is_better: bool = _option("cells", SWITCH, False)
    range: tuple[float, float] | None = _option("cells", values.RANGE)
    missing: Missing | None = _option("cells", one_of(Missing))
    na: tuple[str, ...] = _option("cells", VALUES, ())
    labels: Labels | None = _option("cells", one_of(Labels))
    lists: Lists | None = _option("cells", one_of(Lists))
    bins: tuple[str, ...] = _option("cells", values.BINS, ())

    cluster: str | None = _option("sampling", COLUMN)
    weight: str | None = _option("sampling", COLUMN)
    frequency: str | None = _option("sampling", COLUMN)
    repeats: Repeats | None = _option("sampling", one_of(Repeats))
    task: str | None = _option("sampling", COLUMN)
    average: Average | None = _option("sampling", one_of(Average))
    run: str | None = _option("sampling", COLUMN)
    fold: str | None = _option("sampling", COLUMN)
    gold: tuple[str, ...] = _option("sampling", COLUMNS, ())
    design_effect: float | None = _option("sampling", from_to(1))
    cluster_size: float | None = _option("sampling", from_to(1))

    margin: float | None = _option("question", between(0, math.inf))
    each_class: bool = _option("question", SWITCH, False)
    baseline: tuple[str, ...] = _option("question", values.BASELINE, ())
    min_size: int = _option("question", whole_number(0), 0)
    min_share: float = _option("question", from_to(0, 1), 0.0)
    impact: bool = _option("question", SWITCH, False)
    control: tuple[str, ...] = _option("question", COLUMNS, ())
    sweep: bool = _option("question", SWITCH, False)
    calibration: bool = _option("question", SWITCH, False)
    alpha: float = _option("question", between(1e-12, 0.5), 0.05)
    alternative: Alternative = _option("question", one_of(Alternative), "two-sided")
    method: Method | None = _option("question", one_of(Method))
    correction: Correction = _option("question", one_of(Correction), "holm")

    explain: bool = _option("output", SWITCH, False)
    flips: str | None = _option("output", values.PATH, is_setting=False)
    lang: Language = _option("output", one_of(Language), "en", is_setting=False)

    @classmethod
    def checked(cls, verb: str, arguments: Mapping[str, Any]) -> "Options":
        """`arguments` has the verb's options, and `data` if it reads any."""
        taken = {name: DECLARED[name].checked(name, value) for name, value in arguments.items() if name != "data"}
        return cls(verb, tuple(taken), arguments.get("data"), **taken)

    @cached_property
    def given(self) -> Mapping[str, Any]:
        """Those that differ from their defaults, in the order in which help lists them."""
        held = vars(self)
        changed = (name for name, each in DECLARED.items() if held[name] is not each.default)
        return {name: held[name] for name in changed if not _equals(held[name], DECLARED[name].default)}

    def settings(self, **resolved: object) -> Record:
        """The options that shape the answer, with what was worked out in place of those that were unset."""
        return Record({name: getattr(self, name) for name in self.keywords if DECLARED[name].is_setting} | resolved)


def _equals(value: object, default: object) -> bool:
    """An array would answer `==` with an array."""
    return (isinstance(value, str | float | int) and value == default) or (type(value) is tuple and not value)


DECLARED: dict[str, Declaration] = {
    each.name: each.metadata["declaration"] for each in fields(Options) if each.metadata
}
spell_as_switches(name for name, each in DECLARED.items() if each.kind is SWITCH)
