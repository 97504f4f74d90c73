"""A report before it has a format: blocks of text in which the user's words are marked apart from ours."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tarazu.results import Estimate
from tarazu.wording.text import Text

Tone = Literal["good", "bad", "unsure", "plain"]


class Scale(NamedTuple):
    """The axis of a column of intervals."""

    low: float
    high: float
    ticks: tuple[tuple[float, Text], ...]
    line: float | None = None  # no difference, or a limit
    band: tuple[float, float] | None = None  # a margin, or what a rule allows


class Cell(NamedTuple):
    text: Text
    drawn: Estimate | None = None
    shade: float = 0


class Row(NamedTuple):
    cells: Sequence[Text | Cell]
    style: str = "plain"  # or strong, or muted


class Column(NamedTuple):
    title: Text
    scale: Scale | None = None
    is_text: bool = False


@dataclass(frozen=True)
class Table:
    """The first column names the rows."""

    columns: Sequence[Column]
    rows: Sequence[Row]
    legend: Text | None = None  # of its pictures, so only for a page


@dataclass(frozen=True)
class Heading:
    text: Text


@dataclass(frozen=True)
class Finding:
    text: Text
    tone: Tone


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Command:
    """How to get the report again. A terminal has just seen it."""

    title: Text
    line: str


@dataclass(frozen=True)
class Grid:
    """Which model beats which. Only a page draws it."""

    title: Text
    legend: Text
    models: Sequence[tuple[Text, Text]]  # each one's place and name
    beats: Sequence[Sequence[int]]


@dataclass(frozen=True)
class Curve:
    """Only a page draws it."""

    description: Text
    points: Sequence[tuple[float, float]]
    marked: tuple[float, float]
    across: Scale
    up: Scale
    across_title: Text


@dataclass(frozen=True)
class Folded:
    """Detail that a page or a comment shows on request."""

    title: Text
    blocks: Sequence["Block"]
    in_text: bool


Block = Table | Heading | Finding | Paragraph | Bullets | Command | Grid | Curve | Folded


@dataclass(frozen=True)
class View:
    lang: str
    is_rtl: bool
    title: Text
    blocks: Sequence[Block]


def cell_of(content: Text | Cell) -> Cell:
    return content if isinstance(content, Cell) else Cell(content)
