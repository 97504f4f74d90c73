"""Which of many models can be told apart?"""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tarazu.analyze.estimates import p_value, rows
from tarazu.analyze.paired import Evidence, model_scores, pair_tests, resolve_method
from tarazu.common.notes import note
from tarazu.counts import Scores, ScoreSums, pairs_of
from tarazu.options import RankOptions
from tarazu.results.ranking import Omnibus, Pair, RankedModel, Ranking
from tarazu.stats import Floats
from tarazu.stats.design import FEW_CLUSTERS
from tarazu.stats.mcnemar import cochran_q
from tarazu.stats.multiplicity import adjust
from tarazu.stats.tails import log_chi2_sf


def rank(scores: Scores, options: RankOptions) -> Ranking:
    method, count = resolve_method(options.method, scores), len(scores.models)
    totals = scores.overall.total[0]
    order = np.lexsort((scores.models, totals if scores.lower_is_better else -totals))
    sums, names = _reordered(scores.overall, order), tuple(scores.models[place] for place in order)
    tests = pair_tests(sums, method, scores.binary)
    evidence = Evidence(tests, options.alpha, "two-sided", scores.lower_is_better, 1 if scores.binary else np.inf)
    adjusted = adjust(evidence.log_p, options.correction)

    beats = np.zeros((count, count), bool)
    beats[pairs_of(count)] = evidence.winners(adjusted) < 0
    standing = zip(names, model_scores(sums, scores.binary, options.alpha), beats.sum(0), beats.sum(1), strict=True)
    n, clusters = int(sums.n[0]), int(sums.spread.number.flat[0]) if sums.spread else None
    independent = clusters in (None, n)
    few = (
        ()
        if independent or method == "t" or (clusters or 0) >= FEW_CLUSTERS
        else (note("few_clusters", count=clusters),)
    )
    return Ranking(
        settings=options.settings(method=method, lower_is_better=scores.lower_is_better),
        rows=rows(scores.ledger),
        notes=scores.notes + few,
        n=n,
        cluster_count=clusters,
        models=tuple(
            RankedModel(name, score, 1 + int(above), count - int(below), not above)
            for name, score, above, below in standing
        ),
        beats=tuple(tuple(np.flatnonzero(row).tolist()) for row in beats),
        omnibus=_omnibus(sums) if scores.binary and independent else None,
        _pairs=partial(_pairs, names, evidence, adjusted),
    )


def _reordered(sums: ScoreSums, order: NDArray[np.intp]) -> ScoreSums:
    first, second = pairs_of(len(order))
    number = np.zeros((len(order), len(order)), int)
    number[first, second] = number[second, first] = np.arange(len(first))
    models, pairs = np.s_[:, order], np.s_[:, number[order[first], order[second]]]
    return replace(
        sums,
        total=sums.total[models],
        difference=sums.difference[pairs] * np.sign(order[second] - order[first]),
        squared=sums.squared[pairs],
        largest=sums.largest[pairs],
        differing=sums.differing[pairs],
        variance=sums.variance[models],
        reach=sums.reach[models],
        spread=sums.spread and sums.spread.at(models),
        pair_spread=sums.pair_spread and sums.pair_spread.at(pairs),
    )


def _omnibus(sums: ScoreSums) -> Omnibus:
    statistic, df = cochran_q(sums.total[0], sums.squared[0]), sums.total.shape[1] - 1
    return Omnibus(statistic, df, p_value(log_chi2_sf(statistic, df)))


def _pairs(names: tuple[str, ...], evidence: Evidence, adjusted: Floats) -> tuple[Pair, ...]:
    a, b = ([names[place] for place in side.tolist()] for side in pairs_of(len(names)))
    adjusted_p = map(p_value, adjusted.tolist())
    return tuple(map(Pair, a, b, evidence.differences(), evidence.p_values(), adjusted_p, evidence.verdicts(adjusted)))
