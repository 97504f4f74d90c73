"""Which score and filter each task is judged by."""

from collections.abc import Sequence

from tarazu.common.notes import Note, note
from tarazu.common.spelling import column_key
from tarazu.errors import InputError, OptionError
from tarazu.read.logs.run import Run, ScoreChoice
from tarazu.read.request import ReadRequest
from tarazu.wording.messages import examples, nearest


def choose(runs: Sequence[Run], name: str, request: ReadRequest) -> tuple[list[tuple[Run, ScoreChoice]], list[Note]]:
    """The runs that have the score asked for, each with that score, and notes on what was decided for the user."""
    _require_offered(runs, name, request)
    is_suite = len({run.task for run in runs}) > 1
    chosen, left_out = [], []
    for run in runs:
        if offers := _matching(run.offers, request):
            chosen.append((run, offers[0] if is_suite else _only(offers, name)))
        else:
            left_out.append(run.task)
    notes = _scores_taken(chosen, request) if is_suite else []
    if left_out:
        notes.append(note("tasks_without_score", score=request.score, tasks=tuple(left_out)))
    return chosen, notes


def _scores_taken(chosen: list[tuple[Run, ScoreChoice]], request: ReadRequest) -> list[Note]:
    """No note is needed if every task has the same score, and had no other to choose."""
    taken: dict[str, list[str]] = {}
    for run, offer in chosen:
        has_filters = len({each.filter for each in run.offers}) > 1
        taken.setdefault(f"{offer.name},{offer.filter}" if has_filters else offer.name, []).append(run.task)
    if len(taken) == 1 and all(len(_matching(run.offers, request)) == 1 for run, _ in chosen):
        return []
    return [note("score_taken", score=score, tasks=tuple(tasks)) for score, tasks in taken.items()]


def _require_offered(runs: Sequence[Run], name: str, request: ReadRequest) -> None:
    for run in runs:
        if not run.offers:
            raise InputError("logs.no_scores", name=run.origin.path)
    filters = {offer.filter: None for run in runs for offer in run.offers if offer.filter}
    if filters and request.filter is not None and request.filter not in filters:
        raise InputError("logs.no_such_filter", name=name, filter=request.filter, filters=examples(filters, 12))
    if request.score is not None and not any(_matching(run.offers, request) for run in runs):
        scores = {offer.name: None for run in runs for offer in run.offers}
        hint = nearest(request.score, scores)
        raise InputError("logs.no_such_score", name=name, score=request.score, hint=hint, scores=examples(scores, 30))


def _matching(offers: Sequence[ScoreChoice], request: ReadRequest) -> Sequence[ScoreChoice]:
    """--filter does not bind a task that lacks that filter, since a suite's tasks name theirs differently."""
    offers = [offer for offer in offers if offer.filter == request.filter] or offers
    if request.score is None:
        return offers
    exact = [offer for offer in offers if offer.name == request.score]
    return exact or [offer for offer in offers if column_key(offer.name) == column_key(request.score)]


def _only(offers: Sequence[ScoreChoice], name: str) -> ScoreChoice:
    filters = {offer.filter: None for offer in offers}
    if len(filters) > 1:
        raise InputError("logs.several_filters", name=name, filters=examples(filters, 12))
    main = [offer for offer in offers if offer.is_main] or offers
    if len(main) > 1:
        raise OptionError("logs.several_scores", name=name, scores=examples((offer.name for offer in offers), 30))
    return main[0]
