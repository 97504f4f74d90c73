"""The tables of an audit that have a row for each group."""

from collections.abc import Iterator, Sequence

from tarazu.render.view import Bullets, Folded, Paragraph, ReportBlock, Style, Table
from tarazu.render.views.groups.terms import Glossary
from tarazu.render.views.shared.measures import with_interval
from tarazu.render.views.shared.tables import FilledColumn, drawn, estimates, figures, table, undefined_reasons
from tarazu.results.audit import GAP_RATES, SCORE, Group, GroupTable, value_of
from tarazu.wording.text import Text
from tarazu.wording.words import Words

_OTHER_RATES = ("base_rate", "ppv", "accuracy")


def group_names(groups: Sequence[Group], say: Words) -> list[Text]:
    names = (say.name(*group.key) if group.key else say("groups.all") for group in groups)
    return [Text.of(name, "†") if group.set_aside else name for name, group in zip(names, groups, strict=True)]


def _by_group(terms: Glossary, found: GroupTable, *series: FilledColumn) -> Table:
    groups = (*found.groups, terms.audit.overall)
    styles: list[Style] = ["muted" if group.set_aside or not group.key else "plain" for group in groups]
    return table(group_names(groups, terms.say), *series, corner=terms.say.crossed(found.by), styles=styles)


def _rate(terms: Glossary, found: GroupTable, rate: str) -> FilledColumn:
    values = [value_of(group, rate) for group in (*found.groups, terms.audit.overall)]
    title = with_interval(terms.say, terms.rate_name(rate), terms.audit)
    return drawn(terms.say, title, values, terms.units(rate).level, include=() if rate == SCORE else (0, 1))


def main_rates(terms: Glossary, found: GroupTable) -> Iterator[ReportBlock]:
    """The score has a table of its own, and so have the rates."""
    say, groups = terms.say, (*found.groups, terms.audit.overall)
    sizes = figures(say("count.n"), (say.number(group.n) for group in groups))
    has_own_picture = found.controlled or found.sweep or any(group.calibration or group.impact for group in groups)
    for rates in ([SCORE], ["selection_rate", "tpr", "fpr"]):
        columns = [_rate(terms, found, rate) for rate in rates if rate in terms.scope.main_rates]
        if len(columns) == 1:
            columns.insert(0, sizes)
        if columns:
            yield _by_group(terms, found, *columns)._replace(is_main=not has_own_picture)
    remarks = []
    if found.missing_group:
        remarks.append(say("groups.missing", count=found.missing_group))
    if any(group.set_aside for group in groups):
        remarks.append(say("groups.set_aside"))
    yield Bullets([*remarks, *_undefined(terms, found, terms.scope.main_rates).items])


def _undefined(terms: Glossary, found: GroupTable, rates: Sequence[str]) -> Bullets:
    say, groups = terms.say, (*found.groups, terms.audit.overall)
    named = (
        (say("groups.rate_of", rate=terms.rate_name(rate), group=name), value_of(group, rate))
        for group, name in zip(groups, group_names(groups, say), strict=True)
        for rate in rates
        if value_of(group, rate).undefined
    )
    return undefined_reasons(say, named)


def further_rates(terms: Glossary, found: GroupTable) -> Iterator[ReportBlock]:
    """A rate that the headline is about is not folded."""
    say = terms.say
    if terms.scope.has_truth:
        lead = next((each.details for each in terms.audit.findings if each.code == "gap_shown"), None)
        is_headline = lead is not None and lead.by == found.by and lead.rate in _OTHER_RATES
        is_calibrated = any(group.calibration for group in found.groups)
        others = _other_rates(terms, found, is_main=is_headline)
        if is_headline:
            yield from others
        else:
            yield Folded(say("groups.more_rates"), others, in_text=terms.explain or is_calibrated)
    if not terms.scope.has_decisions:
        return
    yield Folded(say("groups.counts"), _counts(terms, found), in_text=terms.explain)
    if found.baseline and len(found.groups) > 1:
        title = say("groups.against", baseline=say.name(*found.baseline))
        is_asked = terms.explain or bool(terms.audit.settings.get("baseline"))
        yield Folded(title, _against_baseline(terms, found), in_text=is_asked)
    if terms.explain:
        yield Folded(say("common.arithmetic"), _arithmetic(terms, found), in_text=True)


