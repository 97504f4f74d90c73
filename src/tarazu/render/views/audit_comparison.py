"""The report of two models' audits: is B's gap smaller, and what did that cost?"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tarazu.render.view import Block, Bullets, Folded, Heading, Opening, Paragraph, Tone
from tarazu.render.views import comparison
from tarazu.render.views.audit import assumptions, glossary, sample, table_blocks
from tarazu.render.views.groups.differences import established, firmest
from tarazu.render.views.groups.gaps import by_unit
from tarazu.render.views.groups.opening import opening, too_small
from tarazu.render.views.groups.terms import SCORE, Terms, gap_of
from tarazu.render.views.shared.closing import closing
from tarazu.render.views.shared.measures import confidence, has_interval, in_unit, limits, units, with_interval
from tarazu.render.views.shared.tables import drawn, figures, strong_if, table, undefined_reasons
from tarazu.results import AuditComparison, Comparison, Estimate
from tarazu.results.audit import ChangeTable, GroupChange, GroupTable
from tarazu.wording.text import Text
from tarazu.wording.words import Words

_LARGE_COST = 0.05
_LOPSIDED = 0.5  # B selects, or rejects, less than this part of what A does


class _Change(NamedTuple):
    name: str
    by: tuple[str, ...]
    a: Estimate
    b: Estimate
    change: Estimate

    @property
    def direction(self) -> str:
        if (self.change.low or 0) > 0:
            return "larger"
        return "smaller" if (self.change.high or 0) < 0 else "unsure"


def blocks(result: AuditComparison, say: Words) -> Iterator[Block]:
    terms = Terms(result.a, say, for_any_model=True)
    yield _opening(result, terms)
    yield Paragraph(say("change.sample", a=result.a.name, b=result.b.name, count=result.a.overall.n))
    for changes, a, b in zip(result.changes, result.a.tables, result.b.tables, strict=True):
        yield Heading(say("audit.gaps_by", by=say.crossed(changes.by)))
        yield from _gaps(terms, changes, a, b)
        if a.baseline:
            yield Folded(say("change.groups"), _groups(terms, changes, a.baseline), _in_full(result))
    for quality in filter(None, (result.score, result.accuracy)):
        yield Heading(say.metric(quality.metric.name).capitalized())
        yield from comparison.effect(quality, say, is_main=True)
        if not quality.difference.undefined:
            yield Paragraph(comparison.evidence_line(quality, say))
    for audit in (result.a, result.b):
        yield Folded(say("change.audit_of", name=audit.name), _own_audit(Terms(audit, say)), _in_full(result))
    yield from glossary(terms)
    yield from closing(say, result, [*assumptions(terms), say("change.method")])


def _own_audit(terms: Terms) -> Iterator[Block]:
    yield opening(terms)
    yield Paragraph(sample(terms))
    yield from table_blocks(terms)


def _in_full(result: AuditComparison) -> bool:
    """Whether the user asked for something that only each model's own audit shows."""
    asked = ("explain", "impact", "baseline", "control", "sweep", "calibration")
    return any(result.settings.get(option) for option in asked)


def _changes(names: Sequence[str], changes: ChangeTable, a: GroupTable, b: GroupTable) -> list[_Change]:
    return [
        _Change(name, changes.by, gap_of(a.gaps, name), gap_of(b.gaps, name), getattr(changes.gaps, name))
        for name in names
    ]


def _opening(result: AuditComparison, terms: Terms) -> Opening:
    """A gap that grew comes before one that shrank."""
    say = terms.say
    tables = zip(result.changes, result.a.tables, result.b.tables, strict=True)
    every = [change for each in tables for change in _changes(terms.headline_gaps, *each)]
    defined = [each for each in every if each.change.value is not None]
    costs = list(_costs(result, terms))
    if not defined:
        return Opening(say("audit.no_gap", why=every[0].change.undefined), "unsure", costs)
    larger, smaller = ([each for each in defined if each.direction == way] for way in ("larger", "smaller"))
    lead = next(iter(larger or smaller or defined))
    unsure = [each for each in defined if each.direction == "unsure" and each.by == lead.by]
    others = [each for each in (*larger, *smaller, *unsure) if each is not lead]
    headline = Text.joined(" ", [_sentence(lead, result, terms), *costs[:1]])
    details = [*costs[1:], *_how_sure(lead, terms)]
    backing = len(details)
    details += _reversal(result, terms)
    details += [_sentence(each, result, terms) for each in others if len(each.by) == 1 or each.direction == "larger"]
    return Opening(headline, _tone(result, bool(larger), bool(smaller)), [*details, *too_small(terms, None)], backing)


def _reversal(result: AuditComparison, terms: Terms) -> Iterator[Text]:
    """A gap has no sign, so its size can stay the same while two groups change places."""
    for a, b in zip(result.a.tables, result.b.tables, strict=True):
        before = {(each.rate, each.lower.key, each.higher.key) for each in established(terms, a)}
        turned = [each for each in established(terms, b) if (each.rate, each.higher.key, each.lower.key) in before]
        if turned:
            pair, say = firmest(turned), terms.say
            groups = {"now_higher": say.name(*pair.higher.key), "now_lower": say.name(*pair.lower.key)}
            yield say("change.reverses", a=result.a.name, b=result.b.name, rate=terms.rate_name(pair.rate), **groups)
            return


