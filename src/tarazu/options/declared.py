"""Every option, with its kind and its default. A verb takes those that its signature in `api` names."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from tarazu.common.notes import Record
from tarazu.options import values
from tarazu.options.values import COLUMN, COLUMNS, NAME, SOURCE, SWITCH, VALUES, Kind, between, choice, from_to, several
from tarazu.wording.catalogue import LANGUAGES


class Declaration(NamedTuple):
    kind: Kind
    default: Any = None
    is_setting: bool = True  # as against saying only where the data is, or how to show the result


SECTIONS: dict[str, dict[str, Declaration]] = {
    "main": {
        "truth": Declaration(COLUMN),
        "scored": Declaration(SWITCH, False),
        "a": Declaration(COLUMN),
        "b": Declaration(COLUMN),
        "pred": Declaration(COLUMN),
        "metric": Declaration(several(NAME), ()),
        "by": Declaration(COLUMNS, ()),
        "difference": Declaration(values.NUMBER),
        "disagreement": Declaration(from_to(0, 1)),
        "n": Declaration(from_to(1, 10**10, whole=True)),
        "power": Declaration(between(0, 1)),
        "pilot": Declaration(SOURCE, is_setting=False),
    },
    "shape": {
        "id": Declaration(COLUMN),
        "by_position": Declaration(SWITCH, False),
        "model_column": Declaration(COLUMN),
        "model": Declaration(several(NAME), ()),
        "ignore": Declaration(several(NAME), ()),
        "with_": Declaration(SOURCE, is_setting=False),
        "same": Declaration(COLUMNS, ()),
        "where": Declaration(values.CONDITIONS, ()),
        "winner": Declaration(COLUMN),
        "tie": Declaration(VALUES, ()),
        "sheet": Declaration(NAME, is_setting=False),
        "no_header": Declaration(SWITCH, False, is_setting=False),
        "encoding": Declaration(NAME, is_setting=False),
        "footers": Declaration(choice("drop", "keep"), is_setting=False),
        "filter": Declaration(NAME),
    },
    "cells": {
        "positive": Declaration(values.POSITIVE, ()),
        "threshold": Declaration(values.THRESHOLD),
        "lower_is_better": Declaration(SWITCH, False),
        "range": Declaration(values.RANGE),
        "missing": Declaration(choice("drop", "wrong")),
        "na": Declaration(VALUES, ()),
        "labels": Declaration(choice("exact", "fold")),
        "lists": Declaration(choice("set", "any")),
        "bins": Declaration(values.BINS, ()),
    },
    "sampling": {
        "cluster": Declaration(COLUMN),
        "weight": Declaration(COLUMN),
        "frequency": Declaration(COLUMN),
        "repeats": Declaration(choice("mean")),
        "task": Declaration(COLUMN),
        "average": Declaration(choice("tasks", "items")),
        "run": Declaration(COLUMN),
        "fold": Declaration(COLUMN),
        "gold": Declaration(COLUMNS, ()),
        "design_effect": Declaration(from_to(1)),
        "cluster_size": Declaration(from_to(1)),
    },
    "question": {
        "margin": Declaration(between(0, math.inf)),
        "each_class": Declaration(SWITCH, False),
        "baseline": Declaration(values.BASELINE, ()),
        "min_size": Declaration(from_to(0, whole=True), 0),
        "min_share": Declaration(from_to(0, 1), 0.0),
        "impact": Declaration(SWITCH, False),
        "control": Declaration(COLUMNS, ()),
        "sweep": Declaration(SWITCH, False),
        "calibration": Declaration(SWITCH, False),
        "alpha": Declaration(between(1e-12, 0.5), 0.05),
        "alternative": Declaration(choice("two-sided", "b-better", "a-better"), "two-sided"),
        "method": Declaration(choice("exact", "mid-p", "score", "bounded", "t", "jackknife", "delong")),
        "correction": Declaration(choice("holm", "bh", "none"), "holm"),
    },
    "output": {
        "explain": Declaration(SWITCH, False),
        "flips": Declaration(values.PATH, is_setting=False),
        "lang": Declaration(choice(*LANGUAGES), "en", is_setting=False),
    },
}
DECLARED = {name: declaration for section in SECTIONS.values() for name, declaration in section.items()}
_DEFAULTS = {name: declaration.default for name, declaration in DECLARED.items()}


@dataclass(frozen=True)
class Options:
    """A call's options, checked. One that the verb does not take has its default."""

    verb: str
    data: Any
    values: Mapping[str, Any]

    @classmethod
    def checked(cls, verb: str, keywords: Mapping[str, Any]) -> "Options":
        """`keywords` has every option of the verb, and `data` if it reads any."""

        def read(name: str, value: Any) -> Any:
            kind, default, _ = DECLARED[name]
            return default if value is None or value is default else kind.checked(name, value)

        return cls(
            verb, keywords.get("data"), {name: read(name, value) for name, value in keywords.items() if name != "data"}
        )

    def __getattr__(self, name: str) -> Any:
        if name not in _DEFAULTS:
            raise AttributeError(name)
        return self.values.get(name, _DEFAULTS[name])

    @cached_property
    def given(self) -> Mapping[str, Any]:
        """Those that differ from their defaults, in the order in which help lists them."""
        changed = (name for name, default in _DEFAULTS.items() if self.values.get(name, default) is not default)
        return {name: self.values[name] for name in changed if not _is_default(name, self.values[name])}

    def settings(self, **resolved: object) -> Record:
        """The options that shape the answer, with what was worked out in place of those that were unset."""
        return Record({name: value for name, value in self.values.items() if DECLARED[name].is_setting} | resolved)


def _is_default(name: str, value: Any) -> bool:
    default = _DEFAULTS[name]
    return (
        value is default
        or (isinstance(value, str | float | int) and value == default)
        or (type(value) is tuple and not value)
    )
