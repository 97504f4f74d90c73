"""The report of a comparison: effect, sample size and evidence, kept apart."""

from collections.abc import Iterator
from math import comb

from tarazu.render.view import Block, Bullets, Cell, Column, Finding, Heading, Paragraph, Row, Table, Tone
from tarazu.render.views import common
from tarazu.render.views.common import figures, intervals, table, with_interval, words
from tarazu.results import Comparison, Result
from tarazu.results.comparison import Margin, Model, PairedTable
from tarazu.wording.text import Text
from tarazu.wording.words import Unit, Words

_MOST_TERMS = 12
_MOST_DIGITS = 24


def units(result: Result, binary: bool) -> tuple[Unit, Unit, str]:
    """Those of a score and of a difference, and the score's name."""
    if not binary:
        return "score", "change", "metric.mean"
    name = "error-rate" if result.settings.get("lower_is_better") else result.settings.get("metric", "accuracy")
    return "share", "points", f"metric.{name}"


def comparison_blocks(result: Comparison, say: Words) -> Iterator[Block]:
    yield finding(result, say)
    if result.margin:
        yield Paragraph(_margin(result, result.margin, say))
    yield Heading(say("compare.effect"))
    yield from effect(result, say)
    yield Heading(say("compare.sample"))
    yield Paragraph(_sample(result, say))
    if result.table:
        yield _paired_table(result.table, say)
    if not result.difference.undefined:
        yield Heading(say("compare.evidence"))
        yield from _evidence(result, say)
    if result.slices:
        yield from _slices(result, say)
    yield from common.closing(say, result, _assumptions(result, say))


def finding(result: Comparison, say: Words) -> Finding:
    unit, _, metric = units(result, result.table is not None)
    for model in (result.a, result.b):
        if model.score.undefined:
            return Finding(
                say("compare.undefined", metric=say(metric), name=model.name, why=model.score.undefined), "unsure"
            )
    if result.verdict == "inconclusive":
        alternative = result.settings.alternative
        a, b = (result.b, result.a) if alternative == "a-better" else (result.a, result.b)
        key = "compare.inconclusive" if alternative == "two-sided" else "compare.inconclusive_one_sided"
        return Finding(say(key, a=a.name, b=b.name, count=result.n), "unsure")
    tone: Tone = "good" if result.verdict == "b_better" else "bad"
    scores = {f"score_{side}": say.amount(model.score.value, unit, result.difference) for side, model in _sides(result)}
    return Finding(
        say(f"compare.{result.verdict}", a=result.a.name, b=result.b.name, metric=say(metric), **scores), tone
    )


def _sides(result: Comparison) -> tuple[tuple[str, Model], ...]:
    return ("a", result.a), ("b", result.b)


def _amount(result: Comparison, value: float, say: Words) -> Text:
    if result.table is None:
        return say.number(float(f"{value:.3g}"))
    return say("common.points", count=float(f"{100 * value:.3g}"))


def _margin(result: Comparison, margin: Margin, say: Words) -> Text:
    key = (
        "equivalent"
        if margin.equivalent
        else "not_worse"
        if margin.not_worse
        else "worse"
        if margin.worse
        else "cannot_tell"
    )
    if key == "cannot_tell" and result.settings.alternative == "a-better":
        key = "cannot_tell_one_sided"
    return say(f"compare.{key}", a=result.a.name, b=result.b.name, margin=_amount(result, margin.value, say))


def effect(result: Comparison, say: Words) -> Iterator[Block]:
    unit, change, metric = units(result, result.table is not None)
    band = (-result.margin.value, result.margin.value) if result.margin else None
    title = with_interval(say, say("compare.points" if change == "points" else "compare.difference"), result)
    yield table(
        words(Text(), [say("common.b_minus_a")]),
        intervals(say, title, [result.difference], change, line=0, band=band),
        figures(say("common.exact"), [say.fraction(result.difference.exact)]),
        styles=["strong"],
        legend=Text.joined(" ", map(say, ["compare.zero_line", "compare.margin_band"][: 2 if band else 1])),
    )
    names = [say(f"common.model_{side}", name=model.name) for side, model in _sides(result)]
    scores = [result.a.score, result.b.score]
    yield table(
        words(Text(), names),
        intervals(say, with_interval(say, say(metric), result).capitalized(), scores, unit),
        figures(say("common.exact"), (say.fraction(score.exact) for score in scores)),
    )
    yield common.undefined_reasons(say, zip(names, scores, strict=True))


def _sample(result: Comparison, say: Words) -> Text:
    if not result.clusters:
        return say("compare.items", count=result.n)
    effect, size = round(result.clusters.design_effect, 2), result.clusters.effective_n
    return say(
        "compare.clusters_of_metric" if result.settings.method == "jackknife" else "compare.clusters",
        n=result.n,
        count=result.clusters.count,
        effect=effect,
        size=round(size, size < 10),
    )


def _paired_table(cells: PairedTable, say: Words) -> Table:
    """The disagreements are shaded, since the test rests on them alone."""
    most = max(cells.only_a_right, cells.only_b_right, 1)
    only_a, only_b = (
        Cell(say.number(n), shade=0.15 + 0.85 * n / most) for n in (cells.only_a_right, cells.only_b_right)
    )
    return Table(
        [Column(Text()), Column(say("compare.b_right")), Column(say("compare.b_wrong"))],
        [
            Row([say("compare.a_right"), say.number(cells.both_right), only_a]),
            Row([say("compare.a_wrong"), only_b, say.number(cells.both_wrong)]),
        ],
    )


