"""What score, compare, rank and audit share: some models, one measure, and the way in which the rows were sampled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from tarazu.analyze import judges, reruns
from tarazu.analyze.marginal import Inference
from tarazu.common.notes import Record
from tarazu.common.reads import Reads
from tarazu.errors import InputError
from tarazu.items.clean import FOLD, ITEMS, TASK, TRUTH, Items, group
from tarazu.measures.base import Measure
from tarazu.measures.judged import SubsetShift
from tarazu.measures.means import Accuracy, Mean, MeanScore, Share
from tarazu.measures.resampled import Resampled
from tarazu.measures.spans import SpanF1
from tarazu.measures.tries import OfTries
from tarazu.options.conflicts import refuse
from tarazu.options.declared import Options
from tarazu.read.memory import is_spark
from tarazu.results.base import Metric
from tarazu.results.sampling import Clusters, Gold, Runs
from tarazu.summarize.rows import Pairs
from tarazu.summarize.sample import Sample, Series, sample_of
from tarazu.summarize.scan import summarize
from tarazu.summarize.strata import Partition, Strata, by_size, equally
from tarazu.summarize.summary import Moments, Summary
from tarazu.verbs.inputs import Dataset, tables_in
from tarazu.verbs.measuring import (
    MeasureRequest,
    inference_for,
    is_observed,
    requested_measures,
    resolve_measure,
    sample_for,
)


@dataclass(frozen=True)
class Study:
    sample: Sample
    measure: Measure
    metric: Metric
    options: Options
    average: str | None = None  # of the tasks, if there are any
    is_of_logs: bool = False

    @property
    def items(self) -> Items:
        return self.sample.items

    @property
    def names(self) -> list[str]:
        return [model.name for model in self.items.models]

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs.among(len(self.names))

    @cached_property
    def tasks(self) -> Partition | None:
        return self.sample.split([TASK]) if TASK in self.items.groupings else None

    @cached_property
    def slices(self) -> Partition | None:
        return self.sample.split([group(place) for place in range(len(self.options.by))]) if self.options.by else None

    @cached_property
    def overall(self) -> Summary:
        return self.summary(self.sample.whole())

    @cached_property
    def inference(self) -> Inference:
        return inference_for(self.measure, self.metric, self.items, self.options, self.overall.scores)

    def summary(self, slices: Partition, across: Sequence[tuple[int, int]] = ()) -> Summary:
        """`across` are pairs of models whose covariance between slices is wanted."""
        strata, of_groups = self.strata(slices), self.options.verb == "audit" and bool(slices.by)
        summary = summarize(
            self.sample, self.sample.series(self.measure), strata, self.pairs, self.options.range, across, of_groups
        )
        if self.folds:
            return reruns.with_folds(summary, self.folds, self.pairs)
        if self.options.run is not None:
            return reruns.with_runs(summary, self._each_run(strata), self.items.models, self.pairs)
        return summary

    def strata(self, slices: Partition) -> Strata:
        if self.folds:
            return Strata(slices, self.sample.split([FOLD]), equally)
        if self.tasks is None or slices is self.tasks or self._pools_tasks or len(self.tasks.keys) == 1:
            return Strata(slices)
        return Strata(slices, self.tasks, by_size if self.average == "items" else equally)

    @property
    def _pools_tasks(self) -> bool:
        """Harnesses weight the tasks' totals by size. For a mean score, that pools them and keeps the strata."""
        weights_totals = self.is_of_logs or isinstance(self.measure, MeanScore | OfTries)
        return self.average == "items" and (isinstance(self.measure, Share | Resampled) or not weights_totals)

    def _each_run(self, strata: Strata) -> Moments:
        return summarize(
            self.sample, [Series(self.measure, (run_index,)) for run_index in self.sample.run_indexes], strata
        ).marginal

    @cached_property
    def folds(self) -> int | None:
        """How many make one cross-validation. If it was repeated, a fold goes by "run / fold"."""
        if FOLD not in self.items.groupings:
            return None
        names = self.items.groupings[FOLD].names
        count = len(names) // len({name.rpartition(" / ")[0] for name in names}) if self.options.run else len(names)
        if count < 2:
            raise InputError("analysis.one_fold", column=self.items.groupings[FOLD].column)
        return count

    def runs(self) -> tuple[Runs, ...]:
        if self.options.run is None or self.folds:
            return ()
        return reruns.described_runs(self._each_run(self.strata(self.sample.whole())), self.items.models)

    def in_items(self, clusters: Clusters | None) -> Clusters | None:
        """A set of labels is summed as a cluster of rows, but it is one item."""
        if clusters is None or not self.sample.rows.has(ITEMS):
            return clusters
        effective_n = self.items.ledger.used / clusters.design_effect
        return replace(clusters, effective_n=effective_n) if self.items.cluster else None

    def gold(self) -> Gold | None:
        if not self.options.gold:
            return None
        shift = summarize(self.sample, self.sample.series(SubsetShift()), self.strata(self.sample.whole()))
        return judges.judge_against_people(shift, self.names)

    @property
    def metric_option(self) -> str:
        """The name by which --metric asks for this measure."""
        return Accuracy.name if self.metric.name in ("error-rate", "win-rate") else self.metric.name

    def settings(self) -> Record:
        options, inference = self.options, self.inference
        resolved: dict[str, Any] = {
            "metric": self.metric_option,
            "method": inference.method,
            "lower_is_better": options.lower_is_better or self.metric.lower_is_better,
            "cluster": self.items.cluster or options.cluster,
            "average": self.average,
        }
        if isinstance(self.measure, Mean) and inference.method == "bounded":
            resolved |= {"range": self.overall.scores, "range_is_observed": is_observed(self.measure, options)}
        return options.settings(**resolved)


