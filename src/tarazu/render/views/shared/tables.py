"""Building tables a column at a time."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tarazu.render.view import Bullets, Cell, Grid, Row, Scale, Style, Table, TableColumn
from tarazu.results import Estimate
from tarazu.wording.text import Text
from tarazu.wording.words import IN_HUNDREDTHS, Unit, Words

_STEPS = 4
_MOST_NAMED_IN_GRID = 8


class FilledColumn(NamedTuple):
    """A column of a table, with its cells."""

    column: TableColumn
    cells: Sequence[Cell]


def table(
    names: Iterable[Text],
    *series: FilledColumn,
    corner: Text | None = None,
    styles: Iterable[Style] | None = None,
    legend: Text | None = None,
    is_main: bool = False,
) -> Table:
    """Columns with nothing in them are left out."""
    kept = [each for each in series if any(cell.text for cell in each.cells)]
    rows = [Row(name, [each.cells[at] for each in kept]) for at, name in enumerate(names)]
    if styles is not None:
        rows = [row._replace(style=style) for row, style in zip(rows, styles, strict=True)]
    return Table(corner or Text(), [each.column for each in kept], rows, legend, is_main)


def strong_if(conditions: Iterable[object]) -> list[Style]:
    return ["strong" if condition else "plain" for condition in conditions]


def words(title: Text, cells: Iterable[Text]) -> FilledColumn:
    return FilledColumn(TableColumn(title, is_text=True), list(map(Cell, cells)))


def figures(title: Text, cells: Iterable[Text]) -> FilledColumn:
    return FilledColumn(TableColumn(title), list(map(Cell, cells)))


def estimates(say: Words, title: Text, values: Sequence[Estimate], unit: Unit) -> FilledColumn:
    """Values with their intervals, all to the digits that the widest deserves."""
    like = widest(values)
    return FilledColumn(TableColumn(title), [Cell(say.estimate(each, unit, like), each) for each in values])


def drawn(
    say: Words,
    title: Text,
    values: Sequence[Estimate],
    unit: Unit,
    include: Sequence[float] = (),
    line: float | None = None,
    band: tuple[float, float] | None = None,
    band_name: Text | None = None,
) -> FilledColumn:
    """Estimates that are also drawn, on an axis that shows them all, and `include` too."""
    shown = [*include, *(band or ()), *extent(values)]
    if line is not None:
        shown.append(line)
    scale = axis(say, shown, unit)._replace(line=line, band=band, band_name=band_name)
    return FilledColumn(TableColumn(title, scale), estimates(say, title, values, unit).cells)


def widest(values: Iterable[Estimate]) -> Estimate | None:
    return max((each for each in values if each.value is not None), key=width, default=None)


def width(estimate: Estimate) -> float:
    return 0 if estimate.low is None or estimate.high is None else estimate.high - estimate.low


def extent(values: Iterable[Estimate]) -> list[float]:
    return [end for each in values for end in (each.value, each.low, each.high) if end is not None]


def axis(say: Words, values: Iterable[float], unit: Unit) -> Scale:
    """Round ends, and a few round ticks."""
    finite = [value for value in values if math.isfinite(value)] or [0.0, 1.0]
    low, high = min(finite), max(finite)
    least_step = (high - low or abs(high) or 1) / _STEPS * (1 - 1e-9)
    magnitude = 10 ** math.floor(math.log10(least_step))
    step = next(size * magnitude for size in (1, 2, 2.5, 5, 10) if size * magnitude >= least_step)
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    ticks = [(at * step, _tick(say, at * step, unit)) for at in range(first, last + 1)]
    if max(len(label.plain()) for _, label in ticks) > 5:  # they would run into each other
        ticks = [ticks[0], ticks[-1]]
    return Scale(first * step, last * step, tuple(ticks))


def _tick(say: Words, value: float, unit: Unit) -> Text:
    if unit == "share":
        return say.percent(value)
    return say.number(float(f"{100 * value if unit in IN_HUNDREDTHS else value:.12g}"))


def undefined_reasons(say: Words, named: Iterable[tuple[Text, Estimate]]) -> Bullets:
    """One line for each reason, with all that it makes undefined."""
    reasons: dict[Text, dict[Text, None]] = {}
    for name, estimate in named:
        if estimate.undefined:
            reasons.setdefault(say.note(estimate.undefined), {})[name] = None
    return Bullets([say("common.undefined_because", what=say.listed(names), why=why) for why, names in reasons.items()])


def grid(say: Words, legend: Text, relation: Text, names: Sequence[Text], above: Sequence[Sequence[int]]) -> Grid:
    """Every pair that is shown to differ. Where names would be too many to list, their numbers stand for them."""
    places = [say.number(place) for place in range(1, len(names) + 1)]
    if len(names) <= _MOST_NAMED_IN_GRID:
        listed = table(names, words(relation, (say.listed(names[at] for at in sorted(lower)) for lower in above)))
    else:
        numbered = (Text.of(place, " ", name) for place, name in zip(places, names, strict=True))
        listed = table(numbered, words(relation, (say.listed(()) if not each else _runs(say, each) for each in above)))
    return Grid(legend, places, names, above, listed)


def _runs(say: Words, indexes: Sequence[int]) -> Text:
    """As in 3–7, 9."""
    places = {index + 1 for index in indexes}
    starts = sorted(place for place in places if place - 1 not in places)
    ends = sorted(place for place in places if place + 1 not in places)
    return Text.joined(say.script["comma"], (span(say, start, end) for start, end in zip(starts, ends, strict=True)))


def span(say: Words, first: int, last: int) -> Text:
    return say.figures(f"{first}–{last}" if first < last else str(first))
