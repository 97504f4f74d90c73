"""Bytes to UTF-8 text."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tarazu.errors import InputError, quoted
from tarazu.read.request import Request

CHUNK = 1 << 18
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1256"]


def chunks(path: Path) -> Iterator[bytes]:
    """A file in pieces that end with a line, and so never within a character."""
    with path.open("rb") as file:
        while chunk := file.read(CHUNK):
            yield chunk + file.readline()


def as_utf8(path: Path, name: str, request: Request) -> Path:
    """The file itself if it is UTF-8, or else a copy that is."""
    if not path.stat().st_size or np.memmap(path, mode="r").max() < 128:
        return path
    sample = next(chunk for chunk in chunks(path) if not chunk.isascii())
    from chardet import detect

    encoding = detect(sample, max_bytes=len(sample), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise not_text(name)
    if encoding.lower().startswith("utf-8"):
        return path
    copy = request.scratch_file()
    try:
        with path.open(encoding=encoding, newline="") as text, copy.open("w", encoding="utf-8", newline="") as out:
            shutil.copyfileobj(text, out, CHUNK)
    except UnicodeError as error:
        raise not_text(name) from error
    return copy


def not_text(name: str) -> InputError:
    return InputError(
        f"{quoted(name, 200)} is not text in one encoding (UTF-8, UTF-16, Windows-1252 or Windows-1256), "
        "or it is cut short. Save it again as UTF-8."
    )


def head_of(path: Path) -> str:
    return next(chunks(path), b"").decode("utf-8-sig", errors="replace")
