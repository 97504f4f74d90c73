"""The verbs, for Python. The shell and plan files call these too, and take their options from these signatures.

Each loads its work when it is first called, so that `tarazu --help` does not wait for Polars and SciPy.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, Union, cast

from tarazu import results
from tarazu.common.files import PathLike
from tarazu.common.log import Average
from tarazu.errors import OptionError
from tarazu.options.declared import (
    Alternative,
    Correction,
    Footers,
    Labels,
    Lists,
    Method,
    Missing,
    Options,
    Repeats,
)
from tarazu.options.values import Cutoff
from tarazu.wording.catalogue import Language, entries
from tarazu.wording.messages import Verbatim, filled, nearest

if TYPE_CHECKING:
    from tarazu.measures import Measure

Data: TypeAlias = Any
"""A path, a table, or a list or dict of them with one for each model."""
ColumnLike: TypeAlias = str | int | Iterable[Any] | None
"""A column's name, or its values."""
ColumnsLike: TypeAlias = str | int | Iterable[Any]
NamesLike: TypeAlias = str | Sequence[str]
MetricLike: TypeAlias = Union[str, Callable[..., Any], "Measure"]
"""A name, a function of the reference and the outputs, or a measure from `tarazu.measures.own`."""
ValuesLike: TypeAlias = str | float | Sequence[str | float]
Assignments: TypeAlias = str | Sequence[str] | Mapping[str, Any]
"""Texts such as "race=Asian", or a mapping from columns to one value or several."""

_Verb = TypeVar("_Verb", bound=Callable[..., Any])


def options_of(verb: Callable[..., Any]) -> list[str]:
    return list(inspect.unwrap(verb).__kwdefaults__)


def _verb(function: _Verb) -> _Verb:
    """List the options in the verb's help, and answer a mistyped one with a suggestion."""
    name, code = function.__name__, function.__code__
    known = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]

    @wraps(function)
    def verb(*arguments: Any, **keywords: Any) -> Any:
        for keyword in keywords.keys() - known:
            raise OptionError(
                "options.unknown_keyword", verb=Verbatim(name), keyword=keyword, hint=nearest(keyword, known)
            )
        if len(arguments) > code.co_argcount:
            raise OptionError("options.too_many_arguments", verb=Verbatim(name))
        return function(*arguments, **keywords)

    helps = (f"\n        {option}: {_help(option)}" for option in options_of(function))
    verb.__doc__ = f"{function.__doc__}\n    Options:{''.join(helps)}"
    return cast("_Verb", verb)


def _help(option: str) -> str:
    return filled(entries("en", "help/options")[option])


@_verb
def score(
    data: Data = None,
    *,
    truth: ColumnLike = None,
    scored: bool = False,
    pred: ColumnLike = None,
    metric: MetricLike | Sequence[MetricLike] = (),
    by: ColumnsLike = (),
    id: ColumnLike = None,
    by_position: bool = False,
    model_column: ColumnLike = None,
    model: NamesLike = (),
    with_: Data = None,
    where: Assignments = (),
    sheet: str | None = None,
    no_header: bool = False,
    encoding: str | None = None,
    footers: Footers | None = None,
    filter: str | None = None,
    positive: ValuesLike | Assignments = (),
    threshold: Cutoff | None = None,
    lower_is_better: bool = False,
    range: tuple[float, float] | None = None,
    missing: Missing | None = None,
    na: ValuesLike = (),
    labels: Labels | None = None,
    lists: Lists | None = None,
    bins: Assignments = (),
    cluster: ColumnLike = None,
    weight: ColumnLike = None,
    frequency: ColumnLike = None,
    repeats: Repeats | None = None,
    task: ColumnLike = None,
    average: Average | None = None,
    run: ColumnLike = None,
    gold: ColumnsLike = (),
    each_class: bool = False,
    alpha: float = 0.05,
    method: Method | None = None,
    lang: Language = "en",
) -> "results.Score":
    """How good is this model, give or take?

    >>> import tarazu
    >>> result = tarazu.score(truth=["x", "y", "y", "z"], pred=["x", "x", "y", "z"], metric=["accuracy", "macro-f1"])
    >>> [(each.name, str(each.exact)) for each in result.scores]
    [('accuracy', '3/4'), ('macro-f1', '7/9')]
    """
    options = Options.checked("score", locals())
    from tarazu.verbs.score import answer

    return answer(options)


