"""What an audit measures, and what its decisions and outcomes are called in the data."""

import shlex
from collections.abc import Sequence

from tarazu.common.notes import Note, note
from tarazu.results.audit import GAP_RATES, SCORE, UNNAMED, Scope

_CUTS = ("threshold_at_least", "threshold_below", "median_above", "median_below")
_MOST_LABELS = 3  # in a sentence


def gaps_measured(has_score: bool, has_decisions: bool, has_truth: bool) -> tuple[str, ...]:
    of_rates = () if not has_decisions else tuple(GAP_RATES) if has_truth else ("demographic_parity",)
    return (SCORE, *of_rates) if has_score else of_rates


def scope_of(
    gaps: tuple[str, ...], notes: Sequence[Note], names: Sequence[str | None], truth: str | None
) -> tuple[Scope, str | None]:
    """With the options that would reverse it. The notes say how each column was read, and `names` are those that the
    model's column may go by."""
    decision, outcome = _reading(notes, names), _reading(notes, [truth])
    cut = decision and decision.code in _CUTS and note(f"is_{decision.code}", **decision.details)
    selected = cut or _labelled(decision, "positive") or UNNAMED.selected
    positive = _labelled(outcome, "positive") or UNNAMED.positive
    negative = _labelled(outcome, "negative") or UNNAMED.negative
    return Scope(gaps, selected, positive, negative), _reversing_options(decision, outcome) if decision else None


def scope_of_class(gaps: tuple[str, ...], name: str) -> Scope:
    return Scope(gaps, *(note(code, name=name) for code in ("answers_class", "is_class", "is_other_class")))


def _reversing_options(decision: Note, outcome: Note | None) -> str:
    """The options under which the other rows would be the selected ones, in place of any such that were given."""
    words = ["--lower-is-better"] if decision.code in ("threshold_at_least", "median_above") else []
    for each in (decision, outcome):
        if each and each.code == "positive":
            labels = each.details.negative
            for label in labels if 0 < len(labels) <= _MOST_LABELS else ["VALUE"]:
                words += ["--positive", f"{each.details.column}={label}"]
    return shlex.join(words)


def _reading(notes: Sequence[Note], names: Sequence[str | None]) -> Note | None:
    found = {each.details.column: each for each in notes if each.code in ("positive", *_CUTS)}
    return next((found[name] for name in names if name in found), None)


def _labelled(reading: Note | None, side: str) -> Note | None:
    if reading is None or reading.code != "positive" or not 0 < len(reading.details[side]) <= _MOST_LABELS:
        return None
    return note("has_label", column=reading.details.column, any_of=reading.details[side])
