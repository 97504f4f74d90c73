"""The marks of every picture, as SVG placed in percent, so that they fill whatever box they are given."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from tarazu.render.view import Chart, Curve, Grid, Scale
from tarazu.results import Estimate

DASHES = ("none", "7 4", "2 4", "10 3 2 3")  # so that curves differ without their colours too
_MOST_DOTS = 25
_MOST_SIGNED = 16
_SIGNS = {"above": "▲", "below": "▽"}


def across(value: float, scale: Scale) -> str:
    return f"{100 * scale.position(value):.2f}%"


def down(value: float, scale: Scale) -> str:
    return f"{100 - 100 * scale.position(value):.2f}%"


def _upright(kind: str, value: float, scale: Scale) -> str:
    return f'<line class="{kind}" x1="{across(value, scale)}" x2="{across(value, scale)}" y2="100%"/>'


def _level(kind: str, value: float, scale: Scale) -> str:
    return f'<line class="{kind}" x2="100%" y1="{down(value, scale)}" y2="{down(value, scale)}"/>'


def backdrop(scale: Scale) -> str:
    marks = [_upright("tick", at, scale) for at, _ in scale.ticks]
    if scale.band:
        start, end = scale.band
        width = 100 * (scale.position(end) - scale.position(start))
        marks.append(f'<rect class="band" x="{across(start, scale)}" width="{width:.2f}%" height="100%"/>')
    if scale.line is not None:
        marks.append(_upright("line", scale.line, scale))
    return "".join(marks)


def dot_and_interval(estimate: Estimate, scale: Scale) -> str:
    """An unbounded end runs to the edge."""
    if estimate.value is None:
        return ""
    dot = f'<circle cx="{across(estimate.value, scale)}" cy="50%" r="4.5"/>'
    if estimate.low is None and estimate.high is None:
        return dot
    start = across(scale.low if estimate.low is None else estimate.low, scale)
    end = across(scale.high if estimate.high is None else estimate.high, scale)
    return f'<line class="interval" x1="{start}" x2="{end}" y1="50%" y2="50%"/>{dot}'


def curves(chart: Chart) -> str:
    marks = [_level("tick", at, chart.up) for at, _ in chart.up.ticks]
    if chart.across.line is not None:
        marks.append(_upright("line", chart.across.line, chart.across))
    if chart.up.line is not None:
        marks.append(_level("line", chart.up.line, chart.up))
    marks += [series(place, "".join(_curve(curve, chart))) for place, curve in enumerate(chart.curves)]
    return "".join(marks)


def series(place: int, marks: str) -> str:
    """Marks in the colour and dashes of one curve."""
    return f'<g class="series series-{place}" stroke-dasharray="{DASHES[place % len(DASHES)]}">{marks}</g>'


def key(place: int) -> str:
    return series(place, '<line class="path" x2="100%" y1="50%" y2="50%"/>')


def _curve(curve: Curve, chart: Chart) -> Iterator[str]:
    """The line breaks where a value is undefined."""
    points = [(across(x, chart.across), estimate) for x, estimate in curve.points]
    for (x1, first), (x2, second) in pairwise(points):
        if first.value is not None and second.value is not None:
            y1, y2 = down(first.value, chart.up), down(second.value, chart.up)
            yield f'<line class="path" x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}"/>'
    for x, estimate in points:
        if estimate.low is not None and estimate.high is not None:
            y1, y2 = down(estimate.low, chart.up), down(estimate.high, chart.up)
            yield f'<line class="whisker" x1="{x}" y1="{y1}" x2="{x}" y2="{y2}"/>'
        if estimate.value is not None:
            radius = 3 if len(points) <= _MOST_DOTS else 1.5
            yield f'<circle cx="{x}" cy="{down(estimate.value, chart.up)}" r="{radius}"/>'


def strips(grid: Grid) -> Iterator[str]:
    """The marks of each row of a grid. Neighbours of one kind are one rectangle, which keeps a large grid small."""
    count = len(grid.names)
    kinds = [{row: "self"} for row in range(count)]
    for row, lower in enumerate(grid.above):
        for column in lower:
            kinds[row][column], kinds[column][row] = "above", "below"
    for known in kinds:
        marks, start = [], 0
        for kind, run in groupby(map(known.get, range(count))):
            length = len(list(run))
            if kind:
                place = f'x="{100 * start / count:.2f}%" width="{100 * length / count:.2f}%"'
                marks.append(f'<rect class="{kind}" {place} height="100%"/>')
            start += length
        if count <= _MOST_SIGNED:
            marks += [_signed_cell(column, count, known.get(column, "")) for column in range(count)]
        yield "".join(marks)


def _signed_cell(column: int, count: int, kind: str) -> str:
    edge, middle = (f"{100 * (column + part) / count:.2f}%" for part in (0, 0.5))
    sign = f'<text class="{kind}" x="{middle}" y="50%">{_SIGNS[kind]}</text>' if kind in _SIGNS else ""
    return f'<line class="edge" x1="{edge}" x2="{edge}" y2="100%"/>{sign}'
