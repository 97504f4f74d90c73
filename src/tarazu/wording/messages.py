"""Error messages. Each is a code and its details, and is worded later: in a language, for Python or for the shell."""

import difflib
import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from tarazu.wording.catalogue import entries

_BIDI_CONTROLS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_PLACEHOLDER_OR_OPTION = re.compile(r"\{(\w+)\}|`--?([a-z-]+)(?: ([^`]+))?`")
_LONGEST_VALUE = 200
_switches: set[str] = set()


@dataclass(frozen=True)
class Option:
    """An option's keyword, which a message spells as `--min-size` in the shell and as `min_size=` in Python."""

    name: str


class Verbatim(str):
    """A word of our own, such as a verb, which needs no quotation marks."""


@dataclass(frozen=True)
class Examples:
    """The first few of a user's values."""

    values: tuple[Any, ...]
    has_more: bool


class Message:
    """`code` is FILE.ENTRY under errors/ in the catalogues. An entry of two forms has the singular first.

    A placeholder takes a number, another message, a list of messages (one to a line), `examples(…)`, an `Option`, or
    None for nothing. Anything else is the user's text, and is quoted. An entry writes an option as the shell does,
    between backticks.
    """

    def __init__(self, code: str, /, **details: Any) -> None:
        self.code, self.details, self._keeps_keywords = code, details, False

    def with_keywords(self) -> "Message":
        """The same message, with options spelt as keywords even in the shell."""
        message = Message(self.code, **self.details)
        message._keeps_keywords = True
        return message

    def text(self, lang: str = "en", in_shell: bool = False) -> str:
        file, _, name = self.code.partition(".")
        template = entries(lang, f"errors/{file}")[name]
        if isinstance(template, list):
            template = template[0] if self.details["count"] == 1 else template[1]
        return filled(template, lang, in_shell and not self._keeps_keywords, **self.details)


def filled(template: str, lang: str = "en", in_shell: bool = False, /, **details: Any) -> str:
    def fill(match: re.Match[str]) -> str:
        placeholder, option, value = match.groups()
        if placeholder:
            return _format_detail(details[placeholder], lang, in_shell)
        return _spell_option(option.replace("-", "_"), value and _PLACEHOLDER_OR_OPTION.sub(fill, value), in_shell)

    return _PLACEHOLDER_OR_OPTION.sub(fill, template)


def _format_detail(value: Any, lang: str, in_shell: bool) -> str:
    match value:
        case None:
            return ""
        case Message():
            return value.text(lang, in_shell)
        case list():
            return "\n".join(_format_detail(each, lang, in_shell) for each in value)
        case Verbatim():
            return inert(value)
        case Option(name=name):
            return _spell_option(name, None, in_shell)
        case Examples(values=values, has_more=has_more):
            shown = [each.text(lang, in_shell) if isinstance(each, Message) else quoted(each) for each in values]
            return str(entries(lang, "errors/common")["comma"]).join([*shown, "…"] if has_more else shown)
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.6g}"
    return quoted(os.fspath(value) if isinstance(value, os.PathLike) else value, _LONGEST_VALUE)


def flag(name: str) -> str:
    """An option's keyword, as the shell spells it."""
    name = name.rstrip("_")
    return f"-{name}" if len(name) == 1 and name != "n" else "--" + name.replace("_", "-")


def spell_as_switches(names: Iterable[str]) -> None:
    """These options take no value in the shell, so a message for Python spells each as `name=True`."""
    _switches.update(names)


def _spell_option(name: str, value: str | None, in_shell: bool) -> str:
    if in_shell:
        return f"{flag(name)} {value}" if value else flag(name)
    keyword = "with_" if name == "with" else name
    if name in _switches:
        return f"{keyword}=True"
    is_word = value and value[0].islower()
    return f'{keyword}="{value}"' if is_word else f"{keyword}={value or ''}"


def inert(text: str) -> str:
    """Escape control and bidirectional characters, which could steer a terminal or reorder a line."""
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


def examples(values: Iterable[object], most: int = 5) -> Examples:
    first = tuple(islice(values, most + 1))
    return Examples(first[:most], has_more=len(first) > most)


def nearest(name: str, known: Iterable[str]) -> Message | None:
    """A sentence, with a space before it, that suggests what a mistyped name may have meant."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    close = difflib.get_close_matches(name.casefold(), by_folded, n=3)
    return Message("common.did_you_mean", names=examples(by_folded[match] for match in close)) if close else None
