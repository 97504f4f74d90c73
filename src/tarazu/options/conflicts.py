"""Options that are at odds with each other, refused before any data is read."""

from collections.abc import Callable
from typing import Any

from tarazu import measures
from tarazu.common.reads import Reads
from tarazu.errors import OptionError
from tarazu.measures.base import Measure
from tarazu.measures.means import Mean, Share
from tarazu.options.declared import Options
from tarazu.wording.messages import Option

_WITHOUT_TRUTH = (Reads.SCORES, Reads.RUNS)
_OF_LABELS = (Reads.LABELS, Reads.CLASSES, Reads.DECISIONS)
_OF_SCORES = (Reads.RANKS, Reads.PROBABILITIES)
_APART = [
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
    for first, second in _APART:
        if first in given and second in given:
            raise OptionError("options.apart", first=Option(first), second=Option(second))
    refuse(len(options.metric) > 1 and options.verb != "score", "options.one_metric")
    refuse(len(set(options.metric)) < len(options.metric), "options.metric_twice")
    for name in options.metric:
        _of_measure(options, offered(name))
    if not options.metric:
        refuse(
            options.lower_is_better and "truth" in given and not _reads_scores(options), "options.lower_needs_scores"
        )
        refuse(options.range and "truth" in given, "options.range_needs_scores")
    _OF_VERB.get(options.verb, lambda _: None)(options)


def offered(name: str) -> Measure:
    measure = measures.named(name)
    if not measure.is_offered:
        raise measures.unknown(name)
    return measure


def _reads_scores(options: Options) -> bool:
    return options.threshold is not None or options.sweep or options.calibration


def _of_measure(options: Options, measure: Measure) -> None:
    reads, name, has_truth = measure.reads, measure.name, options.truth is not None
    refuse(reads in _WITHOUT_TRUTH and has_truth, "options.metric_of_scores", metric=name)
    refuse(reads not in (*_WITHOUT_TRUTH, Reads.LABELS) and not has_truth, "options.metric_needs_truth", metric=name)
    has_scores = reads in _OF_SCORES or (reads is Reads.DECISIONS and options.threshold is not None)
    takes = {
        "positive": reads in (*_OF_LABELS, *_OF_SCORES),
        "threshold": reads in (*_OF_LABELS, Reads.SCORES) or (reads in _OF_SCORES and options.verb == "audit"),
        "each_class": reads in _OF_LABELS and options.verb != "audit",
        "repeats": reads in (Reads.LABELS, *_WITHOUT_TRUTH),
        "gold": reads is Reads.SCORES,
        "range": isinstance(measure, Mean) and reads is Reads.SCORES,
        "lower_is_better": measure.lower_is_better or not has_truth or reads is Reads.RANKS or _reads_scores(options),
        "flips": reads is not Reads.RANKS,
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
        "jackknife": measure.method != "bounded",
        "delong": measure.name == "auc",
    }
    refuse(not fits[method], "options.method_unfit", method=method, metric=measure.name, usual=measure.method)


def _of_models(options: Options) -> None:
    is_plain = options.weight is None and options.run is None and options.fold is None and options.task is None
    refuse(options.method == "delong" and not is_plain, "options.delong_needs_plain_rows")
    has_reruns = options.run is not None or options.fold is not None
    refuse(options.method in ("exact", "mid-p", "score") and has_reruns, "options.exact_with_reruns")
    refuse(options.winner is not None and (options.a is None or options.b is None), "options.winner_needs_names")
    refuse(options.tie and options.winner is None, "roles.tie_needs_winner")
    refuse(options.flips and options.run is not None, "options.apart", first=Option("flips"), second=Option("run"))


def _of_audit(options: Options) -> None:
    refuse(not options.by, "options.audit_needs_groups")
    refuse(options.missing == "wrong", "options.audit_missing_wrong")
    refuse((options.a is None) != (options.b is None), "options.both_models")
    refuse(
        options.lower_is_better and not (_reads_scores(options) or options.scored or options.metric),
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


def _of_power(options: Options) -> None:
    refuse(options.difference is None and options.n is None, "options.power_needs_one")
    refuse(None not in (options.difference, options.n, options.power), "options.power_needs_two")
    refuse(options.disagreement is None and options.pilot is None, "options.power_needs_disagreement")
    refuse(options.power is not None and options.power <= options.alpha, "options.power_below_alpha")
    refuse(
        options.cluster_size and options.design_effect is None and options.pilot is None, "options.cluster_size_alone"
    )
    is_negative = (options.difference or 0) < 0
    refuse(is_negative and options.alternative == "b-better" and options.pilot is None, "options.negative_difference")


_OF_VERB: dict[str, Callable[[Options], None]] = {
    "score": _of_models,
    "compare": _of_models,
    "rank": _of_models,
    "audit": _of_audit,
    "power": _of_power,
}
