"""What can be measured. A measure says what it reads, its terms for one item, and its value from their sums.

Each module here is a family. A class with a `name` is found by that name, and then works in every verb.
"""

import pkgutil
from copy import copy
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tarazu.common.reads import Reads
from tarazu.errors import OptionError
from tarazu.measures.base import Measure
from tarazu.measures.function import Function, name_of
from tarazu.wording.messages import examples, nearest

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

__all__ = ["Measure", "Supplied", "kinds", "named", "offered", "supplied", "unknown"]

_REPORTED = ("error-rate", "win-rate", "mixed")  # names that results use, though no class has them


class Supplied(str):
    """The name of a user's own measure, which brings that measure along wherever a name is expected."""

    measure: Measure


@cache
def kinds() -> tuple[type[Measure], ...]:
    modules = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
    members = {member: None for module in modules for member in vars(module).values() if isinstance(member, type)}
    return tuple(kind for kind in members if issubclass(kind, Measure) and "name" in vars(kind))


def _installed() -> "EntryPoints":
    from importlib.metadata import entry_points

    return entry_points(group="tarazu.measures")


def offered() -> list[str]:
    """The names that --metric takes."""
    return list(dict.fromkeys([*(kind.name for kind in kinds() if kind.is_offered), *sorted(_installed().names)]))


def _built_in(name: str) -> Measure | None:
    return next(filter(None, (kind.called(name) for kind in kinds())), None)


def named(name: str) -> Measure:
    if isinstance(name, Supplied):
        return name.measure
    if measure := _built_in(name):
        return measure
    for entry in _installed().select(name=name):
        try:
            loaded = entry.load()
        except Exception as error:
            raise OptionError("own.not_loaded", name=name, cause=f"{type(error).__name__}: {error}") from error
        return supplied(loaded, name).measure
    raise unknown(name)


def supplied(given: Any, name: str | None = None) -> Supplied:
    """From a function, a `Measure` or its class. It never takes a name of ours, which reports would explain as ours."""
    measure = _instance_of(given) if isinstance(given, type) and issubclass(given, Measure) else given
    if isinstance(measure, Measure):
        name = name or str(getattr(measure, "name", type(measure).__name__))
        if not isinstance(getattr(measure, "reads", None), Reads):
            raise OptionError("own.no_reads", name=name)
        measure = copy(measure)
    else:
        name = name or name_of(given)
        measure = Function(given, name)
    is_ours = type(measure) in kinds() and type(_built_in(name)) is type(measure)
    measure.name = f"own {name}" if not is_ours and (name in _REPORTED or _built_in(name)) else name
    found = Supplied(measure.name)
    found.measure = measure
    return found


def _instance_of(kind: type[Measure]) -> Measure:
    try:
        return kind()
    except TypeError as error:
        raise OptionError("own.not_loaded", name=kind.__name__, cause=str(error)) from error


def unknown(name: str) -> OptionError:
    return OptionError("measures.unknown", name=name, hint=nearest(name, offered()), known=examples(offered(), 40))
