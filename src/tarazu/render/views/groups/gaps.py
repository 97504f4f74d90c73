"""The gaps of one table of an audit, and the grid of every pair of groups that is shown to differ."""

from collections.abc import Iterator, Sequence
from itertools import chain

from tarazu.render.view import Bullets, Folded, Paragraph, ReportBlock
from tarazu.render.views.groups.terms import Glossary
from tarazu.render.views.shared.measures import in_unit, with_interval
from tarazu.render.views.shared.tables import drawn, estimates, grid, strong_if, table, undefined_reasons, words
from tarazu.results.audit import OWN_GAPS, Gap, GroupTable, value_of
from tarazu.wording.text import Text


def by_unit(terms: Glossary, names: Sequence[str]) -> list[list[str]]:
    """Gaps that can share an axis."""
    apart = [name for name in names if terms.units(name).gap != "gap"]
    return [each for each in (apart, [name for name in names if name not in apart]) if each]


def gap_blocks(terms: Glossary, found: GroupTable) -> Iterator[ReportBlock]:
    say = terms.say
    for names in by_unit(terms, terms.scope.gaps):
        unit, gaps = terms.units(names[0]).gap, [found.gaps[name] for name in names]
        title = with_interval(say, in_unit(say, say("audit.gap"), unit), terms.audit)
        yield table(
            (terms.gap_name(name).capitalized() for name in names),
            drawn(say, title, gaps, unit, include=[0]),
            estimates(say, say("audit.ratio"), [found.ratios[name] for name in names], "ratio"),
            words(say("audit.established"), (say("common.yes" if g.established else "common.no") for g in gaps)),
            styles=strong_if(gap.established for gap in gaps),
        )
    yield Bullets(list(_remarks(terms, found)))


def _remarks(terms: Glossary, found: GroupTable) -> Iterator[Text]:
    say, undefined = terms.say, []
    widened: set[tuple[str, ...]] = set()
    for name in terms.scope.gaps:
        title, gap = terms.gap_name(name), found.gaps[name]
        undefined.append((title, gap) if gap.undefined else (say("audit.ratio_of", gap=title), found.ratios[name]))
        if gap.among_defined and gap.among_defined.value is not None:
            unit = terms.units(name).gap
            yield say("audit.among_defined", gap=title, size=say.with_unit(say.estimate(gap.among_defined, unit), unit))
        if name in terms.scope.headline_gaps:
            widened.update(gap.widened_by)
    yield from undefined_reasons(say, undefined).items
    if widened and len(found.by) == 1:
        yield say("audit.widened", groups=tuple(sorted(widened)))


def pair_blocks(terms: Glossary, found: GroupTable) -> Iterator[ReportBlock]:
    """With two groups, the table of gaps has said it all."""
    say = terms.say
    gaps = {name: gap for name in terms.scope.gaps if (gap := found.gaps[name]).value and gap.highest and gap.lowest}
    if gaps:
        ends = table(
            (terms.gap_name(name).capitalized() for name in gaps),
            words(say("audit.rate"), (terms.rate_name(str(gap.rate)) for gap in gaps.values())),
            words(say("audit.highest"), (say.name(*gap.highest or ()) for gap in gaps.values())),
            words(say("audit.lowest"), (say.name(*gap.lowest or ()) for gap in gaps.values())),
        )
        yield Folded(say("audit.ends"), [ends], in_text=terms.explain)
    own = {rate: found.gaps[name].as_measured for rate, name in OWN_GAPS.items() if name in terms.scope.gaps}
    count = sum(gap.apart_count for gap in own.values())
    if count and len(found.groups) > 2:
        grids = (block for rate, gap in own.items() if gap.apart for block in _grid(terms, found, rate, gap))
        blocks = chain([Paragraph(say("audit.all_pairs"))], grids)
        yield Folded(say("audit.pairs", count=count), blocks, in_text=terms.explain)


def _grid(terms: Glossary, found: GroupTable, rate: str, gap: Gap) -> Iterator[ReportBlock]:
    say = terms.say
    paired = {key for pair in gap.apart for key in (pair.higher, pair.lower)}
    groups = [group for group in found.groups if group.key in paired]
    groups.sort(key=lambda group: value_of(group, rate).value or 0, reverse=True)
    places = {group.key: place for place, group in enumerate(groups)}
    above: list[list[int]] = [[] for _ in groups]
    for pair in gap.apart:
        above[places[pair.higher]].append(places[pair.lower])
    legend = say("audit.legend", rate=terms.rate_name(rate)).capitalized()
    relation = say("audit.higher_than", rate=terms.rate_name(rate)).capitalized()
    yield grid(say, legend, relation, [say.name(*group.key) for group in groups], above)
    if gap.apart_count > len(gap.apart):
        yield Paragraph(say("audit.pairs_cut", shown=len(gap.apart), count=gap.apart_count))
