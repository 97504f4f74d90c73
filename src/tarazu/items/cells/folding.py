"""The foldings of common/spelling.py, done in the engine. The rare texts that it cannot fold go through Python."""

from collections.abc import Callable, Sequence
from functools import partial

import narwhals as nw
import polars as pl

from tarazu.common import spelling
from tarazu.items import engine
from tarazu.items.recoding import Recoding
from tarazu.items.rows import HeldRowSet, RowSet

_SPACES = " \t\r\n\u00a0\u202f"
_MARK = "\x01"
_OTHER_SPACES = "\x0b\x0c\x1c-\x1f\x85\u1680\u2000-\u200a\u2028\u2029\u205f\u3000"
_CHANGED_BY_NFC = (
    "\u0300-\u036f\u0374\u037e\u0387\u093c\u0958-\u095f\u09be\u09d7\u09dc-\u09df\u0a33\u0a36\u0a59-\u0a5e\u0b3e\u0b56\u0b57"
    "\u0b5c\u0b5d\u0bbe\u0bd7\u0c56\u0cc2\u0cd5\u0cd6\u0d3e\u0d57\u0dca\u0dcf\u0ddf\u0f43-\u0fb9\u102e\u1100-\u11ff\u1b35"
    "\u1f00-\u1fff\u2126\u212a\u212b\u2329\u232a\u2adc\u3099\u309a\uf900-\ufb4f\U00011000-\U00011fff\U0001d15e-\U0001d1c0"
    "\U0002f800-\U0002fa1d"
)
_SPECIAL_CASE = (  # whose folding is not their lower case, or whose case is newer than some engine
    "\u00b5\u0130\u0149\u017f\u01f0\u0390\u03b0\u03d0-\u03f5\u0587\u13a0-\u13fd\u1c80-\u1cbf\u1e96-\u1e9b\u2c2f\u2c5f"
    "\ua7c0-\ua7ff\uab70-\uabbf\U00010570-\U000105bc\U00010d50-\U00010d85\U00016ea0-\U00016ed3"
)
_COMPOSED_ARABIC = "[\u0627\u0648\u064a\u06c1\u06d2\u06d5][\u0653-\u0655]"
_RARE = rf"[{_MARK}{_OTHER_SPACES}{_CHANGED_BY_NFC}{_SPECIAL_CASE}]|{_COMPOSED_ARABIC}|\p{{M}}\p{{M}}"
_RARE_IN_ASCII = f"[{_MARK}\x0b\x0c\x1c-\x1f]"
_AFTER_LOWER_CASE = {
    **{old: new.lower() for old, new in spelling.SAME_CHARACTERS.items()},
    "ς": "σ",
    "ß": "ss",
}
IS_NUMBER = f"^{spelling.NUMBER}$"
_UNFOLDED_NUMBER = r"^(?:\+[0-9.]|-0$|-?\.[0-9]|-?[0-9.]+e[-+0-9]|-?[0-9]+\.[0-9]*0$)"
_WIDE_PERSIAN_SPACE = "[\u0621-\u06d3]  +[\u0621-\u06d3]"

_PUNCTUATION = r"[\p{P}&&[^%٪&@#]]"  # those five are read aloud
_UNSPACED = "[\u0e00-\u0e7f\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff]"  # Thai, Japanese and Chinese
_APOSTROPHE = (r"([\p{L}\p{M}\p{N}])['\u2018\u2019](\p{L})", "$1\u02bc$2")
_MARKS_IN_WORDS = (
    _APOSTROPHE,
    _APOSTROPHE,  # matches cannot overlap, as those in rock'n'roll would
    ("([0-9]),([0-9]{3})", "$1$2"),
    ("([0-9])[.,:]([0-9])", "$1\u22c5$2"),
    (f"({_UNSPACED}){_PUNCTUATION}+|{_PUNCTUATION}+({_UNSPACED})", "$1$2"),
)
"""Polars' patterns cannot look around, so a mark that must stay is first replaced by a look-alike outside \\p{P}."""


def with_labels(rows: RowSet, source: str, target: str, drops_period: bool = False) -> RowSet:
    """`spelling.folded_label`, in the engine."""
    is_ascii = is_known_ascii(rows, source)
    rows = _lowered(rows, source, target, is_ascii, joins_persian=True)
    label = nw.col(target).str.strip_chars(_SPACES)
    rows = rows.with_columns({target: label})
    if drops_period:
        shorter = nw.col(target).str.replace_all(r"\.$", "")
        rows = rows.with_columns({target: nw.when(nw.col(target) != ".").then(shorter).otherwise(nw.col(target))})
    is_rare = _is_rare(source, is_ascii) | nw.col(target).str.contains(_UNFOLDED_NUMBER)
    if not is_ascii:
        is_rare |= nw.col(target).str.contains(_WIDE_PERSIAN_SPACE)
    return _mended(rows, source, target, is_rare, partial(spelling.folded_label, drops_period=drops_period))


