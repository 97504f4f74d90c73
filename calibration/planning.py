"""Does a study of the size that `power` asks for have the power that it promises?"""

from collections.abc import Iterator
from functools import cache

import numpy as np

import tarazu
from calibration.paired import DRAWS, compare_each
from calibration.samples import even, right_or_wrong
from calibration.study import Design, Shares, share


def _independent(difference: float, disagreement: float, power: float) -> Design:
    plan = tarazu.power(difference=difference, disagreement=disagreement, power=power)

    @cache
    def detects(only_a: int, only_b: int) -> bool:
        return tarazu.compare_counts(plan.n - only_a - only_b, only_a, only_b, 0).verdict == "b_better"

    def simulate(rng: np.random.Generator, draws: int) -> Shares:
        tables = rng.multinomial(plan.n, right_or_wrong(disagreement, difference).chances, draws)
        return {"Power": share([detects(*table[1:3]) for table in tables.tolist()], least=plan.power - 0.01)}

    name = f"Disagree {disagreement:g}, differ {difference:g}; {plan.n:,} rows; promised {plan.power:.1%}"
    return Design(name, simulate, DRAWS)


def _clustered(difference: float, disagreement: float, size: int, correlation: float) -> Design:
    """With clusters the promise is an approximation, so it is shown and not required."""
    study = {"difference": difference, "disagreement": disagreement, "cluster_size": size}
    study["design_effect"] = 1 + (size - 1) * correlation
    layout = even(tarazu.power(**study).cluster_count, size, correlation)
    promised = tarazu.power(**study, n=layout.n).power

    def simulate(rng: np.random.Generator, draws: int) -> Shares:
        results = compare_each(right_or_wrong(disagreement, difference).sample(rng, layout, draws), layout)
        return {"Power": share([each.verdict == "b_better" for each in results], least=promised - 0.01)}

    name = f"Disagree {disagreement:g}, differ {difference:g}; {layout.name}; promised {promised:.1%}"
    return Design(name, simulate, DRAWS, required=False)


def promises() -> Iterator[Design]:
    for study in ((0.3, 0.4, 0.8), (0.1, 0.2, 0.9), (0.02, 0.1, 0.8), (0.01, 0.012, 0.8)):
        yield _independent(*study)
    for study in ((0.08, 0.25, 5, 0.3), (0.1, 0.25, 10, 0.1), (0.15, 0.3, 20, 0.1), (0.2, 0.3, 20, 0.05)):
        yield _clustered(*study)
