"""The tables of an audit that have a row for each group."""

from collections.abc import Iterator, Sequence

from tarazu.render.view import Block, Bullets, Folded, Heading, Paragraph
from tarazu.render.views import common
from tarazu.render.views.common import Series, figures, intervals, table, words
from tarazu.results import Audit
from tarazu.results.audit import GAP_RATES, RATES, Counts, Group, GroupTable
from tarazu.wording.text import Text
from tarazu.wording.words import Words

_MAIN, _OTHER = ("selection_rate", "tpr", "fpr"), ("base_rate", "ppv", "accuracy")


def group_names(groups: Sequence[Group], say: Words) -> list[Text]:
    return [
        Text.of(say.name(*group.key), " †" * group.set_aside) if group.key else say("groups.all") for group in groups
    ]


def group_blocks(found: GroupTable, audit: Audit, has_truth: bool, say: Words) -> Iterator[Block]:
    groups = [*found.groups, audit.overall]
    names = words(Text(), group_names(groups, say))
    styles = ["muted" if group.set_aside or not group.key else "plain" for group in groups]

    def rates(chosen: Sequence[str], drawn: bool) -> Iterator[Series]:
        for rate in chosen:
            estimates = [getattr(group.rates, rate) for group in groups]
            yield intervals(say, say(f"short.{rate}"), estimates, "share", drawn, include=[0, 1])

    def counts(*chosen: str) -> Iterator[Series]:
        for name in chosen:
            values = [group.n if name == "n" else getattr(group.counts, name) for group in groups]
            if any(values) or name not in ("unlabelled", "left_out"):
                yield figures(say(f"count.{name}"), map(say.number, values))

    shown = _MAIN + _OTHER if has_truth else _MAIN[:1]
    if has_truth:
        yield table(names, *rates(_MAIN, drawn=True), styles=styles)
        yield table(names, *counts("n", "tp", "fp", "fn", "tn", "unlabelled", "left_out"), styles=styles)
    else:
        yield table(names, *counts("n", "selected", "left_out"), *rates(shown, drawn=True), styles=styles)
    undefined = (
        (say("groups.rate_of", rate=say(f"rate.{rate}"), group=name), getattr(group.rates, rate))
        for group, name in zip(groups, names.cells, strict=True)
        for rate in shown
        if getattr(group.rates, rate).undefined
    )
    remarks = [say("groups.missing", count=found.missing_group)] * bool(found.missing_group)
    remarks += [say("groups.set_aside")] * any(group.set_aside for group in groups)
    yield Bullets([*remarks, *common.undefined_reasons(say, undefined).items])
    if has_truth:
        yield Folded(say("groups.more_rates"), [table(names, *rates(_OTHER, drawn=False), styles=styles)], in_text=True)
    if found.baseline and len(found.groups) > 1:
        title = say("groups.against", baseline=say.name(*found.baseline))
        yield Folded(title, list(_against_baseline(found, shown[:3], say)), in_text=bool(audit.settings.baseline))
    if audit.settings.impact:
        yield from _impact(found, say)
    if audit.settings.explain:
        yield Heading(say("common.arithmetic"))
        yield from _arithmetic(found, RATES if has_truth else shown, say)


def _against_baseline(found: GroupTable, rates: Sequence[str], say: Words) -> Iterator[Block]:
    groups = [group for group in found.groups if group.key != found.baseline]
    names = words(Text(), group_names(groups, say))
    contrasts = {rate: [getattr(group.versus_baseline, rate) for group in groups] for rate in rates}
    yield Paragraph(say("groups.differences"))
    yield table(
        names,
        *(
            intervals(say, say(f"short.{rate}"), [c.difference for c in each], "points", line=0)
            for rate, each in contrasts.items()
        ),
    )
    yield Paragraph(say("groups.ratios"))
    yield table(
        names,
        *(
            intervals(say, say(f"short.{rate}"), [c.ratio for c in each], "ratio", drawn=False)
            for rate, each in contrasts.items()
        ),
    )


def _impact(found: GroupTable, say: Words) -> Iterator[Block]:
    impacts = [group.impact for group in found.groups if group.impact]
    names = group_names(found.groups, say)
    tested = [each if each.ratio.low != each.ratio.high else None for each in impacts]  # not the highest group itself
    yield Heading(say("groups.impact", by=say.crossed(found.by)))
    yield table(
        words(Text(), names),
        intervals(say, say("groups.impact_ratio"), [each.ratio for each in impacts], "ratio", include=[0, 1], line=0.8),
        words(
            say("groups.flag"),
            (
                Text() if each.ratio.undefined else say(f"common.{'yes' if each.below_four_fifths else 'no'}")
                for each in impacts
            ),
        ),
        styles=["strong" if each.below_four_fifths else "plain" for each in impacts],
        legend=say("groups.four_fifths_line"),
    )
    tests = table(
        words(Text(), (name for name, each in zip(names, tested, strict=True) if each)),
        figures(
            say("groups.z"), (Text() if each.z is None else say.figures(f"{each.z:.2f}") for each in tested if each)
        ),
        figures(say("groups.fisher"), (say.p(each.fisher_p) if each.fisher_p else Text() for each in tested if each)),
        figures(
            say("compare.adjusted_p"),
            (say.p(each.fisher_p_adjusted) if each.fisher_p_adjusted else Text() for each in tested if each),
        ),
        figures(
            say("groups.shortfall"),
            (Text() if each.shortfall is None else say.figures(f"{each.shortfall:,.1f}") for each in tested if each),
        ),
    )
    if len(tests.columns) > 1:
        yield tests
    yield common.undefined_reasons(say, zip(names, (each.ratio for each in impacts), strict=True))


def _fractions(counts: Counts, n: int) -> dict[str, tuple[int, int]]:
    tp, fp, fn, tn = counts.tp, counts.fp, counts.fn, counts.tn
    tops = counts.selected, tp + fn, tp, fp, fn, tn, tp, tn, tp + tn
    labelled = tp + fp + fn + tn
    bottoms = n, labelled, tp + fn, fp + tn, tp + fn, fp + tn, tp + fp, fn + tn, labelled
    return dict(zip(RATES, zip(tops, bottoms, strict=True), strict=True))


def _arithmetic(found: GroupTable, rates: Sequence[str], say: Words) -> Iterator[Block]:
    fractions = {group.key: _fractions(group.counts, group.n) for group in found.groups}
    yield table(
        words(Text(), group_names(found.groups, say)),
        *(
            figures(say(f"formula.{rate}"), (say.figures("{}/{}".format(*each[rate])) for each in fractions.values()))
            for rate in rates
        ),
    )
    lines = []
    for name in GAP_RATES:
        for kind, value in (("gap", getattr(found.gaps, name)), ("ratio", getattr(found.ratios, name))):
            if value.exact is not None:
                high, low = ("{}/{}".format(*fractions[key][value.rate]) for key in (value.highest, value.lowest))
                working = f"{high} - {low}" if kind == "gap" else f"{low} ÷ {high}"
                lines.append(
                    say(f"explain.{kind}", gap=say(f"gap.{name}"), sum=say.figures(f"{working} = {value.exact}"))
                )
    is_weighted = any(group.n and group.rates.selection_rate.exact is None for group in found.groups)
    yield Bullets([say("explain.weighted")] if is_weighted else lines)
