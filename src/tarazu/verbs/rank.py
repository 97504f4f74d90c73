"""Of many models, which can be told apart?"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tarazu.analyze.estimates import undefined
from tarazu.analyze.findings.ranking import of_ranking
from tarazu.analyze.ranking import Standings, standings
from tarazu.common.notes import Record, note
from tarazu.options.declared import Options
from tarazu.results.base import Metric
from tarazu.results.ranking import Board, RankedModel, Ranking
from tarazu.stats.design import FEW_CLUSTERS
from tarazu.summarize.strata import Partition
from tarazu.summarize.summary import Summary
from tarazu.verbs.inputs import Dataset, answered, ledger_of
from tarazu.verbs.remarks import notes_of
from tarazu.verbs.study import Study, studies_of


def answer(options: Options) -> Ranking:
    return answered(options, _rank)


def _rank(dataset: Dataset, options: Options) -> Ranking:
    studies = studies_of(next(iter(options.metric), None), dataset, options)
    first, rows = studies[0], ledger_of(*(study.items for study in studies))
    gold, count = first.gold(), _cluster_count(first)
    ranked = _standings(first, first.overall, 0) if len(studies) == 1 else None
    metric = first.metric if ranked else Metric("mixed", "number")
    tasks = sorted((board for study in studies for board in _boards(study, study.tasks)), key=lambda board: board.key)
    few_clusters = [note("few_clusters", count=count)] if count and count < min(FEW_CLUSTERS, rows.used) else []
    result = Ranking(
        settings=Record({**first.settings(), "metric": metric.name}),
        rows=rows,
        notes=(*notes_of(studies), *few_clusters),
        metric=metric,
        n=rows.used,
        cluster_count=count if ranked else None,
        models=ranked.models() if ranked else _unranked(first.names),
        beats=tuple(tuple(np.flatnonzero(row).tolist()) for row in ranked.beats)
        if ranked
        else ((),) * len(first.names),
        omnibus=ranked.omnibus() if ranked else None,
        out_of_reach=ranked.out_of_reach(rows.used) if ranked else False,
        test=ranked.evidence.test if ranked else "sign-flip-and-t",
        slices=tuple(_boards(first, first.slices)),
        tasks=tuple(tasks),
        runs=first.runs() if ranked else (),
        folds=first.folds if ranked else None,
        gold=gold,
        _pairs=ranked.pairs if ranked else tuple,
    )
    return replace(result, findings=of_ranking(result))


def _cluster_count(study: Study) -> int | None:
    clusters = study.overall.marginal.clusters
    return int(clusters.number.max()) if clusters and study.items.cluster else None


def _standings(study: Study, summary: Summary, place: int) -> Standings:
    own, pairs = summary.marginal.at(place), summary.pairs.at(place)
    return standings(study.names, own, pairs, study.inference, study.options.alpha, study.options.correction)


def _unranked(names: list[str]) -> tuple[RankedModel, ...]:
    """For tasks whose measures have different units."""
    nothing = undefined(note("mixed_measures"))
    return tuple(RankedModel(name, nothing, 1, len(names), tied_for_first=False) for name in sorted(names))


def _boards(study: Study, slices: Partition | None) -> Iterator[Board]:
    if slices is not None:
        summary = study.summary(slices)
        for place, (key, size) in enumerate(zip(slices.keys, slices.sizes.tolist(), strict=True)):
            ranked = _standings(study, summary, place)
            yield Board(key, size, study.metric, ranked.models(), ranked.out_of_reach(size))
