"""The report of a power calculation."""

from collections.abc import Iterator

from tarazu.render.view import Block, Curve, Finding, Heading, Paragraph
from tarazu.render.views import common
from tarazu.render.views.common import figures, table
from tarazu.results import Power
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def power_blocks(result: Power, say: Words) -> Iterator[Block]:
    settings = result.settings
    asked = "size" if settings.n is None else "difference" if settings.difference is None else "power"
    difference = say("common.points", count=float(f"{100 * abs(result.difference):.3g}"))
    power = say.amount(result.power, "share")
    yield Finding(say(f"power.{asked}", n=result.n, difference=difference, power=power), "plain")

    given = [
        say(
            "power.given",
            disagreement=say.percent(result.disagreement),
            alpha=settings.alpha,
            sides=say(f"sides.{settings.alternative}"),
        )
    ]
    if result.design_effect > 1:
        given.append(say("power.design_effect", effect=round(result.design_effect, 2)))
    if result.cluster_count:
        given.append(say("power.clusters", count=result.cluster_count))
    yield Paragraph(Text.joined(" ", given))

    yield Heading(say("power.curve"))
    points = [(point.n, point.power) for point in result.curve]
    across, up = common.axis(say, [0, points[-1][0]], "score"), common.axis(say, [0, 1], "share")
    across = across._replace(high=points[-1][0], ticks=tuple(tick for tick in across.ticks if tick[0] <= points[-1][0]))
    yield Curve(say("power.curve"), points, (result.n, result.power), across, up, say("common.items"))
    listed = sorted({*points[1::2], (result.n, result.power)})
    yield table(
        figures(say("common.items"), (say.number(n) for n, _ in listed)),
        figures(say("power.title"), (say.amount(min(chance, 0.999), "share") for _, chance in listed)),
        styles=["strong" if n == result.n else "plain" for n, _ in listed],
    )
    assumptions = [say("power.method"), say("power.no_observed_power")]
    if result.design_effect == 1 and not result.cluster_count:
        assumptions.append(say("power.independent"))
    yield from common.closing(say, result, assumptions)
