"""Parquet files, and folders of them."""

from pathlib import Path

import polars as pl

from tarazu.common.files import files_at
from tarazu.common.table import InputTable
from tarazu.errors import InputError
from tarazu.read.memory import ordered_table
from tarazu.read.request import ReadRequest


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def read_parquet(path: Path, name: str) -> InputTable:
    try:
        return ordered_table(name, pl.scan_parquet(path, glob=False, hive_partitioning=False))
    except pl.exceptions.PolarsError as error:
        raise InputError("files.damaged_parquet", name=name) from error


def read_parts(files: list[Path], name: str, request: ReadRequest) -> InputTable | None:
    """The files of a folder or a glob as one table, if they are Parquet."""
    parts = [file for file in files if is_parquet(file)]
    if parts or not files:
        _require_every_part(parts, name)
    if not parts:
        return None
    try:
        if request.lenient:  # parts may differ in their types: pandas writes integers as floats where one is missing
            return ordered_table(name, pl.concat([_scan([part]) for part in parts], how="diagonal_relaxed"))
        return ordered_table(name, _scan(parts))
    except pl.exceptions.PolarsError as error:
        if not request.lenient:
            raise
        raise InputError("files.damaged_parquet", name=name) from error


def _scan(parts: list[Path]) -> pl.LazyFrame:
    # As text, so that g=007 and g=7 stay apart.
    keys = {folder.partition("=")[0]: pl.String for folder in parts[0].parent.parts if "=" in folder}
    return pl.scan_parquet(parts, glob=False, hive_partitioning=True, hive_schema=keys or None)


def _require_every_part(parts: list[Path], name: str) -> None:
    visible = set(files_at(name))
    for file in sorted(set(files_at(name, hidden=True)) - set(parts)):
        if "_delta_log" in file.parts:
            raise InputError("files.delta_table", name=name)
        if file in visible and file.suffix == ".parquet":
            raise InputError("files.damaged_part", name=file)
        if file not in visible and not file.name.endswith("_metadata") and is_parquet(file):
            raise InputError("files.hidden_part", name=name, part=file)
