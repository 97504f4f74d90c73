"""What tarazu raises, and the phrases that its messages share."""

import difflib
import unicodedata
from collections.abc import Iterable

_BIDI_CONTROLS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


class TarazuError(Exception):
    """The root of every error that tarazu raises on purpose."""


class OptionError(TarazuError, ValueError):
    """An option is missing, malformed or at odds with another."""


class InputError(TarazuError, ValueError):
    """The data cannot be read, or can be read in more than one way."""


class LimitError(InputError):
    """The data is past a stated limit."""


def inert(text: str) -> str:
    """Spell out the characters with which a user's text could steer a terminal or reorder a line."""
    if text.isprintable():
        return text
    return "".join(
        ascii(char)[1:-1] if char in _BIDI_CONTROLS or unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") else char
        for char in text
    )


def quoted(value: object, width: int = 60) -> str:
    """A user's value as a message shows it."""
    text = str(value)
    return f"'{inert(text if len(text) <= width else text[: width - 1] + '…')}'"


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