@_verb
def compare(
    data: Data = None,
    *,
    truth: ColumnLike = None,
    scored: bool = False,
    a: ColumnLike = None,
    b: ColumnLike = None,
    pred: ColumnLike = None,
    metric: MetricLike | None = None,
    by: ColumnsLike = (),
    id: ColumnLike = None,
    by_position: bool = False,
    model_column: ColumnLike = None,
    with_: Data = None,
    same: NamesLike = (),
    where: Assignments = (),
    winner: ColumnLike = None,
    tie: ValuesLike = (),
    sheet: str | None = None,
    no_header: bool = False,
    encoding: str | None = None,
    footers: Footers | None = None,
    filter: str | None = None,
    positive: ValuesLike | Assignments = (),
    threshold: Cutoff | None = None,
    lower_is_better: bool = False,
    range: tuple[float, float] | None = None,
    missing: Missing | None = None,
    na: ValuesLike = (),
    labels: Labels | None = None,
    lists: Lists | None = None,
    bins: Assignments = (),
    cluster: ColumnLike = None,
    weight: ColumnLike = None,
    frequency: ColumnLike = None,
    repeats: Repeats | None = None,
    task: ColumnLike = None,
    average: Average | None = None,
    run: ColumnLike = None,
    fold: ColumnLike = None,
    gold: ColumnsLike = (),
    margin: float | None = None,
    each_class: bool = False,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    method: Method | None = None,
    correction: Correction = "holm",
    explain: bool = False,
    flips: PathLike | None = None,
    lang: Language = "en",
) -> "results.Comparison":
    """Is model B better than model A on the same items?

    `data` is a path, a table, or a list of them with one for each model. Without it, pass the columns as arrays.

    >>> import tarazu
    >>> result = tarazu.compare(truth=["x", "y", "y", "z"], a=["x", "x", "y", "x"], b=["x", "y", "y", "x"])
    >>> result.difference.value, result.verdict
    (0.25, 'inconclusive')
    """
    options = Options.checked("compare", locals())
    from tarazu.verbs.compare import answer

    return answer(options)


@_verb
def rank(
    data: Data = None,
    *,
    truth: ColumnLike = None,
    scored: bool = False,
    pred: ColumnLike = None,
    metric: MetricLike | None = None,
    by: ColumnsLike = (),
    id: ColumnLike = None,
    by_position: bool = False,
    model_column: ColumnLike = None,
    model: NamesLike = (),
    ignore: NamesLike = (),
    with_: Data = None,
    same: NamesLike = (),
    where: Assignments = (),
    sheet: str | None = None,
    no_header: bool = False,
    encoding: str | None = None,
    footers: Footers | None = None,
    filter: str | None = None,
    positive: ValuesLike | Assignments = (),
    threshold: Cutoff | None = None,
    lower_is_better: bool = False,
    range: tuple[float, float] | None = None,
    missing: Missing | None = None,
    na: ValuesLike = (),
    labels: Labels | None = None,
    lists: Lists | None = None,
    bins: Assignments = (),
    cluster: ColumnLike = None,
    weight: ColumnLike = None,
    frequency: ColumnLike = None,
    repeats: Repeats | None = None,
    task: ColumnLike = None,
    average: Average | None = None,
    run: ColumnLike = None,
    fold: ColumnLike = None,
    gold: ColumnsLike = (),
    alpha: float = 0.05,
    method: Method | None = None,
    correction: Correction = "holm",
    lang: Language = "en",
) -> "results.Ranking":
    """Of many models, which can be told apart, and which are tied for first?

    >>> import tarazu
    >>> marks = {"small": [0] * 20, "medium": [1] * 19 + [0], "large": [1] * 20}
    >>> [(model.name, model.tied_for_first) for model in tarazu.rank(marks, scored=True).models]
    [('large', True), ('medium', True), ('small', False)]
    """
    options = Options.checked("rank", locals())
    from tarazu.verbs.rank import answer

    return answer(options)


