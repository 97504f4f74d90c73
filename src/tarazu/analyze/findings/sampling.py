"""What an answer is about, where that is more than a plain mean of these items."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from tarazu.common.notes import Note
from tarazu.results.base import Finding, Metric, finding
from tarazu.results.comparison import Comparison
from tarazu.results.ranking import Ranking
from tarazu.results.score import Score

_LEADING = ("cluster_found", "partial_log", "trained_copies", "unfinished_log")


def scope(result: Score | Comparison | Ranking, metric: Metric) -> Iterator[Finding]:
    if result.runs:
        yield finding("sampling.about_recipe", count=min(each.count for each in result.runs))
    if not isinstance(result, Score) and result.folds:
        yield finding("sampling.about_method", count=result.folds)
    if gold := result.gold:
        # Ratings can follow each other closely and yet never be equal, so only right/wrong marks are said to match.
        are_marks = metric.unit == "share" or gold.correlation is None
        likeness = {"agreement": gold.agreement} if are_marks else {"correlation": gold.correlation}
        yield finding("sampling.about_people", count=gold.n, **likeness)
    if result.tasks and metric.name != "mixed":
        code = "items_count_equally" if result.settings.get("average") == "items" else "tasks_count_equally"
        yield finding(f"sampling.{code}", count=len(result.tasks))


def leads(note: Note) -> bool:
    """Whether the answer would mislead without this note."""
    return note.code in _LEADING or bool(note.details.get("leads"))


def with_leading_notes(findings: Sequence[Finding], notes: Sequence[Note]) -> tuple[Finding, ...]:
    """They follow the answer, with what qualifies it, its margin and its further measures."""
    rest = takewhile(
        lambda e: e.details.get("qualifies") or "margin" in e.details or e.code == "measured", findings[1:]
    )
    answer = 1 + len(list(rest))
    leading = (Finding("note", note.code, note.details) for note in notes if leads(note))
    return (*findings[:answer], *leading, *findings[answer:])
