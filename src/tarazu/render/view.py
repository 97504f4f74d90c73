"""A report before it has a format: blocks of text in which the user's words are marked apart from ours."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from tarazu.results import Estimate
from tarazu.results.base import Tone as Tone
from tarazu.wording.text import Text

Style = Literal["plain", "strong", "muted"]


class Scale(NamedTuple):
    """The axis of a picture."""

    low: float
    high: float
    ticks: tuple[tuple[float, Text], ...]
    line: float | None = None  # no difference, or a limit
    band: tuple[float, float] | None = None  # a margin, or what a rule allows
    band_name: Text | None = None  # a band that has a name is drawn in plain text too

    def position(self, value: float) -> float:
        """From 0 at the low end to 1 at the high end."""
        return min(1, max(0, (value - self.low) / (self.high - self.low)))


class Cell(NamedTuple):
    text: Text
    drawn: Estimate | None = None
    shade: float = 0


class Row(NamedTuple):
    name: Text
    cells: Sequence[Cell]
    style: Style = "plain"


class TableColumn(NamedTuple):
    title: Text
    scale: Scale | None = None
    is_text: bool = False


class Table(NamedTuple):
    corner: Text  # the title above the rows' names
    columns: Sequence[TableColumn]
    rows: Sequence[Row]
    legend: Text | None = None  # of its pictures
    is_main: bool = False  # part of the report's main picture

    def titles(self) -> list[Text]:
        return [self.corner, *(column.title for column in self.columns)]

    def texts(self) -> list[list[Text]]:
        return [[row.name, *(cell.text for cell in row.cells)] for row in self.rows]

    def holds_words(self) -> list[bool]:
        """For the names and then each column: whether it is words, rather than figures."""
        return [True, *(column.is_text for column in self.columns)]


class Heading(NamedTuple):
    text: Text


class Opening(NamedTuple):
    """The answer, and what a reader must know along with it."""

    headline: Text
    tone: Tone
    details: Sequence[Text] = ()


class Paragraph(NamedTuple):
    text: Text


class Bullets(NamedTuple):
    items: Sequence[Text]


class Command(NamedTuple):
    """How to get the report again. A terminal has just seen it."""

    title: Text
    line: str


class Grid(NamedTuple):
    """Which of some models or groups is shown to be above which. A format without pictures has the table."""

    legend: Text
    places: Sequence[Text]
    names: Sequence[Text]
    above: Sequence[Sequence[int]]
    table: Table


class Curve(NamedTuple):
    name: Text
    points: Sequence[tuple[float, Estimate]]


class Chart(NamedTuple):
    """Only a format with pictures shows it."""

    title: Text
    curves: Sequence[Curve]
    across: Scale
    up: Scale
    across_title: Text
    is_main: bool = False


class Folded(NamedTuple):
    """Detail that a page or a comment shows on request. As a generator, it costs nothing where it is left out."""

    title: Text
    blocks: Iterable["ReportBlock"]
    in_text: bool
    is_open: bool = False  # on a page


ReportBlock = Table | Heading | Opening | Paragraph | Bullets | Command | Grid | Chart | Folded


class View(NamedTuple):
    lang: str
    is_rtl: bool
    title: Text
    blocks: Sequence[ReportBlock]
