"""How an audit shares α among the differences that it looks for: Bonferroni's correction, with weights."""

from collections.abc import Sequence

from tarazu.results.audit import HEADLINE_GAPS, RATES, SCORE, rates_in

SECOND_LOOK = 0.2
"""Of α, for all that is asked of the same rows after the main question."""
TABLE = "table"
"""Stands for a question of its own, which has all of a table's share."""


def alpha_shares(gaps: Sequence[str], tables: int) -> dict[str, float]:
    """The share of α with which a gap in each rate is established, in one of so many tables.

    The main question is the gap in the measure or, without one, those in parity and odds equally. The base rate
    is a question of its own.
    """
    main = [SCORE] if SCORE in gaps else [name for name in gaps if name in HEADLINE_GAPS]
    shares = {rate: 1 / len(main) / len(rates_in(name)) for name in main for rate in rates_in(name)}
    others = {rate for name in gaps for rate in rates_in(name)} - shares.keys()
    shares |= {rate: SECOND_LOOK / len(others) for rate in others}
    return {rate: share / tables for rate, share in (dict.fromkeys((*RATES, TABLE), 1.0) | shares).items()}
