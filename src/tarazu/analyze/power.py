"""How many items, and what could they detect?"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tarazu.analyze.paired import USUAL_POWER
from tarazu.common.notes import note
from tarazu.errors import InputError, LimitError, OptionError
from tarazu.options import PowerOptions
from tarazu.results.power import Power, PowerPoint
from tarazu.stats import power as exact
from tarazu.stats.design import FEW_CLUSTERS
from tarazu.stats.tails import shift_level

_MOST_ITEMS = 10**10


@dataclass(frozen=True)
class _Study:
    disagreement: float
    design_effect: float
    cluster_size: float
    evenness: float  # degrees of freedom for each cluster past the first: 1 where they are of one size
    tail: float
    two_sided: bool

    def worth(self, n: int) -> tuple[int, float]:
        """The independent items that n rows are worth, and the tail at which they would be tested."""
        clusters = n / self.cluster_size
        if self.cluster_size == 1:
            return int(n / self.design_effect + 1e-9), self.tail
        if round(clusters) < FEW_CLUSTERS:
            return int(clusters), self.tail
        level, shrink = shift_level(self.tail, np.array([max(1, self.evenness * (clusters - 1))]))
        return int(n / self.design_effect / np.max(shrink) + 1e-9), float(level[0])

    def power(self, n: int, difference: float) -> float:
        items, tail = self.worth(n)
        return exact.exact_power(items, difference, self.disagreement, tail, self.two_sided)

    def size(self, difference: float, power: float) -> int:
        if exact.approximate_size(difference, self.disagreement, self.tail, power) * self.design_effect > _MOST_ITEMS:
            raise LimitError(f"That would take more than {_MOST_ITEMS:,} items. Ask for a larger --difference.")
        independent = exact.sample_size(difference, self.disagreement, self.tail, self.two_sided, power)
        n = math.ceil(independent * self.design_effect - 1e-9)
        if self.cluster_size == 1:
            return n
        least = max(n, math.ceil(FEW_CLUSTERS * self.cluster_size))
        return exact.first_reaching(lambda size: self.power(size, difference) >= power, least, least)


def plan_study(options: PowerOptions, pilot: Mapping[str, Any] | None) -> Power:
    study, target = _study(options, pilot), options.power or USUAL_POWER
    n, difference = options.n, options.difference
    if difference is not None and abs(difference) > study.disagreement:
        raise OptionError(
            f"A difference of {abs(difference):g} cannot exceed the disagreement, {study.disagreement:g}: "
            "the models differ only on the items where they disagree."
        )
    if difference is None:
        assert n is not None
        items, tail = study.worth(n)
        difference = (
            exact.detectable_difference(items, study.disagreement, tail, study.two_sided, target) if items else None
        )
        if difference is None:
            raise OptionError(
                f"{n:,} items cannot reach a power of {target:g}, even if one model won every disagreement. "
                f"That alone takes {study.size(study.disagreement, target):,} items."
            )
    elif n is None:
        if not difference:
            raise OptionError("No number of items detects a --difference of 0. Give the smallest one that matters.")
        n = study.size(abs(difference), target)
    clusters = math.ceil(n / study.cluster_size) if study.cluster_size > 1 else None
    return Power(
        settings=options.settings(power=None if options.n and options.difference is not None else target),
        notes=(note("cluster_count_unknown"),) if study.design_effect > 1 and not clusters else (),
        n=n,
        power=study.power(n, abs(difference)),
        difference=difference,
        disagreement=study.disagreement,
        design_effect=study.design_effect,
        cluster_count=clusters,
        _curve=partial(_curve, study, n, abs(difference)),
    )


def _study(options: PowerOptions, pilot: Mapping[str, Any] | None) -> _Study:
    """What the options state overrides what the pilot showed. The pilot's effect is never used."""
    disagreement, effect, size, evenness = options.disagreement, 1.0, 1.0, 1.0
    if pilot is not None:
        if pilot.get("kind") != "comparison" or not pilot.get("table"):
            raise InputError(
                "--pilot needs the JSON of a comparison of right/wrong outcomes: tarazu compare … -o pilot.json"
            )
        if pilot.get("settings", {}).get("metric", "accuracy") != "accuracy":
            raise InputError("Power is for accuracy, and the --pilot compared another metric. Run it without --metric.")
        if disagreement is None:
            disagreement = (pilot["table"]["only_a_right"] + pilot["table"]["only_b_right"]) / pilot["n"]
        if clusters := pilot.get("clusters"):
            effect, size = clusters["design_effect"], pilot["n"] / clusters["count"]
            evenness = clusters["df"] / (clusters["count"] - 1) if clusters["df"] else 1.0
    if not disagreement:
        raise OptionError("Models that never disagree cannot differ. Give a --disagreement above 0.")
    effect, size = options.design_effect or effect, options.cluster_size or size
    return _Study(disagreement, effect, size, evenness, options.tail, options.alternative == "two-sided")


def _curve(study: _Study, n: int, difference: float) -> tuple[PowerPoint, ...]:
    sizes = sorted({max(1, round(n * step / 8)) for step in range(1, 17)})
    return tuple(PowerPoint(size, study.power(size, difference)) for size in sizes)
