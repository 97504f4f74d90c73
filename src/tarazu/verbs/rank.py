"""Of many models, which can be told apart?"""

from dataclasses import replace

import numpy as np

from tarazu.analyze.estimates import undefined
from tarazu.analyze.ranking import Standings, standings
from tarazu.common.notes import Record, note
from tarazu.common.table import Inputs
from tarazu.options.declared import Options
from tarazu.results.base import Metric
from tarazu.results.ranking import Board, RankedModel, Ranking
from tarazu.stats.design import FEW_CLUSTERS
from tarazu.summarize.strata import Partition
from tarazu.summarize.summary import Summary
from tarazu.verbs.inputs import answered, finished, ledger_of
from tarazu.verbs.study import Study, notes_of, studies_of


def answer(options: Options) -> Ranking:
    return answered(options, _rank)


def _rank(inputs: Inputs, options: Options) -> Ranking:
    studies = studies_of(next(iter(options.metric), None), inputs, options)
    first, rows = studies[0], ledger_of(*(study.items for study in studies))
    result = _overall(first) if len(studies) == 1 else _without_a_total(first.names, rows.used)
    tasks = sorted((board for study in studies for board in _boards(study, study.tasks)), key=lambda board: board.key)
    result = replace(result, slices=_boards(first, first.slices), tasks=tuple(tasks))
    return finished(result, Record({**first.settings(), "metric": result.metric.name}), rows, notes_of(studies))


def _standings(study: Study, summary: Summary, place: int) -> Standings:
    own, pairs = summary.own.at(place), summary.pairs.at(place)
    return standings(study.names, own, pairs, study.treatment, study.options.alpha, study.options.correction)


def _overall(study: Study) -> Ranking:
    gold, ranked, n = study.gold(), _standings(study, study.overall, 0), study.items.ledger.used
    clusters = study.overall.own.clusters
    count = int(clusters.number.max()) if clusters and study.items.cluster else None
    return Ranking(
        settings=Record({}),
        notes=(note("few_clusters", count=count),) if count and count < min(FEW_CLUSTERS, n) else (),
        metric=study.metric,
        n=n,
        cluster_count=count,
        models=ranked.models(),
        beats=tuple(tuple(np.flatnonzero(row).tolist()) for row in ranked.beats),
        omnibus=ranked.omnibus(),
        runs=study.runs(),
        folds=study.folds,
        gold=gold,
        _pairs=ranked.pairs,
    )


def _without_a_total(names: list[str], n: int) -> Ranking:
    nothing = undefined(note("mixed_measures"))
    return Ranking(
        settings=Record({}),
        metric=Metric("mixed", "number"),
        n=n,
        cluster_count=None,
        models=tuple(RankedModel(name, nothing, 1, len(names), tied_for_first=False) for name in sorted(names)),
        beats=((),) * len(names),
        omnibus=None,
        _pairs=tuple,
    )


def _boards(study: Study, slices: Partition | None) -> tuple[Board, ...]:
    if slices is None:
        return ()
    summary = study.summary(slices)
    return tuple(
        Board(key, size, study.metric, _standings(study, summary, place).models())
        for place, (key, size) in enumerate(zip(slices.keys, slices.sizes.tolist(), strict=True))
    )
