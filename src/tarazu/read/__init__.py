"""Paths, logs and tables in memory, as lazy tables."""

from collections.abc import Callable
from typing import Any, TypeVar

import polars as pl

from tarazu.common.table import Inputs, Table
from tarazu.errors import InputError, OptionError, inert
from tarazu.read.memory import in_memory
from tarazu.read.request import Request, Source

T = TypeVar("T")


def read_and_count(source: Source, request: Request, count: Callable[[Inputs], T]) -> T:
    """Count the inputs with the engine's fast parsers. If those balk at a file, read it the slow way and count again.

    The slow way either makes sense of the file or names the line at fault.
    """
    try:
        try:
            return count(_inputs(source, request))
        except pl.exceptions.PolarsError:
            request.lenient = True
            return count(_inputs(source, request))
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"The data could not be read: {inert(str(error).strip().splitlines()[0])}") from error
    finally:
        request.close()


def _inputs(source: Source, request: Request) -> Inputs:
    given, names = source.tables, source.names and list(source.names)
    fallback = names or [f"table {place + 1}" if len(given) > 1 else "data" for place in range(len(given))]
    tables = [table for each, name in zip(given, fallback, strict=True) for table in _read(each, name, request)]
    side = None if source.side is None else _read(source.side, "with_", request)[0]
    if request.filter and not any(table.log and table.log.harness == "lm-eval" for table in tables):
        raise OptionError("--filter is for lm-evaluation-harness logs, and none of the inputs is one.")
    return Inputs(tuple(tables), side, names if names and len(names) == len(tables) else None)


def _read(source: Any, name: str, request: Request) -> list[Table]:
    if not isinstance(source, str) and not hasattr(source, "__fspath__"):
        return [in_memory(source, name)]
    from tarazu.read.paths import read_path

    return read_path(source, request)
