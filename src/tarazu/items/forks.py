"""A forked process inherits Polars' pools without their threads, and a query would wait for those for ever."""

import os
import threading
from functools import cache
from pathlib import Path

import polars as pl

from tarazu.errors import TarazuError

_IMPORTED_IN = os.getpid()
_FORKED_WITHOUT_EXEC = 0x40  # PF_FORKNOEXEC, among a Linux process's flags
_SECONDS_TO_WAIT = 5


def require_live_threads() -> None:
    answered = _trial(os.getpid())
    if answered and not answered.wait(_SECONDS_TO_WAIT):
        raise TarazuError("common.forked")


@cache
def _trial(process: int) -> threading.Event | None:
    """In a forked process, set once a small query has ended. It does end if the parent had not used Polars."""
    if process == _IMPORTED_IN and not _was_forked():
        return None
    answered = threading.Event()

    def query() -> None:
        pl.scan_csv(b"a\n1\n").group_by("a").len().collect(engine="streaming")
        answered.set()

    threading.Thread(target=query, daemon=True).start()
    return answered


def _was_forked() -> bool:
    """Before this module was imported, which only Linux can tell."""
    try:
        flags = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6]
    except (OSError, IndexError):
        return False
    return bool(int(flags) & _FORKED_WITHOUT_EXEC)
