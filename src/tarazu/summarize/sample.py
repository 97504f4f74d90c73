"""Clean rows in their engine, and a measure's terms for each of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import count, takewhile
from typing import NamedTuple

import numpy as np

from tarazu.common.reads import Reads
from tarazu.items import clean
from tarazu.items.clean import Grouping, Items
from tarazu.measures.base import Column, Item, Measure, Terms, ratio
from tarazu.measures.chances import EachAgainstTheRest
from tarazu.summarize.local import local_rows
from tarazu.summarize.rows import Block, Engine, Largest, Slots, Total, as_place, steady, take, times
from tarazu.summarize.strata import Partition, Strata, partition, whole


class Series(NamedTuple):
    """One measure of one model, which is the mean over that model's runs."""

    measure: Measure
    run_indexes: tuple[int, ...]


@dataclass(frozen=True)
class Sample:
    items: Items
    rows: Engine
    stored: tuple[str, ...] = ()  # the names of the terms that the rows already hold
    lang: str = "en"  # in which a long run shows its progress

    @property
    def is_weighted(self) -> bool:
        return self.rows.has(clean.WEIGHT)

    @property
    def is_clustered(self) -> bool:
        return self.rows.has(clean.CLUSTER)

    @property
    def run_indexes(self) -> list[int]:
        return [run_index for model in self.items.models for run_index in model.run_indexes]

    def series(self, measure: Measure) -> list[Series]:
        return [Series(measure, model.run_indexes) for model in self.items.models]

    def whole(self) -> Partition:
        return whole(self.items.ledger.used)

    def split(self, columns: Sequence[str], also: Block | None = None) -> Partition:
        groupings = {column: self.items.groupings[column] for column in columns}
        return partition(self.rows, groupings, self.items.ledger.used, also)

    def split_by_class(self) -> Partition:
        """Each label of a set is an item of its class, though the set is one item in all."""
        classes = Grouping(self.items.truth or "", self.items.classes)
        return partition(self.rows, {clean.TRUTH: classes}, self.items.ledger.used, size=lambda _: 1)

    def by_type_of_span(self) -> tuple["Sample", Partition]:
        """The spans that any side has, by their types. A type's size is its number in the reference."""
        sides, names = [clean.TRUTH, *map(clean.output, self.run_indexes)], self.items.classes

        def place(block: Block) -> Column:
            return as_place(reduce(np.maximum, (block[side] for side in sides)))

        spans = self.where(lambda block: place(block) >= 0)
        found = spans.rows.sums(lambda block: {"n": Total(block[clean.TRUTH] >= 0, Slots(place(block), len(names)))})
        keys = tuple((name,) for name in names if name)
        return spans, Partition((self.items.truth or "",), keys, found["n"].astype(np.int64), place)

    def has_unlabelled(self) -> bool:
        found = self.rows.sums(lambda block: {"rows": Total(block[clean.TRUTH] == clean.UNLABELLED, Slots(0, 1))})
        return bool(found["rows"][0])

    def fewest_runs(self) -> int:
        found = self.rows.sums(
            lambda block: {run_index: Largest(-1.0 * block[clean.runs(run_index)]) for run_index in self.run_indexes}
        )
        return -int(max(map(float, found.values())))

    def where(self, condition: Callable[[Block], Column]) -> "Sample":
        return replace(self, rows=self.rows.where(condition))

    def reweighted(self, strata: Strata) -> "Sample":
        """The rows, weighted so that each slice has the strata's mix of parts. A slice that cannot has no rows."""
        found = self.rows.sums(lambda block: {"weight": Total(block.get(clean.WEIGHT, 1), strata.cells(block))})
        weight = steady(found["weight"]).reshape(*strata.shape, 1)
        mix = strata.mix(weight, weight > 0)
        has_every_part = ((weight > 0) | (mix == 0)).all(axis=1, keepdims=True)
        factors = (ratio(mix, weight, 0) * has_every_part).ravel()

        def new_weight(block: Block) -> Column:
            return times(take(factors, strata.cells(block).code), block.get(clean.WEIGHT, 1))

        return replace(self, rows=self.rows.weighted(new_weight)).where(lambda block: block[clean.WEIGHT] > 0)

    def terms(self, block: Block, measure: Measure, run_index: int) -> Terms:
        if self.stored:
            return {name: block[f"{clean.output(run_index)}_{name}"] for name in self.stored}
        item = item_of(block, run_index, measure.reads)
        if measure.takes_floats and isinstance(item.output, np.ndarray):
            item = replace(item, truth=None if item.truth is None else item.truth + 0.0, output=item.output + 0.0)
        return measure.terms(item)

    def with_text_terms(self, measure: Measure) -> "Sample":
        """Edit distances and n-grams are costly, and the same in every slice, so they are found once."""
        if measure.reads not in (Reads.TEXTS, Reads.TRANSLATIONS):
            return self
        names: dict[str, None] = {}

        def terms(block: Block) -> Terms:
            found = {
                run_index: measure.terms(item_of(block, run_index, measure.reads)) for run_index in self.run_indexes
            }
            names.update(dict.fromkeys(found[0]))
            return {
                f"{clean.output(run_index)}_{name}": term
                for run_index in found
                for name, term in found[run_index].items()
            }

        rows = self.rows.with_text_terms([clean.TRUTH, *map(clean.output, self.run_indexes)], terms)
        return Sample(self.items, rows, tuple(names))

    def with_rank_terms(self, measure: Measure, slots: Callable[[Block], Slots]) -> "Sample":
        if measure.reads is not Reads.RANKS:
            return self
        names: dict[str, None] = {}
        ranked: dict[str, tuple[int, Callable[[Item], Terms]]] = {}
        for run_index in self.run_indexes:
            if isinstance(measure, EachAgainstTheRest):
                for code in range(measure.classes):
                    ranked[clean.chance(run_index, code)] = run_index, partial(measure.terms_of_class, code=code)
            else:
                ranked[clean.output(run_index)] = run_index, measure.terms

        def terms(column: str, truth: Column, ranks: Column) -> Terms:
            run_index, terms_of = ranked[column]
            found = terms_of(Item(truth, ranks))
            names.update(dict.fromkeys(found))
            return {f"{clean.output(run_index)}_{name}": term for name, term in found.items()}

        rows = self.rows.with_rank_terms(list(ranked), slots, terms)
        return Sample(self.items, rows, tuple(sorted(names)))  # threads find them in any order


def item_of(block: Block, run_index: int, reads: Reads | None = None) -> Item:
    output, truth = block[clean.output(run_index)], block.get(clean.TRUTH)
    if reads is Reads.PROBABILITIES and clean.chance(run_index, 0) in block:
        columns = (clean.chance(run_index, code) for code in count())
        output = [block[column] for column in takewhile(block.__contains__, columns)]
    if reads is Reads.DECISIONS:
        output = block.get(clean.decision(run_index), output)
        if truth is None:
            truth = as_place(output) * 0 + clean.UNLABELLED
    return Item(
        truth,
        output,
        runs=block.get(clean.runs(run_index)),
        size=block.get(clean.SIZE),
        gold=block.get(clean.gold(run_index)),
        is_one_label=clean.ITEMS in block,
    )


def sample_of(items: Items, is_read_once: bool = False) -> Sample:
    if isinstance(items.rows, Mapping):
        return Sample(items, local_rows(items.rows, is_read_once))
    native = (items.rows.drop(items.only_shown) if items.shown else items.rows).to_native()
    if type(native).__module__.startswith("pyspark"):
        from tarazu.summarize.spark import SparkRows

        return Sample(items, SparkRows(native, native.columns))
    return Sample(items, local_rows(native))