def evidence_line(result: Comparison, say: Words) -> Text:
    settings, exact = result.settings, say.fraction(result.p.exact)
    p = say("compare.p_exactly", p=say.p(result.p), exact=exact) if exact and result.p.value < 1 else say.p(result.p)
    return say(
        "compare.test" if result.verdict == "inconclusive" else "compare.test_rejects",
        test=say("test.weighted" if settings.get("weight") else f"test.{settings.method}").capitalized(),
        sides=say(f"sides.{settings.alternative}"),
        p=p,
        alpha=settings.alpha,
    )


def _evidence(result: Comparison, say: Words) -> Iterator[Block]:
    lines = [evidence_line(result, say)]
    if (odds := result.odds_ratio) and odds.undefined:
        lines.append(say("common.undefined_because", what=say("compare.the_odds_ratio"), why=odds.undefined))
    elif odds:
        lines.append(say("compare.odds_ratio", ratio=say.estimate(odds, "ratio")))
    if result.detectable is not None:
        lines.append(say("compare.detectable", amount=_amount(result, result.detectable, say)))
    elif result.verdict == "inconclusive" and result.table:
        lines.append(say("compare.nothing_detectable"))
    yield Paragraph(Text.joined(" ", lines))
    if result.settings.get("explain"):
        yield Heading(say("common.arithmetic"))
        yield Bullets(list(_arithmetic(result, say)))


def _arithmetic(result: Comparison, say: Words) -> Iterator[Text]:
    settings, cells = result.settings, result.table
    if cells is None or settings.method in ("t", "jackknife"):
        yield say(f"explain.{settings.method}")
        return
    b, c, n = cells.only_b_right, cells.only_a_right, result.n
    if result.difference.exact is not None:
        up, down = (c, b) if settings.get("lower_is_better") else (b, c)
        yield say("explain.difference", sum=say.figures(f"({up} - {down})/{n} = {result.difference.exact}"))
    yield say("explain.disagreements", count=b + c, b=b, c=c)
    if result.clusters and result.clusters.count < n:
        yield say("explain.clusters", effect=round(result.clusters.design_effect, 4))
    if settings.method == "score" and b + c:
        yield say("explain.score", sum=say.figures(f"({b} - {c})²/{b + c} = {(b - c) ** 2 / (b + c):.4g}"))
    elif result.p.exact is not None:
        last = {"two-sided": min(b, c), "b-better": c, "a-better": b}[settings.alternative]
        yield from _tail_terms(b + c, last, result, say)
    elif settings.method != "score":
        yield say("explain.beta")


def _tail_terms(m: int, last: int, result: Comparison, say: Words) -> Iterator[Text]:
    def short(number: int) -> str:
        return str(number) if number < 10**_MOST_DIGITS else f"{number:.6e}"

    places = range(last + 1) if last < _MOST_TERMS else (0, 1, None, last)
    half = "/2" * (result.settings.method == "mid-p")
    symbols = " + ".join("…" if at is None else f"C({m}; {at})" for at in places) + half
    values = " + ".join("…" if at is None else short(comb(m, at)) for at in places) + half
    yield say("explain.tail", sum=say.figures(f"{symbols} = {values}"), total=say.figures(f"2^{m} = {short(2**m)}"))
    twice = "2·" * (result.settings.alternative == "two-sided")
    product = f"{twice}({values})/{short(2**m)}"
    outcome = say.fraction(result.p.exact) or say.p(result.p)
    yield say(
        "explain.p", sum=say.figures(f"{f'min(1; {product})' if result.p.value == 1 else product} = {outcome[0].text}")
    )


def _slices(result: Comparison, say: Words) -> Iterator[Block]:
    _, change, _ = units(result, result.table is not None)
    slices = result.slices
    names = [say.name(*each.key) for each in slices]
    yield Heading(say("compare.slices", by=say.crossed(result.settings.by)))
    yield table(
        words(Text(), names),
        figures(say("common.items"), (say.number(each.n) for each in slices)),
        intervals(
            say,
            with_interval(say, say("common.b_minus_a"), result),
            [each.difference for each in slices],
            change,
            line=0,
        ),
        figures(say("compare.adjusted_p"), (say.p(each.p_adjusted) for each in slices)),
        words(say("compare.better"), (say(f"verdict.{each.verdict}") for each in slices)),
        styles=["plain" if each.verdict == "inconclusive" else "strong" for each in slices],
    )
    yield Paragraph(
        say("compare.slice_correction", correction=say(f"correction.{result.settings.correction}"), count=len(slices))
    )
    yield common.undefined_reasons(say, zip(names, (each.difference for each in slices), strict=True))


def _assumptions(result: Comparison, say: Words) -> Iterator[Text]:
    if result.verdict == "inconclusive":
        yield say("compare.not_equal")
    yield say("compare.meaning_of_p")
    yield common.independence(say, result.n, result.clusters.count if result.clusters else None)
    yield say(f"interval.{result.settings.method}", level=common.level(say, result))
    if result.table is None or result.settings.get("lower_is_better"):
        yield say("common.lower_is_better" if result.settings.get("lower_is_better") else "common.higher_is_better")
    if result.settings.get("truth"):
        yield say("common.reference_is_right")
