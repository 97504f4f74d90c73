"""Whether Polars can be trusted with a CSV file.

Asked for a few columns, Polars pads short rows, cuts long ones, and loses the rows between two stray quotation marks,
all in silence. Parsing every column would double the time and still miss short rows, so the bytes are checked first.
"""

from enum import Enum, auto
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tarazu.read.text import CHUNK

_FEED, _RETURN, _SPACE, _QUOTE = b'\n\r "'
_LONGEST_ROW = 16 * CHUNK


class Regularity(Enum):
    REGULAR = auto()
    MAY_HAVE_BLANK_ROWS = auto()
    IRREGULAR = auto()


def regularity(path: Path, skipped: int, separator: str, width: int) -> Regularity:
    found, rest = Regularity.REGULAR, b""
    with path.open("rb") as file:
        for _ in range(skipped):
            file.readline()
        while (more := file.read(CHUNK)) or rest:
            chunk = rest + (more or b"\n")
            data = np.frombuffer(chunk, np.uint8)
            feeds, separators = data == _FEED, data == ord(separator)
            if _QUOTE in chunk:
                quotes = data == _QUOTE
                if not _quotes_enclose_cells(data, np.flatnonzero(quotes), ord(separator)):
                    return Regularity.IRREGULAR
                outside = ~np.logical_xor.accumulate(quotes)
                feeds &= outside
                separators &= outside
            ends = np.flatnonzero(feeds)
            rest = chunk[ends[-1] + 1 :] if len(ends) else chunk
            if len(rest) > _LONGEST_ROW or (rest and not more):
                return Regularity.IRREGULAR
            if not len(ends):
                continue
            starts = np.concatenate([[0], ends[:-1] + 1])
            first = data[starts]
            ragged = _counts_between(separators, ends) != width - 1
            if ragged.any() and (ragged & (first != _FEED) & ((first != _RETURN) | (ends - starts > 1))).any():
                return Regularity.IRREGULAR
            empty_quotes = (
                (first == _QUOTE) & (data[np.minimum(starts + 1, ends)] == _QUOTE) if _QUOTE in chunk else False
            )
            if ((first <= _SPACE) | (first == ord(separator)) | empty_quotes).any():
                found = Regularity.MAY_HAVE_BLANK_ROWS
    return found


def _quotes_enclose_cells(data: NDArray[np.uint8], quotes: NDArray[np.intp], separator: int) -> bool:
    """Each opening mark starts a cell and each closing mark ends one, unless it is half of a doubled mark."""
    before = data[np.maximum(quotes[::2] - 1, 0)]
    after = data[np.minimum(quotes[1::2] + 1, len(data) - 1)]
    is_edge = np.zeros(256, bool)
    is_edge[[separator, _FEED, _RETURN, _QUOTE]] = True
    return bool(is_edge[before].all() and is_edge[after].all())


def _counts_between(marks: NDArray[np.bool_], ends: NDArray[np.intp]) -> NDArray[np.int64]:
    """How many marks lie before each end and after the previous one, counted 64 bytes at a time."""
    packed = np.packbits(marks, bitorder="little")
    words = np.concatenate([packed, np.zeros(-len(packed) % 8, np.uint8)]).view("<u8")
    word = ends >> 6
    beyond = np.bitwise_count(words[word] >> (ends & 63).view(np.uint64))
    before: NDArray[np.int64] = np.cumsum(np.bitwise_count(words), dtype=np.int64)[word] - beyond
    return np.diff(before, prepend=0)
