"""Text is costly to parse. So the second scan of a file writes a binary copy, which serves all later ones."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from tarazu.common.table import Frame, InputTable
from tarazu.read.memory import columns_at
from tarazu.read.request import ReadRequest


def parsed_table(
    name: str, frame: pl.LazyFrame, columns: Iterable[str], request: ReadRequest, **details: Any
) -> InputTable:
    copy: pl.LazyFrame | None = None

    def keep() -> None:
        nonlocal copy
        if copy is None:
            path = request.scratch_file()
            frame.sink_ipc(path, compression="lz4")
            copy = pl.scan_ipc(path, glob=False)

    def scan(places: Mapping[str, int]) -> Frame:
        return columns_at(frame if copy is None else copy, places)

    return InputTable(name, tuple(columns), scan, keep=keep, **details)
