"""From arrays of numbers to the values in a result."""

import math
from fractions import Fraction

from tarazu.common.notes import Note, Record
from tarazu.counts import Ledger, Spread
from tarazu.results.base import Estimate, PValue, Rows
from tarazu.stats.design import Clustering, bell_mccaffrey_df


def estimate(value: float | Fraction, low: float, high: float) -> Estimate:
    exact = value if type(value) is Fraction else None
    return Estimate(float(value), exact, finite(low), finite(high))


def finite(limit: float) -> float | None:
    return limit + 0.0 if math.isfinite(limit) else None


def undefined(reason: Note) -> Estimate:
    return Estimate(None, None, None, None, reason)


def p_value(log_p: float, exact: Fraction | None = None) -> PValue:
    if exact is not None:
        return PValue(float(exact), exact, math.log10(exact))
    return PValue(math.exp(log_p), None, log_p / math.log(10) + 0.0)


def rows(ledger: Ledger | None) -> Rows | None:
    return ledger and Rows(ledger.used + sum(ledger.left_out.values()), ledger.used, Record(ledger.left_out))


def clustering(spread: Spread | None) -> Clustering | None:
    if spread is None:
        return None
    df = bell_mccaffrey_df(spread.number, spread.concentration, spread.lever, spread.lever_squared)
    return Clustering(spread.number, spread.concentration, df, spread.cr3)
