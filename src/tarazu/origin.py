"""How a result was asked for: its inputs, and the command or the call that asks the same."""

import os
import shlex
from collections.abc import Iterable, Sequence
from typing import Any

from tarazu.arrays import sources
from tarazu.options import Options, RowOptions, declared, flag
from tarazu.results.base import Origin

_PLAIN = (str, int, float, os.PathLike)


def origin_of(verb: str, options: Options, counts: Sequence[str] = ()) -> Origin:
    data = sources(options) if isinstance(options, RowOptions) else []
    given = {
        name: value
        for name, declaration in declared(type(options)).items()
        if (value := getattr(options, name)) is not declaration.default
        and not (isinstance(value, _PLAIN) and value == declaration.default)
    }
    tables = [*data, *(given[name] for name in ("with_", "pilot") if name in given)]
    paths = tuple(os.fspath(each) for each in tables if isinstance(each, str | os.PathLike))
    if len(paths) < len(tables) or isinstance(getattr(options, "data", None), dict):
        return Origin(options.lang, _call(verb, given, has_table=any(each is not None for each in data)), paths)
    words = [*map(os.fspath, data), *(f"--counts={each}" for each in counts)]
    for name, value in given.items():
        words += [word for each in (value if isinstance(value, tuple) else [value]) for word in _words(name, each)]
    return Origin(options.lang, shlex.join(["tarazu", verb, *words]), paths)


def _words(name: str, value: Any) -> Iterable[str]:
    if value is True:
        return [flag(name)]
    return [f"{flag(name)}={value}"] if str(value).startswith("-") else [flag(name), str(value)]


def _call(verb: str, given: dict[str, Any], has_table: bool) -> str:
    """Tables and arrays exist only in Python, so the call has dots in their place."""

    def shown(name: str, value: Any) -> str:
        if isinstance(value, tuple) and (has_table or name != "by") and all(isinstance(each, str) for each in value):
            return repr(list(value)) if len(value) < 100 else "..."
        return repr(value) if isinstance(value, _PLAIN) else "..."

    arguments = ["..."] * has_table + [f"{name}={shown(name, value)}" for name, value in given.items()]
    return f"tarazu.{verb}({', '.join(arguments)})"
