"""What an audit measured, in the table's own column and label names."""

from tarazu.common.notes import Note
from tarazu.render.views.shared.measures import SHARES, Units, units
from tarazu.results import Audit, Estimate
from tarazu.results.audit import GAP_RATES, HEADLINE_GAPS, ByGap, Counts, Gap, Group, GroupRates
from tarazu.wording.text import Text
from tarazu.wording.words import Words

SCORE = "score"
"""The audit's measure. It stands among the rates and among the gaps."""

_RULES = ("threshold_at_least", "threshold_below", "median_above", "median_below")


def value_of(group: Group | GroupRates, rate: str) -> Estimate:
    estimate: Estimate = group.score if rate == SCORE else getattr(group.rates, rate)  # type: ignore[assignment]
    return estimate


def gap_of(gaps: ByGap[Gap], name: str) -> Gap:
    gap: Gap = getattr(gaps, name)
    return gap


def as_measured(gap: Gap) -> Gap:
    """An undefined gap still says something of the groups that have the rate."""
    return gap.among_defined or gap


def fraction_of(counts: Counts, n: int, rate: str) -> tuple[int, int]:
    positives, negatives = counts.tp + counts.fn, counts.fp + counts.tn
    return {
        "selection_rate": (counts.selected, n),
        "base_rate": (positives, positives + negatives),
        "tpr": (counts.tp, positives),
        "fpr": (counts.fp, negatives),
        "ppv": (counts.tp, counts.tp + counts.fp),
        "accuracy": (counts.tp + counts.tn, positives + negatives),
    }[rate]


class Terms:
    def __init__(self, audit: Audit, say: Words, is_class: bool = False, for_any_model: bool = False) -> None:
        self.audit, self.say, self.is_class, self.for_any_model = audit, say, is_class, for_any_model
        self.explain = bool(audit.settings.get("explain"))
        reason = audit.overall.rates.tpr.undefined
        lacking = reason.code if reason else None
        self.has_decisions = lacking != "no_decisions"
        self.has_truth = lacking not in ("no_decisions", "no_reference")

        self.gaps: tuple[str, ...] = ()
        self.main_rates: tuple[str, ...] = ()
        if self.has_truth:
            self.gaps, self.main_rates = tuple(GAP_RATES), ("selection_rate", "tpr", "fpr")
        elif self.has_decisions:
            self.gaps, self.main_rates = ("demographic_parity",), ("selection_rate",)
        if audit.metric:
            self.gaps, self.main_rates = (SCORE, *self.gaps), (SCORE, *self.main_rates)
        self.headline_gaps = tuple(name for name in self.gaps if name in (SCORE, *HEADLINE_GAPS))

    def units(self, rate_or_gap: str) -> Units:
        return units(self.audit.metric) if rate_or_gap == SCORE and self.audit.metric else SHARES

    def rate_name(self, rate: str) -> Text:
        metric = self.audit.metric
        if rate != SCORE or metric is None:
            return self.say(f"rate.{rate}")
        if metric.name == "mean" and not self.for_any_model:
            return self.say("terms.mean_of", column=self.audit.name)
        return self.say.metric(metric.name)

    def gap_name(self, name: str) -> Text:
        return self.rate_name(SCORE) if name == SCORE else self.say(f"gap.{name}")

    def compared(self, gap: str) -> Text:
        """What a gap is a gap in."""
        rates = (SCORE,) if gap == SCORE else GAP_RATES[gap]
        return Text.joined(self.say("common.or"), map(self.rate_name, rates))

    def counts(self, group: Group, rate: str) -> Text:
        """As in “805 of 1,795”. A weighted rate is not a ratio of rows, so it has none."""
        if rate == SCORE or value_of(group, rate).exact is None or self.audit.settings.get("weight"):
            return Text()
        count, total = fraction_of(group.counts, group.n, rate)
        return self.say("common.out_of", count=count, total=total)

    def event(self, rate: str) -> Text:
        """What a rate counts."""
        if rate == "accuracy":
            return self.say("terms.right")
        return self.outcome(positive=True) if rate in ("base_rate", "ppv") else self.selected()

    def among(self, rate: str) -> Text | None:
        """The rows that a rate counts among, unless that is all of them."""
        if rate in ("tpr", "fpr"):
            return self.outcome(positive=rate == "tpr")
        return self.selected() if rate == "ppv" else None

    def selected(self) -> Text:
        if self.is_class:
            return self.say("terms.predicted_class", name=self.audit.name)
        note = self._note_on(self.audit.name) or self._note_on(self.audit.settings.get("pred"))
        if note is None or self.for_any_model:
            return self.say("terms.selected")
        if note.code in _RULES:
            return self.say(f"terms.{note.code}", **note.details)
        return self._is(note, note.details.positive) or self.say("terms.selected")

    def outcome(self, positive: bool) -> Text:
        if self.is_class:
            return self.say("terms.true_class" if positive else "terms.other_class", name=self.audit.name)
        unnamed = self.say("terms.positive" if positive else "terms.negative")
        note = self._note_on(self.audit.settings.get("truth") or "truth")
        if note is None or note.code != "positive":
            return unnamed
        return self._is(note, note.details.positive if positive else note.details.negative) or unnamed

    def _note_on(self, column: object) -> Note | None:
        on_labels = (note for note in self.audit.notes if note.code in ("positive", *_RULES))
        return next((note for note in on_labels if note.details.column == column), None)

    def _is(self, note: Note, labels: tuple[str, ...]) -> Text:
        """Nothing, if the labels are none or too many for a sentence."""
        if not 1 <= len(labels) <= 3:
            return Text()
        listed = Text.joined(self.say("common.or"), map(self.say.name, labels))
        return self.say("terms.is", column=note.details.column, labels=listed)
