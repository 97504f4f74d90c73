"""Head-to-head judgements as scores: 1 for the model that won, and 0 for both in a tie."""

from collections.abc import Sequence

import narwhals as nw

from tarazu.common.spelling import NO_NUMBER, as_text, column_key, fold, shown, tidy
from tarazu.errors import InputError
from tarazu.items.cells.answers import Answers
from tarazu.items.cells.labels import na_words
from tarazu.items.clean import output
from tarazu.items.layout import WINNER, Layout
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading
from tarazu.items.rows import Rows
from tarazu.wording.messages import examples

_TIES = (
    *("tie", "tied", "draw", "both", "neither", "equal", "same", "tie (bothbad)", "both bad", "both good"),
    *("مساوی", "تساوی", "برابر", "هر دو", "هیچ کدام"),
)
_TIE = -1


def read_winners(rows: Rows, layout: Layout, reading: Reading, columns: Sequence[str]) -> Answers:
    """`columns` are the table's."""
    names = [model.name for model in layout.models]
    sides = dict.fromkeys(map(column_key, (*_TIES, *reading.tie)), _TIE)
    own = {column_key(name): place for place, name in enumerate(names)}
    # Where columns say which model stood in each place, "model_a" is a different one from row to row.
    if not {"modela", "modelb"} <= set(map(column_key, columns)) and own.keys().isdisjoint(
        ("a", "b", "modela", "modelb")
    ):
        sides |= {"a": 0, "b": 1, "modela": 0, "modelb": 1}
    sides |= own
    winners, unwanted = {}, na_words(reading)
    for raw in sorted(rows.distinct(WINNER)):
        text = tidy(as_text(raw))
        if column_key(text) in sides and fold(text) not in unwanted:
            winners[raw] = sides[column_key(text)]
        elif text and text not in NO_NUMBER and fold(text) not in unwanted:
            raise InputError(
                "cells.unknown_winner", column=layout.names[WINNER], value=shown(raw), models=examples(names)
            )
    scores = {
        output(copy): Recoding(WINNER, {raw: int(side == copy) for raw, side in winners.items()}) for copy in (0, 1)
    }
    return Answers(rows.recode(scores), dict.fromkeys(scores, nw.lit(0)), is_binary=True)
