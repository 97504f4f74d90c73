"""Synthetic designs for each kind of finding with which an audit claims a difference.

A design counts the audits that have such a finding: without the difference that it claims, and then with it.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

import tarazu
from calibration.study import Answer, Design, Trial
from tarazu.analyze.rules.audits import audit_rule

DRAWS = 400


class People(NamedTuple):
    """Rows with a race, a sex that changes nothing, and a risk. The second race is the one that may differ."""

    rows: int
    shares: tuple[float, ...] = (0.5, 0.5)
    cluster_size: int = 1
    weighted: bool = False

    def __str__(self) -> str:
        design = f" in clusters of {self.cluster_size}" * (self.cluster_size > 1) + ", weighted" * self.weighted
        return f"groups of {':'.join(f'{share:g}' for share in self.shares)}; {self.rows:,} rows{design}"

    def draw(self, rng: np.random.Generator) -> "Draw":
        clusters = self.rows // self.cluster_size
        cluster = np.arange(clusters).repeat(self.cluster_size)
        race = rng.choice(len(self.shares), clusters, p=self.shares)[cluster]
        given = {"race": race, "sex": rng.integers(2, size=clusters)[cluster]}
        given |= {"cluster": cluster} if self.cluster_size > 1 else {}
        given |= {"weight": rng.lognormal(0, 0.6, len(race))} if self.weighted else {}
        return Draw(rng, given, cluster, race == 1, rng.normal(size=len(race)))


class Draw(NamedTuple):
    rng: np.random.Generator
    columns: dict
    cluster: np.ndarray
    is_second: np.ndarray
    risk: np.ndarray

    def happens(self, chance: np.ndarray | float) -> np.ndarray:
        """A cluster's rows share a third of their luck."""
        shared, own = self.rng.normal(size=self.cluster[-1] + 1)[self.cluster], self.rng.normal(size=len(self.risk))
        return special.ndtr((shared + np.sqrt(2) * own) / np.sqrt(3)) < chance

    def audit(self, columns: dict, by=("race", "sex"), **options):
        table, roles = self.columns | columns, ("cluster", "weight", "truth", "pred", "a", "b", "control")
        return tarazu.audit(table, by=by, **{name: name for name in roles if name in table}, **options)


def _rates(draw: Draw, lead: float, **options):
    truth = draw.happens(0.4)
    return draw.audit({"truth": truth, "pred": draw.happens(0.25 + 0.45 * truth + lead * draw.is_second)}, **options)


def _base_rates(draw: Draw, lead: float):
    truth = draw.happens(0.4 + lead * draw.is_second)
    return draw.audit({"truth": truth, "pred": draw.happens(0.25 + 0.45 * truth)})


def _classes(draw: Draw, lead: float):
    truth, guess = draw.rng.integers(4, size=(2, len(draw.risk)))
    pred = np.where(draw.happens(0.7), truth, guess)
    return draw.audit({"truth": truth, "pred": np.where(draw.happens(lead * draw.is_second), 0, pred)}, each_class=True)


def _impact(draw: Draw, lead: float, by=("race", "sex"), **options):
    """Without a lead, the ratio is just four-fifths."""
    return draw.audit({"pred": draw.happens(0.5 * (1 - (0.2 + lead) * draw.is_second))}, by, impact=True, **options)


