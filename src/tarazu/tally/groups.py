"""The groups in a column: their names, their order, and which spellings were merged."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tarazu.common.notes import Note, note
from tarazu.common.spelling import shown
from tarazu.counts import MOST_GROUPS
from tarazu.errors import LimitError, examples, quoted
from tarazu.options import RowOptions
from tarazu.tally.labels import Codes, natural_order, read_vocabulary, require_no_stray_period

NO_GROUP = -1


class Grouping(NamedTuple):
    codes: Codes
    names: list[str]
    notes: list[Note]


def read_groups(column: str, rows: Mapping[Any, int], options: RowOptions) -> Grouping:
    """`rows` counts each raw value, so that a group goes by its commonest spelling."""
    vocabulary = read_vocabulary(column, rows, options)
    require_few_groups(len(vocabulary.distinct), [column])
    require_no_stray_period(vocabulary, options)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for raw, label in vocabulary.labels.items():
        spellings[label][shown(raw)] += rows[raw]
    labels = sorted(spellings, key=natural_order)
    ordered = [sorted(spellings[label].items(), key=lambda each: (-each[1], each[0])) for label in labels]
    merged = [
        note("merged_groups", column=column, name=each[0][0], spellings=tuple(spelling for spelling, _ in each[1:]))
        for each in ordered
        if len(each) > 1
    ]
    code = {label: place for place, label in enumerate(labels)}
    return Grouping(
        {raw: code[label] for raw, label in vocabulary.labels.items()}, [each[0][0] for each in ordered], merged
    )


def require_few_groups(count: int, columns: Sequence[str]) -> None:
    if count > MOST_GROUPS:
        if len(columns) == 1:
            advice = "Is it an id? Give a column of groups, or put its values into bands."
            raise LimitError(
                f"The column {quoted(columns[0])} has more than {MOST_GROUPS:,} groups, the limit. {advice}"
            )
        raise LimitError(
            f"Together, {examples(columns)} have {count:,} groups, and the limit is {MOST_GROUPS:,}. "
            "Give fewer --by columns at a time."
        )
