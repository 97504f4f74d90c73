"""One pass that finds the distinct values to interpret and, where they are few, counts their combinations too."""

import operator
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from tarazu.common.notes import note
from tarazu.common.table import Frame
from tarazu.counts import MOST_GROUPS, Key
from tarazu.errors import InputError, quoted
from tarazu.options import AuditOptions, RowOptions
from tarazu.tally import engine, free_text, labels, numbers
from tarazu.tally.engine import COUNT
from tarazu.tally.groups import NO_GROUP, Grouping, read_groups, require_few_groups
from tarazu.tally.items import FEW_MODELS, TRUTH, Items
from tarazu.tally.positives import positive_codes

_PEEK = 4 * MOST_GROUPS


class Survey:
    """The distinct values of the items' columns, and the readings that have been given to those columns."""

    def __init__(self, items: Items, options: RowOptions) -> None:
        self.items, self.options = items, options
        self.threshold = getattr(options, "threshold", None)
        self.readings: dict[str, nw.Expr] = {}
        self.has_missing = False
        self.frame = items.frame
        self._cuts: dict[str, float] = {}
        if self.threshold is not None:
            self._apply_threshold()
        elif items.scored:
            self.frame = numbers.split_numbers(self.frame, items.outputs, options)
        self._schema = self.frame.collect_schema()
        self._refuse_early()
        read = [TRUTH, *items.outputs, *map(numbers.leftover, items.outputs)]
        columns = [column for column in read if column in self._schema]
        self.joint: pl.DataFrame | None = None
        self.is_free_text = free_text.is_free_text(items, options)
        if self.is_free_text:
            self.frame = free_text.with_marks(self.frame, columns, options)
            self.values = self._distinct([]) | free_text.values(self.frame, columns, options)
        else:
            self.values = self._distinct(columns)
        if not self.values[items.outputs[0]]:
            raise InputError("The data has no rows.")
        self._groupings = {column: self._read_groups(column) for column in items.groups}

    def _distinct(self, columns: list[str]) -> dict[str, list[Any]]:
        """The values of these columns and of the groups."""
        items, keys = self.items, [*columns, *self.items.groups]
        if not keys:
            return {}
        coarse = {column: key for column in items.outputs if (key := self._coarse(column)) is not None}
        frame = (self.frame.with_columns(**coarse) if coarse else self.frame).select(keys)
        # Joint patterns of many models are not few, and codes in memory are compared faster than they are grouped.
        are_codes = items.in_memory and all(
            self._schema[key].is_numeric() or self._schema[key] == nw.Boolean for key in keys
        )
        if not items.groups and (len(items.models) > FEW_MODELS or are_codes):
            return engine.distinct(frame, items.in_memory)
        self.joint = engine.collect(engine.aggregate(frame, keys, {COUNT: engine.total(frame)}))
        return {key: engine.distinct_values(self.joint[key]) for key in keys}

    def _coarse(self, column: str) -> nw.Expr | None:
        """Scores are surveyed coarsely: −1, 0 and 1 as they are, and the rest by the stretch in which they lie."""
        if not self.items.scored or column in self._cuts:
            return None
        values = nw.col(column)
        if self._schema[column].is_integer():
            return None if self.items.in_memory and not self.items.groups else values.cast(nw.Int64).clip(-2, 2)
        return (values.clip(-2, 2).floor() + values.clip(-2, 2).ceil()) / 2

    def _refuse_early(self) -> None:
        """An id given as a group, or scores given as decisions, would fill memory before the survey ended."""
        items, options = self.items, self.options
        are_decisions = isinstance(options, AuditOptions) and not (options.positive or options.each_class or self._cuts)
        columns = items.groups + items.outputs * are_decisions
        counts = engine.variety(self.frame, columns, _PEEK, items.in_memory) if columns else ()
        for column in (column for column, count in zip(columns, counts, strict=True) if count > MOST_GROUPS):
            name, values = items.names[column], Counter(engine.collect(self.frame.select(column).head(_PEEK))[column])
            if column in items.groups:
                read_groups(name, values, options)
            elif isinstance(options, AuditOptions):
                positive_codes(None, [labels.read_vocabulary(name, values, options)], options)

    def _apply_threshold(self) -> None:
        """Turn the plain numbers into decisions at once, so that the survey sees two values and not millions."""
        items = self.items
        for column in items.outputs:
            if self.threshold == "median":
                self.frame = numbers.read_numbers(self.frame, column, items.names[column], self.options)
                self._cuts[column] = engine.median(self.frame, column) or 0.0
            else:
                self._cuts[column] = self.threshold  # type: ignore[assignment]
            rule = "below" if items.lower_is_better else "above" if self.threshold == "median" else "at_least"
            code = f"median_{rule}" if self.threshold == "median" else f"threshold_{rule}"
            items.notes.append(note(code, column=items.names[column], threshold=self._cuts[column]))
            # In single precision 0.7 is a little less than 0.7, and must still meet that threshold.
            if self.frame.collect_schema()[column] == nw.Float32:
                self._cuts[column] = float(np.float32(self._cuts[column]))
        self.frame = numbers.split_numbers(self.frame, items.outputs, self.options)
        self.frame = self.frame.with_columns(
            engine.indicator(self._selects(nw.col(column), cut)).alias(column) for column, cut in self._cuts.items()
        )

    def _selects(self, score: Any, cut: float) -> Any:
        above = operator.gt if self.threshold == "median" else operator.ge
        return (operator.lt if self.items.lower_is_better else above)(score, cut)

    def _read_groups(self, column: str) -> Grouping:
        assert self.joint is not None
        rows: Counter[Any] = Counter()
        for raw, count in zip(self.joint[column].to_list(), self.joint[COUNT].to_list(), strict=True):
            rows[raw] += count
        grouping = read_groups(self.items.names[column], rows, self.options)
        self.items.notes += grouping.notes
        self.readings[column] = engine.lookup(self.frame, column, grouping.codes, nw.Int32).fill_null(NO_GROUP)
        return grouping

    def group_names(self, by: Sequence[str], codes: Sequence[tuple[int, ...]]) -> tuple[Key, ...]:
        """The names for each combination of codes. NO_GROUP, the last, has an empty one."""
        require_few_groups(len(codes), [self.items.names[column] for column in by])
        names = [[*self._groupings[column].names, ""] for column in by]
        return tuple(tuple(each[code] for each, code in zip(names, key, strict=True)) for key in codes)

    def vocabularies(self) -> tuple[labels.Vocabulary | None, list[labels.Vocabulary]]:
        """The reference, if any, and the predictions, unless a threshold has made decisions of them."""
        names, options, reference = self.items.names, self.options, None
        if TRUTH in self.values:
            reference = labels.read_reference(names[TRUTH], self.values[TRUTH], options)
            if not reference.labels:
                raise InputError(f"The reference {quoted(names[TRUTH])} has no values.")
        predictions = [
            labels.read_predictions(names[column], self.values[column], reference, options)
            for column in self.items.outputs
            if column not in self._cuts
        ]
        labels.require_one_header([reference, *predictions] if reference else predictions)
        return reference, predictions

    def read_as(self, codes: list[labels.Codes]) -> None:
        """Give codes to the columns of `vocabularies`, in that order."""
        columns = [each for each in (TRUTH, *self.items.outputs) if each in self.values and each not in self._cuts]
        for column, mapping in zip(columns, codes, strict=True):
            complete = len(mapping) == len(self.values[column])
            self.has_missing |= not complete
            if complete and self._schema[column].is_integer() and all(raw == code for raw, code in mapping.items()):
                continue
            self.readings[column] = engine.lookup(self.frame, column, mapping, nw.Int32)
        for column in self._cuts:
            self.read_scores(column)

    def read_as_text(self, vocabularies: list[labels.Vocabulary]) -> None:
        """Free text keeps its labels, since codes for them would be as many."""
        for column, vocabulary in zip((TRUTH, *self.items.outputs), vocabularies, strict=True):
            self.has_missing |= len(vocabulary.labels) < len(self.values[column])
            self.readings[column] = free_text.label(self.frame, column, vocabulary, self.options)
        references = engine.with_lookups(self.frame, {"label": self.readings[TRUTH]}, len(self.values[TRUTH]))
        free_text.require_one_spelling(references, vocabularies[0].name, self.options)

    def read_scores(self, column: str, advice: str = "") -> set[float]:
        """Fill in a numeric column's leftovers. Returns its values, coarsely."""
        found = {value for value in self.values[column] if value is not None}
        leftovers: Mapping[str, float] = {}
        if texts := self.values.get(numbers.leftover(column)):
            name = self.items.names[column]
            leftovers = numbers.read_leftovers(texts, self.items.frame, column, name, self.options, advice)
        if column in self._cuts:
            leftovers = {text: float(self._selects(number, self._cuts[column])) for text, number in leftovers.items()}
        if leftovers:
            self.readings[column] = numbers.completed(self.frame, column, dict(leftovers))
        self.has_missing |= None in self.values[column]
        return found | set(leftovers.values())

    def rows(self, each: bool) -> Frame:
        """The rows as read. Unless `each` row is needed, one row may stand for all that are alike."""
        frame = self.frame if each or self.joint is None or self.is_free_text else engine.lazy(self.joint)
        return engine.with_lookups(frame, self.readings, max(map(len, self.values.values())))
