"""How far a long job has come, on standard error."""

import sys
import time
from contextlib import suppress

from tarazu.wording.messages import Message

_FIRST, _BETWEEN = 3.0, 10.0  # seconds


class Progress:
    def __init__(self, name: str, total: float, lang: str) -> None:
        self._name, self._total, self._lang = name, total, lang
        self._done, self._due = 0.0, time.monotonic() + _FIRST

    def advance(self, amount: float) -> None:
        self._done += amount
        if time.monotonic() >= self._due and self._done < self._total and sys.stderr:
            self._due = time.monotonic() + _BETWEEN
            message = Message("own.progress", name=self._name, percent=int(100 * self._done / self._total))
            with suppress(OSError):
                print(message.text(self._lang), file=sys.stderr, flush=True)
