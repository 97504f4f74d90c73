"""BLEU and chrF at sacrebleu's defaults, from 0 to 100. sacrebleu tokenises each segment and counts its n-grams."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property, lru_cache
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from tarazu.common.limits import TEXTS_AT_A_TIME
from tarazu.common.reads import BETWEEN_REFERENCES, Reads
from tarazu.errors import OptionError
from tarazu.measures.base import ITEMS, UNSEEN, Array, Item, Sums, Terms, Unseen, ratio
from tarazu.measures.means import SCORE, Mean


class _OfNGrams(Mean):
    """The value comes from the summed counts. An item's SCORE is its segment's own, which only flips read."""

    reads = Reads.TRANSLATIONS
    range = scores = (0, 100)
    why_undefined = "empty_references"
    counts: ClassVar[list[str]]  # in sacrebleu's order

    @abstractmethod
    def scorer(self, sacrebleu: ModuleType) -> Any: ...

    def of_segments(self, counts: Sums) -> Array:
        return self.value(counts)

    @cached_property
    def _count(self) -> Callable[[str, str], list[int]]:
        """The models share each reference's n-grams. sacrebleu's own paired tests use these methods."""
        try:
            import sacrebleu
        except ImportError:
            raise OptionError("measures.needs_sacrebleu", metric=self.name) from None
        scorer = self.scorer(sacrebleu)

        @lru_cache(TEXTS_AT_A_TIME)
        def n_grams(references: str) -> Any:
            each = map(scorer._preprocess_segment, references.split(BETWEEN_REFERENCES))
            return scorer._extract_reference_info(list(each))

        @lru_cache(TEXTS_AT_A_TIME)
        def count(references: str, output: str) -> list[int]:
            return list(scorer._compute_segment_statistics(scorer._preprocess_segment(output), n_grams(references)))

        return count

    def terms(self, item: Item) -> Terms:
        table = np.array(list(map(self._count, item.truth, item.output)), np.int32).reshape(-1, len(self.counts))
        counts = dict(zip(self.counts, table.T, strict=True))
        return {**counts, SCORE: np.nan_to_num(self.of_segments(counts))}

    def unseen(self, sums: Sums, weight: Array, scores: tuple[float, float]) -> Unseen:
        """Further segments of the usual length, all wrong or all right."""
        share, value = ratio(UNSEEN * weight, sums[ITEMS] + UNSEEN * weight), self.value(sums)
        return Unseen(share * value, share * (100 - value))


class Bleu(_OfNGrams):
    """Papineni and others (2002). Orders without a match get ½ of one, then ¼, and so on, as in NIST's script."""

    name = "bleu"
    orders = (1, 2, 3, 4)
    counts: ClassVar = ["words", "length", *(f"matched{n}" for n in orders), *(f"given{n}" for n in orders)]

    def scorer(self, sacrebleu: ModuleType) -> Any:
        return sacrebleu.BLEU()

    def value(self, sums: Sums) -> Array:
        product, smoothing = np.ones(()), np.ones(())
        for order in self.orders:
            has_none = np.real(sums[f"matched{order}"]) == 0
            smoothing = np.where(has_none, smoothing / 2, smoothing)
            product = product * ratio(np.where(has_none, smoothing, sums[f"matched{order}"]), sums[f"given{order}"], 0)
        shortfall = ratio(sums["length"], sums["words"], 1) - 1
        brevity = np.exp(-np.where(np.real(shortfall) > 0, shortfall, 0))
        value = np.where(np.real(sums["matched1"]) > 0, 100 * brevity * product ** (1 / len(self.orders)), 0)
        return np.where(np.real(sums["length"]) > 0, value, np.nan)

    def of_segments(self, counts: Sums) -> Array:
        """An order that is longer than the segment is not held against it."""
        too_long = {f"{kind}{n}": counts[f"given{n}"] == 0 for kind in ("matched", "given") for n in self.orders[1:]}
        return self.value({name: count + too_long.get(name, 0) for name, count in counts.items()})


class CharacterF(_OfNGrams):
    """Popović (2015): F with β = 2, from precision and recall averaged over the orders that both sides have."""

    name = "chrf"
    orders = (1, 2, 3, 4, 5, 6)
    counts: ClassVar = [f"{kind}{n}" for n in orders for kind in ("given", "wanted", "matched")]

    def scorer(self, sacrebleu: ModuleType) -> Any:
        return sacrebleu.CHRF()

    def value(self, sums: Sums) -> Array:
        given, wanted, matched = (
            np.array([sums[f"{kind}{order}"] for order in self.orders]) for kind in ("given", "wanted", "matched")
        )
        orders = (np.real(given) > 0).sum(axis=0)  # sacrebleu counts none as given where none is wanted
        precision, recall = (ratio(ratio(matched, each, 0).sum(axis=0), orders, 0) for each in (given, wanted))
        return np.where(np.real(wanted[0]) > 0, ratio(500 * precision * recall, 4 * precision + recall, 0), np.nan)
