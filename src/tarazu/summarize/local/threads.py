"""Several blocks at once. NumPy lets other threads run while it works on one."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from itertools import islice
from typing import TypeVar

import polars as pl

from tarazu.summarize.rows import Block

T = TypeVar("T")

_MOST_THREADS = 4  # more would wait for the Python between NumPy's steps


def of_each(work: Callable[[Block], T], blocks: Iterator[Block]) -> Iterator[T]:
    """In order, so that sums come out the same on any number of cores. Only a few blocks are held at a time."""
    for first in blocks:
        others = islice(blocks, min(pl.thread_pool_size(), _MOST_THREADS) - 1)
        started = [_pool(os.getpid()).submit(copy_context().run, work, block) for block in others]
        yield work(first)
        yield from (each.result() for each in started)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """A forked process inherits no threads, so it needs its own."""
    return ThreadPoolExecutor(_MOST_THREADS - 1)
