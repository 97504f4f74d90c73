"""Bytes to UTF-8 text."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from tarazu.common.notes import Note, note
from tarazu.errors import InputError, OptionError
from tarazu.read.request import Request

CHUNK = 1 << 18
_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")
_GUESSABLE = {"utf_16": "UTF-16", "cp1252": "Windows-1252", "cp1256": "Windows-1256"}


def chunks(path: Path) -> Iterator[bytes]:
    """A file in pieces that end with a line, and so never within a character."""
    with path.open("rb") as file:
        while chunk := file.read(CHUNK):
            yield chunk + file.readline()


def head_of(path: Path) -> str:
    return next(chunks(path), b"").decode("utf-8-sig", errors="replace")


def as_utf8(path: Path, name: str, request: Request) -> tuple[Path, tuple[Note, ...]]:
    """The file itself if it is UTF-8, or else a copy that is, with a note if its encoding was a guess."""
    if request.encoding:
        return _recoded(path, name, request.encoding, request), ()
    sample = next((chunk for chunk in chunks(path) if not chunk.isascii()), b"")
    try:
        sample.decode()
    except UnicodeError:
        encoding = _guess(sample[:CHUNK], name)
        return _recoded(path, name, encoding, request), (note("guessed_encoding", file=name, encoding=encoding),)
    return path, ()


def _guess(sample: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    # It expects prose: a table's few foreign words would be lost among the ASCII, and a lone € would count as noise.
    # UTF-16, which has zero bytes, cannot be cut into words.
    words = sample if b"\0" in sample else b" ".join(word for word in _WORD.findall(sample) if not word.isascii())
    best = from_bytes(words, cp_isolation=list(_GUESSABLE), threshold=10).best()
    if best is None:
        raise InputError("files.not_text", name=name)
    return _GUESSABLE[best.encoding]


def _recoded(path: Path, name: str, encoding: str, request: Request) -> Path:
    copy = request.scratch_file()
    try:
        with path.open(encoding=encoding, newline="") as text, copy.open("w", encoding="utf-8", newline="") as out:
            shutil.copyfileobj(text, out, CHUNK)
    except LookupError as error:
        raise OptionError("files.unknown_encoding", encoding=encoding) from error
    except UnicodeError as error:
        raise InputError("files.not_in_encoding", name=name, encoding=encoding) from error
    return copy
