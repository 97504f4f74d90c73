"""Which measure a call asks for, and which inference suits it once the items show what kind of scores they have."""

import math
from typing import NamedTuple

from tarazu import measures
from tarazu.analyze.marginal import Inference
from tarazu.common.log import Scoring
from tarazu.common.reads import Reads
from tarazu.errors import InputError, OptionError
from tarazu.items.clean import Items
from tarazu.measures.base import UNBOUNDED, Measure
from tarazu.measures.chances import of_classes
from tarazu.measures.judged import CorrectedMean
from tarazu.measures.means import Accuracy, MarkedShare, Mean, MeanScore, Share
from tarazu.measures.tries import OfTries
from tarazu.options.conflicts import refuse, require_fitting_method
from tarazu.options.declared import Options
from tarazu.results.base import Metric
from tarazu.summarize.sample import Sample, sample_of
from tarazu.verbs.inputs import Dataset
from tarazu.wording.messages import Option, examples

_MARKS = (0, 1)  # the range of right/wrong marks, and so of their mean over an item's runs


class MeasureRequest(NamedTuple):
    measure: Measure
    lower_is_better: bool  # the scores, by the user's word or the log's
    name: str | None  # as the user gave it
    tasks: tuple[str, ...] = ()  # of a log, if it is not for all of them
    mean_is: str | None = None  # as in a log's `Scoring`


def requested_measures(
    name: str | None, options: Options, dataset: Dataset, split_by_field: bool = False
) -> list[MeasureRequest]:
    """One measure, unless the tasks of some logs have different ones."""
    scorings = {task: scoring for log in dataset.logs for task, scoring in log.tasks.items()}
    if scorings:
        return _of_logs(name, options, scorings, split_by_field)
    has_scores = options.scored or options.winner is not None
    refuse(options.truth is None and not has_scores, "options.truth_or_scored")
    measure = measures.named(name) if name else Accuracy()
    if has_scores and measure.reads is Reads.LABELS:
        measure = MeanScore()
    return [MeasureRequest(measure, options.lower_is_better, name)]


def _of_logs(
    name: str | None, options: Options, scorings: dict[str, Scoring], split_by_field: bool
) -> list[MeasureRequest]:
    refuse(options.truth is not None, "options.log_takes_no_truth")
    alike: dict[tuple[str, bool, str], list[str]] = {}
    for task, scoring in scorings.items():
        alike.setdefault(
            (scoring.measure, scoring.lower_is_better, scoring.field if split_by_field else ""), []
        ).append(task)
    found = []
    for (own, lower_is_better, _), tasks in alike.items():
        reduced = {scorings[task].mean_is for task in tasks}
        mean_is = reduced.pop() if len(reduced) == 1 and options.threshold is None else None
        measure = _measure_of_log(name, own, mean_is)
        refuse(options.gold and own != MeanScore.name, "options.not_for_metric", option=Option("gold"), metric=own)
        is_lower, some_tasks = lower_is_better or options.lower_is_better, tuple(tasks) if len(alike) > 1 else ()
        found.append(MeasureRequest(measure, is_lower, name, some_tasks, mean_is if name in (None, mean_is) else None))
    return found


def _measure_of_log(name: str | None, own: str, mean_is: str | None) -> Measure:
    if name in (None, mean_is):
        return measures.named(own)
    refuse(own != MeanScore.name, "options.log_has_its_measure", metric=own)
    measure = measures.named(own if name is None or name == Accuracy.name else name)
    refuse(mean_is and isinstance(measure, OfTries), "options.log_has_its_measure", metric=mean_is)
    return measure


def sample_for(items: Items, measure: Measure) -> Sample:
    is_counted_in_one_pass = isinstance(measure, Accuracy | MeanScore) and not items.groupings
    sample = sample_of(items, is_counted_in_one_pass)
    if isinstance(measure, OfTries) and (fewest := sample.fewest_runs()) < measure.tries:
        raise InputError("analysis.too_few_runs", metric=measure.name, tries=measure.tries, runs=fewest)
    return sample


def resolve_measure(request: MeasureRequest, items: Items, options: Options) -> tuple[Measure, Metric]:
    """Scores that are all 0 or 1 are a share, and the means of repeated runs are scores."""
    measure, name = request.measure, request.name
    if items.has_chances:
        needs_one_class = options.sweep or options.calibration or options.method == "delong"
        refuse(needs_one_class, "cells.chances_need_positive", classes=examples(items.classes, 12))
        refuse(type(measure) not in measures.kinds(), "own.one_probability", name=measure.name)
        measure = of_classes(measure, len(items.classes))
    elif options.gold:
        measure = CorrectedMean(_MARKS if items.is_binary or items.are_shares else UNBOUNDED)
    elif request.mean_is:
        measure = MarkedShare(request.mean_is) if items.is_binary else MeanScore(_MARKS)
        return measure, Metric(request.mean_is, "share", request.lower_is_better)
    elif isinstance(measure, Accuracy) and items.has_repeats:
        return MeanScore(_MARKS), Metric(Accuracy.name)
    elif isinstance(measure, MeanScore) and items.are_shares:
        measure = MeanScore(_MARKS)
    elif isinstance(measure, MeanScore) and items.is_binary:
        measure = MarkedShare(name or _name_for_marks(request, options))
    elif isinstance(measure, MeanScore) and name == Accuracy.name and options.verb == "score" and not items.has_repeats:
        raise InputError("analysis.not_right_or_wrong")
    takes_a_direction = measure.reads in (Reads.SCORES, Reads.RUNS, Reads.CELLS) and options.threshold is None
    unit = "share" if options.gold and items.is_binary else measure.unit
    return measure, Metric(
        measure.name, unit, measure.lower_is_better or (takes_a_direction and request.lower_is_better)
    )


def _name_for_marks(request: MeasureRequest, options: Options) -> str:
    if options.winner is not None:
        return "win-rate"
    return "error-rate" if request.lower_is_better and options.threshold is None else Accuracy.name


def inference_for(
    measure: Measure, metric: Metric, items: Items, options: Options, scores: tuple[float, float]
) -> Inference:
    """The default method follows from the measure and the design, never from the result."""
    has_reruns = options.run is not None or options.fold is not None
    method = "bounded" if has_reruns and measure.method == "exact" else measure.method
    if options.method:
        require_fitting_method(options.method, measure)
        method = options.method
    if method == "delong" and items.cluster:
        raise OptionError("options.delong_needs_plain_rows")
    is_share = isinstance(measure, Share) and not has_reruns
    ends = measure.range
    if isinstance(measure, MeanScore):  # a mean keeps to a range that is known, and to its scores' side of zero
        ends = options.range or (0 if scores[0] == 0 else ends[0], 0 if scores[1] == 0 else ends[1])
    return Inference(metric, method, is_share, ends, measure.why_undefined, 1 if has_reruns else measure.hit_weight)


def is_observed(measure: Mean, options: Options) -> bool:
    """Whether an end of the range of an item's score came from the data."""
    return not options.range and not all(map(math.isfinite, measure.scores))
