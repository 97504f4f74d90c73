"""What each kind of result shows, and in which order."""

from tarazu.render.view import Block, Command, Paragraph, View
from tarazu.render.views.audit import audit_blocks, by_class_blocks
from tarazu.render.views.changes import change_blocks
from tarazu.render.views.check import check_blocks
from tarazu.render.views.comparison import comparison_blocks
from tarazu.render.views.power import power_blocks
from tarazu.render.views.ranking import ranking_blocks
from tarazu.results import Audit, AuditByClass, AuditComparison, Check, Comparison, Power, Ranking, Result
from tarazu.wording.words import Words


def view_of(result: Result, lang: str) -> View:
    say = Words(lang)
    blocks = _blocks(result, say)
    # An overlooked cluster may overturn the finding, so that hint stands right below it.
    blocks[1:1] = [Paragraph(say.note(note)) for note in result.notes if note.code == "cluster_hint"]
    if result.origin.command:
        blocks.append(Command(say("common.reproduce"), result.origin.command))
    return View(lang, say.script["right_to_left"], say(f"title.{result.kind}"), blocks)


def _blocks(result: Result, say: Words) -> list[Block]:
    match result:
        case Comparison():
            return list(comparison_blocks(result, say))
        case Audit():
            return list(audit_blocks(result, say))
        case AuditByClass():
            return list(by_class_blocks(result, say))
        case AuditComparison():
            return list(change_blocks(result, say))
        case Ranking():
            return list(ranking_blocks(result, say))
        case Power():
            return list(power_blocks(result, say))
        case Check():
            return list(check_blocks(result, say, [_blocks(rule.result, say) for rule in result.rules]))
    raise TypeError(result.kind)