def _other_rates(terms: Glossary, found: GroupTable, is_main: bool) -> Iterator[ReportBlock]:
    yield _by_group(terms, found, *(_rate(terms, found, rate) for rate in _OTHER_RATES))._replace(is_main=is_main)
    yield _undefined(terms, found, _OTHER_RATES)


def _counts(terms: Glossary, found: GroupTable) -> Iterator[ReportBlock]:
    say, groups = terms.say, (*found.groups, terms.audit.overall)
    rates = terms.scope.decision_rates
    if not terms.rows_count_alike:
        yield Paragraph(say("groups.weighted"))
    else:
        counted = (figures(terms.rate_name(r).capitalized(), [_out_of(say, g, r) for g in groups]) for r in rates)
        yield _by_group(terms, found, *counted)
    names = ["tp", "fp", "fn", "tn", "unlabelled", "left_out"] if terms.scope.has_truth else ["selected", "left_out"]
    columns = [figures(say("count.n"), (say.number(group.n) for group in groups))]
    for name in names:
        counts = [getattr(group.counts, name) for group in groups]
        if any(counts) or name not in ("unlabelled", "left_out"):
            columns.append(figures(say(f"count.{name}"), map(say.number, counts)))
    yield _by_group(terms, found, *columns)


def _out_of(say: Words, group: Group, rate: str) -> Text:
    count, total = group.counts.fraction(rate)
    return say("common.out_of", count=count, total=total) if value_of(group, rate).exact is not None else Text()


def _against_baseline(terms: Glossary, found: GroupTable) -> Iterator[ReportBlock]:
    say = terms.say
    groups = [group for group in found.groups if group.key != found.baseline and group.versus_baseline]
    differences, ratios = [], []
    for rate in terms.scope.decision_rates:
        title, contrasts = terms.rate_name(rate).capitalized(), [getattr(g.versus_baseline, rate) for g in groups]
        differences.append(drawn(say, title, [each.difference for each in contrasts], "points", line=0))
        ratios.append(estimates(say, title, [each.ratio for each in contrasts], "ratio"))
    yield Paragraph(say("groups.differences"))
    yield table(group_names(groups, say), *differences)
    yield Paragraph(say("groups.ratios"))
    yield table(group_names(groups, say), *ratios)


def _arithmetic(terms: Glossary, found: GroupTable) -> Iterator[ReportBlock]:
    say = terms.say
    if not terms.rows_count_alike:
        yield Paragraph(say("groups.weighted"))
        return
    groups = {group.key: group for group in found.groups}

    def fraction(key: tuple[str, ...] | None, rate: str | None) -> str:
        assert key and rate
        return "({}/{})".format(*groups[key].counts.fraction(rate))

    rates = ("selection_rate", *_OTHER_RATES, "tpr", "fpr") if terms.scope.has_truth else ("selection_rate",)
    lines = [say(f"formula.{rate}") for rate in rates]
    for name in GAP_RATES:
        gap, ratio = found.gaps[name], found.ratios[name]
        if gap.exact is not None:
            working = f"{fraction(gap.highest, gap.rate)} - {fraction(gap.lowest, gap.rate)} = {gap.exact}"
            lines.append(say("explain.gap", gap=terms.gap_name(name), sum=say.figures(working)))
        if ratio.exact is not None:
            working = f"{fraction(ratio.lowest, ratio.rate)} ÷ {fraction(ratio.highest, ratio.rate)} = {ratio.exact}"
            lines.append(say("explain.ratio", gap=terms.gap_name(name), sum=say.figures(working)))
    yield Bullets(lines)
