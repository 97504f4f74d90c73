"""How a measure and its intervals are spoken of."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tarazu.results import Estimate, Result
from tarazu.results.base import Metric
from tarazu.wording.text import Text
from tarazu.wording.words import Unit, Words


class Units(NamedTuple):
    level: Unit
    change: Unit  # signed
    gap: Unit


SHARES, NUMBERS = Units("share", "points", "gap"), Units("score", "change", "score")


def units(metric: Metric) -> Units:
    return SHARES if metric.unit == "share" else NUMBERS


def confidence(say: Words, result: Result) -> Text:
    return confidence_at(say, result.settings.alpha)


def confidence_at(say: Words, alpha: float) -> Text:
    return say.figures(f"{100 * (1 - alpha):.12g}%")


def with_interval(say: Words, title: Text, result: Result) -> Text:
    return say("common.with_interval", title=title.capitalized(), level=confidence(say, result))


def in_unit(say: Words, title: Text, unit: Unit) -> Text:
    return say("common.in_points", title=title) if unit in ("points", "gap") else title


def limits(say: Words, estimate: Estimate, unit: Unit) -> Text:
    """As in “between 2.1 and 7.9 points”."""
    low, high = (None if end is None else say.amount(end, unit, estimate) for end in (estimate.low, estimate.high))
    return say.with_unit(say.between(low, high), unit)


def has_interval(estimate: Estimate) -> bool:
    return estimate.low != estimate.high


def meaning(say: Words, metric: Metric) -> Iterator[Text]:
    """A line on what the measure is, if the catalogue has one."""
    direction = say("common.lower_is_better" if metric.lower_is_better else "common.higher_is_better")
    if of_runs := re.fullmatch(r"(pass[@^])(\d+)", metric.name):
        term, what = say.metric(metric.name), say(f"meaning.{of_runs[1]}K", count=int(of_runs[2]))
    elif percent := re.fullmatch(r"p([0-9]{1,2}(\.[0-9]{1,4})?)", metric.name):
        term, what = say.metric(metric.name), say("meaning.pNN", share=say.figures(f"{percent[1]}%"))
    elif say.has(f"meaning.{metric.name}"):
        term, what = say.glossed(f"metric.{metric.name}"), say(f"meaning.{metric.name}")
    else:
        yield Text.of(say.metric(metric.name).capitalized(), ": ", direction)
        return
    yield Text.of(say("common.means", term=term.capitalized(), meaning=what), " ", direction)


def answer_name(say: Words, answer: str | None) -> Text:
    return say("parts.no_class") if answer is None else say.name(answer)


def is_mixed(total: Estimate) -> bool:
    """Whether this is the total of tasks whose measures cannot be added up."""
    return total.undefined is not None and total.undefined.code == "mixed_measures"


def out_of(say: Words, share: Estimate, metric: Metric, n: int) -> Text:
    """A share of the items as a count, if it is one."""
    if share.exact is None or metric.name not in ("accuracy", "error-rate") or (share.exact * n).denominator > 1:
        return Text()
    return say("common.out_of", count=int(share.exact * n), total=n)
