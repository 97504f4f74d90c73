"""How an audit shares α among the differences that it looks for: Bonferroni's correction, with weights."""

from tarazu.results.audit import GAP_RATES, RATES, SCORE, Scope

SECOND_LOOK = 0.2
"""Of α, for all that is asked of the same rows after the main question."""
TABLE = "table"
"""Stands for a question of its own, which has all of a table's share."""


def alpha_shares(scope: Scope, tables: int) -> dict[str, float]:
    """The share of α with which a gap in each rate is established, in one of so many tables.

    The main question is the gap in the measure or, without one, those in parity and odds equally. The base rate
    is a question of its own.
    """
    main = [SCORE] if SCORE in scope.gaps else scope.headline_gaps
    rates_of = {name: GAP_RATES.get(name, (SCORE,)) for name in scope.gaps}
    shares = {rate: 1 / len(main) / len(rates_of[name]) for name in main for rate in rates_of[name]}
    others = {rate for rates in rates_of.values() for rate in rates} - shares.keys()
    shares |= {rate: SECOND_LOOK / len(others) for rate in others}
    return {rate: share / tables for rate, share in (dict.fromkeys((*RATES, TABLE), 1.0) | shares).items()}
