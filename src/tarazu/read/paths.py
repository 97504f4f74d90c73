"""From a path to its reader. The content decides, not the extension."""

import gzip
import os
import shutil
import sys
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from tarazu.common.files import PathLike, files_at
from tarazu.common.table import Table
from tarazu.errors import InputError, nearest, quoted
from tarazu.read import logs
from tarazu.read.delimited import read_delimited
from tarazu.read.logs.folder import read_folder
from tarazu.read.memory import lazy_table
from tarazu.read.records import json_records, read_json
from tarazu.read.request import Request
from tarazu.read.text import CHUNK, as_utf8, head_of
from tarazu.read.workbook import read_workbook

_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"


def read_path(source: PathLike, request: Request) -> list[Table]:
    """One table, or one for each log in a folder."""
    name, path = os.fspath(source), Path(source).expanduser()
    if name == "-" or (path.exists() and not path.is_file() and not path.is_dir()):
        return [_read_file(_spool(name, request), "standard input" if name == "-" else name, request)]
    if path.is_file():
        return [_read_file(path, name, request)]
    files = files_at(source)
    if not files:
        beside = (each.name for each in path.parent.iterdir()) if path.parent.is_dir() else ()
        problem = "is an empty folder." if path.is_dir() else f"does not exist.{nearest(path.name, beside)}"
        raise InputError(f"{quoted(name, 200)} {problem}")
    if parts := [file for file in files if _start(file).startswith(b"PAR1")]:
        if broken := [file for file in set(files) - set(parts) if file.suffix == ".parquet"]:
            raise InputError(f"{quoted(broken[0], 200)} is empty or damaged, so the table would lack its rows.")
        return [_read_parquet(parts, name, request, partitioned=True)]
    if found := read_folder(files, name, request, partial(_records_in, request=request)):
        return found
    raise InputError(f"{quoted(name, 200)} holds no Parquet files or evaluation logs. Name other files one by one.")


def _records_in(path: Path, request: Request) -> Iterator[dict[str, Any]]:
    return json_records(_gunzip(path, str(path), request) if path.suffix == ".gz" else path, str(path))


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _spool(name: str, request: Request) -> Path:
    if name not in request.spooled:
        request.spooled[name] = request.scratch_file()
        with (
            request.spooled[name].open("wb") as copy,
            sys.stdin.buffer if name == "-" else Path(name).open("rb") as pipe,
        ):
            shutil.copyfileobj(pipe, copy, CHUNK)
    return request.spooled[name]


def _read_file(path: Path, name: str, request: Request) -> Table:
    start = _start(path)
    if start.startswith(b"\x1f\x8b"):
        return _read_file(_gunzip(path, name, request), name, request)
    if start == b"PAR1":
        return _read_parquet([path], name, request, partitioned=False)
    if start == _OLD_WORKBOOK:
        return read_workbook(path, name, request)
    if start == b"PK\x03\x04":
        if not zipfile.is_zipfile(path):
            raise InputError(f"{quoted(name, 200)} is a truncated or damaged workbook or log. Save or copy it again.")
        return logs.read_archive(path, name) or read_workbook(path, name, request)
    path = as_utf8(path, name, request)
    head = head_of(path)
    if not head.strip():
        raise InputError(f"{quoted(name, 200)} is empty.")
    return read_json(path, name, head, request) or read_delimited(path, name, head, request)


def _read_parquet(files: list[Path], name: str, request: Request, partitioned: bool) -> Table:
    scan = partial(pl.scan_parquet, glob=False, hive_partitioning=partitioned)
    try:
        # Parts may differ in their types: pandas writes integers as floats wherever one is missing.
        return lazy_table(name, pl.concat(map(scan, files), how="diagonal_relaxed") if request.lenient else scan(files))
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{quoted(name, 200)} is a truncated or damaged Parquet file: {error}") from error


def _gunzip(path: Path, name: str, request: Request) -> Path:
    plain = request.scratch_file()
    try:
        with gzip.open(path) as packed, plain.open("wb") as copy:
            chunk = packed.read(CHUNK)
            is_log = logs.looks_like_log(chunk)
            while chunk:
                copy.write(chunk)
                if is_log:
                    logs.require_small(copy.tell(), name)
                chunk = packed.read(CHUNK)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{quoted(name, 200)} is a truncated or damaged gzip file. Copy it again.") from error
    return plain
