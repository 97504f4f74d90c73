"""Which groups count toward a gap, and which one the others are set against."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import ceil

import numpy as np

from tarazu.analyze.groups import Places, in_any_order
from tarazu.common.notes import Key
from tarazu.common.spelling import column_key, fold, tidy
from tarazu.errors import InputError, OptionError
from tarazu.measures.base import Array
from tarazu.wording.messages import examples, nearest


def included(sizes: Array, rows: int, min_size: int, min_share: float) -> Places:
    return np.flatnonzero(sizes >= max(min_size, ceil(Fraction(str(min_share)) * rows)))


def named_baselines(asked: Sequence[str], groups: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """From texts such as COLUMN=GROUP to a group for each of those columns. `groups` has each column's."""
    named = {}
    for text in asked:
        start, _, end = text.partition("=")
        column = next((each for each in groups if end and column_key(each) == column_key(start)), None)
        if column is None and len(groups) > 1:
            raise OptionError("analysis.baseline_column", text=text, columns=examples(groups))
        column, name = (column, end) if column else (next(iter(groups)), text)
        alike = [group for group in groups[column] if fold(tidy(group)) == fold(tidy(name))]
        if not alike:
            hint, known = nearest(name, groups[column]), examples(groups[column], 20)
            raise InputError("analysis.no_baseline", name=name, column=column, hint=hint, groups=known)
        named[column] = name if name in alike else alike[0]
    return named


def baseline(by: Key, keys: Sequence[Key], sizes: Array, named: Mapping[str, str]) -> int | None:
    """The largest of the groups that match the most of what was named."""

    def fitness(group: int) -> tuple[int, int]:
        matches = sum(named.get(column) == name for column, name in zip(by, keys[group], strict=True))
        return matches, sizes[group]

    places = sorted(range(len(keys)), key=lambda at: in_any_order(by, keys[at])) if len(by) > 1 else range(len(keys))
    return max(places, key=fitness, default=None)
