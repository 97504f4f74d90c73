"""What a report says last: what was assumed, what was left out, and the notes."""

from collections.abc import Iterable, Iterator

from tarazu.render.view import Bullets, Heading, ReportBlock
from tarazu.results import Result
from tarazu.results.base import Rows
from tarazu.wording.text import Text
from tarazu.wording.words import Words


def further_notes(result: Result, say: Words) -> list[Text]:
    """Those that are not findings too."""
    said = {each.code for each in result.findings if each.subject == "note"}
    return [say.note(note) for note in result.notes if note.code not in said]


def closing(say: Words, result: Result, assumptions: Iterable[Text]) -> Iterator[ReportBlock]:
    yield Heading(say("common.method"))
    yield Bullets(list(assumptions))
    remarks = [ledger(say, result.rows)] if result.rows else []
    remarks += further_notes(result, say)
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
