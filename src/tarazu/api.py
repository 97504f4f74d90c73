"""The verbs, for Python. The shell and plan files call these too."""

import inspect
import json
import os
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from tarazu.analyze import audit as audits
from tarazu.analyze import changes, comparison, ranking
from tarazu.analyze.power import plan_study
from tarazu.arrays import read_and_count
from tarazu.common.files import require_writable
from tarazu.common.table import Inputs
from tarazu.counts import Scores
from tarazu.errors import InputError, OptionError, nearest, quoted
from tarazu.options import (
    AuditOptions,
    CompareOptions,
    GroupOptions,
    Options,
    PairOptions,
    PowerOptions,
    RankOptions,
    declared,
    refuse,
)
from tarazu.origin import origin_of
from tarazu.results import Audit, AuditByClass, AuditComparison, Comparison, Power, Ranking, Result
from tarazu.tally import flips, given
from tarazu.tally.decisions import count_decisions
from tarazu.tally.outcomes import Outcomes
from tarazu.tally.roles import assemble
from tarazu.tally.scores import count_scores

P = ParamSpec("P")
O = TypeVar("O", bound=Options)  # noqa: E741
R = TypeVar("R", bound=Result)


def _verb(kind: Callable[P, O]) -> Callable[[Callable[[O], R]], Callable[P, R]]:
    """Give a function of checked options the signature and the help of those options."""

    def decorate(run: Callable[[O], R]) -> Callable[P, R]:
        @wraps(run)
        def verb(*args: P.args, **kwargs: P.kwargs) -> R:
            options = _options(kind, run.__name__, args, kwargs)
            origin = origin_of(run.__name__, options)
            return replace(run(options), origin=origin)

        helps = (f"{name}: {each.metadata['help']}" for name, each in declared(kind).items())
        verb.__doc__ = f"{inspect.getdoc(run)}\n\nOptions:\n{textwrap.indent(chr(10).join(helps), '    ')}"
        returns = run.__annotations__["return"]
        verb.__signature__ = inspect.signature(kind).replace(return_annotation=returns)  # type: ignore[attr-defined]
        return verb

    return decorate


def _options(kind: Callable[..., O], verb: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> O:
    known = [*declared(kind), "data"]
    for name in kwargs.keys() - known:
        raise OptionError(f"{verb} has no option {quoted(name)}.{nearest(name, known)}")
    refuse(len(args) > 1, f"{verb} takes its data first and the rest by keyword. Put several files in one list.")
    return kind(*args, **kwargs)


@_verb(CompareOptions)
def compare(options: CompareOptions) -> Comparison:
    """Is model B better than model A on the same items?

    `data` is a path, a table, or a list of them with one for each model. Without it, pass the columns as arrays.
    """
    path = None if options.flips is None else Path(options.flips)
    paths = origin_of("compare", options).inputs if path else ()
    if path:
        flips.require_format(path)
        require_writable(path, paths)

    def count(inputs: Inputs) -> Comparison:
        items = assemble(inputs, options, keep_others=path is not None)
        outcomes = Outcomes(flips.with_originals(items) if path else items, options)
        result = comparison.compare(count_scores(outcomes), options)
        if path:
            flips.write_flips(outcomes, path, paths)
        return result

    return read_and_count(options, count)


@_verb(RankOptions)
def rank(options: RankOptions) -> Ranking:
    """Of many models, which can be told apart, and which are tied for first?"""

    def count(inputs: Inputs) -> Scores:
        return count_scores(Outcomes(assemble(inputs, options), options))

    return ranking.rank(read_and_count(options, count), options)


@_verb(AuditOptions)
def audit(options: AuditOptions) -> Audit | AuditComparison | AuditByClass:
    """Does the model treat groups differently? With `a` and `b`: is B's gap smaller?"""
    tallies = read_and_count(options, lambda inputs: count_decisions(inputs, options))
    if options.each_class:
        return audits.audit_classes(tallies, options)
    return (audits.audit if len(tallies[0].models) == 1 else changes.compare_audits)(tallies[0], options)


@_verb(PowerOptions)
def power(options: PowerOptions) -> Power:
    """How many items do I need, and what could my test set detect? Give two of difference, n and power."""
    pilot = options.pilot
    try:
        if isinstance(pilot, str | os.PathLike):
            pilot = json.loads(Path(pilot).read_bytes())
        return plan_study(options, pilot.to_dict() if isinstance(pilot, Result) else pilot)
    except (OSError, json.JSONDecodeError, UnicodeError, LookupError, AttributeError) as error:
        raise InputError(
            f"--pilot must be the JSON of a comparison, and could not be read: {quoted(error, 200)}."
        ) from error


def compare_counts(
    both_right: int, only_a_right: int, only_b_right: int, both_wrong: int, **options: Any
) -> Comparison:
    """Compare two models from their paired table. Options: alpha, alternative, method, margin, explain, lang."""
    checked = _options(PairOptions, "compare_counts", (), options)
    refuse(checked.method == "jackknife", "The jackknife needs the items themselves, not four counts.")
    cells = {
        "both_right": both_right,
        "only_a_right": only_a_right,
        "only_b_right": only_b_right,
        "both_wrong": both_wrong,
    }
    result = comparison.compare(given.paired_counts(cells), checked)
    return replace(result, origin=origin_of("compare", checked, [",".join(map(str, cells.values()))]))


def audit_counts(groups: Mapping[Any, Mapping[str, int]], **options: Any) -> Audit:
    """Audit each group's tp, fp, fn, tn. Options: alpha, baseline, min_size, min_share, impact, explain, lang."""
    checked = _options(GroupOptions, "audit_counts", (), options)
    result = audits.audit(given.group_counts(groups), checked)
    counts = ["{}={tp},{fp},{fn},{tn}".format(name, **cells) for name, cells in groups.items()]
    return replace(result, origin=origin_of("audit", checked, counts))
