"""GitHub-flavoured Markdown, fit for a comment on a pull request."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence

from tarazu.render.lines import isolated
from tarazu.render.view import Bullets, Command, Folded, Grid, Heading, Opening, Paragraph, ReportBlock, Table, View
from tarazu.wording.messages import inert
from tarazu.wording.text import Span, Text

_MARKUP = re.compile(r"[\\`*\[\]|~$!]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]|(?<=\d)[.)](?= |$)")
# GitHub finds mentions, references, emoji and links after it has undone the escapes.
_LINK = re.compile(r"[@#](?=\w)|:(?=[\w/])|(?<=www)\.", re.IGNORECASE)


def markdown(view: View) -> str:
    writer = _Writer(view.is_rtl)
    body = [f"## {writer.inline(view.title)}", *writer.blocks(view.blocks)]
    if view.is_rtl:
        body = ['<div dir="rtl">', *body, "</div>"]
    return "\n\n".join(body) + "\n"


def _unlinked(name: str) -> str:
    return _LINK.sub("\\g<0>\u2060", inert(name))


def _marked_up(span: Span) -> str:
    match span.kind:
        case "name":
            return html.escape(_MARKUP.sub(r"\\\g<0>", _unlinked(span.text)), quote=False)
        case "code":
            return f"`{span.text}`"
        case "undefined":
            return f"*{span.text}*"
    return span.text


class _Writer:
    def __init__(self, is_rtl: bool) -> None:
        self.is_rtl = is_rtl

    def inline(self, text: Text) -> str:
        return "".join(isolated(span, _marked_up(span), self.is_rtl) for span in text)

    def blocks(self, blocks: Iterable[ReportBlock]) -> Iterator[str]:
        return (part for block in blocks for part in self.block(block) if part)

    def block(self, block: ReportBlock) -> Iterator[str]:
        match block:
            case Opening():
                yield f"**{self.inline(block.headline)}**"
                yield self.bullets(block.details)
            case Heading():
                yield f"### {self.inline(block.text)}"
            case Paragraph():
                yield self.inline(block.text)
            case Bullets():
                yield self.bullets(block.items)
            case Table():
                yield self.table(block)
            case Grid():
                yield self.table(block.table)
            case Command():
                yield f"### {self.inline(block.title)}\n\n    {inert(block.line)}"
            case Folded():
                # The summary is HTML, where Markdown's backslashes would show.
                title = "".join(isolated(span, html.escape(_unlinked(span.text)), self.is_rtl) for span in block.title)
                yield from (f"<details><summary>{title}</summary>", *self.blocks(block.blocks), "</details>")

    def bullets(self, items: Sequence[Text]) -> str:
        return "\n".join(f"- {self.inline(item)}" for item in items)

    def table(self, table: Table) -> str:
        rule = ["---" if holds_words or self.is_rtl else "---:" for holds_words in table.holds_words()]
        titles, *rows = ([self.inline(cell) for cell in row] for row in (table.titles(), *table.texts()))
        return "\n".join(f"| {' | '.join(cells)} |" for cells in (titles, rule, *rows))
