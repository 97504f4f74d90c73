"""One meaning, one label: how the ways in which people write a value fold together."""

import math
import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

_INVISIBLE = "\u061c\u200b\u200c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"
SAME_CHARACTERS = {
    **{chr(zero + digit): str(digit) for zero in (0x0660, 0x06F0) for digit in range(10)},
    **{chr(0xFEE0 + code): chr(code) for code in range(0x21, 0x7F)},  # full-width letters and digits
    **dict(zip("يىك٫−\u00a0\u202f", "ییک.-  ", strict=True)),
    **dict.fromkeys(_INVISIBLE + "٬", ""),
}
_TRANSLATION = str.maketrans(SAME_CHARACTERS)
# Persian writers put a half-space, a space or nothing between the parts of a word.
PERSIAN_LETTERS = "".join(map(chr, range(0x0621, 0x06D4)))
PERSIAN_SPACE = "(?<=[\u0621-\u06d3]) +(?=[\u0621-\u06d3])"
_PERSIAN_SPACE = re.compile(PERSIAN_SPACE)
# Leading zeros mark a code (007), and a bare exponent may be one too (12e4). A comma is text: 3,10 is not 3,1.
NUMBER = r"[+-]?(?:(?:0|[1-9][0-9]*)(?:e[+-][0-9]{1,3})?|(?:0|[1-9][0-9]*)?\.[0-9]+(?:e[+-]?[0-9]{1,3})?)"
_NUMBER = re.compile(NUMBER)
_WHOLE = re.compile(r"(-?[0-9]+)\.0+")

UNTIDY_KEY = rf"^\s|\s$|^$|^-?[0-9]+\.0+$|[{''.join(SAME_CHARACTERS)}]|\p{{M}}|[\u0621-\u06d3] "
"""Matches every text that `key` changes, in the regular expressions of Polars and of Spark."""

YES = frozenset({"1", "true", "yes", "y", "pass", "correct", "بله", "درست"})
NO = frozenset({"0", "-1", "false", "no", "n", "fail", "incorrect", "خیر", "غلط"})
NO_ANSWER = frozenset({"NA", "N/A", "n/a", "#N/A", "null", "NULL", "<NA>", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!"})
"""What exports and spreadsheets write where a model gave no answer."""
NO_NUMBER = NO_ANSWER | {"NaN", "nan", "NAN", "None", "none", "Null"}
"""What means missing among numbers and yes/no words."""


def as_text(value: object) -> str:
    """A cell as text. Missing is empty, and a whole float is the integer that it was before a null joined it."""
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if math.isnan(value):
        return ""
    return str(int(value)) if value.is_integer() else repr(value)


def tidy(text: str) -> str:
    """Fold the differences that never carry meaning."""
    if text.isascii():
        return text.strip()
    return _PERSIAN_SPACE.sub("", unicodedata.normalize("NFC", text).translate(_TRANSLATION)).strip()


@lru_cache(1024)  # each column of labels has much the same few
def fold(text: str) -> str:
    """Fold tidy text further, over letter case and the ways to write a number."""
    text = text.casefold()
    if text[-1:] in "0123456789" and _NUMBER.fullmatch(text):
        digits = format(Decimal(text), "f")
        digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
        return "0" if digits == "-0" else digits
    return text


def folded_label(text: str, drops_period: bool = False) -> str:
    """Both foldings. --labels fold drops a final period too."""
    text = tidy(text)
    return fold(text[:-1] if drops_period and len(text) > 1 and text[-1] == "." else text)


def exact(text: str) -> str:
    """All that --labels exact folds."""
    return unicodedata.normalize("NFC", text).strip()


def words(text: str) -> str:
    """A transcript's folded words, with single spaces between them. A half-space is no boundary."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_TRANSLATION).casefold().split())


def key(text: str) -> str:
    """An id or a cluster's name. Case stays, since ids often differ by case alone."""
    text = tidy(text)
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    return "".join(tidy(name).casefold().replace("_", " ").split())


def shown(value: object) -> str:
    """The user's own spelling, for a report."""
    return unicodedata.normalize("NFC", as_text(value)).strip().strip(_INVISIBLE).strip()


def is_number(folded: str) -> bool:
    return _NUMBER.fullmatch(folded) is not None


def is_yes_no(folded: set[str]) -> bool:
    """With both 0 and −1, a column has three classes."""
    return folded <= YES | NO and not {"0", "-1"} <= folded


def natural_order(label: str) -> tuple[bool, float, str]:
    """Numbers by size, and then names."""
    return (False, float(label), label) if is_number(label) else (True, 0, label)