def _tone(result: AuditComparison, any_larger: bool, any_smaller: bool) -> Tone:
    """A smaller gap earns a tick only if no price is seen to have been paid for it."""
    qualities = [each for each in (result.accuracy, result.score) if each]
    is_worse = any(each.verdict == "a_better" for each in qualities)
    is_cheap = bool(qualities) and not is_worse and not any(map(_may_cost_much, qualities))
    if any_smaller and not any_larger and is_cheap and not _is_lopsided(result):
        return "good"
    return "bad" if (any_larger or is_worse) and not any_smaller else "unsure"


def _may_cost_much(quality: Comparison) -> bool:
    """Only a share has a scale on which to call a loss large. Any other measure must be shown to improve."""
    if quality.verdict == "b_better":
        return False
    worst = quality.difference.high if quality.metric.lower_is_better else quality.difference.low
    return quality.metric.unit != "share" or worst is None or abs(worst) > _LARGE_COST


def _is_lopsided(result: AuditComparison) -> bool:
    a, b = (audit.overall.rates.selection_rate.value for audit in (result.a, result.b))
    return a is not None and b is not None and (b < _LOPSIDED * a or 1 - b < _LOPSIDED * (1 - a))


def _sentence(change: _Change, result: AuditComparison, terms: Terms) -> Text:
    say, unit = terms.say, terms.units(change.name).gap
    return say(
        f"change.{change.direction}",
        a=result.a.name,
        b=result.b.name,
        rates=terms.compared(change.name),
        by=say.crossed(change.by),
        before=say.amount(change.a.value, unit, change.change),
        after=say.size(change.b.value, unit, change.change),
    )


def _how_sure(change: _Change, terms: Terms) -> Iterator[Text]:
    say = terms.say
    if has_interval(change.change):
        within = limits(say, change.change, terms.units(change.name).change)
        yield say("change.limits", limits=within, level=confidence(say, terms.audit))


def _costs(result: AuditComparison, terms: Terms) -> Iterator[Text]:
    """The first goes in the headline."""
    say = terms.say
    qualities = [each for each in (result.accuracy, result.score) if each and each.difference.value is not None]
    yield from (_quality(each, say) for each in qualities)
    if not qualities:
        yield say("change.cost_unknown")
    if _is_lopsided(result):
        a, b = (audit.overall.rates.selection_rate.value for audit in (result.a, result.b))
        key = {0.0: "change.selects_nobody", 1.0: "change.selects_everybody"}.get(b or 0.0, "change.lopsided")
        yield say(key, a=result.a.name, b=result.b.name, before=say.amount(a, "share"), after=say.amount(b, "share"))


def _quality(quality: Comparison, say: Words) -> Text:
    unit, difference = units(quality.metric), quality.difference
    return say(
        f"change.quality_{quality.verdict}",
        metric=say.metric(quality.metric.name),
        before=say.amount(quality.a.score.value, unit.level, difference),
        after=say.amount(quality.b.score.value, unit.level, difference),
        difference=say.with_unit(say.estimate(difference, unit.change), unit.change),
    )


def _gaps(terms: Terms, changes: ChangeTable, a: GroupTable, b: GroupTable) -> Iterator[Block]:
    say = terms.say
    for names in by_unit(terms, terms.gaps):
        unit, rows = terms.units(names[0]), _changes(names, changes, a, b)
        titles = [terms.gap_name(name) for name in names]
        title = with_interval(say, in_unit(say, say("common.b_minus_a"), unit.change), terms.audit)
        yield table(
            (each.capitalized() for each in titles),
            figures(say("change.a"), (say.amount(row.a.value, unit.gap) for row in rows)),
            figures(say("change.b"), (say.amount(row.b.value, unit.gap) for row in rows)),
            drawn(say, title, [row.change for row in rows], unit.change, line=0),
            styles=strong_if(row.direction != "unsure" for row in rows),
            is_main=True,
        )
        yield undefined_reasons(say, zip(titles, (row.change for row in rows), strict=True))
    if tiny := gap_of(a.gaps, terms.headline_gaps[0]).widened_by:
        yield Bullets([say("audit.widened", groups=tiny)])


def _groups(terms: Terms, changes: ChangeTable, baseline: tuple[str, ...]) -> Iterator[Block]:
    say, rates = terms.say, [rate for rate in terms.main_rates if rate != SCORE]

    def forest(groups: Sequence[GroupChange], values: dict[str, list[Estimate]]) -> Block:
        columns = []
        for rate, each in values.items():
            unit = terms.units(rate).change
            columns.append(drawn(say, in_unit(say, terms.rate_name(rate).capitalized(), unit), each, unit, line=0))
        return table((say.name(*group.key) for group in groups), *columns)

    groups = changes.groups
    yield Paragraph(say("change.own"))
    if scores := [group.score for group in groups if group.score]:
        yield forest(groups, {SCORE: scores})
    if rates:
        yield forest(groups, {rate: [getattr(group.rates, rate) for group in groups] for rate in rates})
    if rates and (others := [group for group in groups if group.key != baseline]):
        yield Paragraph(say("change.against", baseline=say.name(*baseline)))
        yield forest(others, {rate: [getattr(group.versus_baseline, rate) for group in others] for rate in rates})
