"""Whether Polars can be trusted with a CSV file.

Asked for a few columns, Polars pads short rows, cuts long ones, and loses the rows between two stray quotation marks,
all in silence. Parsing every column would double the time and still miss short rows, so the bytes are checked first.
"""

import mmap
from concurrent.futures import ThreadPoolExecutor
from enum import IntEnum
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

_TAB, _FEED, _RETURN, _SPACE, _QUOTE = b'\t\n\r "'
_PIECE = 1 << 19  # a longer row counts as irregular


class Regularity(IntEnum):
    REGULAR = 0
    MAY_HAVE_BLANK_ROWS = 1
    IRREGULAR = 2


def regularity(path: Path, skipped: int, separator: str, width: int) -> Regularity:
    with path.open("rb") as file:
        text = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    for _ in range(skipped):
        text.readline()
    start, end = text.tell(), len(text)

    def check(start: int, end: int) -> Regularity:
        return _check_rows(text, start, end, ord(separator), width)

    threads = min(pl.thread_pool_size(), (end - start) // (16 * _PIECE))
    if threads > 1:
        cuts = [text.find(b"\n", start + (end - start) * at // threads) + 1 or end for at in range(1, threads)]
        with ThreadPoolExecutor(threads) as pool:
            found = max(pool.map(check, [start, *cuts], [*cuts, end]))
        if found is not Regularity.IRREGULAR:  # or else a cut may have fallen within a quoted cell
            return found
    return check(start, end)


def _check_rows(text: mmap.mmap, start: int, end: int, separator: int, width: int) -> Regularity:
    found = Regularity.REGULAR
    masks = np.empty((3, min(_PIECE, end - start) + 1), bool)  # fresh memory for each piece would double the time
    while start < end:
        stop = min(end, start + _PIECE)
        data = np.frombuffer(text, np.uint8, stop - start, start)
        if stop == end and data[-1] != _FEED:
            data = np.append(data, np.uint8(_FEED))
        feeds, separators, outside = masks[:, : len(data)]
        np.equal(data, _FEED, out=feeds)
        np.equal(data, separator, out=separators)
        has_quotes = text.find(b'"', start, stop) >= 0
        if has_quotes:
            quotes = np.flatnonzero(np.equal(data, _QUOTE, out=outside))
            np.logical_not(np.logical_xor.accumulate(outside, out=outside), out=outside)
            if separator == _TAB and (separators & ~outside).any():  # stray marks may have swallowed cells or rows
                return Regularity.IRREGULAR
            feeds &= outside
            separators &= outside
        ends = np.flatnonzero(feeds)
        if not len(ends) or (has_quotes and not _quotes_enclose_cells(data[: ends[-1] + 1], quotes, separator)):
            return Regularity.IRREGULAR
        starts = np.concatenate([[0], ends[:-1] + 1])
        first = data.take(starts)
        ragged = _counts_between(separators, ends) != width - 1
        if ragged.any() and (ragged & (first != _FEED) & ((first != _RETURN) | (ends - starts > 1))).any():
            return Regularity.IRREGULAR
        blank = (first <= _SPACE) | (first == separator)
        if has_quotes:
            blank |= (first == _QUOTE) & (data.take(starts + 1, mode="clip") <= _QUOTE)
        found = Regularity.MAY_HAVE_BLANK_ROWS if blank.any() else found
        start += int(ends[-1]) + 1
    return found


def _quotes_enclose_cells(data: NDArray[np.uint8], quotes: NDArray[np.intp], separator: int) -> bool:
    """Each opening mark starts a cell and each closing mark ends one, unless it is half of a doubled mark."""
    is_edge = np.zeros(256, bool)
    is_edge[[separator, _FEED, _RETURN, _QUOTE]] = True
    quotes = quotes[quotes < len(data)]
    return bool(is_edge[data[quotes[::2] - 1]].all() and is_edge[data[quotes[1::2] + 1]].all())


def _counts_between(marks: NDArray[np.bool_], ends: NDArray[np.intp]) -> NDArray[np.int32]:
    """How many marks lie before each end and after the previous one, counted 64 bytes at a time."""
    packed = np.packbits(marks, bitorder="little")
    words = np.concatenate([packed, np.zeros(-len(packed) % 8, np.uint8)]).view("<u8")
    word = ends >> 6
    beyond = np.bitwise_count(words.take(word) >> (ends & 63).view(np.uint64))
    counts: NDArray[np.int32] = np.cumsum(np.bitwise_count(words), dtype=np.int32).take(word) - beyond
    counts[1:] -= counts[:-1].copy()
    return counts
