"""Paths, logs and tables in memory, as lazy tables."""

import errno
import os
import tempfile
from collections.abc import Callable
from typing import Any, Self, TypeVar

import narwhals as nw
import polars as pl

from tarazu.common.table import Inputs, InputTable
from tarazu.errors import InputError, OptionError, TarazuError
from tarazu.items.checks.footers import without_footers
from tarazu.read.memory import in_memory, is_spark
from tarazu.read.nested import with_nested
from tarazu.read.request import ReadRequest, Source

T = TypeVar("T")


class Reader:
    """A call's inputs. Use it in a `with` block, which removes the scratch files and words the engine's errors."""

    def __init__(self, source: Source, request: ReadRequest) -> None:
        self._source, self._request = source, request
        self._inputs: Inputs | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._request.close()
        if isinstance(error, pl.exceptions.PolarsError | OSError):
            cause = str(error).strip().partition("\n")[0]
            if _is_out_of_room(error):
                raise TarazuError("files.no_room", folder=tempfile.tempdir or "TMPDIR", cause=cause) from error
            raise InputError("files.unreadable", cause=cause) from error

    def read(self, scan: Callable[[Inputs], T]) -> T:
        """Tables are lazy, so a fast parser fails only once they are scanned. They are then opened the slow way, which
        either makes sense of a file or names the line at fault, and scanned again."""
        try:
            self._inputs = self._inputs or _inputs(self._source, self._request)
            return scan(self._inputs)
        except pl.exceptions.PolarsError as error:
            if self._request.lenient or _is_out_of_room(error):
                raise
        self._request.lenient, self._inputs = True, None
        return self.read(scan)


def _is_out_of_room(error: Exception) -> bool:
    """Polars keeps only the system's words for it. Python finds no usable folder if it can write in none."""
    causes = [*map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)), "No usable temporary directory"]
    return any(cause in str(error) for cause in causes)


def _inputs(source: Source, request: ReadRequest) -> Inputs:
    named = zip(source.tables, source.names or _default_names(len(source.tables)), strict=True)
    tables = [table for each, name in named for table in _read(each, name, request)]
    side = None if source.side is None else _read(source.side, "with_", request)[0]
    if request.filter and not any(table.log and table.log.harness == "lm-eval" for table in tables):
        raise OptionError("files.filter_without_log")
    names = list(source.names) if source.names and len(source.names) == len(tables) else None
    inputs = Inputs(tuple(tables), side, names, request.scratch_file)
    if not all(table.log for table in tables):
        return inputs
    from tarazu.items.checks.harness import reconciled

    return reconciled(inputs)


def _default_names(count: int) -> list[str]:
    return ["data"] if count == 1 else [f"table {place + 1}" for place in range(count)]


def _read(source: Any, name: str, request: ReadRequest) -> list[InputTable]:
    native = source.to_native() if isinstance(source, nw.DataFrame | nw.LazyFrame) else source
    if is_spark(native):
        return [in_memory(native, name)]
    if isinstance(source, str | os.PathLike):
        from tarazu.read.paths import read_path

        tables = read_path(source, request)
    else:
        tables = [without_footers(in_memory(native, name), request.footers)]
    return [table if table.log else with_nested(table, request.wanted) for table in tables]
