"""The kinds of value that a measure may ask for."""

from enum import Enum, auto

BETWEEN_REFERENCES = "\x1e"  # ASCII's record separator


class Reads(Enum):
    """What an item's `truth` and each model's `output` hold once they are clean."""

    LABELS = auto()
    """Integers that are equal where the model is right. Nothing else is promised, so free text is not limited."""

    CLASSES = auto()
    """The reference's classes as codes from 0. An answer that is none of them is OTHER."""

    DECISIONS = auto()
    """1 for positive and 0 for negative. A stray answer, or a missing one that counts as wrong, is 1 − truth."""

    RANKS = auto()
    """A truth of 1 or 0, and any finite score, higher for the positive class."""

    PROBABILITIES = auto()
    """A truth of 1 or 0, and a score from 0 to 1. Here and in RANKS, class probabilities give one for each class."""

    NUMBERS = auto()
    """Finite numbers on both sides."""

    TEXTS = auto()
    """Folded texts with single spaces between their words. An empty output is a text."""

    TRANSLATIONS = auto()
    """Texts as they were written. Several references have BETWEEN_REFERENCES between them."""

    CELLS = auto()
    """Whatever the user gave, on both sides. A list or a record is JSON."""

    SCORES = auto()
    """No truth, and a finite score. Right and wrong are 1 and 0."""

    RUNS = auto()
    """No truth. `output` is how many of the item's `runs` passed."""
