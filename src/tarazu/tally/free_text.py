"""Answers that are nearly all distinct. Python reads only the few that need more than trimming and lower case."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw

from tarazu.common.spelling import NO_NUMBER, PLAIN_SPACE, UNPLAIN_LABEL
from tarazu.common.table import Frame
from tarazu.options import RowOptions, ScoreOptions
from tarazu.tally import engine, labels
from tarazu.tally.items import TRUTH, Items

_SAMPLE = 4000


def is_free_text(items: Items, options: RowOptions) -> bool:
    """Whether only right and wrong are asked for, and half of the first references are distinct."""
    needs_classes = getattr(options, "positive", ()) or getattr(options, "threshold", None) is not None
    needs_classes = needs_classes or getattr(options, "metric", "accuracy") != "accuracy"
    if not isinstance(options, ScoreOptions) or items.scored or needs_classes or options.method == "jackknife":
        return False
    schema = items.frame.collect_schema()
    if any(schema[column] != nw.String for column in (TRUTH, *items.outputs)):
        return False
    return engine.variety(items.frame, [TRUTH], _SAMPLE, items.in_memory)[0] > _SAMPLE / 2


def _plain_label(column: str, options: RowOptions) -> nw.Expr:
    text = nw.col(column).str.strip_chars(PLAIN_SPACE)
    return text if options.labels == "exact" else text.str.to_lowercase()


def _is_special(column: str, options: RowOptions) -> nw.Expr:
    words = sorted({"", *map(str.lower, NO_NUMBER), *options.na_words})
    pattern = UNPLAIN_LABEL + r"|\.\s*$" * (options.labels == "fold")
    text = nw.col(column)
    return text.str.contains(pattern) | text.str.strip_chars(PLAIN_SPACE).str.to_lowercase().is_in(words)


def with_marks(frame: Frame, columns: Sequence[str], options: RowOptions) -> Frame:
    """The rows, held, with a mark beside each value that Python must read."""
    return engine.hold(frame.with_columns(_is_special(each, options).alias(f"{each}_special") for each in columns))


def values(frame: Frame, columns: Sequence[str], options: RowOptions) -> dict[str, list[Any]]:
    """Each column's special values, and a few others that show what kind of column it is."""
    found: dict[str, list[Any]] = {column: [] for column in columns}
    for column in columns:
        agreed = frame.filter(_plain_label(column, options) == _plain_label(TRUTH, options))
        for rows in (frame.head(10), agreed.head(1)):
            for each in engine.collect(rows.select(*{column, TRUTH})):
                found[each.name] += each.to_list()
        special = frame.filter(nw.col(f"{column}_special").fill_null(True)).select(column).unique()
        found[column] += engine.collect(special)[column].to_list()
    return {column: list(dict.fromkeys(each)) for column, each in found.items()}


def label(frame: Frame, column: str, vocabulary: labels.Vocabulary, options: RowOptions) -> nw.Expr:
    special = engine.lookup(frame, column, vocabulary.labels, nw.String)
    return nw.when(nw.col(f"{column}_special")).then(special).otherwise(_plain_label(column, options))


def require_one_spelling(frame: Frame, name: str, options: RowOptions) -> None:
    """Have Python read the references that differ while their `label` is the same, or the same but for a period."""
    if options.labels is None:
        spellings = nw.col(TRUTH)
        stems = frame.select(spellings, stem=nw.col("label").str.strip_chars_end(".")).drop_nulls()
        twins = stems.group_by("stem").agg(first=spellings.min(), last=spellings.max())
        found = engine.collect(twins.filter(nw.col("first") != nw.col("last")))
        labels.read_reference(name, [*found["first"], *found["last"]], options)
