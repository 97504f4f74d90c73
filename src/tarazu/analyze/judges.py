"""A judge against the people who scored some of the same items."""

import numpy as np

from tarazu.analyze.estimates import finite
from tarazu.analyze.spread import spread_of
from tarazu.errors import InputError
from tarazu.measures.base import COUNTED, ITEMS
from tarazu.measures.means import SCORE
from tarazu.results.sampling import Gold, Judged
from tarazu.stats.tails import log_t_cdf
from tarazu.summarize.summary import Summary

FEWEST_GOLD = 10
_NOT_CHANCE = 1e-4


def judge_against_people(shift: Summary, names: list[str]) -> Gold:
    """`shift` summarises `SubsetShift` over all items. It stops where people's scores cannot correct the judge's."""
    _require_a_random_subset(shift, names)
    sums = {name: each[0].sum(axis=0) for name, each in shift.sums.items()}
    judge_alone, bias = sums["judge"] / sums[ITEMS], (sums["judge_on_gold"] - sums[SCORE]) / sums[COUNTED]
    rows = shift.marginal.rows[0].astype(int).tolist()
    mean = {name: each.sum() / sums[COUNTED].sum() for name, each in sums.items()}
    covariance = mean["product"] - mean[SCORE] * mean["judge_on_gold"]
    spreads = (mean["people_squared"] - mean[SCORE] ** 2) * (mean["judge_on_gold_squared"] - mean["judge_on_gold"] ** 2)
    return Gold(
        n=min(rows),
        agreement=float(mean["agreed"]),
        correlation=finite(float(covariance / np.sqrt(spreads))),
        models=tuple(map(Judged, names, rows, judge_alone.tolist(), bias.tolist())),
    )


def _require_a_random_subset(shift: Summary, names: list[str]) -> None:
    moments = shift.marginal.flat()
    # The judge's scores on all items show how much a subset's mean varies, even if the subset's own are all alike.
    sums = {name: each[0].sum(axis=0) for name, each in shift.sums.items()}
    of_a_score = sums["judge_squared"] / sums[ITEMS] - (sums["judge"] / sums[ITEMS]) ** 2
    by_chance = of_a_score / moments.kish / np.maximum(1 - sums[COUNTED] / sums[ITEMS], 1e-9)
    spread = spread_of(moments, "t")
    t = np.nan_to_num(np.abs(moments.value) / np.sqrt(np.maximum(spread.variance, by_chance)), posinf=0)
    log_tail = log_t_cdf(-t, spread.df)
    for name, rows, log_p, lead in zip(names, moments.rows, log_tail + np.log(2), moments.value, strict=True):
        if rows < FEWEST_GOLD:
            raise InputError("analysis.few_gold", model=name, count=int(rows), least=FEWEST_GOLD)
        if log_p < np.log(_NOT_CHANCE):
            raise InputError("analysis.gold_not_random", model=name, shift=float(f"{-lead:.3g}"))
