"""The working of a comparison's test, for `--explain`."""

from collections.abc import Iterator
from math import comb

from tarazu.results import Comparison
from tarazu.wording.text import Text
from tarazu.wording.words import Words

_MOST_TERMS = 12
_MOST_DIGITS = 24


def arithmetic(result: Comparison, is_plain: bool, say: Words) -> Iterator[Text]:
    """`is_plain` is whether the test is of the counts as they stand."""
    method, cells = result.settings.method, result.table
    if cells is None or method not in ("exact", "mid-p", "score"):
        yield say(f"explain.{method}" if say.has(f"explain.{method}") else "explain.adjusted")
        return
    only_b, only_a = cells.only_b_right, cells.only_a_right
    disagreements = only_b + only_a
    if result.difference.exact is not None and not result.tasks:
        gained, lost = (only_a, only_b) if result.metric.lower_is_better else (only_b, only_a)
        yield say("explain.difference", sum=say.figures(f"({gained} - {lost})/{result.n} = {result.difference.exact}"))
    yield say("explain.disagreements", count=disagreements, b=only_b, a=only_a)
    if not is_plain:
        yield say("explain.adjusted")
    elif method == "score" and disagreements:
        statistic = (only_b - only_a) ** 2 / disagreements
        yield say("explain.chi_squared", sum=say.figures(f"({only_b} - {only_a})²/{disagreements} = {statistic:.4g}"))
    elif result.p.exact is not None:
        last = {"two-sided": min(only_b, only_a), "b-better": only_a, "a-better": only_b}[result.settings.alternative]
        yield from _tail(disagreements, last, result, say)
    elif method != "score":
        yield say("explain.beta")


def _short(number: int) -> str:
    return str(number) if number < 10**_MOST_DIGITS else f"{number:.6e}"


def _tail(tosses: int, last: int, result: Comparison, say: Words) -> Iterator[Text]:
    places = range(last + 1) if last < _MOST_TERMS else (0, 1, None, last)
    half = "/2" if result.settings.method == "mid-p" else ""
    symbols = " + ".join("…" if at is None else f"C({tosses}; {at})" for at in places) + half
    values = " + ".join("…" if at is None else _short(comb(tosses, at)) for at in places) + half
    outcomes = _short(2**tosses)
    yield say("explain.tail", sum=say.figures(f"{symbols} = {values}"), total=say.figures(f"2^{tosses} = {outcomes}"))

    working = f"({values})/{outcomes}"
    if result.settings.alternative == "two-sided":
        working = f"2 × {working}"
    if result.p.value == 1:
        working = f"min(1; {working})"
    p = say.fraction(result.p.exact) or say.p(result.p)
    yield say("explain.p", sum=say.figures(f"{working} = {p.plain()}"))
