"""Text with one item on each line: a label, or an utterance's id and its transcript."""

import re
from pathlib import Path

import polars as pl

from tarazu.common.spelling import column_key
from tarazu.common.table import InputTable
from tarazu.errors import InputError
from tarazu.read.memory import lazy_table

_LINE = pl.col("1")
_KALDI_LINE = r"^\s*(?<id>\S+)\s*(?<text>.+)?$"
_KALDI_ID = re.compile(r"\s*[^\s,;|]*\d[^\s,;|]*(\s*$|\s+[^\s,;|])")
_TRN_LINE = r"^(?P<text>.*)\((?P<id>[^\s()]+)[^()]*\)\s*$"  # Sphinx puts a score after the id
_TRN_ALTERNATIVES = r"\{[^{}]*/[^{}]*\}"
_TRN_COMMENT = ";;"


def lines_of(path: Path) -> pl.LazyFrame:
    return pl.scan_lines(path, name="1", glob=False).select(_LINE.str.strip_prefix("\ufeff").replace("", None))


def has_ending(name: str, ending: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(ending)


def is_kaldi_text(head: str, name: str, has_separator: bool) -> bool:
    """Transcripts may each have a comma, and a tab may follow each id but those of empty transcripts."""
    lines = [line for line in head.split("\n") if line.strip()]
    if has_ending(name, ".csv") or all("\t" in line for line in lines):
        return False
    if has_separator:
        return all(map(_KALDI_ID.match, lines)) and len({line.split()[0] for line in lines}) == len(lines)
    return not any(re.search("[,;|]", line.split()[0]) for line in lines) and any(
        len(line.split()) > 1 for line in lines
    )


def read_kaldi_text(path: Path, name: str) -> InputTable:
    lines = lines_of(path).filter(_LINE.str.strip_chars() != "")
    return lazy_table(name, lines.select(_LINE.str.extract_groups(_KALDI_LINE).struct.unnest()), ["1", "2"])


def is_trn(head: str, name: str, wanted: tuple[str, ...]) -> bool:
    """Under another ending, a file is one only if its column `text` is asked for and no header names that."""
    is_named = has_ending(name, ".trn")
    if not is_named and "text" not in map(column_key, wanted):
        return False
    lines = [line for line in head.split("\n") if line.strip() and not line.startswith(_TRN_COMMENT)]
    has_ids = (re.match(_TRN_LINE, line) for line in lines)
    if is_named:
        return any(has_ids)
    return bool(lines) and all(has_ids) and "text" not in map(column_key, re.split('[,;|\t"]', lines[0]))


def read_trn(path: Path, name: str) -> InputTable:
    """sclite's transcripts, each followed by its id in parentheses."""
    lines = lines_of(path).with_row_index("line", offset=1)
    lines = lines.filter(_LINE.str.strip_chars() != "", ~_LINE.str.starts_with(_TRN_COMMENT))
    rows = lines.select("line", _LINE.str.extract_groups(_TRN_LINE).struct.unnest()).collect()
    for line in rows.filter(pl.col("id").is_null())["line"]:
        raise InputError("files.trn_without_id", name=name, line=line)
    for line in rows.filter(pl.col("text").str.contains(_TRN_ALTERNATIVES))["line"]:
        raise InputError("files.trn_alternatives", name=name, line=line)
    return lazy_table(name, rows.lazy().select("id", pl.col("text").str.strip_chars().replace("", None)))
