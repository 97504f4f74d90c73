"""Paths, logs and tables in memory, as lazy tables."""

import errno
import os
import tempfile
from collections.abc import Callable
from typing import Any, TypeVar

import narwhals as nw
import polars as pl

from tarazu.common.table import Inputs, Table
from tarazu.errors import InputError, OptionError, TarazuError
from tarazu.read.footers import without_footers
from tarazu.read.memory import in_memory, is_spark
from tarazu.read.nested import with_nested
from tarazu.read.request import Request, Source

T = TypeVar("T")


def read_and_count(source: Source, request: Request, count: Callable[[Inputs], T]) -> T:
    """Count the inputs with the engine's fast parsers. If those balk at a file, read it the slow way and count again.

    The slow way either makes sense of the file or names the line at fault.
    """
    try:
        try:
            return count(_inputs(source, request))
        except pl.exceptions.PolarsError as error:
            if _is_out_of_room(error):
                raise
            request.lenient = True
            return count(_inputs(source, request))
    except (pl.exceptions.PolarsError, OSError) as error:
        cause = str(error).strip().partition("\n")[0]
        if _is_out_of_room(error):
            raise TarazuError("files.no_room", folder=tempfile.tempdir or "TMPDIR", cause=cause) from error
        raise InputError("files.unreadable", cause=cause) from error
    finally:
        request.close()


def _is_out_of_room(error: Exception) -> bool:
    """Polars keeps only the system's words for it. Python finds no usable folder if it can write in none."""
    causes = [*map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)), "No usable temporary directory"]
    return any(cause in str(error) for cause in causes)


def _inputs(source: Source, request: Request) -> Inputs:
    named = zip(source.tables, source.names or _default_names(len(source.tables)), strict=True)
    tables = [table for each, name in named for table in _read(each, name, request)]
    side = None if source.side is None else _read(source.side, "with_", request)[0]
    if request.filter and not any(table.log and table.log.harness == "lm-eval" for table in tables):
        raise OptionError("files.filter_without_log")
    names = list(source.names) if source.names and len(source.names) == len(tables) else None
    return Inputs(tuple(tables), side, names, request.scratch_file)


def _default_names(count: int) -> list[str]:
    return ["data"] if count == 1 else [f"table {place + 1}" for place in range(count)]


def _read(source: Any, name: str, request: Request) -> list[Table]:
    native = source.to_native() if isinstance(source, nw.DataFrame | nw.LazyFrame) else source
    if is_spark(native):
        return [in_memory(native, name)]
    if isinstance(source, str | os.PathLike):
        from tarazu.read.paths import read_path

        tables = read_path(source, request)
    else:
        tables = [without_footers(in_memory(source, name), request)]
    return [table if table.log else with_nested(table, request.wanted) for table in tables]
