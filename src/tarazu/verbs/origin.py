"""How a result was asked for: its inputs, and the command or the call that asks the same."""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tarazu.common.spelling import as_text
from tarazu.measures import Supplied
from tarazu.options.declared import DECLARED, Options
from tarazu.results.base import Origin
from tarazu.wording.messages import flag

_PLAIN = (str, int, float, os.PathLike)
_LONGEST_LIST = 100


def origin_of(options: Options, tables: Sequence[Any] = (), counts: Sequence[str] = ()) -> Origin:
    """`tables` are the paths and tables in the data."""
    given = options.given
    sources = [*tables, *(given[name] for name in ("with_", "pilot") if name in given)]
    paths = tuple(os.fspath(each) for each in sources if isinstance(each, str | os.PathLike))
    is_own = any(isinstance(name, Supplied) for name in options.metric)
    if is_own or len(paths) < len(sources) or isinstance(options.data, Mapping):
        return Origin(options.lang, _call(options.verb, given, has_table=options.data is not None), paths)
    words = [*map(os.fspath, tables), *(f"--counts={each}" for each in counts)]
    words += [word for name, value in given.items() for word in _words(name, value)]
    return Origin(options.lang, shlex.join(["tarazu", options.verb, *words]), paths)


def _words(name: str, value: Any) -> Iterator[str]:
    if value is True:
        yield flag(name)
        return
    if isinstance(value, tuple) and not DECLARED[name].kind.repeatable:
        value = ",".join(map(as_text, value))
    for each in value if isinstance(value, tuple) else [value]:
        yield from [f"{flag(name)}={each}"] if str(each).startswith("-") else [flag(name), str(each)]


def _is_plain(value: object) -> bool:
    return isinstance(value, _PLAIN) and not isinstance(value, Supplied)


def _call(verb: str, given: Mapping[str, Any], has_table: bool) -> str:
    """Tables and arrays exist only in Python, so the call has dots in their place."""

    def shown(name: str, value: Any) -> str:
        if isinstance(value, _PLAIN):
            return repr(value)
        may_be_values = DECLARED[name].kind.metavar == "COL" and not has_table
        is_short = isinstance(value, tuple) and len(value) < _LONGEST_LIST and not may_be_values
        return repr(list(value)) if is_short and all(map(_is_plain, value)) else "..."

    keywords = [f"{name}={shown(name, value)}" for name, value in given.items()]
    return f"tarazu.{verb}({', '.join(['...', *keywords] if has_table else keywords)})"
