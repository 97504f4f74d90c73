"""Is model B better than model A on the same items?"""

from dataclasses import replace
from pathlib import Path

from tarazu.analyze import comparison
from tarazu.analyze.comparison import Paired
from tarazu.analyze.paired import Level
from tarazu.common.reads import Reads
from tarazu.common.table import Inputs
from tarazu.items.clean import ITEMS
from tarazu.measures.base import Array
from tarazu.measures.means import Accuracy, MarkedShare
from tarazu.options.declared import Options
from tarazu.results.comparison import Comparison
from tarazu.summarize import counts
from tarazu.summarize.strata import Partition
from tarazu.summarize.summary import Summary
from tarazu.verbs.inputs import answered, finished, ledger_of, tables_in
from tarazu.verbs.origin import origin_of
from tarazu.verbs.study import Study, notes_of, of_classes, studies_of


def answer(options: Options) -> Comparison:
    if options.flips is None:
        return answered(options, lambda inputs, options: _compare(_studies(inputs, options), inputs, options))
    from tarazu.verbs import flips

    path, paths = Path(options.flips), origin_of(options, tables_in(options.data)).inputs
    flips.require_destination(path, paths)

    def compare_and_write(inputs: Inputs, options: Options) -> Comparison:
        studies = _studies(inputs, options)
        result = _compare(studies, inputs, options)
        flips.write(studies[0], inputs, path, paths)
        return result

    return answered(options, compare_and_write)


def _studies(inputs: Inputs, options: Options) -> list[Study]:
    return studies_of(next(iter(options.metric), None), inputs, options)


def _compare(studies: list[Study], inputs: Inputs, options: Options) -> Comparison:
    first, level, rows = (
        studies[0],
        Level(options.alpha, options.alternative),
        ledger_of(*(each.items for each in studies)),
    )
    if len(studies) == 1:
        result, settings = overall(first), first.settings()
    else:
        result = comparison.without_a_total(first.names, rows.used)
        settings = options.settings(metric="mixed", method=first.treatment.method, lower_is_better=False)
    if first.slices:
        result = replace(result, slices=comparison.slices(_within(first, first.slices), level, options.correction))
    if tasks := [_within(study, study.tasks) for study in studies if study.tasks]:
        by_name = sorted(comparison.parts(tasks, level, options.correction), key=lambda part: part.name)
        result = replace(result, tasks=tuple(by_name))
    if options.each_class:
        study, classes = of_classes(first, inputs)
        recalls = comparison.parts([_within(study, classes)], level, options.correction)
        a, b = (counts.confusions(study.sample, model.copies[0]) for model in study.items.models)
        moved = comparison.moved_confusions(a, b, study.items.classes) if options.run is None else ()
        result = replace(result, classes=tuple(recalls), confusions=moved)
    return finished(result, settings, rows, notes_of(studies))


def overall(study: Study) -> Comparison:
    options, gold = study.options, study.gold()
    paired = _paired(study, study.overall, study.sample.whole())
    result = comparison.compared(
        paired, study.names, Level(options.alpha, options.alternative), options.margin, _table(study)
    )
    return replace(result, clusters=study.in_items(result.clusters), runs=study.runs(), folds=study.folds, gold=gold)


def _within(study: Study, slices: Partition) -> Paired:
    return _paired(study, study.summary(slices), slices)


def _paired(study: Study, summary: Summary, slices: Partition) -> Paired:
    return Paired(summary.own, summary.pairs.flat(), study.treatment, slices.keys, slices.sizes.tolist())


def _table(study: Study) -> Array | None:
    """Right and wrong, for any measure of labels."""
    if len(study.sample.copies) > 2 or study.sample.rows.has(ITEMS):
        return None
    is_plain = not study.sample.is_weighted and study.overall.by_part.shape[1] == 1
    if is_plain and isinstance(study.measure, Accuracy | MarkedShare):
        return counts.paired_table_of(study.overall)
    if isinstance(study.measure, MarkedShare):
        return counts.paired_table(study.sample, study.measure)
    is_of_labels = study.measure.reads in (Reads.LABELS, Reads.CLASSES, Reads.DECISIONS)
    return counts.paired_table(study.sample, Accuracy()) if is_of_labels else None
