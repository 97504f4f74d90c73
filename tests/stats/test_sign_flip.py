"""The sign-flip test, against counting every swap."""

from fractions import Fraction

import numpy as np
import pytest
from peers import counted_tail
from pytest import approx
from scipy import stats

from tarazu.stats import sign_flip


def whole_tail(parts):
    """For whole parts, by multiplying out the polynomial in Python's integers."""
    ways = {0: 1}
    for part in map(int, parts):
        moved = [{total + sign * part: count for total, count in ways.items()} for sign in (1, -1)]
        ways = {total: moved[0].get(total, 0) + moved[1].get(total, 0) for total in moved[0].keys() | moved[1].keys()}
    return Fraction(sum(count for total, count in ways.items() if total >= sum(parts)), 2 ** len(parts))


PARTS = {
    "smooth": lambda rng, n: rng.normal(0.5, 1, n),
    "heavy tails": lambda rng, n: rng.standard_cauchy(n) + 0.5,
    "ratings": lambda rng, n: rng.choice([-2, -1, 1, 1, 2, 3], n) * 1.0,
    "thirds of a tiny unit": lambda rng, n: rng.choice([-2, 2, 3, 5], n) / 3e40,
    "two sizes without a common step": lambda rng, n: rng.choice([-1, 1, 1, np.sqrt(2), -np.sqrt(2)], n),
}


@pytest.mark.parametrize("kind", PARTS)
def test_the_flip_counts_every_swap(kind):
    rng = np.random.default_rng(0)
    for count in (1, 2, 5, 9, 14, 14, 14):
        parts = PARTS[kind](rng, count)
        want = counted_tail(parts)
        assert np.exp(sign_flip.log_tail(parts)) == approx(want, rel=0.02 if kind in list(PARTS)[:2] else 1e-9)
        assert sign_flip.log_tail_bound(parts) >= np.log(want) - 1e-12


@pytest.mark.parametrize("lead", [0.1, 1.5])
def test_the_flip_is_exact_for_a_thousand_ratings_however_far_out(lead):
    parts = np.round(np.random.default_rng(0).normal(lead, 1.2, 1600))
    parts = parts[parts != 0][:1000]
    want = whole_tail(parts.tolist())
    assert sign_flip.log_tail(parts / 7) == approx(np.log(float(want)))


def test_rounding_moves_the_tail_of_a_thousand_parts_little():
    ups, downs = np.meshgrid(np.arange(551), np.arange(451), sparse=True)
    totals = (2 * ups - 550) + (2 * downs - 450) * 1.0712345
    want = (stats.binom.pmf(ups, 550, 0.5) * stats.binom.pmf(downs, 450, 0.5))[totals >= totals[0, -1] - 1e-9].sum()
    assert np.exp(sign_flip.log_tail(np.repeat([1, -1.0712345], [550, 450]))) == approx(want, rel=0.02)
