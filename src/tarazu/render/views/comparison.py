"""The report of a comparison: effect, sample size and evidence, kept apart."""

from collections.abc import Iterator

from tarazu.render.view import Bullets, Cell, Heading, Paragraph, ReportBlock, Row, Table, TableColumn
from tarazu.render.views.findings import opening
from tarazu.render.views.paired.arithmetic import arithmetic
from tarazu.render.views.paired.parts import part_blocks
from tarazu.render.views.shared import sampling
from tarazu.render.views.shared.closing import closing, independence
from tarazu.render.views.shared.measures import confidence, in_unit, is_mixed, meaning, out_of, units, with_interval
from tarazu.render.views.shared.tables import drawn, figures, strong_if, table, undefined_reasons
from tarazu.results import Comparison
from tarazu.results.comparison import PairedTable
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def blocks(result: Comparison, say: Words) -> Iterator[ReportBlock]:
    yield opening(result.findings, say)
    if is_mixed(result.difference):
        yield Paragraph(say("compare.a_and_b", a=result.a.name, b=result.b.name))
    else:
        yield Heading(say("compare.effect"))
        yield from effect(result, say, is_main=True)
    yield from part_blocks(result, say)
    yield Heading(say("compare.sample"))
    if result.clusters and result.clusters.count < result.n:
        yield Paragraph(sampling.clusters_line(say, result.n, result.clusters))
    else:
        yield Paragraph(say("compare.items", count=result.n))
    if result.table:
        yield _wins(result.table, result, say) if result.metric.name == "win-rate" else _paired(result.table, say)
    yield from sampling.runs_and_judge(say, result, result.metric)
    if not result.difference.undefined:
        yield Heading(say("common.evidence"))
        yield Paragraph(Text.joined(" ", [evidence_line(result, say), *_further_evidence(result, say)]))
        if result.settings.get("explain"):
            yield Heading(say("common.arithmetic"))
            yield Bullets(list(arithmetic(result, say)))
            yield Heading(say("explain.for_a_paper"))
            yield Paragraph(sampling.for_a_paper(say, result))
    yield from closing(say, result, _assumptions(result, say))


def effect(result: Comparison, say: Words, is_main: bool) -> Iterator[ReportBlock]:
    unit, metric = units(result.metric), say.metric(result.metric.name)
    legend, band = say("compare.zero_line"), None
    if result.margin:
        legend, band = Text.of(legend, " ", say("compare.margin_band")), (-result.margin.value, result.margin.value)
    title = with_interval(say, in_unit(say, say("compare.difference"), unit.change), result)
    rows = {say("common.b_minus_a"): result.difference}
    if result.cautious != result.difference:
        rows[say("compare.cautious")] = result.cautious
    yield table(
        rows,
        drawn(say, title, list(rows.values()), unit.change, line=0, band=band),
        styles=strong_if(not place for place in range(len(rows))),
        legend=legend,
        is_main=is_main,
    )
    names = [say("common.model_a", name=result.a.name), say("common.model_b", name=result.b.name)]
    scores = [result.a.score, result.b.score]
    counts = [out_of(say, score, result.metric, result.n) for score in scores if _counts_items(result)]
    yield table(
        names,
        drawn(say, with_interval(say, metric, result), scores, unit.level),
        figures(say("common.items"), counts),
        is_main=is_main,
    )
    yield undefined_reasons(say, zip(names, scores, strict=True))


def _counts_items(result: Comparison) -> bool:
    """Whether each score is a count of items over their number."""
    is_averaged = result.tasks or result.runs or result.gold or result.settings.get("weight")
    return result.table is not None and not is_averaged


def _paired(cells: PairedTable, say: Words) -> Table:
    """The disagreements are shaded, since a test of accuracy rests on them alone."""
    most = max(cells.only_a_right, cells.only_b_right, 1)
    only_a, only_b = (
        Cell(say.number(count), shade=0.15 + 0.85 * count / most) for count in (cells.only_a_right, cells.only_b_right)
    )
    return Table(
        Text(),
        [TableColumn(say("compare.b_right")), TableColumn(say("compare.b_wrong"))],
        [
            Row(say("compare.a_right"), [Cell(say.number(cells.both_right)), only_a]),
            Row(say("compare.a_wrong"), [only_b, Cell(say.number(cells.both_wrong))]),
        ],
    )


def _wins(cells: PairedTable, result: Comparison, say: Words) -> Table:
    names = [say("compare.wins", name=result.a.name), say("compare.wins", name=result.b.name), say("compare.ties")]
    counts = cells.only_a_right, cells.only_b_right, cells.both_right + cells.both_wrong
    return table(names, figures(say("common.items"), map(say.number, counts)))


def evidence_line(result: Comparison, say: Words) -> Text:
    p, exact = say.p(result.p), say.fraction(result.p.exact)
    if exact and result.p.value < 1:
        p = say("compare.p_exactly", p=p, exact=exact)
    return say(
        "compare.test" if result.verdict == "inconclusive" else "compare.test_rejects",
        test=sampling.name_of_test(say, result).capitalized(),
        sides=say(f"sides.{result.settings.alternative}"),
        p=p,
        alpha=result.settings.alpha,
    )


def _further_evidence(result: Comparison, say: Words) -> Iterator[Text]:
    odds, unit = result.odds_ratio, units(result.metric).gap
    if odds and odds.undefined:
        yield say("common.undefined_because", what=say("compare.the_odds_ratio"), why=odds.undefined)
    elif odds and result.metric.name == "win-rate":
        yield say("compare.odds_of_winning", ratio=say.estimate(odds, "ratio"))
    elif odds:
        key = "compare.odds_ratio" if _counts_items(result) else "compare.weighted_odds_ratio"
        yield say(key, ratio=say.estimate(odds, "ratio"))
    if result.detectable is not None:
        yield say("compare.detectable", amount=say.size(result.detectable, unit))
    elif result.verdict == "inconclusive" and result.odds_ratio and _counts_items(result):
        yield say("compare.nothing_detectable")


def _assumptions(result: Comparison, say: Words) -> Iterator[Text]:
    metrics = [each.metric for each in (*result.tasks, *result.classes)]
    for metric in dict.fromkeys(metrics if is_mixed(result.difference) else [result.metric, *metrics]):
        yield from meaning(say, metric)
    if result.verdict == "inconclusive":
        yield say("compare.not_equal")
    yield say("compare.meaning_of_p")
    yield independence(say, result.n, result.clusters.count if result.clusters else None)
    if not is_mixed(result.difference):
        kind = result.settings.method if result.test == "mcnemar" else result.test
        interval = say(f"interval.{kind}", level=confidence(say, result))
        yield Text.of(interval, " ", say("interval.widened")) if result.runs or result.folds else interval
        if result.test in ("sign-flip-and-t", "bootstrap"):
            yield say("interval.cautious")
    yield from sampling.assumed_range(say, result, result.metric)
    if result.settings.get("truth"):
        yield say("common.reference_is_right")
