"""Slots and entities."""

from tarazu.measures.classes import MicroF1


class SpanF1(MicroF1):
    """A span is right only if its ends and its type all are (Tjong Kim Sang and Buchholz 2000)."""

    name = "span-f1"
    why_undefined = "no_spans"
