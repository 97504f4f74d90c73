"""Which of many models can be told apart?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tarazu.analyze.estimates import p_value
from tarazu.analyze.marginal import Inference, Marginal
from tarazu.analyze.paired import Evidence, Level
from tarazu.measures.base import Array
from tarazu.results.ranking import Omnibus, Pair, RankedModel
from tarazu.stats import Bools
from tarazu.stats.mcnemar import cochran_q
from tarazu.stats.multiplicity import adjust, next_level
from tarazu.stats.tails import log_chi2_sf
from tarazu.summarize.rows import Pairs
from tarazu.summarize.summary import Moments


@dataclass(frozen=True)
class Standings:
    """The models of one slice, best first. In each pair, A is the one that stands higher."""

    names: tuple[str, ...]
    marginal: Marginal
    evidence: Evidence
    correction: str

    @cached_property
    def beats(self) -> Bools:
        """[winner, loser]"""
        beats = np.zeros((len(self.names), len(self.names)), bool)
        beats[Pairs.among(len(self.names))] = self.evidence.winners(self.evidence.rejected(self.correction)) < 0
        return beats

    def out_of_reach(self, items: int) -> bool:
        level = next_level(self.evidence.level.alpha, self.correction, len(self.evidence.moments.value))
        return bool(self.evidence.out_of_reach(level, items).all())

    def models(self) -> tuple[RankedModel, ...]:
        scores, count = self.marginal.estimates(self.evidence.level.alpha), len(self.names)
        beaten_by, beaten = self.beats.sum(axis=0).tolist(), self.beats.sum(axis=1).tolist()
        return tuple(
            RankedModel(name, score, 1 + above, count - below, tied_for_first=not above and score.value is not None)
            for name, score, above, below in zip(self.names, scores, beaten_by, beaten, strict=True)
        )

    @np.errstate(all="ignore")
    def pairs(self) -> tuple[Pair, ...]:
        higher, lower = Pairs.among(len(self.names))
        evidence, exact = self.evidence, self.marginal.moments.exact
        if exact is not None:
            evidence = replace(evidence, moments=replace(evidence.moments, exact=exact[lower] - exact[higher]))
        a, b = ([self.names[place] for place in side.tolist()] for side in (higher, lower))
        log_adjusted = adjust(evidence.log_p, self.correction)
        adjusted, verdicts = map(p_value, log_adjusted.tolist()), evidence.verdicts(log_adjusted)
        return tuple(map(Pair, a, b, evidence.differences(), evidence.p_values(), adjusted, verdicts))

    def omnibus(self) -> Omnibus | None:
        """Cochran's Q is for independent rows that are right or wrong."""
        own, pairs = self.marginal.moments, self.evidence.moments
        if pairs.disagreement is None or not self.marginal.inference.is_exact:
            return None
        if not ((self.marginal.design.size == own.rows) & np.isinf(self.marginal.design.df)).all():
            return None
        rows = own.rows[0]
        statistic, df = cochran_q(np.round(own.value * rows), np.round(pairs.disagreement * rows)), len(self.names) - 1
        return Omnibus(statistic, df, p_value(log_chi2_sf(statistic, df)))


def standings(
    names: Sequence[str], own: Moments, pairs: Moments, inference: Inference, alpha: float, correction: str
) -> Standings:
    """`own` and `pairs` are flat, and in the order of `names`."""
    order = np.lexsort((np.array(names), own.value if inference.metric.lower_is_better else -own.value))
    ranked = tuple(names[place] for place in order)
    evidence = Evidence(_reordered(pairs, order), inference, Level(alpha))
    return Standings(ranked, Marginal(own.at(order), inference), evidence, correction)


def _reordered(pairs: Moments, order: Array) -> Moments:
    first, second = Pairs.among(len(order))
    number = np.zeros((len(order), len(order)), np.intp)
    number[first, second] = number[second, first] = np.arange(len(first))
    moved = replace(pairs, exact=None).at(number[order[first], order[second]])
    is_swapped = order[first] > order[second]
    sign = np.where(is_swapped, -1, 1)
    return replace(
        moved,
        value=sign * moved.value,
        third_moment=sign * moved.third_moment,
        down=np.where(is_swapped, moved.up, moved.down),
        up=np.where(is_swapped, moved.down, moved.up),
        clusters=moved.clusters and moved.clusters._replace(third_moment=sign * moved.clusters.third_moment),
    )
