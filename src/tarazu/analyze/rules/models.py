"""A plan's rules on a score, and on a comparison."""

import math
from collections.abc import Mapping
from dataclasses import replace

from tarazu.analyze.rules.conditions import Allowed, Size, condition_on, outcome_of, rule_of
from tarazu.common.notes import Note, note
from tarazu.results.base import Estimate, Metric
from tarazu.results.check import Condition, Rule
from tarazu.results.comparison import Comparison, Part, Slice
from tarazu.results.score import Score, ScorePart, ScoreSlice


def _size(result: Score | Comparison, part: Slice | Part | ScoreSlice | ScorePart | None = None) -> Size:
    runs = min((each.count for each in result.runs), default=0)
    if result.clusters and not part and not runs:
        return Size("clusters", result.clusters.count)
    return Size("items", (part or result).n, runs)


def score_rule(
    name: str, result: Score, least: Mapping[str, float], most: Mapping[str, float], every_slice: bool
) -> Rule:
    """The limits hold for the total, and with `every_slice` for each slice and task as well."""
    wholes = [(None, _size(result), result.scores)]
    parts = [(" / ".join(each.key), _size(result, each), each.scores) for each in result.slices]
    parts += [(each.name, _size(result, each), each.scores) for each in result.tasks]
    conditions = []
    for part, size, scores in [*wholes, *parts] if every_slice else wholes:
        for score in scores:
            subject = note("subject_score", metric=score.metric.name, name=result.name)
            allowed = Allowed(least.get(score.name, -math.inf), most.get(score.name, math.inf))
            if allowed != Allowed():
                conditions.append(condition_on(_within(subject, part), score, allowed, size, score.metric))
    return rule_of(name, conditions, result)


def _within(subject: Note, part: str | None) -> Note:
    return subject if part is None else note("subject_within", subject=subject, name=part)


def comparison_rule(name: str, result: Comparison, require: str, every_slice: bool) -> Rule:
    """By the cautious intervals. No slice or task may be shown to be worse, and without a total each task must pass."""
    margin = result.settings.margin or 0.0
    subject = note("subject_difference", a=result.a.name, b=result.b.name)
    has_total = result.metric.name != "mixed"
    conditions = []
    if has_total:
        allowed = _allowed(require, margin, result.metric)
        conditions.append(_named(condition_on(subject, result.cautious, allowed, _size(result), result.metric), result))
    parts: list[tuple[str, Slice | Part, Metric]] = [(" / ".join(e.key), e, result.metric) for e in result.slices]
    for label, part, metric in parts + [(each.name, each, each.metric) for each in result.tasks]:
        about, size, not_worse = _within(subject, label), _size(result, part), _allowed("not-worse", margin, metric)
        is_worse = part.verdict == "a_better" and outcome_of(part.difference, not_worse) == "fail"
        if outcome_of(part.simultaneous, not_worse) == "fail":
            condition = condition_on(about, part.simultaneous, not_worse, size, metric)
        elif is_worse:  # without a margin it fails by Holm's later steps, which are sharper than that interval
            condition = (_unless_by_chance if margin else condition_on)(about, part.cautious, not_worse, size, metric)
            if outcome_of(part.cautious, not_worse) == "inconclusive":
                condition = replace(condition, advice=note("settle_worse_slice"))
        elif every_slice or not has_total:
            condition = _unless_by_chance(about, part.cautious, _allowed(require, margin, metric), size, metric)
        else:
            continue
        conditions.append(_named(condition, part))
    return rule_of(name, conditions, result)


def _named(condition: Condition, found: Comparison | Slice | Part) -> Condition:
    """With the kind of interval that it holds."""
    if condition.estimate == found.difference:
        return condition
    return replace(condition, interval="cautious" if condition.estimate == found.cautious else "simultaneous")


def _unless_by_chance(subject: Note, value: Estimate, allowed: Allowed, size: Size, metric: Metric) -> Condition:
    """A slice passes on its own interval. One of many may look bad by chance, so that interval cannot fail a rule."""
    condition = condition_on(subject, value, allowed, size, metric)
    if condition.outcome != "fail":
        return condition
    advice = note("settle_slice")
    return Condition(subject, condition.estimate, condition.at_least, condition.at_most, "inconclusive", advice, metric)


def _allowed(require: str, margin: float, metric: Metric) -> Allowed:
    least = 0.0 if require == "better" else 0.0 - margin
    most = margin if require == "equivalent" else math.inf
    return Allowed(-most, 0.0 - least, True) if metric.lower_is_better else Allowed(least, most, True)
