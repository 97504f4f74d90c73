"""A result as a wide table: a row for each group, model, slice or task, with NAME, NAME_low and NAME_high."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any

import polars as pl

from tarazu.render.tidy import joined
from tarazu.results import (
    Audit,
    AuditByClass,
    AuditComparison,
    Check,
    Comparison,
    Estimate,
    Power,
    Ranking,
    Result,
    Score,
)
from tarazu.results.audit import RATES, Group, GroupRates
from tarazu.results.ranking import Board

_WideRow = dict[str, Any]


def wide_frame(result: Result) -> pl.DataFrame:
    frame = pl.DataFrame(list(_ROWS[result.kind](result)), infer_schema_length=None)
    unknown = [name for name, dtype in frame.schema.items() if dtype == pl.Null]
    return frame.cast({name: pl.String if name in ("name", "by", "group") else pl.Float64 for name in unknown})


def _columns(**estimates: Estimate | None) -> _WideRow:
    record = {}
    for name, estimate in estimates.items():
        if estimate is not None:
            for column, value in (
                (name, estimate.value),
                (f"{name}_low", estimate.low),
                (f"{name}_high", estimate.high),
            ):
                record[column] = None if value is None else float(value)
    return record


def _score(result: Score) -> Iterator[_WideRow]:
    parts: list[tuple[str, str | None, Any]] = [("all", None, result)]
    parts += [("task", each.name, each) for each in result.tasks]
    parts += [("slice", joined(each.key), each) for each in result.slices]
    parts += [("class", each.name, each) for each in result.classes]
    for kind, name, part in parts:
        yield {"part": kind, "name": name, "n": part.n, **_columns(**{each.name: each for each in part.scores})}


def _comparison(result: Comparison) -> Iterator[_WideRow]:
    yield {
        "part": "all",
        "name": None,
        "metric": result.metric.name,
        "n": result.n,
        **_columns(a=result.a.score, b=result.b.score, difference=result.difference),
        "p": result.p.value,
        "p_adjusted": None,
        "verdict": result.verdict,
    }
    parts: list[tuple[str, str, str, Any]] = [("task", each.name, each.metric.name, each) for each in result.tasks]
    parts += [("slice", joined(each.key), result.metric.name, each) for each in result.slices]
    parts += [("class", each.name, each.metric.name, each) for each in result.classes]
    for kind, name, metric, part in parts:
        figures = _columns(a=part.a, b=part.b, difference=part.difference)
        tests = {"p": part.p.value, "p_adjusted": part.p_adjusted.value, "verdict": part.verdict}
        yield {"part": kind, "name": name, "metric": metric, "n": part.n, **figures, **tests}


def _ranking(result: Ranking) -> Iterator[_WideRow]:
    total = Board((), result.n, result.metric, result.models)
    for kind, boards in (("all", [total]), ("task", result.tasks), ("slice", result.slices)):
        for board in boards:
            about = {"part": kind, "name": joined(board.key) if board.key else None, "metric": board.metric.name}
            for model in board.models:
                ranks = {
                    "rank_low": model.rank_low,
                    "rank_high": model.rank_high,
                    "tied_for_first": model.tied_for_first,
                }
                yield {**about, "model": model.name, "n": board.n, **_columns(score=model.score), **ranks}


def _figures(group: Group | GroupRates, prefix: str = "") -> _WideRow:
    estimates = {"score": group.score} | {rate: getattr(group.rates, rate) for rate in RATES}
    return _columns(**{prefix + name: estimate for name, estimate in estimates.items()})


def _audit(result: Audit) -> Iterator[_WideRow]:
    for table in result.tables:
        controlled = {group.key: group for group in table.controlled.groups} if table.controlled else {}
        for group in table.groups:
            record = {"by": joined(table.by), "group": joined(group.key), "n": group.n, "set_aside": group.set_aside}
            record |= asdict(group.counts) | _figures(group)
            if group.impact:
                record |= _columns(impact_ratio=group.impact.ratio)
            if group.key in controlled:
                record |= _figures(controlled[group.key], "controlled_")
            yield record


def _audit_by_class(result: AuditByClass) -> Iterator[_WideRow]:
    return ({"class": audit.name, **record} for audit in result.classes for record in _audit(audit))


def _audit_comparison(result: AuditComparison) -> Iterator[_WideRow]:
    return ({"model": audit.name, **record} for audit in (result.a, result.b) for record in _audit(audit))


def _power(result: Power) -> Iterator[_WideRow]:
    return map(asdict, result.curve)


def _check(result: Check) -> Iterator[_WideRow]:
    for rule in result.rules:
        for condition in rule.conditions:
            allowed = {"at_least": condition.at_least, "at_most": condition.at_most, "outcome": condition.outcome}
            yield {
                "rule": rule.name,
                "subject": condition.subject.message,
                **_columns(value=condition.estimate),
                **allowed,
            }


_ROWS: dict[str, Callable[[Any], Iterator[_WideRow]]] = {
    Score.kind: _score,
    Comparison.kind: _comparison,
    Ranking.kind: _ranking,
    Audit.kind: _audit,
    AuditByClass.kind: _audit_by_class,
    AuditComparison.kind: _audit_comparison,
    Power.kind: _power,
    Check.kind: _check,
}
