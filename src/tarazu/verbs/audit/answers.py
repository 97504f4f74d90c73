"""An audit of one model, of two, or of each class."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tarazu.analyze import audit, baselines
from tarazu.analyze.allocation import TABLE, alpha_shares
from tarazu.analyze.audit import MeasuredTable
from tarazu.analyze.changes import change_table
from tarazu.analyze.findings.audit import of_audit
from tarazu.analyze.findings.audited import Audited
from tarazu.analyze.findings.changes import of_two_audits
from tarazu.analyze.findings.classes import of_classes
from tarazu.analyze.impact import AdverseImpact
from tarazu.analyze.rates import UNLABELLED_ROW
from tarazu.analyze.scope import gaps_measured, scope_of, scope_of_class
from tarazu.common.limits import MOST_CELLS
from tarazu.common.notes import Note, Record, note
from tarazu.common.reads import Reads
from tarazu.errors import LimitError
from tarazu.items.clean import Items, group
from tarazu.measures.means import Accuracy
from tarazu.options.declared import Options
from tarazu.results.audit import Audit, AuditByClass, AuditComparison, GroupTable, Impact
from tarazu.results.base import ACCURACY
from tarazu.results.comparison import Comparison
from tarazu.stats.design import FEW_CLUSTERS
from tarazu.summarize.sample import sample_of
from tarazu.summarize.strata import Partition
from tarazu.verbs.audit.control import Control, Controls
from tarazu.verbs.audit.scores import Scores
from tarazu.verbs.audit.tables import Auditor, labelled
from tarazu.verbs.compare import comparison_of
from tarazu.verbs.inputs import Dataset, answered, ledger_of
from tarazu.verbs.measuring import MeasureRequest
from tarazu.verbs.remarks import notes_of
from tarazu.verbs.study import Study, studies_of, study_of

AnyAudit = Audit | AuditComparison | AuditByClass
_OF_COMPARE = ("alternative", "margin", "correction")  # settings that a comparison lists, here with their defaults


def answer(options: Options) -> AnyAudit:
    return answered(options, _audit)


def _audit(dataset: Dataset, options: Options) -> AnyAudit:
    auditor = _auditor(dataset, options)
    if options.each_class:
        return _by_class(auditor)
    return _Audits(auditor).of(0) if len(auditor.models) == 1 else _Audits(auditor).compared(dataset)


def _by_class(auditor: Auditor) -> AuditByClass:
    names = auditor.items.classes
    groups = sum(len(each.complete) for each in _Audits(auditor).partitions)
    if len(names) * groups > MOST_CELLS:
        raise LimitError("summarize.classes_by_groups", classes=len(names), groups=groups, most=MOST_CELLS)
    audits = (_Audits(replace(auditor, positive_class=code), len(names)) for code in range(len(names)))
    classes = tuple(each.of(0) for each in audits)
    first = classes[0]
    return AuditByClass(
        settings=first.settings, rows=first.rows, findings=of_classes(classes), notes=first.notes, classes=classes
    )


def audit_of_decisions(items: Items, options: Options) -> Audit:
    study = Study(sample_of(items), Accuracy(), ACCURACY, options)
    return _Audits(Auditor(study, has_score=False, has_decisions=True)).of(0)


def _auditor(dataset: Dataset, options: Options) -> Auditor:
    name, are_logs = next(iter(options.metric), None), bool(dataset.logs)
    reads_scores, has_threshold = options.sweep or options.calibration, options.threshold is not None
    if reads_scores and not has_threshold and options.truth is not None:
        name = name or "auc"
    if name or options.scored or are_logs:
        (study,) = studies_of(name, dataset, options)
        return Auditor(study, has_score=True, has_decisions=has_threshold or study.measure.reads is Reads.DECISIONS)
    reads = Reads.CLASSES if options.each_class else Reads.RANKS if reads_scores else Reads.DECISIONS
    study = study_of(MeasureRequest(Accuracy(), options.lower_is_better, None), reads, dataset, options)
    return Auditor(study, has_score=False, has_decisions=has_threshold or not reads_scores)


@dataclass(frozen=True)
class _Audits:
    """Each model's audit, from tables that are measured once."""

    auditor: Auditor
    classes: int = 1

    @cached_property
    def partitions(self) -> list[Partition]:
        """One for each column of groups, and one for all of them together."""
        items = self.auditor.items
        columns = [column for column in map(group, range(len(items.groupings))) if column in items.groupings]
        tables = [[column] for column in columns] + ([columns] if len(columns) > 1 else [])
        return [self.auditor.sample.split(by, also=items.dropped) for by in tables]

    @cached_property
    def tables(self) -> list[MeasuredTable]:
        single = {each.by[0]: [name for (name,) in each.keys if name] for each in self.partitions if len(each.by) == 1}
        named = baselines.named_baselines(self.auditor.options.baseline, single)
        return [self.auditor.measured(groups, named) for groups in self.partitions]

    @cached_property
    def overall(self) -> MeasuredTable:
        return self.auditor.measured(self.auditor.sample.whole(), {})

    @cached_property
    def _strata(self) -> Controls:
        most_groups = max(len(each.keys) for each in self.partitions)
        return Controls(self.auditor.sample, len(self.auditor.options.control), most_groups)

    @cached_property
    def controls(self) -> list[Control]:
        return [Control(self.auditor, *each, self._strata) for each in zip(self.partitions, self.tables, strict=True)]

    @cached_property
    def cluster_count(self) -> int | None:
        return _cluster_counts(self.overall)[0] if self.auditor.items.cluster and any(self.overall.figures) else None

    @property
    def _count_alike(self) -> bool:
        return not self.auditor.sample.is_weighted and not self.auditor.averages_tasks

    @property
    def are_independent(self) -> bool:
        return self._count_alike and self.cluster_count in (None, self.auditor.items.ledger.used)

    def of(self, model: int) -> Audit:
        auditor, items, options = self.auditor, self.auditor.items, self.auditor.options
        scores, metric = Scores(auditor, model), auditor.scoring.metric if auditor.scoring else None
        if auditor.positive_class is None:
            name = items.models[model].name
            scope, reversal = scope_of(self._gaps, items.notes, [name, options.pred], items.truth)
        else:
            name = items.classes[auditor.positive_class]
            scope, reversal = scope_of_class(self._gaps, name), None
        tables = tuple(self._table(place, model, scores) for place in range(len(self.tables)))
        calibration = scores.calibration(auditor.sample.whole()) if options.calibration else ()
        (overall,) = audit.groups(self.overall, model, calibration=calibration)
        return Audit(
            settings=self._settings,
            rows=ledger_of(items),
            findings=of_audit(Audited(name, metric, scope, tables), reversal),
            notes=self._notes,
            name=name,
            metric=metric,
            scope=scope,
            cluster_count=self.cluster_count,
            groups_differ=any(audit.groups_differ(table.gaps) for table in tables),
            overall=overall,
            tables=tables,
        )

    @property
    def _gaps(self) -> tuple[str, ...]:
        return gaps_measured(self.auditor.has_score, self.auditor.has_decisions, self.auditor.has_truth)

    @cached_property
    def _shares(self) -> dict[str, float]:
        return alpha_shares(self._gaps, len(self.tables) * self.classes)

    @cached_property
    def _settings(self) -> Record:
        study, options = self.auditor.study, self.auditor.options
        metric = study.metric_option if self.auditor.has_score else None
        return options.settings(cluster=study.items.cluster or options.cluster, metric=metric, average=study.average)

    def _table(self, place: int, model: int, scores: Scores) -> GroupTable:
        table, partition, options = self.tables[place], self.partitions[place], self.auditor.options
        gaps, ratios, base_rate_gap = audit.gaps(table.figures, model, self._shares)
        impacts: Sequence[Impact] = ()
        if options.impact and (rates := table.figures.rates):
            impacts = AdverseImpact(
                table, rates, model, self._count_alike, self.are_independent, gaps.demographic_parity
            ).of_groups()
        calibration = scores.calibration(partition) if options.calibration else ()
        return GroupTable(
            table.by,
            None if table.baseline is None else table.keys[table.baseline],
            audit.groups(table, model, audit.too_small(table, gaps, model), impacts, calibration),
            table.missing_group,
            gaps,
            ratios,
            controlled=self.controls[place].of(model, self._shares) if options.control else None,
            sweep=scores.sweep(partition, table, len(self.tables)) if options.sweep else (),
            base_rate_gap=base_rate_gap,
            calibration_gap=scores.calibration_gap(partition, table, self._shares[TABLE])
            if options.calibration
            else None,
        )

    @cached_property
    def _notes(self) -> tuple[Note, ...]:
        return (*notes_of([self.auditor.scoring or self.auditor.study]), *self._remarks())

    def _remarks(self) -> Iterator[Note]:
        unlabelled = int(self.overall.counts[0][0, UNLABELLED_ROW].sum()) if self.overall.counts else 0
        if self.auditor.has_truth and unlabelled:
            yield note("unlabelled", count=unlabelled)
        if self.auditor.averages_tasks and (study := self.auditor.study).tasks:
            yield note("tasks_averaged" if study.average == "tasks" else "tasks_by_size", count=len(study.tasks.keys))
            if study.options.control or study.options.calibration:
                yield note("tasks_pooled")
        if self.auditor.options.control:
            yield from self._strata.notes()
        if self.auditor.options.impact and not self.are_independent:
            yield note("no_impact_tests")
        in_few_clusters = tuple(
            key
            for table in (self.tables if self.cluster_count else ())
            for key, clusters, size in zip(table.keys, _cluster_counts(table), table.sizes, strict=True)
            if clusters < min(FEW_CLUSTERS, size)
        )
        if in_few_clusters:
            yield note("groups_in_few_clusters", groups=in_few_clusters)

    def compared(self, dataset: Dataset) -> AuditComparison:
        a, b = self.of(0), self.of(1)
        tables = zip(self.tables, a.tables, b.tables, strict=True)
        changes = tuple(change_table(table, one.gaps, other.gaps, self._shares) for table, one, other in tables)
        accuracy = score = None
        if a.overall.rates.accuracy.value is not None and b.overall.rates.accuracy.value is not None:
            accuracy = _compared(labelled(replace(self.auditor.study, measure=Accuracy(), metric=ACCURACY)), dataset)
        if self.auditor.scoring:
            score = _compared(self.auditor.scoring, dataset)
        return AuditComparison(
            settings=a.settings,
            rows=a.rows,
            findings=of_two_audits(a, b, changes, [each for each in (accuracy, score) if each]),
            notes=a.notes,
            a=a,
            b=b,
            accuracy=accuracy,
            changes=changes,
            score=score,
        )


def _compared(study: Study, dataset: Dataset) -> Comparison:
    options = replace(study.options, by=(), keywords=(*study.options.keywords, *_OF_COMPARE))
    return comparison_of([replace(study, options=options)], dataset, options)


def _cluster_counts(table: MeasuredTable) -> list[int]:
    """In each group."""
    clusters = next(each for each in table.figures if each).marginal.moments.clusters
    return clusters.number.max(axis=1).astype(int).tolist() if clusters else []
