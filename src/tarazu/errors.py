"""What tarazu raises, and the phrases that its messages share."""

import difflib
from collections.abc import Iterable
from typing import Any

from tarazu.wording.messages import Message, inert, quoted

__all__ = ["InputError", "LimitError", "OptionError", "TarazuError", "examples", "inert", "nearest", "quoted"]


class TarazuError(Exception):
    """The root of every error that tarazu raises on purpose. It takes what a `Message` takes."""

    def __init__(self, code: str, /, **details: Any) -> None:
        super().__init__(code)
        self.message = Message(code, **details)

    def text(self, lang: str = "en", in_shell: bool = False) -> str:
        """The message in English (en) or Persian (fa), with options spelt for Python or for the shell."""
        return self.message.code if " " in self.message.code else self.message.text(lang, in_shell)

    def __str__(self) -> str:
        return self.text()


class OptionError(TarazuError, ValueError):
    """An option is missing, malformed or at odds with another."""


class InputError(TarazuError, ValueError):
    """The data cannot be read, or can be read in more than one way."""


class LimitError(InputError):
    """The data is past a stated limit."""


def examples(values: Iterable[object], most: int = 5) -> str:
    """The first few of a user's values."""
    shown: list[str] = []
    for value in values:
        if len(shown) == most:
            return ", ".join([*shown, "…"])
        shown.append(quoted(value))
    return ", ".join(shown)


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that suggests what a mistyped name may have meant, or nothing."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    close = difflib.get_close_matches(name.casefold(), by_folded, n=3)
    return f" Did you mean {' or '.join(quoted(by_folded[match]) for match in close)}?" if close else ""
