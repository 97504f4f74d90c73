"""Time and peak memory, of a call or of a whole process. Memory is read from Linux's /proc."""

import json
import os
import statistics
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_LONG_RUN, _MOST_RUNS = 12, 200


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    answer: object


def _anonymous_megabytes(pid):
    """Anonymous memory leaves out mapped files, which the system can drop at will."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().partition("RssAnon:")[2].split()[0]) / 1024
    return 0


def _peak_during(pid, action):
    peak, done = [_anonymous_megabytes(pid)], threading.Event()

    def watch():
        while not done.wait(0.002):
            peak.append(_anonymous_megabytes(pid))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        answer = action()
    finally:
        done.set()
        watcher.join()
    return max(*peak, _anonymous_megabytes(pid)), answer


def _median_seconds(action, first, patience):
    """A first run that took many seconds is its own measure."""
    times = []
    while first < _LONG_RUN and len(times) < _MOST_RUNS and (sum(times) < patience or len(times) < 3):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times or [first])


def call(action, patience=3):
    """The median of warm runs, and the memory that the first run added."""
    before, start = _anonymous_megabytes(os.getpid()), time.perf_counter()
    peak, answer = _peak_during(os.getpid(), action)
    return Measured(_median_seconds(action, time.perf_counter() - start, patience), peak - before, answer)


def process(command, read=json.loads, patience=5):
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        peak, output = _peak_during(child.pid, child.stdout.read)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    first = time.perf_counter() - start
    seconds = _median_seconds(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True), first, patience)
    return Measured(seconds, peak, read(output))


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"