def with_exact_labels(rows: RowSet, source: str, target: str) -> RowSet:
    is_rare = _is_rare(source, is_known_ascii(rows, source))
    rows = rows.with_columns({target: nw.col(source).str.strip_chars(_SPACES)})
    return _mended(rows, source, target, is_rare, spelling.exact)


def with_words(rows: RowSet, source: str, target: str, is_exact: bool) -> RowSet:
    """`words(text)` or, if it is to be exact, only NFC and single spaces."""
    is_ascii = is_known_ascii(rows, source)
    if is_exact:
        rows = rows.with_columns({target: nw.col(source)})
    else:
        rows = _lowered(rows, source, target, is_ascii, joins_persian=False)
    spaced = nw.col(target).str.replace_all(f"[{_SPACES}]{{2,}}|[{_SPACES[1:]}]", " ").str.strip_chars(" ")
    in_python = partial(words_of, is_exact=is_exact)
    return _mended(rows.with_columns({target: spaced}), source, target, _is_rare(source, is_ascii), in_python)


def without_punctuation(rows: RowSet, columns: Sequence[str]) -> RowSet:
    """For folded words. A mark parts words as a space does, unless it is an apostrophe or lies within a number."""

    def bare(column: str) -> nw.Expr:
        text = nw.col(column)
        for pattern, replacement in _MARKS_IN_WORDS:
            text = text.str.replace_all(pattern, replacement)
        return text.str.replace_all(_PUNCTUATION, " ").str.replace_all("  +", " ").str.strip_chars(" ")

    counts = rows.count([nw.col(column).str.contains(_PUNCTUATION) for column in columns])
    return rows.with_columns({column: bare(column) for column, count in zip(columns, counts, strict=True) if count})


def words_of(text: str, is_exact: bool) -> str:
    return " ".join(spelling.exact(text).split()) if is_exact else spelling.words(text)


def is_known_ascii(rows: RowSet, column: str) -> bool:
    """False for rows that are not in memory, where finding out would cost a pass."""
    if not isinstance(rows, HeldRowSet):
        return False
    texts = rows.table[column].str
    return bool((texts.len_bytes() == texts.len_chars()).all())


def _is_rare(column: str, is_ascii: bool) -> nw.Expr:
    return nw.col(column).str.contains(_RARE_IN_ASCII if is_ascii else _RARE)


def _lowered(rows: RowSet, source: str, target: str, is_ascii: bool, joins_persian: bool) -> RowSet:
    """In lower case, with one form of each character, and perhaps without the spaces between Persian letters."""
    frame = rows.frame.with_columns(nw.col(source).str.to_lowercase().alias(target))
    if is_ascii:
        return rows.having(frame)
    if engine.is_local(frame):
        text = pl.col(target).str.replace_many(_AFTER_LOWER_CASE)
        native = frame.to_native().with_columns(_joined(text) if joins_persian else text)
        return rows.having(engine.from_native(native))
    from pyspark.sql import functions

    # Spark deletes the characters for which the second string has run out.
    pairs = sorted(((old, new) for old, new in _AFTER_LOWER_CASE.items() if len(new) < 2), key=lambda pair: not pair[1])
    old, new = map("".join, zip(*pairs, strict=True))
    translated = functions.regexp_replace(functions.translate(target, old, new), "ß", "ss")
    if joins_persian:
        translated = functions.regexp_replace(translated, spelling.PERSIAN_SPACE, "")
    return rows.having(engine.from_native(frame.to_native().withColumn(target, translated)))


def _joined(text: pl.Expr) -> pl.Expr:
    """Polars' patterns cannot look around. So mark a space after a letter, and drop the marks before one."""
    letters = spelling.PERSIAN_LETTERS
    marked = text.str.replace_many({f"{letter} ": letter + _MARK for letter in letters})
    return marked.str.replace_many({_MARK + letter: letter for letter in letters} | {_MARK: " "}, leftmost=True)


def _mended(rows: RowSet, source: str, target: str, is_rare: nw.Expr, in_python: Callable[[str], str]) -> RowSet:
    folded = {raw: in_python(raw) for raw in rows.distinct(source, is_rare)}
    if not folded:
        return rows
    rows = rows.recode({"mended": Recoding(source, folded, str)})
    return rows.with_columns({target: nw.coalesce("mended", target)}).without(["mended"])
