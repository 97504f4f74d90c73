"""The report of a power calculation."""

from collections.abc import Iterator

from tarazu.render.view import Chart, Curve, Heading, ReportBlock
from tarazu.render.views.findings import opening
from tarazu.render.views.findings.power import as_chance
from tarazu.render.views.shared.closing import closing
from tarazu.render.views.shared.tables import axis, figures, strong_if, table
from tarazu.results import Estimate, Power
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def blocks(result: Power, say: Words) -> Iterator[ReportBlock]:
    yield opening(result.findings, say)
    points = sorted({*((point.n, point.power) for point in result.curve), (result.n, result.power)})
    curve = Curve(Text(), [(n, Estimate(power, None, None, None)) for n, power in points])
    across = axis(say, [0, *(n for n, _ in points)], "score")._replace(line=result.n)
    up = axis(say, [0, 1], "share")._replace(line=result.power)
    yield Heading(say("power.curve"))
    yield Chart(say("power.title"), [curve], across, up, say("common.items"), is_main=True)
    listed = sorted({*((point.n, point.power) for point in result.curve[1::2]), (result.n, result.power)})
    yield table(
        (say.number(n) for n, _ in listed),
        figures(say("power.title"), (as_chance(say, power) for _, power in listed)),
        corner=say("common.items"),
        styles=strong_if(n == result.n for n, _ in listed),
    )
    yield from closing(say, result, _assumptions(result, say))


def _assumptions(result: Power, say: Words) -> Iterator[Text]:
    if result.disagreement is None:
        yield say("power.method_from_pilot")
    else:
        yield say("power.method_with_clusters" if result.cluster_count else "power.method")
    yield say("power.no_observed_power")
    if result.design_effect == 1 and not result.cluster_count:
        yield say("power.independent")