def studies_of(name: str | None, dataset: Dataset, options: Options) -> list[Study]:
    """One study or, where the tasks of some logs have measures with different units, one for each unit."""
    studies = [_study(request, dataset, options) for request in requested_measures(name, options, dataset)]
    fields = {scoring.field for each in dataset.logs for scoring in each.tasks.values()}
    if len(fields) > 1 and any(_has_a_unit(each) for each in studies):
        studies = [
            _study(request, dataset, options)
            for request in requested_measures(name, options, dataset, split_by_field=True)
        ]
    refuse(len(studies) > 1 and (options.by or options.flips or options.gold), "options.mixed_measures")
    return studies


def _has_a_unit(study: Study) -> bool:
    """Harnesses average scores from 0 to 1 whatever their names. Other scores may each have a unit of their own."""
    lowest, highest = study.overall.scores
    return isinstance(study.measure, MeanScore) and not 0 <= lowest <= highest <= 1


def _study(request: MeasureRequest, dataset: Dataset, options: Options) -> Study:
    reads = request.measure.reads
    if options.each_class and reads is Reads.LABELS and options.lists is None:
        reads = Reads.CLASSES  # which serve as labels too
    if (options.sweep or options.calibration) and reads is Reads.DECISIONS:
        reads = Reads.RANKS  # which have their decisions beside them
    return study_of(request, reads, dataset, options)


def study_of(request: MeasureRequest, reads: Reads, dataset: Dataset, options: Options) -> Study:
    roles, first = dataset.roles, next(iter(dataset.logs), None)
    refuse(options.average and roles.task is None, "options.average_needs_tasks")
    if isinstance(request.measure, Resampled):
        refuse(any(map(is_spark, tables_in(options.data))), "own.on_spark", name=request.measure.name)
    items = dataset.items(
        reads, request.lower_is_better, request.tasks, keeps_signs=isinstance(request.measure, Resampled)
    )
    measure, metric = resolve_measure(request, items, options)
    average = options.average or (first and first.average) or "tasks"
    sample = replace(sample_for(items, measure).with_text_terms(measure), lang=options.lang)
    return Study(sample, measure, metric, options, average if roles.task else None, is_of_logs=first is not None)


def of_classes(study: Study, dataset: Dataset) -> tuple[Study, Partition]:
    """A study whose slices are the reference's classes, in which accuracy is recall."""
    options, sample = study.options, study.sample
    if not sample.items.classes:
        sample = sample_of(dataset.items(Reads.CLASSES, options.lower_is_better))
    if isinstance(study.measure, SpanF1) and any(sample.items.classes):  # a type gets its F1
        sample, types = sample.by_type_of_span()
        return Study(sample, study.measure, study.metric, options, "items"), types
    sample = sample.where(lambda block: block[TRUTH] >= 0)
    plain = replace(options, method=None)
    classes = sample.split_by_class()
    if not classes.keys:
        raise InputError("cells.empty_reference", column=sample.items.truth)
    return Study(sample, Accuracy(), Metric("recall"), plain, "items"), classes