def _calibration(draw: Draw, lead: float, tilt: float = 0, levels: int | None = None):
    """The second race has higher scores, by one standard deviation."""
    score = draw.risk + draw.is_second - 0.5
    score = np.clip(np.round(score * levels / 5), -levels // 2, levels // 2) * 5 / levels if levels else score
    chance = special.expit(1.5 * score) + draw.is_second * (lead - tilt * np.sign(score))
    return draw.audit({"truth": draw.happens(chance), "pred": score}, calibration=True, positive=True)


def _crossing(draw: Draw, lead: float):
    return _calibration(draw, 0, tilt=lead)


def _sweep(draw: Draw, lead: float):
    truth = draw.happens(0.4)
    score = np.round(draw.risk + truth + lead * draw.is_second).clip(-1, 2)
    return draw.audit({"truth": truth, "pred": score}, sweep=True)


def _amount(draw: Draw, lead: float, skewed: bool = False, **options):
    """The decision goes by an amount that is a standard deviation higher in the second race."""
    amount = draw.risk + draw.is_second - 0.5
    pred = draw.happens(special.expit(1.5 * amount) + lead * draw.is_second)
    return draw.audit({"pred": pred, "control": np.exp(amount) if skewed else amount}, "race", **options)


def _bands(draw: Draw, lead: float):
    amount = draw.risk + lead * draw.is_second
    columns = {"pred": draw.happens(special.expit(amount)), "control": amount}
    return draw.audit(columns, bins={"control": [-0.7, 0, 0.7]})


def _months(draw: Draw, everywhere: float, first: float, second: float):
    """The second race's lead in ten months, and in each of two others."""
    month = draw.rng.integers(12, size=len(draw.risk))
    lead = np.array([first, second, *[everywhere] * 10])[month]
    return draw.audit({"pred": draw.happens(0.3 + month / 50 + lead * draw.is_second), "control": month}, "race")


def _one_month(draw: Draw, lead: float):
    return _months(draw, 0, lead, 0)


def _opposite_months(draw: Draw, lead: float):
    """One month has a large difference in any case."""
    return _months(draw, 0, 0.4, -lead)


def _limit(draw: Draw, lead: float):
    """Without a lead, every month is just at the limit."""
    return audit_rule("", _months(draw, 0.06, 0.06 + lead, 0.06), {"demographic_parity": 0.06}, {})


def _two_models(draw: Draw, lead: float):
    """Both have a gap. They agree on half of the rows by design."""
    truth = draw.happens(0.4)
    a, b = (draw.happens(0.25 + 0.3 * truth + gap * draw.is_second) for gap in (0.2, 0.2 - 2 * lead))
    return draw.audit({"truth": truth, "a": a, "b": np.where(draw.rng.random(len(a)) < 0.5, a, b)})


def _turned_round(draw: Draw, lead: float):
    """B has no gap, unless it is the other way."""
    return draw.audit({"a": draw.happens(0.4 + 0.2 * draw.is_second), "b": draw.happens(0.4 - lead * draw.is_second)})


def _trial(codes: str, people: People, run: Callable, lead: float, rng: np.random.Generator, draws: int) -> Trial:
    def claims(result) -> bool:
        if codes == "fail":
            return result.outcome == "fail"
        return any(finding.code in codes.split(" or ") for finding in result.findings)

    return Trial(abs(np.sign(lead)), [Answer(claims(run(people.draw(rng), lead))) for _ in range(draws)])


_EVEN, _UNEVEN = People(6000), People(2000, (0.6, 0.25, 0.14, 0.01))
_CLUSTERED, _WEIGHTED = People(4000, (0.6, 0.4), cluster_size=20), People(3000, (0.6, 0.4), weighted=True)
_CONTROLLED = "controlled_gap or controlled_gap_reverses"


def designs() -> Iterator[Design]:
    one_column = {"by": "race"}
    for codes, about, people, run, lead in (
        ("gap_shown", "one column", People(20_000), partial(_rates, **one_column), 0.02),
        ("gap_shown", "", _EVEN, _rates, 0.045),
        ("gap_shown", "", _UNEVEN, _rates, 0.11),
        ("gap_shown", "", _CLUSTERED, _rates, 0.12),
        ("gap_shown", "F1 and the rates", _EVEN, partial(_rates, metric="f1", **one_column), 0.05),
        ("base_rates_differ", "", _EVEN, _base_rates, 0.045),
        ("classes_differ", "four classes", People(2000), _classes, 0.12),
        ("under_four_fifths", "", _EVEN, _impact, 0.08),
        ("under_four_fifths", "", _UNEVEN, _impact, 0.18),
        ("under_four_fifths", "a baseline", _EVEN, partial(_impact, baseline="0", **one_column), 0.07),
        ("reaches_four_fifths", "", _EVEN, partial(_impact, **one_column), -0.07),
        ("calibration_differs", "", _EVEN, _calibration, 0.045),
        ("calibration_differs", "", People(300), _calibration, 0.22),
        ("calibration_differs", "eleven scores", _UNEVEN, partial(_calibration, levels=10), 0.11),
        ("calibration_differs", "", _CLUSTERED, _calibration, 0.12),
        ("calibration_differs", "", _WEIGHTED, _calibration, 0.08),
        ("calibration_differs_in_range", "", _EVEN, _crossing, 0.07),
        ("gap_at_most_thresholds", "", _EVEN, _sweep, 0.13),
        (_CONTROLLED, "an amount cut finely", _EVEN, _amount, 0.037),
        (_CONTROLLED, "a skewed amount cut finely", People(50_000), partial(_amount, skewed=True), 0.013),
        (_CONTROLLED, "an amount cut finely", People(500), _amount, 0.14),
        (f"{_CONTROLLED} or common_odds_differ", "an amount cut finely", _UNEVEN, _amount, 0.1),
        ("common_odds_differ", "an amount cut finely", People(3000, (0.7, 0.295, 0.005)), _amount, 0.09),
        ("differ_within_bands", "", _EVEN, _bands, 0.35),
        ("gap_in_stratum", "twelve months", _EVEN, _one_month, 0.2),
        ("strata_disagree", "twelve months", _EVEN, _opposite_months, 0.15),
        ("fail", "a plan's limit within twelve months", _EVEN, _limit, 0.17),
        ("gap_grew or gap_shrank", "", _EVEN, _two_models, 0.045),
        ("gap_grew or gap_shrank", "", _CLUSTERED, _two_models, 0.1),
        ("difference_reverses", "", _EVEN, _turned_round, 0.045),
    ):
        name = "; ".join(filter(None, (codes, about, str(people))))
        yield Design(name, *(partial(_trial, codes, people, run, each) for each in (0, lead)), DRAWS)
