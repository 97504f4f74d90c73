"""Votes in which a side would be taken for a model."""

import re
from collections.abc import Mapping

from tarazu.common.spelling import is_number, natural_order
from tarazu.errors import InputError
from tarazu.items import names
from tarazu.items.layout import WINNER, Layout
from tarazu.items.meetings import PLACES, ColumnPair, share_names
from tarazu.items.names import name_key
from tarazu.wording.messages import examples, nearest


def require_fixed_sides(pair: ColumnPair, spelt: Mapping[str, Mapping[str, str]], models: tuple[str, str]) -> None:
    """For columns in which the two models never meet. `spelt` has each column's values, by their `name_key`."""
    if not _are_shuffled_or_many(pair):
        return
    known = sorted({raw for column in pair.sides.columns for raw in spelt[column].values()}, key=natural_order)
    unknown = next((name for name in models if name_key(name) not in set.union(*pair.models)), "")
    details = {
        "columns": examples(pair.sides.columns),
        "nearest": nearest(unknown, known),
        "models": examples(known, 12),
    }
    raise InputError("cells.never_met", a=models[0], b=models[1], **details)


def _are_shuffled_or_many(pair: ColumnPair) -> bool:
    """Whether the columns hold varying models' names, and not ratings, answers or one fixed model each."""
    one, other = pair.models
    if pair.is_named_for_models and pair.stem:
        return len(one) > 1 or len(other) > 1
    return share_names(one, other)


def order_column(spelt: Mapping[str, Mapping[str, str]], a: str, b: str) -> str | None:
    """Where no two columns name the sides, one which suggests that the models changed sides."""
    return next((name for name, values in spelt.items() if _may_tell_order(name, values, a, b)), None)


def require_fixed_order(layout: Layout) -> None:
    """For votes that name a side rather than a model."""
    if layout.sides.order_column:
        raise InputError("cells.order_unread", column=layout.names[WINNER], order=layout.sides.order_column)


def require_no_flags(verdicts: set[str], layout: Layout) -> None:
    """A column of 0 and 1 does not say which model 1 stands for, unless the models or the sides go by those names."""
    known = {*(name_key(model.name) for model in layout.models), *layout.sides.marks}
    if verdicts == {"0", "1"} and not verdicts <= known:
        raise InputError("cells.winner_as_flag", column=layout.names[WINNER])


def _may_tell_order(name: str, values: Mapping[str, str], a: str, b: str) -> bool:
    """Such as `swapped`, or a column that says which model came first."""
    words = [model for model in (a, b) if model not in PLACES and not is_number(model)]
    mention = re.compile("|".join(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])" for word in words) or "(?!)")
    names_models = all(value in words or mention.search(raw.casefold()) for value, raw in values.items() if value)
    return len(values.keys() - {""}) > 1 and (names_models or names.suggests_order(name))
