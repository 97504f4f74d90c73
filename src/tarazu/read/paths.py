"""From a path to its reader. The content decides, not the extension."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from tarazu.common.files import PathLike, files_at
from tarazu.common.table import InputTable
from tarazu.errors import InputError
from tarazu.items.checks.footers import without_footers
from tarazu.read.delimited import read_delimited
from tarazu.read.lines import is_trn, read_trn
from tarazu.read.npy import read_npy
from tarazu.read.parquet import read_parquet, read_parts
from tarazu.read.parts import joined
from tarazu.read.request import ReadRequest
from tarazu.read.text import CHUNK, as_utf8, head_of
from tarazu.wording.messages import nearest

_GZIP, _PARQUET, _NPY = b"\x1f\x8b", b"PAR1", b"\x93NUMPY"
_ZIP, _OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PROMPTFOO_EXPORT = (",Status,Score,Named Scores,", ",Grader Reason,Comment")
_JSON_STARTS = ("{", "[", "//", "#", "```")

# The readers of JSON, logs and archives are imported where they are needed, which a CSV file's start-up is spared.


def read_path(source: PathLike, request: ReadRequest) -> list[InputTable]:
    """One table, or one for each log in a folder."""
    name, path = os.fspath(source), Path(source).expanduser()
    if name == "-":
        return [_read_file(_spool(name, request), "standard input", request)]
    if path.is_file():
        return [_read_file(path, name, request)]
    if path.exists() and not path.is_dir():
        return [_read_file(_spool(name, request), name, request)]
    return _read_folder(path, name, request)


def _read_folder(path: Path, name: str, request: ReadRequest) -> list[InputTable]:
    from tarazu.read.logs.folder import read_folder

    files = files_at(path)
    if table := read_parts(files, name, request):
        return [without_footers(table, request.footers)]
    if not files and path.is_dir():
        raise InputError("files.empty_folder", name=name)
    if not files:
        beside = (each.name for each in path.parent.iterdir()) if path.parent.is_dir() else ()
        raise InputError("files.no_file", name=name, hint=nearest(path.name, beside))
    if found := read_folder(files, name, request, partial(_records_in, request=request)):
        return found
    if path.is_dir():
        raise InputError("files.nothing_in_folder", name=name)
    return [joined(list(_parts(files, request)), name, request)]


def _parts(files: list[Path], request: ReadRequest) -> Iterator[InputTable]:
    for file in files:
        try:
            yield _by_content(file, str(file), request)
        except InputError as error:
            if error.message.code != "files.no_records":  # as in a list of errors when there were none
                raise


def _records_in(path: Path, request: ReadRequest) -> Iterator[dict[str, Any]]:
    from tarazu.read.records import holds_bare_values, json_records

    name = str(path)
    text = as_utf8(_gunzip(path, name, request) if path.suffix == ".gz" else path, name, request)
    return iter(()) if holds_bare_values(head_of(text)) else json_records(text, name)


def _spool(name: str, request: ReadRequest) -> Path:
    if name == "-" and sys.stdin is None:
        raise InputError("files.empty", name="standard input")
    if name not in request.spooled:
        request.spooled[name] = request.scratch_file()
        with (
            request.spooled[name].open("wb") as copy,
            nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as pipe,
        ):
            shutil.copyfileobj(pipe, copy, CHUNK)
    return request.spooled[name]


def _read_file(path: Path, name: str, request: ReadRequest) -> InputTable:
    return without_footers(_by_content(path, name, request), request.footers)


def _by_content(path: Path, name: str, request: ReadRequest) -> InputTable:
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(_GZIP):
        return _by_content(_gunzip(path, name, request), name, request)
    if start.startswith(_PARQUET):
        return read_parquet(path, name)
    if start.startswith(_NPY):
        return read_npy(path, name)
    if start.startswith((_ZIP, _OLD_WORKBOOK)):
        return _read_archive(path, name, request, is_zip=start.startswith(_ZIP))
    return _read_text(as_utf8(path, name, request), name, request)


def _read_archive(path: Path, name: str, request: ReadRequest, is_zip: bool) -> InputTable:
    import zipfile

    from tarazu.read import logs
    from tarazu.read.workbook import read_workbook

    if not is_zip:
        return read_workbook(path, name, request)
    if not zipfile.is_zipfile(path):
        raise InputError("files.damaged_archive", name=name)
    return logs.read_archive(path, name, request) or read_workbook(path, name, request)


def _read_text(path: Path, name: str, request: ReadRequest) -> InputTable:
    head = head_of(path)
    if not head.strip():
        raise InputError("files.empty", name=name)
    if "\0" in head.partition("\n")[0]:
        raise InputError("files.unknown_kind", name=name)
    if head.lstrip().startswith(_JSON_STARTS):
        from tarazu.read.records import read_json

        if table := read_json(path, name, head, request):
            return table
    if request.score is None and all(columns in head for columns in _PROMPTFOO_EXPORT):
        raise InputError("logs.promptfoo_csv", name=name)
    if is_trn(head, name, request.wanted):
        return read_trn(path, name)
    return read_delimited(path, name, head, request)


def _gunzip(path: Path, name: str, request: ReadRequest) -> Path:
    import gzip
    import zlib

    from tarazu.read import logs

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
        raise InputError("files.damaged_archive", name=name) from error
    return plain
