"""Run `compare` on many draws from a pool, beside its rivals."""

from collections.abc import Callable
from functools import cache
from itertools import cycle

import numpy as np

import tarazu
from calibration import rivals
from calibration.pools import Layout, Luck, Pool
from calibration.reference import MEASURES, Reference, Table
from calibration.study import Design, Trial, covers, from_estimate
from calibration.synthetic import Kind

DRAWS = 2000
DRAWS_ALONE = 600  # where each needs a call of its own
_BATCH = 200
CLEAR = 2.8  # standard errors: an ideal test finds such a difference four times in five
_LONGEST_LEAD = 2.5


def roles(table: Table) -> dict:
    """The columns are named after their options."""
    return {name: name for name in ("truth", "cluster", "weight", "task", "run", "fold") if name in table}


def compare_alone(table: Table, **options):
    return tarazu.compare(table, **{"a": "a", "b": "b"} | roles(table) | options)


def compare_each(tables: list[Table], shown: Callable[[Table], Table] = dict, **options) -> list:
    """A result for each table. They are slices of one call, which is far faster than a call each."""
    results = []
    for start in range(0, len(tables), _BATCH):
        batch = tables[start : start + _BATCH]
        table = {name: np.concatenate([each[name] for each in batch]) for name in batch[0]}
        table["draw"] = np.repeat(np.arange(len(batch)), [len(each["a"]) for each in batch])
        for name in {"cluster", "item"} & set(table):
            table[name] = table[name] * len(batch) + table["draw"]
        slices = compare_alone(shown(table), by="draw", correction="none", **options).slices
        results += sorted(slices, key=lambda each: int(each.key[0]))
    return results


def judged(results: list, a: float, b: float, of_rivals: list) -> Trial:
    """`a` and `b` are the models' true scores."""

    def own(model):
        return getattr(model, "score", model)  # a slice holds the estimate itself

    ours = [from_estimate(each.difference, each.verdict != "inconclusive") for each in results]
    cautious = [from_estimate(each.cautious, each.robust) for each in results]
    held = [(covers(own(each.a), a), covers(own(each.b), b)) for each in results]
    return Trial(b - a, ours, of_rivals, held, cautious)


def results_of(measure: Reference, samples: list[Pool]) -> list:
    tables = [sample.table() for sample in samples]
    if measure.sees_range:
        return [compare_alone(measure.shown(table), **measure.options) for table in tables]
    return compare_each(tables, measure.shown, **measure.options)


def trial(measure: Reference, pool: Callable[[], Pool], count: int) -> Callable[[np.random.Generator, int], Trial]:
    def run(rng: np.random.Generator, draws: int) -> Trial:
        population, resamples = pool(), cycle([rivals.Resamples(rng, count) for _ in range(rivals.SETS)])
        samples = [population.draw(rng, count) for _ in range(draws)]
        of_rivals = [rivals.of_a_difference(measure, sample, next(resamples)) for sample in samples]
        return judged(results_of(measure, samples), *(measure.value(population, model) for model in "ab"), of_rivals)

    return run


def clear_lead(pool_at: Callable[[float], Pool], effect: Callable[[Pool], float], count: int) -> Pool:
    """The pool whose lead makes the effect just clear in samples of this size, where power tells methods apart."""
    rng, lead = np.random.default_rng(0), 0.4
    for _ in range(4):
        pool = pool_at(lead)
        error = np.nanstd([effect(pool.draw(rng, count)) for _ in range(150)])
        lead = min(lead * (CLEAR * error / abs(effect(pool))) ** 0.8, _LONGEST_LEAD)
    return pool_at(lead)


def from_pool(
    name: str, metric: str, pool: Callable[[], Pool], count: int, equal=None, among=MEASURES, **marks
) -> Design:
    """Unless there is an `equal` pool, the models are made equal by swapping them in random clusters."""
    measure, pool = among[metric], cache(pool)
    trials = trial(measure, equal or (lambda: pool().evened()), count), trial(measure, pool, count)
    return Design(name, *trials, **{"draws": DRAWS_ALONE if measure.sees_range else DRAWS} | marks)


def synthetic(
    metric: str, what: str, kind: Kind, layout: Layout, lopsided: bool = False, among=MEASURES, **marks
) -> Design:
    """A `lopsided` kind has equal scores at a lead of 0, though its models differ in other ways."""

    def pool_at(lead: float) -> Pool:
        return kind(Luck(layout), lead)

    def apart() -> Pool:
        return pool_at(1) if lopsided else clear_lead(pool_at, among[metric].difference, layout.count)

    equal = (lambda: pool_at(0)) if lopsided else None
    return from_pool(f"{metric}, {what}; {layout}", metric, apart, layout.count, equal, among, **marks)
