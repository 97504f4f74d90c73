"""The working of a comparison's test, for `--explain`."""

from collections.abc import Iterator
from math import comb

from tarazu.results import Comparison
from tarazu.wording.text import Text
from tarazu.wording.words import Words

_MOST_TERMS = 12
_MOST_DIGITS = 24


def arithmetic(result: Comparison, say: Words) -> Iterator[Text]:
    method, cells = result.settings.method, result.table
    if cells is None or result.test != "mcnemar":
        yield from _of_a_standard_error(result, say)
        return
    only_b, only_a = cells.only_b_right, cells.only_a_right
    disagreements = only_b + only_a
    if result.difference.exact is not None and not result.tasks:
        gained, lost = (only_a, only_b) if result.metric.lower_is_better else (only_b, only_a)
        yield say("explain.difference", sum=say.figures(f"({gained} - {lost})/{result.n} = {result.difference.exact}"))
    yield say("explain.disagreements", count=disagreements, b=only_b, a=only_a)
    if method == "score" and disagreements:
        statistic = (only_b - only_a) ** 2 / disagreements
        yield say("explain.chi_squared", sum=say.figures(f"({only_b} - {only_a})²/{disagreements} = {statistic:.4g}"))
    elif result.p.exact is not None:
        last = {"two-sided": min(only_b, only_a), "b-better": only_a, "a-better": only_b}[result.settings.alternative]
        yield from _tail(disagreements, last, result, say)
    elif method != "score":
        yield say("explain.beta")


def _of_a_standard_error(result: Comparison, say: Words) -> Iterator[Text]:
    if result.test == "delong":
        yield say("explain.delong")
    elif result.noise and result.noise.standard_error:
        working = f"{result.difference.value:.4g}/{result.noise.standard_error:.4g}"
        yield say(
            "explain.t",
            sum=say.figures(f"{working} = {(result.difference.value or 0) / result.noise.standard_error:.3g}"),
        )
    if result.test == "sign-flip-and-t":
        yield say("explain.flip")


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
