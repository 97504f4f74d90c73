"""Paths, logs and tables in memory, as lazy tables."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import polars as pl

from tarazu.errors import InputError, OptionError, inert
from tarazu.options import RowOptions
from tarazu.read.memory import in_memory, is_source, with_arrays
from tarazu.read.request import Request
from tarazu.table import Inputs, Table

T = TypeVar("T")
_COLUMN_OPTIONS = (
    "truth",
    "pred",
    "a",
    "b",
    "id",
    "cluster",
    "weight",
    "model_column",
    "by",
    "same",
    "model",
    "ignore",
)


def sources(options: RowOptions) -> list[Any]:
    """The paths and tables in `data`."""
    data = options.data
    listed = (
        list(data.values() if isinstance(data, Mapping) else data) if isinstance(data, Mapping | list | tuple) else []
    )
    return listed if listed and is_source(listed[0]) else [data]


def read_and_count(options: RowOptions, count: Callable[[Inputs], T]) -> T:
    """Count the inputs with the engine's fast parsers. If those balk at a file, read it the slow way and count again.

    The slow way either makes sense of the file or names the line at fault.
    """
    with_arrays(options)
    names = (getattr(options, name, None) for name in _COLUMN_OPTIONS)
    wanted = tuple(name for each in names if each for name in (each if isinstance(each, tuple) else [each]))
    request = Request(wanted, options.sheet, getattr(options, "filter", None))
    try:
        try:
            return count(_inputs(options, request))
        except pl.exceptions.PolarsError:
            request.lenient = True
            return count(_inputs(options, request))
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"The data could not be read: {inert(str(error).strip().splitlines()[0])}") from error
    finally:
        request.close()


def _inputs(options: RowOptions, request: Request) -> Inputs:
    given = sources(options)
    several = given[0] is not options.data
    names = [str(name) for name in options.data] if several and isinstance(options.data, Mapping) else None
    fallback = names or [f"table {place + 1}" if several else "data" for place in range(len(given))]
    tables = [table for source, name in zip(given, fallback, strict=True) for table in _read(source, name, request)]
    side = None if options.with_ is None else _read(options.with_, "with_", request)[0]
    if request.filter and not any(table.log and table.log.harness == "lm-eval" for table in tables):
        raise OptionError("--filter is for lm-evaluation-harness logs, and none of the inputs is one.")
    return Inputs(tuple(tables), side, names if names and len(names) == len(tables) else None)


def _read(source: Any, name: str, request: Request) -> list[Table]:
    if not isinstance(source, str) and not hasattr(source, "__fspath__"):
        return [in_memory(source, name)]
    from tarazu.read.paths import read_path

    return read_path(source, request)
