"""Head-to-head judgements as scores: 1 for the model that won, and 0 for both in a tie."""

import re
from collections.abc import Collection
from typing import Any

import narwhals as nw

from tarazu.common.spelling import NO_NUMBER, as_text, fold, shown, tidy
from tarazu.errors import InputError
from tarazu.items.cells.answers import Answers
from tarazu.items.checks import votes
from tarazu.items.clean import output
from tarazu.items.layout import IS_SWAPPED, WINNER, Layout, VoteSides
from tarazu.items.names import name_key
from tarazu.items.recoding import Recoding
from tarazu.items.roles import Reading
from tarazu.items.rows import RowSet
from tarazu.items.vocabulary import na_words
from tarazu.wording.messages import examples

_TIES = (
    *("draw", "both", "neither", "equal", "same", "both bad", "both good"),
    *("مساوی", "تساوی", "برابر", "هر دو", "هیچ کدام"),
)
_PLACE = re.compile(r"\[*(?:(?:model|response|answer|output|assistant|system|option|side)-?)?\(?(\w+?)\)?\]*")
_TIE, _A, _B, _FIRST, _SECOND = -1, 0, 1, 2, 3


def read_winners(rows: RowSet, layout: Layout, reading: Reading) -> Answers:
    texts = {raw: tidy(as_text(raw)) for raw in sorted(rows.distinct(WINNER))}
    unwanted = na_words(reading)
    texts = {raw: text for raw, text in texts.items() if text and fold(text) not in unwanted}
    verdicts = _verdicts(texts, layout, reading)
    rows = rows.recode({WINNER: Recoding(WINNER, verdicts)})
    verdict = nw.col(WINNER)
    swapped = nw.col(IS_SWAPPED) if IS_SWAPPED in rows else nw.lit(0)
    scores = {
        output(run_index): (
            (verdict == run_index) | ((verdict >= _FIRST) & ((verdict - _FIRST - swapped).abs() == run_index))
        )
        for run_index in (_A, _B)
    }
    rows = rows.with_columns({column: won.cast(nw.Int32) for column, won in scores.items()})
    return Answers(rows.without([WINNER, IS_SWAPPED]), dict.fromkeys(scores, nw.lit(0)), is_binary=True)


def _verdicts(texts: dict[Any, str], layout: Layout, reading: Reading) -> dict[Any, int]:
    names, column = [model.name for model in layout.models], layout.names[WINNER]
    known = dict.fromkeys(map(name_key, (*_TIES, *reading.tie)), _TIE)
    known |= {name_key(name): place for place, name in enumerate(names)}
    keys = {raw: name_key(text) for raw, text in texts.items()}
    places = _places(layout.sides, set(map(name_key, names)))
    votes.require_no_flags(set(keys.values()), layout)
    verdicts = {}
    for raw, key in keys.items():
        bare = match[1] if (match := _PLACE.fullmatch(key)) else key
        if key in known or key.startswith("tie"):
            verdicts[raw] = known.get(key, _TIE)
        elif key in places or bare in places:
            votes.require_fixed_order(layout)
            verdicts[raw] = places.get(key) or places[bare]
        elif texts[raw] not in NO_NUMBER:
            raise InputError("cells.unknown_winner", column=column, value=shown(raw), models=examples(names))
    return verdicts


def _places(sides: VoteSides, models: Collection[str]) -> dict[str, int]:
    """The words for each side. Without columns for the sides, A is always first."""
    if not sides.columns:
        return {} if any(_PLACE.sub(r"\1", name) in ("a", "b") for name in models) else {"a": _FIRST, "b": _SECOND}
    pairs: list[tuple[str, ...]] = [("a", "b"), ("left", "right"), ("first", "second")]
    pairs += [sides.marks if sides.marks == ("0", "1") else ("1", "2"), sides.marks, sides.columns]
    return {name_key(word): place for pair in pairs for word, place in zip(pair, (_FIRST, _SECOND), strict=False)}
