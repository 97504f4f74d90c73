"""What a report says last: what was assumed, what was left out, and the notes."""

from collections.abc import Iterable, Iterator

from tarazu.render.view import Block, Bullets, Heading
from tarazu.results import Result
from tarazu.results.base import Rows
from tarazu.wording.text import Text
from tarazu.wording.words import Words

LEADING_NOTES = ("cluster_found", "partial_log", "trained_copies", "unfinished_log")
"""These change what the answer is about, so they stand in the opening."""


def leading_notes(result: Result, say: Words) -> list[Text]:
    return [say.note(note) for note in result.notes if note.code in LEADING_NOTES]


def closing(say: Words, result: Result, assumptions: Iterable[Text]) -> Iterator[Block]:
    yield Heading(say("common.method"))
    yield Bullets(list(assumptions))
    remarks = [ledger(say, result.rows)] if result.rows else []
    remarks += [say.note(note) for note in result.notes if note.code not in LEADING_NOTES]
    if remarks:
        yield Heading(say("common.data"))
        yield Bullets(remarks)


def ledger(say: Words, rows: Rows) -> Text:
    reasons = [say(f"left_out.{reason}", count=count) for reason, count in rows.left_out.items()]
    if not reasons:
        return say("common.ledger_whole", read=rows.read, used=rows.used)
    return say("common.ledger", read=rows.read, used=rows.used, left_out=Text.joined(" + ", reasons))


def independence(say: Words, n: int, clusters: int | None) -> Text:
    return say("common.independent" if clusters in (None, n) else "common.clustered")