@_verb
def audit(
    data: Data = None,
    *,
    truth: ColumnLike = None,
    scored: bool = False,
    a: ColumnLike = None,
    b: ColumnLike = None,
    pred: ColumnLike = None,
    metric: MetricLike | None = None,
    by: ColumnsLike = (),
    id: ColumnLike = None,
    by_position: bool = False,
    model_column: ColumnLike = None,
    with_: Data = None,
    same: NamesLike = (),
    where: Assignments = (),
    sheet: str | None = None,
    no_header: bool = False,
    encoding: str | None = None,
    footers: Footers | None = None,
    filter: str | None = None,
    positive: ValuesLike | Assignments = (),
    threshold: Cutoff | None = None,
    lower_is_better: bool = False,
    range: tuple[float, float] | None = None,
    missing: Missing | None = None,
    na: ValuesLike = (),
    labels: Labels | None = None,
    lists: Lists | None = None,
    bins: Assignments = (),
    cluster: ColumnLike = None,
    weight: ColumnLike = None,
    frequency: ColumnLike = None,
    repeats: Repeats | None = None,
    task: ColumnLike = None,
    average: Average | None = None,
    each_class: bool = False,
    baseline: Assignments = (),
    min_size: int = 0,
    min_share: float = 0.0,
    impact: bool = False,
    control: ColumnsLike = (),
    sweep: bool = False,
    calibration: bool = False,
    alpha: float = 0.05,
    explain: bool = False,
    lang: Language = "en",
) -> "results.Audit | results.AuditComparison | results.AuditByClass":
    """Does the model treat groups differently? With `a` and `b`: is B's gap smaller?

    >>> import tarazu
    >>> result = tarazu.audit(pred=[1, 1, 1, 0], by=["north", "north", "south", "south"])
    >>> result.tables[0].gaps.demographic_parity.value, result.groups_differ
    (0.5, False)
    """
    options = Options.checked("audit", locals())
    from tarazu.verbs.audit import answer

    return answer(options)


@_verb
def power(
    *,
    difference: float | None = None,
    disagreement: float | None = None,
    n: int | None = None,
    power: float | None = None,
    pilot: "results.Comparison | Mapping[str, Any] | PathLike | None" = None,
    design_effect: float | None = None,
    cluster_size: float | None = None,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    lang: Language = "en",
) -> "results.Power":
    """How many items do I need, and what could my test set detect? Give two of difference, n and power.

    >>> import tarazu
    >>> tarazu.power(difference=0.02, disagreement=0.1).n
    2043
    """
    options = Options.checked("power", locals())
    from tarazu.verbs.power import answer

    return answer(options)


@_verb
def compare_counts(
    both_right: int,
    only_a_right: int,
    only_b_right: int,
    both_wrong: int,
    *,
    margin: float | None = None,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    method: Method | None = None,
    explain: bool = False,
    lang: Language = "en",
) -> "results.Comparison":
    """Compare two models from their paired table.

    >>> import tarazu
    >>> str(tarazu.compare_counts(10, 1, 7, 2).p.exact)
    '9/128'
    """
    keywords = dict(locals())
    from tarazu.verbs.counts import PAIRED_CELLS, compare_cells

    cells = {name: keywords.pop(name) for name in PAIRED_CELLS}
    return compare_cells(cells, Options.checked("compare", keywords))


@_verb
def audit_counts(
    groups: Mapping[Any, Mapping[str, int]],
    *,
    baseline: Assignments = (),
    min_size: int = 0,
    min_share: float = 0.0,
    impact: bool = False,
    alpha: float = 0.05,
    explain: bool = False,
    lang: Language = "en",
) -> "results.Audit":
    """Audit a model from each group's tp, fp, fn and tn.

    >>> import tarazu
    >>> groups = {"A": dict(tp=40, fp=20, fn=10, tn=30), "B": dict(tp=16, fp=32, fn=4, tn=48)}
    >>> str(tarazu.audit_counts(groups).tables[0].gaps.demographic_parity.exact)
    '3/25'
    """
    keywords = dict(locals())
    from tarazu.verbs.counts import audit_cells

    return audit_cells(keywords.pop("groups"), Options.checked("audit", keywords))
