"""Inspect's .eval format: a zip with a header, the reduced scores, and an entry for each sample and epoch."""

import json
import struct
import zipfile
import zlib
from pathlib import Path
from typing import Any, BinaryIO

from tarazu.errors import InputError
from tarazu.read.logs import inspect_ai
from tarazu.read.logs.run import Run
from tarazu.read.logs.samples import require_small, well_formed

_ZSTANDARD = 93
_NAME_LENGTHS_AT = 26  # in an entry's local header
_HEADERS = ("header.json", "_journal/start.json")  # a run that has not ended has only the second


def read_run(path: Path, name: str) -> Run | None:
    """The log in a zip file, if it is one."""
    import zstandard

    try:
        with zipfile.ZipFile(path) as archive, path.open("rb") as raw, well_formed(Path(name)):
            entries = {entry.filename: entry for entry in archive.infolist()}  # a rewritten entry replaces its twin
            first = next((entries[each] for each in _HEADERS if each in entries), None)
            if first is None:
                return None
            require_small(max(entry.file_size for entry in entries.values()), name)
            require_small(sum(entry.file_size for entry in entries.values()), name, times=16)
            header = _entry(archive, raw, first)
            if "reductions.json" in entries:
                header["reductions"] = _entry(archive, raw, entries["reductions.json"])
            samples = (entry for each, entry in entries.items() if each.startswith("samples/") and not entry.is_dir())
            return inspect_ai.read_run(header, (_entry(archive, raw, each) for each in samples), Path(name))
    except (zipfile.BadZipFile, zlib.error, zstandard.ZstdError, json.JSONDecodeError, UnicodeError, EOFError) as error:
        raise InputError("logs.damaged", name=name) from error


def _entry(archive: zipfile.ZipFile, raw: BinaryIO, entry: zipfile.ZipInfo) -> Any:
    """No more is read than the size that the entry declares."""
    if entry.compress_type != _ZSTANDARD:
        with archive.open(entry) as content:
            return json.loads(content.read(entry.file_size))
    import zstandard

    # zipfile cannot read Zstandard before Python 3.14, and then stops at the first of Inspect's frames.
    raw.seek(entry.header_offset + _NAME_LENGTHS_AT)
    raw.seek(sum(struct.unpack("<HH", raw.read(4))), 1)  # past the entry's name and extra field
    frames = zstandard.ZstdDecompressor().stream_reader(raw.read(entry.compress_size), read_across_frames=True)
    return json.loads(frames.read(entry.file_size))
