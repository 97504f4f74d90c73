"""Options that are at odds with each other, refused before any data is read."""

from collections.abc import Callable
from typing import Any

from tarazu import measures
from tarazu.common.reads import Reads
from tarazu.errors import OptionError
from tarazu.measures.base import Measure
from tarazu.measures.means import Mean, MeanScore, Share
from tarazu.measures.resampled import Resampled
from tarazu.options.declared import Options
from tarazu.wording.messages import Option

_READS_NO_TRUTH = (Reads.SCORES, Reads.RUNS)
_READS_LABELS = (Reads.LABELS, Reads.CLASSES, Reads.DECISIONS)
_READS_PREDICTED_SCORES = (Reads.RANKS, Reads.PROBABILITIES)
_MUTUALLY_EXCLUSIVE = [
    ("scored", "truth"),
    ("scored", "positive"),
    ("scored", "each_class"),
    ("id", "by_position"),
    ("task", "fold"),
    ("gold", "truth"),
    ("gold", "threshold"),
    ("gold", "run"),
    ("gold", "fold"),
    ("each_class", "threshold"),
    ("each_class", "positive"),
    *(("winner", other) for other in ("truth", "pred", "metric", "gold", "run", "threshold", "lower_is_better")),
    *((other, "each_class") for other in ("sweep", "calibration")),
    *((other, "scored") for other in ("sweep", "calibration")),
]


def refuse(condition: object, code: str, /, **details: Any) -> None:
    if condition:
        raise OptionError(code, **details)


def require_compatible(options: Options) -> None:
    given = options.given
    for first, second in _MUTUALLY_EXCLUSIVE:
        if first in given and second in given:
            raise OptionError("options.apart", first=Option(first), second=Option(second))
    refuse(len(options.metric) > 1 and options.verb != "score", "options.one_metric")
    refuse(len(set(options.metric)) < len(options.metric), "options.metric_twice")
    for name in options.metric:
        _check_measure(options, offered_measure(name))
    if not options.metric:
        refuse(
            options.lower_is_better and "truth" in given and not _uses_thresholds(options), "options.lower_needs_scores"
        )
        refuse(options.range and "truth" in given, "options.range_needs_scores")
    _VERB_CHECKS.get(options.verb, lambda _: None)(options)


def offered_measure(name: str) -> Measure:
    measure = measures.named(name)
    if not measure.is_offered:
        raise measures.unknown(name)
    return measure


def _uses_thresholds(options: Options) -> bool:
    return options.threshold is not None or options.sweep or options.calibration


def _check_measure(options: Options, measure: Measure) -> None:
    reads, name, has_truth = measure.reads, measure.name, options.truth is not None
    refuse(reads in _READS_NO_TRUTH and has_truth, "options.metric_of_scores", metric=name)
    takes_scores = reads in _READS_NO_TRUTH or (reads is Reads.LABELS and type(measure) in measures.kinds())
    refuse(not takes_scores and not has_truth, "options.metric_needs_truth", metric=name)
    is_resampled = isinstance(measure, Resampled)
    has_scores = reads in _READS_PREDICTED_SCORES or (reads is Reads.DECISIONS and options.threshold is not None)
    takes = {
        "positive": reads in (*_READS_LABELS, *_READS_PREDICTED_SCORES),
        "threshold": reads in (*_READS_LABELS, Reads.SCORES)
        or (reads in _READS_PREDICTED_SCORES and options.verb == "audit"),
        "each_class": reads in _READS_LABELS and options.verb != "audit",
        "repeats": takes_scores,
        "gold": isinstance(measure, MeanScore),
        "range": isinstance(measure, Mean | Resampled) and reads is Reads.SCORES,
        "lower_is_better": measure.lower_is_better
        or not has_truth
        or reads in (Reads.RANKS, Reads.CELLS)
        or _uses_thresholds(options),
        "flips": reads is not Reads.RANKS and not is_resampled,
        "labels": reads is not Reads.CELLS,
        "lists": reads is not Reads.CELLS,
        "sweep": has_scores,
        "calibration": has_scores,
        "impact": reads is Reads.DECISIONS or options.threshold is not None,
    }
    for option in options.given.keys() & takes.keys():
        refuse(not takes[option], "options.not_for_metric", option=Option(option), metric=name)
    refuse(options.lists == "set" and not measure.takes_label_sets, "options.no_label_sets", metric=name)
    if options.method and reads not in (Reads.LABELS, Reads.SCORES):  # for those, the data has a say
        require_fitting_method(options.method, measure)


def require_fitting_method(method: str, measure: Measure) -> None:
    is_paired_share = isinstance(measure, Share) and measure.counts_same_items
    fits = {
        "exact": is_paired_share,
        "mid-p": is_paired_share,
        "score": is_paired_share,
        "bounded": isinstance(measure, Mean),
        "t": isinstance(measure, Mean),
        "jackknife": measure.method not in ("bounded", "bootstrap"),
        "bootstrap": isinstance(measure, Resampled),
        "delong": measure.name == "auc",
    }
    refuse(not fits[method], "options.method_unfit", method=method, metric=measure.name, usual=measure.method)


def _check_design(options: Options) -> None:
    is_plain = options.weight is None and options.run is None and options.fold is None and options.task is None
    refuse(options.method == "delong" and not is_plain, "options.delong_needs_plain_rows")
    has_reruns = options.run is not None or options.fold is not None
    refuse(options.method in ("exact", "mid-p", "score") and has_reruns, "options.exact_with_reruns")
    refuse(options.winner is not None and (options.a is None or options.b is None), "options.winner_needs_names")
    refuse(options.tie and options.winner is None, "roles.tie_needs_winner")
    refuse(options.flips and options.run is not None, "options.apart", first=Option("flips"), second=Option("run"))


def _check_audit(options: Options) -> None:
    refuse(not options.by, "options.audit_needs_groups")
    refuse(options.missing == "wrong", "options.audit_missing_wrong")
    refuse((options.a is None) != (options.b is None), "options.both_models")
    refuse(
        options.lower_is_better and not (_uses_thresholds(options) or options.scored or options.metric),
        "options.lower_in_audit",
    )
    refuse(options.each_class and options.lists == "set", "options.no_audit_of_each_label")
    refuse(
        options.each_class and options.a is not None, "options.apart", first=Option("each_class"), second=Option("a")
    )
    refuse(options.calibration and options.truth is None, "options.calibration_needs_truth")
    refuse(options.sweep and options.truth is None and options.threshold is None, "options.sweep_needs_main_table")
    refuse(options.impact and _lacks_decisions(options), "options.impact_needs_decisions")


def _lacks_decisions(options: Options) -> bool:
    return options.threshold is None and (options.scored or options.sweep or options.calibration)


def _check_power(options: Options) -> None:
    refuse(options.difference is None and options.n is None, "options.power_needs_one")
    refuse(None not in (options.difference, options.n, options.power), "options.power_needs_two")
    refuse(options.disagreement is None and options.pilot is None, "options.power_needs_disagreement")
    refuse(options.power is not None and options.power <= options.alpha, "options.power_below_alpha")
    refuse(
        options.cluster_size and options.design_effect is None and options.pilot is None, "options.cluster_size_alone"
    )
    is_negative = (options.difference or 0) < 0
    refuse(is_negative and options.alternative == "b-better" and options.pilot is None, "options.negative_difference")


_VERB_CHECKS: dict[str, Callable[[Options], None]] = {
    "score": _check_design,
    "compare": _check_design,
    "rank": _check_design,
    "audit": _check_audit,
    "power": _check_power,
}
