"""Is model B better than model A on the same items?"""

from dataclasses import replace
from pathlib import Path

from tarazu.analyze import comparison
from tarazu.analyze.comparison import Paired
from tarazu.analyze.findings.comparison import of_comparison
from tarazu.analyze.paired import Level
from tarazu.common.reads import Reads
from tarazu.items.clean import ITEMS
from tarazu.measures.base import Array
from tarazu.measures.means import Accuracy, MarkedShare
from tarazu.options.declared import Options
from tarazu.results.comparison import Comparison, Confusion, Part
from tarazu.summarize import counts
from tarazu.summarize.strata import Partition
from tarazu.summarize.summary import Summary
from tarazu.verbs.inputs import Dataset, answered, ledger_of, tables_in
from tarazu.verbs.origin import origin_of
from tarazu.verbs.remarks import notes_of
from tarazu.verbs.study import Study, of_classes, studies_of

_MIXED = {"metric": "mixed", "lower_is_better": False}


def answer(options: Options) -> Comparison:
    if options.flips is None:
        return answered(options, lambda dataset, options: comparison_of(_studies(dataset, options), dataset, options))
    from tarazu.verbs import flips

    path, paths = Path(options.flips), origin_of(options, tables_in(options.data)).inputs
    flips.require_destination(path, paths)

    def compare_and_write(dataset: Dataset, options: Options) -> Comparison:
        studies = _studies(dataset, options)
        result = comparison_of(studies, dataset, options)
        flips.write(studies[0], dataset, path, paths)
        return result

    return answered(options, compare_and_write)


def _studies(dataset: Dataset, options: Options) -> list[Study]:
    return studies_of(next(iter(options.metric), None), dataset, options)


def comparison_of(studies: list[Study], dataset: Dataset | None, options: Options) -> Comparison:
    """Counts have no `dataset`, and so no account of their rows."""
    first, level = studies[0], Level(options.alpha, options.alternative)
    rows, has_total = ledger_of(*(each.items for each in studies)), len(studies) == 1
    gold = first.gold()
    total = _total(first, level) if has_total else comparison.without_a_total(first.names, rows.used)
    tasks = [_within(study, study.tasks) for study in studies if study.tasks]
    classes, confusions = _classes(first, dataset, level) if dataset and options.each_class else ((), ())
    result = Comparison(
        settings=first.settings() if has_total else options.settings(method=first.inference.method, **_MIXED),
        rows=rows if dataset else None,
        notes=(*notes_of(studies), *comparison.remarks(total)),
        slices=comparison.slices(_within(first, first.slices), level, options.correction) if first.slices else (),
        tasks=tuple(sorted(comparison.parts(tasks, level, options.correction), key=lambda e: e.name)) if tasks else (),
        classes=classes,
        confusions=confusions,
        runs=first.runs() if has_total else (),
        folds=first.folds if has_total else None,
        gold=gold,
        **total,
    )
    return replace(result, findings=of_comparison(result))


def _total(study: Study, level: Level) -> comparison.Overall:
    paired = _paired(study, study.overall, study.sample.whole())
    total = comparison.compared(paired, study.names, level, study.options.margin, _table(study))
    total["clusters"] = study.in_items(total["clusters"])
    return total


def _classes(first: Study, dataset: Dataset, level: Level) -> tuple[tuple[Part, ...], tuple[Confusion, ...]]:
    study, classes = of_classes(first, dataset)
    recalls = comparison.parts([_within(study, classes)], level, study.options.correction)
    a, b = (counts.confusions(study.sample, model.run_indexes[0]) for model in study.items.models)
    return tuple(recalls), comparison.moved_confusions(a, b, study.items.classes) if study.options.run is None else ()


def _within(study: Study, slices: Partition) -> Paired:
    return _paired(study, study.summary(slices), slices)


def _paired(study: Study, summary: Summary, slices: Partition) -> Paired:
    return Paired(summary.marginal, summary.pairs.flat(), study.inference, slices.keys, slices.sizes.tolist())


def _table(study: Study) -> Array | None:
    """Right and wrong, for any measure of labels."""
    if len(study.sample.run_indexes) > 2 or study.sample.rows.has(ITEMS):
        return None
    is_plain = not study.sample.is_weighted and study.overall.by_part.shape[1] == 1
    if is_plain and isinstance(study.measure, Accuracy | MarkedShare):
        return counts.paired_table_of(study.overall)
    if isinstance(study.measure, MarkedShare):
        return counts.paired_table(study.sample, study.measure)
    is_of_labels = study.measure.reads in (Reads.LABELS, Reads.CLASSES, Reads.DECISIONS)
    return counts.paired_table(study.sample, Accuracy()) if is_of_labels else None
