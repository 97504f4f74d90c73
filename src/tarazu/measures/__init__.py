"""What can be measured. A measure says what it reads, its terms for one item, and its value from their sums.

Each module here is a family. A class with a `name` is found by that name, and then works in every verb.
"""

import pkgutil
from functools import cache
from importlib import import_module

from tarazu.errors import OptionError
from tarazu.measures.base import Measure
from tarazu.wording.messages import examples, nearest


@cache
def kinds() -> tuple[type[Measure], ...]:
    modules = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
    members = {member: None for module in modules for member in vars(module).values() if isinstance(member, type)}
    return tuple(kind for kind in members if issubclass(kind, Measure) and "name" in vars(kind))


def offered() -> list[str]:
    """The names that --metric takes."""
    return [kind.name for kind in kinds() if kind.is_offered]


def named(name: str) -> Measure:
    for kind in kinds():
        if measure := kind.called(name):
            return measure
    raise unknown(name)


def unknown(name: str) -> OptionError:
    return OptionError("measures.unknown", name=name, hint=nearest(name, offered()), known=examples(offered(), 40))
