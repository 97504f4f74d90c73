"""The report of a power calculation."""

from collections.abc import Iterator

from tarazu.render.view import Block, Chart, Curve, Heading, Opening
from tarazu.render.views.shared.closing import closing
from tarazu.render.views.shared.measures import units
from tarazu.render.views.shared.tables import axis, figures, strong_if, table
from tarazu.results import Estimate, Power
from tarazu.wording.text import Text
from tarazu.wording.words import Words

_NEARLY_SURE = 0.999


def blocks(result: Power, say: Words) -> Iterator[Block]:
    yield Opening(_answer(result, say), "plain", list(_given(result, say)))
    points = sorted({*((point.n, point.power) for point in result.curve), (result.n, result.power)})
    curve = Curve(Text(), [(n, Estimate(power, None, None, None)) for n, power in points])
    across = axis(say, [0, *(n for n, _ in points)], "score")._replace(line=result.n)
    up = axis(say, [0, 1], "share")._replace(line=result.power)
    yield Heading(say("power.curve"))
    yield Chart(say("power.title"), [curve], across, up, say("common.items"), is_main=True)
    listed = sorted({*((point.n, point.power) for point in result.curve[1::2]), (result.n, result.power)})
    yield table(
        (say.number(n) for n, _ in listed),
        figures(say("power.title"), (say.amount(min(power, _NEARLY_SURE), "share") for _, power in listed)),
        corner=say("common.items"),
        styles=strong_if(n == result.n for n, _ in listed),
    )
    yield from closing(say, result, _assumptions(result, say))


def _answer(result: Power, say: Words) -> Text:
    if result.settings.get("n") is None:
        key = "power.size"
    elif result.settings.get("difference") is None:
        key = "power.difference"
    else:
        key = "power.power"
    unit = units(result.metric).gap
    difference = say.with_unit(say.setting(float(f"{abs(result.difference):.3g}"), unit), unit)
    return say(key, n=result.n, difference=difference, power=say.amount(min(result.power, _NEARLY_SURE), "share"))


def _given(result: Power, say: Words) -> Iterator[Text]:
    yield say("power.meaning", alpha=result.settings.alpha, sides=say(f"sides.{result.settings.alternative}"))
    if result.disagreement is None:
        yield say("power.like_pilot", metric=say.metric(result.metric.name))
    else:
        yield say("power.disagreement", disagreement=say.percent(result.disagreement))
    if result.design_effect > 1:
        yield say("power.design_effect", effect=round(result.design_effect, 2))
    if result.cluster_count:
        yield say("power.clusters", count=result.cluster_count)


def _assumptions(result: Power, say: Words) -> Iterator[Text]:
    if result.disagreement is None:
        yield say("power.method_from_pilot")
    else:
        yield say("power.method_with_clusters" if result.cluster_count else "power.method")
    yield say("power.no_observed_power")
    if result.design_effect == 1 and not result.cluster_count:
        yield say("power.independent")
