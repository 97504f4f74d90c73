"""The columns that are more than numbers."""

from tarazu.measures.base import Column
from tarazu.summarize.spark.expressions import Expression, formula


class SparkRanks:
    """A column of RANKS. Each slot is sorted on one executor."""

    def __init__(self, scores: Column, slot: Column, count: Column, weight: Column) -> None:
        self._scores, self._slot, self._count, self._weight = scores, slot, count, weight * count

    def _sum(self, values: Column, window: str) -> Expression:
        return formula(f"sum({{0}}) over (partition by {window})", values, self._slot, self._scores, is_step=True)

    def total(self, values: Column) -> Expression:
        return self._sum(values * self._weight, "{1}")

    def count(self, values: Column) -> Expression:
        return self._sum(values * self._count, "{1}")

    def below(self, values: Column, ties: float) -> Expression:
        so_far = self._sum(values * self._weight, "{1} order by {2} range unbounded preceding")
        return so_far if ties == 1 else so_far - (1 - ties) * self._sum(values * self._weight, "{1}, {2}")

    def above(self, values: Column, ties: float) -> Expression:
        return self.total(values) - self.below(values, 1 - ties)


_CHARACTER = "decode(unhex(concat(hex(55296 + place div 1024), hex(56320 + place % 1024))), 'UTF-16BE')"
"""The character at a place past U+10000, from its pair of surrogates."""


class SparkTexts:
    """A column of TEXTS."""

    def __init__(self, name: str) -> None:
        self._texts = Expression(f"`{name}`")
        self._words = formula("array_remove(split({}, ' '), '')", self._texts, is_step=True)

    def length(self, unit: str) -> Expression:
        if unit == "words":
            return formula("double(size({}))", self._words)
        return formula("double(length({}))", self._texts)

    def edits(self, other: "SparkTexts", unit: str) -> Expression:
        if unit == "words":
            return formula("double(levenshtein({}, {}))", self._spelt(self._words), self._spelt(other._words))
        return formula("double(levenshtein({}, {}))", self._texts, other._texts)

    def insertions(self, other: "SparkTexts", edits: Expression) -> None:
        """Spark's Levenshtein distance gives no alignment."""

    def _spelt(self, words: Expression) -> Expression:
        """A character for each word, from its first place among these words. All other words get the same one."""
        places = formula("transform({}, word -> array_position({}, word))", words, self._words)
        return formula(f"array_join(transform({{}}, place -> {_CHARACTER}), '')", places)
