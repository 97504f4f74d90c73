"""An audit of scores: what happens at each threshold, and what each score means in each group."""

from collections.abc import Iterator, Sequence

from tarazu.render.view import Chart, Curve, Heading, Paragraph, ReportBlock
from tarazu.render.views.findings.scores import score_range
from tarazu.render.views.groups.terms import Glossary
from tarazu.render.views.shared.measures import confidence, in_unit
from tarazu.render.views.shared.tables import axis, estimates, extent, table
from tarazu.results import Estimate
from tarazu.results.audit import HEADLINE_GAPS, Group, GroupTable, Threshold
from tarazu.wording.text import Text
from tarazu.wording.words import Unit, Words

_MOST_CURVES = 8
_GROUPS_IN_A_TABLE = 3


def _largest(found: GroupTable) -> list[Group]:
    """As many groups as curves can be told apart, in the table's order."""
    kept = [group for group in found.groups if not group.set_aside]
    largest = {group.key for group in sorted(kept, key=lambda group: -group.n)[:_MOST_CURVES]}
    return [group for group in kept if group.key in largest]


def _chart(say: Words, title: Text, curves: Sequence[Curve], unit: Unit, across_title: Text) -> Chart:
    points = [point for curve in curves for point in curve.points]
    across = axis(say, [x for x, _ in points], "score")
    up = axis(say, [0, *extent(estimate for _, estimate in points)], unit)
    return Chart(title.capitalized(), curves, across, up, across_title, is_main=True)


def _left_off(terms: Glossary, found: GroupTable) -> Iterator[ReportBlock]:
    if len(_largest(found)) < len(found.groups):
        yield Paragraph(terms.say("scores.largest_only", count=len(_largest(found))))


def sweep_blocks(terms: Glossary, found: GroupTable) -> Iterator[ReportBlock]:
    say, sweep = terms.say, found.sweep
    if not sweep:
        return
    threshold, accuracy = say("scores.threshold"), say("rate.accuracy").capitalized()
    names = HEADLINE_GAPS if any(step.accuracy.value is not None for step in sweep) else HEADLINE_GAPS[:1]
    gaps = [
        Curve(say(f"gap.{name}").capitalized(), [(step.threshold, getattr(step.gaps, name)) for step in sweep])
        for name in names
    ]
    columns = [estimates(say, in_unit(say, name, "gap"), [gap for _, gap in points], "gap") for name, points in gaps]
    yield Heading(say("scores.sweep", by=say.crossed(found.by)))
    yield _chart(say, in_unit(say, say("audit.gap"), "gap"), gaps, "gap", threshold)
    rates = ["selection_rate"]
    if "equalized_odds" in names:
        rates += ["tpr", "fpr"]
        columns.insert(0, estimates(say, accuracy, [step.accuracy for step in sweep], "share"))
        yield _chart(say, accuracy, [Curve(Text(), [(s.threshold, s.accuracy) for s in sweep])], "share", threshold)
    for rate in rates:
        yield _chart(say, say(f"rate.{rate}"), _curves_by_group(say, found, sweep, rate), "share", threshold)
    yield table((say.number(step.threshold) for step in sweep), *columns, corner=threshold)
    rule = "scores.selected_below" if terms.audit.settings.get("lower_is_better") else "scores.selected_from"
    yield Paragraph(Text.of(say(rule), " ", say("scores.pointwise", level=confidence(say, terms.audit))))
    yield from _left_off(terms, found)


def _curves_by_group(say: Words, found: GroupTable, sweep: Sequence[Threshold], rate: str) -> list[Curve]:
    points: dict[tuple[str, ...], list[tuple[float, Estimate]]] = {group.key: [] for group in _largest(found)}
    for step in sweep:
        for group in step.groups:
            if group.key in points:
                points[group.key].append((step.threshold, getattr(group.rates, rate)))
    return [Curve(say.name(*key), each) for key, each in points.items()]


def calibration_blocks(terms: Glossary, found: GroupTable) -> Iterator[ReportBlock]:
    say, groups = terms.say, [group for group in _largest(found) if group.calibration]
    if not groups:
        return
    title = say("scores.outcome_rate", outcome=terms.scope.positive)
    curves = [
        Curve(
            say.name(*group.key),
            [(e.mean_score, e.outcome_rate) for e in group.calibration if e.mean_score is not None],
        )
        for group in groups
    ]
    yield Heading(say("scores.calibration", by=say.crossed(found.by)))
    yield Paragraph(Text.of(say("scores.calibration_meaning"), " ", title, "."))
    yield _chart(say, title, curves, "share", say("scores.score"))
    for start in range(0, len(groups), _GROUPS_IN_A_TABLE):
        yield _calibration_table(say, groups[start : start + _GROUPS_IN_A_TABLE])
    pooled = []
    if (gap := found.calibration_gap) and not gap.undefined:
        size = say.with_unit(say.estimate(gap, "gap"), "gap")
        shown = say("common.yes" if gap.established else "common.no")
        pooled = [say("scores.calibration_gap", size=size, shown=shown)]
    yield Paragraph(Text.joined(" ", [say("scores.pointwise", level=confidence(say, terms.audit)), *pooled]))
    yield from _left_off(terms, found)


def _calibration_table(say: Words, groups: Sequence[Group]) -> ReportBlock:
    bins = {each.lowest_score: each for group in groups for each in group.calibration}
    levels, empty = sorted(bins), Estimate(None, None, None, None)
    columns = []
    for group in groups:
        rates = {each.lowest_score: each.outcome_rate for each in group.calibration}
        columns.append(estimates(say, say.name(*group.key), [rates.get(level, empty) for level in levels], "share"))
    return table(
        (score_range(say, level, bins[level].highest_score) for level in levels), *columns, corner=say("scores.score")
    )
