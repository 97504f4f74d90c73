"""Bytes to UTF-8 text."""

import codecs
import mmap
import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from tarazu.errors import InputError, OptionError
from tarazu.read.request import ReadRequest

CHUNK = 1 << 18
_LINES_PAST_A_FAULT = 100_000
_MARKS = {  # UTF-32's little-endian mark starts with UTF-16's
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def chunks(path: Path) -> Iterator[bytes]:
    """A file in pieces that end with a line, and so never within a character."""
    with path.open("rb") as file:
        while chunk := file.read(CHUNK):
            yield chunk + file.readline()


def head_of(path: Path) -> str:
    return next(chunks(path), b"").decode("utf-8-sig", errors="replace")


def last_lines(path: Path, count: int) -> list[bytes]:
    """Up to so many, without blank ones."""
    lines: list[bytes] = []
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        end = len(text)
        while end > 0 and len(lines) < count:
            start = text.rfind(b"\n", 0, end) + 1
            lines += filter(bytes.strip, [text[start:end]])
            end = start - 1
    return lines[::-1]


def as_utf8(path: Path, name: str, request: ReadRequest) -> Path:
    """The file itself if it is UTF-8, or else a copy from the encoding that its byte-order mark or the user names."""
    if request.encoding:
        _require_known(request.encoding)
    start = next(chunks(path), b"")
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return _recoded(path, name, encoding, request)
    is_binary = b"\0" in start.partition(b"\n")[0]  # as UTF-16 without its mark is
    foreign = (chunk for chunk in chunks(path) if not chunk.isascii())
    # Only the first non-ASCII text is checked. A later fault fails the fast parsers, and the slow way then checks all.
    if not is_binary and all(map(_is_utf8, foreign if request.encoding or request.lenient else islice(foreign, 1))):
        return path
    if request.encoding and not start.startswith(codecs.BOM_UTF8):
        return _recoded(path, name, request.encoding, request)
    raise InputError("files.unknown_kind", name=name) if is_binary else not_utf8(path, name)


def not_utf8(path: Path, name: str) -> InputError:
    """Another encoding would garble the lines that are UTF-8."""
    fault, has_utf8 = None, False
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            is_valid = _is_utf8(line)
            fault = fault or (None if is_valid else number)
            has_utf8 = has_utf8 or (is_valid and not line.isascii())
            if fault and (has_utf8 or number > fault + _LINES_PAST_A_FAULT):
                break
    return InputError("files.partly_utf8" if has_utf8 else "files.not_utf8", name=name, line=fault)


def _is_utf8(text: bytes) -> bool:
    try:
        text.decode()
    except UnicodeError:
        return False
    return True


def _require_known(encoding: str) -> None:
    try:
        "".encode(encoding)
    except (LookupError, ValueError) as error:
        raise OptionError("files.unknown_encoding", encoding=encoding) from error


def _recoded(path: Path, name: str, encoding: str, request: ReadRequest) -> Path:
    copy = request.scratch_file()
    try:
        with path.open(encoding=encoding, newline="") as text, copy.open("w", encoding="utf-8", newline="") as out:
            shutil.copyfileobj(text, out, CHUNK)
    except UnicodeError as error:
        raise InputError("files.not_in_encoding", name=name, encoding=encoding) from error
    return copy
