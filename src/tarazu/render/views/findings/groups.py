"""The phrases that an audit's findings share."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tarazu.render.views.findings import entry
from tarazu.render.views.shared.measures import SHARES, Units, units
from tarazu.render.views.shared.tables import widest
from tarazu.results import Estimate, Finding
from tarazu.results.audit import SCORE, rates_in
from tarazu.results.base import Metric
from tarazu.wording.text import Text
from tarazu.wording.words import Words

_SCALES = (100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000)


@dataclass
class Names:
    """Of rates and gaps. `column` is the one that the audit's measure is of."""

    say: Words
    metric: Metric | None
    column: str | None

    def units(self, rate_or_gap: str) -> Units:
        return units(self.metric) if rate_or_gap == SCORE and self.metric else SHARES

    def rate_name(self, rate: str) -> Text:
        if rate != SCORE or self.metric is None:
            return self.say(f"rate.{rate}")
        if self.metric.name == "mean" and self.column is not None:
            return self.say("terms.mean_of", column=self.column)
        return self.say.metric(self.metric.name)

    def gap_name(self, name: str) -> Text:
        return self.rate_name(SCORE) if name == SCORE else self.say(f"gap.{name}")

    def compared(self, gap: str) -> Text:
        """What a gap is a gap in."""
        return Text.joined(self.say("common.or"), map(self.rate_name, rates_in(gap)))


class Phrases:
    """Of one finding. Details with the same name mean the same in every subject."""

    def __init__(self, finding: Finding, say: Words) -> None:
        self.finding, self.details, self.say = finding, finding.details, say
        self.names = Names(say, self.details.get("metric"), self.details.get("column"))

    def entry(self, **blanks: Any) -> Text:
        """The finding's own sentence, after the model or class that it is said of."""
        details, say = self.details, self.say
        sentence = entry(self.finding, say, **dict(self._usual_blanks()) | blanks)
        part = next((part for part in ("model", "class") if part in details), None)
        return say(f"audit.of_{part}", name=details[part], sentence=sentence) if part else sentence

    def _usual_blanks(self) -> Iterator[tuple[str, Text]]:
        details = self.details
        yield from ((name, self.say.crossed(details[name])) for name in ("by", "control") if name in details)
        if "gap" in details:
            yield "rates", self.names.compared(details.gap)
        if isinstance(details.get("gaps"), Mapping):
            yield "limits", self.ruled_out(details.gaps)
        if "rate" in details:
            yield "rate", self.names.rate_name(details.rate)
            yield from self.pair().items()
        if "values" in details:
            yield "contrast", self.contrast()

    def pair(self) -> dict[str, Text]:
        one, other = self.details.groups
        return {"one": self.say.name(*one), "other": self.say.name(*other)}

    def contrast(self) -> Text:
        """Two groups' figures side by side: as plain frequencies, unless they are scores."""
        details, say = self.details, self.say
        first, second = (v if isinstance(v, Estimate) else Estimate(v, None, v, v) for v in details["values"])
        if details.rate == SCORE:
            unit, like = self.names.units(SCORE).level, widest([first, second])
            amounts = {"first": say.amount(first.value, unit, like), "second": say.amount(second.value, unit, like)}
            return say("audit.scores", metric=self.names.rate_name(SCORE), **amounts, **self.pair())
        scale = _scale(first, second)
        figures = {"first": round((first.value or 0) * scale), "second": round((second.value or 0) * scale)}
        key = "audit.frequencies_among" if details.among else "audit.frequencies"
        return say(key, among=details.among, event=details.event, scale=scale, **figures, **self.pair())

    def sizes(self) -> Text:
        """How large the difference is, and how large at the least."""
        details, say, unit = self.details, self.say, self.names.units(self.details.rate).gap
        like = Estimate(details.difference, None, details.at_least, None)
        return say("audit.sizes", size=say.size(like.value, unit, like), least=say.amount(like.low, unit, like))

    def backing(self) -> Text:
        """The rate's name, the size of the difference, and the counts behind it."""
        say, about = self.say, {"rate": self.names.rate_name(self.details.rate), "sizes": self.sizes()}
        if not self.details.get("counts"):
            return say("audit.backing", **about)
        first, second = (say("common.out_of", count=count, total=total) for count, total in self.details.counts)
        return say("audit.backing_with_counts", first=first, second=second, **about)

    def ruled_out(self, gaps: Mapping[str, Estimate]) -> Text:
        """As in “at most 4.1 points in selection rate”, for each gap."""
        say, names = self.say, self.names
        parts = (
            say("audit.at_most", most=say.size(gap.high, names.units(name).gap, gap), rates=names.compared(name))
            for name, gap in gaps.items()
        )
        return Text.joined(say("common.and"), parts)


def _scale(first: Estimate, second: Estimate) -> int:
    """100, unless rounding to that would make a rate look like none or all, or hide an established difference."""
    shares = first.value or 0, second.value or 0
    is_apart = (first.low or 0) > (second.high or 1) or (second.low or 0) > (first.high or 1)
    for scale in _SCALES:
        keeps_ends = all(share in (0, 1) or 0 < round(share * scale) < scale for share in shares)
        keeps_difference = abs(shares[0] - shares[1]) * scale >= 3 or (not is_apart and max(shares) * scale >= 5)
        if keeps_ends and (keeps_difference or shares[0] == shares[1]):
            break
    return scale
